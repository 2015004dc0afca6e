//! Hopscotch compiles, explains and runs DML. `docs/architecture.md` is the map.
//!
//! Give `compile` a script, `Options` and a `Host`; then ask the `Compilation` for its plan, or run it.

#![cfg_attr(target_arch = "wasm32", feature(alloc_error_hook, asm_experimental_arch))]

pub mod analysis;
mod calibration;
pub mod cluster;
mod compiler;
pub mod cost;
pub mod data;
mod diagnostic;
pub mod editor;
pub mod explain;
pub mod formats;
pub mod host;
pub mod ir;
pub mod ops;
pub mod optimize;
pub mod resolve;
pub mod runtime;
mod sorting;
pub mod syntax;
#[cfg(test)]
mod typescript;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use calibration::calibrate;
pub use diagnostic::{Diagnostic, Label, Place};
pub use host::Host;

use compiler::{Compiler, guarded};
use optimize::Optimized;
use runtime::{Halt, Profile};
use std::sync::Arc;
use syntax::Problem;

#[derive(Clone, Default)]
pub struct Options {
    pub bindings: resolve::Bindings,
    pub disabled: optimize::Disabled,
    /// Fixes the numbers that `rand` and `sample` draw where the script gives no seed.
    pub seed: Option<u64>,
    /// Saves the time of recording decisions and the IR after each pass, where no plan is going to be asked for.
    pub skip_explanations: bool,
    /// For the plan's estimates alone. `calibrate` measures them.
    pub rates: cost::Rates,
    /// The bytes within which a parfor keeps its workers: by default 3 GiB in a browser, and 8 GiB elsewhere.
    pub memory_budget: Option<u64>,
    /// Gives the program as it is after this one of the plan's steps, counted from 0.
    pub until_step: Option<usize>,
    /// Adds each function's instructions to the plan.
    pub with_instructions: bool,
    /// Keeps what is known of each variable, for `Compilation::outline`.
    pub with_outline: bool,
    /// Keeps the main program's variables for `Outcome::variables`, so none of them is optimized away.
    pub keep_variables: bool,
    /// What the plan's forecast and an export are for. `for_cluster` sets it.
    pub cluster: Option<cluster::Cluster>,
}

impl Options {
    /// For a plan that resembles SystemDS's, with a forecast of what it would do on this cluster.
    pub fn for_cluster(mut self, cluster: cluster::Cluster) -> data::Result<Options> {
        self.disabled.extend(cluster::Cluster::foreign_passes());
        cluster.check().map(|()| Options { cluster: Some(cluster), ..self })
    }
}

pub struct Compilation<'h> {
    compiler: Compiler<'h>,
    optimized: Option<Arc<Optimized>>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Outcome {
    pub ok: bool,
    pub cancelled: bool,
    /// Those of the compilation, then those of the run.
    pub diagnostics: Vec<Diagnostic>,
    pub profile: Profile,
    /// Those that are set at the end, under `Options::keep_variables`.
    pub variables: Vec<(Arc<str>, data::Value)>,
}

/// `name` is what diagnostics call the script.
pub fn compile<'h>(name: &str, text: &str, options: &'h Options, host: &'h dyn Host) -> Compilation<'h> {
    let compiler = Compiler::new(name, text, options, host);
    let (optimized, problems) =
        guarded(&compiler, || optimize::main_program(&compiler)).unwrap_or_else(|problem| (None, vec![problem]));
    let diagnostics = problems.iter().map(|problem| Diagnostic::new(problem, &compiler.sources)).collect();
    Compilation { compiler, optimized: optimized.map(Arc::new), diagnostics }
}

impl Compilation<'_> {
    /// `None` if there were errors.
    pub fn program(&self) -> Option<&ir::Program> {
        self.optimized.as_ref().map(|optimized| &optimized.program)
    }

    pub fn plan(&self) -> Option<explain::Plan> {
        self.optimized.as_ref().map(|optimized| explain::plan(&self.compiler, optimized))
    }

    /// For each of the user's files. Names are found in spite of errors, but shapes only without any.
    pub fn outline(&self) -> Vec<editor::FileOutline> {
        editor::outline(&self.compiler.sources, self.optimized.as_ref().map(|optimized| &optimized.known))
    }

    /// The files that run the script on SystemDS. `None` if there were errors.
    pub fn export(&self) -> Option<cluster::Export> {
        Some(cluster::export(&self.compiler, self.program()?, &self.compiler.options.cluster.unwrap_or_default()))
    }

    pub(crate) fn sources(&self) -> &resolve::Sources<'_> {
        &self.compiler.sources
    }

    /// The text of a file that a diagnostic or a plan names.
    pub fn source(&self, file: &str) -> Option<&str> {
        let own = self.compiler.sources.own_scripts().find(|script| script.file.name == file);
        own.map(|script| script.file.text.as_str()).or_else(|| resolve::library_text(file))
    }

    /// For a failure that no part of the script is to blame for.
    pub fn error_of_the_whole(&self, message: String, hint: &str) -> Diagnostic {
        Diagnostic::new(&Problem::error(self.compiler.start(), message).hint(hint), &self.compiler.sources)
    }

    /// Runs on the current rayon pool, and is quickest when called from inside it.
    pub fn run(&self) -> Outcome {
        self.run_and_report(&|_| {})
    }

    /// `run`, which also gives each warning and note to `report` as it arises. A run that is cut off then loses none.
    pub fn run_and_report(&self, report: &(dyn Fn(Diagnostic) + Sync)) -> Outcome {
        let mut outcome = Outcome {
            ok: false,
            cancelled: false,
            diagnostics: self.diagnostics.clone(),
            profile: Profile::default(),
            variables: Vec::new(),
        };
        let Some(optimized) = &self.optimized else { return outcome };
        let listener = |remark: &Problem| report(Diagnostic::new(remark, &self.compiler.sources));
        let problems = match guarded(&self.compiler, || runtime::run(&self.compiler, optimized.clone(), &listener)) {
            Err(problem) => vec![problem],
            Ok(runtime::Finished { halt, mut remarks, profile, variables }) => {
                outcome.variables = variables;
                (outcome.ok, outcome.cancelled, outcome.profile) =
                    (halt.is_none(), matches!(halt, Some(Halt::Cancelled)), profile);
                remarks.extend(if let Some(Halt::Failed(error)) = halt { Some(error) } else { None });
                remarks
            }
        };
        outcome.diagnostics.extend(problems.iter().map(|problem| Diagnostic::new(problem, &self.compiler.sources)));
        outcome
    }
}
