//! Specifications in the loose JSON that SystemDS takes, where words need no quotes.

use crate::data::{Result, fault};
use regex_lite::{Captures, Regex};
use serde::de::DeserializeOwned;
use std::sync::LazyLock;

pub fn parse<T: DeserializeOwned>(loose: &str) -> Result<T> {
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|'([^']*)'|,\s*([\]}])|([^\s"'{}\[\],:]+)"#).expect("a fixed pattern")
    });
    let strict = PIECES.replace_all(loose, |piece: &Captures<'_>| match (piece.get(1), piece.get(2), piece.get(3)) {
        (_, Some(closer), _) => closer.as_str().to_string(),
        (_, _, Some(word)) if serde_json::from_str::<serde_json::Value>(word.as_str()).is_ok() => piece[0].to_string(),
        (Some(word), ..) | (_, _, Some(word)) => serde_json::Value::from(word.as_str()).to_string(),
        _ => piece[0].to_string(),
    });
    serde_json::from_str(&strict).map_err(|error| fault!("the specification is not valid: {error}"))
}
