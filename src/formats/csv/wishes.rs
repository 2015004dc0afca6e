//! What the script and the `.mtd` file say about a table. Whatever is `None` is left open.

use super::numbers::Marks;
use crate::data::{Result, fault};
use crate::formats::Settings;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Matrix,
    Frame,
    /// A person is going to see the result and can correct it, so the likeliest reading will do.
    Preview,
}

#[derive(Clone)]
pub struct Wishes {
    pub purpose: Purpose,
    pub separator: Option<String>,
    pub decimal_mark: Option<char>,
    pub skip: Option<usize>,
    pub header: Option<bool>,
    pub rows: Option<usize>,
    pub cols: Option<usize>,
    pub marks: Marks,
}

impl Wishes {
    pub fn new(settings: &Settings, purpose: Purpose) -> Result<Wishes> {
        let types = settings.words("schema").len();
        Ok(Wishes {
            purpose,
            separator: settings.separator()?,
            decimal_mark: settings.decimal_mark()?,
            skip: settings.count("skip")?,
            header: settings.flag("header")?,
            rows: settings.count("rows")?,
            cols: settings.count("cols")?.or((types > 1).then_some(types)),
            marks: Marks::new(settings.has("naStrings").then(|| settings.words("naStrings"))),
        })
    }
}

/// The fault for a file that several readings fit. Each is described with the argument that chooses it.
pub fn several_fit(readings: &[String]) -> crate::data::Fault {
    fault!("it can be read in {} ways: {}", readings.len(), readings.join(", or "))
        .hint("pass the argument of the one that is meant")
}
