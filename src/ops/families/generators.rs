//! Matrices from nothing: filled, counted or drawn at random.

use super::prelude::*;
use crate::data::kernels::random::{self, Law};
use crate::data::kernels::reorganize;
use crate::data::text::counted;
use crate::data::{MAX_DIMENSION, ScalarType};
use crate::ops::Context;
use std::sync::Arc;

pub fn define(all: &mut Registry) {
    all.define(
        "matrix(data: scalar|matrix|list, rows: scalar, cols: scalar, byrow: scalar = TRUE, dimnames?: any)",
        "A matrix filled with one number, with the numbers in a string or a list, or with another matrix's cells. \
         With `byrow=FALSE`, that matrix is read and the new one filled column by column.",
    )
    .fails(Fails::OnSizes)
    .shape(|[data, rows, cols, _, _]| {
        let shape = Shape::new(rows.size("`rows`")?, cols.size("`cols`")?);
        if data.is_matrix() && unify(data.shape().cells(), shape.cells()).is_none() {
            return Err(fault!("the cells of {} do not fill {shape}", data.describe()));
        }
        let all_zero = data.scalar_type() != Some(ScalarType::Text) && data.double() == Some(0.0);
        Ok(shape.with_nonzeros(if all_zero { Some(0) } else { data.shape().nonzeros }))
    })
    .eval(|[data, rows, cols, by_row, _]| fill(data, rows.size()?, cols.size()?, by_row.boolean()?));

    all.define(
        "seq(from: scalar, to: scalar, incr?: scalar)",
        "A column that counts from `from` to `to`, by 1 or -1 unless a step is given.",
    )
    .fails(Fails::OnSizes)
    .shape(|[from, to, step]| {
        let step = if step.is_given() { step.double() } else { Some(1.0) };
        let known = from.double().zip(to.double()).zip(step);
        Ok(Shape::column(known.map(|((from, to), step)| sequence(from, to, step)).transpose()?.map(|(count, _)| count)))
    })
    .eval(|[from, to, step]| {
        let from = from.double()?;
        let (count, step) = sequence(from, to.double()?, step.optional(Value::double)?.unwrap_or(1.0))?;
        Dense::from_fn(count as usize, 1, |row, _| from + row as f64 * step + 0.0)
    });

    all.define(
        "rand(rows: scalar = 1, cols: scalar = 1, min: scalar = 0, max: scalar = 1, sparsity: scalar = 1, seed: scalar = -1, pdf: scalar = \"uniform\", lambda: scalar = 1)",
        "Random cells: \"uniform\" between `min` and `max`, \"normal\", or \"poisson\" with mean `lambda`. \
         `sparsity` is the share that is not zero. A seed gives the numbers that SystemDS gives.",
    )
    .alias("Rand")
    .shape(|[rows, cols, _, _, sparsity, _, pdf, _]| {
        let density = sparsity.double().unwrap_or(1.0);
        ensure!((0.0..=1.0).contains(&density), "`sparsity` must be between 0 and 1, not {density}");
        pdf.text().map(|name| law(name, 0.0, 1.0, 1.0)).transpose()?;
        Ok(Shape::new(rows.size("`rows`")?, cols.size("`cols`")?).with_density(density))
    })
    .cost(|inputs, result| {
        let (draws, bands) = (result.stored_cells()? * if inputs[6].text() == Some("uniform") { 1.0 } else { 5.0 }, result.rows()?.div_ceil(1000));
        let placing = if result.shape().is_sparse() { 20.0 } else { 1.3 };
        Some(Rate::Random.times(placing * draws).in_parts(bands as f64))
    })
    .eval_with(Effect::Random, |context, [rows, cols, min, max, sparsity, seed, pdf, lambda]| {
        let law = law(&pdf.text()?, min.double()?, max.double()?, lambda.double()?)?;
        random::matrix(rows.size()?, cols.size()?, law, sparsity.double()?, seed_or_fresh(&seed, context)?)
    });

    all.define(
        "sample(range: scalar, size: scalar, replace: scalar = FALSE, seed: scalar = -1)",
        "A column of `size` random whole numbers from 1 to `range`. A number as the third and last argument is the seed.",
    )
    .by_name(false)
    .shape(|[_, size, _, _]| Ok(Shape::column(size.size("`size`")?)))
    .cost_per_cell(Rate::Random)
    .eval_with(Effect::Random, |context, [range, size, replace, seed]| {
        let third_is_seed = seed.integer()? == -1 && replace.scalar()?.scalar_type() != ScalarType::Boolean;
        let (replace, seed) = if third_is_seed { (false, replace) } else { (replace.boolean()?, seed) };
        let (range, size) = (range.integer()?, size.size()?);
        ensure!(range >= 1, "`range` must be at least 1, not {range}");
        ensure!(replace || size as i64 <= range, "{size} different values cannot be drawn from {range}: pass `TRUE` to allow repeats");
        ensure!(replace || range <= MAX_DIMENSION as i64, "without replacement, `range` may be at most {MAX_DIMENSION}");
        random::sample(range as u64, size, replace, seed_or_fresh(&seed, context)?)
    });
}

fn seed_or_fresh(seed: &Value, context: &dyn Context) -> Result<i64> {
    seed.integer().map(|seed| if seed == -1 { context.fresh_seed() } else { seed })
}

fn law(name: &str, min: f64, max: f64, mean: f64) -> Result<Law> {
    match name.to_lowercase().as_str() {
        "uniform" => Ok(Law::Uniform { min, max }),
        "normal" => Ok(Law::Normal),
        "poisson" if mean > 0.0 && mean < 1e15 => Ok(Law::Poisson { mean }),
        "poisson" => Err(fault!("`lambda` must be above 0 and below 1e15, not {mean}")),
        _ => Err(fault!("`pdf` must be \"uniform\", \"normal\" or \"poisson\", not {name:?}")),
    }
}

/// The number of values, and the step between them.
fn sequence(from: f64, to: f64, step: f64) -> Result<(u64, f64)> {
    ensure!([from, to, step].iter().all(|value| value.is_finite()), "the bounds and the step must be finite");
    let step = if step == 1.0 && from > to { -1.0 } else { step };
    ensure!(
        from == to || step != 0.0 && (step > 0.0) == (to > from),
        "a step of {step} never gets from {from} to {to}"
    );
    Ok((super::super::step_count(from, to, step), step))
}

fn fill(data: Value, rows: usize, cols: usize, by_row: bool) -> Result<Matrix> {
    let cells: Vec<f64> = match &data {
        Value::Matrix(_) => return reorganize::reshape(data.into_matrix()?, rows, cols, by_row),
        Value::Scalar(Scalar::Text(text)) if data.double().is_err() => {
            text.split_whitespace().map(|word| Ok(Scalar::from(word).to_double()? + 0.0)).collect::<Result<_>>()?
        }
        Value::List(list) => {
            let cells = |item: &Value| {
                item.dense()
                    .map(|matrix| matrix.cells().to_vec())
                    .or_else(|_| item.double().map(|cell| vec![cell + 0.0]))
            };
            list.items().iter().map(cells).collect::<Result<Vec<_>>>()?.concat()
        }
        _ => return Matrix::filled(rows, cols, data.double()?),
    };
    ensure!(
        cells.len() as u64 == rows as u64 * cols as u64,
        "{} cannot fill {rows} x {cols}",
        counted(cells.len(), "number")
    );
    reorganize::reshape(Arc::new(Dense::column(cells).into()), rows, cols, by_row || matches!(data, Value::Scalar(_)))
}
