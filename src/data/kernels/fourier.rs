//! Fast Fourier transforms of lengths that are powers of two. A signal is `[real, imaginary]`.

use super::transpose::transpose_dense;
use crate::data::{Dense, Result};
use std::f64::consts::TAU;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Inverse,
}

/// Transforms each row.
pub fn of_rows([mut real, mut imaginary]: [Dense; 2], direction: Direction) -> [Dense; 2] {
    let length = real.cols();
    let (turn, scale) = if direction == Direction::Forward { (-TAU, 1.0) } else { (TAU, 1.0 / length as f64) };
    let roots: Vec<_> = (0..length / 2).map(|step| (turn * step as f64 / length as f64).sin_cos()).collect();
    for row in 0..real.rows() {
        let (real, imaginary) = (real.row_mut(row), imaginary.row_mut(row));
        butterflies(real, imaginary, &roots);
        real.iter_mut().chain(imaginary).for_each(|value| *value = *value * scale + 0.0);
    }
    [real, imaginary]
}

/// Transforms the rows, then the columns.
pub fn of_plane(signal: [Dense; 2], direction: Direction) -> Result<[Dense; 2]> {
    let transposed = |[real, imaginary]: [Dense; 2]| Ok([transpose_dense(&real)?, transpose_dense(&imaginary)?]);
    transposed(of_rows(transposed(of_rows(signal, direction))?, direction))
}

pub fn window_count(length: u64, window: u64, overlap: u64) -> u64 {
    length.saturating_sub(overlap).div_ceil(window - overlap)
}

/// Transforms overlapping windows of each row, padded with zeros, and sets them side by side.
pub fn of_windows(signal: [Dense; 2], window: usize, overlap: usize) -> Result<[Dense; 2]> {
    let (rows, cols) = (signal[0].rows(), signal[0].cols());
    let count = window_count(cols as u64, window as u64, overlap as u64) as usize;
    let cut = |part: &Dense| {
        let cell = |row, col: usize| part.row(row).get(col / window * (window - overlap) + col % window).copied();
        Dense::from_fn(rows, count * window, |row, col| cell(row, col).unwrap_or(0.0))
            .map(|cut| cut.reshaped(rows * count, window))
    };
    Ok(of_rows([cut(&signal[0])?, cut(&signal[1])?], Direction::Forward)
        .map(|part| part.reshaped(rows, count * window)))
}

fn butterflies(real: &mut [f64], imaginary: &mut [f64], roots: &[(f64, f64)]) {
    let length = real.len();
    for at in 1..length {
        let mirrored = at.reverse_bits() >> (usize::BITS - length.ilog2());
        if at < mirrored {
            real.swap(at, mirrored);
            imaginary.swap(at, mirrored);
        }
    }
    for half in (0..length.max(1).ilog2()).map(|level| 1 << level) {
        for low in (0..length).filter(|low| low & half == 0) {
            let (high, (sine, cosine)) = (low + half, roots[(low % half) * (length / (2 * half))]);
            let turned = (real[high] * cosine - imaginary[high] * sine, real[high] * sine + imaginary[high] * cosine);
            (real[high], imaginary[high]) = (real[low] - turned.0, imaginary[low] - turned.1);
            (real[low], imaginary[low]) = (real[low] + turned.0, imaginary[low] + turned.1);
        }
    }
}
