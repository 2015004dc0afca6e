//! A frame as bands of rows, each keyed by its first row and stored column by column.

use super::matrix::BLOCK;
use super::sequence::{self, Input, Writer, push_count, push_text};
use crate::data::{Cell, CellType, Column, Frame, Notes, Result, Scalar, cell_number, cell_text, ensure, fault};
use crate::formats::Settings;

const CLASSES: [&str; 2] = ["org.apache.hadoop.io.LongWritable", "org.apache.sysds.runtime.frame.data.FrameBlock"];

/// How a column's cells are laid out.
mod array {
    pub const TEXT: u8 = 0;
    pub const BOOLEAN: u8 = 1;
    pub const BITS: u8 = 2;
    pub const INT32: u8 = 3;
    pub const INT64: u8 = 4;
    pub const FLOAT32: u8 = 5;
    pub const FLOAT64: u8 = 6;
    pub const CHARACTER: u8 = 7;
    /// The values, then booleans that say which are present.
    pub const OPTIONAL: u8 = 9;
}

/// Each type with its code in a column's header, and the layout in which we write it.
const TYPES: [(CellType, u8, u8); 8] = [
    (CellType::Float32, 3, array::FLOAT32),
    (CellType::Float64, 4, array::FLOAT64),
    (CellType::Int32, 5, array::INT32),
    (CellType::Int64, 6, array::INT64),
    (CellType::Boolean, 7, array::BOOLEAN),
    (CellType::Text, 8, array::TEXT),
    (CellType::Unknown, 9, array::TEXT),
    (CellType::Character, 12, array::CHARACTER),
];

pub fn read<'a>(parts: impl Iterator<Item = &'a [u8]>, settings: &Settings) -> Result<Frame> {
    let mut bands = Vec::new();
    for part in parts {
        for mut record in sequence::records(part, CLASSES)? {
            bands.push((record.long()?, read_band(&mut record)?));
        }
    }
    ensure!(!bands.is_empty(), "the file holds no rows");
    crate::sorting::sort_by_key(&mut bands, |band| band.0);
    let frame = Frame::bind_rows(&bands.iter().map(|band| &band.1).collect::<Vec<_>>())?;
    settings.check_dimensions(frame.rows(), frame.cols())?;
    Ok(frame)
}

fn read_band(input: &mut Input<'_>) -> Result<Frame> {
    let (rows, cols, unnamed) = (input.count()?, input.count()?, input.byte()? != 0);
    ensure!(
        rows as u64 * cols as u64 <= 8 * input.remaining() as u64 + (1 << 20),
        "the file is damaged: a block claims more cells than it holds"
    );
    let column = |_| {
        crate::data::memory::require(rows as u64 * size_of::<Cell>() as u64)?;
        let code = input.byte()? as i8;
        let known = TYPES.iter().find(|entry| entry.1 == code.unsigned_abs());
        let cell_type = known.ok_or_else(|| fault!("columns of type {code} are not supported"))?.0;
        let (mut name, mut notes) = (None, Notes::default());
        if !unnamed {
            name = Some(input.text()?.into());
            notes = Notes {
                distinct: input.long()?.try_into().ok(),
                imputed: Some(input.text()?).filter(|value| !value.is_empty()).map(Into::into),
            };
        }
        let cells = if code > 0 && rows > 0 { read_cells(input, rows, true)? } else { vec![None; rows] };
        // Whatever type the cells were stored in, they get the column's.
        Column { name, notes, ..Column::new(CellType::Float64, cells) }.converted(cell_type)?.packed()
    };
    Ok(Frame::new(rows, (0..cols).map(column).collect::<Result<_>>()?))
}

fn read_cells(input: &mut Input<'_>, rows: usize, outermost: bool) -> Result<Vec<Cell>> {
    let read: fn(&mut Input<'_>) -> Result<Scalar> = match input.byte()? {
        array::OPTIONAL if outermost => {
            let (values, present) = (read_cells(input, rows, false)?, read_cells(input, rows, false)?);
            return Ok(values
                .into_iter()
                .zip(present)
                .map(|(value, present)| value.filter(|_| present == Some(true.into())))
                .collect());
        }
        array::BITS => {
            let (_size, count) = (input.count()?, input.count()?);
            let words = (0..count).map(|_| input.long()).collect::<Result<Vec<_>>>()?;
            return Ok((0..rows)
                .map(|row| Some(words.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1).into()))
                .collect());
        }
        array::TEXT => {
            input.long().map(|_memory_size| -> fn(&mut Input<'_>) -> _ { |input| input.text().map(Scalar::from) })?
        }
        array::BOOLEAN => |input| Ok((input.byte()? != 0).into()),
        array::INT32 => |input| Ok(i64::from(i32::from_be_bytes(input.bytes()?)).into()),
        array::INT64 => |input| input.long().map(Scalar::from),
        array::FLOAT32 => |input| Ok(f64::from(f32::from_be_bytes(input.bytes()?)).into()),
        array::FLOAT64 => |input| input.double().map(Scalar::from),
        array::CHARACTER => |input| Ok(String::from_utf16_lossy(&[u16::from_be_bytes(input.bytes()?)]).into()),
        other => return Err(fault!("compressed or hashed columns (layout {other}) are not supported")),
    };
    (0..rows).map(|_| Ok(Some(read(input)?).filter(|value| value.as_text() != Some("")))).collect()
}

pub fn write(frame: &Frame) -> Result<Vec<u8>> {
    let mut writer = Writer::new(CLASSES);
    for top in (0..frame.rows().max(1)).step_by(BLOCK) {
        let (band, mut out) = (top..frame.rows().min(top + BLOCK), Vec::new());
        [band.len(), frame.cols()].into_iter().for_each(|count| push_count(&mut out, count));
        out.push(0);
        for (col, column) in frame.columns().iter().enumerate() {
            let cell_type = if column.cell_type.is_textual() { CellType::Text } else { column.cell_type };
            let &(_, code, layout) = TYPES.iter().find(|entry| entry.0 == cell_type).expect("every type is listed");
            out.push(code);
            push_text(&mut out, &frame.name(col))?;
            out.extend(column.notes.distinct.map_or(-1, |count| count as i64).to_be_bytes());
            push_text(&mut out, &column.notes.imputed.clone().unwrap_or_default())?;
            if !band.is_empty() {
                write_cells(&mut out, layout, &Vec::from_iter(band.clone().map(|row| column.cells.get(row))))?;
            }
        }
        writer.record(&[top as i64 + 1], &out)?;
    }
    Ok(writer.0)
}

fn write_cells(out: &mut Vec<u8>, layout: u8, cells: &[Cell]) -> Result<()> {
    let optional = layout != array::TEXT && cells.contains(&None);
    out.extend(optional.then_some(array::OPTIONAL).into_iter().chain([layout]));
    if layout == array::TEXT {
        // The size in memory: zero has SystemDS work it out.
        out.extend(0_i64.to_be_bytes());
    }
    for cell in cells {
        let integer = || cell.as_ref().map_or(Ok(0), Scalar::to_integer);
        match layout {
            array::TEXT => push_text(out, &cell.as_ref().map(cell_text).unwrap_or_default())?,
            array::BOOLEAN => out.push(integer()? as u8),
            array::INT32 => out.extend((integer()? as i32).to_be_bytes()),
            array::INT64 => out.extend(integer()?.to_be_bytes()),
            array::FLOAT32 => out.extend((cell_number(cell)? as f32).to_be_bytes()),
            _ => out.extend(cell_number(cell)?.to_be_bytes()),
        }
    }
    if optional {
        out.push(array::BOOLEAN);
        out.extend(cells.iter().map(|cell| u8::from(cell.is_some())));
    }
    Ok(())
}
