//! Fourier transforms.

use super::prelude::*;
use crate::data::kernels::fourier::{self, Direction};
use crate::ops::Work;

#[rustfmt::skip]
const TRANSFORMS: [(&str, &str, Direction, bool); 4] = [
    ("fft(re: matrix, im?: matrix) -> (re, im)", "The two-dimensional Fourier transform.", Direction::Forward, true),
    ("ifft(re: matrix, im?: matrix) -> (re, im)", "The inverse of `fft`.", Direction::Inverse, true),
    ("fft_linearized(re: matrix, im?: matrix) -> (re, im)", "The Fourier transform of each row.", Direction::Forward, false),
    ("ifft_linearized(re: matrix, im?: matrix) -> (re, im)", "The inverse of `fft_linearized`.", Direction::Inverse, false),
];

pub fn define(all: &mut Registry) {
    for (signature, doc, direction, plane) in TRANSFORMS {
        all.define(signature, format!("{doc} Lengths must be powers of two."))
            .shape(move |[real, imaginary]| {
                let shape = imaginary.shape().require(real.shape(), "`im`")?;
                let fits = |dim: Dim| dim.is_none_or(u64::is_power_of_two);
                ensure!(
                    fits(shape.cols) && (!plane || fits(shape.rows)),
                    "the lengths must be powers of two, but the signal is {shape}"
                );
                Ok(Info::matrices([shape; 2]))
            })
            .cost(butterflies)
            .eval(move |[real, imaginary]| {
                let signal = signal(real, imaginary)?;
                if plane { fourier::of_plane(signal, direction) } else { Ok(fourier::of_rows(signal, direction)) }
            });
    }

    all.define(
        "stft(re: matrix, im?: matrix, window: scalar, overlap: scalar) -> (re, im)",
        "For each row, the Fourier transforms of its overlapping windows, side by side. `window` must be a power of two.",
    )
    .also_in_order(&["re", "window", "overlap"])
    .shape(|[real, imaginary, window, overlap]| {
        let (shape, window, overlap) = (imaginary.shape().require(real.shape(), "`im`")?, window.size("`window`")?, overlap.size("`overlap`")?);
        ensure!(window.is_none_or(u64::is_power_of_two), "`window` must be a power of two");
        let known = window.zip(overlap);
        ensure!(known.is_none_or(|(window, overlap)| overlap < window), "`overlap` must be less than `window`");
        let count = shape.cols.zip(known).map(|(length, (window, overlap))| fourier::window_count(length, window, overlap));
        let result = Shape::new(shape.rows, times(count, window));
        Shape::new(window, result.cols).within_limits().map(|()| Info::matrices([result; 2]))
    })
    .cost(butterflies)
    .eval(|[real, imaginary, window, overlap]| fourier::of_windows(signal(real, imaginary)?, window.size()?, overlap.size()?));
}

fn butterflies(_: &[&Info], result: &Info) -> Option<Work> {
    result.stored_cells().map(|cells| Rate::Scatter.times(cells * cells.max(2.0).log2()))
}

fn signal(real: Value, imaginary: Value) -> Result<[Dense; 2]> {
    let real = real.into_matrix()?.into_dense()?;
    let imaginary = if imaginary.is_set() {
        imaginary.into_matrix()?.into_dense()?
    } else {
        Dense::zeros(real.rows(), real.cols())?
    };
    Ok([real, imaginary])
}
