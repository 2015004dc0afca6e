//! All mentions of one thing, across the user's files, and whether it may take another name.

use super::cursor::{Cursor, Symbol};
use super::functions;
use super::mentions::{Mention, mentions_in};
use crate::data::{Result, ensure, fault};
use crate::diagnostic::Place;
use crate::resolve::{Script, library_text};
use crate::syntax::{self, Token};

impl Cursor<'_> {
    /// `others` are the paths of the scripts that may mention it too.
    pub fn references(&self, others: &[String]) -> Vec<Place> {
        let Some(mention) = self.mention(&mentions_in(self.script())) else { return Vec::new() };
        self.places_of(&mention, others)
    }

    /// The places at which to put the new name.
    pub fn rename(&self, new_name: &str, others: &[String]) -> Result<Vec<Place>> {
        let script = self.script();
        let mention = self.mention(&mentions_in(script)).ok_or_else(|| fault!("there is no name here"))?;
        let is_the_users = |file: &str| others.iter().any(|other| other == file) || library_text(file).is_none();
        match self.symbol(script, &mention) {
            Symbol::Variable { file, .. } | Symbol::Function { file, .. } | Symbol::Namespace { file, .. }
                if is_the_users(file) => {}
            _ => return Err(fault!("`{}` is not defined in your scripts", mention.name)),
        }

        let tokens = syntax::tokens(script.id, new_name);
        let is_one_name = matches!(tokens[..], [(_, Token::Name(name), _)] if name == new_name);
        ensure!(
            is_one_name && !new_name.contains(['.', ':']),
            "a name starts with a letter, goes on with letters, digits and `_`, and is no keyword"
        );
        let renamed = match self.symbol(script, &mention) {
            Symbol::Variable { file, scope, .. } => Symbol::Variable { file, scope, name: new_name },
            Symbol::Namespace { file, .. } => Symbol::Namespace { file, name: new_name },
            Symbol::Function { file, .. } => {
                ensure!(
                    functions::built_in_named(new_name, &self.sources).is_none(),
                    "`{new_name}` is a built-in function"
                );
                Symbol::Function { file, name: new_name }
            }
            other => other,
        };
        if let Some(taken) = self.places(new_name, &renamed, others).first().filter(|_| new_name != mention.name) {
            return Err(fault!("`{new_name}` is already in use, on line {} of {}", taken.line, taken.file));
        }
        Ok(self.places_of(&mention, others))
    }

    fn places_of<'s>(&'s self, mention: &Mention<'s>, others: &[String]) -> Vec<Place> {
        self.places(mention.name, &self.symbol(self.script(), mention), others)
    }

    fn places<'s>(&'s self, name: &str, symbol: &Symbol<'s>, others: &[String]) -> Vec<Place> {
        let mut places = Vec::new();
        for script in self.scripts(others) {
            let mut mentions = mentions_in(script);
            mentions.retain(|mention| mention.name == name && self.symbol(script, mention) == *symbol);
            places.extend(mentions.iter().map(|mention| self.place(script, mention)));
        }
        places
    }

    fn scripts(&self, others: &[String]) -> Vec<&Script> {
        let others = others.iter().filter(|path| **path != self.script().file.name);
        std::iter::once(self.script()).chain(others.filter_map(|path| self.sources.find(path).ok()?)).collect()
    }
}
