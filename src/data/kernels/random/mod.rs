//! `rand` and `sample`, giving the numbers that SystemDS gives for the same seed.
//!
//! A matrix is cut into blocks, each with a seed of its own, so blocks fill in parallel.

mod generators;

use super::chunks;
use crate::data::{Dense, Matrix, Result, Sparse, reserved};
use generators::{Lcg, Well};

const BLOCK: usize = 1000;

#[derive(Clone, Copy)]
pub enum Law {
    Uniform { min: f64, max: f64 },
    Normal,
    Poisson { mean: f64 },
}

struct Blocks {
    rows: usize,
    cols: usize,
    law: Law,
    density: f64,
    seeds: Vec<i64>,
}

pub fn matrix(rows: usize, cols: usize, law: Law, density: f64, seed: i64) -> Result<Matrix> {
    match law {
        _ if density == 0.0 || rows == 0 || cols == 0 => return Matrix::zeros(rows, cols),
        Law::Uniform { min, max } if min == max && (density == 1.0 || min == 0.0) => {
            return Matrix::filled(rows, cols, min);
        }
        _ => {}
    }
    let expected = (density * rows as f64 * cols as f64) as u64;
    let is_sparse = Matrix::suits_sparse(rows, cols, expected);
    // Refuses at once what would otherwise fail after a long while.
    drop(reserved::<f64>(if is_sparse { expected.saturating_mul(3) } else { rows as u64 * cols as u64 }).map_err(
        |fault| fault.within(format!("a {} {rows} x {cols} matrix", if is_sparse { "sparse" } else { "dense" })),
    )?);
    let count = rows.div_ceil(BLOCK) as u64 * cols.div_ceil(BLOCK) as u64;
    let (mut seeds, mut source) = (reserved(count)?, Well::from_lcg(Lcg::new(seed)));
    seeds.extend((0..count).map(|_| source.long()));
    let blocks = Blocks { rows, cols, law, density, seeds };
    match law {
        _ if is_sparse => return blocks.into_sparse(expected),
        Law::Uniform { min, max } if density == 1.0 => return Ok(blocks.into_uniform(min, max)?.into()),
        _ => {}
    }
    let mut dense = Dense::zeros(rows, cols)?;
    chunks::for_blocks(dense.cells_mut(), cols, BLOCK, &|top, cells| {
        blocks.draw_band(top / BLOCK, |row, col, value| cells[row * cols + col] = value);
    });
    Ok(dense.into())
}

impl Blocks {
    /// This generator can skip ahead, so any rows can be drawn apart from the others.
    fn into_uniform(self, min: f64, max: f64) -> Result<Dense> {
        let (cols, across) = (self.cols, self.cols.div_ceil(BLOCK));
        Dense::from_blocks((self.rows, cols), cols, None, &|mut row, mut cells| {
            while !cells.is_empty() {
                // Rows follow each other in the sequence where a block has their whole width.
                let rows = if across == 1 { (BLOCK - row % BLOCK).min(cells.len() / cols) } else { 1 };
                let part = cells.split_off_mut(..rows * cols).expect("whole rows");
                for (out, &seed) in part.chunks_mut(rows * BLOCK).zip(&self.seeds[row / BLOCK * across..]) {
                    // The first value is not stored.
                    Lcg::new(seed).fill_after(1 + row % BLOCK * (out.len() / rows), out, min, max);
                }
                row += rows;
            }
        })
    }

    fn into_sparse(self, expected: u64) -> Result<Matrix> {
        let bands = self.rows.div_ceil(BLOCK);
        let band = |band: usize| {
            let mut entries = Vec::new();
            self.draw_band(band, |row, col, value| entries.push((row, col, value)));
            Sparse::from_entries(BLOCK.min(self.rows - band * BLOCK), self.cols, entries.iter().copied(), |_, new| new)
        };
        let work = (expected / bands as u64) as usize * 16;
        let parts = chunks::map_ranges(bands, work, &|range| range.map(band).collect::<Vec<_>>());
        let parts = parts.into_iter().flatten().collect::<Result<Vec<_>>>()?;
        Sparse::stack(self.cols, &parts.iter().collect::<Vec<_>>())?.settle()
    }

    /// Calls `store(row within the band, column, value)` for one row of blocks.
    fn draw_band(&self, band: usize, mut store: impl FnMut(usize, usize, f64)) {
        let across = self.cols.div_ceil(BLOCK);
        for (index, &seed) in self.seeds[band * across..][..across].iter().enumerate() {
            let dims = (BLOCK.min(self.rows - band * BLOCK), BLOCK.min(self.cols - index * BLOCK));
            let mut store = |row, col, value| store(row, index * BLOCK + col, value);
            match self.law {
                Law::Uniform { min, max } => {
                    let mut source = Lcg::new(seed);
                    self.draw_block(
                        dims,
                        || source.double(),
                        |row, col, unit| store(row, col, min + (max - min) * unit),
                    );
                }
                Law::Normal => self.draw_block(dims, generators::normal(seed), store),
                Law::Poisson { mean } => self.draw_block(dims, generators::poisson(seed, mean), store),
            }
        }
    }

    fn draw_block(
        &self,
        (rows, cols): (usize, usize),
        mut draw: impl FnMut() -> f64,
        mut store: impl FnMut(usize, usize, f64),
    ) {
        // The first value is not stored: it seeds the choice of non-zero cells.
        let mut mask = Lcg::new((draw() * i64::MAX as f64) as i64);
        if self.density < 1.0 && skips_ahead(rows as f64, cols as f64, self.density) {
            let (mut position, log_of_miss) = (0.0, (1.0 - self.density).ln());
            loop {
                position += (mask.double().ln() / log_of_miss).ceil();
                if !(1.0..=(rows * cols) as f64).contains(&position) {
                    return;
                }
                store((position as usize - 1) / cols, (position as usize - 1) % cols, draw());
            }
        }
        for row in 0..rows {
            for col in 0..cols {
                if self.density == 1.0 || mask.double() <= self.density {
                    store(row, col, draw());
                }
            }
        }
    }
}

/// Whether SystemDS would hold this block sparsely, which changes how it draws. These are its byte counts.
fn skips_ahead(rows: f64, cols: f64, density: f64) -> bool {
    let density = (density * rows * cols).trunc() / rows / cols;
    let nonzeros = (density * rows * cols).ceil();
    let used_rows = rows.min(nonzeros);
    let per_row = (88.0 + 12.0 * (nonzeros / used_rows).max(4.0)).trunc();
    let sparse_bytes = if nonzeros == 0.0 { 56.0 } else { 104.0 + 8.0 * rows + used_rows * per_row };
    cols > 1.0 && density < 0.4 && sparse_bytes < 152.0 + 8.0 * rows * cols
}

/// `size` draws from `1..=range`. Without replacement, `size <= range < 2^31`.
pub fn sample(range: u64, size: usize, replace: bool, seed: i64) -> Result<Dense> {
    let (mut source, mut drawn) = (Lcg::new(seed), reserved::<f64>(size as u64)?);
    if replace {
        drawn.extend((0..size).map(|_| (source.long_below(range) + 1) as f64));
    } else if size > 0 {
        drawn.extend((1..=size).map(|value| value as f64));
        for value in size as u32 + 1..=range as u32 {
            if (source.below(value) as usize) < size {
                drawn[source.below(size as u32) as usize] = f64::from(value);
            }
        }
        (0..size - 1).for_each(|at| drawn.swap(at, at + source.below((size - at) as u32) as usize));
    }
    Ok(Dense::column(drawn))
}
