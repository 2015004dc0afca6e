//! What a run sends to the outside, in the order of the sequential program.

use crate::formats::Written;
use crate::host::Host;
use crate::syntax::{Problem, Span};
use rustc_hash::FxHashSet;
use std::sync::Mutex;

const MAX_REMARKS: usize = 1000;

pub enum Output {
    Text(String),
    /// `place` is the error to give, with its message, if the files cannot be written.
    Files {
        written: Written,
        place: Problem,
    },
    /// A warning or a note. `subject` is the file that it is about, or else empty.
    Remark {
        remark: Problem,
        subject: String,
    },
}

pub trait Sink: Sync {
    fn emit(&self, output: Output) -> Result<(), Problem>;

    /// Whether nobody wants further output: the run was cancelled, or something earlier failed.
    fn is_abandoned(&self) -> bool;
}

/// Is told of each warning and note as it arises.
pub type Listener<'a> = &'a (dyn Fn(&Problem) + Sync);

pub struct HostSink<'h> {
    host: &'h dyn Host,
    listener: Listener<'h>,
    remarks: Mutex<Remarks>,
}

#[derive(Default)]
struct Remarks {
    given: Vec<Problem>,
    /// The place, the subject and the wording of each, without its numbers.
    kinds: FxHashSet<(Span, String, String)>,
}

impl<'h> HostSink<'h> {
    pub fn new(host: &'h dyn Host, listener: Listener<'h>) -> HostSink<'h> {
        HostSink { host, listener, remarks: Mutex::default() }
    }

    pub fn into_remarks(self) -> Vec<Problem> {
        self.remarks.into_inner().unwrap().given
    }

    /// One of each kind is given, however often a loop comes by.
    fn give(&self, mut remark: Problem, subject: String) {
        let mut remarks = self.remarks.lock().unwrap();
        let kind = (remark.span, subject, remark.message.replace(char::is_numeric, ""));
        if remarks.given.len() > MAX_REMARKS || !remarks.kinds.insert(kind) {
            return;
        }
        if remarks.given.len() == MAX_REMARKS {
            let message = format!("after {MAX_REMARKS} warnings and notes, further ones are left out");
            remark = Problem::error(remark.span, message).into_warning();
        }
        (self.listener)(&remark);
        remarks.given.push(remark);
    }
}

impl Sink for HostSink<'_> {
    fn emit(&self, output: Output) -> Result<(), Problem> {
        match output {
            Output::Text(text) => self.host.print(&text),
            Output::Files { written, mut place } => written.store(self.host).map_err(|fault| {
                let (message, hint) = fault.into_message_and_hint();
                place.message = message;
                place.maybe_hint(hint)
            })?,
            Output::Remark { remark, subject } => self.give(remark, subject),
        }
        Ok(())
    }

    fn is_abandoned(&self) -> bool {
        self.host.is_cancelled()
    }
}
