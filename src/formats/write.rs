//! Turns a value into files: its data, and the `.mtd` file that describes it.

use super::{Format, Settings, binary, cells, csv, libsvm, market};
use crate::data::{Frame, Matrix, Result, ScalarType, Value, ensure, fault};

type File = (String, Vec<u8>);

pub fn write(value: &Value, path: &str, arguments: &Settings) -> Result<Vec<File>> {
    let mut files = Vec::new();
    add_files(value, path, arguments, &mut files).map_err(|fault| fault.within(format_args!("cannot write {path}")))?;
    Ok(files)
}

fn add_files(value: &Value, path: &str, arguments: &Settings, files: &mut Vec<File>) -> Result<()> {
    let (mut format, mut metadata) = (arguments.format()?.unwrap_or(Format::Cells), Settings::default());
    let (separator, header) = (arguments.text("sep").unwrap_or(",".into()), arguments.flag("header").unwrap_or(false));
    let data = match value {
        Value::Unset | Value::Pending(_) => None,
        Value::Scalar(scalar) => {
            format = Format::Cells;
            metadata.set(
                "value_type",
                if scalar.scalar_type() == ScalarType::Integer {
                    "int".into()
                } else {
                    scalar.scalar_type().to_string()
                },
            );
            Some(scalar.to_string().into_bytes())
        }
        Value::List(list) => {
            for (position, item) in list.items().iter().enumerate() {
                let name = list.names().map_or("null", |names| &names[position]);
                add_files(item, &format!("{path}/{position}_{name}"), arguments, files)?;
            }
            metadata.set("rows", list.items().len());
            metadata.set("cols", 1);
            None
        }
        Value::Matrix(matrix) => {
            describe_matrix(matrix, format, &mut metadata);
            Some(match format {
                Format::Csv => {
                    csv::write_matrix(matrix, &separator, header, arguments.flag("sparse").unwrap_or(false))?.into()
                }
                Format::Cells => cells::write_matrix(matrix).into(),
                Format::MatrixMarket => market::write(matrix).into(),
                Format::Libsvm => libsvm::write(matrix, arguments)?.into(),
                Format::Binary => binary::matrix::write(matrix)?,
            })
        }
        Value::Frame(frame) => {
            describe_frame(frame, &mut metadata);
            Some(match format {
                Format::Csv => csv::write_frame(frame, &separator, header).into(),
                Format::Cells => cells::write_frame(frame)?.into(),
                Format::Binary => binary::frame::write(frame)?,
                _ => return Err(fault!("the format {} holds matrices, not frames", format.name())),
            })
        }
    };
    match format {
        Format::Csv => {
            ensure!(
                !separator.is_empty() && !separator.contains(['"', '\n', '\r']),
                "{separator:?} cannot separate fields"
            );
            metadata.set("sep", separator);
            metadata.set("header", header);
        }
        Format::Libsvm => {
            let (between, within) = libsvm::separators(arguments)?;
            metadata.set("sep", between);
            metadata.set("indSep", within);
        }
        _ => {}
    }
    arguments.text("description").into_iter().for_each(|text| metadata.set("description", text));
    metadata.set("data_type", value.kind().map(|kind| kind.to_string()));
    metadata.set("format", format.name());
    files.extend(data.map(|bytes| (path.to_string(), bytes)));
    files.push((format!("{path}.mtd"), metadata.to_json()));
    Ok(())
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
