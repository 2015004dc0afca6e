//! What an editor needs: each file's outline from a compilation, and answers about one position in a file.
//!
//! The answers rest on tokens, not on the tree, so they hold in a statement that is half typed.

mod arguments;
mod completion;
mod cursor;
mod functions;
mod mentions;
mod references;
mod variables;

pub use arguments::ScriptArgument;
pub use completion::{Completion, Completions};
pub use cursor::{Cursor, Description, SignatureHelp};
pub use functions::{Definition, ParameterDoc, built_in};
pub use variables::Assignment;

use crate::optimize::KnownValues;
use crate::resolve::{Script, Sources};
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileOutline {
    pub file: String,
    /// Its own, and those that it can call through `source`.
    pub functions: Vec<Definition>,
    /// In source order.
    pub assignments: Vec<Assignment>,
    /// Each `$name`, once.
    pub arguments: Vec<ScriptArgument>,
}

pub(crate) fn outline(sources: &Sources<'_>, known: Option<&KnownValues>) -> Vec<FileOutline> {
    let describe = |script: &Script| FileOutline {
        file: script.file.name.clone(),
        functions: functions::callable_from(script, sources),
        assignments: variables::assignments(script, known.unwrap_or(&KnownValues::default()), sources),
        arguments: arguments::used_in(script, sources),
    };
    sources.own_scripts().map(describe).collect()
}
