//! A program with the instructions of its functions, each lowered when it is first called.

use super::code::Code;
use super::lower;
use super::profile::Recorder;
use crate::cost::{Estimate, Rates, estimate_program};
use crate::ir::{Function, FunctionId};
use crate::optimize::Optimized;
use std::sync::{Arc, OnceLock};

pub struct Unit {
    pub(super) optimized: Arc<Optimized>,
    codes: Vec<OnceLock<Code>>,
    estimates: OnceLock<Vec<Option<Estimate>>>,
}

impl Unit {
    pub fn new(optimized: Arc<Optimized>) -> Unit {
        Unit {
            codes: optimized.program.functions.iter().map(|_| OnceLock::new()).collect(),
            estimates: OnceLock::new(),
            optimized,
        }
    }

    pub(super) fn function(&self, id: FunctionId) -> &Function {
        &self.optimized.program.functions[id]
    }

    /// For one call of each function.
    pub(super) fn estimates(&self) -> &[Option<Estimate>] {
        self.estimates.get_or_init(|| {
            estimate_program(&self.optimized.program, &Rates::FIXED).iter().map(|cost| Some(cost.total)).collect()
        })
    }

    pub(super) fn code(&self, id: FunctionId, recorder: &Recorder) -> &Code {
        self.codes[id.index()].get_or_init(|| lower::function(&self.optimized.program, self.function(id), recorder))
    }
}
