//! Reads a specification into what happens to each column.

use crate::data::frames::parse_spec;
use crate::data::{Frame, Result, did_you_mean, ensure, fault};
use serde::Deserialize;
use serde_json::Value as Json;
use std::collections::BTreeMap;

const MAX_BINS: u64 = 1 << 24;

#[derive(Clone, Default)]
pub struct ColumnPlan {
    pub coding: Coding,
    pub one_hot: bool,
    /// Replace the code by that row of an embedding matrix.
    pub embedded: bool,
    pub impute: Option<Imputation>,
    /// Drop the rows in which this column is missing.
    pub omit: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Coding {
    #[default]
    Number,
    Recode,
    /// Count the words of a text, with an output column for each word.
    Words,
    Hash(u64),
    Bin {
        count: usize,
        equal_height: bool,
    },
}

#[derive(Clone)]
pub enum Imputation {
    Mean,
    Mode,
    Constant(String),
}

#[derive(Deserialize)]
struct Spec {
    ids: Option<Json>,
    #[serde(rename = "K")]
    buckets: Option<Json>,
    #[serde(flatten)]
    steps: BTreeMap<String, Json>,
}

const STEPS: [&str; 8] = ["recode", "dummycode", "hash", "bin", "impute", "omit", "word_embedding", "bag_of_words"];

pub fn plan(spec: &str, frame: &Frame) -> Result<Vec<ColumnPlan>> {
    let Spec { buckets, steps, .. } = parse_spec(spec)?;
    let (names, mut plans) = (frame.names(), vec![ColumnPlan::default(); frame.cols()]);
    for (step, entries) in &steps {
        if !STEPS.contains(&step.as_str()) {
            let known = || format!("the transformations are {}", STEPS.join(", "));
            return Err(fault!("`{step}` is not a supported transformation")
                .hint(did_you_mean(step, STEPS).unwrap_or_else(known)));
        }
        let entries = entries.get("attributes").unwrap_or(entries);
        for entry in entries.as_array().ok_or_else(|| fault!("`{step}` needs a list of columns"))? {
            let col = column(entry, &names).map_err(|fault| fault.within(step))?;
            plans[col]
                .add(step, entry, buckets.as_ref())
                .map_err(|fault| fault.within(format_args!("column {}", col + 1)))?;
        }
    }
    for plan in plans.iter_mut().filter(|plan| plan.coding == Coding::Number && (plan.one_hot || plan.embedded)) {
        plan.coding = Coding::Recode;
    }
    Ok(plans)
}

/// How a specification refers to its columns.
#[derive(Default)]
pub struct References {
    pub by_number: bool,
    pub by_name: bool,
    /// It says `ids: true`. SystemDS takes numbers only then, and names only otherwise.
    pub announces_numbers: bool,
}

/// `None` for a text that is no specification.
pub fn references(spec: &str) -> Option<References> {
    let Spec { ids, steps, .. } = parse_spec(spec).ok()?;
    let announces_numbers = ids.is_some_and(|ids| ids == true || ids == "true");
    let mut references = References { announces_numbers, ..References::default() };
    for (_, entries) in steps.iter().filter(|(step, _)| STEPS.contains(&step.as_str())) {
        for entry in entries.get("attributes").unwrap_or(entries).as_array()? {
            let is_number = entry.get("name").is_none() && whole(Some(entry.get("id").unwrap_or(entry))).is_some();
            references.by_number |= is_number;
            references.by_name |= !is_number;
        }
    }
    Some(references)
}

fn whole(value: Option<&Json>) -> Option<u64> {
    let value = value?;
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| *number >= 1.0).map(|number| number as u64)
}

fn column(entry: &Json, names: &[String]) -> Result<usize> {
    let entry = entry.get("id").or(entry.get("name")).unwrap_or(entry);
    let by_name = names.iter().position(|name| entry.as_str() == Some(name));
    let by_number = || whole(Some(entry)).filter(|&id| id <= names.len() as u64).map(|id| id as usize - 1);
    by_name.or_else(by_number).ok_or_else(|| {
        let close = entry.as_str().and_then(|name| did_you_mean(name, names.iter().map(String::as_str)));
        fault!("the frame has no column {entry}").maybe_hint(close)
    })
}

impl ColumnPlan {
    fn add(&mut self, step: &str, entry: &Json, buckets: Option<&Json>) -> Result<()> {
        let method = entry.get("method").and_then(Json::as_str).unwrap_or_default().to_lowercase();
        match (step, method.as_str()) {
            ("dummycode", _) => self.one_hot = true,
            ("word_embedding", _) => self.embedded = true,
            ("omit", _) => self.omit = true,
            ("recode", _) => self.code(Coding::Recode)?,
            ("bag_of_words", _) => self.code(Coding::Words)?,
            ("hash", _) => {
                self.code(Coding::Hash(whole(buckets).ok_or_else(|| fault!("hashing needs a positive `K`"))?))?
            }
            ("bin", "equi-width" | "equi-height" | "equi-height-approx") => {
                let count = whole(entry.get("numbins")).filter(|&count| count <= MAX_BINS);
                let count = count.ok_or_else(|| fault!("binning needs `numbins` between 1 and {MAX_BINS}"))? as usize;
                self.code(Coding::Bin { count, equal_height: method != "equi-width" })?;
            }
            ("bin", _) => return Err(fault!("binning needs the method equi-width or equi-height")),
            (_, "global_mean") => self.impute = Some(Imputation::Mean),
            (_, "global_mode") => self.impute = Some(Imputation::Mode),
            (_, "constant") => {
                let value = entry.get("value").ok_or_else(|| fault!("imputing a constant needs its `value`"))?;
                self.impute =
                    Some(Imputation::Constant(value.as_str().map_or_else(|| value.to_string(), str::to_string)));
            }
            _ => return Err(fault!("imputing needs the method global_mean, global_mode or constant")),
        }
        Ok(())
    }

    fn code(&mut self, coding: Coding) -> Result<()> {
        ensure!(
            self.coding == Coding::Number || self.coding == coding,
            "only one of recode, hash, bin and bag_of_words can apply"
        );
        self.coding = coding;
        Ok(())
    }
}
