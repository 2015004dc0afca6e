//! Apache's DML library, as the build embeds it. A script is parsed once, when first reached.

use super::Script;
use crate::syntax::{FileId, SourceFile};
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

/// Each file's name and its place in `TEXT`, sorted by name.
static INDEX: &[(&str, Range<usize>)] = include!(concat!(env!("OUT_DIR"), "/library_index.rs"));
static TEXT: LazyLock<String> = LazyLock::new(|| {
    let bytes = miniz_oxide::inflate::decompress_to_vec(include_bytes!(concat!(env!("OUT_DIR"), "/library.deflate")));
    String::from_utf8(bytes.expect("the build deflated it")).expect("the build checked it")
});
static PARSED: LazyLock<Vec<OnceLock<Script>>> = LazyLock::new(|| INDEX.iter().map(|_| OnceLock::new()).collect());

/// The library's files have the numbers below this, and a user's those from it on.
pub fn file_count() -> usize {
    INDEX.len()
}

fn position(name: &str) -> Option<usize> {
    INDEX.binary_search_by_key(&name, |entry| entry.0).ok()
}

/// By a name such as `scripts/builtin/lm.dml`, `LICENSE` or `NOTICE`.
pub fn library_text(name: &str) -> Option<&'static str> {
    position(name).map(|at| &TEXT[INDEX[at].1.clone()])
}

/// Whether the file differs from Apache's.
pub fn is_replaced(name: &str) -> bool {
    const REPLACED: &[&str] = include!(concat!(env!("OUT_DIR"), "/library_replaced.rs"));
    REPLACED.contains(&name)
}

pub fn find(name: &str) -> Option<&'static Script> {
    position(name).filter(|_| name.ends_with(".dml")).map(get)
}

pub fn get(position: usize) -> &'static Script {
    let (name, range) = &INDEX[position];
    PARSED[position].get_or_init(|| {
        Script::parse(FileId(position as u32), SourceFile::new(name.to_string(), TEXT[range.clone()].to_string(), true))
    })
}

pub fn library_files() -> impl Iterator<Item = &'static str> {
    INDEX.iter().map(|entry| entry.0)
}

/// The library functions that need no `source`.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    library_files().filter_map(|name| name.strip_prefix("scripts/builtin/")?.strip_suffix(".dml"))
}
