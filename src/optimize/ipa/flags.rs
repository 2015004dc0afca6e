//! Flags each function's effects, through any depth of calls.

use crate::analysis::call_graph::CallGraph;
use crate::analysis::effects::FunctionEffects;
use crate::ir::Origin;
use crate::optimize::driver::Optimizer;
use crate::optimize::passes::{Pass, Run};

pub const FLAG_EFFECTS: Pass = Pass {
    name: "flag-effects",
    doc: "Finds the functions that have no side effects and no randomness, whose calls may be shared or removed.",
    run: Run::Program(run),
};

pub fn effects(optimizer: &Optimizer<'_>) -> FunctionEffects {
    let program = &optimizer.program;
    if optimizer.is_on(&FLAG_EFFECTS) {
        FunctionEffects::new(program, &CallGraph::new(program))
    } else {
        FunctionEffects::worst(program)
    }
}

fn run(optimizer: &mut Optimizer<'_>) -> bool {
    optimizer.effects = effects(optimizer);
    for id in optimizer.program.ids().skip(1) {
        let (function, words) = (&optimizer.program.functions[id], optimizer.effects.of(id).in_words());
        let (origin, name) = (Origin::at(function.span), function.name.clone());
        match words.is_empty() {
            true => optimizer.log(&FLAG_EFFECTS, id).found(
                &origin,
                format_args!("`{name}` is pure"),
                "neither it nor anything it calls has an effect",
            ),
            false => optimizer.log(&FLAG_EFFECTS, id).declined(
                &origin,
                format_args!("`{name}` is not pure"),
                format_args!("it {}", words.join(", ")),
            ),
        }
    }
    false
}
