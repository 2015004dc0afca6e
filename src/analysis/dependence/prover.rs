//! Proves that a polynomial is not negative, from the bounds of its atoms. This is Banerjee's test,
//! with bounds and coefficients that may be symbolic.

use super::polynomial::{Atom, Polynomial};
use std::cell::Cell;

/// The steps that one proof may take. Giving up is safe: the loop is refused.
const FUEL: u32 = 2000;

#[derive(Clone, Default)]
pub struct Bounds {
    pub at_least: Vec<Polynomial>,
    pub at_most: Vec<Polynomial>,
    pub whole: bool,
}

pub struct Prover<'a> {
    atoms: &'a [Bounds],
    /// Further polynomials that are not negative.
    facts: &'a [Polynomial],
    fuel: Cell<u32>,
}

impl<'a> Prover<'a> {
    pub fn new(atoms: &'a [Bounds], facts: &'a [Polynomial]) -> Prover<'a> {
        Prover { atoms, facts, fuel: Cell::new(0) }
    }

    pub fn at_least(&self, polynomial: &Polynomial, least: f64) -> bool {
        self.fuel.set(FUEL);
        self.not_negative(&polynomial.plus(-least), 2)
    }

    pub fn is_whole(&self, polynomial: &Polynomial) -> bool {
        polynomial.terms().all(|(monomial, coefficient)| {
            coefficient.fract() == 0.0 && monomial.iter().all(|&atom| self.atoms[atom].whole)
        })
    }

    fn not_negative(&self, polynomial: &Polynomial, facts_left: u32) -> bool {
        let Some(atom) = polynomial.latest_atom() else { return polynomial.coefficient(&[]) >= 0.0 };
        let Some(fuel) = self.fuel.get().checked_sub(1) else { return false };
        self.fuel.set(fuel);
        self.by_bounds(polynomial, atom, facts_left)
            || facts_left > 0 && self.facts.iter().any(|fact| self.by_fact(polynomial, atom, fact, facts_left - 1))
    }

    /// Replaces the atom by whichever of its bounds makes the polynomial least.
    fn by_bounds(&self, polynomial: &Polynomial, atom: Atom, facts_left: u32) -> bool {
        let ((slope, rest), bounds) = (polynomial.divide(&[atom]), &self.atoms[atom]);
        [(1.0, &bounds.at_least), (-1.0, &bounds.at_most)].into_iter().any(|(sign, bounds)| {
            !bounds.is_empty()
                && self.not_negative(&slope.scaled(sign), facts_left)
                && bounds.iter().any(|bound| self.not_negative(&(&(&slope * bound) + &rest), facts_left))
        })
    }

    /// Takes away the multiple of a fact that cancels one of the atom's terms.
    fn by_fact(&self, polynomial: &Polynomial, atom: Atom, fact: &Polynomial, facts_left: u32) -> bool {
        fact.terms().filter(|term| term.0.contains(&atom)).any(|(monomial, coefficient)| {
            let multiple = polynomial.divide(monomial).0.scaled(1.0 / coefficient);
            let usable = multiple != Polynomial::default()
                && multiple.is_manageable()
                && self.not_negative(&multiple, facts_left);
            usable && self.not_negative(&(polynomial - &(&multiple * fact)), facts_left)
        })
    }
}
