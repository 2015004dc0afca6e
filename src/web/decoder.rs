//! Has the browser decode text that is not UTF-8. `www/src/engine/decoder.ts` is the other half.

use crate::data::{Result, fault};
use crate::formats::Decoded;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Each worker defines it. It gives the encoding's name, and the text.
    #[wasm_bindgen(js_name = hopscotchDecode, catch)]
    fn decode_in_browser(bytes: Uint8Array, sample: &[u8]) -> std::result::Result<Vec<String>, js_sys::Error>;
}

pub fn decode(bytes: &[u8], sample: &[u8]) -> Result<Decoded<'static>> {
    // `TextDecoder` refuses shared memory, so it gets a copy.
    let mut answer = decode_in_browser(Uint8Array::from(bytes), sample)
        .map_err(|error| fault!("it is not UTF-8, and could not be decoded: {}", String::from(error.message())))?;
    let text = answer.pop().unwrap_or_default();
    Ok(Decoded { text: text.into(), encoding: answer.pop() })
}
