//! A matrix whose cells several threads read and write at once.
//!
//! The dependence proof says that no two iterations meet in a cell, but memory safety does not rest on it:
//! each access may race with any other. A wrong proof would give a wrong number, and nothing worse.

#![allow(unsafe_code)]

use crate::data::Dense;
use std::ops::Range;

pub struct SharedCells {
    /// Only keeps the cells alive: nothing looks through it until `into_matrix`.
    matrix: Dense,
    cells: *mut f64,
}

// SAFETY: the pointer is to `matrix`'s own cells, which move with it.
unsafe impl Send for SharedCells {}
// SAFETY: through a shared reference, cells are reached only by `load` and `store`, which may race.
unsafe impl Sync for SharedCells {}

impl SharedCells {
    pub fn new(mut matrix: Dense) -> SharedCells {
        SharedCells { cells: matrix.cells_mut().as_mut_ptr(), matrix }
    }

    pub fn into_matrix(self) -> Dense {
        self.matrix
    }

    pub fn rows(&self) -> usize {
        self.matrix.rows()
    }

    pub fn cols(&self) -> usize {
        self.matrix.cols()
    }

    #[inline(always)]
    fn start_of(&self, row: usize, cols: Range<usize>) -> *mut f64 {
        assert!(row < self.rows() && cols.start <= cols.end && cols.end <= self.cols());
        self.cells.wrapping_add(row * self.cols() + cols.start)
    }

    /// Copies out the cells of a row from `first_col` on.
    #[inline(always)]
    pub fn read(&self, row: usize, first_col: usize, values: &mut [f64]) {
        let start = self.start_of(row, first_col..first_col + values.len());
        for (offset, value) in values.iter_mut().enumerate() {
            // SAFETY: `start_of` has checked that the cell is one of the matrix's.
            *value = unsafe { racing::load(start.add(offset)) };
        }
    }

    #[inline(always)]
    pub fn write(&self, row: usize, first_col: usize, values: &[f64]) {
        let start = self.start_of(row, first_col..first_col + values.len());
        for (offset, &value) in values.iter().enumerate() {
            // SAFETY: `start_of` has checked that the cell is one of the matrix's.
            unsafe { racing::store(start.add(offset), value) };
        }
    }
}

/// Accesses that may race with each other. The caller gives the address of a live cell.
#[cfg(not(target_arch = "wasm32"))]
mod racing {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    const _: () = assert!(align_of::<f64>() == align_of::<AtomicU64>());

    #[inline(always)]
    pub unsafe fn load(cell: *mut f64) -> f64 {
        // SAFETY: the cell is live and aligned, and while it is shared every access to it is atomic.
        f64::from_bits(unsafe { AtomicU64::from_ptr(cell.cast()) }.load(Relaxed))
    }

    #[inline(always)]
    pub unsafe fn store(cell: *mut f64, value: f64) {
        // SAFETY: as for `load`.
        unsafe { AtomicU64::from_ptr(cell.cast()) }.store(value.to_bits(), Relaxed);
    }
}

/// WebAssembly's only atomic stores are fences, which would be slow. It defines races between plain accesses too,
/// and writing those as assembly keeps the compiler from assuming that there are none.
#[cfg(target_arch = "wasm32")]
mod racing {
    use std::arch::asm;

    #[inline(always)]
    pub unsafe fn load(cell: *mut f64) -> f64 {
        let value: f64;
        // SAFETY: the cell is live, and whatever bits a race leaves there are a double.
        unsafe {
            asm!("local.get {}", "f64.load 0", "local.set {}", in(local) cell, out(local) value, options(nostack))
        };
        value
    }

    #[inline(always)]
    pub unsafe fn store(cell: *mut f64, value: f64) {
        // SAFETY: as for `load`.
        unsafe {
            asm!("local.get {}", "local.get {}", "f64.store 0", in(local) cell, in(local) value, options(nostack))
        };
    }
}
