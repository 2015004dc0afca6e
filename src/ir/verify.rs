//! Checks that a program is well formed. Debug builds run it after each pass.

use super::{Block, Control, Function, Merge, Node, Op, Program, VarId};

pub fn verify(program: &Program) -> Result<(), String> {
    program.functions.iter().try_for_each(|function| {
        Verifier { program, function }
            .blocks(&function.body, &[])
            .map_err(|error| format!("in {}: {error}", function.name))
    })
}

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

impl Verifier<'_> {
    /// `merged` are the results of the innermost parfor.
    fn blocks(&self, blocks: &[Block], merged: &[(VarId, Merge)]) -> Result<(), String> {
        for block in blocks {
            self.block(block, merged)?;
            let merged = block.parallel().map_or(merged, |parallel| &parallel.results);
            block.bodies().try_for_each(|body| self.blocks(body, merged))?;
        }
        Ok(())
    }

    fn block(&self, block: &Block, merged: &[(VarId, Merge)]) -> Result<(), String> {
        let dag = &block.dag;
        for (at, node) in dag.nodes.iter().enumerate() {
            require(node.inputs.iter().all(|input| input.index() < at), || format!("node {at} comes before an input"))?;
            require(self.takes(node), || format!("node {at}, {:?}, has {} inputs", node.op, node.inputs.len()))?;
            for input in node.inputs.iter().map(|&input| &dag.nodes[input]) {
                let fits = if let Op::Result(position) = node.op {
                    position < self.gives(input) && self.gives(input) > 1
                } else {
                    self.gives(input) == 1
                };
                require(fits, || format!("node {at}, {:?}, cannot use the results of {:?}", node.op, input.op))?;
            }
            if let Op::Patch(variable) = node.op {
                let is_merged =
                    merged.iter().any(|result| matches!(*result, (own, Merge::Patches { .. }) if own == variable));
                require(is_merged, || format!("node {at} patches what its parfor does not merge"))?;
            }
        }
        let mut picks = rustc_hash::FxHashSet::default();
        let mut results = dag.nodes.iter().filter(|node| matches!(node.op, Op::Result(_)));
        require(results.all(|node| picks.insert((&node.op, node.inputs[0]))), || {
            "two nodes pick the same result".into()
        })?;
        require(dag.roots().all(|root| dag.nodes.get(root.index()).is_some_and(|node| self.gives(node) == 1)), || {
            "a root is not one value".into()
        })?;
        let mut variables = block.own_writes().chain(dag.nodes.iter().filter_map(Node::variable_read));
        require(variables.all(|variable| variable.index() < self.function.variables.len()), || {
            "a variable does not exist".into()
        })?;
        let mut written: Vec<VarId> = block.own_writes().collect();
        crate::sorting::sort(&mut written);
        require(written.windows(2).all(|pair| pair[0] != pair[1]), || "a variable is written twice".into())?;
        let outputs = match &block.control {
            Control::Plain | Control::Task(_) => 0,
            Control::If { .. } | Control::While { .. } => 1,
            Control::For(header) => {
                if header.parallel.is_some() {
                    5
                } else {
                    3
                }
            }
        };
        require(dag.outputs.len() == outputs, || format!("a block has {} outputs, not {outputs}", dag.outputs.len()))?;
        require(block.is_plain() || dag.writes.is_empty(), || "a header writes variables".into())
    }

    fn takes(&self, node: &Node) -> bool {
        let count = node.inputs.len();
        match (&node.op, node.op.primitive()) {
            (_, Some(primitive)) if primitive.is_variadic() => count + 1 >= primitive.parameters.len(),
            (_, Some(primitive)) => count == primitive.parameters.len(),
            (Op::Call(callee), _) => {
                self.program.functions.get(callee.index()).is_some_and(|callee| callee.parameters.len() == count)
            }
            (Op::Eval { .. }, _) => count >= 1,
            (Op::External(_), _) => true,
            (Op::Result(_), _) => count == 1,
            _ => count == 0,
        }
    }

    fn gives(&self, node: &Node) -> usize {
        self.program.result_count(&node.op)
    }
}
