//! Taking a script to Apache SystemDS on Spark: a forecast of what it would do there, and the export.
//!
//! The forecast follows SystemDS 3.4.0's rules of thumb, on our own plan. It changes nothing in a run here.

mod checkpoints;
mod differences;
mod export;
mod kinds;
mod loops;
mod placement;
mod respelling;
mod submit;
mod visit;

pub use checkpoints::Checkpoint;
pub use export::Export;
pub(crate) use export::export;
pub use loops::ParforForecast;
pub use placement::{Location, Placement};

use crate::analysis::call_graph::CallGraph;
use crate::data::{Result, ensure};
use crate::ir::Program;
use crate::optimize::{Disabled, pass_of, switches};
use crate::resolve::Sources;
use serde::{Deserialize, Serialize};

const GIB: f64 = (1_u64 << 30) as f64;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "WholeCluster"))]
#[serde(default, rename_all = "camelCase")]
pub struct Cluster {
    pub driver_bytes: f64,
    pub driver_cores: u32,
    pub executors: u32,
    pub executor_bytes: f64,
    pub executor_cores: u32,
}

impl Default for Cluster {
    fn default() -> Cluster {
        Cluster {
            driver_bytes: 8.0 * GIB,
            driver_cores: 8,
            executors: 4,
            executor_bytes: 16.0 * GIB,
            executor_cores: 8,
        }
    }
}

impl Cluster {
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.driver_bytes.min(self.executor_bytes) >= GIB / 2.0,
            "Spark needs at least 512 MiB for the driver and for each executor"
        );
        ensure!(
            self.executors.min(self.executor_cores).min(self.driver_cores) > 0,
            "a cluster needs at least one executor, and cores"
        );
        Ok(())
    }

    /// What one operator may take in the driver.
    fn local_budget(&self) -> f64 {
        0.7 * self.driver_bytes
    }

    /// What Spark leaves of an executor for keeping data.
    fn executor_storage(&self) -> f64 {
        0.6 * (self.executor_bytes - 300.0 * GIB / 1024.0)
    }

    fn remote_cores(&self) -> f64 {
        f64::from(self.executors) * f64::from(self.executor_cores)
    }

    /// Ours that SystemDS has no like of. Without them, the plan has about the operators that it would have.
    pub fn foreign_passes() -> Disabled {
        const OURS: [&str; 5] = ["inline", "forward-calls", "hoist-invariants", "scale-after-product", "split-blocks"];
        let names = switches().map(|switch| switch.0).filter(|name| pass_of(name) == "fuse" && *name != "read-cell");
        Disabled::parse(names.chain(OURS)).expect("they are switches")
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    pub cluster: Cluster,
    /// What one operator may take in the driver.
    pub budget_bytes: f64,
    /// Each operator on a matrix or a frame.
    pub placements: Vec<Placement>,
    pub parfors: Vec<ParforForecast>,
    pub checkpoints: Vec<Checkpoint>,
}

pub fn forecast(program: &Program, cluster: Cluster, sources: &Sources<'_>) -> Forecast {
    let mut placements: Vec<_> =
        program.ids().flat_map(|id| placement::place(program, id, &cluster, sources)).collect();
    let parfors = loops::decide(program, &CallGraph::new(program), &mut placements, &cluster, sources);
    let checkpoints = checkpoints::find(program, &cluster, sources);
    Forecast { cluster, budget_bytes: cluster.local_budget(), placements, parfors, checkpoints }
}

fn size(bytes: f64) -> String {
    crate::data::text::bytes(bytes as u64)
}
