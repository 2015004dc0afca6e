//! How a file is to be read or written: the arguments of `read` and `write`, or a `.mtd` file.

use crate::data::text::counted;
use crate::data::{CellType, Kind, MAX_DIMENSION, Result, Scalar, ensure, fault};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

pub type DataType = Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    Cells,
    MatrixMarket,
    Libsvm,
    Binary,
}

const FORMATS: [(&str, Format); 6] = [
    ("csv", Format::Csv),
    ("text", Format::Cells),
    ("ijv", Format::Cells),
    ("mm", Format::MatrixMarket),
    ("libsvm", Format::Libsvm),
    ("binary", Format::Binary),
];

impl Format {
    pub fn parse(name: &str) -> Result<Format> {
        let found = FORMATS.iter().find(|(known, _)| name.trim().eq_ignore_ascii_case(known)).map(|entry| entry.1);
        found.ok_or_else(|| {
            fault!("the format {name:?} is not supported").hint("the formats are csv, text, mm, libsvm and binary")
        })
    }

    pub fn name(self) -> &'static str {
        FORMATS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }
}

/// Keyed as in a `.mtd` file, which uses the names of the arguments.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Settings(Map<String, Json>);

impl Settings {
    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.0.insert(key.to_string(), value.into());
    }

    pub fn set_scalar(&mut self, key: &str, scalar: &Scalar) {
        match scalar {
            Scalar::Boolean(flag) => self.set(key, *flag),
            Scalar::Integer(number) => self.set(key, *number),
            Scalar::Double(number) if number.is_finite() => self.set(key, *number),
            _ => self.set(key, scalar.to_string()),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Json> {
        self.0.get(key)
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    /// Takes from `other` whatever this leaves open.
    pub(super) fn complete_from(&mut self, other: &Settings) {
        for (key, value) in &other.0 {
            self.0.entry(key).or_insert_with(|| value.clone());
        }
    }

    /// Refuses a value of the wrong type, even one that the file's format has no use for.
    pub fn check_types(&self) -> Result<()> {
        for key in ["header", "fill", "sparse"] {
            self.flag(key)?;
        }
        for key in ["rows", "cols", "skip", "rows_in_block", "cols_in_block"] {
            self.count(key)?;
        }
        for key in ["default", "nnz"] {
            self.number(key)?;
        }
        for key in ["sep", "indSep", "dec", "value_type"] {
            if let Some(value) = self.0.get(key).filter(|value| !value.is_string()) {
                return Err(fault!("`{key}` must be a string, not {value}"));
            }
        }
        self.decimal_mark()?;
        self.format()?;
        self.data_type().map(drop)
    }

    pub(super) fn decimal_mark(&self) -> Result<Option<char>> {
        match self.text("dec").as_deref() {
            None => Ok(None),
            Some(".") => Ok(Some('.')),
            Some(",") => Ok(Some(',')),
            Some(other) => Err(fault!("`dec` must be \".\" or \",\", not {other:?}")),
        }
    }

    pub(super) fn separator(&self) -> Result<Option<String>> {
        let separator = self.text("sep");
        if let Some(separator) = &separator {
            ensure!(
                !separator.is_empty() && !separator.contains(['"', '\n', '\r']),
                "{separator:?} cannot separate fields"
            );
        }
        Ok(separator)
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        format!("{:#}\n", Json::Object(self.0.clone())).into_bytes()
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.0.get(key).map(plain)
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>> {
        let parse = |value: &Json| {
            let word = plain(value).to_lowercase();
            word.trim().parse().map_err(|_| fault!("`{key}` must be TRUE or FALSE, not {value}"))
        };
        self.0.get(key).map(parse).transpose()
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |text: String| text.trim().parse().map_err(|_| fault!("`{key}` must be a number, not {text:?}"));
        self.text(key).map(parse).transpose()
    }

    /// A negative one stands for "unknown".
    pub fn count(&self, key: &str) -> Result<Option<usize>> {
        let count = self.number(key)?.filter(|count| *count >= 0.0);
        if let Some(fraction) = count.filter(|count| count.fract() != 0.0) {
            return Err(fault!("`{key}` must be a whole number, not {fraction}"));
        }
        ensure!(count <= Some(MAX_DIMENSION as f64), "`{key}` may be at most {MAX_DIMENSION}");
        Ok(count.map(|count| count as usize))
    }

    /// From a list, or from one string with commas.
    pub(super) fn words(&self, key: &str) -> Vec<String> {
        match self.0.get(key) {
            Some(Json::Array(items)) => items.iter().map(plain).collect(),
            _ => self.text(key).iter().flat_map(|text| text.split_terminator(',')).map(str::to_string).collect(),
        }
    }

    pub fn format(&self) -> Result<Option<Format>> {
        self.text("format").as_deref().map(Format::parse).transpose()
    }

    pub fn data_type(&self) -> Result<Option<DataType>> {
        let parse = |name: String| {
            let kinds = [Kind::Matrix, Kind::Frame, Kind::Scalar, Kind::List];
            let found = kinds.into_iter().find(|kind| name.trim().eq_ignore_ascii_case(&kind.to_string()));
            found.ok_or_else(|| fault!("data_type must be matrix, frame, scalar or list, not {name:?}"))
        };
        self.text("data_type").map(parse).transpose()
    }

    /// Strings, unless a schema says otherwise. A schema of one type, or of `*`, covers every column.
    pub(super) fn column_types(&self, cols: usize) -> Result<Vec<CellType>> {
        let names = self.words("schema");
        let types =
            names.iter().filter(|name| *name != "*").map(|name| CellType::parse(name)).collect::<Result<Vec<_>>>()?;
        ensure!(
            types.len() <= 1 || types.len() == cols,
            "the schema has {}, but the file {}",
            counted(types.len(), "type"),
            counted(cols, "column")
        );
        let mut all = crate::data::reserved(cols as u64)?;
        all.extend((0..cols).map(|col| types.get(col).or(types.first()).copied().unwrap_or(CellType::Text)));
        Ok(all)
    }

    pub(super) fn check_dimensions(&self, rows: usize, cols: usize) -> Result<()> {
        for (key, noun, found) in [("rows", "row", rows), ("cols", "column", cols)] {
            if let Some(stated) = self.count(key)?.filter(|&stated| stated != found) {
                let fault = fault!("the file holds {}, but `{key}` says {stated}", counted(found, noun));
                return Err(fault.hint(format!("correct `{key}` in the call or in the .mtd file")));
            }
        }
        Ok(())
    }
}

fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_string)
}
