//! Convolution and pooling.

use crate::data::MAX_DIMENSION;
use crate::data::kernels::convolution::{Geometry, Pooling};
use crate::ops::Work;
use crate::ops::families::prelude::*;

pub fn define(all: &mut Registry) {
    all.define(
        "conv2d(X: matrix, W: matrix, input_shape: list, filter_shape: list, stride: list, padding: list)",
        "Convolves each image, a row of `X`, with each filter, a row of `W`. The lists are \
         `[images, channels, height, width]`, `[filters, channels, height, width]` and twice `[down, across]`.",
    )
    .shape(|[x, w, lists @ ..]: [&Info; 6]| {
        Layout::of(lists, true)?.check(Some(x), Some(w), None).map(|shapes| shapes.outputs)
    })
    .by_name(true)
    .cost(convolving)
    .eval(|arguments: [Value; 6]| {
        geometry(&arguments, true, [Some(0), Some(1), None])?.convolve(&*arguments[0].dense()?, &*arguments[1].dense()?)
    });

    all.define(
        "conv2d_backward_filter(X: matrix, dout: matrix, input_shape: list, filter_shape: list, stride: list, padding: list)",
        "The gradient of `conv2d` for its filters.",
    )
    .shape(|[x, gradient, lists @ ..]: [&Info; 6]| Layout::of(lists, true)?.check(Some(x), None, Some(gradient)).map(|shapes| shapes.filters))
    .by_name(true)
    .cost(convolving)
    .eval(|arguments: [Value; 6]| geometry(&arguments, true, [Some(0), None, Some(1)])?.filter_gradient(&*arguments[0].dense()?, &*arguments[1].dense()?));

    all.define(
        "conv2d_backward_data(W: matrix, dout: matrix, input_shape: list, filter_shape: list, stride: list, padding: list)",
        "The gradient of `conv2d` for its images.",
    )
    .shape(|[w, gradient, lists @ ..]: [&Info; 6]| Layout::of(lists, true)?.check(None, Some(w), Some(gradient)).map(|shapes| shapes.images))
    .by_name(true)
    .cost(convolving)
    .eval(|arguments: [Value; 6]| geometry(&arguments, true, [None, Some(0), Some(1)])?.image_gradient(&*arguments[0].dense()?, &*arguments[1].dense()?));

    define_pooling(
        all,
        Pooling::Max,
        (
            "max_pool(X: matrix, input_shape: list, pool_size: list, stride: list, padding: list)",
            "The greatest cell of each window; padding never wins.",
        ),
        "max_pool_backward(X: matrix, dout: matrix, input_shape: list, pool_size: list, stride: list, padding: list)",
    );
    define_pooling(
        all,
        Pooling::Average,
        (
            "avg_pool(X: matrix, input_shape: list, pool_size: list, stride: list, padding: list)",
            "The mean of each window; padding counts as zeros.",
        ),
        "avg_pool_backward(X: matrix, dout: matrix, input_shape: list, pool_size: list, stride: list, padding: list)",
    );
}

fn define_pooling(all: &mut Registry, pooling: Pooling, (forward, doc): (&'static str, &str), backward: &'static str) {
    let name = all
        .define(forward, doc)
        .shape(|[x, lists @ ..]: [&Info; 5]| {
            Layout::of(lists, false)?.check(Some(x), None, None).map(|shapes| shapes.outputs)
        })
        .by_name(true)
        .cost_per_cell(Rate::Scatter)
        .eval(move |arguments: [Value; 5]| {
            geometry(&arguments, false, [Some(0), None, None])?.pool(pooling, &*arguments[0].dense()?)
        })
        .name;
    all.define(backward, format!("The gradient of `{name}`."))
        .shape(|[x, gradient, lists @ ..]: [&Info; 6]| {
            Layout::of(lists, false)?.check(Some(x), None, Some(gradient)).map(|shapes| shapes.images)
        })
        .by_name(true)
        .cost_per_cell(Rate::Scatter)
        .eval(move |arguments: [Value; 6]| {
            geometry(&arguments, false, [Some(0), None, Some(1)])?.pool_gradient(
                pooling,
                &*arguments[0].dense()?,
                &*arguments[1].dense()?,
            )
        });
}

fn convolving(inputs: &[&Info], _: &Info) -> Option<Work> {
    let layout = Layout::of(*inputs.last_chunk()?, true).ok()?;
    let (images, shapes) = (inputs[1].rows().max(inputs[0].rows())?, layout.check(None, None, None).ok()?);
    let patch_cells = images as f64 * layout.places().ok()?? as f64 * shapes.filters.cols? as f64;
    Some(Rate::Product.times(patch_cells * (2.0 * shapes.filters.rows? as f64 + 48.0)))
}

/// A `Geometry`, as far as it is known.
struct Layout {
    channels: Dim,
    /// `None` for pooling.
    filters: Option<Dim>,
    image: [Dim; 2],
    window: [Dim; 2],
    stride: [Dim; 2],
    padding: [Dim; 2],
}

struct Shapes {
    images: Shape,
    filters: Shape,
    outputs: Shape,
}

fn numbers<const N: usize>(list: &Info, name: &str, least: u64) -> Result<[Dim; N]> {
    ensure!(list.rows().is_none_or(|length| length == N as u64), "`{name}` must list {N} numbers");
    let mut numbers = [None; N];
    for (number, (_, item)) in numbers.iter_mut().zip(list.items().unwrap_or_default()) {
        ensure!(item.kind().is_none_or(|kind| kind == Kind::Scalar), "`{name}` must list scalars");
        *number = item.integer().map(|value| value as u64);
    }
    // The first of four counts the images or filters, which the matrices show anyway.
    let valid = numbers
        .iter()
        .skip(usize::from(N == 4))
        .flatten()
        .all(|number| (least..=MAX_DIMENSION as u64 / 4).contains(number));
    ensure!(valid, "the numbers in `{name}` must be at least {least}, and no more than a matrix can hold");
    Ok(numbers)
}

impl Layout {
    fn of([input, window, stride, padding]: [&Info; 4], convolves: bool) -> Result<Layout> {
        let [_, channels, height, width] = numbers(input, "input_shape", 1)?;
        let (filters, window) = match convolves {
            true => numbers(window, "filter_shape", 1)
                .map(|[filters, _, height, width]| (Some(filters), [height, width]))?,
            false => (None, numbers(window, "pool_size", 1)?),
        };
        Ok(Layout {
            channels,
            filters,
            image: [height, width],
            window,
            stride: numbers(stride, "stride", 1)?,
            padding: numbers(padding, "padding", 0)?,
        })
    }

    fn places(&self) -> Result<Dim> {
        let steps = |axis: usize| {
            let (Some(image), Some(window), Some(padding)) = (self.image[axis], self.window[axis], self.padding[axis])
            else {
                return Ok(None);
            };
            ensure!(
                window <= image + 2 * padding,
                "a window of {window} does not fit an image of {image} padded by {padding}"
            );
            Ok(self.stride[axis].map(|stride| (image + 2 * padding - window) / stride + 1))
        };
        Ok(times(steps(0)?, steps(1)?))
    }

    fn check(&self, images: Option<&Info>, filters: Option<&Info>, outputs: Option<&Info>) -> Result<Shapes> {
        let shape = |info: Option<&Info>| info.map_or(Shape::UNKNOWN, Info::shape);
        let volume = |[height, width]: [Dim; 2]| times(self.channels, times(height, width));
        let images = shape(images)
            .require(Shape::new(shape(outputs).rows, volume(self.image)), "with this `input_shape`, `X`")?;
        let filters = shape(filters)
            .require(Shape::new(self.filters.flatten(), volume(self.window)), "with this `filter_shape`, `W`")?;
        let maps = if self.filters.is_some() { filters.rows } else { self.channels };
        let outputs = shape(outputs).require(Shape::new(images.rows, times(maps, self.places()?)), "`dout`")?;
        [images, filters, outputs, Shape::row(self.places()?)].into_iter().try_for_each(Shape::within_limits)?;
        Ok(Shapes { images, filters, outputs })
    }
}

/// Checks again, now that the lists' numbers are known. `roles` says which arguments are the
/// images, the filters and the outputs' gradient.
fn geometry(arguments: &[Value], convolves: bool, roles: [Option<usize>; 3]) -> Result<Geometry> {
    let listed = |list: &Value| {
        let items = list.list()?.items().iter().map(|item| Ok((None, Info::Constant(item.integer()?.into()))));
        items.collect::<Result<Vec<_>>>().map(Info::list)
    };
    let lists = arguments[arguments.len() - 4..].iter().map(listed).collect::<Result<Vec<_>>>()?;
    let layout = Layout::of([0, 1, 2, 3].map(|at| &lists[at]), convolves)?;
    let [images, filters, outputs] = roles.map(|role| role.map(|at| Info::of(&arguments[at])));
    layout.check(images.as_ref(), filters.as_ref(), outputs.as_ref())?;
    let known = |dim: Dim| dim.expect("every number is given") as usize;
    let Layout { channels, image, window, stride, padding, .. } = layout;
    Ok(Geometry {
        channels: known(channels),
        image: image.map(known),
        window: window.map(known),
        stride: stride.map(known),
        padding: padding.map(known),
    })
}
