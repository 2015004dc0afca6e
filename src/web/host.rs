//! The browser's `Host`: files in memory, and output that waits for the coordinator to fetch it.

use super::stored::GivenFile;
use crate::host::{Bytes, File, Host, MemoryFiles, normalize};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use wasm_bindgen::prelude::*;
use web_sys::{Performance, WorkerGlobalScope};

/// The whole output ends up in one JavaScript string.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;
const FLOOD_PERIOD_NANOS: u64 = 250_000_000;
const MAX_PRINTS_IN_PERIOD: usize = 1000;

#[wasm_bindgen]
extern "C" {
    /// Each worker defines it. It has the coordinator look at the running job.
    #[wasm_bindgen(js_name = hopscotchWake)]
    pub fn wake();
}

thread_local! {
    /// Each worker's clock starts when the worker does, so that moment is added, in milliseconds.
    static CLOCK: (Performance, f64) = {
        let performance = js_sys::global().unchecked_into::<WorkerGlobalScope>().performance().expect("every worker has a clock");
        let origin = performance.time_origin();
        (performance, origin)
    };
}

/// What has become of the files since the coordinator last looked.
#[derive(Default)]
pub struct FileChanges {
    /// The files and folders that are gone, before the written ones came.
    pub removed: BTreeSet<String>,
    pub written: BTreeSet<String>,
}

#[derive(Default)]
pub struct BrowserHost {
    /// Each given file is in there as `stand_in`, until it is overwritten.
    files: MemoryFiles,
    stand_in: Bytes,
    given: BTreeMap<String, Arc<GivenFile>>,
    pub cancelled: AtomicBool,
    /// Without a pool, the coordinator cannot come for the output by itself.
    pub blocks_the_coordinator: AtomicBool,
    unsent: Mutex<String>,
    unsent_changes: Mutex<FileChanges>,
    printed: AtomicUsize,
    period: AtomicU64,
    prints_in_period: AtomicUsize,
}

impl BrowserHost {
    pub fn add(&mut self, path: &str, file: Arc<GivenFile>) {
        self.files.add(path, self.stand_in.clone());
        self.given.insert(normalize(path), file);
    }

    pub fn take_output(&self) -> String {
        std::mem::take(&mut self.unsent.lock().unwrap())
    }

    pub fn take_file_changes(&self) -> FileChanges {
        std::mem::take(&mut self.unsent_changes.lock().unwrap())
    }

    /// Has the coordinator fetch what is new, if it cannot come by itself.
    pub fn announce(&self) {
        if self.blocks_the_coordinator.load(Relaxed) {
            wake();
        }
    }

    /// Counts a print. In a flood they are passed on in batches, or the page would do nothing but receive them.
    fn is_flooding(&self) -> bool {
        let period = self.now() / FLOOD_PERIOD_NANOS;
        if self.period.swap(period, Relaxed) != period {
            self.prints_in_period.store(0, Relaxed);
        }
        self.prints_in_period.fetch_add(1, Relaxed) >= MAX_PRINTS_IN_PERIOD
    }

    pub fn printed_too_much(&self) -> bool {
        self.printed.load(Relaxed) > MAX_OUTPUT_BYTES
    }
}

impl Host for BrowserHost {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        let bytes = self.files.read(path)?;
        if !Arc::ptr_eq(&bytes, &self.stand_in) {
            return Ok(bytes);
        }
        self.given[&normalize(path)].bytes().map_err(|fault| io::Error::other(fault.to_string()))
    }

    fn size(&self, path: &str) -> Option<u64> {
        let is_as_given = Arc::ptr_eq(&self.files.read(path).ok()?, &self.stand_in);
        self.given.get(&normalize(path)).filter(|_| is_as_given)?.size
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        self.files.list(path)
    }

    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        self.files.write(path, bytes)?;
        self.unsent_changes.lock().unwrap().written.insert(normalize(path));
        self.announce();
        Ok(())
    }

    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        self.files.replace(path, files)?;
        let mut changes = self.unsent_changes.lock().unwrap();
        changes.removed.insert(normalize(path));
        changes.written.extend(files.iter().map(|(path, _)| normalize(path)));
        drop(changes);
        self.announce();
        Ok(())
    }

    fn print(&self, text: &str) {
        if self.printed.fetch_add(text.len(), Relaxed) + text.len() > MAX_OUTPUT_BYTES {
            return;
        }
        self.unsent.lock().unwrap().push_str(text);
        if self.blocks_the_coordinator.load(Relaxed) && !self.is_flooding() {
            wake();
        }
    }

    fn now(&self) -> u64 {
        CLOCK.with(|(performance, origin)| (origin * 1e6) as u64 + (performance.now() * 1e6) as u64)
    }

    fn entropy(&self) -> u64 {
        js_sys::Math::random().to_bits()
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed) || self.printed_too_much()
    }
}
