//! Einstein summation over matrices and vectors.

use super::prelude::*;
use crate::data::kernels::product;
use rustc_hash::FxHashMap;

/// The most terms that are summed one by one, where no product of matrices will do.
const MAX_TERMS: f64 = 1e10;

pub fn define(all: &mut Registry) {
    all.define(
        "einsum(equation: scalar, ...operands: matrix)",
        "Sums products over the letters that the result lacks, as in `einsum(\"ij,jk->ik\", A, B)`.",
    )
    .shape_all(|inputs| {
        let Some(text) = inputs[0].text() else { return Ok(Info::Any) };
        let equation = Equation::parse(text, &inputs[1..])?;
        let size = |at: usize| equation.output.get(at).map_or(Some(1), |letter| equation.sizes[letter]);
        Ok(if equation.output.is_empty() { Info::DOUBLE } else { Shape::new(size(0), size(1)).into() })
    })
    .cost(|inputs, _| {
        let mut sizes =
            Equation::parse(inputs[0].text()?, &inputs[1..]).ok()?.sizes.into_values().collect::<Option<Vec<_>>>()?;
        crate::sorting::sort(&mut sizes);
        Some(Rate::Product.times(
            2.0 * (inputs.len() - 1) as f64 * sizes.iter().rev().take(3).map(|&size| size as f64).product::<f64>(),
        ))
    })
    .eval_all(|arguments| {
        let infos: Vec<Info> = arguments[1..].iter().map(Info::of).collect();
        let equation = Equation::parse(&arguments[0].text()?, &infos.iter().collect::<Vec<_>>())?;
        let factor = |(letters, operand): (&Vec<char>, &Value)| {
            Ok(Factor { letters: letters.clone(), cells: operand.dense()?.into_owned() })
        };
        let result =
            equation.contract(equation.inputs.iter().zip(&arguments[1..]).map(factor).collect::<Result<_>>()?)?;
        Ok(if equation.output.is_empty() { result.cells()[0].into() } else { result.into() })
    });
}

struct Equation {
    inputs: Vec<Vec<char>>,
    output: Vec<char>,
    sizes: FxHashMap<char, Dim>,
}

struct Factor {
    letters: Vec<char>,
    cells: Dense,
}

impl Factor {
    fn at(&self, position: &dyn Fn(char) -> usize) -> f64 {
        match self.letters[..] {
            [row, col] => self.cells.get(position(row), position(col)),
            _ => self.cells.cells()[self.letters.first().map_or(0, |&only| position(only))],
        }
    }
}

impl Equation {
    fn parse(text: &str, operands: &[&Info]) -> Result<Equation> {
        let letters = |term: &str| term.chars().filter(|letter| !letter.is_whitespace()).collect::<Vec<_>>();
        let (inputs, output) =
            text.split_once("->").ok_or_else(|| fault!("the equation needs `->` before the result's letters"))?;
        let (inputs, output): (Vec<_>, _) = (inputs.split(',').map(letters).collect(), letters(output));
        ensure!(
            inputs.len() == operands.len(),
            "the equation has {} terms, but there are {} operands",
            inputs.len(),
            operands.len()
        );
        let mut sizes = FxHashMap::<char, Dim>::default();
        for (term, operand) in inputs.iter().zip(operands) {
            ensure!(
                (1..=2).contains(&term.len()) && term.iter().all(|letter| letter.is_alphabetic()),
                "each term must be one letter or two"
            );
            let dims = if term.len() == 1 {
                [operand.shape().vector_length("an operand of one letter")?; 2]
            } else {
                [operand.rows(), operand.cols()]
            };
            for (letter, dim) in term.iter().zip(dims) {
                let known = sizes.entry(*letter).or_default();
                *known = unify(*known, dim).ok_or_else(|| fault!("the operands disagree on the size of `{letter}`"))?;
            }
        }
        let valid = output.len() <= 2
            && output.iter().all(|letter| sizes.contains_key(letter))
            && output.first().is_none_or(|first| output.get(1) != Some(first));
        ensure!(valid, "the result must have at most two different letters, each from an operand");
        Ok(Equation { inputs, output, sizes })
    }

    fn size(&self, letter: Option<&char>) -> usize {
        letter.and_then(|letter| self.sizes[letter]).map_or(1, |size| size as usize)
    }

    /// The product of `factors`, with a row for each value of one letter and a column for each of another.
    fn table(&self, factors: &[&Factor], rows: Option<&char>, cols: Option<&char>) -> Result<Dense> {
        Dense::from_fn(self.size(rows), self.size(cols), |row, col| {
            factors
                .iter()
                .map(|factor| factor.at(&|letter| if Some(&letter) == rows { row } else { col }))
                .product::<f64>()
                + 0.0
        })
    }

    /// Sums out one letter at a time, each as a product of two matrices, for as long as that works.
    fn contract(&self, mut factors: Vec<Factor>) -> Result<Dense> {
        loop {
            let mut summed: Vec<char> = factors
                .iter()
                .flat_map(|factor| &factor.letters)
                .copied()
                .filter(|letter| !self.output.contains(letter))
                .collect();
            crate::sorting::sort(&mut summed);
            summed.dedup();
            let neighbours = |letter: char| {
                let beside =
                    factors.iter().filter(|factor| factor.letters.contains(&letter)).flat_map(|factor| &factor.letters);
                Vec::from_iter(
                    beside.copied().filter(|&other| other != letter).collect::<std::collections::BTreeSet<_>>(),
                )
            };
            let candidates =
                summed.iter().map(|&letter| (letter, neighbours(letter))).filter(|(_, others)| others.len() <= 2);
            let cells = |others: &[char]| self.size(others.first()) as u64 * self.size(others.get(1)) as u64;
            let Some((letter, others)) = candidates.min_by_key(|(_, others)| cells(others)) else {
                return self.term_by_term(&factors, &summed);
            };
            let used: Vec<Factor> = factors.extract_if(.., |factor| factor.letters.contains(&letter)).collect();
            let (right, left): (Vec<&Factor>, _) =
                used.iter().partition(|factor| others.get(1).is_some_and(|other| factor.letters.contains(other)));
            let (left, right) =
                (self.table(&left, others.first(), Some(&letter))?, self.table(&right, Some(&letter), others.get(1))?);
            factors.push(Factor { letters: others, cells: product::dense(left.view(), right.view())? });
        }
    }

    fn term_by_term(&self, factors: &[Factor], summed: &[char]) -> Result<Dense> {
        let count = |letters: &[char]| letters.iter().map(|letter| self.size(Some(letter)) as f64).product::<f64>();
        ensure!(
            count(summed) * count(&self.output) <= MAX_TERMS,
            "this equation has no order of matrix products, and too many terms to sum directly"
        );
        let (rows, cols) = (self.output.first(), self.output.get(1));
        Dense::from_fn(self.size(rows), self.size(cols), |row, col| {
            let term = |number: u64| {
                let position = |letter: char| match summed.iter().position(|&other| other == letter) {
                    Some(digit) => (number / count(&summed[..digit]) as u64 % self.size(Some(&letter)) as u64) as usize,
                    None if Some(&letter) == rows => row,
                    None => col,
                };
                factors.iter().map(|factor| factor.at(&position)).product::<f64>()
            };
            (0..count(summed) as u64).map(term).sum::<f64>() + 0.0
        })
    }
}
