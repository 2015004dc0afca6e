//! Hands out a loop's iterations as tasks, in order.

use crate::ir::Partitioner;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Bounds the output that a task holds back while it waits for those before it.
const MAX_DEFAULT_TASK: u64 = 1 << 14;

pub struct Schedule {
    count: u64,
    workers: u64,
    partitioner: Partitioner,
    task_size: u64,
    next: AtomicU64,
}

impl Schedule {
    pub fn new(count: u64, workers: usize, partitioner: Option<Partitioner>, task_size: Option<usize>) -> Schedule {
        let (partitioner, task_size) = match (partitioner, task_size.map(|size| size.max(1) as u64)) {
            (None, None) => (Partitioner::FactoringCeiling, MAX_DEFAULT_TASK),
            (partitioner, size) => (partitioner.unwrap_or(Partitioner::Fixed), size.unwrap_or(1)),
        };
        Schedule { count, workers: workers.max(1) as u64, partitioner, task_size, next: AtomicU64::new(0) }
    }

    fn size_at(&self, start: u64) -> u64 {
        // Large tasks first, and ever smaller ones to even out the end.
        let factored = (self.count - start).div_ceil(4 * self.workers);
        let size = match self.partitioner {
            Partitioner::Naive => 1,
            Partitioner::Fixed => self.task_size,
            Partitioner::Static => self.count.div_ceil(self.workers),
            Partitioner::Factoring => factored,
            Partitioner::FactoringFloor => factored.max(self.task_size),
            Partitioner::FactoringCeiling => factored.min(self.task_size),
        };
        size.min(self.count - start)
    }

    pub fn take(&self) -> Option<Range<u64>> {
        let start = self
            .next
            .fetch_update(Relaxed, Relaxed, |start| (start < self.count).then(|| start + self.size_at(start)))
            .ok()?;
        Some(start..start + self.size_at(start))
    }
}
