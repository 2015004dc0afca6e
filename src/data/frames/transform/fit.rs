//! Learns the metadata from a frame.

use super::codebook::{ENTRY_SEPARATOR, token, words};
use super::distinct::Distinct;
use super::plan::{Coding, ColumnPlan, Imputation, plan};
use crate::data::kernels::aggregate::Aggregate;
use crate::data::kernels::select::{keyed_value, sort_key};
use crate::data::text::double::shortest;
use crate::data::{CellType, Column, Frame, Notes, Result, Scalar, cell_text};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::hash::Hash;
use std::sync::Arc;

pub fn fit(frame: &Frame, spec: &str) -> Result<Frame> {
    let plans = plan(spec, frame)?;
    let fitted = frame.in_each_column(&|col, column| fit_column(column, &plans[col]))?;
    let rows = fitted.iter().map(|(entries, _)| entries.len()).max().unwrap_or(0).max(1);
    let column = |((entries, notes), source): ((Vec<String>, Notes), &Column)| {
        let mut cells: Vec<_> = entries.into_iter().map(|entry| Some(Scalar::from(entry))).collect();
        cells.resize(rows, None);
        Column { name: source.name.clone(), notes, ..Column::new(CellType::Text, cells) }
    };
    Ok(Frame::new(rows, fitted.into_iter().zip(frame.columns()).map(column).collect()))
}

fn fit_column(column: &Column, plan: &ColumnPlan) -> Result<(Vec<String>, Notes)> {
    let numbers = || Result::Ok(column.numbers()?.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>());
    let counted = || Distinct::of(column).map(|distinct| distinct.values.into_iter());
    let imputed = match &plan.impute {
        None => None,
        Some(Imputation::Constant(value)) => Some(Arc::new(value.clone())),
        Some(Imputation::Mean) => Some(Arc::new(shortest(Aggregate::Mean.of(&numbers()?, 0)))),
        Some(Imputation::Mode) => counted()?.min_by_key(|entry| Reverse(entry.1)).map(|entry| cell_text(&entry.0)),
    };
    let numbered = |tally: Vec<(Arc<String>, usize)>| -> Vec<String> {
        tally.iter().zip(1..).map(|((token, _), code)| format!("{token}{ENTRY_SEPARATOR}{code}")).collect()
    };
    let entries = match plan.coding {
        Coding::Number => Vec::new(),
        Coding::Hash(buckets) => vec![buckets.to_string()],
        Coding::Recode => numbered(tally(counted()?.map(|entry| cell_text(&entry.0)).chain(imputed.clone()))),
        Coding::Words => {
            let texts = column.cells.iter().filter_map(token);
            numbered(tally(texts.flat_map(|text| words(&text).map(Arc::new).collect::<Vec<_>>())))
        }
        Coding::Bin { count, equal_height } => {
            let edges = bin_edges(numbers()?, count, equal_height);
            edges.windows(2).map(|bin| format!("{}{ENTRY_SEPARATOR}{}", shortest(bin[0]), shortest(bin[1]))).collect()
        }
    };
    let distinct = match plan.coding {
        Coding::Number | Coding::Hash(_) => None,
        _ => Some(entries.len() as u64),
    };
    Ok((entries, Notes { distinct, imputed }))
}

/// The distinct tokens with their counts, in order of first appearance.
fn tally<T: Clone + Eq + Hash>(tokens: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let (mut positions, mut counts) = (FxHashMap::default(), Vec::new());
    for token in tokens {
        let position = *positions.entry(token.clone()).or_insert(counts.len());
        if position == counts.len() {
            counts.push((token, 0));
        }
        counts[position].1 += 1;
    }
    counts
}

fn bin_edges(values: Vec<f64>, count: usize, equal_height: bool) -> Vec<f64> {
    if values.is_empty() {
        return vec![0.0; 2];
    }
    if equal_height {
        let mut keys: Vec<u64> = values.into_iter().map(sort_key).collect();
        keys.sort_unstable();
        let rank = |bin: usize| ((keys.len() as u64 * bin as u64).div_ceil(count as u64) as usize).max(1);
        return (0..=count).map(|bin| keyed_value(keys[rank(bin) - 1])).collect();
    }
    let [least, most] = [Aggregate::Min, Aggregate::Max].map(|extreme| extreme.of(&values, 0));
    let edge = |bin: usize| least + bin as f64 * (most - least) / count as f64;
    if least == most { vec![least; 2] } else { (0..=count).map(edge).collect() }
}
