//! The program as text, for `-explain`, snapshots and diffs.
//!
//! Literals and variables stand in place; each operator has a line, `%number = operator(inputs) : what is known`.

use super::{Block, Control, Dag, Function, Merge, Node, NodeId, Op, Port, Program};
use crate::ops::{Info, Presence};
use std::fmt::Write;

pub fn program(program: &Program) -> String {
    program.functions.iter().map(|own| function(program, own)).collect::<Vec<_>>().join("\n")
}

pub fn function(program: &Program, function: &Function) -> String {
    let mut printer = Printer { program, function, out: signature(function) + "\n", numbers: Vec::new(), next: 1 };
    if function.recompile_on_entry {
        printer.line(1, "recompile function");
    }
    printer.blocks(&function.body, 1);
    printer.out
}

pub fn ports(function: &Function, ports: &[Port]) -> String {
    ports
        .iter()
        .map(|port| format!("{}: {}", function.variables[port.variable].name, port.info))
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn signature(function: &Function) -> String {
    let results = if function.results.is_empty() {
        String::new()
    } else {
        format!(" -> ({})", ports(function, &function.results))
    };
    format!("{}({}){results}", function.name, ports(function, &function.parameters))
}

/// What a node is called, without its inputs.
pub fn label(program: &Program, function: &Function, dag: &Dag, node: &Node) -> String {
    match &node.op {
        Op::Literal(scalar) => scalar.literal(),
        Op::Absent => "_".to_string(),
        Op::Read { variable, .. } => function.variables[*variable].name.to_string(),
        Op::IsSet(variable) => format!("exists {}", function.variables[*variable].name),
        Op::Primitive(_) | Op::Patch(_) | Op::Peek { .. } | Op::Eval { .. } => node.op.name().to_string(),
        Op::Call(callee) => program.functions[*callee].name.to_string(),
        Op::External(external) => format!("external {}", external.name),
        Op::Result(position) => match &dag.nodes[node.inputs[0]].op {
            Op::Primitive(primitive) => format!(".{}", primitive.results[*position]),
            Op::Call(callee) => format!(
                ".{}",
                program.functions[*callee].variables[program.functions[*callee].results[*position].variable].name
            ),
            _ => format!(".{}", position + 1),
        },
    }
}

/// The inputs that say something, each with its name where its position would not make it clear.
pub fn arguments(dag: &Dag, node: &Node) -> Vec<(Option<&'static str>, NodeId)> {
    let parameters = node.op.primitive().map_or(&[][..], |primitive| &primitive.parameters);
    let argument = |(at, &input): (usize, &NodeId)| match (
        parameters.get(at).map(|parameter| (parameter.name, &parameter.presence)),
        &dag.nodes[input].op,
    ) {
        (_, Op::Absent) => None,
        (Some((_, Presence::Default(default))), Op::Literal(given)) if default == given => None,
        (Some((name, Presence::Default(_) | Presence::Optional)), _) => Some((Some(name), input)),
        _ => Some((None, input)),
    };
    node.inputs.iter().enumerate().filter_map(argument).collect()
}

pub fn merge(merge: Merge) -> &'static str {
    match merge {
        Merge::Patches { .. } => "indexed writes",
        Merge::Sum { .. } => "sum",
        Merge::Compare => "changed cells",
    }
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    out: String,
    /// For each node of the current DAG, how other lines refer to it.
    numbers: Vec<String>,
    next: usize,
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: impl std::fmt::Display) {
        _ = writeln!(self.out, "{:width$}{text}", "", width = 2 * depth);
    }

    fn dag(&mut self, dag: &Dag, depth: usize) {
        self.numbers.clear();
        for node in &dag.nodes {
            let label = label(self.program, self.function, dag, node);
            if node.op.is_leaf() {
                self.numbers.push(label);
                continue;
            }
            let argument = |(name, input): (Option<&str>, NodeId)| {
                name.map_or(String::new(), |name| format!("{name}=")) + &self.numbers[input.index()]
            };
            let call =
                format!("{label}({})", arguments(dag, node).into_iter().map(argument).collect::<Vec<_>>().join(", "));
            let number = format!("%{}", self.next);
            self.next += usize::from(node.info.is_given());
            match &node.info {
                Info::Absent => self.line(depth, call),
                info => self.line(depth, format_args!("{number} = {call} : {info}")),
            }
            self.numbers.push(number);
        }
        if !dag.writes.is_empty() {
            let write = |&(variable, value): &(super::VarId, NodeId)| {
                format!("{} = {}", self.function.variables[variable].name, self.numbers[value.index()])
            };
            self.line(depth, format_args!("set {}", dag.writes.iter().map(write).collect::<Vec<_>>().join(", ")));
        }
    }

    fn blocks(&mut self, blocks: &[Block], depth: usize) {
        for (position, block) in blocks.iter().enumerate() {
            if position > 0 && block.is_plain() && blocks[position - 1].is_plain() && !block.recompile_dag {
                self.line(depth, "block");
            }
            if block.recompile_on_entry {
                self.line(depth, "recompile loop");
            }
            let repeats_header = matches!(block.control, Control::While { .. });
            if repeats_header {
                self.line(depth, "loop");
            }
            let depth = depth + usize::from(repeats_header);
            if block.recompile_dag {
                self.line(depth, "recompile block");
            }
            self.dag(&block.dag, depth);
            let outputs: Vec<&str> =
                block.dag.outputs.iter().map(|output| self.numbers[output.index()].as_str()).collect();
            match &block.control {
                Control::Plain => {}
                Control::Task(task) => {
                    self.line(depth, format!("task {}", task.name));
                    self.blocks(&task.body, depth + 1);
                }
                Control::If { then, otherwise } => {
                    self.line(depth, format!("if {}", outputs[0]));
                    self.blocks(then, depth + 1);
                    if !otherwise.is_empty() {
                        self.line(depth, "else");
                        self.blocks(otherwise, depth + 1);
                    }
                }
                Control::While { body } => {
                    self.line(depth, format!("while {}", outputs[0]));
                    self.blocks(body, depth);
                }
                Control::For(header) => {
                    let name = |variable: super::VarId| &self.function.variables[variable].name;
                    let keyword = block.keyword();
                    let mut text = format!("{keyword} {} from {} to {}", name(header.variable), outputs[0], outputs[1]);
                    text.extend((outputs[2] != "_").then(|| format!(" by {}", outputs[2])));
                    for &(variable, how) in header.parallel.iter().flat_map(|parallel| &parallel.results) {
                        _ = write!(text, ", merging {} by {}", name(variable), merge(how));
                    }
                    self.line(depth, text);
                    self.blocks(&header.body, depth + 1);
                }
            }
        }
    }
}
