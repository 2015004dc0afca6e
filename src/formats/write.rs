//! Turns a value into files: its data, and the `.mtd` file that describes it.

use super::{Format, Remarks, Settings, Written, binary, cells, csv, libsvm, market};
use crate::data::{Frame, Kind, Matrix, Result, Scalar, Value, ensure, fault};
use crate::host::{File, local_path};

pub fn write(value: &Value, path: &str, arguments: &Settings) -> Result<Written> {
    let local = local_path(path);
    let mut data = Vec::new();
    let metadata = add_data(value, local, arguments, &mut data).and_then(|()| describe(value, arguments));
    let metadata = metadata.map_err(|fault| fault.within(format_args!("cannot write {path}")))?;
    Ok(Written { path: local.to_string(), data, metadata: metadata.to_json().into() })
}

/// Warns of arguments that cannot have the effect that the script expects of them.
pub fn unused_in_writing(value: &Value, arguments: &Settings) -> Result<Remarks> {
    let format = format_for(value, arguments)?;
    let mut unused = Vec::new();
    if arguments.has("sep") && !matches!(format, Format::Csv | Format::Libsvm) {
        unused.push("`sep`");
    }
    if arguments.flag("header")? == Some(true) && format != Format::Csv {
        unused.push("`header`");
    }

    let mut remarks = Remarks::default();
    if !unused.is_empty() {
        let warning = fault!("the format {} has no use for {}", format.name(), unused.join(" or "));
        remarks.warnings.push(warning.hint("to write a table, pass `format=\"csv\"`"));
    }
    if let (Some(stated), Some(actual)) = (arguments.data_type()?, value.kind())
        && stated != actual
    {
        remarks.warnings.push(fault!("a {actual} is written, though `data_type` says {stated}"));
    }
    Ok(remarks)
}

fn format_for(value: &Value, arguments: &Settings) -> Result<Format> {
    Ok(arguments.format()?.filter(|_| value.kind() != Some(Kind::Scalar)).unwrap_or(Format::Cells))
}

fn add_data(value: &Value, path: &str, arguments: &Settings, files: &mut Vec<File>) -> Result<()> {
    let Value::List(list) = value else {
        files.push((path.to_string(), bytes_of(value, arguments)?.into()));
        return Ok(());
    };
    for (position, item) in list.items().iter().enumerate() {
        let name = list.names().map_or("null", |names| &names[position]);
        ensure!(!name.contains(['/', '\\']), "{name:?} cannot be the name of a file");
        let item_path = format!("{path}/{position}_{name}");
        add_data(item, &item_path, arguments, files)?;
        files.push((format!("{item_path}.mtd"), describe(item, arguments)?.to_json().into()));
    }
    Ok(())
}

/// Of anything but a list.
pub(super) fn bytes_of(value: &Value, arguments: &Settings) -> Result<Vec<u8>> {
    let format = format_for(value, arguments)?;
    let separator = || arguments.separator().map(|separator| separator.unwrap_or(",".into()));
    let header = arguments.flag("header")?.unwrap_or(false);
    Ok(match (value, format) {
        (Value::Scalar(Scalar::Boolean(flag)), _) => flag.to_string().into(),
        (Value::Matrix(matrix), Format::Csv) => {
            csv::write_matrix(matrix, &separator()?, header, arguments.flag("sparse")?.unwrap_or(false))?.into()
        }
        (Value::Matrix(matrix), Format::Cells) => cells::write_matrix(matrix).into(),
        (Value::Matrix(matrix), Format::MatrixMarket) => market::write(matrix).into(),
        (Value::Matrix(matrix), Format::Libsvm) => libsvm::write(matrix, arguments)?.into(),
        (Value::Matrix(matrix), Format::Binary) => binary::matrix::write(matrix)?,
        (Value::Frame(frame), Format::Csv) => csv::write_frame(frame, &separator()?, header).into(),
        (Value::Frame(frame), Format::Cells) => cells::write_frame(frame)?.into(),
        (Value::Frame(frame), Format::Binary) => binary::frame::write(frame)?,
        (Value::Frame(_), _) => return Err(fault!("the format {} holds matrices, not frames", format.name())),
        _ => value.scalar()?.to_string().into(),
    })
}

/// What the value's `.mtd` file says.
pub(super) fn describe(value: &Value, arguments: &Settings) -> Result<Settings> {
    let format = format_for(value, arguments)?;
    let mut metadata = Settings::default();
    match value {
        Value::Unset | Value::Pending(_) => {}
        Value::Scalar(Scalar::Integer(_)) => metadata.set("value_type", "int"),
        Value::Scalar(scalar) => metadata.set("value_type", scalar.scalar_type().to_string()),
        Value::List(list) => {
            metadata.set("rows", list.items().len());
            metadata.set("cols", 1);
        }
        Value::Matrix(matrix) => describe_matrix(matrix, format, &mut metadata),
        Value::Frame(frame) => describe_frame(frame, &mut metadata),
    }
    match format {
        Format::Csv => {
            metadata.set("sep", arguments.separator()?.unwrap_or(",".into()));
            metadata.set("header", arguments.flag("header")?.unwrap_or(false));
        }
        Format::Libsvm => {
            let (between, within) = libsvm::separators(arguments)?;
            metadata.set("sep", between);
            metadata.set("indSep", within);
        }
        _ => {}
    }
    if let Some(text) = arguments.text("description") {
        metadata.set("description", text);
    }
    metadata.set("data_type", value.kind().map(|kind| kind.to_string()));
    metadata.set("format", format.name());
    Ok(metadata)
}

fn describe_matrix(matrix: &Matrix, format: Format, metadata: &mut Settings) {
    metadata.set("value_type", "double");
    metadata.set("rows", matrix.rows());
    // On reading LIBSVM, `cols` counts the features alone.
    metadata.set("cols", matrix.cols().saturating_sub(usize::from(format == Format::Libsvm)));
    metadata.set("nnz", matrix.count_nonzeros());
    if format == Format::Binary {
        ["rows_in_block", "cols_in_block"].into_iter().for_each(|key| metadata.set(key, binary::matrix::BLOCK));
    }
}

fn describe_frame(frame: &Frame, metadata: &mut Settings) {
    metadata.set("rows", frame.rows());
    metadata.set("cols", frame.cols());
    metadata.set(
        "schema",
        frame.columns().iter().map(|column| format!("{},", column.cell_type.name())).collect::<String>(),
    );
}
