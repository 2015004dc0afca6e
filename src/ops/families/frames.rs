//! Making, cleaning and encoding frames.

use super::prelude::*;
use crate::data::frames::lambda::{Lambda, Margin};
use crate::data::frames::{schema, tokenize, transform};
use crate::data::text::counted;
use crate::data::{CellType, Frame, List};

pub fn define(all: &mut Registry) {
    all.define(
        "frame(data: scalar|list, rows: scalar, cols: scalar, schema: scalar|list = \"STRING\")",
        "A frame from `[values]` given row by row, from one row to repeat, or from one value. `schema` lists the column types.",
    )
    .shape(|[_, rows, cols, _]| Ok(Info::Frame(Shape::new(rows.size("`rows`")?, cols.size("`cols`")?))))
    .eval(|[data, rows, cols, schema]| literal_frame(&scalars(&data)?, rows.size()?, cols.size()?, &scalars(&schema)?));

    all.define("colnames(F: frame)", "The column names, as a frame of one row.")
        .shape(|[frame]| Ok(one_row(frame)))
        .costs_nothing()
        .eval(|[frame]| {
            let names = frame.frame()?.names();
            Ok(Frame::row_of_texts(names))
        });

    all.define("map(F: frame, lambda: scalar, margin: scalar = 0)", MAP_DOC)
        .by_name(false)
        .shape(|[frame, lambda, _]| {
            let pairwise = lambda.text().map(Lambda::parse).transpose()?.map(|lambda| lambda.is_pairwise());
            Ok(Info::Frame(Shape::new(
                frame.rows(),
                pairwise.and_then(|pairwise| if pairwise { frame.rows() } else { frame.cols() }),
            )))
        })
        .eval(|[frame, lambda, margin]| {
            let margin = [Margin::Cell, Margin::Row, Margin::Column].get(margin.size()?).copied();
            Lambda::parse(&lambda.text()?)?
                .map(frame.frame()?, margin.ok_or_else(|| fault!("`margin` must be 0, 1 or 2"))?)
        });

    all.define("freplicate(F: frame, row: frame)", "A frame like `F`, with `row` in place of each of its rows.")
        .shape(|[frame, row]| row.shape().require(Shape::row(frame.cols()), "`row`").map(|_| same_size(frame)))
        .eval(|[frame, row]| {
            let (frame, row) = (frame.frame()?, row.frame()?);
            frame.map_columns(|col, column| {
                let mut column = column.with_cells(Vec::new());
                let cell = column.admit(&row.get(0, col))?;
                column.with_cells(vec![cell]).picked(std::iter::repeat_n(Some(0), frame.rows()))
            })
        });

    all.define(
        "tokenize(target: frame, spec: scalar, max_tokens: scalar)",
        "Splits a column of text into tokens, and lists their counts, positions or hashes as `spec` asks.",
    )
    .shape(|[_, _, most]| Shape::row(most.size("`max_tokens`")?).within_limits().map(|()| Info::FRAME))
    .eval(|[target, spec, most]| tokenize::tokenize(target.frame()?, &spec.text()?, most.size()?));

    define_schemas(all);
    define_transforms(all);
}

const MAP_DOC: &str = "Applies a Java lambda, such as `\"x -> x.trim()\"`, to each cell, or to each row (`margin=1`) or column (2) as an array. \
    It may use the common methods of `String` and `Math`, and parse numbers.";

fn define_schemas(all: &mut Registry) {
    all.define("typeof(F: frame)", "The types of the columns, as a frame of one row.")
        .shape(|[frame]| Ok(one_row(frame)))
        .costs_nothing()
        .eval(|[frame]| Ok(Frame::row_of_texts(frame.frame()?.columns().iter().map(|column| column.cell_type.name()))));

    all.define("detectSchema(F: frame)", "The narrowest type that holds each column, as a frame of one row.")
        .shape(|[frame]| Ok(one_row(frame)))
        .eval(|[frame]| Ok(schema::detect(frame.frame()?)));

    type ByTypes = fn(&Frame, &[CellType]) -> Result<Frame>;
    let convert: ByTypes = |frame, types| frame.map_columns(|col, column| column.converted_whole(types[col]));
    for (signature, doc, change) in [
        (
            "applySchema(F: frame, schema: frame)",
            "Converts each column to its type in `schema`, or to a wider one where that would cut a value.",
            convert,
        ),
        (
            "dropInvalidType(F: frame, schema: frame)",
            "Marks as missing each cell that does not fit its column's type.",
            schema::drop_invalid_types,
        ),
        (
            "valueSwap(F: frame, schema: frame)",
            "Exchanges a cell that does not fit its column's type with one in its row, where both then fit.",
            schema::swap_misplaced,
        ),
    ] {
        all.define(signature, doc)
            .shape(|[frame, _]| Ok(same_size(frame)))
            .eval(move |[frame, types]| change(frame.frame()?, &schema::types(frame.frame()?, types.frame()?)?));
    }

    all.define(
        "dropInvalidLength(F: frame, lengths: matrix)",
        "Marks as missing each cell that is longer than its column's limit. -1 is no limit.",
    )
    .shape(|[frame, lengths]| lengths.shape().require(Shape::row(frame.cols()), "`lengths`").map(|_| same_size(frame)))
    .eval(|[frame, lengths]| schema::drop_invalid_lengths(frame.frame()?, lengths.dense()?.cells()));
}

fn define_transforms(all: &mut Registry) {
    all.define(
        "transformencode(target: frame, spec: scalar, embedding?: matrix) -> (X, meta)",
        "Encodes a frame as a matrix, and gives the metadata that repeats or undoes it. `spec` is JSON that lists columns under \
         recode, dummycode, bin, hash, impute, omit, bag_of_words or word_embedding.",
    )
    .shape(|[target, spec, _]| Ok(Info::Results([encoded_shape(target, spec).into(), Info::Frame(Shape::new(None, target.cols()))].into())))
    .cost(|inputs, _| Some(Rate::Text.times(0.3 * inputs[0].stored_cells()?)))
    .eval(|[target, spec, embedding]| {
        let metadata = transform::fit(target.frame()?, &spec.text()?)?;
        let encoded = transform::apply(target.frame()?, &spec.text()?, &metadata, embedding.optional(Value::matrix)?)?;
        Ok([Value::from(encoded.matrix), metadata.into()])
    });

    all.define(
        "transformapply(target: frame, spec: scalar, meta: frame, embedding?: matrix)",
        "Encodes a frame under earlier metadata, whose columns it finds by name. An unseen value gives NaN, and a warning.",
    )
    .shape(|[target, spec, _, _]| Ok(encoded_shape(target, spec)))
    .cost(|inputs, _| Some(Rate::Text.times(0.2 * inputs[0].stored_cells()?)))
    .eval_with(Effect::None, |context, [target, spec, metadata, embedding]| {
        let embedding = embedding.optional(Value::matrix)?;
        let encoded = transform::apply(target.frame()?, &spec.text()?, metadata.frame()?, embedding)?;
        for warning in encoded.unseen {
            context.warn(warning);
        }
        Ok(encoded.matrix)
    });

    all.define(
        "transformdecode(target: matrix, spec: scalar, meta: frame)",
        "Turns an encoded matrix back into a frame. A bin gives its middle.",
    )
    .shape(|[target, _, metadata]| Ok(Info::Frame(Shape::new(target.rows(), metadata.cols()))))
    .eval(|[target, spec, metadata]| transform::decode(target.matrix()?, &spec.text()?, metadata.frame()?));

    all.define(
        "transformcolmap(target: frame, spec: scalar)",
        "From metadata, a row for each input column: its number, and its first and last encoded column.",
    )
    .shape(|[metadata, _]| Ok(Shape::new(metadata.cols(), Some(3))))
    .eval(|[metadata, spec]| transform::column_map(metadata.frame()?, &spec.text()?));

    all.define(
        "getCategoricalMask(meta: frame, spec: scalar)",
        "From metadata, a row with 1 for each encoded column that stands for a category.",
    )
    .gives(Shape::row(None).into())
    .eval(|[metadata, spec]| transform::categorical_mask(metadata.frame()?, &spec.text()?));
}

fn encoded_shape(target: &Info, spec: &Info) -> Shape {
    let lacks = |steps: &[&str]| {
        spec.text().is_some_and(|spec| !spec.contains('\\') && !steps.iter().any(|step| spec.contains(step)))
    };
    Shape::new(target.rows().filter(|_| lacks(&["omit"])), target.cols().filter(|_| lacks(&["dummycode", "word"])))
}

fn one_row(frame: &Info) -> Info {
    Info::Frame(Shape::row(frame.cols()))
}

fn same_size(frame: &Info) -> Info {
    Info::Frame(frame.shape().dims())
}

fn scalars(value: &Value) -> Result<Vec<Scalar>> {
    value.list().map_or(std::slice::from_ref(value), List::items).iter().map(|item| item.scalar().cloned()).collect()
}

fn literal_frame(data: &[Scalar], rows: usize, cols: usize, schema: &[Scalar]) -> Result<Frame> {
    let fills = [1, cols as u64, rows as u64 * cols as u64].contains(&(data.len() as u64));
    ensure!(fills, "{} cannot fill {rows} x {cols}", counted(data.len(), "value"));
    ensure!(
        schema.len() == 1 || schema.len() == cols,
        "the schema has {} for {}",
        counted(schema.len(), "type"),
        counted(cols, "column")
    );
    let named = schema.iter().map(|name| CellType::parse(&name.to_text())).collect::<Result<Vec<_>>>()?;
    let mut types = crate::data::reserved(cols as u64)?;
    types.extend(named.iter().cycle().take(cols));
    Frame::from_fn(rows, &types, |row, col| Some(data[(row * cols + col) % data.len()].clone()))
}
