//! The detector of encodings as a WebAssembly module of its own. A browser fetches it for the first file that is not UTF-8.

#[path = "../src/formats/decoding/detect.rs"]
mod detect;

use wasm_bindgen::prelude::wasm_bindgen;

/// A name that `TextDecoder` takes.
#[wasm_bindgen(js_name = encodingOf)]
pub fn encoding_of(sample: &[u8]) -> String {
    detect::encoding_of(sample).name().to_string()
}
