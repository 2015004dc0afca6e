//! A matrix that stores only its non-zero cells, in compressed rows.

use super::kernels::chunks;
use super::{Dense, Matrix, Result, memory};
use std::ops::Range;

const PARTS_IN_A_WAVE: usize = 32;

/// The columns and values of neighbouring entries, usually of one row.
pub type Stretch<'a> = (&'a [u32], &'a [f64]);

#[inline]
pub fn entries_of((columns, values): Stretch<'_>) -> impl Iterator<Item = (usize, f64)> + Clone {
    columns.iter().map(|&col| col as usize).zip(values.iter().copied())
}

/// Columns ascend within a row, and no stored value is zero.
#[derive(Clone, Debug)]
pub struct Sparse {
    cols: usize,
    /// Row `r` is `starts[r]..starts[r + 1]` of `columns` and `values`.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    /// Entries that updates have had to shift so far.
    shifted: u64,
}

impl Sparse {
    pub fn empty(rows: usize, cols: usize) -> Result<Sparse> {
        let starts = memory::zeroed(rows as u64 + 1)?;
        Ok(Sparse { cols, starts, columns: Vec::new(), values: Vec::new(), shifted: 0 })
    }

    /// Calls `fill(row, builder)` for each row in turn, which pushes that row's entries.
    pub fn from_rows(rows: usize, cols: usize, mut fill: impl FnMut(usize, &mut SparseBuilder)) -> Result<Sparse> {
        let mut builder = SparseBuilder::new(rows, cols)?;
        for row in 0..rows {
            fill(row, &mut builder);
            builder.end_row()?;
        }
        Ok(builder.finish())
    }

    /// `from_rows` on any thread, where a row takes about `work` steps.
    pub fn from_costly_rows(
        rows: usize,
        cols: usize,
        work: usize,
        fill: &(dyn Fn(usize, &mut SparseBuilder) + Sync),
    ) -> Result<Sparse> {
        // A wave of parts is joined before the next is made, so the entries are never held twice.
        let wave = (PARTS_IN_A_WAVE * chunks::CHUNK_WORK).div_ceil(work.max(1)).max(PARTS_IN_A_WAVE);
        let mut whole = SparseBuilder::new(rows, cols)?.finish();
        for first in (0..rows).step_by(wave) {
            let part =
                |own: Range<usize>| Sparse::from_rows(own.len(), cols, |row, out| fill(first + own.start + row, out));
            let parts = chunks::map_ranges(wave.min(rows - first), work, &part);
            parts.into_iter().try_for_each(|part| whole.append(&part?))?;
        }
        Ok(whole)
    }

    /// Each row is a copy of its `stretches`, from left to right. Each comes with how far its columns move.
    pub fn from_stretches<'a, I: IntoIterator<Item = (Stretch<'a>, i32)>>(
        rows: usize,
        cols: usize,
        stretches: impl Fn(usize) -> I,
    ) -> Result<Sparse> {
        let entries = (0..rows).flat_map(&stretches).map(|((columns, _), _)| columns.len() as u64).sum();
        let mut whole = Sparse::with_room(rows, cols, entries)?;
        for row in 0..rows {
            for ((columns, values), shift) in stretches(row).into_iter().filter(|(stretch, _)| !stretch.0.is_empty()) {
                whole.columns.extend(columns.iter().map(|col| col.wrapping_add_signed(shift)));
                whole.values.extend_from_slice(values);
            }
            whole.starts.push(whole.values.len());
        }
        Ok(whole)
    }

    /// With no rows yet.
    fn with_room(rows: usize, cols: usize, entries: u64) -> Result<Sparse> {
        let empty = SparseBuilder::new(rows, cols)?.finish();
        Ok(Sparse { columns: memory::reserved(entries)?, values: memory::reserved(entries)?, ..empty })
    }

    /// From `(row, column, value)` entries in any order. `merge` settles a repeated cell, oldest first.
    pub fn from_entries(
        rows: usize,
        cols: usize,
        entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
        merge: fn(f64, f64) -> f64,
    ) -> Result<Sparse> {
        let mut ends = memory::zeroed::<usize>(rows as u64 + 1)?;
        entries.clone().for_each(|(row, ..)| ends[row + 1] += 1);
        (0..rows).for_each(|row| ends[row + 1] += ends[row]);
        let mut placed = memory::zeroed::<(u32, f64)>(ends[rows] as u64)?;
        for (row, col, value) in entries {
            placed[ends[row]] = (col as u32, value);
            ends[row] += 1;
        }
        Sparse::from_rows(rows, cols, |row, out| {
            let entries = &mut placed[row.checked_sub(1).map_or(0, |previous| ends[previous])..ends[row]];
            entries.sort_by_key(|entry| entry.0);
            for cell in entries.chunk_by(|a, b| a.0 == b.0) {
                out.push(cell[0].0 as usize, cell[1..].iter().fold(cell[0].1, |old, new| merge(old, new.1)));
            }
        })
    }

    /// As the fields have them. Columns and values past the last row's end are dropped.
    pub fn from_parts(cols: usize, starts: Vec<usize>, mut columns: Vec<u32>, mut values: Vec<f64>) -> Sparse {
        columns.truncate(starts[starts.len() - 1]);
        values.truncate(columns.len());
        columns.shrink_to_fit();
        values.shrink_to_fit();
        Sparse { cols, starts, columns, values, shifted: 0 }
    }

    /// One below the other.
    pub fn stack(cols: usize, parts: &[&Sparse]) -> Result<Sparse> {
        let entries = parts.iter().map(|part| part.values.len() as u64).sum();
        let mut whole = Sparse::with_room(parts.iter().map(|part| part.rows()).sum(), cols, entries)?;
        parts.iter().try_for_each(|part| whole.append(part))?;
        Ok(whole)
    }

    /// Adds rows below.
    pub fn append(&mut self, part: &Sparse) -> Result<()> {
        memory::grow(&mut self.starts, part.rows())?;
        memory::grow(&mut self.columns, part.values.len())?;
        memory::grow(&mut self.values, part.values.len())?;
        self.starts.extend(part.starts[1..].iter().map(|start| start + self.values.len()));
        self.columns.extend_from_slice(&part.columns);
        self.values.extend_from_slice(&part.values);
        Ok(())
    }

    /// Calls `change(pattern, position of the first, values)` on blocks of the values, then drops those that became zero.
    pub fn with_changed_values(mut self, change: &(dyn Fn(&Sparse, usize, &mut [f64]) + Sync)) -> Result<Sparse> {
        let mut values = std::mem::take(&mut self.values);
        if !values.is_empty() {
            chunks::for_row_blocks(&mut values, 1, 2, &|first, block| change(&self, first, block));
        }
        self.values = values;
        if !self.values.contains(&0.0) {
            return Ok(self);
        }
        let (mut kept, mut before) = (0, memory::reserved(self.values.len() as u64 + 1)?);
        for at in 0..self.values.len() {
            before.push(kept);
            (self.columns[kept], self.values[kept]) = (self.columns[at], self.values[at]);
            kept += usize::from(self.values[kept] != 0.0);
        }
        before.push(kept);
        self.starts.iter_mut().for_each(|start| *start = before[*start]);
        Ok(Sparse::from_parts(self.cols, self.starts, self.columns, self.values))
    }

    /// The row and column of each value, from the one at this position on.
    pub fn places_from(&self, first: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut row = self.starts.partition_point(|&start| start <= first) - 1;
        self.columns[first..].iter().zip(first..).map(move |(&col, at)| {
            while self.starts[row + 1] <= at {
                row += 1;
            }
            (row, col as usize)
        })
    }

    /// The column of each value.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn try_clone(&self) -> Result<Sparse> {
        Sparse::stack(self.cols, &[self])
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Every non-zero value, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline]
    pub fn row(&self, row: usize) -> Stretch<'_> {
        let range = self.starts[row]..self.starts[row + 1];
        (&self.columns[range.clone()], &self.values[range])
    }

    #[inline]
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        entries_of(self.row(row))
    }

    pub fn row_within(&self, row: usize, cols: Range<usize>) -> Stretch<'_> {
        let (columns, values) = self.row(row);
        let before = |columns: &[u32], bound: usize| match columns {
            _ if bound == self.cols => columns.len(),
            [first, ..] if (*first as usize) < bound => columns.partition_point(|&col| (col as usize) < bound),
            _ => 0,
        };
        let skipped = before(columns, cols.start);
        let kept = skipped..skipped + before(&columns[skipped..], cols.end);
        (&columns[kept.clone()], &values[kept])
    }

    /// On average, and counting the row itself as one.
    pub fn entries_per_row(&self) -> usize {
        1 + self.values.len() / self.rows().max(1)
    }

    /// The same cells in the same order, under other dimensions.
    pub fn reshaped(mut self, rows: usize, cols: usize) -> Result<Sparse> {
        let (mut starts, mut row_end) = (memory::reserved(rows as u64 + 1)?, 0);
        for old_row in 0..self.rows() {
            for at in self.starts[old_row]..self.starts[old_row + 1] {
                let position = old_row as u64 * self.cols as u64 + u64::from(self.columns[at]);
                while position >= row_end {
                    starts.push(at);
                    row_end += cols as u64;
                }
                self.columns[at] = (position + cols as u64 - row_end) as u32;
            }
        }
        starts.resize(rows + 1, self.values.len());
        Ok(Sparse { cols, starts, ..self })
    }

    #[inline(never)]
    pub fn get(&self, row: usize, col: usize) -> f64 {
        let (columns, values) = self.row(row);
        columns.binary_search(&(col as u32)).map_or(0.0, |at| values[at])
    }

    /// Overwrites as many rows as `replacement` has, from row `first` on.
    pub fn replace_rows(&mut self, first: usize, replacement: Sparse) {
        let last = first + replacement.rows();
        let old = self.starts[first]..self.starts[last];
        let added = replacement.values.len();
        if added != old.len() {
            self.starts[last + 1..].iter_mut().for_each(|start| *start = *start - old.len() + added);
            self.shifted += (self.values.len() - old.end + self.starts.len() - last) as u64;
        }
        for (start, offset) in self.starts[first..=last].iter_mut().zip(replacement.starts) {
            *start = old.start + offset;
        }
        self.columns.splice(old.clone(), replacement.columns);
        self.values.splice(old, replacement.values);
    }

    pub fn shifted_entries(&self) -> u64 {
        self.shifted
    }

    pub fn to_dense(&self) -> Result<Dense> {
        Dense::from_rows(self.rows(), self.cols, |row, cells| {
            self.entries(row).for_each(|(col, value)| cells[col] = value)
        })
    }

    /// This matrix in whichever form suits it.
    pub fn settle(self) -> Result<Matrix> {
        let suits = Matrix::suits_sparse(self.rows(), self.cols, self.values.len() as u64);
        Ok(if suits { Matrix::Sparse(self) } else { Matrix::Dense(self.to_dense()?) })
    }
}

/// Builds a sparse matrix row by row, and left to right within a row.
pub struct SparseBuilder {
    matrix: Sparse,
    exhausted: bool,
}

impl SparseBuilder {
    pub fn new(rows: usize, cols: usize) -> Result<SparseBuilder> {
        let mut starts = memory::reserved(rows as u64 + 1)?;
        starts.push(0);
        let matrix = Sparse { cols, starts, columns: Vec::new(), values: Vec::new(), shifted: 0 };
        Ok(SparseBuilder { matrix, exhausted: false })
    }

    /// Ignores a zero. If memory runs out, `end_row` says so.
    #[inline(always)]
    pub fn push(&mut self, col: usize, value: f64) {
        if value != 0.0 {
            self.push_nonzero(col, value);
        }
    }

    #[inline]
    fn push_nonzero(&mut self, col: usize, value: f64) {
        let Sparse { columns, values, .. } = &mut self.matrix;
        if self.exhausted || memory::grow(values, 1).is_err() || memory::grow(columns, 1).is_err() {
            self.exhausted = true;
            return;
        }
        columns.push(col as u32);
        values.push(value);
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<()> {
        if self.exhausted {
            return Err(memory::exhausted(3 * self.matrix.values.len() as u64));
        }
        self.matrix.starts.push(self.matrix.values.len());
        Ok(())
    }

    pub fn finish(self) -> Sparse {
        self.matrix
    }
}
