//! The long short-term memory layer.

use crate::data::kernels::recurrent::{History, Lstm};
use crate::ops::Work;
use crate::ops::families::prelude::*;

pub fn define(all: &mut Registry) {
    all.define(
        "lstm(X: matrix, W: matrix, b: matrix, out0: matrix, c0: matrix, return_sequences: scalar) -> (out, c, cache_out, cache_c, cache_ifog)",
        "An LSTM layer over each row of `X`, a sequence of steps. `W` has a row for each feature and each unit, and four columns for each unit.",
    )
    .shape_all(|inputs| forward_shapes(inputs).map(Info::matrices))
    .cost(|inputs, _| stepping(inputs, 2.0))
    .eval_all(|arguments| with_layer(arguments, |layer| layer.forward()));

    all.define(
        "lstm_backward(X: matrix, W: matrix, b: matrix, out0: matrix, c0: matrix, given_sequences: scalar, dout: matrix, dc: matrix, cache_out?: matrix, cache_c?: matrix, cache_ifog?: matrix) -> (dX, dW, db, dout0, dc0)",
        "The gradients of `lstm`. Without the caches, it runs the layer again.",
    )
    .shape_all(|inputs| {
        let expected = forward_shapes(inputs)?.into_iter().zip(["`dout`", "`dc`", "`cache_out`", "`cache_c`", "`cache_ifog`"]);
        inputs[6..].iter().zip(expected).try_for_each(|(input, (shape, name))| input.shape().require(shape, name).map(drop))?;
        Ok(Info::matrices([0, 1, 2, 3, 4].map(|at| inputs[at].shape().dims())))
    })
    .cost(|inputs, _| stepping(inputs, 4.0))
    .eval_all(|arguments| {
        with_layer(arguments, |layer| {
            let caches = match arguments[8..].iter().map(Value::dense).collect::<Result<Vec<_>>>() {
                Ok(given) => given,
                Err(_) => layer.forward()?.into_iter().skip(2).map(std::borrow::Cow::Owned).collect(),
            };
            layer.backward(&*arguments[6].dense()?, &*arguments[7].dense()?, History { outputs: &caches[0], states: &caches[1], gates: &caches[2] })
        })
    });
}

fn with_layer(arguments: &[Value], run: impl FnOnce(Lstm<'_>) -> Result<[Dense; 5]>) -> Result<Value> {
    let all = arguments[..5].iter().map(Value::dense).collect::<Result<Vec<_>>>()?;
    let sequences = arguments[5].boolean()?;
    run(Lstm {
        inputs: &all[0],
        weights: &all[1],
        bias: &all[2],
        first_output: &all[3],
        first_state: &all[4],
        sequences,
    })
    .map(Value::from)
}

fn step_count(inputs: &[&Info]) -> Result<Dim> {
    let Some((weight_rows, units)) = inputs[1].rows().zip(inputs[3].cols()) else { return Ok(None) };
    ensure!(
        weight_rows > units,
        "`W` needs a row for each feature and each of the {units} units, but has {weight_rows}"
    );
    let (features, cols) = (weight_rows - units, inputs[0].cols());
    ensure!(
        cols.is_none_or(|cols| cols.is_multiple_of(features)),
        "the columns of `X` are not a whole number of steps of {features} features"
    );
    Ok(cols.map(|cols| cols / features))
}

fn forward_shapes(inputs: &[&Info]) -> Result<[Shape; 5]> {
    let state = inputs[3].shape().require(Shape::new(inputs[0].rows(), None), "`out0`")?;
    let state = inputs[4].shape().require(state, "`c0`")?;
    let (gates, steps) = (times(state.cols, Some(4)), step_count(inputs)?);
    inputs[1].shape().require(Shape::new(None, gates), "`W`")?;
    inputs[2].shape().require(Shape::row(gates), "`b`")?;
    let cols = inputs[5].boolean().and_then(|sequences| if sequences { times(steps, state.cols) } else { state.cols });
    let (history, gate_history) = (Shape::new(steps, state.cells()), Shape::new(steps, times(state.rows, gates)));
    gate_history.within_limits().map(|()| [Shape::new(state.rows, cols), state, history, history, gate_history])
}

fn stepping(inputs: &[&Info], operations_per_weight: f64) -> Option<Work> {
    let uses = times(inputs[0].rows(), step_count(inputs).ok()?)? as f64;
    Some(Rate::Product.times(operations_per_weight * uses * inputs[1].shape().cells()? as f64))
}
