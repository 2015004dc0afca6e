//! Cumulative probabilities and quantiles of the common distributions.

use super::prelude::*;
use crate::data::kernels::distribution::Distribution;

/// Each distribution's name, what it is called in words, and the signatures of its two functions.
#[rustfmt::skip]
const NAMED: &[(&str, &str, [&str; 2])] = &[
    ("normal", "normal", ["pnorm(target: scalar, mean: scalar = 0, sd: scalar = 1, lower.tail: scalar = TRUE)", "qnorm(target: scalar, mean: scalar = 0, sd: scalar = 1, lower.tail: scalar = TRUE)"]),
    ("exp", "exponential", ["pexp(target: scalar, rate: scalar = 1, lower.tail: scalar = TRUE)", "qexp(target: scalar, rate: scalar = 1, lower.tail: scalar = TRUE)"]),
    ("chisq", "chi-squared", ["pchisq(target: scalar, df: scalar, lower.tail: scalar = TRUE)", "qchisq(target: scalar, df: scalar, lower.tail: scalar = TRUE)"]),
    ("f", "F", ["pf(target: scalar, df1: scalar, df2: scalar, lower.tail: scalar = TRUE)", "qf(target: scalar, df1: scalar, df2: scalar, lower.tail: scalar = TRUE)"]),
    ("t", "t", ["pt(target: scalar, df: scalar, lower.tail: scalar = TRUE)", "qt(target: scalar, df: scalar, lower.tail: scalar = TRUE)"]),
];

pub fn define(all: &mut Registry) {
    let general = [
        "cdf(target: scalar, dist: scalar, mean: scalar = 0, sd: scalar = 1, rate: scalar = 1, df?: scalar, df1?: scalar, df2?: scalar, lower.tail: scalar = TRUE)",
        "icdf(target: scalar, dist: scalar, mean: scalar = 0, sd: scalar = 1, rate: scalar = 1, df?: scalar, df1?: scalar, df2?: scalar, lower.tail: scalar = TRUE)",
    ];
    define_pair(all, None, "\"normal\", \"exp\", \"chisq\", \"f\" or \"t\"", general);
    NAMED.iter().for_each(|&(name, words, signatures)| define_pair(all, Some(name), words, signatures));
}

fn define_pair(all: &mut Registry, fixed: Option<&'static str>, words: &str, signatures: [&'static str; 2]) {
    let docs = [
        format!(
            "The probability of a value up to `target` under the {words} distribution, or with `lower.tail=FALSE` of one above it."
        ),
        format!("The value up to which the {words} distribution has the probability `target`."),
    ];
    for ((signature, doc), inverse) in signatures.into_iter().zip(docs).zip([false, true]) {
        let primitive = all.define(signature, doc);
        let names: Vec<&str> = primitive.parameters.iter().map(|parameter| parameter.name).collect();
        primitive.gives(Info::DOUBLE).eval_all(move |arguments| {
            let argument = |name: &str| {
                let given = names.iter().position(|known| *known == name).and_then(|at| arguments[at].given());
                given.ok_or_else(|| fault!("this distribution needs `{name}`"))
            };
            let name = fixed.map_or_else(
                || argument("dist")?.text().map(|name| name.to_lowercase()),
                |name| Ok(name.to_string()),
            )?;
            let distribution = distribution(&name, |name| argument(name)?.double())?;
            let (target, lower) = (argument("target")?.double()?, argument("lower.tail")?.boolean()?);
            Ok(match inverse {
                true => distribution.quantile(if lower { target } else { 1.0 - target })?,
                false => distribution.tails(target)[usize::from(!lower)],
            }
            .into())
        });
    }
}

fn distribution(name: &str, number: impl Fn(&str) -> Result<f64>) -> Result<Distribution> {
    match name {
        "normal" => Distribution::Normal { mean: number("mean")?, deviation: number("sd")? },
        "exp" => Distribution::Exponential { rate: number("rate")? },
        "chisq" => Distribution::ChiSquared { freedom: number("df")? },
        "f" => Distribution::Fisher { above: number("df1")?, below: number("df2")? },
        "t" => Distribution::Student { freedom: number("df")? },
        _ => return Err(fault!("`dist` must be normal, exp, chisq, f or t, not {name:?}")),
    }
    .validated()
}
