//! The functions that a script can call, with their signatures and docs.

use crate::diagnostic::Place;
use crate::ops;
use crate::resolve::{Script, Sources, builtin_names};
use crate::syntax::tree::{Function, Parameter};
use crate::{Host, syntax::Span};
use serde::Serialize;

const MAX_DOC_LINES: usize = 8;

#[derive(Debug, Serialize)]
pub struct Definition {
    /// As it is called.
    pub name: String,
    pub signature: String,
    pub doc: String,
    /// `None` for a primitive.
    pub place: Option<Place>,
}

/// The primitives, and the library's functions that need no `source`.
pub fn built_in(host: &dyn Host) -> Vec<Definition> {
    let sources = Sources::new("", "", host);
    let primitives =
        ops::all().iter().filter(|primitive| !primitive.internal && primitive.supported).flat_map(|primitive| {
            let callable = primitive.names().filter(|name| name.starts_with(char::is_alphabetic));
            callable.map(|name| Definition {
                name: name.into(),
                signature: primitive.signature.into(),
                doc: primitive.documentation(),
                place: None,
            })
        });
    let library = builtin_names().filter_map(|name| {
        let callee = sources.builtin(name, Span::new(sources.main().id, 0, 0)).ok()??;
        Some(define(name.to_string(), callee.tree(), callee.script, &sources))
    });
    primitives.chain(library).collect()
}

pub fn callable_from(script: &Script, sources: &Sources<'_>) -> Vec<Definition> {
    let imports = script
        .tree
        .imports
        .iter()
        .filter_map(|import| Some((format!("{}::", import.namespace.text), sources.import(import).ok()?)));
    let mut all = Vec::new();
    for (prefix, from) in std::iter::once((String::new(), script)).chain(imports) {
        all.extend(
            from.tree
                .functions
                .iter()
                .map(|function| define(format!("{prefix}{}", function.name.text), function, from, sources)),
        );
    }
    all
}

fn define(name: String, function: &Function, script: &Script, sources: &Sources<'_>) -> Definition {
    let text = &script.file.text;
    let parameter = |own: &Parameter| {
        let (kind, default) = (
            own.container.as_ref().unwrap_or(&own.element),
            own.default.as_ref().map(|default| format!(" = {}", &text[default.span.range()])),
        );
        format!("{}: {}{}", own.name.text, kind.text.to_lowercase(), default.unwrap_or_default())
    };
    let [parameters, results] =
        [&function.parameters, &function.results].map(|all| all.iter().map(parameter).collect::<Vec<_>>().join(", "));
    let results = if results.is_empty() { results } else { format!(" -> ({results})") };
    let doc = comment_above(&text[..function.name.span.range().start]);
    Definition {
        signature: format!("{name}({parameters}){results}"),
        name,
        doc,
        place: Some(Place::new(function.name.span, sources)),
    }
}

/// The first paragraph of the comment that the text ends with.
fn comment_above(text: &str) -> String {
    let mut lines: Vec<&str> =
        text.trim_end().lines().rev().map_while(|line| line.trim().strip_prefix('#')).map(str::trim).collect();
    lines.reverse();
    let is_prose = |line: &&str| line.contains(char::is_alphabetic);
    lines
        .into_iter()
        .skip_while(|line| !is_prose(line))
        .take_while(is_prose)
        .take(MAX_DOC_LINES)
        .collect::<Vec<_>>()
        .join(" ")
}
