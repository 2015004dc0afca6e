//! Reads a primitive's signature from the text of its definition:
//!
//! `name(X: matrix|frame, by?: scalar, margin: scalar = "rows", ...rest: any) -> (first, second)`
//!
//! Without an arrow there is one result.

use crate::data::{Kind, Scalar};

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// Empty for any kind.
    pub kinds: Vec<Kind>,
    pub presence: Presence,
}

#[derive(Debug, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    Default(Scalar),
    /// Any number of further arguments.
    Rest,
}

pub struct Signature {
    pub name: &'static str,
    pub parameters: Vec<Parameter>,
    pub results: Vec<&'static str>,
}

pub fn parse(text: &'static str) -> Signature {
    let (call, results) = text.split_once(" -> ").unwrap_or((text, "(result)"));
    let (name, parameters) = call.split_at(call.find('(').expect("a signature has parentheses"));
    let items = |list: &'static str| list[1..list.len() - 1].split_terminator(", ");
    Signature { name, parameters: items(parameters).map(parameter).collect(), results: items(results).collect() }
}

fn parameter(text: &'static str) -> Parameter {
    let (name, rest) = text.split_once(": ").unwrap_or_else(|| panic!("`{text}` needs a kind"));
    let (kinds, default) = rest.split_once(" = ").map_or((rest, None), |(kinds, default)| (kinds, Some(default)));
    let presence = match default {
        Some(literal) => Presence::Default(
            serde_json::from_str::<String>(literal).map_or_else(|_| Scalar::from_argument(literal), Scalar::from),
        ),
        None if name.ends_with('?') => Presence::Optional,
        None if name.starts_with("...") => Presence::Rest,
        None => Presence::Required,
    };
    let kind = |word: &str| match word {
        "scalar" => Kind::Scalar,
        "matrix" => Kind::Matrix,
        "frame" => Kind::Frame,
        "list" => Kind::List,
        _ => panic!("`{word}` is not a kind"),
    };
    let kinds = kinds.split('|').filter(|word| *word != "any").map(kind).collect();
    Parameter { name: name.trim_start_matches("...").trim_end_matches('?'), kinds, presence }
}
