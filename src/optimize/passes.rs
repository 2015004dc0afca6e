//! The passes in their order, and the switches that turn them off.

use super::driver::Optimizer;
use super::record::Log;
use super::{ipa, local, rewrites};
use crate::analysis::effects::FunctionEffects;
use crate::analysis::stalls;
use crate::data::{Result, did_you_mean, fault};
use crate::ir::{Function, MAIN, RegionKind};

pub struct Pass {
    pub name: &'static str,
    pub doc: &'static str,
    pub run: Run,
}

/// Each says whether it changed anything.
pub enum Run {
    Program(fn(&mut Optimizer<'_>) -> bool),
    Function(fn(&mut Function, &mut Context<'_>) -> bool),
    /// Runs the enabled rules of one phase. It has no switch of its own.
    Rules(rewrites::Phase),
    /// Brings an analysis up to date. It has no switch.
    Analysis(fn(&mut Optimizer<'_>)),
    /// Only a switch, which another pass looks at.
    Switch,
}

/// What a pass over one function may use.
pub struct Context<'a> {
    pub effects: &'a FunctionEffects,
    pub disabled: &'a Disabled,
    pub log: Log<'a>,
    /// During a recompilation, what the function's body was cut from.
    pub region: Option<RegionKind>,
}

/// Repeated until nothing changes.
pub const SIMPLIFYING: &[Pass] = &[
    ipa::sizes::PROPAGATE_SIZES,
    ipa::sizes::PROPAGATE_LITERALS,
    ipa::sizes::SPECIALIZE,
    ipa::flags::FLAG_EFFECTS,
    local::constants::PASS,
    local::branches::PASS,
    ipa::unused::REMOVE_FUNCTIONS,
    local::dead_code::PASS,
    local::merging::PASS,
    local::sharing::PASS,
    Pass { name: "rewrite", doc: "Applies the algebraic rules.", run: Run::Rules(rewrites::Phase::Simplify) },
    ipa::eval::PASS,
    ipa::inline::FORWARD_CALLS,
    ipa::inline::INLINE,
    ipa::unused::REMOVE_RESULTS,
];

/// Run once, since they would hide patterns from the passes above.
pub const FINISHING: &[Pass] = &[
    local::hoisting::PASS,
    FIND_STALLS,
    local::regions::SPLIT_BLOCKS,
    local::regions::RECOMPILE_BLOCKS,
    local::regions::RECOMPILE_ON_ENTRY,
    Pass {
        name: "fuse",
        doc: "Applies the rules that pick special operators.",
        run: Run::Rules(rewrites::Phase::Fuse),
    },
    FIND_STALLS,
];

const FIND_STALLS: Pass = Pass {
    name: "find-stalls",
    doc: "Finds where the program may have to wait for a task.",
    run: Run::Analysis(|optimizer| {
        if optimizer.compiler.sources.have_tasks() {
            let evaluated = &*optimizer.program.functions[MAIN].name != "main";
            stalls::annotate(&mut optimizer.program, &optimizer.effects, evaluated);
        }
    }),
};

/// The name and description of every pass and rule that can be turned off, in order.
pub fn switches() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    SIMPLIFYING.iter().chain(FINISHING).flat_map(|pass| match pass.run {
        Run::Rules(phase) => rewrites::rules(phase).map(|rule| (rule.name, rule.doc)).collect(),
        Run::Analysis(_) => Vec::new(),
        _ => vec![(pass.name, pass.doc)],
    })
}

/// The pass that runs this rule, under whose name its steps are recorded. For a pass, its own name.
pub fn pass_of(switch: &'static str) -> &'static str {
    let runs_it =
        |pass: &&Pass| matches!(pass.run, Run::Rules(phase) if rewrites::rules(phase).any(|rule| rule.name == switch));
    let is_a_setting = SIMPLIFYING.iter().any(|pass| pass.name == switch && matches!(pass.run, Run::Switch));
    if is_a_setting {
        ipa::sizes::PROPAGATE_SIZES.name
    } else {
        SIMPLIFYING.iter().chain(FINISHING).find(runs_it).map_or(switch, |pass| pass.name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Disabled(Vec<&'static str>);

impl Disabled {
    /// From the names of passes and rules, or `all`.
    pub fn parse<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Disabled> {
        let (mut disabled, known) = (Vec::new(), switches().map(|switch| switch.0));
        for name in names.into_iter().map(str::trim).filter(|name| !name.is_empty()) {
            let before = disabled.len();
            disabled.extend(known.clone().filter(|known| *known == name || name == "all"));
            if disabled.len() == before {
                let all = || format!("the passes are {}", known.clone().collect::<Vec<_>>().join(", "));
                return Err(
                    fault!("there is no pass `{name}`").hint(did_you_mean(name, known.clone()).unwrap_or_else(all))
                );
            }
        }
        Ok(Disabled(disabled))
    }

    pub fn all() -> Disabled {
        Disabled(switches().map(|switch| switch.0).collect())
    }

    pub fn extend(&mut self, more: Disabled) {
        self.0.extend(more.0);
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}
