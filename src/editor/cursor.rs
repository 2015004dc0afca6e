//! A position in a file, and what stands there.

use super::functions::{self, Definition};
use super::mentions::{Mention, Reader, Role, Scope, mentions_in};
use super::{Assignment, FileOutline};
use crate::Host;
use crate::diagnostic::Place;
use crate::resolve::{Script, Sources};
use crate::syntax::{Position, Span};
use serde::Serialize;

pub struct Cursor<'a> {
    pub(super) sources: Sources<'a>,
    pub(super) offset: usize,
    /// From a recent compilation, perhaps of an earlier text. Shapes are taken from it.
    assignments: &'a [Assignment],
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Description {
    /// Of the name itself.
    pub place: Place,
    /// A signature, or a variable with its shape.
    pub title: String,
    pub doc: String,
    /// `None` for a primitive.
    pub definition: Option<Place>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SignatureHelp {
    pub function: Definition,
    /// The position among its parameters of the one that is being given.
    pub parameter: Option<usize>,
}

/// What a name stands for. Two mentions of one thing have equal symbols.
#[derive(PartialEq)]
pub(super) enum Symbol<'a> {
    Variable {
        file: &'a str,
        scope: Scope<'a>,
        name: &'a str,
    },
    Function {
        file: &'a str,
        name: &'a str,
    },
    Namespace {
        file: &'a str,
        name: &'a str,
    },
    /// A primitive, one of its parameters, or a name that nothing defines.
    Other {
        name: &'a str,
    },
}

impl<'a> Cursor<'a> {
    pub fn new(
        name: &str,
        text: &str,
        position: Position,
        outline: &'a [FileOutline],
        host: &'a dyn Host,
    ) -> Cursor<'a> {
        let sources = Sources::new(name, text, host);
        let offset = sources.main().file.offset(position);
        let assignments = outline.iter().find(|file| file.file == name).map_or(&[][..], |file| &file.assignments);
        Cursor { sources, offset, assignments }
    }

    pub(super) fn script(&self) -> &Script {
        self.sources.main()
    }

    pub(super) fn place(&self, script: &Script, mention: &Mention<'_>) -> Place {
        Place::new(Span::new(script.id, mention.range.start, mention.range.end), &self.sources)
    }

    pub(super) fn mention<'m>(&self, mentions: &[Mention<'m>]) -> Option<Mention<'m>> {
        mentions.iter().find(|mention| mention.range.start <= self.offset && self.offset <= mention.range.end).cloned()
    }

    pub(super) fn symbol<'s>(&'s self, script: &'s Script, mention: &Mention<'s>) -> Symbol<'s> {
        let file = script.file.name.as_str();
        let name = mention.name;
        match mention.role {
            Role::Variable { scope, .. } => Symbol::Variable { file, scope, name },
            Role::Parameter { function } => Symbol::Variable { file, scope: Some(function), name },
            Role::Definition => Symbol::Function { file, name },
            Role::Namespace { .. } => Symbol::Namespace { file, name },
            Role::Call { namespace } => match functions::home(namespace, name, script, &self.sources) {
                Some(home) => Symbol::Function { file: &home.file.name, name },
                None => Symbol::Other { name },
            },
            Role::Label { callee } => {
                let (namespace, function) = functions::split(callee);
                match functions::home(namespace, function, script, &self.sources) {
                    Some(home) => Symbol::Variable { file: &home.file.name, scope: Some(function), name },
                    None => Symbol::Other { name },
                }
            }
        }
    }

    /// For hover, and for going to the definition.
    pub fn describe(&self) -> Option<Description> {
        let script = self.script();
        let mentions = mentions_in(script);
        let mention = self.mention(&mentions)?;
        let place = self.place(script, &mention);
        let of_function = |name: &str| {
            let Definition { signature, doc, place: definition, .. } = functions::find(name, script, &self.sources)?;
            Some(Description { place: place.clone(), title: signature, doc, definition })
        };
        match mention.role {
            Role::Definition | Role::Call { namespace: None } => of_function(mention.name),
            Role::Call { namespace: Some(namespace) } => of_function(&format!("{namespace}::{}", mention.name)),
            Role::Label { callee } => {
                let function = functions::find(callee, script, &self.sources)?;
                let parameter = function.parameters.into_iter().find(|parameter| parameter.name == mention.name)?;
                Some(Description {
                    place,
                    title: parameter.declaration,
                    doc: parameter.doc,
                    definition: function.place,
                })
            }
            Role::Namespace { .. } => {
                let import = script.tree.imports.iter().find(|import| import.namespace.text == mention.name)?;
                let start = Span::new(self.sources.import(import).ok()?.id, 0, 0);
                let definition = Some(Place::new(start, &self.sources));
                Some(Description { place, title: import.path.clone(), doc: String::new(), definition })
            }
            Role::Variable { .. } | Role::Parameter { .. } => {
                let definition = self.place(script, self.setting_of(&mention, &mentions)?);
                let title = match self.shape(mention.name, definition.line) {
                    "" => mention.name.to_string(),
                    shape => format!("{}: {shape}", mention.name),
                };
                Some(Description { place, title, doc: String::new(), definition: Some(definition) })
            }
        }
    }

    /// The nearest place above where the variable is set, or else the first one.
    fn setting_of<'m, 's>(&'s self, wanted: &Mention<'s>, mentions: &'m [Mention<'s>]) -> Option<&'m Mention<'s>> {
        let script = self.script();
        let symbol = self.symbol(script, wanted);
        let sets_it = |mention: &&Mention<'s>| {
            let is_setting = matches!(mention.role, Role::Variable { is_set: true, .. } | Role::Parameter { .. });
            is_setting && self.symbol(script, mention) == symbol
        };
        // In `X = t(X)`, the second is the one from before.
        let line_start = script.file.text[..wanted.range.start].rfind('\n').unwrap_or(0);
        let is_earlier = |mention: &&Mention<'s>| mention.range.start < line_start || mention.range == wanted.range;
        let mut settings = mentions.iter().filter(sets_it);
        settings.clone().rfind(is_earlier).or(settings.next())
    }

    /// Lines may have moved since the compilation, so the nearest assignment to that name counts.
    pub(super) fn shape(&self, name: &str, line: u32) -> &str {
        let candidates = self.assignments.iter().filter(|assignment| assignment.name == name);
        candidates.min_by_key(|assignment| assignment.place.line.abs_diff(line)).map_or("", |nearest| &nearest.shape)
    }

    /// The call whose arguments are being typed.
    pub fn signature(&self) -> Option<SignatureHelp> {
        let call = Reader::up_to(self.script(), self.offset).innermost_call()?;
        let function = functions::find(call.callee, self.script(), &self.sources)?;
        let parameter = match call.label {
            Some(label) => function.parameters.iter().position(|parameter| parameter.name == label),
            None => Some(call.position).filter(|&position| position < function.parameters.len()),
        };
        Some(SignatureHelp { function, parameter })
    }
}
