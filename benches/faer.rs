//! Prints the seconds that faer takes for a 1000 x 1000 product, on all cores. `www/bench/kernels.js` runs it.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use std::time::Instant;

fn main() {
    let operand = |seed: f64| Mat::from_fn(1000, 1000, |row, col| (seed + (row * 1000 + col) as f64).sin());
    let (left, right, mut result) = (operand(1.0), operand(2.0), Mat::<f64>::zeros(1000, 1000));
    let seconds = (0..20).map(|_| {
        let started = Instant::now();
        matmul(&mut result, Accum::Replace, &left, &right, 1.0, Par::rayon(0));
        started.elapsed().as_secs_f64()
    });
    println!("{}", seconds.fold(f64::INFINITY, f64::min));
}
