//! Random programs print the same optimized, unoptimized, with some passes off, and on any number of threads.

use super::generator::Program;
use crate::support::*;
use hopscotch::optimize::switches;
use hopscotch::{Options, compile};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn run_here(script: &str, disabled: &str, explained: bool) -> (Ran, BTreeSet<&'static str>) {
    let (host, options) =
        (TestHost::default(), Options { seed: Some(1), skip_explanations: !explained, ..without(disabled) });
    let compilation = compile("main.dml", script, &options, &host);
    let (outcome, plan) = (compilation.run(), compilation.plan().filter(|_| explained));
    let later = outcome.profile.recompilations.iter().flat_map(|recompilation| &recompilation.decisions);
    let decisions = plan.iter().flat_map(|plan| &plan.decisions).chain(later);
    let fired = decisions.filter(|decision| decision.applied).map(|decision| decision.pass).collect();
    (Ran { outcome, printed: host.printed.lock().unwrap().clone() }, fired)
}

fn meets_the_zero_rule(program: &Program) -> bool {
    let stops = |watched: String| {
        run_here(&watched, "all", false).0.error().is_some_and(|error| error.message.contains("the zero rule"))
    };
    program.watching_the_zero_rule().is_some_and(stops)
}

/// The passes that fired, or `None` for a program that meets the zero rule.
fn check(seed: u64) -> Result<Option<BTreeSet<&'static str>>, String> {
    let program = Program::new(seed, false);
    if meets_the_zero_rule(&program) {
        return Ok(None);
    }
    let (script, mut dice) = (program.text(), Dice(seed));
    let some: Vec<&str> = switches().map(|switch| switch.0).filter(|_| dice.one_in(6)).collect();
    let (plain, mut fired) = (run_here(&script, "all", false).0, None);
    for disabled in ["", &some.join(",")] {
        let (optimized, passes) = run_here(&script, disabled, fired.is_none());
        let lines = plain.printed.lines().zip(optimized.printed.lines());
        if !plain.outcome.ok || !optimized.outcome.ok || plain.printed != optimized.printed {
            let (first, errors) = (
                lines.enumerate().find(|(_, (a, b))| a != b),
                [&plain, &optimized].map(|ran| ran.error().map(ToString::to_string)),
            );
            return Err(format!("program {seed}, without [{disabled}]: {first:?} {errors:?}\n{script}"));
        }
        fired.get_or_insert(passes);
    }
    Ok(fired)
}

fn check_many(count: u64, least_firings: u64) {
    let (next, kept) = (AtomicU64::new(0), AtomicU64::new(0));
    let (firings, failures) =
        (Mutex::new(switches().map(|switch| (switch.0, 0)).collect::<BTreeMap<_, u64>>()), Mutex::new(Vec::new()));
    let work = || {
        while kept.load(Relaxed) < count && failures.lock().unwrap().len() < 10 {
            match check(next.fetch_add(1, Relaxed)) {
                Ok(Some(fired)) => {
                    kept.fetch_add(1, Relaxed);
                    fired.into_iter().for_each(|pass| *firings.lock().unwrap().get_mut(pass).unwrap() += 1);
                }
                Ok(None) => {}
                Err(failure) => failures.lock().unwrap().push(failure),
            }
        }
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(|| on_threads(1, work))));

    let (firings, mut failures) = (firings.into_inner().unwrap(), failures.into_inner().unwrap());
    failures.sort_by_key(String::len);
    let headlines: Vec<&str> = failures.iter().filter_map(|failure| failure.lines().next()).collect();
    assert!(failures.is_empty(), "{}\n\nThe shortest is {}", headlines.join("\n"), failures[0]);
    println!("{kept:?} programs of {next:?}. In how many each pass fired: {firings:?}");
    assert!(firings.values().all(|&count| count >= least_firings), "{firings:?}");
}

/// The same text to the last bit, since all the arithmetic is exact.
fn check_parallel(count: u64) {
    let pools = [1, 2, 8]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20).build().unwrap());
    for seed in 0..count {
        let program = Program::new(seed, true);
        let (sequential, script) = (program.sequential(), program.text());
        let is_discarded = meets_the_zero_rule(&sequential);
        let reference = pools[0]
            .install(|| {
                if is_discarded { run_here(&script, "", false) } else { run_here(&sequential.text(), "all", false) }
            })
            .0;
        let unoptimized = (!is_discarded).then_some((&pools[2], "all"));
        for (pool, disabled) in pools.iter().map(|pool| (pool, "")).chain(unoptimized) {
            let ran = pool.install(|| run_here(&script, disabled, false)).0;
            let differing = reference.printed.lines().zip(ran.printed.lines()).find(|(a, b)| a != b);
            assert!(
                ran.outcome.ok && ran.printed == reference.printed,
                "program {seed} on {pool:?} without [{disabled}]: {differing:?} {}\n{script}",
                ran.messages()
            );
        }
    }
}

#[test]
fn three_hundred_with_tasks_and_parfors() {
    check_parallel(300);
}

#[test]
#[ignore = "slow: ./build.sh test-long"]
fn five_thousand_with_tasks_and_parfors() {
    check_parallel(5000);
}

#[test]
fn five_hundred() {
    check_many(500, 1);
}

#[test]
#[ignore = "slow: ./build.sh test-long"]
fn a_hundred_thousand() {
    check_many(100_000, 100);
}
