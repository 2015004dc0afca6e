//! What the optimizer did and declined to do, as data.

use crate::ir::{Function, Origin};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Decision {
    pub pass: &'static str,
    pub function: Arc<str>,
    pub origin: Origin,
    pub applied: bool,
    pub what: String,
    pub why: String,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub decisions: Vec<Decision>,
}

impl Record {
    pub(super) fn log(&mut self, pass: &'static str, function: &Function) -> Log<'_> {
        Log { record: self, pass, function: function.name.clone() }
    }
}

/// Where one pass notes its decisions about one function.
pub struct Log<'a> {
    record: &'a mut Record,
    pass: &'static str,
    function: Arc<str>,
}

impl Log<'_> {
    pub fn applied(&mut self, origin: &Origin, what: impl Into<String>, why: impl Into<String>) {
        let (pass, function) = (self.pass, self.function.clone());
        self.record.decisions.push(Decision {
            pass,
            function,
            origin: origin.clone(),
            applied: true,
            what: what.into(),
            why: why.into(),
        });
    }
}
