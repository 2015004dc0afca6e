//! Hands out a loop's iterations as batches, in order.

use crate::ir::Partitioner;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Schedule {
    count: u64,
    workers: u64,
    partitioner: Partitioner,
    batch_size: u64,
    next: AtomicU64,
}

impl Schedule {
    pub fn new(count: u64, workers: usize, (partitioner, batch_size): (Partitioner, u64)) -> Schedule {
        Schedule { count, workers: workers.max(1) as u64, partitioner, batch_size, next: AtomicU64::new(0) }
    }

    fn size_at(&self, start: u64) -> u64 {
        // Large batches first, and ever smaller ones to even out the end.
        let factored = (self.count - start).div_ceil(4 * self.workers);
        let size = match self.partitioner {
            Partitioner::Naive => 1,
            Partitioner::Fixed => self.batch_size,
            Partitioner::Static => self.count.div_ceil(self.workers),
            Partitioner::Factoring => factored,
            Partitioner::FactoringFloor => factored.max(self.batch_size),
            Partitioner::FactoringCeiling => factored.min(self.batch_size),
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
