//! A run's variables, for the page to show.

use super::externals::{object, to_js};
use crate::data::{Region, Result, Value};
use crate::ops::{self, Info};
use wasm_bindgen::JsValue;

/// Each is copied out of the module, so only the top left of a larger one is given.
const MAX_CELLS: usize = 1 << 22;
const MAX_FRAME_CELLS: usize = 1 << 18;
const MAX_COLS: usize = 1 << 11;

/// A list is given as its description alone.
pub fn describe(name: &str, value: &Value) -> Result<JsValue> {
    let info = Info::of(value);
    let (shown, is_cut) = match (value, info.rows().zip(info.cols())) {
        (Value::Matrix(_) | Value::Frame(_), Some((rows, cols))) => {
            let room = if let Value::Matrix(_) = value { MAX_CELLS } else { MAX_FRAME_CELLS };
            let is_cut = rows * cols > room as u64;
            let cols = if is_cut { MAX_COLS.max(room / rows as usize).min(cols as usize) } else { cols as usize };
            (ops::slice(value, &Region { rows: 0..(rows as usize).min(room / cols.max(1)), cols: 0..cols })?, is_cut)
        }
        (Value::Scalar(scalar), _) => (scalar.to_string().as_str().into(), false),
        _ => (Value::Unset, false),
    };
    Ok(object(&[
        ("name", name.into()),
        ("shape", info.without_value().to_string().into()),
        ("value", to_js(&shown)?),
        ("isCut", is_cut.into()),
    ]))
}
