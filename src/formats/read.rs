//! Finds a value's files and picks their reader.

use super::csv::Table;
use super::{DataType, Format, Settings, binary, cells, libsvm, lines, market};
use crate::data::{Fault, Kind, List, Matrix, Result, Scalar, ScalarType, Value, ensure, fault};
use crate::host::{Bytes, Host};
use std::borrow::Cow;
use std::io;

/// A larger CSV file is not scanned just to learn its size before the run.
const MAX_OUTLINED_BYTES: usize = 32 << 20;
const MAX_LIST_DEPTH: usize = 20;

/// The reading half of a `Host`.
pub trait Files {
    fn read(&self, path: &str) -> io::Result<Bytes>;
    fn list(&self, path: &str) -> Option<Vec<String>>;
}

impl Files for &dyn Host {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        Host::read(*self, path)
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        Host::list(*self, path)
    }
}

/// What can be told of a file without reading its values.
pub struct Outline {
    pub data_type: DataType,
    pub dims: Option<(usize, usize)>,
    /// An estimate.
    pub nonzeros: Option<u64>,
}

fn described(path: &str, mut settings: Settings, files: &dyn Files) -> Result<Settings> {
    match files.read(&format!("{path}.mtd")) {
        Ok(bytes) => settings.complete_from(&bytes).map_err(|fault| fault.within("in its .mtd file"))?,
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
        Err(error) => return Err(fault!("its .mtd file: {error}")),
    }
    Ok(settings)
}

/// The names in a folder that SystemDS wrote, in order, without its markers and checksums.
fn members(path: &str, files: &dyn Files) -> Option<Vec<String>> {
    let mut names = files.list(path)?;
    names.retain(|name| !name.starts_with(['.', '_']) && !name.ends_with(".mtd"));
    crate::sorting::sort(&mut names);
    Some(names)
}

/// One file, or the parts into which SystemDS cuts a large one.
fn parts(path: &str, files: &dyn Files) -> Result<Vec<Bytes>> {
    let paths = members(path, files)
        .map_or(vec![path.to_string()], |names| names.iter().map(|name| format!("{path}/{name}")).collect());
    let explain = |error: io::Error| {
        if error.kind() == io::ErrorKind::NotFound { fault!("there is no such file") } else { fault!("{error}") }
    };
    paths.iter().map(|path| files.read(path).map_err(explain)).collect()
}

fn joined(parts: &[Bytes]) -> Result<Cow<'_, str>> {
    match parts {
        [only] => lines::text(only).map(Cow::from),
        _ => {
            let ended = |text: &str| {
                if text.is_empty() || text.ends_with('\n') { text.to_string() } else { format!("{text}\n") }
            };
            parts.iter().map(|part| lines::text(part).map(ended)).collect::<Result<String>>().map(Cow::from)
        }
    }
}

fn format_of(settings: &Settings, parts: &[Bytes]) -> Result<Format> {
    match settings.format()? {
        None | Some(Format::Cells) if parts.first().is_some_and(|part| market::has_banner(part)) => {
            Ok(Format::MatrixMarket)
        }
        Some(format) => Ok(format),
        None if settings.count("rows")?.is_some() => Ok(Format::Cells),
        None => Err(fault!("its format is not known")
            .hint("pass `format=\"csv\"` or another format, or keep a .mtd file beside it")),
    }
}

pub fn outline(path: &str, arguments: Settings, files: &dyn Files) -> Result<Outline> {
    let settings = described(path, arguments, files)?;
    let data_type = settings.data_type()?.unwrap_or(Kind::Matrix);
    let (mut dims, mut nonzeros) =
        (settings.count("rows")?.zip(settings.count("cols")?), settings.number("nnz")?.map(|count| count as u64));
    if settings.format()? == Some(Format::Libsvm) {
        dims = dims.map(|(rows, features)| (rows, features + 1));
    } else if dims.is_none() && matches!(data_type, Kind::Matrix | Kind::Frame) {
        let parts = parts(path, files)?;
        match format_of(&settings, &parts)? {
            Format::MatrixMarket => {
                (dims, nonzeros) =
                    market::outline(&joined(&parts)?).map(|(rows, cols, count)| (Some((rows, cols)), Some(count)))?
            }
            Format::Csv if parts.iter().map(|part| part.len()).sum::<usize>() <= MAX_OUTLINED_BYTES => {
                dims = Table::new(&joined(&parts)?, &settings)?.plausible_dims();
            }
            _ => {}
        }
    }
    Ok(Outline { data_type, dims, nonzeros })
}

/// The value, and warnings about it.
pub fn read(path: &str, arguments: Settings, files: &dyn Files) -> Result<(Value, Vec<Fault>)> {
    let mut warnings = Vec::new();
    let value = read_value(path, arguments, files, &mut warnings, 0)
        .map_err(|fault| fault.within(format_args!("cannot read {path}")))?;
    Ok((value, warnings.into_iter().map(|warning| warning.within(path)).collect()))
}

fn read_value(
    path: &str,
    arguments: Settings,
    files: &dyn Files,
    warnings: &mut Vec<Fault>,
    depth: usize,
) -> Result<Value> {
    let settings = described(path, arguments, files)?;
    let data_type = settings.data_type()?.unwrap_or(Kind::Matrix);
    if data_type == Kind::List {
        ensure!(depth < MAX_LIST_DEPTH, "lists are nested more than {MAX_LIST_DEPTH} deep");
        let mut names =
            members(path, files).ok_or_else(|| fault!("a list is stored as a folder, and there is none"))?;
        crate::sorting::sort_by_key(&mut names, |name| {
            name.split('_').next().and_then(|position| position.parse::<u32>().ok())
        });
        let mut list = List::default();
        for name in names {
            let item = read_value(&format!("{path}/{name}"), Settings::default(), files, warnings, depth + 1)
                .map_err(|fault| fault.within(&name))?;
            list.push(
                name.split_once('_')
                    .map(|(_, name)| name.to_string().into())
                    .filter(|name: &std::sync::Arc<String>| **name != "null"),
                item,
            )?;
        }
        return Ok(list.into());
    }
    let parts = parts(path, files)?;
    if data_type == Kind::Scalar {
        return read_scalar(&joined(&parts)?, &settings).map(Value::Scalar);
    }
    let (format, bytes) = (format_of(&settings, &parts)?, parts.iter().map(|part| part.as_slice()));
    Ok(match (format, data_type == Kind::Frame) {
        (Format::Binary, false) => binary::matrix::read(bytes, &settings)?.into(),
        (Format::Binary, true) => binary::frame::read(bytes, &settings)?.into(),
        (Format::Cells, false) => cells::read_matrix(&joined(&parts)?, &settings)?.into(),
        (Format::Cells, true) => cells::read_frame(&joined(&parts)?, &settings)?.into(),
        (Format::Csv, as_frame) => {
            let text = joined(&parts)?;
            let mut table = Table::new(&text, &settings)?;
            let value = if as_frame { table.frame()?.into() } else { compacted(table.matrix()?.into())?.into() };
            warnings.append(&mut table.warnings);
            value
        }
        (Format::Libsvm, false) => libsvm::read(&joined(&parts)?, &settings)?.into(),
        (Format::MatrixMarket, false) => {
            let matrix = market::read(&joined(&parts)?)?;
            settings.check_dimensions(matrix.rows(), matrix.cols())?;
            matrix.into()
        }
        _ => return Err(fault!("the format {} holds matrices, not frames", format.name())),
    })
}

fn compacted(matrix: Matrix) -> Result<Matrix> {
    let suits = Matrix::suits_sparse(matrix.rows(), matrix.cols(), matrix.count_nonzeros());
    Ok(if suits { Matrix::Sparse(matrix.sparse()?.into_owned()) } else { matrix })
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
    Scalar::from(text)
        .convert(scalar_type)
        .map_err(|_| fault!("{} is not a number", lines::shown(text)).hint("pass `value_type=\"string\"`"))
}
