//! The browser's `Host`: files in memory, and output that waits for the coordinator to fetch it.

use crate::host::{Bytes, File, Host, MemoryFiles};
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use wasm_bindgen::prelude::*;
use web_sys::{Performance, WorkerGlobalScope};

/// The whole output ends up in one JavaScript string.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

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

#[derive(Default)]
pub struct BrowserHost {
    pub files: MemoryFiles,
    pub cancelled: AtomicBool,
    /// Without a pool, the coordinator cannot come for the output by itself.
    pub blocks_the_coordinator: AtomicBool,
    unsent: Mutex<String>,
    printed: AtomicUsize,
}

impl BrowserHost {
    pub fn take_output(&self) -> String {
        std::mem::take(&mut self.unsent.lock().unwrap())
    }

    pub fn printed_too_much(&self) -> bool {
        self.printed.load(Relaxed) > MAX_OUTPUT_BYTES
    }
}

impl Host for BrowserHost {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        self.files.read(path)
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        self.files.list(path)
    }

    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        self.files.write(path, bytes)
    }

    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        self.files.replace(path, files)
    }

    fn print(&self, text: &str) {
        if self.printed.fetch_add(text.len(), Relaxed) + text.len() > MAX_OUTPUT_BYTES {
            return;
        }
        self.unsent.lock().unwrap().push_str(text);
        if self.blocks_the_coordinator.load(Relaxed) {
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
