//! Picks the reader for a value's files.

use super::csv::{Dialect, Purpose, Table};
use super::parts::{self, Files, Text};
use super::{DataType, Format, Remarks, Settings, binary, cells, kept, libsvm, lines, market, metadata};
use crate::data::{Kind, List, Matrix, Result, Scalar, ScalarType, Value, ensure, fault};
use crate::host::{Bytes, local_path};
use std::sync::Arc;

/// A larger file is not scanned just to learn its size before the run. Text shrinks to about this share in a .gz file.
const MAX_OUTLINED_BYTES: usize = 32 << 20;
const COMPRESSION: usize = 8;
const MAX_LIST_DEPTH: usize = 20;

/// What can be told of a file without reading its values.
pub struct Outline {
    pub data_type: DataType,
    pub dims: Option<(usize, usize)>,
    /// An estimate.
    pub nonzeros: Option<u64>,
}

#[derive(Clone)]
pub struct Reading {
    pub value: Value,
    pub remarks: Remarks,
    /// The arguments, completed from the `.mtd` file and then from the file itself.
    pub(super) settings: Settings,
}

/// The arguments, completed from the `.mtd` file.
pub(super) fn described(
    path: &str,
    mut arguments: Settings,
    files: &dyn Files,
    remarks: &mut Remarks,
) -> Result<Settings> {
    let mut metadata = metadata::read(path, files, remarks)?;
    if arguments.has("cols") {
        // The signature only says how to take the `cols` beside it.
        metadata.remove("author");
    }
    arguments.complete_from(&metadata);
    Ok(arguments)
}

fn format_by_name(path: &str) -> Option<Format> {
    match path.to_lowercase().trim_end_matches(".gz").rsplit_once('.')?.1 {
        "csv" | "tsv" => Some(Format::Csv),
        "libsvm" | "svm" => Some(Format::Libsvm),
        _ => None,
    }
}

fn format_of(path: &str, settings: &Settings, parts: &[Bytes]) -> Result<Format> {
    let first = parts.first().map_or(&[][..], |part| part);
    match (settings.format()?, format_by_name(path)) {
        (None | Some(Format::Cells), _) if market::has_banner(first) => Ok(Format::MatrixMarket),
        (Some(format), _) => Ok(format),
        (None, Some(Format::Libsvm)) => Ok(Format::Libsvm),
        // Given the dimensions, SystemDS expects cells under any name.
        (None, by_name) if settings.count("rows")?.is_some() && (by_name.is_none() || cells::may_start(first)) => {
            Ok(Format::Cells)
        }
        (None, by_name) => by_name.ok_or_else(|| {
            fault!("its format is not known")
                .hint("pass `format=\"csv\"` or another format, or keep a .mtd file beside it")
        }),
    }
}

pub fn outline(path: &str, arguments: Settings, files: &dyn Files) -> Result<Outline> {
    let path = local_path(path);
    let settings = described(path, arguments, files, &mut Remarks::default())?;
    let mut outline = Outline {
        data_type: settings.data_type()?.unwrap_or(Kind::Matrix),
        dims: settings.count("rows")?.zip(settings.count("cols")?),
        nonzeros: settings.number("nnz")?.map(|count| count as u64),
    };
    if settings.format()?.or(format_by_name(path)) == Some(Format::Libsvm) {
        outline.dims = outline.dims.filter(|_| !libsvm::may_count_the_label(&settings));
        outline.dims = outline.dims.map(|(rows, features)| (rows, features + 1));
        return Ok(outline);
    }
    if outline.dims.is_some() || !matches!(outline.data_type, Kind::Matrix | Kind::Frame) {
        return Ok(outline);
    }

    let is_csv = settings.format()?.or(format_by_name(path)) == Some(Format::Csv);
    if is_csv && files.size(path).is_some_and(|size| size > MAX_OUTLINED_BYTES as u64) {
        return Ok(outline);
    }
    let stored = parts::find(path, files)?;
    let size_of =
        |part: &parts::Part| part.bytes.len().saturating_mul(if part.is_compressed() { COMPRESSION } else { 1 });
    let is_small = stored.iter().map(size_of).fold(0, usize::saturating_add) <= MAX_OUTLINED_BYTES;
    if !is_small && stored.iter().any(parts::Part::is_compressed) {
        return Ok(outline);
    }
    let parts = parts::inflated(&stored)?;
    match format_of(path, &settings, &parts)? {
        Format::MatrixMarket => {
            let (rows, cols, nonzeros) = market::outline(&parts::joined(&parts)?.text)?;
            outline.dims = Some((rows, cols));
            outline.nonzeros = Some(nonzeros);
        }
        Format::Csv if is_small => {
            let purpose = if outline.data_type == Kind::Frame { Purpose::Frame } else { Purpose::Matrix };
            outline.dims = Table::new(&parts::joined(&parts)?, &settings, purpose)?.plausible_dims();
        }
        _ => {}
    }
    Ok(outline)
}

/// How a table is written, whatever its name. `arguments` are those of a `read`, and overrule what would be found.
pub fn dialect(path: &str, arguments: Settings, files: &dyn Files) -> Result<Dialect> {
    let work_out = || {
        arguments.check_types()?;
        let settings = described(path, arguments, files, &mut Remarks::default())?;
        let parts = parts::inflated(&parts::find(path, files)?)?;
        Table::new(&parts::joined(&parts)?, &settings, Purpose::Preview)?.dialect()
    };
    work_out().map_err(|fault| fault.within(format_args!("cannot read {path}")))
}

pub fn read(path: &str, arguments: Settings, files: &dyn Files) -> Result<Reading> {
    read_at_depth(local_path(path), arguments, files, 0)
        .map_err(|fault| fault.within(format_args!("cannot read {path}")))
}

fn read_at_depth(path: &str, arguments: Settings, files: &dyn Files, depth: usize) -> Result<Reading> {
    let mut remarks = Remarks::default();
    let settings = described(path, arguments, files, &mut remarks)?;
    let data_type = settings.data_type()?.unwrap_or(Kind::Matrix);
    if data_type == Kind::List {
        let value = read_list(path, &settings, files, &mut remarks, depth)?.into();
        return Ok(Reading { value, remarks, settings });
    }

    let stored = parts::find(path, files)?;
    if let Some(mut reading) = kept::find(&stored, &settings) {
        reading.remarks.notes.push(fault!("it has not changed since it was last read, so it was not parsed again"));
        return Ok(reading);
    }
    let reading = parse(path, &parts::inflated(&stored)?, data_type, settings.clone(), remarks)?;
    kept::keep(&stored, &settings, &reading);
    Ok(reading)
}

fn parse(
    path: &str,
    parts: &[Bytes],
    data_type: Kind,
    mut settings: Settings,
    mut remarks: Remarks,
) -> Result<Reading> {
    let value = if data_type == Kind::Scalar {
        Value::Scalar(read_scalar(&text_of(parts, &mut remarks)?.text, &settings)?)
    } else {
        let format = format_of(path, &settings, parts)?;
        if !settings.has("format") {
            settings.set("format", format.name());
        }
        read_table(parts, format, data_type, &mut settings, &mut remarks)?
    };
    Ok(Reading { value, remarks, settings })
}

fn text_of<'a>(parts: &'a [Bytes], remarks: &mut Remarks) -> Result<Text<'a>> {
    let text = parts::joined(parts)?;
    if let Some(encoding) = &text.encoding {
        remarks.notes.push(fault!("its text is in the encoding {encoding}"));
    }
    Ok(text)
}

fn read_table(
    parts: &[Bytes],
    format: Format,
    data_type: Kind,
    settings: &mut Settings,
    remarks: &mut Remarks,
) -> Result<Value> {
    let as_frame = data_type == Kind::Frame;
    if format == Format::Binary {
        let bytes = parts.iter().map(|part| part.as_slice());
        return match as_frame {
            true => binary::frame::read(bytes, settings).map(Value::from),
            false => binary::matrix::read(bytes, settings).map(Value::from),
        };
    }

    let text = text_of(parts, remarks)?;
    let value = match (format, as_frame) {
        (Format::Csv, _) => read_csv(&text, as_frame, settings, remarks),
        (Format::Cells, false) => cells::read_matrix(&text.text, settings).map(Value::from),
        (Format::Cells, true) => cells::read_frame(&text.text, settings).map(Value::from),
        (Format::Libsvm, false) => libsvm::read(&text.text, settings, remarks).map(Value::from),
        (Format::MatrixMarket, false) => market::read(&text.text, settings).map(Value::from),
        _ => Err(fault!("the format {} holds matrices, not frames", format.name())),
    };
    value.map_err(
        |fault| if text.part_starts.is_empty() { fault } else { fault.within("in its parts, one after another") },
    )
}

fn read_csv(text: &Text<'_>, as_frame: bool, settings: &mut Settings, remarks: &mut Remarks) -> Result<Value> {
    let mut table = Table::new(text, settings, if as_frame { Purpose::Frame } else { Purpose::Matrix })?;
    let value = if as_frame { table.frame(remarks)?.into() } else { compacted(table.matrix(remarks)?.into())?.into() };
    let found = table.found_settings();
    settings.complete_from(&found);
    Ok(value)
}

fn compacted(matrix: Matrix) -> Result<Matrix> {
    let suits = Matrix::suits_sparse(matrix.rows(), matrix.cols(), matrix.count_nonzeros());
    Ok(if suits { Matrix::Sparse(matrix.sparse()?.into_owned()) } else { matrix })
}

/// The items are files called `POSITION_NAME`.
fn read_list(path: &str, settings: &Settings, files: &dyn Files, remarks: &mut Remarks, depth: usize) -> Result<List> {
    ensure!(depth < MAX_LIST_DEPTH, "lists are nested more than {MAX_LIST_DEPTH} deep");
    // A list without items may have no folder, and so be nothing but its .mtd file.
    let mut entries = match files.list(path) {
        Some(entries) => entries,
        None if settings.count("rows")? == Some(0) => Vec::new(),
        None => return Err(fault!("a list is stored as a folder, and there is none")),
    };
    entries.retain(|entry| !entry.starts_with(['.', '_']));
    for entry in &mut entries {
        entry.truncate(entry.trim_end_matches(".mtd").len());
    }
    crate::sorting::sort(&mut entries);
    entries.dedup();
    crate::sorting::sort_by_key(&mut entries, |entry| {
        entry.split('_').next().and_then(|position| position.parse::<u32>().ok())
    });

    let mut list = List::default();
    for entry in entries {
        let item = read_at_depth(&format!("{path}/{entry}"), Settings::default(), files, depth + 1);
        let item = item.map_err(|fault| fault.within(&entry))?;
        remarks.notes.extend(item.remarks.notes.into_iter().map(|note| note.within(&entry)));
        remarks.warnings.extend(item.remarks.warnings.into_iter().map(|warning| warning.within(&entry)));
        let name = entry.split_once('_').map(|(_, name)| name).filter(|name| *name != "null");
        list.push(name.map(|name| Arc::new(name.to_string())), item.value)?;
    }
    Ok(list)
}

fn read_scalar(text: &str, settings: &Settings) -> Result<Scalar> {
    let scalar_type = match settings.text("value_type").unwrap_or("double".into()).to_lowercase().as_str() {
        "double" | "fp64" | "fp32" => ScalarType::Double,
        "int" | "integer" | "int64" | "int32" => ScalarType::Integer,
        "boolean" => ScalarType::Boolean,
        "string" => ScalarType::Text,
        other => return Err(fault!("value_type must be double, int, boolean or string, not {other:?}")),
    };
    let text = text.strip_suffix('\n').map_or(text, |text| text.strip_suffix('\r').unwrap_or(text));
    let scalar = Scalar::from(text);
    let misfit = |what: &str, other_type: &str| {
        fault!("{} is not {what}", lines::shown(text)).hint(format!("pass `value_type={other_type:?}`"))
    };
    match scalar_type {
        ScalarType::Text => Ok(scalar),
        ScalarType::Boolean => match text.trim().to_lowercase().as_str() {
            "true" | "1" => Ok(true.into()),
            "false" | "0" => Ok(false.into()),
            _ => Err(misfit("TRUE or FALSE", "string")),
        },
        _ => match scalar.to_double().map_err(|_| misfit("a number", "string"))? {
            number if scalar_type == ScalarType::Integer && number.fract() != 0.0 => {
                Err(misfit("a whole number", "double"))
            }
            _ => scalar.convert(scalar_type),
        },
    }
}
