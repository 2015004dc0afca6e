//! What an editor needs for completion, hover, inline hints and going to a definition.

mod functions;
mod variables;

pub use functions::{Definition, built_in};
pub use variables::Assignment;

use crate::compiler::Compiler;
use crate::optimize::{Disabled, switches};
use crate::{Host, Options};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct FileOutline {
    pub file: String,
    /// Its own, and those that it can call through `source`.
    pub functions: Vec<Definition>,
    /// In source order.
    pub assignments: Vec<Assignment>,
}

/// For each of the user's files. Names are found in spite of errors, but shapes only without any.
pub fn outline(name: &str, text: &str, options: &Options, host: &dyn Host) -> Vec<FileOutline> {
    let changing = switches().map(|switch| switch.0).filter(|name| !name.starts_with("propagate-"));
    let options =
        Options { disabled: Disabled::parse(changing).unwrap_or_default(), skip_explanations: true, ..options.clone() };
    let compiler = Compiler::new(name, text, &options, host);
    let analysed = crate::compiler::guarded(&compiler, || crate::optimize::main_program(&compiler).0).ok().flatten();
    let known =
        analysed.iter().flat_map(|analysed| variables::known_values(&analysed.program, &compiler.sources)).collect();
    let describe = |script: &crate::resolve::Script| FileOutline {
        file: script.file.name.clone(),
        functions: functions::callable_from(script, &compiler.sources),
        assignments: variables::assignments(script, &known, &compiler.sources),
    };
    compiler.sources.own_scripts().map(describe).collect()
}
