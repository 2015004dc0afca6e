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
         the file's `.mtd` file. In CSV, `dec=\",\"` reads decimal commas and `skip=` passes over lines above the table; SystemDS has neither.",
    )
    .by_name(true)
    .shape_all(|inputs| {
        let mut settings = Settings::default();
        [("format", inputs[1]), ("data_type", inputs[2])].iter().filter_map(|(key, input)| Some((key, input.text()?))).for_each(|(key, text)| settings.set(key, text));
        settings.format()?;
        Ok(settings.data_type()?.map_or(Info::Any, Info::of_kind))
    })
    .cost(|_, result| Some(Rate::Text.times(result.stored_cells()?)))
    .eval_all_with(Effect::Reads, |context, arguments| {
        let (value, warnings) = formats::read(&arguments[0].text()?, read_settings(arguments)?, context.files())?;
        warnings.into_iter().for_each(|warning| context.warn(warning));
        Ok(value)
    });

    all.define(
        "write(value: any, iofilename: scalar, format: scalar = \"text\", header: scalar = FALSE, sep?: scalar, sparse: scalar = FALSE, indSep?: scalar, \
         description?: scalar, rows_in_block?: scalar, cols_in_block?: scalar) -> ()",
        "Writes a value and its `.mtd` file. In CSV, `sparse` leaves zeros empty.",
    )
    .shape_all(|inputs| inputs[2].text().map(formats::Format::parse).transpose().map(|_| Info::Absent))
    .cost_per_cell(Rate::Text)
    .eval_all_with(Effect::Writes, |context, arguments| {
        let settings = settings(crate::ops::get("write"), arguments, 2)?;
        formats::write(&arguments[0], &arguments[1].text()?, &settings)?.into_iter().for_each(|(path, bytes)| context.write(path, bytes));
        Ok(Value::Unset)
    });
}

/// From the arguments of a `read`.
pub fn read_settings(arguments: &[Value]) -> Result<Settings> {
    settings(crate::ops::get("read"), arguments, 1)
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
            _ => settings.set(parameter.name, argument.text()?.as_str()),
        }
    }
    Ok(settings)
}
