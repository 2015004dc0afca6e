//! Operations on each channel of a batch of images: biases and batch normalization.

use super::summation::Sum;
use crate::data::{Dense, Result};

/// A matrix like `images` whose cells are `cell(channel, position among all cells)`.
pub fn by_channel(images: &Dense, channels: usize, cell: impl Fn(usize, usize) -> f64 + Sync) -> Result<Dense> {
    let area = (images.cols() / channels.max(1)).max(1);
    Dense::from_rows(images.rows(), images.cols(), |row, out| {
        for (channel, out) in out.chunks_exact_mut(area).enumerate() {
            let first = row * images.cols() + channel * area;
            out.iter_mut().zip(first..).for_each(|(out, at)| *out = cell(channel, at) + 0.0);
        }
    })
}

/// For each channel, the mean of `term(channel, position among all cells)`.
fn channel_means(images: &Dense, channels: usize, term: impl Fn(usize, usize) -> f64 + Sync) -> Result<Dense> {
    let area = images.cols() / channels.max(1);
    Dense::from_costly_rows(channels, 1, area * images.rows(), |channel, out| {
        let mut sum = Sum::default();
        for first in (0..images.rows()).map(|row| row * images.cols() + channel * area) {
            (first..first + area).for_each(|at| sum.add(term(channel, at)));
        }
        out[0] = sum.value() / (area * images.rows()) as f64;
    })
}

pub struct Normalization<'a> {
    pub scale: &'a [f64],
    pub shift: &'a [f64],
    pub running_mean: &'a [f64],
    pub running_variance: &'a [f64],
    /// When training: the share of the running statistics that is kept.
    pub momentum: Option<f64>,
    pub epsilon: f64,
}

impl Normalization<'_> {
    /// `[output, running mean, running variance, mean, inverse deviation]`
    pub fn forward(&self, images: &Dense) -> Result<[Dense; 5]> {
        let (x, channels) = (images.cells(), self.scale.len());
        let (mut mean, mut variance) =
            (Dense::column(self.running_mean.to_vec()), Dense::column(self.running_variance.to_vec()));
        if self.momentum.is_some() {
            mean = channel_means(images, channels, |_, at| x[at])?;
            variance = channel_means(images, channels, |channel, at| (x[at] - mean.cells()[channel]).powi(2))?;
        }
        let inverse =
            Dense::column(variance.cells().iter().map(|variance| 1.0 / (variance + self.epsilon).sqrt()).collect());
        let output = by_channel(images, channels, |channel, at| {
            (x[at] - mean.cells()[channel]) * inverse.cells()[channel] * self.scale[channel] + self.shift[channel]
        })?;
        let kept = self.momentum.unwrap_or(1.0);
        let blend = |old: &[f64], new: &Dense| {
            Dense::from_fn(channels, 1, |at, _| kept * old[at] + (1.0 - kept) * new.cells()[at])
        };
        Ok([output, blend(self.running_mean, &mean)?, blend(self.running_variance, &variance)?, mean, inverse])
    }
}

/// The gradients of `[images, scale, shift]`.
pub fn backward(images: &Dense, gradient: &[f64], scale: &[f64], mean: &[f64], inverse: &[f64]) -> Result<[Dense; 3]> {
    let channels = scale.len();
    let normalized = |channel: usize, at: usize| (images.cells()[at] - mean[channel]) * inverse[channel];
    let of_shift = channel_means(images, channels, |_, at| gradient[at])?;
    let of_scale = channel_means(images, channels, |channel, at| gradient[at] * normalized(channel, at))?;
    let of_images = by_channel(images, channels, |channel, at| {
        let centered = gradient[at] - of_shift.cells()[channel] - normalized(channel, at) * of_scale.cells()[channel];
        scale[channel] * inverse[channel] * centered
    })?;
    let count = (images.cells().len() / channels.max(1)) as f64;
    let total = |means: &Dense| Dense::column(means.cells().iter().map(|mean| mean * count).collect());
    Ok([of_images, total(&of_scale), total(&of_shift)])
}
