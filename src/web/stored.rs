//! A file that the caller has given. Its bytes enter the module's memory when they are first read, and then stay.
//!
//! Only the coordinator can fetch them. A pool thread asks it to, and waits.

use super::host::wake;
use crate::data::{Result, fault, zeroed};
use crate::host::Bytes;
use js_sys::{Function, Uint8Array};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use wasm_bindgen::prelude::*;

pub struct GivenFile {
    /// Known for a blob.
    pub size: Option<u64>,
    loaded: OnceLock<Bytes>,
}

/// A pool thread is waiting for the file's bytes.
struct Want {
    file: Arc<GivenFile>,
    reply: Sender<Result<Bytes>>,
}

static WANTED: Mutex<Vec<Want>> = Mutex::new(Vec::new());

thread_local! {
    /// By the file's address. It is empty on any thread but the coordinator's.
    static LOADERS: RefCell<BTreeMap<*const GivenFile, (Weak<GivenFile>, Function)>> = RefCell::default();
}

impl GivenFile {
    pub fn bytes(self: &Arc<Self>) -> Result<Bytes> {
        if let Some(bytes) = self.loaded.get() {
            return Ok(bytes.clone());
        }
        let loader = LOADERS.with_borrow(|loaders| loaders.get(&Arc::as_ptr(self)).map(|(_, loader)| loader.clone()));
        let Some(loader) = loader else {
            let (reply, receiver) = channel();
            WANTED.lock().unwrap().push(Want { file: self.clone(), reply });
            wake();
            return receiver.recv().expect("the coordinator answers each request");
        };
        let loaded: Uint8Array =
            loader.call0(&JsValue::NULL).map_err(|_| fault!("the browser can no longer read it"))?.into();
        let mut copy = zeroed(loaded.length().into())?;
        loaded.copy_to(&mut copy);
        Ok(self.loaded.get_or_init(|| Arc::new(copy)).clone())
    }
}

/// The coordinator calls it whenever it is woken.
#[wasm_bindgen(js_name = loadWantedFiles)]
pub fn load_wanted_files() {
    let wanted = std::mem::take(&mut *WANTED.lock().unwrap());
    for Want { file, reply } in wanted {
        _ = reply.send(file.bytes());
    }
}

pub fn forget_dropped_files() {
    LOADERS.with_borrow_mut(|loaders| loaders.retain(|_, (file, _)| file.strong_count() > 0));
    crate::formats::forget_readings_of_dropped_files();
}

/// Several jobs can share one.
#[wasm_bindgen]
pub struct StoredFile(pub(super) Arc<GivenFile>);

#[wasm_bindgen]
impl StoredFile {
    /// `load` gives the bytes, without waiting for a promise.
    #[wasm_bindgen(constructor)]
    pub fn new(load: Function, size: Option<f64>) -> StoredFile {
        let file = Arc::new(GivenFile { size: size.map(|size| size as u64), loaded: OnceLock::new() });
        LOADERS.with_borrow_mut(|loaders| loaders.insert(Arc::as_ptr(&file), (Arc::downgrade(&file), load)));
        StoredFile(file)
    }
}
