//! The WebAssembly exports and the browser's `Host`. Nothing else in the crate knows JavaScript.
//!
//! One worker, the coordinator, calls these. It compiles by itself, and hands runs to the pool, so
//! that it stays free to pass on output and to cancel. `www/src/engine/` is the other half.

mod allocator;
mod externals;
mod host;
mod job;
mod pool;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = reportPanics)]
pub fn report_panics() {
    console_error_panic_hook::set_once();
}
