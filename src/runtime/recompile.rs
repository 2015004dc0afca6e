//! Compiles a region again when it is reached, with the sizes known by then.
//!
//! A plan's choices can change rounding, so whether a region is recompiled depends only on its
//! inputs and on the loop counts, never on what is cached or on which worker came first. It is
//! recompiled the first time round all enclosing loops; after that, only where the estimated work
//! dwarfs the compilation, so a loop whose shapes keep changing does not spend its time here.

use super::code::Code;
use super::lower;
use super::machine::{Frame, Machine};
use super::region::{Region, Signature};
use crate::analysis::inputs::Inputs;
use crate::analysis::sizes::{self, KnownResults};
use crate::cost::{Rates, estimate_function};
use crate::data::Value;
use crate::ir::RegionKind;
use crate::optimize;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// The estimated work for each operator that repays compiling it, some twenty times over.
const WORTHWHILE_NANOS: f64 = 100_000.0;
/// Deeper calls may be a recursion that comes here exponentially often.
const MAX_FIRST_DEPTH: usize = 6;
const MAX_CACHED: usize = 32;

#[derive(Clone)]
struct Compiled {
    worthwhile: bool,
    code: Option<Arc<Code>>,
}

pub struct Recompilable {
    pub region: Region,
    pub kind: RegionKind,
    cache: Mutex<FxHashMap<Signature, Compiled>>,
}

impl Recompilable {
    pub fn new(kind: RegionKind, region: Region) -> Recompilable {
        Recompilable { region, kind, cache: Mutex::default() }
    }
}

/// The longest side that a matrix made from this value is likely to have.
fn extent(value: &Value, with_value: bool) -> f64 {
    match value {
        Value::Matrix(matrix) => matrix.rows().max(matrix.cols()) as f64,
        Value::Frame(frame) => frame.rows() as f64,
        _ if with_value => value.double().unwrap_or(0.0),
        _ => 0.0,
    }
}

impl<'r> Machine<'r> {
    /// `None` where the general code is to run.
    pub fn recompiled(
        &self,
        frame: &Frame<'r, '_>,
        Recompilable { region, kind, cache }: &Recompilable,
    ) -> Option<Arc<Code>> {
        let inputs = || {
            region.inputs.iter().map(|&(variable, with_value)| (&self.slots[frame.base + variable.index()], with_value))
        };
        let is_first =
            self.loops.iter().rev().all(|state| state.started <= 1) && self.callers().nth(MAX_FIRST_DEPTH).is_none();
        let (threshold, longest) = (
            WORTHWHILE_NANOS * region.operators as f64,
            inputs().map(|(value, with_value)| extent(value, with_value)).fold(0.0, f64::max),
        );
        let may_be_large = longest * longest >= threshold;
        if !is_first && !may_be_large {
            return None;
        }
        let signature = region.signature(&self.slots[frame.base..], false);
        let is_wanted = |worthwhile: bool| is_first || worthwhile;
        match cache.lock().unwrap().get(&signature) {
            Some(known) if !is_wanted(known.worthwhile) => return None,
            Some(Compiled { code: Some(code), .. }) => return Some(code.clone()),
            _ => {}
        }

        let (compiler, within, started) = (self.run.compiler, &frame.unit.optimized, self.run.compiler.host.now());
        let (mut function, files) =
            (region.as_function(frame.unit.function(frame.function), &signature), Inputs::unknown(compiler.host));
        let mut environment = KnownResults::new(&within.program, &files);
        sizes::propagate(&mut function, &mut environment);
        let worthwhile = estimate_function(&function, &[], &Rates::FIXED).total.seconds * 1e9 >= threshold;
        let code = is_wanted(worthwhile).then(|| {
            let (recorder, options) = (&self.run.recorder, compiler.options);
            let record = optimize::reoptimize(
                &mut function,
                *kind,
                within,
                &mut environment,
                &options.disabled,
                recorder.wants_recompilation(),
            );
            if recorder.wants_recompilation() {
                let rates = Rates { threads: self.worker.threads.unwrap_or(options.rates.threads), ..options.rates };
                recorder.estimates(&function, &estimate_function(&function, &[], &rates));
            }
            let code = lower::region(&within.program, &function, recorder);
            recorder.recompilation(
                &region.origin,
                *kind,
                (&within.program, &function, &code),
                record,
                compiler.host.now().saturating_sub(started),
            );
            Arc::new(code)
        });
        let mut cache = cache.lock().unwrap();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(signature, Compiled { worthwhile, code: code.clone() });
        code
    }
}
