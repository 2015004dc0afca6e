//! Keeps what large files were read as, for a host that keeps their bytes from one run to the next.

use super::parts::Part;
use super::{Reading, Settings};
use crate::data::memory;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// A smaller file is parsed in a few milliseconds.
const LEAST_BYTES: usize = 4 << 20;

static IS_ON: AtomicBool = AtomicBool::new(false);
static KEPT: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

struct Entry {
    /// Bytes never change, so the same address means the same file.
    parts: Vec<Weak<Vec<u8>>>,
    settings: Vec<u8>,
    reading: Reading,
}

impl Entry {
    fn is_of(&self, parts: &[Part]) -> bool {
        self.parts.iter().map(Weak::as_ptr).eq(parts.iter().map(|part| Arc::as_ptr(&part.bytes)))
    }
}

/// From now on. What is kept gives way whenever memory is short.
pub fn keep_readings() {
    IS_ON.store(true, Relaxed);
    memory::on_shortage(|| KEPT.lock().unwrap().clear());
}

pub fn forget_readings_of_dropped_files() {
    KEPT.lock().unwrap().retain(|entry| entry.parts.iter().all(|part| part.strong_count() > 0));
}

pub(super) fn find(parts: &[Part], settings: &Settings) -> Option<Reading> {
    let kept = KEPT.lock().unwrap();
    let entry = kept.iter().find(|entry| entry.is_of(parts) && entry.settings == settings.to_json())?;
    Some(entry.reading.clone())
}

/// Only the latest reading of a file is kept.
pub(super) fn keep(parts: &[Part], settings: &Settings, reading: &Reading) {
    if !IS_ON.load(Relaxed) || parts.iter().map(|part| part.bytes.len()).sum::<usize>() < LEAST_BYTES {
        return;
    }
    forget_readings_of_dropped_files();
    let mut kept = KEPT.lock().unwrap();
    kept.retain(|entry| !entry.is_of(parts));
    let parts = parts.iter().map(|part| Arc::downgrade(&part.bytes)).collect();
    kept.push(Entry { parts, settings: settings.to_json(), reading: reading.clone() });
}
