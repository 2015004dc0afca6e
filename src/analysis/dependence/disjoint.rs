//! The tests that show two accesses from different iterations never to meet.
//!
//! Subscripts are truncated, so two are different only once they are at least 1 apart.

use super::accesses::{Access, Trace};
use super::polynomial::{Atom, Polynomial};
use super::prover::Prover;

/// How many values of each counter are tried in search of a real clash.
const WITNESS_RANGE: usize = 12;

/// The first pair that could not be proved disjoint.
pub fn find_clash(trace: &Trace) -> Option<(&Access, &Access)> {
    let pairs = trace.accesses[0].iter().flat_map(|first| trace.accesses[1].iter().map(move |second| (first, second)));
    pairs.filter(|(a, b)| a.variable == b.variable && (a.writes || b.writes)).find(|(a, b)| !are_disjoint(trace, a, b))
}

fn are_disjoint(trace: &Trace, a: &Access, b: &Access) -> bool {
    // A range that runs backwards is an error, so a block's size is known to be positive.
    let facts: Vec<Polynomial> = a
        .axes
        .iter()
        .chain(&b.axes)
        .flatten()
        .map(|[first, last]| last - first)
        .filter(|size| size.as_constant().is_none())
        .collect();
    let mut facts: Vec<Polynomial> = facts.iter().flat_map(|size| loosened(trace, size)).collect();
    // A counter that has a value shows that its loop's bounds are in order.
    let in_use = |counter: &&Atom| {
        a.axes.iter().chain(&b.axes).flatten().flatten().any(|end| end.terms().any(|term| term.0.contains(counter)))
    };
    for bounds in
        trace.inner_counters.iter().filter(in_use).chain([&trace.counters[0]]).map(|&counter| &trace.atoms[counter])
    {
        facts.extend(bounds.at_most.iter().flat_map(|high| bounds.at_least.iter().map(move |low| high - low)));
    }
    let prover = Prover::new(&trace.atoms, &facts);
    a.axes.iter().zip(&b.axes).any(|axes| {
        let (Some([a_first, a_last]), Some([b_first, b_last])) = axes else { return false };
        let apart = prover.at_least(&(b_first - a_last), 1.0) || prover.at_least(&(a_first - b_last), 1.0);
        apart || a_first == a_last && b_first == b_last && never_a_multiple(trace, &prover, &(b_first - a_first))
    })
}

/// A fact, and what it implies where its latest atom has upper bounds: `min(a, b) >= x` gives `a >= x`.
fn loosened(trace: &Trace, fact: &Polynomial) -> Vec<Polynomial> {
    let implied = fact
        .latest_atom()
        .filter(|&atom| fact.divide(&[atom]).0.as_constant() == Some(1.0))
        .into_iter()
        .flat_map(|atom| trace.atoms[atom].at_most.iter().map(move |bound| &fact.divide(&[atom]).1 + bound));
    std::iter::once(fact.clone()).chain(implied).collect()
}

/// The GCD test: the difference is a multiple of some stride, plus a remainder strictly within one stride.
fn never_a_multiple(trace: &Trace, prover: &Prover<'_>, difference: &Polynomial) -> bool {
    let within = |remainder: &Polynomial, stride: &Polynomial| {
        [remainder.clone(), remainder.scaled(-1.0)]
            .iter()
            .any(|size| prover.at_least(size, 1.0) && prover.at_least(&(stride - size), 1.0))
    };
    // Strides that multiply an inner counter, as `n` does in `(j - 1) * n + i`.
    let by_inner_stride = trace.inner_counters.iter().any(|&counter| {
        difference.divide(&[counter]).0.terms().any(|(factor, coefficient)| {
            let (quotient, mut remainder) = difference.divide(factor);
            let (multiples, others): (Vec<_>, Vec<_>) = quotient
                .terms()
                .map(|(monomial, own)| (monomial.clone(), own))
                .partition(|term| term.1 % coefficient == 0.0);
            let unit = Polynomial::from_iter([(factor.clone(), 1.0)]);
            remainder = &remainder + &(&Polynomial::from_iter(others) * &unit);
            multiples.iter().all(|term| term.0.iter().all(|&atom| trace.atoms[atom].whole))
                && within(&remainder, &unit.scaled(coefficient.abs()))
        })
    });
    // The counters are a whole number of steps apart; the second one's atom now stands for that number.
    let [first, second] = trace.counters;
    let (slope, rest) = difference.divide(&[second]);
    let later = &Polynomial::atom(first) + &Polynomial::atom(second).scaled(trace.step.unwrap_or(1.0));
    let stepped = if slope.divide(&[second]).0 == Polynomial::default() {
        &(&slope * &later) + &rest
    } else {
        difference.clone()
    };
    let divisor =
        stepped.terms().filter(|term| !term.0.is_empty()).fold(0, |divisor, term| gcd(divisor, term.1.abs() as u64));
    by_inner_stride || prover.is_whole(&stepped) && divisor > 1 && stepped.coefficient(&[]) % divisor as f64 != 0.0
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Two iterations, and a cell that both touch.
pub struct Witness {
    pub iterations: [f64; 2],
    pub cell: [f64; 2],
}

/// Tries the loop's first few iterations. Gives nothing where a subscript depends on other unknowns.
pub fn find_witness(trace: &Trace, a: &Access, b: &Access) -> Option<Witness> {
    let (start, step) = (trace.start?.trunc(), trace.step?);
    let values =
        (0..WITNESS_RANGE).flat_map(|count| [1.0, -1.0].map(|direction| start + direction * step.abs() * count as f64));
    let mut pairs = values
        .clone()
        .flat_map(|second| values.clone().map(move |first| [first, second]))
        .filter(|_| !a.conditional && !b.conditional);
    pairs.find_map(|iterations| {
        let counter = |atom: Atom| trace.counters.iter().position(|&counter| counter == atom).map(|at| iterations[at]);
        let in_range = trace.counters.iter().zip(iterations).all(|(&atom, own)| {
            let bounds = &trace.atoms[atom];
            let holds = |bounds: &[Polynomial], sign: f64| {
                bounds.iter().all(|bound| bound.evaluate(&counter).is_none_or(|bound| sign * (own - bound) >= 0.0))
            };
            holds(&bounds.at_least, 1.0) && holds(&bounds.at_most, -1.0)
        });
        let meeting = |axis: usize| {
            let ends = |access: &Access| {
                access.axes[axis].as_ref().map_or(Some((1.0, f64::MAX)), |[first, last]| {
                    Some((first.evaluate(&counter)?.trunc(), last.evaluate(&counter)?.trunc()))
                })
            };
            let (a, b) = (ends(a)?, ends(b)?);
            Some(a.0.max(b.0)).filter(|&first| 1.0 <= first && first <= a.1.min(b.1))
        };
        Some(Witness { iterations, cell: [meeting(0)?, meeting(1)?] }).filter(|_| in_range)
    })
}
