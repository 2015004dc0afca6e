//! External functions written in JavaScript. Each worker has loaded their modules, so a call stays on its thread.

use crate::data::{CellType, Dense, Frame, List, Result, Scalar, Value, ensure, fault};
use crate::ir::{ExternalFunction, Size};
use js_sys::{Array, Float64Array, Object, Reflect};
use serde::Deserialize;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

const MAX_LIST_DEPTH: usize = 100;

#[wasm_bindgen]
extern "C" {
    /// Each worker defines it.
    #[wasm_bindgen(catch, js_name = hopscotchCall)]
    fn call(name: &str, arguments: Array) -> std::result::Result<JsValue, JsValue>;
}

#[derive(Deserialize)]
pub struct Registration {
    #[serde(default)]
    pure: bool,
    #[serde(default)]
    shapes: Vec<DeclaredShape>,
}

#[derive(Deserialize)]
struct DeclaredShape {
    rows: Option<DeclaredSize>,
    cols: Option<DeclaredSize>,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum DeclaredSize {
    Fixed(u64),
    Rows { rows_of: usize },
    Columns { cols_of: usize },
}

pub fn function(name: String, Registration { pure, shapes }: Registration) -> Arc<ExternalFunction> {
    let size = |declared: Option<DeclaredSize>| match declared {
        None => Size::Unknown,
        Some(DeclaredSize::Fixed(size)) => Size::Fixed(size),
        Some(DeclaredSize::Rows { rows_of }) => Size::RowsOf(rows_of),
        Some(DeclaredSize::Columns { cols_of }) => Size::ColumnsOf(cols_of),
    };
    let run = move |arguments: &[Value]| {
        let thrown = |error: JsValue| fault!("{}", String::from(Object::from(error).to_string()));
        let results = call(&name, arguments.iter().map(to_js).collect::<Result<_>>()?).map_err(thrown)?;
        Array::from(&results).iter().map(|result| from_js(&result, 0)).collect()
    };
    Arc::new(ExternalFunction {
        run: Box::new(run),
        pure,
        shapes: shapes.into_iter().map(|shape| [shape.rows, shape.cols].map(size)).collect(),
    })
}

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    fields.iter().for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
    object.into()
}

fn scalar_to_js(scalar: &Scalar) -> JsValue {
    match scalar {
        Scalar::Boolean(value) => (*value).into(),
        Scalar::Integer(value) => (*value as f64).into(),
        Scalar::Double(value) => (*value).into(),
        Scalar::Text(text) => text.as_str().into(),
    }
}

pub fn to_js(value: &Value) -> Result<JsValue> {
    Ok(match value {
        Value::Unset | Value::Pending(_) => JsValue::UNDEFINED,
        Value::Scalar(scalar) => scalar_to_js(scalar),
        Value::Matrix(matrix) => object(&[
            ("rows", matrix.rows().into()),
            ("cols", matrix.cols().into()),
            ("values", Float64Array::from(matrix.dense()?.cells()).into()),
        ]),
        Value::Frame(frame) => {
            let columns = frame.columns().iter().map(|column| {
                column.cells.iter().map(|cell| cell.as_ref().map_or(JsValue::NULL, scalar_to_js)).collect::<Array>()
            });
            object(&[
                ("names", frame.names().into_iter().map(JsValue::from).collect::<Array>().into()),
                ("columns", columns.collect::<Array>().into()),
            ])
        }
        Value::List(list) => list.items().iter().map(to_js).collect::<Result<Array>>()?.into(),
    })
}

fn scalar_from_js(value: &JsValue) -> Option<Scalar> {
    value
        .as_bool()
        .map(Scalar::from)
        .or(value.as_f64().map(Scalar::from))
        .or_else(|| value.as_string().map(Scalar::from))
}

fn from_js(value: &JsValue, depth: usize) -> Result<Value> {
    let field = |key: &str| Reflect::get(value, &key.into()).unwrap_or_default();
    let size =
        |key: &str| field(key).as_f64().filter(|size| *size >= 0.0 && size.fract() == 0.0).map(|size| size as usize);
    if let Some(scalar) = scalar_from_js(value) {
        return Ok(Value::Scalar(scalar));
    }
    if let Some(items) = value.dyn_ref::<Array>() {
        ensure!(depth < MAX_LIST_DEPTH, "arrays are nested more than {MAX_LIST_DEPTH} deep");
        return List::new(items.iter().map(|item| from_js(&item, depth + 1)).collect::<Result<_>>()?, None)
            .map(Value::from);
    }
    if let (Some(rows), Some(cols), Ok(values)) =
        (size("rows"), size("cols"), field("values").dyn_into::<Float64Array>())
    {
        ensure!(
            u64::from(values.length()) == rows as u64 * cols as u64,
            "{} values do not fill {rows} x {cols}",
            values.length()
        );
        let mut matrix = Dense::zeros(rows, cols)?;
        values.copy_to(matrix.cells_mut());
        return Ok(matrix.into());
    }
    let malformed = || {
        fault!(
            "a result must be a number, a boolean, a string, an array, {{rows, cols, values: Float64Array}} or {{names, columns}}"
        )
    };
    let columns = field("columns").dyn_into::<Array>().map_err(|_| malformed())?;
    let columns: Vec<Array> =
        columns.iter().map(|column| column.dyn_into().map_err(|_| malformed())).collect::<Result<_>>()?;
    let rows = columns.first().map_or(0, Array::length);
    ensure!(columns.iter().all(|column| column.length() == rows), "the columns of a frame must be equally long");
    let widest = |column: &Array| {
        column
            .iter()
            .filter_map(|cell| scalar_from_js(&cell))
            .map(|cell| CellType::of(&cell))
            .max()
            .unwrap_or(CellType::Text)
    };
    let frame = Frame::from_fn(rows as usize, &columns.iter().map(widest).collect::<Vec<_>>(), |row, col| {
        scalar_from_js(&columns[col].get(row as u32))
    })?;
    let names = field("names").dyn_into::<Array>().unwrap_or_default();
    Ok(frame.named(names.iter().map_while(|name| name.as_string()).map(Arc::new)).into())
}
