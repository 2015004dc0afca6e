//! What there is to say about a file that could be read or written.

use crate::data::Fault;

#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// What was found out.
    pub notes: Vec<Fault>,
    /// What may not be as the user means it.
    pub warnings: Vec<Fault>,
}
