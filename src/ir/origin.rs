//! Where a node came from. It keeps this through inlining and rewriting.

use crate::data::Fault;
use crate::syntax::{Problem, Span};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    /// The call whose function has been inlined, or whose default argument this is.
    pub caller: Option<Arc<Origin>>,
}

impl Origin {
    pub fn at(span: Span) -> Origin {
        Origin { span, caller: None }
    }

    /// This place, then each call that led to it.
    pub fn chain(&self) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self), |origin| origin.caller.as_deref()).map(|origin| origin.span)
    }

    /// The place in the function that now holds the node.
    pub fn outermost(&self) -> Span {
        self.chain().last().unwrap_or(self.span)
    }

    pub fn inlined_at(&self, call: &Arc<Origin>) -> Origin {
        let caller = self.caller.as_ref().map_or_else(|| call.clone(), |inner| Arc::new(inner.inlined_at(call)));
        Origin { span: self.span, caller: Some(caller) }
    }

    pub fn problem(&self, fault: Fault) -> Problem {
        let (message, hint) = fault.into_message_and_hint();
        Problem::error(self.span, message).maybe_hint(hint).called_from(self.chain().skip(1))
    }
}
