//! Reads the `.mtd` file beside a value, as loosely as people write it.

use super::{Files, Remarks, Settings, decoding};
use crate::data::text::json;
use crate::data::{Result, did_you_mean, ensure, fault};
use serde_json::{Map, Value as Json};
use std::io::ErrorKind;

#[rustfmt::skip]
pub const KEYS: &[&str] = &[
    "data_type", "value_type", "format", "rows", "cols", "nnz", "rows_in_block", "cols_in_block", "schema", "header",
    "sep", "indSep", "fill", "default", "naStrings", "dec", "skip", "sparse", "description", "author", "created",
];

/// Keys that SystemDS writes or takes, and that say nothing about how to read a file.
const IDLE_KEYS: [&str; 4] = ["privacy", "fine_grained_privacy", "iofilename", "dataset"];

/// Empty where there is no such file.
pub fn read(path: &str, files: &dyn Files, remarks: &mut Remarks) -> Result<Settings> {
    match files.read(&format!("{path}.mtd")) {
        Ok(bytes) => parse(&bytes, remarks).map_err(|fault| fault.within("in its .mtd file")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Settings::default()),
        Err(error) => Err(fault!("its .mtd file: {error}")),
    }
}

fn parse(bytes: &[u8], remarks: &mut Remarks) -> Result<Settings> {
    let entries: Map<String, Json> =
        json::parse(&decoding::text(bytes)?).map_err(|fault| fault.within("it is not a JSON object"))?;
    let mut settings = Settings::default();
    for (written_key, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
        match KEYS.iter().find(|key| letters(key) == letters(&written_key)) {
            Some(key) => {
                ensure!(settings.get(key).is_none_or(|earlier| *earlier == value), "`{key}` is given twice");
                settings.set(key, value);
            }
            None if IDLE_KEYS.contains(&written_key.as_str()) => {}
            None => {
                let warning = fault!("`{written_key}` in its .mtd file means nothing, and is ignored");
                remarks.warnings.push(warning.maybe_hint(did_you_mean(&written_key, KEYS.iter().copied())));
            }
        }
    }
    settings.check_types()?;
    Ok(settings)
}

/// `Data_Type`, `dataType` and `data type` are all `data_type`.
fn letters(key: &str) -> String {
    key.replace(|character: char| !character.is_alphanumeric(), "").to_lowercase()
}
