//! Puts rayon's threads on web workers.

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{LazyLock, Mutex};
use wasm_bindgen::prelude::*;

static THREADS: LazyLock<(Sender<ThreadBuilder>, Mutex<Receiver<ThreadBuilder>>)> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    (sender, Mutex::new(receiver))
});

/// Each pool worker calls this once. It never returns.
#[wasm_bindgen(js_name = servePool)]
pub fn serve_pool() {
    let thread = THREADS.1.lock().unwrap().recv().expect("the sender is never dropped");
    thread.run();
}

/// Call it once that many workers are in `servePool`. With none, the calling worker is the whole pool.
#[wasm_bindgen(js_name = buildPool)]
pub fn build_pool(workers: usize) -> Result<(), JsError> {
    let builder = ThreadPoolBuilder::new().num_threads(workers.max(1));
    let builder = if workers == 0 { builder.use_current_thread() } else { builder };
    Ok(builder
        .spawn_handler(|thread| THREADS.0.send(thread).map_err(|_| std::io::ErrorKind::BrokenPipe.into()))
        .build_global()?)
}
