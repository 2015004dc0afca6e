//! Polynomials over unknown numbers, in which subscripts are expressed.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

/// An unknown number. Its bounds mention only atoms with lower numbers.
pub type Atom = usize;

/// A product of atoms, ascending.
pub type Monomial = Vec<Atom>;

/// Equal for equal polynomials, and fit for hashing.
pub type Key = Vec<(Monomial, u64)>;

/// No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Monomial, f64>);

impl Polynomial {
    pub fn constant(value: f64) -> Polynomial {
        Polynomial::from_iter([(Vec::new(), value)])
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial::from_iter([(vec![atom], 1.0)])
    }

    pub fn scaled(&self, factor: f64) -> Polynomial {
        self * &Polynomial::constant(factor)
    }

    pub fn plus(&self, constant: f64) -> Polynomial {
        self + &Polynomial::constant(constant)
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, f64)> + Clone {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn coefficient(&self, monomial: &[Atom]) -> f64 {
        self.0.get(monomial).copied().unwrap_or(0.0)
    }

    pub fn as_constant(&self) -> Option<f64> {
        self.0.keys().all(Vec::is_empty).then(|| self.coefficient(&[]))
    }

    pub fn latest_atom(&self) -> Option<Atom> {
        self.0.keys().filter_map(|monomial| monomial.last().copied()).max()
    }

    /// `(quotient, remainder)`, where the remainder has the terms that lack the factor.
    pub fn divide(&self, factor: &[Atom]) -> (Polynomial, Polynomial) {
        let without = |monomial: &Monomial| {
            factor.iter().try_fold(monomial.clone(), |mut rest, atom| {
                rest.remove(rest.iter().position(|own| own == atom)?);
                Some(rest)
            })
        };
        let quotient =
            self.terms().filter_map(|(monomial, coefficient)| Some((without(monomial)?, coefficient))).collect();
        (
            quotient,
            self.terms()
                .filter(|term| without(term.0).is_none())
                .map(|(monomial, coefficient)| (monomial.clone(), coefficient))
                .collect(),
        )
    }

    pub fn evaluate(&self, value: &dyn Fn(Atom) -> Option<f64>) -> Option<f64> {
        self.terms()
            .map(|(monomial, coefficient)| {
                Some(coefficient * monomial.iter().map(|&atom| value(atom)).product::<Option<f64>>()?)
            })
            .sum()
    }

    /// Small, and with coefficients on which arithmetic is exact. Any other is treated as an unknown.
    pub fn is_manageable(&self) -> bool {
        self.0.len() <= 24
            && self.terms().all(|(monomial, coefficient)| {
                monomial.len() <= 6 && coefficient.abs() < 1e9 && (coefficient * 1024.0).fract() == 0.0
            })
    }

    pub fn key(&self) -> Key {
        self.terms().map(|(monomial, coefficient)| (monomial.clone(), coefficient.to_bits())).collect()
    }
}

impl FromIterator<(Monomial, f64)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, f64)>>(terms: I) -> Polynomial {
        let mut sum = BTreeMap::new();
        terms.into_iter().for_each(|(monomial, coefficient)| *sum.entry(monomial).or_insert(0.0) += coefficient);
        sum.retain(|_, coefficient| *coefficient != 0.0);
        Polynomial(sum)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        self.0.clone().into_iter().chain(other.0.clone()).collect()
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &other.scaled(-1.0)
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        let product = |(a, x): (&Monomial, f64), (b, y): (&Monomial, f64)| {
            let mut atoms = [a.as_slice(), b].concat();
            crate::sorting::sort(&mut atoms);
            (atoms, x * y)
        };
        self.terms().flat_map(|left| other.terms().map(move |right| product(left, right))).collect()
    }
}
