//! The interface of `atomic-wait` on one condition variable. Callers already allow for spurious
//! wake-ups, so waking every waiter is correct.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Condvar, Mutex};

static LOCK: Mutex<()> = Mutex::new(());
static CHANGED: Condvar = Condvar::new();

pub fn wait(atomic: &AtomicU32, expected: u32) {
    let guard = LOCK.lock().unwrap();
    if atomic.load(Ordering::SeqCst) == expected {
        drop(CHANGED.wait(guard));
    }
}

pub fn wake_all(_: *const AtomicU32) {
    // Taking the lock orders this call after any waiter's check of its value.
    drop(LOCK.lock());
    CHANGED.notify_all();
}

pub fn wake_one(atomic: *const AtomicU32) {
    wake_all(atomic);
}
