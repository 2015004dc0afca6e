//! Makes an input fit for SystemDS, which finds nothing out by itself and reads only plain files.

use super::parts::{self, Files};
use super::read::{Reading, described, read};
use super::write::{bytes_of, describe};
use super::{Format, Remarks, Settings, lines, metadata};
use crate::data::text::double;
use crate::data::{Fault, Frame, Kind, Matrix, Result, Value, cell_number, fault};
use flate2::Compression;
use flate2::read::GzEncoder;
use std::io::Read;

/// Ours alone. A clean copy needs neither.
const FOREIGN_KEYS: [&str; 2] = ["dec", "skip"];

pub struct Portable {
    pub value: Value,
    /// The `.mtd` file, with all that `read` found out.
    pub metadata: String,
    /// What to put in place of the file, where SystemDS would misread that.
    pub clean_copy: Option<Vec<u8>>,
    /// What even a clean copy cannot mend.
    pub warning: Option<Fault>,
}

/// The file's own `.mtd` file, if it has one, in the strict form that SystemDS needs.
pub fn metadata_for_systemds(path: &str, files: &dyn Files) -> Option<String> {
    let mut settings = metadata::read(path, files, &mut Remarks::default()).ok()?;
    for key in FOREIGN_KEYS {
        settings.remove(key);
    }
    metadata::KEYS.iter().any(|key| settings.has(key)).then(|| json_text(&settings))
}

fn json_text(settings: &Settings) -> String {
    String::from_utf8(settings.to_json()).expect("JSON is text")
}

/// `None` for a list or a binary file, which go as they are.
pub fn portable(path: &str, arguments: &Settings, files: &dyn Files) -> Result<Option<Portable>> {
    let stated = described(path, arguments.clone(), files, &mut Remarks::default())?;
    if stated.data_type()? == Some(Kind::List) || stated.format()? == Some(Format::Binary) {
        return Ok(None);
    }
    let Reading { value, mut settings, .. } = read(path, arguments.clone(), files)?;
    let is_plain = is_plain_file(path, &value, &settings, files)?;

    let mut warning = None;
    if let (Value::Frame(frame), false, Some(Format::Csv)) = (&value, is_plain, settings.format()?) {
        if !arguments.has("sep") {
            let unused = [",", "\t", "|", ";"].into_iter().find(|separator| !holds_text(frame, &[separator]));
            settings.set("sep", unused.unwrap_or(","));
        }
        warning = quoting_warning(frame, &settings.text("sep").unwrap_or_default());
    }
    settings.remove("sparse");
    let clean_copy = if is_plain { None } else { Some(stored_as(path, bytes_of(&value, &settings)?)) };

    let mut metadata = describe(&value, &settings)?;
    if let Some(marks) = settings.has("naStrings").then(|| settings.words("naStrings")).filter(|_| is_plain) {
        metadata.set("naStrings", marks);
    }
    if let Some(default) = settings.number("default")?.filter(|default| is_plain && default.is_finite()) {
        metadata.set("default", default);
    }
    // SystemDS refuses a key that the script and the .mtd file spell differently.
    for key in metadata::KEYS.iter().filter(|key| arguments.has(key) && !["format", "data_type"].contains(key)) {
        metadata.remove(key);
    }
    Ok(Some(Portable { value, metadata: json_text(&metadata), clean_copy, warning }))
}

/// SystemDS goes by the name to tell whether a file is compressed.
fn stored_as(path: &str, bytes: Vec<u8>) -> Vec<u8> {
    if !path.ends_with(".gz") {
        return bytes;
    }
    let mut compressed = Vec::new();
    GzEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut compressed).expect("memory can be read");
    compressed
}

fn holds_text(frame: &Frame, pieces: &[&str]) -> bool {
    let has_a_piece = |text: &str| pieces.iter().any(|piece| text.contains(piece));
    frame.names().iter().any(|name| has_a_piece(name))
        || frame
            .columns()
            .iter()
            .any(|column| (0..frame.rows()).filter_map(|row| column.cells.text(row)).any(has_a_piece))
}

fn quoting_warning(frame: &Frame, separator: &str) -> Option<Fault> {
    if holds_text(frame, &["\n", "\r"]) {
        return Some(fault!("it has a line break inside a field, which SystemDS cannot read"));
    }
    holds_text(frame, &["\"", separator]).then(|| fault!("it needs quotes, which SystemDS keeps as part of a field"))
}

/// Whether SystemDS gets this value from the file as it is.
fn is_plain_file(path: &str, value: &Value, settings: &Settings, files: &dyn Files) -> Result<bool> {
    let stored = parts::find(path, files)?;
    let parts = parts::inflated(&stored)?;
    let text = parts::joined(&parts)?;
    let is_named_right = stored.iter().all(|part| part.is_compressed() == part.path.ends_with(".gz"));
    let has_a_byte_order_mark = parts.iter().any(|part| part.starts_with("\u{feff}".as_bytes()));
    if text.encoding.is_some() || has_a_byte_order_mark || !is_named_right {
        return Ok(false);
    }
    Ok(match (value, settings.format()?) {
        (Value::Matrix(_) | Value::Frame(_), Some(Format::Csv)) => is_plain_csv(&text.text, value, settings)?,
        (Value::Matrix(_), Some(Format::Libsvm)) => is_plain_libsvm(&text.text, settings)?,
        (Value::Matrix(_), Some(Format::MatrixMarket)) => {
            let mut lines = lines::each(&text.text);
            lines.next() == Some("%%MatrixMarket matrix coordinate real general")
                && lines.skip_while(|line| line.starts_with('%')).all(is_plain_entry)
        }
        (Value::Matrix(_), _) => lines::each(&text.text).all(is_plain_entry),
        _ => true,
    })
}

/// Java knows `NaN` and `Infinity` in that spelling alone.
fn java_number(field: &str) -> Option<f64> {
    double::parse(field).filter(|number| double::non_finite(*number).is_none_or(|spelling| spelling == field.trim()))
}

fn is_plain_entry(line: &str) -> bool {
    line.split(' ').count() == 3 && line.split(' ').all(|field| java_number(field).is_some())
}

fn is_plain_libsvm(text: &str, settings: &Settings) -> Result<bool> {
    let (between, within) = super::libsvm::separators(settings)?;
    Ok(lines::each(text).all(|line| {
        let mut fields = line.split(&between);
        let mut last_index = 0;
        let is_next_feature = |field: &str| {
            let Some((index, value)) = field.split_once(&within) else { return false };
            let index = index.parse::<usize>().unwrap_or(0);
            std::mem::replace(&mut last_index, index) < index && java_number(value).is_some()
        };
        fields.next().and_then(java_number).is_some() && fields.all(is_next_feature)
    }))
}

fn is_plain_csv(text: &str, value: &Value, settings: &Settings) -> Result<bool> {
    let separator = settings.separator()?.unwrap_or(",".into());
    let marks = settings.words("naStrings");
    let default = settings.number("default")?;
    let (rows, cols) = value.matrix().map(Matrix::dims).or(value.frame().map(|frame| (frame.rows(), frame.cols())))?;
    let same = |a: f64, b: f64| a == b || a.is_nan() && b.is_nan();
    let is_mark = |field: &str| marks.iter().any(|mark| mark == field);
    let is_cell = |row: usize, col: usize, field: &str| match value {
        Value::Matrix(_) if field.is_empty() => default.is_none_or(f64::is_finite),
        Value::Matrix(matrix) => {
            is_mark(field) || java_number(field).is_some_and(|number| same(number, matrix.get(row, col)))
        }
        Value::Frame(_) if field.is_empty() || is_mark(field) => default.is_none(),
        Value::Frame(frame) => match frame.columns()[col].cells.text(row) {
            Some(text) => text == field,
            None => {
                let cell = cell_number(&frame.get(row, col));
                java_number(field).is_some_and(|number| cell.is_ok_and(|cell| same(number, cell)))
            }
        },
        _ => false,
    };

    let mut lines = lines::each(text).filter(|line| !line.starts_with("#Meta"));
    if settings.flag("header")? == Some(true) {
        let header = lines.next().unwrap_or_default();
        if value.frame().is_ok_and(|frame| frame.names().join(&separator) != header) {
            return Ok(false);
        }
    }
    let is_row = |(row, line): (usize, &str)| {
        let fields = line.split(&separator).map(str::trim);
        !line.is_empty()
            && fields.clone().count() == cols
            && fields.enumerate().all(|(col, field)| is_cell(row, col, field))
    };
    Ok(lines.clone().count() == rows && lines.enumerate().all(is_row))
}
