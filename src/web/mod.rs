//! The WebAssembly exports and the browser's `Host`. Nothing else in the crate knows JavaScript.
//!
//! One worker, the coordinator, calls these. It compiles by itself, and hands runs to the pool, so
//! that it stays free to pass on output and to cancel. `www/src/engine/` is the other half.

mod allocator;
mod externals;
mod host;
mod job;
mod loader;
mod pool;
mod variables;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = reportPanics)]
pub fn report_panics() {
    console_error_panic_hook::set_once();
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
