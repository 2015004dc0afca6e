//! The functions that a script can call, with their signatures and docs.

use super::mentions::{Role, mentions_in};
use crate::diagnostic::Place;
use crate::ops::{self, Primitive};
use crate::resolve::{Script, Sources, builtin_names};
use crate::syntax::tree::{Function, Parameter};
use crate::{Host, syntax::Span};
use serde::Serialize;

const MAX_DOC_LINES: usize = 8;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Definition {
    /// As it is called.
    pub name: String,
    pub signature: String,
    pub doc: String,
    pub parameters: Vec<ParameterDoc>,
    /// `None` for a primitive.
    pub place: Option<Place>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ParameterDoc {
    pub name: String,
    /// As it stands in the signature.
    pub declaration: String,
    /// From the comment above the function. It may be empty.
    pub doc: String,
}

/// The primitives, and the library's functions that need no `source`.
pub fn built_in(host: &dyn Host) -> Vec<Definition> {
    all_built_in(&Sources::new("", "", host))
}

pub fn all_built_in(sources: &Sources<'_>) -> Vec<Definition> {
    let primitives = ops::all().iter().flat_map(Primitive::names).filter(|name| name.starts_with(char::is_alphabetic));
    primitives.chain(builtin_names()).filter_map(|name| built_in_named(name, sources)).collect()
}

pub fn built_in_named(name: &str, sources: &Sources<'_>) -> Option<Definition> {
    if let Some(primitive) = ops::find(name).filter(|primitive| !primitive.internal && primitive.supported) {
        return Some(of_primitive(name, primitive));
    }
    let callee = sources.builtin(name, Span::new(sources.main().id, 0, 0)).ok()??;
    Some(define(name.to_string(), callee.tree(), callee.script, sources))
}

/// The namespace, if there is one, and the plain name.
pub fn split(name: &str) -> (Option<&str>, &str) {
    name.split_once("::").map_or((None, name), |(namespace, plain)| (Some(namespace), plain))
}

/// The file that defines what `from` calls by this name, unless that is built in.
pub fn home<'s>(namespace: Option<&str>, name: &str, from: &'s Script, sources: &'s Sources<'_>) -> Option<&'s Script> {
    let Some(namespace) = namespace else {
        // A function with a syntax error may be missing from the tree.
        let is_defined =
            || mentions_in(from).iter().any(|mention| mention.role == Role::Definition && mention.name == name);
        return (from.function(name).is_some() || !from.syntax_problems.is_empty() && is_defined()).then_some(from);
    };
    sources.import(from.tree.imports.iter().find(|import| import.namespace.text == namespace)?).ok()
}

/// What `from` calls by this name.
pub fn find(name: &str, from: &Script, sources: &Sources<'_>) -> Option<Definition> {
    let (namespace, plain) = split(name);
    match home(namespace, plain, from, sources) {
        Some(script) => {
            Some(define(name.to_string(), &script.tree.functions[script.function(plain)?], script, sources))
        }
        None => built_in_named(name, sources),
    }
}

pub fn callable_from(script: &Script, sources: &Sources<'_>) -> Vec<Definition> {
    let imports = script
        .tree
        .imports
        .iter()
        .filter_map(|import| Some((format!("{}::", import.namespace.text), sources.import(import).ok()?)));
    let mut all = Vec::new();
    for (prefix, from) in std::iter::once((String::new(), script)).chain(imports) {
        for function in &from.tree.functions {
            all.push(define(format!("{prefix}{}", function.name.text), function, from, sources));
        }
    }
    all
}

fn of_primitive(name: &str, primitive: &Primitive) -> Definition {
    let signature = primitive.signature;
    let between_parentheses = signature.split(" -> ").next().and_then(|head| head.split_once('(')?.1.strip_suffix(')'));
    let declarations = between_parentheses.unwrap_or_default().split(", ");
    let parameters = primitive.parameters.iter().zip(declarations).map(|(parameter, declaration)| ParameterDoc {
        name: parameter.name.to_string(),
        declaration: declaration.to_string(),
        doc: String::new(),
    });
    Definition {
        name: name.to_string(),
        signature: signature.to_string(),
        doc: primitive.documentation(),
        parameters: parameters.collect(),
        place: None,
    }
}

fn define(name: String, function: &Function, script: &Script, sources: &Sources<'_>) -> Definition {
    let text = &script.file.text;
    let declare = |parameter: &Parameter| {
        let kind = parameter.container.as_ref().unwrap_or(&parameter.element).text.to_lowercase();
        let default = parameter.default.as_ref().map(|default| format!(" = {}", &text[default.span.range()]));
        format!("{}: {kind}{}", parameter.name.text, default.unwrap_or_default())
    };
    let list = |parameters: &[Parameter]| parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
    let results =
        if function.results.is_empty() { String::new() } else { format!(" -> ({})", list(&function.results)) };

    let comment = comment_above(&text[..function.name.span.range().start]);
    let parameters = function.parameters.iter().map(|parameter| ParameterDoc {
        name: parameter.name.text.clone(),
        declaration: declare(parameter),
        doc: entry_for(&parameter.name.text, &comment),
    });
    Definition {
        signature: format!("{name}({}){results}", list(&function.parameters)),
        name,
        doc: first_paragraph(&comment),
        parameters: parameters.collect(),
        place: Some(Place::new(function.name.span, sources)),
    }
}

/// The lines of the comment that the text ends with, without their `#`.
fn comment_above(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.trim_end().lines().rev().map_while(|line| line.trim().strip_prefix('#')).collect();
    lines.reverse();
    lines
}

fn is_prose(line: &&&str) -> bool {
    line.contains(char::is_alphabetic)
}

fn first_paragraph(comment: &[&str]) -> String {
    let lines = comment.iter().skip_while(|line| !is_prose(line)).take_while(is_prose).take(MAX_DOC_LINES);
    lines.map(|line| line.trim()).collect::<Vec<_>>().join(" ")
}

/// Below the first paragraph, a line that starts with a parameter's name describes it. Lines that are indented further go on.
fn entry_for(name: &str, comment: &[&str]) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let below_the_summary = comment.iter().skip_while(|line| !is_prose(line)).skip_while(is_prose);
    let mut lines = below_the_summary.skip_while(|line| line.split_whitespace().next() != Some(name));
    let Some(first) = lines.next() else { return String::new() };
    let further = lines.take_while(|line| is_prose(line) && indent(line) > indent(first));
    let words = first.split_whitespace().skip(1).chain(further.flat_map(|line| line.split_whitespace()));
    words.collect::<Vec<_>>().join(" ")
}
