//! Biases and batch normalization, which treat each channel of an image alike.

use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::kernels::normalize::{self, Normalization};
use crate::ops::families::prelude::*;

pub fn define(all: &mut Registry) {
    for (signature, doc, op) in [
        (
            "bias_add(X: matrix, bias: matrix)",
            "Adds each cell of the column `bias` to one channel of every image.",
            BinaryOp::Add,
        ),
        (
            "bias_multiply(X: matrix, bias: matrix)",
            "Multiplies one channel of every image by each cell of the column `bias`.",
            BinaryOp::Multiply,
        ),
    ] {
        all.define(signature, doc).shape(|[x, bias]| per_channel(x, &[bias]).map(|_| x.shape().dims())).eval(
            move |[x, bias]| {
                let (x, bias) = (x.dense()?, bias.dense()?);
                normalize::by_channel(&x, bias.rows(), |channel, at| op.apply(x.cells()[at], bias.cells()[channel]))
            },
        );
    }

    all.define(
        "batch_norm2d(X: matrix, gamma: matrix, beta: matrix, ema_mean: matrix, ema_var: matrix, mode: scalar, epsilon: scalar, mu: scalar) -> (out, ema_mean, ema_var, mean, inv_sd)",
        "Normalizes each channel: in \"train\" mode by the batch, keeping the share `mu` of the running statistics; in \"test\" mode by those.",
    )
    .shape(|[x, scale, shift, mean, variance, _, _, _]| {
        let channels = per_channel(x, &[scale, shift, mean, variance])?;
        Ok(Info::matrices([x.shape().dims(), channels, channels, channels, channels]))
    })
    .eval(|[x, scale, shift, mean, variance, mode, epsilon, momentum]| {
        let mode = mode.text()?.to_lowercase();
        ensure!(mode == "train" || mode == "test", "`mode` must be \"train\" or \"test\", not {mode:?}");
        Normalization {
            scale: scale.dense()?.cells(),
            shift: shift.dense()?.cells(),
            running_mean: mean.dense()?.cells(),
            running_variance: variance.dense()?.cells(),
            momentum: (mode == "train").then_some(momentum.double()?),
            epsilon: epsilon.double()?,
        }
        .forward(&*x.dense()?)
    });

    all.define(
        "batch_norm2d_backward(X: matrix, dout: matrix, gamma: matrix, epsilon: scalar, mean: matrix, inv_sd: matrix) -> (dX, dgamma, dbeta)",
        "The gradients of `batch_norm2d` in \"train\" mode.",
    )
    .shape(|[x, gradient, scale, _, mean, inverse]| {
        let channels = per_channel(x, &[scale, mean, inverse])?;
        Ok(Info::matrices([gradient.shape().require(x.shape(), "`dout`")?, channels, channels]))
    })
    .eval(|[x, gradient, scale, _, mean, inverse]| {
        normalize::backward(&*x.dense()?, gradient.dense()?.cells(), scale.dense()?.cells(), mean.dense()?.cells(), inverse.dense()?.cells())
    });
}

/// The shape of columns that each hold one value for each channel of `images`.
fn per_channel(images: &Info, columns: &[&Info]) -> Result<Shape> {
    let shape = columns
        .iter()
        .try_fold(Shape::column(None), |shape, column| column.shape().require(shape, "each value per channel"))?;
    if let Some((cols, channels)) = images.cols().zip(shape.rows) {
        ensure!(channels > 0 && cols.is_multiple_of(channels), "{cols} columns do not divide into {channels} channels");
    }
    Ok(shape)
}
