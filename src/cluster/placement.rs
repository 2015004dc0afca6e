//! Whether each operator would run in the driver or on the executors.

use super::{Cluster, size};
use crate::diagnostic::Place;
use crate::ir::{Dag, FunctionId, Node, NodeId, Op, Program, each_block};
use crate::ops::{Info, Role};
use crate::resolve::Sources;
use serde::Serialize;

/// SystemDS stores a matrix sparsely below this density.
const SPARSE: f64 = 0.4;
/// The side of the blocks into which it cuts a distributed matrix.
const BLOCK: u64 = 1000;

/// These need no cells.
pub const METADATA: &[&str] = &["nrow", "ncol", "length"];
const DRIVER_ONLY: &[&str] = &[
    "solve",
    "inv",
    "det",
    "cholesky",
    "eigen",
    "svd",
    "qr",
    "lu",
    "sqrtMatrixJava",
    "print",
    "toString",
    "as.scalar",
    "cell",
    "unique",
    "list",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Local,
    Distributed,
    /// SystemDS decides during the run, when it knows the sizes.
    Unknown,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// Positions in the plan.
    pub function: usize,
    pub block: usize,
    pub node: usize,
    pub label: &'static str,
    pub place: Place,
    pub location: Location,
    /// Its inputs, its result and its working space.
    pub bytes: Option<f64>,
    /// It can only run in the driver, and is too large for that.
    pub is_too_large: bool,
    pub why: String,
}

/// What SystemDS reckons for a value.
pub fn footprint(info: &Info) -> Option<f64> {
    match info {
        Info::Matrix(shape) => shape.sizes().map(|(rows, cols)| match shape.density() {
            density if density < SPARSE && cols > 1.0 => sparse_bytes(rows, cols, density).min(8.0 * rows * cols),
            _ => 8.0 * rows * cols,
        }),
        Info::Frame(shape) => shape.sizes().map(|(rows, cols)| 8.0 * rows * cols),
        Info::Results(results) => results.iter().map(footprint).sum(),
        Info::Any => None,
        _ => Some(0.0),
    }
}

/// Each row is an object with two arrays.
fn sparse_bytes(rows: f64, cols: f64, density: f64) -> f64 {
    let (nonzeros, used) = (rows * cols * density, rows.min(rows * cols * density));
    8.0 * rows + 88.0 * used + 12.0 * nonzeros.max(4.0 * used)
}

/// A product is computed densely, and may then be copied to the sparse form.
fn needs(dag: &Dag, node: &Node) -> Option<f64> {
    let distinct = node.inputs.iter().enumerate().filter(|(at, input)| !node.inputs[..*at].contains(input));
    // A product of a matrix with its own transpose makes no copy of it.
    let is_free =
        |input: NodeId| node.is("%*%") && dag.nodes[input].is("t") && node.inputs.contains(&dag.nodes[input].inputs[0]);
    let distinct = distinct.filter(|(_, input)| !is_free(**input));
    let inputs = distinct.map(|(_, &input)| footprint(&dag.nodes[input].info)).sum::<Option<f64>>()?;
    let own = match node.info.shape().sizes() {
        Some((rows, cols)) if node.is("%*%") => {
            8.0 * rows * cols + if cols > 1.0 { sparse_bytes(rows, cols, SPARSE) } else { 0.0 }
        }
        _ => footprint(&node.info)?,
    };
    Some(inputs + own)
}

pub fn place(program: &Program, function: FunctionId, cluster: &Cluster, sources: &Sources<'_>) -> Vec<Placement> {
    let (mut all, budget) = (Vec::new(), cluster.local_budget());
    for (block, dag) in each_block(&program.functions[function].body).map(|block| &block.dag).enumerate() {
        let mut chain = Chain { dag, uses: dag.use_counts(), is_distributed: vec![false; dag.nodes.len()] };
        for (id, node) in dag.ids().zip(&dag.nodes) {
            let holds_cells =
                |info: &Info| matches!(info, Info::Matrix(_) | Info::Frame(_) | Info::Results(_) | Info::Any);
            let has_cells = holds_cells(&node.info) || dag.input_infos(node).into_iter().any(holds_cells);
            let Some(primitive) = node.op.primitive().filter(|own| has_cells && !METADATA.contains(&own.name)) else {
                continue;
            };
            let (bytes, only_local) = (needs(dag, node), DRIVER_ONLY.contains(&primitive.name));
            let beside =
                |word: &str| format!("it needs {}, {word} the driver's {}", size(bytes.unwrap_or(0.0)), size(budget));
            let (location, why) = match bytes {
                Some(bytes) if only_local && bytes >= budget && !node.is("list") => {
                    (Location::Local, format!("SystemDS runs it only in the driver, and {}", beside("more than")))
                }
                _ if only_local => (Location::Local, "SystemDS runs it only in the driver".to_string()),
                None => (Location::Unknown, "its sizes are not known before the run".to_string()),
                Some(bytes) if bytes >= budget => (Location::Distributed, beside("more than")),
                _ if chain.follows_its_input(node) => {
                    (Location::Distributed, "it would fit the driver, but its input is on the executors".to_string())
                }
                _ => (Location::Local, beside("within")),
            };
            chain.is_distributed[id.index()] = location == Location::Distributed;
            all.push(Placement {
                function: function.index(),
                block,
                node: id.index(),
                label: primitive.name,
                place: Place::with_trace(&node.origin, sources).0,
                location,
                bytes,
                is_too_large: only_local && bytes >= Some(budget),
                why,
            });
        }
    }
    all
}

struct Chain<'a> {
    dag: &'a Dag,
    uses: Vec<u32>,
    is_distributed: Vec<bool>,
}

impl Chain<'_> {
    /// Some operators stay with a distributed result that only they use, which saves fetching it.
    fn follows_its_input(&self, node: &Node) -> bool {
        let input = |id: NodeId| &self.dag.nodes[id];
        let is_there = |id: NodeId| self.is_distributed[id.index()] && !input(id).is("read");
        let is_there_alone = |id: NodeId| is_there(id) && self.uses[id.index()] == 1;
        let longest = |id: NodeId| input(id).info.rows().max(input(id).info.cols()).unwrap_or(0);
        let is_small = |id: NodeId| {
            let info = &input(id).info;
            !info.is_matrix() || longest(id) <= BLOCK && info.rows().min(info.cols()) == Some(1)
        };
        let Op::Primitive(primitive) = node.op else { return false };
        match (primitive.role, &node.inputs[..]) {
            (_, &[a, b]) if node.is("%*%") => [a, b].into_iter().any(|id| {
                is_there_alone(id) && !input(id).is("t") && footprint(&input(id).info) > footprint(&node.info)
            }),
            (_, &[only, ..]) if is_aggregate(node) => {
                is_there_alone(only)
                    || is_there(only) && node.info.cols() == Some(1) && input(only).info.cols() <= Some(BLOCK)
            }
            (Role::Binary(_), &[a, b]) => {
                [[a, b], [b, a]].into_iter().any(|[a, b]| is_small(a) && is_there_alone(b) && longest(b) > BLOCK)
            }
            (Role::Unary(_), &[only]) => is_there_alone(only),
            _ => false,
        }
    }
}

fn is_aggregate(node: &Node) -> bool {
    let name = node.op.name();
    node.op.primitive().is_some_and(|primitive| primitive.family == crate::ops::get("sum").family)
        && !name.contains("cum")
        || ["min", "max"].contains(&name) && node.inputs.len() == 1
}
