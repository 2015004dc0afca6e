//! How long a unit of each kind of work takes.

use crate::ops::{Rate, Work};

/// Kernels hand out no less than about this much work to a thread.
const CHUNK_NANOS: f64 = 30_000.0;
/// What is lost until sleeping threads have woken and found cores of their own.
const WAKING_NANOS: f64 = 600_000.0;
/// About what the last cache holds of a result. The rates are measured within that.
const CACHE_BYTES: f64 = 16e6;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Rates {
    /// On one thread, in the order of `Rate::ALL`.
    pub unit_nanos: [f64; Rate::ALL.len()],
    /// What any operator on a matrix takes, however small, and what one on scalars takes.
    pub operator_nanos: f64,
    pub scalar_nanos: f64,
    /// What a byte of memory costs the first time that it is touched, on all threads together.
    pub fresh_byte_nanos: f64,
    pub threads: usize,
    pub measured: bool,
}

impl Rates {
    /// Typical of a laptop's core in a browser.
    pub const FIXED: Rates = {
        let (mut unit_nanos, mut at) = ([0.0; Rate::ALL.len()], 0);
        while at < unit_nanos.len() {
            unit_nanos[at] = match Rate::ALL[at] {
                Rate::Read => 0.5,
                Rate::Aggregate => 1.0,
                Rate::Stream => 1.0,
                Rate::Gather => 2.5,
                Rate::Scatter => 5.0,
                Rate::Transcendental => 10.0,
                Rate::Product => 0.06,
                Rate::Factorization => 0.12,
                Rate::Sort => 3.0,
                Rate::Random => 4.0,
                Rate::Text => 60.0,
            };
            at += 1;
        }
        Rates {
            unit_nanos,
            operator_nanos: 300.0,
            scalar_nanos: 8.0,
            fresh_byte_nanos: 0.3,
            threads: 1,
            measured: false,
        }
    };

    /// How many times faster than one thread `threads` do this work.
    pub fn speedup(&self, work: Work, threads: usize) -> f64 {
        let chunks = work.units * self.unit_nanos[work.rate as usize] / CHUNK_NANOS;
        let used = (threads as f64).min(work.parts).min(chunks.floor()).max(1.0);
        // Threads share the memory's bandwidth long before they share anything else.
        let efficiency = match work.rate {
            Rate::Read | Rate::Stream => 0.3,
            Rate::Gather | Rate::Aggregate | Rate::Random => 0.15,
            _ => 0.05,
        };
        used / (1.0 + efficiency * (used - 1.0))
    }

    pub fn nanos(&self, work: Work, threads: usize) -> f64 {
        let alone = work.units * self.unit_nanos[work.rate as usize];
        self.operator_nanos + alone.min(alone / self.speedup(work, threads) + WAKING_NANOS)
    }

    /// What it takes besides to write a new result of this size out to memory, on any number of threads.
    pub fn spilling_nanos(&self, bytes: f64) -> f64 {
        (bytes - CACHE_BYTES).max(0.0) / 8.0 * self.unit_nanos[Rate::Stream as usize]
    }
}

impl Default for Rates {
    fn default() -> Rates {
        Rates::FIXED
    }
}
