//! The sums that a class prescribes, as linear equations over the cells.
//!
//! Elimination finds every cell that the known ones determine, not only the last of a line: the centre
//! of order 3, or the fourth corner of order 4.

use crate::enumerate::problem::{Problem, gcd};

/// Cells with a prescribed sum.
pub(in crate::enumerate) struct Group {
    pub cells: Vec<usize>,
    pub sum: i128,
}

/// The lines of the class, and its opposite pairs. `None` if a pair's sum would be a fraction.
pub(in crate::enumerate) fn groups(problem: &Problem) -> Option<Vec<Group>> {
    let (order, sum, last) = (problem.order, problem.sum?, problem.cells() - 1);
    let mut groups: Vec<_> = problem
        .class
        .lines(order)
        .map(|line| Group {
            cells: line.cells(order).collect(),
            sum,
        })
        .collect();
    if problem.class.is_associative() {
        let pair = (2 * sum % order as i128 == 0).then(|| 2 * sum / order as i128)?;
        groups.extend((0..last.div_ceil(2)).map(|cell| Group {
            cells: vec![cell, last - cell],
            sum: pair,
        }));
    }
    Some(groups)
}

/// Σ `terms[i]` × cell i = `total`.
#[derive(Clone)]
pub(super) struct Equation {
    pub terms: Vec<i128>,
    pub total: i128,
    /// An open cell that no other equation has.
    pub pivot: Option<usize>,
}

/// Equations in reduced form over the cells that are still open.
pub(super) struct System {
    equations: Vec<Equation>,
    pub open: Vec<bool>,
}

impl System {
    /// `None` if no integers satisfy the equations, as for pandiagonal squares of order 6.
    pub fn new(problem: &Problem, groups: &[Group]) -> Option<Self> {
        let mut open = vec![true; problem.cells()];
        let mut equations: Vec<_> = groups
            .iter()
            .map(|group| Equation {
                terms: (0..open.len())
                    .map(|cell| group.cells.contains(&cell).into())
                    .collect(),
                total: group.sum,
                pivot: None,
            })
            .collect();
        for &(cell, rank) in &problem.givens {
            open[cell] = false;
            equations.iter_mut().for_each(|equation| {
                equation.total -= std::mem::take(&mut equation.terms[cell]) * problem.offsets[rank]
            });
        }
        has_integer_solution(equations.clone()).then(|| {
            let mut system = Self { equations, open };
            (0..system.equations.len()).for_each(|index| system.pivot(index));
            system
        })
    }

    /// Gives an equation an open cell of its own, and removes that cell from the others.
    fn pivot(&mut self, index: usize) {
        let pivot = (0..self.open.len())
            .find(|&cell| self.open[cell] && self.equations[index].terms[cell] != 0);
        self.equations[index].pivot = pivot;
        let (Some(pivot), source) = (pivot, self.equations[index].clone()) else {
            return;
        };
        for (_, equation) in self
            .equations
            .iter_mut()
            .enumerate()
            .filter(|(other, equation)| *other != index && equation.terms[pivot] != 0)
        {
            let (keep, take) = (source.terms[pivot], equation.terms[pivot]);
            equation
                .terms
                .iter_mut()
                .zip(&source.terms)
                .for_each(|(term, source)| *term = *term * keep - source * take);
            equation.total = equation.total * keep - source.total * take;
            let common =
                equation.terms.iter().fold(
                    0,
                    |common, &term| if common == 1 { 1 } else { gcd(term, common) },
                );
            if common > 1 {
                equation.terms.iter_mut().for_each(|term| *term /= common);
                equation.total /= common;
            }
        }
    }

    /// Marks a cell as chosen.
    pub fn choose(&mut self, cell: usize) {
        self.open[cell] = false;
        if let Some(index) = self
            .equations
            .iter()
            .position(|equation| equation.pivot == Some(cell))
        {
            self.pivot(index);
        }
    }

    /// Removes the equations that have one open cell, which is thereby closed. Their other cells are chosen ones.
    pub fn take_determined(&mut self) -> Vec<Equation> {
        let open_terms = |equation: &Equation| {
            equation
                .terms
                .iter()
                .zip(&self.open)
                .filter(|&(&term, &open)| open && term != 0)
                .count()
        };
        let determined: Vec<_> = self
            .equations
            .extract_if(.., |equation| open_terms(equation) == 1)
            .collect();
        determined
            .iter()
            .filter_map(|equation| equation.pivot)
            .for_each(|cell| self.open[cell] = false);
        determined
    }
}

/// Euclid's algorithm on the columns leaves each equation one new unknown, which must come out whole.
fn has_integer_solution(mut equations: Vec<Equation>) -> bool {
    for index in 0..equations.len() {
        let rest = &mut equations[index..];
        loop {
            let nonzero = || (0..rest[0].terms.len()).filter(|&cell| rest[0].terms[cell] != 0);
            let Some(least) = nonzero().min_by_key(|&cell| rest[0].terms[cell].abs()) else {
                break;
            };
            let (other, divisor) = (nonzero().find(|&cell| cell != least), rest[0].terms[least]);
            if let Some(other) = other {
                let times = rest[0].terms[other] / divisor;
                rest.iter_mut()
                    .for_each(|equation| equation.terms[other] -= times * equation.terms[least]);
            } else {
                let value = rest[0].total / divisor;
                rest.iter_mut().for_each(|equation| {
                    equation.total -= value * std::mem::take(&mut equation.terms[least])
                });
            }
        }
        if rest[0].total != 0 {
            return false;
        }
    }
    true
}
