//! Whether each parfor would run on the driver's threads, or as one Spark job.

use super::placement::{Location, Placement, footprint};
use super::{Cluster, size};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::sizes::trip_count;
use crate::diagnostic::Place;
use crate::ir::{Block, FunctionId, Op, Program, each_block};
use crate::resolve::Sources;
use serde::Serialize;

/// A job is worth starting for this many iterations of this size.
const MANY_ITERATIONS: f64 = 100.0;
const LARGE_BYTES: f64 = (256 << 20) as f64;
/// Of an executor's storage, this much is for what its iterations hold.
const ITERATIONS_SHARE: f64 = 0.35;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ParforForecast {
    /// Positions in the plan.
    pub function: usize,
    pub block: usize,
    pub place: Place,
    pub is_remote: bool,
    pub why: String,
    /// The functions that go to the executors with a remote one.
    pub ships: Vec<String>,
    /// All that one iteration computes, as far as sizes are known, and the room that it has.
    pub intermediate_bytes: f64,
    pub room_bytes: f64,
    /// `None` where that depends on unknown sizes.
    pub spills: Option<bool>,
}

/// The operators in a remote parfor's body become local, each to its executor.
pub fn decide(
    program: &Program,
    graph: &CallGraph,
    placements: &mut [Placement],
    cluster: &Cluster,
    sources: &Sources<'_>,
) -> Vec<ParforForecast> {
    let mut all: Vec<ParforForecast> = Vec::new();
    for function in program.ids() {
        // A parfor inside a remote one stays on its executor.
        let mut remote_until = 0;
        for (position, block) in each_block(&program.functions[function].body).enumerate() {
            let Some(body) = block.parallel().and(block.bodies().next()) else { continue };
            let (called, inside) =
                (graph.reachable_from_blocks(body), position + 1..=position + each_block(body).count());
            let is_own = |own: &Placement| own.function == function.index() && inside.contains(&own.block);
            let operators =
                placements.iter().filter(|own| is_own(own) || called.contains(&FunctionId::new(own.function)));
            let peak = operators.map(|own| own.bytes).fold((0.0, true), |(most, all_known): (f64, bool), bytes| {
                (most.max(bytes.unwrap_or(0.0)), all_known && bytes.is_some())
            });
            let choice = match position < remote_until {
                true => Choice {
                    is_remote: false,
                    why: "it is inside a remote parfor".to_string(),
                    room: remote_room(cluster, f64::INFINITY),
                },
                false => choose(cluster, trip_count(&block.dag).map(|count| count as f64), peak),
            };
            if choice.is_remote {
                remote_until = inside.end() + 1;
                for own in placements.iter_mut().filter(|own| is_own(own) && own.location == Location::Distributed) {
                    (own.location, own.why) =
                        (Location::Local, "it runs whole on one executor, in a remote parfor".to_string());
                }
            }
            let blocks =
                || each_block(body).chain(called.iter().flat_map(|&id| each_block(&program.functions[id].body)));
            let intermediate_bytes = blocks().map(computed_bytes).sum();
            all.push(ParforForecast {
                function: function.index(),
                block: position,
                place: Place::new(block.origin.span, sources),
                is_remote: choice.is_remote,
                why: choice.why,
                ships: if choice.is_remote { shipped(program, &called, blocks()) } else { Vec::new() },
                intermediate_bytes,
                room_bytes: choice.room,
                spills: Some(intermediate_bytes > choice.room).filter(|&spills| spills || peak.1),
            });
        }
    }
    all
}

struct Choice {
    is_remote: bool,
    why: String,
    /// For one iteration.
    room: f64,
}

fn remote_room(cluster: &Cluster, count: f64) -> f64 {
    ITERATIONS_SHARE * cluster.executor_storage() / count.clamp(1.0, cluster.executor_cores.into())
}

/// `peak` is what the largest operator needs, and whether all sizes are known.
fn choose(cluster: &Cluster, count: Option<f64>, (peak, all_known): (f64, bool)) -> Choice {
    let (iterations, cores) = (count.unwrap_or(f64::INFINITY), f64::from(cluster.driver_cores));
    let (room, side_by_side) = (remote_room(cluster, iterations), (cluster.local_budget() / peak).floor().min(cores));
    let is_large = count >= Some(MANY_ITERATIONS) && peak > LARGE_BYTES;
    let (is_remote, why) = match () {
        () if peak > room => {
            (false, format!("an operator needs {}, more than an executor's core has ({})", size(peak), size(room)))
        }
        () if 2.0 * side_by_side < cores.min(iterations).min(cluster.remote_cores()) => {
            (true, format!("the driver has room for {side_by_side} iterations of {} at a time", size(peak)))
        }
        () if is_large && cores < cluster.remote_cores() => {
            (true, format!("it has {iterations} iterations of {}, and the executors have more cores", size(peak)))
        }
        () => (false, "the driver can run its iterations side by side".to_string()),
    };
    let why = if all_known && count.is_some() { why } else { format!("{why}, as far as its sizes are known") };
    Choice {
        is_remote,
        why,
        room: if is_remote { room } else { cluster.local_budget() / side_by_side.min(iterations).max(1.0) },
    }
}

/// An assignment to a part of a matrix makes no new one.
fn computed_bytes(block: &Block) -> f64 {
    let computed = block.dag.nodes.iter().filter(|node| node.op.primitive().is_some_and(|own| own.name != "assign"));
    computed.filter_map(|node| footprint(&node.info)).sum()
}

fn shipped<'a>(program: &Program, called: &[FunctionId], mut blocks: impl Iterator<Item = &'a Block>) -> Vec<String> {
    let mut names: Vec<String> = called.iter().map(|&id| program.functions[id].source_name().to_string()).collect();
    crate::sorting::sort(&mut names);
    names.dedup();
    let evaluates = blocks.any(|block| block.dag.nodes.iter().any(|node| matches!(node.op, Op::Eval { .. })));
    names.extend(evaluates.then(|| "any that `eval` can name".to_string()));
    names
}
