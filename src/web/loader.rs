//! Loads the modules of `data::kernels::generated`.

#![allow(unsafe_code)]

use js_sys::{ArrayBuffer, Object, Reflect, Uint8Array, WebAssembly};
use wasm_bindgen::prelude::*;

// SAFETY: nothing else has this name, and `generated` declares it with this signature.
#[unsafe(no_mangle)]
fn hopscotch_load(module: &[u8], slot: Option<u32>) -> Option<u32> {
    load(module, slot).ok()
}

// SAFETY: as above.
#[unsafe(no_mangle)]
fn hopscotch_memory_is_shared() -> bool {
    !wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer().is_instance_of::<ArrayBuffer>()
}

fn load(module: &[u8], slot: Option<u32>) -> Result<u32, JsValue> {
    let (core, imports) = (Object::new(), Object::new());
    Reflect::set(&core, &"memory".into(), &wasm_bindgen::memory())?;
    Reflect::set(&imports, &"core".into(), &core)?;
    let instance = WebAssembly::Instance::new(&WebAssembly::Module::new(&Uint8Array::from(module))?, &imports)?;
    let table: WebAssembly::Table = wasm_bindgen::function_table().unchecked_into();
    let slot = slot.map_or_else(|| table.grow(1), Ok)?;
    table.set(slot, Reflect::get(&instance.exports(), &"kernel".into())?.unchecked_ref())?;
    Ok(slot)
}
