//! Learns the metadata from a frame.

use super::codebook::{ENTRY_SEPARATOR, token, words};
use super::plan::{Coding, ColumnPlan, Imputation, plan};
use crate::data::kernels::aggregate::Aggregate;
use crate::data::text::double::shortest;
use crate::data::{CellType, Column, Frame, Notes, Result, Scalar};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::Arc;

pub fn fit(frame: &Frame, spec: &str) -> Result<Frame> {
    let plans = plan(spec, frame)?;
    let fitted = (0..frame.cols()).map(|col| frame.in_column(col, |column| fit_column(column, &plans[col])));
    let fitted = fitted.collect::<Result<Vec<_>>>()?;
    let rows = fitted.iter().map(|(entries, _)| entries.len()).max().unwrap_or(0).max(1);
    let column = |((entries, notes), source): ((Vec<String>, Notes), &Column)| {
        let mut cells: Vec<_> = entries.into_iter().map(|entry| Some(Scalar::from(entry))).collect();
        cells.resize(rows, None);
        Column { name: source.name.clone(), notes, ..Column::new(CellType::Text, cells) }
    };
    Ok(Frame::new(rows, fitted.into_iter().zip(frame.columns()).map(column).collect()))
}

fn fit_column(column: &Column, plan: &ColumnPlan) -> Result<(Vec<String>, Notes)> {
    let present = || Result::Ok(column.numbers()?.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>());
    let tokens = || column.cells.iter().filter_map(token);
    let imputed = match &plan.impute {
        None => None,
        Some(Imputation::Constant(value)) => Some(Arc::new(value.clone())),
        Some(Imputation::Mean) => Some(Arc::new(shortest(Aggregate::Mean.of(&present()?, 0)))),
        Some(Imputation::Mode) => tally(tokens()).into_iter().min_by_key(|entry| Reverse(entry.1)).map(|entry| entry.0),
    };
    let numbered = |tally: Vec<(Arc<String>, usize)>| -> Vec<String> {
        tally.iter().zip(1..).map(|((token, _), code)| format!("{token}{ENTRY_SEPARATOR}{code}")).collect()
    };
    let entries = match plan.coding {
        Coding::Number => Vec::new(),
        Coding::Hash(buckets) => vec![buckets.to_string()],
        Coding::Recode => numbered(tally(tokens().chain(imputed.clone()))),
        Coding::Words => numbered(tally(tokens().flat_map(|text| words(&text).map(Arc::new).collect::<Vec<_>>()))),
        Coding::Bin { count, equal_height } => {
            let edges = bin_edges(present()?, count, equal_height);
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
fn tally(tokens: impl Iterator<Item = Arc<String>>) -> Vec<(Arc<String>, usize)> {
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

fn bin_edges(mut values: Vec<f64>, count: usize, equal_height: bool) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    let (Some(&least), Some(&most)) = (values.first(), values.last()) else { return vec![0.0; 2] };
    let edge = |bin: usize| match equal_height {
        true => values[((values.len() as u64 * bin as u64).div_ceil(count as u64) as usize).max(1) - 1],
        false => least + bin as f64 * (most - least) / count as f64,
    };
    if least == most && !equal_height { vec![least; 2] } else { (0..=count).map(edge).collect() }
}
