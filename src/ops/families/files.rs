//! `read` and `write`.

use super::prelude::*;
use crate::formats::{self, Settings};
use crate::ops::Primitive;

pub fn define(all: &mut Registry) {
    all.define(
        "read(iofilename: scalar, format?: scalar, data_type?: scalar, value_type?: scalar, rows?: scalar, cols?: scalar, header?: scalar, sep?: scalar, \
         fill?: scalar, default?: scalar, naStrings?: scalar|list, schema?: scalar|list, indSep?: scalar, rows_in_block?: scalar, cols_in_block?: scalar, \
         nnz?: scalar, dec?: scalar, skip?: scalar)",
        "Reads a matrix, frame, scalar or list in the format csv, text, mm, libsvm or binary. What the arguments leave open comes from \
         the file's `.mtd` file, or else from the file itself. In CSV, `dec=\",\"` reads decimal commas and `skip=` passes over lines \
         above the table; SystemDS has neither.",
    )
    .alias("readMM")
    .by_name(true)
    .shape_all(|inputs| {
        check_path(inputs[0])?;
        Ok(known_settings("read", inputs, 1)?.data_type()?.map_or(Info::Any, Info::of_kind))
    })
    .cost(|_, result| Some(Rate::Text.times(result.stored_cells()?)))
    .eval_all_with(Effect::Reads, |context, arguments| {
        let path = arguments[0].text()?;
        let reading = formats::read(&path, read_settings(arguments)?, context.files())?;
        context.remark_on(&path, reading.remarks);
        Ok(reading.value)
    });

    all.define(
        "write(value: any, iofilename: scalar, format: scalar = \"text\", header: scalar = FALSE, sep?: scalar, sparse: scalar = FALSE, indSep?: scalar, \
         description?: scalar, rows_in_block?: scalar, cols_in_block?: scalar, data_type?: scalar, value_type?: scalar, rows?: scalar, cols?: scalar, \
         nnz?: scalar, fill?: scalar, default?: scalar) -> ()",
        "Writes a value and its `.mtd` file. In CSV, `sparse` leaves zeros empty. The arguments after `description` are accepted as \
         SystemDS accepts them, and change nothing.",
    )
    .shape_all(|inputs| {
        check_path(inputs[1])?;
        known_settings("write", inputs, 2).map(|_| Info::Absent)
    })
    .cost_per_cell(Rate::Text)
    .eval_all_with(Effect::Writes, |context, arguments| {
        let path = arguments[1].text()?;
        let settings = settings(crate::ops::get("write"), arguments, 2)?;
        context.remark_on(&path, formats::unused_in_writing(&arguments[0], &settings)?);
        context.write(formats::write(&arguments[0], &path, &settings)?);
        Ok(Value::Unset)
    });
}

fn check_path(path: &Info) -> Result<()> {
    if path.text().is_some_and(|path| path.trim().is_empty()) {
        let hint = "name a file, or take it from an argument such as `$X`; SystemML's MLContext, which passed values this way, is not here";
        return Err(fault!("the path is empty").hint(hint));
    }
    Ok(())
}

/// From the arguments of a `read`.
pub fn read_settings(arguments: &[Value]) -> Result<Settings> {
    settings(crate::ops::get("read"), arguments, 1)
}

/// From those arguments that are constants.
fn known_settings(primitive: &str, inputs: &[&Info], first: usize) -> Result<Settings> {
    let known = |input: &&Info| input.constant().cloned().map_or(Value::Unset, Value::Scalar);
    settings(crate::ops::get(primitive), &inputs.iter().map(known).collect::<Vec<_>>(), first)
}

fn settings(primitive: &Primitive, arguments: &[Value], first: usize) -> Result<Settings> {
    let mut settings = Settings::default();
    for (parameter, argument) in primitive.parameters.iter().zip(arguments).skip(first) {
        match argument {
            Value::Unset => {}
            Value::List(list) => settings.set(
                parameter.name,
                list.items().iter().map(|item| Ok(item.text()?.to_string())).collect::<Result<Vec<_>>>()?,
            ),
            _ => settings.set_scalar(parameter.name, argument.scalar()?),
        }
    }
    settings.check_types()?;
    Ok(settings)
}
