//! What a run sends to the outside, in the order of the sequential program.

use crate::host::{Bytes, Host, normalize};
use crate::syntax::Problem;
use std::sync::Mutex;

const MAX_WARNINGS: usize = 50;

pub enum Output {
    Text(String),
    /// `place` is the error to give, with its message, if the file cannot be written.
    File {
        path: String,
        bytes: Bytes,
        place: Problem,
    },
    Warning(Problem),
}

pub fn latest_file(outputs: &[Output], wanted: &str) -> Option<Bytes> {
    outputs.iter().rev().find_map(|output| match output {
        Output::File { path, bytes, .. } if normalize(path) == normalize(wanted) => Some(bytes.clone()),
        _ => None,
    })
}

pub trait Sink: Sync {
    fn emit(&self, output: Output) -> Result<(), Problem>;

    /// A file that has been emitted, but has not reached the host yet.
    fn pending_file(&self, path: &str) -> Option<Bytes>;

    /// Whether nobody wants further output: the run was cancelled, or something earlier failed.
    fn is_abandoned(&self) -> bool;
}

pub struct HostSink<'h> {
    host: &'h dyn Host,
    warnings: Mutex<Vec<Problem>>,
}

impl<'h> HostSink<'h> {
    pub fn new(host: &'h dyn Host) -> HostSink<'h> {
        HostSink { host, warnings: Mutex::default() }
    }

    pub fn into_warnings(self) -> Vec<Problem> {
        self.warnings.into_inner().unwrap()
    }
}

impl Sink for HostSink<'_> {
    fn emit(&self, output: Output) -> Result<(), Problem> {
        match output {
            Output::Text(text) => self.host.print(&text),
            Output::File { path, bytes, mut place } => self.host.write(&path, bytes).map_err(|error| {
                place.message = format!("cannot write {path}: {error}");
                place
            })?,
            Output::Warning(warning) => {
                // One of each kind from each place, however often a loop comes by.
                let kind = |problem: &Problem| (problem.span, problem.message.replace(char::is_numeric, ""));
                let mut warnings = self.warnings.lock().unwrap();
                if warnings.len() < MAX_WARNINGS
                    && warnings.iter().all(|earlier| earlier.span != warning.span || kind(earlier) != kind(&warning))
                {
                    warnings.push(warning);
                }
            }
        }
        Ok(())
    }

    fn pending_file(&self, _: &str) -> Option<Bytes> {
        None
    }

    fn is_abandoned(&self) -> bool {
        self.host.is_cancelled()
    }
}
