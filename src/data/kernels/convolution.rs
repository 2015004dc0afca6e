//! Convolution and pooling, with their gradients. Each row of a matrix is one image: channel by
//! channel, and within a channel row by row.

use super::summation::add_scaled;
use super::{chunks, product};
use crate::data::{Dense, Result};
use faer::MatRef;
use std::sync::OnceLock;

/// How a window slides over an image. Pairs are `[height, width]`.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub channels: usize,
    pub image: [usize; 2],
    pub window: [usize; 2],
    pub stride: [usize; 2],
    pub padding: [usize; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    Max,
    Average,
}

impl Geometry {
    fn steps(&self, axis: usize) -> usize {
        (self.image[axis] + 2 * self.padding[axis] - self.window[axis]) / self.stride[axis] + 1
    }

    /// How many places the window takes in one channel.
    fn places(&self) -> usize {
        self.steps(0) * self.steps(1)
    }

    fn image_cells(&self) -> usize {
        self.channels * self.image[0] * self.image[1]
    }

    fn window_cells(&self) -> usize {
        self.window[0] * self.window[1]
    }

    /// The steps at which the window's cell `offset` lies inside the image.
    fn steps_inside(&self, axis: usize, offset: usize) -> std::ops::Range<usize> {
        let reaching = |edge: usize| (edge + self.padding[axis]).saturating_sub(offset).div_ceil(self.stride[axis]);
        reaching(0)..reaching(self.image[axis]).min(self.steps(axis))
    }

    /// Calls `visit(channel, cell of the window, place, cell of the image)` wherever the window is
    /// not over padding. For one place, the window's cells come in order.
    #[inline]
    fn for_each_overlap(&self, mut visit: impl FnMut(usize, usize, usize, usize)) {
        let across = self.steps(1);
        for channel in 0..self.channels {
            for cell in 0..self.window_cells() {
                let (down, right) = (cell / self.window[1], cell % self.window[1]);
                let cols = self.steps_inside(1, right);
                for row in self.steps_inside(0, down) {
                    let line =
                        (channel * self.image[0] + row * self.stride[0] + down - self.padding[0]) * self.image[1];
                    for col in cols.clone() {
                        visit(channel, cell, row * across + col, line + col * self.stride[1] + right - self.padding[1]);
                    }
                }
            }
        }
    }

    /// One column for each place of the window, which turns convolution into a product.
    fn unfold(&self, image: &[f64]) -> Result<Dense> {
        let (places, window) = (self.places(), self.window_cells());
        let mut patches = Dense::zeros(self.channels * window, places)?;
        let cells = patches.cells_mut();
        self.for_each_overlap(|channel, cell, place, at| cells[(channel * window + cell) * places + place] = image[at]);
        Ok(patches)
    }

    /// One image's outputs or their gradients, with a row for each filter.
    fn by_filter<'a>(&self, outputs: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(outputs, outputs.len() / self.places(), self.places())
    }

    pub fn convolve(&self, images: &Dense, filters: &Dense) -> Result<Dense> {
        self.for_images(images.rows(), filters.rows() * self.places(), filters, |image, out| {
            out.copy_from_slice(product::dense(filters.view(), self.unfold(images.row(image))?.view())?.cells());
            Ok(())
        })
    }

    pub fn image_gradient(&self, filters: &Dense, gradient: &Dense) -> Result<Dense> {
        let (places, window) = (self.places(), self.window_cells());
        self.for_images(gradient.rows(), self.image_cells(), filters, |image, out| {
            let patches = product::dense(filters.view().transpose(), self.by_filter(gradient.row(image)))?;
            let cells = patches.cells();
            self.for_each_overlap(|channel, cell, place, at| {
                out[at] += cells[(channel * window + cell) * places + place]
            });
            Ok(())
        })
    }

    pub fn filter_gradient(&self, images: &Dense, gradient: &Dense) -> Result<Dense> {
        let zeros = || Dense::zeros(gradient.cols() / self.places(), self.channels * self.window_cells());
        let parts = chunks::map_ranges(images.rows(), gradient.cols().saturating_mul(self.window_cells()), &|range| {
            range.into_iter().try_fold(zeros()?, |mut sum, image| {
                let patches = self.unfold(images.row(image))?;
                let part = product::dense(self.by_filter(gradient.row(image)), patches.view().transpose())?;
                add_scaled(sum.cells_mut(), 1.0, part.cells());
                Ok(sum)
            })
        });
        parts.into_iter().try_fold(zeros()?, |mut sum, part: Result<Dense>| {
            add_scaled(sum.cells_mut(), 1.0, part?.cells());
            Ok(sum)
        })
    }

    fn for_images(
        &self,
        count: usize,
        cols: usize,
        filters: &Dense,
        fill: impl Fn(usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Dense> {
        let (failure, work) = (OnceLock::new(), filters.cells().len().saturating_mul(self.places()));
        let result = Dense::from_costly_rows(count, cols, work, |image, out| {
            if let Err(fault) = fill(image, out) {
                failure.get_or_init(|| fault);
            }
        });
        failure.into_inner().map_or(result, Err)
    }

    /// For each channel and place, the image's cell that holds the first largest value. Padding never wins.
    fn winners(&self, image: &[f64]) -> Vec<Option<usize>> {
        let (places, mut winners) = (self.places(), vec![None; self.channels * self.places()]);
        self.for_each_overlap(|channel, _, place, at| {
            let winner = &mut winners[channel * places + place];
            if winner.is_none_or(|best: usize| image[at] > image[best] || image[at].is_nan()) {
                *winner = Some(at);
            }
        });
        winners
    }

    pub fn pool(&self, pooling: Pooling, images: &Dense) -> Result<Dense> {
        let (places, share) = (self.places(), 1.0 / self.window_cells() as f64);
        Dense::from_costly_rows(images.rows(), self.channels * places, images.cols(), |image, out| {
            let image = images.row(image);
            match pooling {
                Pooling::Average => {
                    self.for_each_overlap(|channel, _, place, at| out[channel * places + place] += image[at] * share)
                }
                Pooling::Max => {
                    let values = self.winners(image).into_iter().map(|winner| winner.map_or(f64::MIN, |at| image[at]));
                    out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
                }
            }
        })
    }

    pub fn pool_gradient(&self, pooling: Pooling, images: &Dense, gradient: &Dense) -> Result<Dense> {
        let (places, share) = (self.places(), 1.0 / self.window_cells() as f64);
        Dense::from_rows(images.rows(), images.cols(), |image, out| {
            let gradient = gradient.row(image);
            match pooling {
                Pooling::Average => {
                    self.for_each_overlap(|channel, _, place, at| out[at] += gradient[channel * places + place] * share)
                }
                Pooling::Max => {
                    let winners = self.winners(images.row(image)).into_iter().zip(gradient);
                    winners.for_each(|(winner, value)| winner.into_iter().for_each(|at| out[at] += value));
                }
            }
        })
    }
}
