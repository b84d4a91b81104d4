//! What tasks send to the fold.

use super::batch::Batch;
use super::search::Hits;
use super::summary::Position;
use crate::grid::{GridError, Receipt};

/// Rows count from the end of the last receipt's.
pub(super) enum Finding {
    Tallies(Vec<Tally>),
    Hits(Vec<Hits>),
    /// Rows of a stack, each with how many of its cells are missing.
    Missing(Vec<(usize, u64)>),
    Matches(Batch),
    Done(Receipt),
    Failed(GridError),
}

/// Some matches of one order, and the first of them.
pub(super) struct Tally {
    pub count: u64,
    pub first: Position,
}

impl Tally {
    pub fn of(hits: Hits, is_transposed: bool) -> Self {
        let (row, column) = hits.positions().next().unwrap_or_default();
        let (row, column) = if is_transposed {
            (column, row)
        } else {
            (row, column)
        };
        let first = Position {
            order: hits.order,
            row: row as u64,
            column: column as u64,
        };
        Self {
            count: hits.mask.count_ones().into(),
            first,
        }
    }
}
