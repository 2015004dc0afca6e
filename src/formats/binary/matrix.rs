//! A matrix as square blocks, each keyed by its block row and block column.

use super::sequence::{self, Input, Writer, push_count};
use crate::data::kernels::index;
use crate::data::{Dense, Matrix, Region, Result, Sparse, ensure, fault};
use crate::formats::Settings;

pub const BLOCK: usize = 1000;
const CLASSES: [&str; 2] =
    ["org.apache.sysds.runtime.matrix.data.MatrixIndexes", "org.apache.sysds.runtime.matrix.data.MatrixBlock"];
const EMPTY: u8 = 0;
const ENTRIES: u8 = 1;
const SPARSE_ROWS: u8 = 2;
const DENSE: u8 = 3;

struct Block<'a> {
    region: Region,
    cells: Input<'a>,
}

pub fn read<'a>(parts: impl Iterator<Item = &'a [u8]>, settings: &Settings) -> Result<Matrix> {
    let size = settings.count("rows_in_block")?.unwrap_or(BLOCK) as i64;
    let mut blocks = Vec::new();
    for part in parts {
        for mut cells in sequence::records(part, CLASSES)? {
            let (key, dims) = ([cells.long()?, cells.long()?], [cells.count()?, cells.count()?]);
            let [rows, cols] = [0, 1].map(|axis| {
                let start =
                    i32::try_from(key[axis].checked_sub(1)?.checked_mul(size)?).ok().filter(|start| *start >= 0)?;
                Some(
                    start as usize
                        ..start.checked_add(dims[axis] as i32).filter(|_| dims[axis] as i64 <= size)? as usize,
                )
            });
            let (rows, cols) = rows
                .zip(cols)
                .ok_or_else(|| fault!("a block does not fit a block size of {size}").hint("pass `rows_in_block=`"))?;
            blocks.push(Block { region: Region { rows, cols }, cells });
        }
    }
    let rows = blocks.iter().map(|block| block.region.rows.end).max().unwrap_or(0);
    let cols = blocks.iter().map(|block| block.region.cols.end).max().unwrap_or(0);
    // Empty blocks may be left out, so only the stated dimensions are sure.
    let (stated_rows, stated_cols) = (settings.count("rows")?.unwrap_or(rows), settings.count("cols")?.unwrap_or(cols));
    let whole_blocks = |found: usize, stated: usize| {
        if found < stated && found.is_multiple_of(size as usize) || stated == 0 { stated } else { found }
    };
    let (rows, cols) = (whole_blocks(rows, stated_rows), whole_blocks(cols, stated_cols));
    settings.check_dimensions(rows, cols)?;
    blocks.retain(|_| rows > 0 && cols > 0);

    let stored: u64 = blocks.iter().map(|block| block.cells.remaining() as u64 / 12).sum();
    if Matrix::suits_sparse(rows, cols, stored) {
        let mut entries = Vec::new();
        blocks.into_iter().try_for_each(|block| block.each_cell(|row, col, value| entries.push((row, col, value))))?;
        return Sparse::from_entries(rows, cols, entries.iter().copied(), |_, new| new)?.settle();
    }
    let mut dense = Dense::zeros(rows, cols)?;
    blocks
        .into_iter()
        .try_for_each(|block| block.each_cell(|row, col, value| dense.row_mut(row)[col] = value + 0.0))?;
    Ok(dense.into())
}

impl Block<'_> {
    fn each_cell(self, mut store: impl FnMut(usize, usize, f64)) -> Result<()> {
        let Block { region, mut cells } = self;
        let (rows, cols) = region.dims();
        let mut store = |row: usize, col: usize, value: f64| {
            ensure!(row < rows && col < cols, "the file is damaged: a cell lies outside its block");
            store(region.rows.start + row, region.cols.start + col, value);
            Ok(())
        };
        match cells.byte()? {
            EMPTY => Ok(()),
            ENTRIES => (0..cells.count()?)
                .try_for_each(|_| store(cells.count()?, if cols > 1 { cells.count()? } else { 0 }, cells.double()?)),
            SPARSE_ROWS => {
                cells.take(if rows as u64 * cols as u64 > i32::MAX as u64 { 8 } else { 4 })?;
                (0..rows).try_for_each(|row| {
                    (0..cells.count()?).try_for_each(|_| store(row, cells.count()?, cells.double()?))
                })
            }
            DENSE => (0..rows).try_for_each(|row| (0..cols).try_for_each(|col| store(row, col, cells.double()?))),
            other => Err(fault!("blocks of type {other} are not supported")),
        }
    }
}

pub fn write(matrix: &Matrix) -> Result<Vec<u8>> {
    let (mut writer, (rows, cols)) = (Writer::new(CLASSES), matrix.dims());
    for top in (0..rows.max(1)).step_by(BLOCK) {
        let band = top..rows.min(top + BLOCK);
        let mut lefts: Vec<usize> = match matrix {
            Matrix::Dense(_) => (0..cols).step_by(BLOCK).collect(),
            Matrix::Sparse(sparse) => {
                band.clone().flat_map(|row| sparse.entries(row).map(|(col, _)| col - col % BLOCK)).collect()
            }
        };
        // The last block of each band is kept even when empty, so that the file shows its dimensions.
        lefts.push(cols.saturating_sub(1) / BLOCK * BLOCK);
        crate::sorting::sort(&mut lefts);
        lefts.dedup();
        for left in lefts {
            let block = index::slice(matrix, &Region { rows: band.clone(), cols: left..cols.min(left + BLOCK) })?;
            writer.record(&[top, left].map(|start| (start / BLOCK + 1) as i64), &encode(&block)?)?;
        }
    }
    Ok(writer.0)
}

fn encode(block: &Matrix) -> Result<Vec<u8>> {
    let (mut out, nonzeros) = (Vec::new(), block.count_nonzeros());
    [block.rows(), block.cols()].into_iter().for_each(|count| push_count(&mut out, count));
    if nonzeros == 0 {
        out.push(EMPTY);
    } else if nonzeros * 3 < block.cell_count() {
        out.push(ENTRIES);
        push_count(&mut out, nonzeros as usize);
        for (row, col, value) in block.nonzeros() {
            std::iter::once(row).chain((block.cols() > 1).then_some(col)).for_each(|index| push_count(&mut out, index));
            out.extend(value.to_be_bytes());
        }
    } else {
        out.push(DENSE);
        out.extend(block.dense()?.cells().iter().flat_map(|value| value.to_be_bytes()));
    }
    Ok(out)
}
