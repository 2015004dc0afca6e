//! Orders a chain of products by the cost model, with its fixed constants.

use super::{LEAST_SAVING_TO_REGROUP, Rewriter, Rule};
use crate::cost::Rates;
use crate::ir::NodeId;
use crate::ops::{self, Info};
use std::ops::Add;

pub const RULES: &[Rule] = &[Rule {
    name: "order-products",
    doc: "Products may be grouped in any way, and sizes and sparsity make some far cheaper.",
    roots: &["%*%"],
    apply: order,
}];

/// The search takes the cube of this.
const MAX_FACTORS: usize = 24;
/// A smaller gain is within the model's error.
const LEAST_GAIN: f64 = 1.1;

#[derive(Clone, Copy, Default)]
struct Cost {
    nanos: f64,
    multiplications: f64,
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost { nanos: self.nanos + other.nanos, multiplications: self.multiplications + other.multiplications }
    }
}

/// The best way to multiply a run of factors: its cost, its result, and where its last product divides it.
#[derive(Clone, Default)]
struct Grouping {
    cost: Cost,
    result: Info,
    divide: usize,
}

fn multiply(left: &Info, right: &Info) -> Option<(Cost, Info)> {
    let product = ops::get("%*%");
    let result = product.check(&[left, right]).ok()?;
    let nanos = Rates::FIXED.nanos(product.work(&[left, right], &result)?, 1);
    let multiplications = left.stored_cells()? * right.stored_cells()? / right.rows()?.max(1) as f64;
    Some((Cost { nanos, multiplications }, result))
}

/// Lists the factors, and gives the cost as written.
fn flatten(dag: &Rewriter<'_, '_>, operands: [NodeId; 2], factors: &mut Vec<NodeId>, room: &mut usize) -> Option<Cost> {
    let mut cost = multiply(dag.info(operands[0]), dag.info(operands[1])).map(|product| product.0);
    for operand in operands {
        match dag.matches_unshared(operand, "%*%").filter(|_| *room > 0) {
            Some(inner) => {
                *room -= 1;
                cost = flatten(dag, inner, factors, room).zip(cost).map(|(a, b)| a + b);
            }
            None => factors.push(operand),
        }
    }
    cost
}

fn order(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let mut factors = Vec::new();
    let written =
        flatten(dag, dag.inputs(root).filter(|_| !dag.only_feeds_a_product)?, &mut factors, &mut (MAX_FACTORS - 2));
    let (count, kept) = (factors.len(), "kept the order of this chain");
    if count < 3 {
        return None;
    }
    let Some(written) = written else { return dag.decline(kept, "the sizes are not known yet") };
    // An empty factor gives zeros, which would meet any NaN in another order.
    if factors.iter().any(|&factor| dag.info(factor).shape().cells() == Some(0)) {
        return None;
    }
    let mut best = vec![vec![Grouping::default(); count]; count];
    (0..count).for_each(|at| best[at][at].result = dag.info(factors[at]).clone());
    for (first, last) in (1..count).flat_map(|length| (0..count - length).map(move |first| (first, first + length))) {
        let divided = |divide: usize| {
            let (left, right) = (&best[first][divide], &best[divide + 1][last]);
            multiply(&left.result, &right.result).map(|(cost, result)| Grouping {
                cost: cost + left.cost + right.cost,
                result,
                divide,
            })
        };
        best[first][last] = (first..last).filter_map(divided).min_by(|a, b| a.cost.nanos.total_cmp(&b.cost.nanos))?;
    }
    let cheapest = best[0][count - 1].cost;
    let gain = written.nanos / cheapest.nanos;
    if gain < LEAST_GAIN {
        return dag.decline(kept, "no other is cheaper");
    }
    if written.multiplications < LEAST_SAVING_TO_REGROUP * cheapest.multiplications {
        return dag.decline(kept, "another would save little, and would round differently");
    }
    let (product, grouped) = build(dag, &best, &factors, 0, count - 1);
    dag.say(format_args!("grouped the factors as {grouped}, about {gain:.1} times cheaper"));
    Some(product)
}

fn build(
    dag: &mut Rewriter<'_, '_>,
    best: &[Vec<Grouping>],
    factors: &[NodeId],
    first: usize,
    last: usize,
) -> (NodeId, String) {
    if first == last {
        return (factors[first], (first + 1).to_string());
    }
    let divide = best[first][last].divide;
    let (left, right) = (build(dag, best, factors, first, divide), build(dag, best, factors, divide + 1, last));
    (dag.add("%*%", &[left.0, right.0]), format!("({} {})", left.1, right.1))
}
