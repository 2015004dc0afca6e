//! Finds, for each column of a frame, the column of the metadata that was fitted to it.

use super::plan::references;
use crate::data::text::counted;
use crate::data::{Frame, Result, did_you_mean, ensure, fault};
use rustc_hash::FxHashMap;

/// `C1`, `C2`... only say where a column once stood.
pub fn has_own_names(frame: &Frame) -> bool {
    let is_default = |name: &str| name.strip_prefix('C').is_some_and(|number| number.parse::<u32>().is_ok());
    !frame.names().iter().all(|name| is_default(name))
}

/// Columns are matched by name where both sides have names, so the frame may have them in any order, or lack some.
pub fn fitted_columns(frame: &Frame, metadata: &Frame, spec: &str) -> Result<Vec<usize>> {
    let names = frame.names();
    let fitted_names = metadata.names();
    if names != fitted_names && has_own_names(frame) && has_own_names(metadata) {
        let uses_names = references(spec).is_some_and(|references| references.by_name);
        match by_name(&names, &fitted_names) {
            Err(_) if !uses_names && frame.cols() == metadata.cols() => {}
            matched => return matched,
        }
    }
    let have = counted(frame.cols(), "column");
    ensure!(
        frame.cols() <= metadata.cols(),
        "the frame has {have}, but the metadata was fitted to {}",
        metadata.cols()
    );
    Ok((0..frame.cols()).collect())
}

fn by_name(names: &[String], fitted_names: &[String]) -> Result<Vec<usize>> {
    let mut positions: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, name) in fitted_names.iter().enumerate() {
        positions.entry(name.to_lowercase()).or_default().push(position);
    }
    let position_of = |name: &String| {
        let alike = positions.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let exact: Vec<usize> = alike.iter().copied().filter(|&position| fitted_names[position] == *name).collect();
        match if exact.is_empty() { alike } else { &exact } {
            [only] => Ok(*only),
            [] => Err(fault!("the metadata was fitted to no column {name:?}")
                .maybe_hint(did_you_mean(name, fitted_names.iter().map(String::as_str)))),
            _ => Err(fault!(
                "the metadata has several columns {name:?}, so the frame must have the same columns in order"
            )),
        }
    };
    names.iter().map(position_of).collect()
}
