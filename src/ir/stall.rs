//! The places at which a program may have to wait for a task. The runtime looks nowhere else.

use super::{NodeId, VarId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stall {
    pub moment: Moment,
    pub need: Need,
}

/// Within a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    BeforeDag,
    Before(NodeId),
    /// Before the control flow uses the DAG's outputs. For a task, once it has left its parent.
    AfterDag,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Variable(VarId),
    /// The result of a call.
    Value(NodeId),
    Turn(Turn),
}

/// Which of the earlier tasks must have ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    AfterWriters,
    AfterAll,
}
