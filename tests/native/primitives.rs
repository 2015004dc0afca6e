//! Properties of every primitive, on seeded random arguments.

use crate::support::*;
use hopscotch::data::{CellType, Dense, Fault, Frame, Kind, List, Matrix, Scalar, Value};
use hopscotch::formats::{Files, Remarks, Written};
use hopscotch::ops::{self, Context, Effect, Info, Parameter, Presence, Primitive, Shape};

const TRIALS: u64 = 1500;

struct Quiet;

impl Context for Quiet {
    fn files(&self) -> &dyn Files {
        unreachable!("`files.rs` tests reading")
    }

    fn write(&self, _: Written) {}

    fn remark_on(&self, _: &str, _: Remarks) {}

    fn print(&self, _: String) {}

    fn warn(&self, _: Fault) {}

    fn now(&self) -> u64 {
        0
    }

    fn fresh_seed(&self) -> i64 {
        1
    }
}

/// Makes arguments that often fit each other, and sometimes do not.
struct Arguments {
    dice: Dice,
    sizes: [usize; 2],
}

fn list(items: impl IntoIterator<Item = Value>) -> Value {
    List::new(items.into_iter().collect(), None).unwrap().into()
}

impl Arguments {
    fn matrix(&mut self, rows: usize, cols: usize) -> Value {
        let pools: [&[f64]; 5] = [
            &[0.0],
            &[1.0, 2.0, 3.0],
            &[0.0, 0.0, 0.0, 1.0, -2.5, 4.0],
            &[0.0, 0.25, 0.5],
            &[0.0, 0.0, 2.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY],
        ];
        let pool = self.dice.pick(&pools);
        let matrix = Dense::new(rows, cols, (0..rows * cols).map(|_| self.dice.pick(pool)).collect());
        if rows != cols || !self.dice.one_in(3) {
            return matrix.into();
        }
        Dense::from_fn(rows, cols, |row, col| if row == col { 20.0 } else { matrix.get(row.min(col), row.max(col)) })
            .unwrap()
            .into()
    }

    fn frame(&mut self, rows: usize, cols: usize, texts: &[&str]) -> Value {
        Frame::from_fn(rows, &vec![CellType::Text; cols], |_, _| Some(self.dice.pick(texts).into())).unwrap().into()
    }

    fn of_kind(&mut self, kind: Kind) -> Value {
        let [a, b] = self.sizes;
        let (rows, cols) = self.dice.pick(&[
            (a, b),
            (a, b),
            (a, b),
            (a, b),
            (a, 1),
            (a, 1),
            (a, 1),
            (1, b),
            (b, a),
            (a, a),
            (1, 1),
            (a, 2),
        ]);
        match kind {
            Kind::Matrix => self.matrix(rows, cols),
            Kind::Frame => self.frame(rows, cols, &["1", "2.5", "0", ""]),
            Kind::List => list(
                (0..self.dice.below(3)).map(|_| self.of_kind(if a % 2 == 0 { Kind::Matrix } else { Kind::Scalar })),
            ),
            Kind::Scalar => Value::Scalar(self.dice.pick(&[
                0.into(),
                1.into(),
                1.into(),
                2.into(),
                (a as i64).into(),
                (b as i64).into(),
                0.5.into(),
                (-3.0).into(),
                true.into(),
                false.into(),
                f64::NAN.into(),
            ])),
        }
    }

    fn for_parameter(&mut self, primitive: &Primitive, parameter: &Parameter) -> Value {
        let words: &[&str] = match parameter.name {
            "op" => &["==", "<", "*", "+", "/"],
            "margin" if primitive.name == "removeEmpty" => &["rows", "cols"],
            "dir" => &["r", "c", "rc"],
            "sep" | "indSep" if primitive.name == "write" => &[",", ";", "::"],
            "data_type" => &["matrix", "frame"],
            "value_type" => &["double"],
            "pdf" => &["uniform", "normal", "poisson"],
            "fn" => &["count", "sum", "mean", "min", "max", "variance", "centralmoment"],
            "dist" => &["normal", "exp", "chisq", "f", "t"],
            "mode" => &["train", "test"],
            "equation" => &["ij,ij->", "ij,jk->ik", "ij,kj->ik", "ij->ji", "ii->i", "i,j->ij", "ij->j"],
            "lambda" if primitive.name == "map" => &["x -> x.length()", "(x, y) -> x + y", "x -> x"],
            "spec" if primitive.name == "tokenize" => &["{algo: ngram, out: count, tokenize_col: 1, id_cols: [1]}"],
            "spec" => {
                &["{}", "{ids: true, recode: [1]}", "{dummycode: [1], omit: [1]}", "{hash: [1], K: 3, dummycode: [1]}"]
            }
            _ => &[],
        };
        let [a, b] = self.sizes;
        let numbers = |numbers: &[usize]| list(numbers.iter().map(|&number| (number as i64).into()));
        match (&parameter.presence, parameter.name) {
            _ if !words.is_empty() => self.dice.pick(words).into(),
            (Presence::Optional, _) if self.dice.one_in(2) => Value::Unset,
            (Presence::Default(default), _) if !self.dice.one_in(4) => Value::Scalar(default.clone()),
            (_, "schema") if primitive.name != "frame" => self.frame(1, b, &["FP64", "INT32", "STRING"]),
            (_, "input_shape") => numbers(&[a, 1, 1, b]),
            (_, "filter_shape") => numbers(&[1, 1, 1, self.dice.pick(&[1, b])]),
            (_, "pool_size" | "stride") => numbers(&[1, self.dice.pick(&[1, 1, 2])]),
            (_, "padding") => numbers(&[0, self.dice.pick(&[0, 0, 1])]),
            _ if primitive.name.starts_with("lstm") && parameter.kinds == [Kind::Matrix] => {
                let known = [
                    ("X", (a, b)),
                    ("W", (2, 4)),
                    ("b", (1, 4)),
                    ("cache_out", (b, a)),
                    ("cache_c", (b, a)),
                    ("cache_ifog", (b, 4 * a)),
                ];
                let (rows, cols) = known.iter().find(|entry| entry.0 == parameter.name).map_or((a, 1), |entry| entry.1);
                self.matrix(rows, cols)
            }
            (_, "gamma" | "beta" | "ema_mean" | "ema_var" | "mean" | "inv_sd") if parameter.kinds == [Kind::Matrix] => {
                self.matrix(b, 1)
            }
            _ => {
                let kind = self.dice.pick(if parameter.kinds.is_empty() {
                    &[Kind::Scalar, Kind::Matrix, Kind::Matrix, Kind::Frame, Kind::List]
                } else {
                    &parameter.kinds
                });
                self.of_kind(kind)
            }
        }
    }

    fn all(&mut self, primitive: &Primitive) -> Vec<Value> {
        self.sizes = [(); 2].map(|()| self.dice.pick(&[0, 1, 1, 2, 2, 3, 4, 4, 40]));
        let repeats = |own: &mut Self, parameter: &Parameter| match parameter.presence {
            Presence::Rest if primitive.name == "namedList" => 2,
            Presence::Rest => own.dice.below(3),
            _ => 1,
        };
        primitive
            .parameters
            .iter()
            .flat_map(|parameter| {
                (0..repeats(self, parameter)).map(|_| self.for_parameter(primitive, parameter)).collect::<Vec<_>>()
            })
            .collect()
    }

    /// Something true of the value, but perhaps not all.
    fn partly_known(&mut self, value: &Value) -> Info {
        let whole = Info::of(value);
        let mut maybe = |dim: Option<u64>| dim.filter(|_| !self.dice.one_in(3));
        let shape = Shape::new(maybe(whole.rows()), maybe(whole.cols()));
        match (value, self.dice.below(8)) {
            (Value::Unset, _) => whole,
            (_, 0) => Info::Any,
            (_, 1) => Info::of_kind(value.kind().unwrap()),
            (_, 2) => whole.without_sizes(),
            (Value::Matrix(matrix), _) => Shape { nonzeros: Some(matrix.count_nonzeros()), ..shape }.into(),
            (Value::Frame(_), _) => Info::Frame(shape),
            (Value::List(list), 3..6) => Info::list(list.items().iter().map(|item| (None, self.partly_known(item)))),
            _ => whole,
        }
    }
}

fn sparse(value: &Value) -> Value {
    match value {
        Value::Matrix(matrix) => Matrix::Sparse(matrix.sparse().unwrap().into_owned()).into(),
        Value::List(items) => list(items.items().iter().map(sparse)),
        other => other.clone(),
    }
}

/// Under the zero rule, one side may be NaN where the other skipped a zero.
fn agree(a: &Value, b: &Value, zero_rule: bool) -> bool {
    let close = |a: f64, b: f64| {
        a == b
            || (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).clamp(1.0, f64::MAX)
            || if zero_rule { a.is_nan() || b.is_nan() } else { a.is_nan() && b.is_nan() }
    };
    match (a, b) {
        (Value::Scalar(Scalar::Double(a)), Value::Scalar(Scalar::Double(b))) => close(*a, *b),
        (Value::Matrix(a), Value::Matrix(b)) => {
            a.dims() == b.dims()
                && a.dense().unwrap().cells().iter().zip(b.dense().unwrap().cells()).all(|(&a, &b)| close(a, b))
        }
        (Value::List(a), Value::List(b)) => {
            a.items().len() == b.items().len() && a.items().iter().zip(b.items()).all(|(a, b)| agree(a, b, zero_rule))
        }
        _ => format!("{a:?}") == format!("{b:?}"),
    }
}

/// Calls `check` with the arguments and the outcome of each trial. It says what is wrong, if anything.
fn for_each_trial(check: impl Fn(&Primitive, &mut Arguments, &[Value], &Result<Value, Fault>) -> Option<String>) {
    let computes = |primitive: &&Primitive| {
        // A formula's inputs are checked by the rule that makes it. `optimizer::fusion` tests those.
        primitive.supported
            && !primitive.name.starts_with("fused")
            && !matches!(primitive.effect(|_| &Info::Any), Effect::Reads | Effect::Stops)
    };
    let mut failures = String::new();
    for primitive in ops::all().iter().filter(computes) {
        let (mut source, mut successes) = (Arguments { dice: Dice(1), sizes: [0; 2] }, 0);
        let failure = (0..TRIALS).find_map(|_| {
            let arguments = source.all(primitive);
            let outcome = primitive.evaluate(&Quiet, &mut arguments.clone());
            successes += usize::from(outcome.is_ok());
            check(primitive, &mut source, &arguments, &outcome)
                .map(|failure| format!("{failure:.400} on {:.900}", format!("{arguments:?}")))
        });
        failures.extend(
            failure
                .or((successes < 20).then(|| format!("only {successes} trials succeeded")))
                .map(|failure| format!("{}: {failure}\n", primitive.name)),
        );
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn dense_and_sparse_forms_agree() {
    for_each_trial(|primitive, source, arguments, expected| {
        let mut mixed: Vec<Value> =
            arguments.iter().map(|value| if source.dice.one_in(4) { value.clone() } else { sparse(value) }).collect();
        let has_non_finite = |value: &Value| {
            value.matrix().map_or(value.double().is_ok_and(f64::is_nan), |matrix| {
                matrix.stored().iter().any(|cell| !cell.is_finite())
            })
        };
        let multiplies = primitive.name.contains('*')
            || [
                "ppred",
                "quantize_compress",
                "crossprod",
                "tcrossprod",
                "quotientAt",
                "gram",
                "productChain",
                "sumOfProducts",
            ]
            .contains(&primitive.name);
        match (expected, primitive.evaluate(&Quiet, &mut mixed)) {
            (Ok(dense), Ok(sparse)) if agree(dense, &sparse, multiplies && arguments.iter().any(has_non_finite)) => {
                None
            }
            (Err(dense), Err(sparse)) if *dense == sparse => None,
            (dense, sparse) => Some(format!("{:.200} but sparse {sparse:?}", format!("{dense:?}"))),
        }
    });
}

#[test]
fn shape_rules_hold_of_real_results() {
    for_each_trial(|primitive, source, arguments, outcome| {
        let result = outcome.as_ref().ok()?;
        (0..4).find_map(|_| {
            let infos: Vec<Info> = arguments.iter().map(|value| source.partly_known(value)).collect();
            let inputs: Vec<&Info> = infos.iter().collect();
            let inferred = primitive.infer(&inputs);
            let sound = inferred.as_ref().is_ok_and(|info| {
                info.admits(result) && primitive.work(&inputs, info).is_none_or(|work| work.units >= 0.0)
            });
            (!sound).then(|| {
                format!(
                    "from {:?}, inferred {inferred:?} but got {}",
                    infos.iter().map(Info::to_string).collect::<Vec<_>>(),
                    Info::of(result)
                )
            })
        })
    });
}

#[test]
fn the_reference_page_is_current() {
    let (path, page) = (project_path("docs/reference.md"), ops::reference_page());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `INSTA_UPDATE=always cargo test reference`");
}
