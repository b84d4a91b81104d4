//! What makes a square magic. `scan`, `check` and `enumerate` all take their rules from here.

mod construct;
mod line;
mod rules;
mod symmetry;
mod verdict;

pub use construct::{Construction, ConstructionError, MAX_CONSTRUCTED_ORDER};
pub use line::Line;
pub use rules::{Class, Contradiction, Rules, Values, magic_constant};
pub(crate) use symmetry::{Symmetry, frenicle_pairs};
pub use verdict::Fault;

/// A square of integers, borrowed row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square<'a> {
    order: usize,
    cells: &'a [i64],
}

impl<'a> Square<'a> {
    /// Views `cells` as a square, unless their number is 0 or not a perfect square.
    pub fn new(cells: &'a [i64]) -> Option<Self> {
        let order = cells.len().isqrt();
        (order > 0 && order * order == cells.len()).then_some(Self { order, cells })
    }

    /// The number of rows, and of columns.
    pub fn order(self) -> usize {
        self.order
    }

    /// The cells, row by row.
    pub fn cells(self) -> &'a [i64] {
        self.cells
    }

    /// The rows, from the top.
    pub fn rows(self) -> std::slice::ChunksExact<'a, i64> {
        self.cells.chunks_exact(self.order)
    }

    /// Whether every pair of opposite cells has the sum that it must have where the lines add to `line_sum`.
    fn has_opposites_for(self, line_sum: i128) -> bool {
        opposite_sums(self.cells).all(|pair| pair * self.order as i128 == 2 * line_sum)
    }

    /// The exact sum of a line.
    #[inline]
    pub fn sum(self, line: Line) -> i128 {
        line.cells(self.order)
            .map(|index| i128::from(self.cells[index]))
            .sum()
    }
}

/// Each cell plus the one opposite it through the centre. It also serves for two opposite rows.
pub(crate) fn opposite_sums(cells: &[i64]) -> impl Iterator<Item = i128> {
    let pairs = cells.iter().zip(cells.iter().rev());
    pairs.map(|(&a, &b)| i128::from(a) + i128::from(b))
}
