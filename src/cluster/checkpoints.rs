//! Where distributed inputs would be kept in the executors' memory, so that they are not computed or read again.
//!
//! A checkpoint goes after each large read, and before each loop for what it only reads. It is marked as
//! removed if its value is overwritten, or done with, before anything could use it again.

use super::placement::{METADATA, footprint};
use super::{Cluster, size};
use crate::diagnostic::Place;
use crate::ir::{Block, Dag, Function, NodeId, Program, VarId, each_block, written_in};
use crate::resolve::Sources;
use crate::syntax::Span;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// The variable, or else the file.
    pub name: String,
    /// The read, or the loop.
    pub place: Place,
    pub bytes: f64,
    pub is_removed: bool,
    pub why: String,
}

/// How often a value's cells are used, where a use in a loop counts twice.
#[derive(Default)]
struct Uses {
    count: usize,
    is_overwritten: bool,
}

struct Finder<'a> {
    function: &'a Function,
    cluster: &'a Cluster,
    sources: &'a Sources<'a>,
    found: Vec<Checkpoint>,
}

pub fn find(program: &Program, cluster: &Cluster, sources: &Sources<'_>) -> Vec<Checkpoint> {
    let of_function = |function| {
        let mut finder = Finder { function, cluster, sources, found: Vec::new() };
        finder.blocks(&function.body, &mut Vec::new());
        finder.found
    };
    program.functions.iter().flat_map(of_function).collect()
}

impl Finder<'_> {
    /// `kept` are the variables that have a checkpoint already.
    fn blocks(&mut self, blocks: &[Block], kept: &mut Vec<VarId>) {
        for (position, block) in blocks.iter().enumerate() {
            let written = written_in(std::slice::from_ref(block));
            kept.retain(|variable| !written.contains(variable));
            for id in block.dag.ids().filter(|&id| block.dag.nodes[id].is("read")) {
                self.after_read(&block.dag, id, &blocks[position + 1..], kept);
            }
            if block.is_loop() {
                self.before_loop(block, &written, kept);
            }
            // One inside a parfor would keep it from running remotely.
            block.bodies().filter(|_| block.parallel().is_none()).for_each(|body| self.blocks(body, &mut kept.clone()));
        }
    }

    fn large(&self, dag: &Dag, id: NodeId) -> Option<f64> {
        footprint(&dag.nodes[id].info)
            .filter(|&bytes| dag.nodes[id].info.is_matrix() && bytes >= self.cluster.local_budget())
    }

    fn after_read(&mut self, dag: &Dag, read: NodeId, later: &[Block], kept: &mut Vec<VarId>) {
        let Some(bytes) = self.large(dag, read) else { return };
        let holders: Vec<VarId> = dag.writes.iter().filter(|write| write.1 == read).map(|write| write.0).collect();
        let mut uses =
            Uses { count: consumers(dag, read), is_overwritten: holders.is_empty() && is_replaced(dag, read) };
        holders.iter().for_each(|&holder| uses.add_later(holder, later, self.function));
        let (is_removed, why) = match uses {
            Uses { count: 0, is_overwritten: false } => return,
            Uses { count: 2.., .. } => (false, "it is used more than once"),
            Uses { is_overwritten: true, .. } => (true, "it is overwritten before it is used again"),
            Uses { .. } => (true, "it is not used a second time"),
        };
        kept.extend(holders.iter().filter(|_| !is_removed));
        let file = dag.nodes[dag.nodes[read].inputs[0]].info.text().unwrap_or("a file");
        let name = holders.first().map_or(file, |&holder| &self.function.variables[holder].name);
        self.add(name.to_string(), dag.nodes[read].origin.span, bytes, is_removed, why);
    }

    fn before_loop(&mut self, repeated: &Block, written: &[VarId], kept: &mut Vec<VarId>) {
        for dag in each_block(std::slice::from_ref(repeated)).map(|block| &block.dag) {
            for id in dag.ids().filter(|&id| consumers(dag, id) > 0) {
                let variable = dag.nodes[id].op.read().filter(|own| !written.contains(own) && !kept.contains(own));
                if let Some((variable, bytes)) = variable.zip(self.large(dag, id)) {
                    kept.push(variable);
                    let name = self.function.variables[variable].name.to_string();
                    self.add(name, repeated.origin.span, bytes, false, "each iteration reads it");
                }
            }
        }
    }

    fn add(&mut self, name: String, span: Span, bytes: f64, is_removed: bool, why: &str) {
        let room = self.cluster.executor_storage() * f64::from(self.cluster.executors);
        let why = match is_removed || bytes <= room {
            true => why.to_string(),
            false => format!("{why}; the executors have room for {}, so the rest would spill to disk", size(room)),
        };
        self.found.push(Checkpoint { name, place: Place::new(span, self.sources), bytes, is_removed, why });
    }
}

/// A function may use its argument many times.
fn consumers(dag: &Dag, value: NodeId) -> usize {
    let users = dag.nodes.iter().filter(|node| node.inputs.contains(&value) && !METADATA.contains(&node.op.name()));
    users.map(|node| if node.op.primitive().is_some() { 1 } else { 2 }).sum()
}

/// Whether its user makes a matrix of the same size, which takes its place.
fn is_replaced(dag: &Dag, value: NodeId) -> bool {
    let dims = dag.nodes[value].info.shape().dims();
    dag.nodes.iter().any(|node| node.inputs.contains(&value) && node.info.shape().dims() == dims)
}

impl Uses {
    fn add_later(&mut self, variable: VarId, later: &[Block], function: &Function) {
        for block in later {
            let reads = |dag: &Dag| -> usize {
                let passed_on = |id| 2 * dag.writes.iter().filter(|write| write.1 == id).count();
                dag.ids()
                    .filter(|&id| dag.nodes[id].op.read() == Some(variable))
                    .map(|id| consumers(dag, id) + passed_on(id))
                    .sum()
            };
            let all = || each_block(std::slice::from_ref(block));
            self.count +=
                all().map(|own| reads(&own.dag)).sum::<usize>() * if all().any(Block::is_loop) { 2 } else { 1 };
            if block.own_writes().any(|own| own == variable) {
                return self.is_overwritten = true;
            }
        }
        self.count += 2 * function.results.iter().filter(|port| port.variable == variable).count();
    }
}
