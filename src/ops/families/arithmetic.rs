//! Operators and functions that work cell by cell, and on scalars.

use super::prelude::*;
use crate::data::kernels::aggregate::Aggregate;
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::kernels::cellwise;
use crate::data::kernels::choice::{self, Arm};
use crate::data::{ScalarType, frames};
use crate::ops::work::{Work, touching_all};
use crate::ops::{Primitive, Role};

#[rustfmt::skip]
const UNARY: &[(UnaryOp, &str, &str, &[&str])] = &[
    (UnaryOp::Negate, "negate(x: scalar|matrix)", "`-x`.", &[]),
    (UnaryOp::Not, "!(x: scalar|matrix)", "Whether the value is zero or false.", &[]),
    (UnaryOp::Abs, "abs(x: scalar|matrix)", "The absolute value.", &[]),
    (UnaryOp::Sign, "sign(x: scalar|matrix)", "1, 0 or -1.", &[]),
    (UnaryOp::Round, "round(x: scalar|matrix)", "The nearest whole number; halves go up.", &[]),
    (UnaryOp::Floor, "floor(x: scalar|matrix)", "Rounds down.", &[]),
    (UnaryOp::Ceil, "ceil(x: scalar|matrix)", "Rounds up.", &["ceiling"]),
    (UnaryOp::Sqrt, "sqrt(x: scalar|matrix)", "The square root.", &[]),
    (UnaryOp::Exp, "exp(x: scalar|matrix)", "e to the power of `x`.", &[]),
    (UnaryOp::Sin, "sin(x: scalar|matrix)", "The sine, in radians.", &[]),
    (UnaryOp::Cos, "cos(x: scalar|matrix)", "The cosine, in radians.", &[]),
    (UnaryOp::Tan, "tan(x: scalar|matrix)", "The tangent, in radians.", &[]),
    (UnaryOp::Asin, "asin(x: scalar|matrix)", "The inverse sine.", &[]),
    (UnaryOp::Acos, "acos(x: scalar|matrix)", "The inverse cosine.", &[]),
    (UnaryOp::Atan, "atan(x: scalar|matrix)", "The inverse tangent.", &[]),
    (UnaryOp::Sinh, "sinh(x: scalar|matrix)", "The hyperbolic sine.", &[]),
    (UnaryOp::Cosh, "cosh(x: scalar|matrix)", "The hyperbolic cosine.", &[]),
    (UnaryOp::Tanh, "tanh(x: scalar|matrix)", "The hyperbolic tangent.", &[]),
    (UnaryOp::IsNan, "is.nan(x: scalar|matrix)", "Whether the value is NaN, which also stands for missing.", &["is.na", "isNA", "isNaN"]),
    (UnaryOp::IsInfinite, "is.infinite(x: scalar|matrix)", "Whether the value is an infinity.", &["isInf"]),
];

#[rustfmt::skip]
const BINARY: &[(BinaryOp, &str, &str)] = &[
    (BinaryOp::Add, "+(a: any, b: any)", "Adds numbers, or joins strings. In every operator, a row or a column on the right is repeated to fill the matrix on the left."),
    (BinaryOp::Subtract, "-(a: scalar|matrix, b: scalar|matrix)", "Subtracts."),
    (BinaryOp::Multiply, "*(a: scalar|matrix, b: scalar|matrix)", "Multiplies cell by cell."),
    (BinaryOp::Divide, "/(a: scalar|matrix, b: scalar|matrix)", "Divides. The result is a double."),
    (BinaryOp::Power, "^(a: scalar|matrix, b: scalar|matrix)", "Raises to a power. The result is a double."),
    (BinaryOp::Remainder, "%%(a: scalar|matrix, b: scalar|matrix)", "The remainder, with the sign of `a`."),
    (BinaryOp::IntegerDivide, "%/%(a: scalar|matrix, b: scalar|matrix)", "The quotient, truncated toward zero."),
    (BinaryOp::Less, "<(a: scalar|matrix|frame, b: scalar|matrix|frame)", "Less than."),
    (BinaryOp::LessOrEqual, "<=(a: scalar|matrix|frame, b: scalar|matrix|frame)", "At most."),
    (BinaryOp::Greater, ">(a: scalar|matrix|frame, b: scalar|matrix|frame)", "Greater than."),
    (BinaryOp::GreaterOrEqual, ">=(a: scalar|matrix|frame, b: scalar|matrix|frame)", "At least."),
    (BinaryOp::Equal, "==(a: scalar|matrix|frame, b: scalar|matrix|frame)", "Equal. NaN equals nothing."),
    (BinaryOp::NotEqual, "!=(a: scalar|matrix|frame, b: scalar|matrix|frame)", "Not equal."),
    (BinaryOp::And, "&(a: scalar|matrix, b: scalar|matrix)", "Both. Always evaluates both sides."),
    (BinaryOp::Or, "|(a: scalar|matrix, b: scalar|matrix)", "Either. Always evaluates both sides."),
    (BinaryOp::Xor, "xor(a: scalar|matrix, b: scalar|matrix)", "Exactly one of the two."),
    (BinaryOp::BitAnd, "bitwAnd(a: scalar|matrix, b: scalar|matrix)", "The bits that both 32-bit integers have."),
    (BinaryOp::BitOr, "bitwOr(a: scalar|matrix, b: scalar|matrix)", "The bits that either has."),
    (BinaryOp::BitXor, "bitwXor(a: scalar|matrix, b: scalar|matrix)", "The bits that just one has."),
    (BinaryOp::ShiftLeft, "bitwShiftL(a: scalar|matrix, b: scalar|matrix)", "Shifts `a` left by `b` bits."),
    (BinaryOp::ShiftRight, "bitwShiftR(a: scalar|matrix, b: scalar|matrix)", "Shifts `a` right by `b` bits, keeping its sign."),
];

pub fn define(all: &mut Registry) {
    for &(op, signature, doc) in BINARY {
        define_binary(all.define(signature, doc), op);
    }
    for &(op, signature, doc, aliases) in UNARY {
        let primitive = all.define(signature, doc).role(Role::Unary(op)).fails(Fails::Never);
        primitive.shape(move |[x]| Ok(unary_shape(op, x))).eval(move |[x]| unary(op, x));
        (primitive.internal, primitive.aliases) = (op == UnaryOp::Negate, aliases.to_vec());
        if op == UnaryOp::Sqrt {
            primitive.cost(dividing);
        } else if let Some(work) = op.transcendental_work() {
            primitive.cost(move |_, result| Some(Rate::Transcendental.times(work * result.stored_cells()?)));
        }
    }

    define_binary(
        all.define("+=(total: scalar|matrix, term: scalar|matrix)", "`total += term`.").internal(),
        BinaryOp::Add,
    )
    .eval(|[total, term]| match (&total, &term) {
        // Each iteration of a parfor adds to an empty total of its own.
        (Value::Matrix(a), Value::Matrix(b)) if a.stored().is_empty() && a.dims() == b.dims() => Ok(term),
        _ => binary(BinaryOp::Add, total, term),
    });

    define_exact_forms(all);

    all.define("log(x: scalar|matrix, base?: scalar|matrix)", "The logarithm: natural, unless a base is given.")
        .fails(Fails::OnSizes)
        .shape(|[x, base]| {
            if base.is_given() { binary_shape(BinaryOp::Logarithm, x, base) } else { Ok(unary_shape(UnaryOp::Log, x)) }
        })
        .cost_per_cell(Rate::Transcendental)
        .eval(|[x, base]| if base.is_set() { binary(BinaryOp::Logarithm, x, base) } else { unary(UnaryOp::Log, x) });

    for (op, aggregate, signature, alias, word) in [
        (BinaryOp::Min, Aggregate::Min, "min(x: scalar|matrix, ...others: scalar|matrix)", "pmin", "least"),
        (BinaryOp::Max, Aggregate::Max, "max(x: scalar|matrix, ...others: scalar|matrix)", "pmax", "greatest"),
    ] {
        all.define(
            signature,
            format!("The {word} cell of one matrix, or the {word} of several arguments, cell by cell. NaN if any is."),
        )
        .alias(alias)
        .role(Role::Binary(op))
        .fails(Fails::OnSizes)
        .shape_all(move |inputs| match inputs {
            [only] if only.is_matrix() => Ok(Info::DOUBLE),
            [only] => Ok(Info::Scalar(only.scalar_type())),
            _ => inputs[1..].iter().try_fold(inputs[0].clone(), |so_far, next| binary_shape(op, &so_far, next)),
        })
        .eval_all(move |arguments| match arguments {
            [Value::Matrix(only)] => Ok(aggregate.of_all(only).into()),
            _ => {
                let first = std::mem::take(&mut arguments[0]);
                arguments[1..].iter_mut().try_fold(first, |so_far, next| binary(op, so_far, std::mem::take(next)))
            }
        });
    }

    all.define(
        "ppred(a: scalar|matrix, b: scalar|matrix, op: scalar)",
        "The comparison that the string `op` names, as in `ppred(X, 0, \">\")`.",
    )
    .shape(|[a, b, op]| {
        op.text().map(operator).transpose()?;
        ensure!(!a.is_scalar() || !b.is_scalar(), "one of the operands must be a matrix");
        Ok(binary_shape(BinaryOp::Equal, a, b)?.shape().dims())
    })
    .eval(|[a, b, op]| binary(operator(&op.text()?)?, a, b));

    all.define(
        "outer(column: matrix, row: matrix, op: scalar)",
        "Applies the operator that the string `op` names to each pair of a column's cell and a row's.",
    )
    .shape(|[column, row, op]| {
        let op = op.text().map(operator).transpose()?;
        let (column, row) =
            (column.shape().require(Shape::column(None), "`column`")?, row.shape().require(Shape::row(None), "`row`")?);
        Ok(Shape::new(column.rows, row.cols).with_nonzeros(column.rows.filter(|_| op == Some(BinaryOp::Equal))))
    })
    .eval(|[column, row, op]| cellwise::outer(operator(&op.text()?)?, &*column.dense()?, &*row.dense()?));

    all.define(
        "ifelse(test: scalar|matrix, then: any, otherwise: any)",
        "`then` where `test` holds, and `otherwise` elsewhere. Under a scalar test, only the chosen one is evaluated.",
    )
    .role(Role::Choose)
    .shape(|[test, then, otherwise]| choice_shape(test, then, otherwise))
    .eval(|[test, then, otherwise]| choose(&test, then, otherwise));
}

/// The arithmetic of a subscript, where the proof that a parfor is safe counts on its being exact.
fn define_exact_forms(all: &mut Registry) {
    for (op, signature) in [
        (BinaryOp::Add, "exact+(a: scalar, b: scalar)"),
        (BinaryOp::Subtract, "exact-(a: scalar, b: scalar)"),
        (BinaryOp::Multiply, "exact*(a: scalar, b: scalar)"),
        (BinaryOp::Divide, "exact/(a: scalar, b: scalar)"),
    ] {
        all.define(signature, "Arithmetic in a subscript of a parfor, which fails where it would round.")
            .internal()
            .shape(move |[a, b]| Ok(Info::Scalar(op.result_type(a.scalar_type(), b.scalar_type()))))
            .costs_nothing()
            .eval(move |[a, b]| {
                let (a, b) = (a.scalar()?, b.scalar()?);
                op.without_rounding(a, b)?.ok_or_else(|| {
                    fault!(
                        "{a} {} {b} is rounded, so the iterations of the parfor may depend on each other",
                        op.symbol()
                    )
                    .hint("compute subscripts from whole numbers, or pass `check=0` to run it anyway")
                })
            });
    }
}

/// Dividing, and taking a root, is slower than reading dense cells.
fn dividing(inputs: &[&Info], result: &Info) -> Option<Work> {
    let work = touching_all(inputs, result)?;
    Some(Work { units: work.units * if work.rate == Rate::Stream { 2.0 } else { 1.0 }, ..work })
}

fn define_binary(primitive: &mut Primitive, op: BinaryOp) -> &mut Primitive {
    if op == BinaryOp::Divide {
        primitive.cost(dividing);
    }
    if op.transcendental_work().is_some() {
        primitive.cost(move |inputs, result| match inputs[1].double() {
            Some(2.0) if op == BinaryOp::Power => touching_all(inputs, result),
            _ => Some(Rate::Transcendental.times(op.transcendental_work()? * result.stored_cells()?)),
        });
    }
    primitive
        .role(Role::Binary(op))
        .fails(Fails::OnSizes)
        .shape(move |[a, b]| binary_shape(op, a, b))
        .eval(move |[a, b]| binary(op, a, b))
}

fn operator(symbol: &str) -> Result<BinaryOp> {
    let symbol = if let "&&" | "||" = symbol { &symbol[..1] } else { symbol };
    BinaryOp::from_symbol(symbol)
        .ok_or_else(|| fault!("{symbol:?} is not an operator").hint("name one like \"==\", \"<\" or \"*\""))
}

fn unary_shape(op: UnaryOp, x: &Info) -> Info {
    match x {
        Info::Matrix(shape) if op.apply(0.0) == 0.0 => x.reshaped(*shape),
        Info::Matrix(shape) => x.reshaped(shape.dims()),
        _ if x.is_scalar() => Info::Scalar(op.result_type(x.scalar_type())),
        _ => Info::Any,
    }
}

pub fn unary(op: UnaryOp, x: Value) -> Result<Value> {
    match x {
        Value::Scalar(scalar) => op.on_scalar(&scalar).map(Value::Scalar),
        _ => cellwise::unary(op, x.into_matrix()?).map(Value::from),
    }
}

fn binary_shape(op: BinaryOp, a: &Info, b: &Info) -> Result<Info> {
    let with_scalar = |shape: Shape, scalar: &Info, at_zero: &dyn Fn(f64) -> f64| {
        // A frame's cell may be the text of a number, but `+` with a string means joining.
        if scalar.scalar_type() == Some(ScalarType::Text)
            && (op == BinaryOp::Add || scalar.text().is_some() && scalar.double().is_none())
        {
            return Err(fault!("a string and a matrix do not combine").hint("use `toString(X)` or `as.scalar(X)`"));
        }
        Ok(Info::Matrix(match scalar.double() {
            Some(0.0) if op == BinaryOp::Multiply => shape.with_density(0.0),
            Some(value) if at_zero(value) == 0.0 => shape,
            None if op == BinaryOp::Multiply && !shape.is_all_zero() => shape,
            _ => shape.dims(),
        }))
    };
    match (a, b) {
        _ if a.is_scalar() && b.is_scalar() => Ok(Info::Scalar(op.result_type(a.scalar_type(), b.scalar_type()))),
        (Info::Matrix(left), Info::Matrix(right)) => broadcast(op, *left, *right).map(Info::Matrix),
        (Info::Matrix(shape), _) if b.is_scalar() => with_scalar(*shape, b, &|value| op.apply(0.0, value)),
        (_, Info::Matrix(shape)) if a.is_scalar() => with_scalar(*shape, a, &|value| op.apply(value, 0.0)),
        (Info::Matrix(shape), Info::Any) => Ok(Shape::new(shape.rows, shape.cols.filter(|&cols| cols != 1)).into()),
        (Info::Any, Info::Matrix(_)) => Ok(Info::MATRIX),
        (Info::Any, _) | (_, Info::Any) => Ok(Info::Any),
        (Info::Frame(left), Info::Frame(right)) if op.is_comparison() => {
            Ok(Info::Frame(right.require(*left, "the second frame")?))
        }
        _ => Err(fault!("{} and {} do not combine", a.describe(), b.describe())
            .hint("convert with `as.scalar`, `as.matrix` or `toString`")),
    }
}

/// The right operand is repeated to fill the left one. A column and a row give their outer table.
fn broadcast(op: BinaryOp, left: Shape, right: Shape) -> Result<Shape> {
    let may_be_one = |dim: Dim| unify(dim, Some(1)).is_some();
    let fit = |whole: Dim, part: Dim| if part == Some(1) { Some(whole) } else { unify(whole, part) };
    let may_be_outer = may_be_one(left.cols) && may_be_one(right.rows) && right.cols != Some(1);
    let cols = match (left.cols, right.cols) {
        (_, Some(_)) if may_be_outer && (left.cols.is_none() || right.rows == Some(1)) => Some(right.cols),
        _ if may_be_outer => Some(None),
        _ => fit(left.cols, right.cols),
    };
    let (rows, cols) = fit(left.rows, right.rows).zip(cols).ok_or_else(|| {
        let hint = match () {
            () if fit(right.rows, left.rows).and(fit(right.cols, left.cols)).is_some() => {
                "a row or column to be repeated must be on the right"
            }
            () if left.cols == right.rows && op == BinaryOp::Multiply => "the matrix product is `%*%`",
            () => "the right side must have the same size, or be one row or one column of it",
        };
        fault!("the sizes {left} and {right} do not match").hint(hint)
    })?;
    let (shape, a, b) = (Shape::new(rows, cols), left.density(), right.density());
    Ok(match op {
        BinaryOp::Multiply | BinaryOp::And => shape.with_density(a.min(b)),
        BinaryOp::Divide if a > 0.0 && shape.cells() > Some(crate::data::ROOMY_CELLS) => shape.with_density(a),
        _ if op.apply(0.0, 0.0) == 0.0 => shape.with_density(a + b),
        _ => shape,
    })
}

pub fn binary(op: BinaryOp, a: Value, b: Value) -> Result<Value> {
    Ok(match (a, b) {
        (Value::Scalar(a), Value::Scalar(b)) => Value::Scalar(op.on_scalars(&a, &b)?),
        (Value::Matrix(a), Value::Scalar(b)) => cellwise::matrix_with_scalar(op, a, b.to_double()?)?.into(),
        (Value::Scalar(a), Value::Matrix(b)) => cellwise::scalar_with_matrix(op, a.to_double()?, b)?.into(),
        (Value::Matrix(a), Value::Matrix(b)) if a.cols() == 1 && b.cols() != 1 => match op {
            BinaryOp::Multiply if a.is_all_zero() || b.is_all_zero() => Matrix::zeros(a.rows(), b.cols())?.into(),
            _ => cellwise::outer(op, &*a.dense()?, &*b.dense()?)?.into(),
        },
        (Value::Matrix(a), Value::Matrix(b)) => cellwise::binary(op, a, b)?.into(),
        (a, b) => frames::cells::compare(op, a.frame()?, b.frame()?)?.into(),
    })
}

/// An integer beside a double is given as a double.
fn promotes(chosen: Option<ScalarType>, other: Option<ScalarType>) -> bool {
    chosen == Some(ScalarType::Integer) && other == Some(ScalarType::Double)
}

fn choice_shape(test: &Info, then: &Info, otherwise: &Info) -> Result<Info> {
    let arms = [then, otherwise];
    if test.is_matrix() {
        let mut shape = test.shape();
        for (arm, name) in arms.into_iter().zip(["`then`", "`otherwise`"]) {
            ensure!(
                !matches!(arm, Info::Frame(_) | Info::List(_)),
                "under a matrix test, {name} must be a matrix or a scalar"
            );
            shape = if arm.is_matrix() { arm.shape().require(shape, name)? } else { shape };
        }
        return Ok(shape.dims().into());
    }
    Ok(match (then, otherwise) {
        _ if !test.is_scalar() || arms.contains(&&Info::Any) => {
            if arms.iter().any(|arm| arm.is_matrix()) {
                Info::MATRIX
            } else {
                Info::Any
            }
        }
        (Info::Matrix(shape), other) | (other, Info::Matrix(shape)) if other.is_scalar() => shape.dims().into(),
        _ if then.is_scalar() && otherwise.is_scalar() => match (then.scalar_type(), otherwise.scalar_type()) {
            (a, b) if promotes(a, b) || promotes(b, a) => Info::DOUBLE,
            (a, b) => Info::Scalar(a.filter(|_| a == b)),
        },
        _ => {
            ensure!(
                then.kind() == otherwise.kind(),
                "`then` is {}, but `otherwise` is {}",
                then.describe(),
                otherwise.describe()
            );
            test.boolean().map_or_else(|| then.meet(otherwise), |holds| arms[usize::from(!holds)].clone())
        }
    })
}

fn choose(test: &Value, then: Value, otherwise: Value) -> Result<Value> {
    fn arm(value: &Value) -> Result<Arm<'_>> {
        value.matrix().map(Arm::Cells).or_else(|_| value.double().map(Arm::Constant))
    }
    if let Value::Matrix(test) = test {
        return Ok(choice::choose(test, arm(&then)?, arm(&otherwise)?)?.into());
    }
    Ok(match if test.boolean()? { (then, otherwise) } else { (otherwise, then) } {
        (Value::Scalar(chosen), Value::Matrix(other)) => {
            Matrix::filled(other.rows(), other.cols(), chosen.to_double()?)?.into()
        }
        (Value::Scalar(chosen), Value::Scalar(other))
            if promotes(Some(chosen.scalar_type()), Some(other.scalar_type())) =>
        {
            chosen.to_double()?.into()
        }
        (chosen, _) => chosen,
    })
}
