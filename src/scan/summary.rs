//! What a scan found in one input.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::density::Density;
use crate::grid::Detected;

/// What a scan found in one input, or in a shard's part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The grid's height.
    pub rows: u64,
    /// The grid's width.
    pub columns: u64,
    /// Cells that hold no number.
    pub missing: u64,
    /// Blank lines, comments and rules between the rows of a text.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub skipped_inside: u64,
    /// Rows of bare separators, comments and rules below its last row.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub skipped_below: u64,
    /// The matches of each order that has any. [`Scan::largest`](super::Scan::largest) counts one order only.
    pub by_order: BTreeMap<usize, u64>,
    /// The first match of the largest order that has one.
    pub largest: Option<Position>,
    /// How the input was read.
    pub detected: Detected,
    /// Where the matches lie, if [`Scan::with_density`](super::Scan::with_density) asked for it.
    #[serde(skip)]
    pub density: Option<Density>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Where a match is. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The square's order.
    pub order: usize,
    /// Its top row.
    pub row: u64,
    /// Its left column.
    pub column: u64,
}

impl Position {
    /// The one of larger order, or else the earlier.
    #[inline]
    pub(super) fn best(self, other: Option<Self>) -> Self {
        let rank = |position: &Self| {
            (
                std::cmp::Reverse(position.order),
                position.row,
                position.column,
            )
        };
        other
            .filter(|other| rank(other) <= rank(&self))
            .unwrap_or(self)
    }
}

impl Summary {
    /// The matches of all orders.
    pub fn count(&self) -> u64 {
        self.by_order.values().sum()
    }

    /// Where the next shard's position belongs, if this summary covers all the shards before it.
    pub fn place(&self, position: Position) -> Position {
        if self.detected.fortran_order {
            Position {
                column: position.column + self.columns,
                ..position
            }
        } else {
            Position {
                row: position.row + self.rows,
                ..position
            }
        }
    }

    /// Adds the next shard's summary of the same input.
    pub fn append(&mut self, next: Self) {
        if let Some(largest) = next.largest {
            self.largest = Some(self.place(largest).best(self.largest));
        }
        if next.detected.fortran_order {
            (self.rows, self.columns) = (next.rows, self.columns + next.columns);
        } else {
            (self.rows, self.columns) = (self.rows + next.rows, next.columns);
        }
        self.missing += next.missing;
        self.skipped_inside += next.skipped_inside;
        self.skipped_below += next.skipped_below;
        next.by_order
            .into_iter()
            .for_each(|(order, count)| *self.by_order.entry(order).or_default() += count);
        self.detected = next.detected;
    }

    /// Forgets the counts of all orders but the largest.
    pub fn keep_largest(&mut self) {
        self.by_order
            .retain(|&order, _| self.largest.is_some_and(|largest| largest.order == order));
    }
}
