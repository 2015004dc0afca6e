//! Measures this machine's rates, by running a short script and reading its profile.

use crate::cost::Rates;
use crate::data::Matrix;
use crate::ops::Rate;
use crate::optimize::{Disabled, pass_of, switches};
use crate::{Host, Options, Place};

const SCRIPT: &str = include_str!("calibrate.dml");

/// Takes a fraction of a second, on the current pool, which must be idle. The script prints and reads nothing.
pub fn calibrate(host: &dyn Host) -> Rates {
    let (threads, fresh_byte_nanos) = (rayon::current_num_threads(), fresh_byte_nanos(host));
    // The other threads are held, since how much they would help such short operators is a matter of luck.
    let done = std::sync::Barrier::new(threads);
    let measured = rayon::broadcast(|thread| {
        let rates = (thread.index() == 0).then(|| on_one_thread(host));
        done.wait();
        rates
    });
    let rates = measured[0].unwrap_or_default();
    Rates { threads, fresh_byte_nanos: fresh_byte_nanos.unwrap_or(rates.fresh_byte_nanos), ..rates }
}

fn on_one_thread(host: &dyn Host) -> Rates {
    let options = unoptimized();
    let compilation = crate::compile("calibrate.dml", SCRIPT, &options, host);
    let mut rates = Rates { measured: true, ..Rates::FIXED };

    let run = compilation.run();
    let Some(program) = compilation.program().filter(|_| run.ok) else { return Rates::FIXED };
    // The first iterations also pay for fresh memory and, in a browser, for code that is not optimized yet.
    let seconds = |place: &Place| {
        let operator = run.profile.operators.iter().find(|operator| operator.place == *place);
        operator.map(|operator| operator.fastest_seconds).filter(|seconds| *seconds > 0.0)
    };
    let (main, mut ratios) = (&program.functions[0], Rate::ALL.map(|_| Vec::new()));
    for dag in crate::ir::each_block(&main.body).skip(1).map(|block| &block.dag) {
        for node in &dag.nodes {
            let work = node
                .op
                .primitive()
                .and_then(|primitive| primitive.work(&dag.input_infos(node), &node.info))
                .filter(|work| work.units > 1000.0);
            if let Some((work, seconds)) = work.zip(seconds(&Place::new(node.origin.span, compilation.sources()))) {
                ratios[work.rate as usize].push(seconds * 1e9 / rates.nanos(work, rates.threads));
            }
        }
    }
    for (nanos, ratios) in rates.unit_nanos.iter_mut().zip(ratios).filter(|(_, ratios)| !ratios.is_empty()) {
        *nanos *= ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    }
    (rates.scalar_nanos, rates.operator_nanos) = (
        per_operator(SCALAR_LOOP, host).unwrap_or(rates.scalar_nanos),
        per_operator(MATRIX_LOOP, host).unwrap_or(rates.operator_nanos),
    );
    rates
}

/// Fills the same memory twice. Where an earlier run has touched it, there is nothing to pay.
fn fresh_byte_nanos(host: &dyn Host) -> Option<f64> {
    const SIDE: usize = 1700;
    let fill = || {
        let started = host.now();
        let _filled = std::hint::black_box(Matrix::filled(SIDE, SIDE, 1.0).ok()?);
        Some(host.now().saturating_sub(started))
    };
    Some(fill()?.saturating_sub(fill()?.min(fill()?)) as f64 / (8 * SIDE * SIDE) as f64)
}

/// So that operators run although nothing uses their results. The special operators are timed too.
fn unoptimized() -> Options {
    let others = switches().map(|switch| switch.0).filter(|name| pass_of(name) != "fuse");
    Options { disabled: Disabled::parse(others).unwrap_or_default(), skip_explanations: true, ..Options::default() }
}

/// A loop, and how many operators it runs.
const SCALAR_LOOP: (&str, f64) = ("x = 0.5\nfor (i in 1:100000) x = min(x * 0.5 + i, 7)", 4e5);
const MATRIX_LOOP: (&str, f64) = ("X = matrix(1, 2, 2)\nfor (i in 1:3000) X = t(X) * 0.5 + X[1, ]", 1.2e4);

fn per_operator((script, operators): (&str, f64), host: &dyn Host) -> Option<f64> {
    let options = unoptimized();
    let compilation = crate::compile("calibrate.dml", script, &options, host);
    let fastest =
        (0..5).map(|_| compilation.run()).filter(|run| run.ok).map(|run| run.profile.seconds).reduce(f64::min);
    fastest.filter(|seconds| *seconds > 0.0).map(|seconds| seconds * 1e9 / operators)
}
