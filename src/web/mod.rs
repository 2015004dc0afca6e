//! The WebAssembly exports and the browser's `Host`. Nothing else in the crate knows JavaScript.
//!
//! One worker, the coordinator, calls these. It compiles by itself, and hands runs to the pool, so
//! that it stays free to pass on output and to cancel. `www/src/engine/` is the other half.

mod allocator;
mod decoder;
mod externals;
mod host;
mod job;
mod loader;
mod pool;
mod questions;
mod stored;
mod variables;

use crate::data::memory::{self, Exhausted};
use wasm_bindgen::prelude::*;

/// Call it first. `memory_bytes` is as far as the module's memory can grow.
#[wasm_bindgen(js_name = setUp)]
pub fn set_up(memory_bytes: f64) {
    // A failed allocation must unwind: it would otherwise end the whole instance.
    std::alloc::set_alloc_error_hook(|layout| std::panic::resume_unwind(Box::new(Exhausted(layout.size() as u64))));
    console_error_panic_hook::set_once();
    // The rest is for gaps, and for reporting the error.
    memory::set_limit(memory_bytes as u64 / 16 * 15);
    crate::formats::BROWSER_DECODER.get_or_init(|| decoder::decode);
    crate::formats::keep_readings();
}

/// As JSON.
#[wasm_bindgen(js_name = builtInFunctions)]
pub fn built_in_functions() -> String {
    serde_json::to_string(&crate::editor::built_in(&host::BrowserHost::default())).expect("definitions are plain data")
}

#[wasm_bindgen(js_name = libraryText)]
pub fn library_text(file: &str) -> Option<String> {
    crate::resolve::library_text(file).map(str::to_string)
}
