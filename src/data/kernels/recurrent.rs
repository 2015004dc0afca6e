//! A long short-term memory layer and its gradient.
//!
//! A row of the inputs is one sequence, step after step. The weights have a row for each feature
//! and each unit, and four groups of columns: the input, forget and output gates, and the candidate.

use super::elementary::{exp, tanh};
use super::product;
use super::summation::add_scaled;
use crate::data::{Dense, Result};

pub struct Lstm<'a> {
    pub inputs: &'a Dense,
    pub weights: &'a Dense,
    pub bias: &'a Dense,
    pub first_output: &'a Dense,
    pub first_state: &'a Dense,
    /// Whether the result holds every step's output, or only the last.
    pub sequences: bool,
}

/// What the forward pass keeps for the backward one, with a row for each step.
pub struct History<'a> {
    pub outputs: &'a Dense,
    pub states: &'a Dense,
    pub gates: &'a Dense,
}

impl Lstm<'_> {
    /// `(sequences, units, features, steps)`
    fn sizes(&self) -> (usize, usize, usize, usize) {
        let units = self.first_output.cols();
        let features = self.weights.rows() - units;
        (self.inputs.rows(), units, features, self.inputs.cols() / features)
    }

    /// A step's inputs beside the outputs of the step before.
    fn step_inputs(&self, step: usize, outputs: &Dense) -> Result<Dense> {
        let (count, units, features, _) = self.sizes();
        let previous = before(step, outputs, self.first_output);
        Dense::from_rows(count, features + units, |row, out| {
            out[..features].copy_from_slice(&self.inputs.row(row)[step * features..][..features]);
            out[features..].copy_from_slice(&previous[row * units..][..units]);
        })
    }

    /// `[result, last state, outputs, states, gates]`
    pub fn forward(&self) -> Result<[Dense; 5]> {
        let (count, units, _, steps) = self.sizes();
        let (mut outputs, mut states) = (Dense::zeros(steps, count * units)?, Dense::zeros(steps, count * units)?);
        let mut all_gates = Dense::zeros(steps, count * 4 * units)?;
        for step in 0..steps {
            let mut gates = product::dense(self.step_inputs(step, &outputs)?.view(), self.weights.view())?;
            for row in 0..count {
                let gates = gates.row_mut(row);
                add_scaled(gates, 1.0, self.bias.cells());
                gates[..3 * units].iter_mut().for_each(|gate| *gate = 1.0 / (1.0 + exp(-*gate)));
                gates[3 * units..].iter_mut().for_each(|gate| *gate = tanh(*gate));
                for (unit, at) in (row * units..(row + 1) * units).enumerate() {
                    let [input, forget, output, candidate] = [0, 1, 2, 3].map(|group| gates[group * units + unit]);
                    let state = forget * before(step, &states, self.first_state)[at] + input * candidate;
                    (states.row_mut(step)[at], outputs.row_mut(step)[at]) = (state, output * tanh(state));
                }
            }
            all_gates.row_mut(step).copy_from_slice(gates.cells());
        }
        let last = |history, first| Dense::new(count, units, before(steps, history, first).to_vec());
        let result = match self.sequences {
            true => {
                Dense::from_fn(count, steps * units, |row, col| outputs.get(col / units, row * units + col % units))?
            }
            false => last(&outputs, self.first_output),
        };
        Ok([result, last(&states, self.first_state), outputs, states, all_gates])
    }

    /// The gradients of `[inputs, weights, bias, first output, first state]`.
    pub fn backward(&self, of_result: &Dense, of_last_state: &Dense, history: History<'_>) -> Result<[Dense; 5]> {
        let (count, units, features, steps) = self.sizes();
        let mut of_inputs = Dense::zeros(count, self.inputs.cols())?;
        let (mut of_weights, mut of_bias) = (Dense::zeros(features + units, 4 * units)?, Dense::zeros(1, 4 * units)?);
        let mut of_output = if self.sequences { Dense::zeros(count, units)? } else { of_result.try_clone()? };
        let mut of_state = of_last_state.try_clone()?;
        for step in (0..steps).rev() {
            let mut of_gates = Dense::zeros(count, 4 * units)?;
            for row in 0..count {
                if self.sequences {
                    add_scaled(of_output.row_mut(row), 1.0, &of_result.row(row)[step * units..][..units]);
                }
                let gates = &history.gates.row(step)[row * 4 * units..];
                for (unit, at) in (row * units..(row + 1) * units).enumerate() {
                    let [input, forget, output, candidate] = [0, 1, 2, 3].map(|group| gates[group * units + unit]);
                    let (squashed, from_output) = (tanh(history.states.get(step, at)), of_output.cells()[at]);
                    let total = of_state.cells()[at] + output * (1.0 - squashed * squashed) * from_output;
                    let gradients = [
                        input * (1.0 - input) * candidate * total,
                        forget * (1.0 - forget) * before(step, history.states, self.first_state)[at] * total,
                        output * (1.0 - output) * squashed * from_output,
                        (1.0 - candidate * candidate) * input * total,
                    ];
                    (0..4).for_each(|group| of_gates.row_mut(row)[group * units + unit] = gradients[group]);
                    of_state.cells_mut()[at] = forget * total;
                }
                add_scaled(of_bias.cells_mut(), 1.0, of_gates.row(row));
            }
            let inputs = self.step_inputs(step, history.outputs)?;
            add_scaled(
                of_weights.cells_mut(),
                1.0,
                product::dense(inputs.view().transpose(), of_gates.view())?.cells(),
            );
            let of_both = product::dense(of_gates.view(), self.weights.view().transpose())?;
            for row in 0..count {
                of_inputs.row_mut(row)[step * features..][..features].copy_from_slice(&of_both.row(row)[..features]);
                of_output.row_mut(row).copy_from_slice(&of_both.row(row)[features..]);
            }
        }
        Ok([of_inputs, of_weights, of_bias, of_output, of_state])
    }
}

fn before<'a>(step: usize, history: &'a Dense, first: &'a Dense) -> &'a [f64] {
    step.checked_sub(1).map_or(first.cells(), |step| history.row(step))
}
