//! The order in which cells are filled, and what each choice determines.

use super::equations::{Equation, Group, System, groups};
use super::pool::Value;
use crate::enumerate::MAX_ORDER;
use crate::enumerate::problem::Problem;
use crate::square::{Class, Line, Symmetry, frenicle_pairs};

/// One choice.
pub(super) struct Step<V> {
    pub cell: usize,
    pub forced: Vec<Forced<V>>,
    /// The groups through the cell that it leaves open.
    pub bounds: Vec<Bound<V>>,
    /// Known cells that the choice must exceed.
    pub above: Vec<usize>,
    /// Other pairs of cells, complete after this step, of which the first must be the smaller.
    pub ascending: Vec<(usize, usize)>,
}

/// `divisor` × cell = `constant` + Σ `terms` + `slope` × the step's choice.
pub(super) struct Forced<V> {
    pub cell: usize,
    pub constant: V,
    pub terms: Vec<(usize, V)>,
    pub slope: V,
    pub divisor: V,
}

/// The step's cell and `others` more must add to `sum`, less the `known` cells.
pub(super) struct Bound<V> {
    pub sum: V,
    pub known: Vec<usize>,
    pub others: usize,
}

pub(super) struct Plan<V> {
    /// The cells that are known before any choice, and their offsets.
    pub fixed: Vec<(usize, V)>,
    pub steps: Vec<Step<V>>,
    /// How many squares each one found stands for.
    pub weight: u128,
}

impl<V: Value> Plan<V> {
    /// `None` if the equations alone rule out every square.
    pub fn new(problem: &Problem, listing: bool) -> Option<Self> {
        let groups = groups(problem)?;
        let mut system = System::new(problem, &groups)?;
        let mut fixed: Vec<_> = problem
            .givens
            .iter()
            .map(|&(cell, rank)| (cell, V::narrow(problem.offsets[rank])))
            .collect();
        for Equation {
            terms,
            total,
            pivot,
        } in system.take_determined()
        {
            fixed.extend(pivot.map(|cell| (cell, V::narrow(total / terms[cell]))));
        }
        let (mut pairs, weight) = representatives(problem, listing);
        let mut steps = Vec::new();
        while let Some(cell) = next_cell(problem.order, &system.open, &groups) {
            let bound = |group: &Group| {
                let known: Vec<_> = group
                    .cells
                    .iter()
                    .copied()
                    .filter(|&cell| !system.open[cell])
                    .collect();
                let others = group.cells.len() - known.len() - 1;
                (others > 1 && !known.is_empty()).then(|| Bound {
                    sum: V::narrow(group.sum),
                    known,
                    others,
                })
            };
            let bounds = groups
                .iter()
                .filter(|group| group.cells.contains(&cell))
                .filter_map(bound)
                .collect();
            let above = pairs
                .extract_if(.., |&mut (a, b)| b == cell && !system.open[a])
                .map(|(a, _)| a)
                .collect();
            system.choose(cell);
            let forced = system
                .take_determined()
                .into_iter()
                .filter_map(|equation| Forced::new(&equation, cell))
                .collect();
            let ascending = pairs
                .extract_if(.., |&mut (a, b)| !system.open[a] && !system.open[b])
                .collect();
            steps.push(Step {
                cell,
                forced,
                bounds,
                above,
                ascending,
            });
        }
        Some(Self {
            fixed,
            steps,
            weight,
        })
    }
}

impl<V: Value> Forced<V> {
    fn new(equation: &Equation, chosen: usize) -> Option<Self> {
        let cell = equation.pivot?;
        let sign = equation.terms[cell].signum();
        let factor = |other: usize| V::narrow(-sign * equation.terms[other]);
        let others = (0..equation.terms.len())
            .filter(|&other| other != cell && other != chosen && equation.terms[other] != 0);
        Some(Self {
            cell,
            constant: V::narrow(sign * equation.total),
            terms: others.map(|other| (other, factor(other))).collect(),
            slope: factor(chosen),
            divisor: V::narrow(equation.terms[cell].abs()),
        })
    }
}

/// The open cell that brings lines nearest to their end. The two diagonals come first: they cross
/// every other line, and the symmetries are broken on them.
fn next_cell(order: usize, open: &[bool], groups: &[Group]) -> Option<usize> {
    let mut scores = vec![0u64; open.len()];
    for group in groups {
        let left = group.cells.iter().filter(|&&cell| open[cell]).count();
        let is_diagonal = [Line::Diagonal(0), Line::Antidiagonal(0)]
            .iter()
            .any(|line| line.cells(order).eq(group.cells.iter().copied()));
        let urgency = MAX_ORDER - left + if is_diagonal { 2 } else { 0 };
        group
            .cells
            .iter()
            .for_each(|&cell| scores[cell] += 1 << (3 * urgency));
    }
    (0..open.len())
        .rev()
        .filter(|&cell| open[cell])
        .max_by_key(|&cell| scores[cell])
}

/// Pairs of cells that ascend in exactly one square of each set that row and column moves turn into
/// one another, and the size of those sets.
fn representatives(problem: &Problem, listing: bool) -> (Vec<(usize, usize)>, u128) {
    let (order, last) = (problem.order, problem.order - 1);
    let factorial = |count: usize| (1..=count as u128).product::<u128>();
    let at = |row: usize, column: usize| row * order + column;
    match problem.class {
        _ if order == 1 || !problem.givens.is_empty() || (listing && !problem.unique) => {
            (Vec::new(), 1)
        }
        // Any order of the rows and of the columns, and transposition.
        Class::Semi if !listing => {
            let sorted = (1..last).flat_map(|index| {
                [
                    (at(0, index), at(0, index + 1)),
                    (at(index, 0), at(index + 1, 0)),
                ]
            });
            (
                (1..problem.cells())
                    .map(|cell| (0, cell))
                    .chain(sorted)
                    .chain([(1, order)])
                    .collect(),
                2 * factorial(order).pow(2),
            )
        }
        // Moving rows and columns alike, symmetrically about the middle, keeps both diagonals.
        Class::Magic | Class::Associative if !listing => {
            let half = order / 2;
            let mirrored =
                (0..half).map(|index| (at(index, index), at(last - index, last - index)));
            let sorted = (1..half).map(|index| (at(index - 1, index - 1), at(index, index)));
            let other_diagonal = (0..order)
                .filter(|&row| 2 * row != last)
                .map(|row| (0, at(row, last - row)));
            (
                mirrored
                    .chain(sorted)
                    .chain(other_diagonal)
                    .chain([(at(0, last), at(last, 0))])
                    .collect(),
                4 * (factorial(half) << half),
            )
        }
        _ => (frenicle_pairs(order), Symmetry::COUNT as u128),
    }
}
