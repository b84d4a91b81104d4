//! The lines of a square whose sums a class constrains.

/// A row, a column or a diagonal, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// A row.
    Row(usize),
    /// A column.
    Column(usize),
    /// Runs down and to the right. 0 starts at the top left; `k` starts `k` columns on, and is broken.
    Diagonal(usize),
    /// Runs down and to the left. 0 starts at the top right; `k` starts `k` columns back, and is broken.
    Antidiagonal(usize),
}

impl Line {
    /// The row and column of the line's cell number `step`.
    #[inline]
    pub fn position(self, order: usize, step: usize) -> (usize, usize) {
        let wrap = |column: usize| {
            if column < order {
                column
            } else {
                column - order
            }
        };
        match self {
            Self::Row(row) => (row, step),
            Self::Column(column) => (step, column),
            Self::Diagonal(shift) => (step, wrap(step + shift)),
            Self::Antidiagonal(shift) => (step, order - 1 - wrap(step + shift)),
        }
    }

    /// The row-major indices of the line's cells.
    pub fn cells(self, order: usize) -> impl Iterator<Item = usize> {
        (0..order)
            .map(move |step| self.position(order, step))
            .map(move |(row, column)| row * order + column)
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Row(row) => write!(f, "row {row}"),
            Self::Column(column) => write!(f, "column {column}"),
            Self::Diagonal(0) => write!(f, "the main diagonal"),
            Self::Antidiagonal(0) => write!(f, "the antidiagonal"),
            Self::Diagonal(shift) => write!(f, "broken diagonal {shift}"),
            Self::Antidiagonal(shift) => write!(f, "broken antidiagonal {shift}"),
        }
    }
}
