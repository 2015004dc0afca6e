//! The progress line, and Ctrl-C.

use hopscotch::data::{memory, text};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// As shells report a program that SIGINT ended.
const INTERRUPTED: i32 = 130;
/// A shorter run shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// Held while something is being written, so that an interruption never leaves half of it.
static WRITING: Mutex<()> = Mutex::new(());
static UNFINISHED: Mutex<Vec<Weak<TempDir>>> = Mutex::new(Vec::new());
static IS_ENDING: AtomicBool = AtomicBool::new(false);
static LINE: OnceLock<ProgressBar> = OnceLock::new();
/// How far the run has come. It says so only when asked, since many threads would otherwise write here all the time.
static LOOP: Mutex<String> = Mutex::new(String::new());
static IS_LOOP_WANTED: AtomicBool = AtomicBool::new(false);

pub fn stop_on_interrupt() {
    // Without the handler, the signal still ends the program.
    _ = ctrlc::set_handler(|| {
        IS_ENDING.store(true, Relaxed);
        // Output that nobody reads could hold the lock for ever.
        let asked = Instant::now();
        let _writing = std::iter::repeat_with(|| WRITING.try_lock().map_err(|_| std::thread::yield_now()).ok())
            .find(|lock| lock.is_some() || asked.elapsed() > 3 * QUIET);
        UNFINISHED.lock().unwrap().iter().filter_map(Weak::upgrade).for_each(|own| _ = std::fs::remove_dir_all(&*own));
        clear_progress();
        _ = writeln!(io::stderr(), "hopscotch: interrupted");
        std::process::exit(INTERRUPTED);
    });
}

/// Runs `write` whole, and with the progress line out of its way.
pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    while IS_ENDING.load(Relaxed) {
        std::thread::park();
    }
    let _writing = WRITING.lock();
    match LINE.get().filter(|line| !line.is_finished() && !line.is_hidden()) {
        Some(line) => line.suspend(write),
        None => write(),
    }
}

/// An interruption ends the program without dropping anything, so it has to be told.
pub fn remove_on_interrupt(make: impl FnOnce() -> io::Result<TempDir>) -> io::Result<Arc<TempDir>> {
    uninterrupted(|| {
        let (folder, mut unfinished) = (Arc::new(make()?), UNFINISHED.lock().unwrap());
        unfinished.retain(|earlier| earlier.strong_count() > 0);
        unfinished.push(Arc::downgrade(&folder));
        Ok(folder)
    })
}

pub fn note_loop(iteration: u64, total: Option<u64>) {
    if IS_LOOP_WANTED.load(Relaxed) && IS_LOOP_WANTED.swap(false, Relaxed) {
        *LOOP.lock().unwrap() =
            total.map_or(format!(", iteration {iteration}"), |total| format!(", iteration {iteration} of {total}"));
    }
}

/// Shows the line while `run` takes long, if stderr is a terminal.
pub fn with_progress<T>(run: impl FnOnce() -> T) -> T {
    let (done, waiting) = std::sync::mpsc::channel::<()>();
    let ticker = std::thread::spawn(move || {
        let mut pause = QUIET;
        while waiting.recv_timeout(std::mem::replace(&mut pause, TICK))
            == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
        {
            let style = || ProgressStyle::with_template("{spinner} {elapsed}{msg}").expect("a valid template");
            let place = LOOP.lock().unwrap().clone();
            IS_LOOP_WANTED.store(true, Relaxed);
            let line = LINE.get_or_init(|| ProgressBar::new_spinner().with_style(style()).with_elapsed(QUIET));
            line.set_message(format!("{place}, {} in use", text::bytes(memory::held())));
            line.tick();
        }
    });
    let result = run();
    drop(done);
    _ = ticker.join();
    clear_progress();
    result
}

fn clear_progress() {
    LINE.get().into_iter().for_each(ProgressBar::finish_and_clear);
}
