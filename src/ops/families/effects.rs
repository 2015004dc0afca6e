//! Printing, stopping and the clock.

use super::prelude::*;
use crate::data::Fault;
use crate::data::text::{Layout, printf};
use crate::ops::{Context, Work};

const MAX_DECIMALS: usize = 400;

pub fn define(all: &mut Registry) {
    all.define(
        "print(value: any, ...arguments: scalar) -> ()",
        "Prints a value and a line break. With further arguments, the first is a format, as in `print(\"%.2f\", x)`.",
    )
    .shape_all(|inputs| {
        let is_format = inputs[0].kind().is_none()
            || inputs[0].is_scalar()
                && inputs[0].scalar_type().is_none_or(|known| known == crate::data::ScalarType::Text);
        if inputs.len() > 1 && !is_format {
            return Err(
                fault!("with several arguments, the first must be a format string").hint("join values with `+`")
            );
        }
        Ok(Info::Absent)
    })
    .cost(showing)
    .eval_all_with(Effect::Prints, |context, arguments| {
        let text = match &*arguments {
            [only] => show(context, only, &Layout::DEFAULT, [true; 2])?,
            _ => printf(
                &arguments[0].text()?,
                &arguments[1..].iter().map(|value| value.scalar().cloned()).collect::<Result<Vec<_>>>()?,
            )?,
        };
        context.print(text + "\n");
        Ok(Value::Unset)
    });

    all.define(
        "toString(target: any, rows?: scalar, cols?: scalar, decimal: scalar = 3, sparse: scalar = FALSE, sep: scalar = \" \", linesep: scalar = \"\\n\")",
        "A value as text: at most 100 rows and columns, unless `rows` and `cols` say otherwise. With `sparse`, a line for each non-zero cell.",
    )
    .gives(Info::TEXT)
    .cost(showing)
    .eval_with(Effect::None, |context, [target, rows, cols, decimals, sparse, separator, line_separator]| {
        let limit = |stated: &Value| Result::Ok(stated.optional(Value::integer)?.map(|limit| usize::try_from(limit).unwrap_or(usize::MAX)));
        let (rows, cols, separators) = (limit(&rows)?, limit(&cols)?, (separator.text()?, line_separator.text()?));
        let layout = Layout {
            rows: rows.unwrap_or(Layout::DEFAULT.rows),
            cols: cols.unwrap_or(Layout::DEFAULT.cols),
            decimals: decimals.size()?.min(MAX_DECIMALS),
            sparse: sparse.boolean()?,
            separator: &separators.0,
            line_separator: &separators.1,
        };
        show(context, &target, &layout, [rows.is_none(), cols.is_none()])
    });

    all.define("stop(message: scalar) -> ()", "Ends the script with an error.")
        .gives(Info::Absent)
        .eval_with(Effect::Stops, |_, [message]| Err::<Value, _>(Fault::new(message.text()?.as_str())));

    all.define("assert(condition: scalar) -> ()", "Ends the script with an error unless the condition holds.")
        .gives(Info::Absent)
        .eval_with(Effect::Stops, |_, [condition]| {
            ensure!(condition.boolean()?, "this assertion does not hold");
            Ok(Value::Unset)
        });

    all.define("time()", "Nanoseconds since some fixed moment.")
        .gives(Info::INTEGER)
        .eval_with(Effect::Clock, |context, []| Ok(context.now() as i64));
}

fn showing(inputs: &[&Info], _: &Info) -> Option<Work> {
    Some(Rate::Text.times(inputs[0].stored_cells()?.min(10_000.0)))
}

/// Warns where a limit that the script did not choose hides cells.
fn show(context: &dyn Context, value: &Value, layout: &Layout<'_>, default_limits: [bool; 2]) -> Result<String> {
    if let Some(shape) = first_cut(value, layout, default_limits) {
        let warning = fault!("only the first {} rows and columns of {shape} are shown", Layout::DEFAULT.rows);
        context.warn(warning.hint("to see more, pass `rows=` and `cols=` to `toString`"));
    }
    layout.show(value)
}

/// The size of the first matrix or frame that is cut, inside lists too.
fn first_cut(value: &Value, layout: &Layout<'_>, default_limits: [bool; 2]) -> Option<Shape> {
    if let Value::List(list) = value {
        return list.items().iter().find_map(|item| first_cut(item, layout, default_limits));
    }
    let (Info::Matrix(shape) | Info::Frame(shape)) = Info::of(value) else { return None };
    let loses_rows = default_limits[0] && shape.rows > Some(layout.rows as u64);
    let loses_cols = default_limits[1] && shape.cols > Some(layout.cols as u64);
    (loses_rows || loses_cols).then_some(shape)
}
