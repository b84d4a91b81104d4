//! Keeps the first few matches of a band, for a listing with a limit.

use std::collections::BinaryHeap;

use crate::engine::Outlet;
use crate::grid::Band;
use crate::scan::finding::Finding;
use crate::scan::search::{Halt, Hits, Sink};
use crate::scan::summary::Position;

/// A match, compared as the listing sorts it. That is by the band's columns first, if it is transposed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    line: usize,
    along: usize,
    order: usize,
}

pub(super) struct Earliest<'a> {
    /// The latest is on top.
    keys: BinaryHeap<Key>,
    limit: usize,
    is_transposed: bool,
    outlet: &'a Outlet<'a, Finding>,
}

impl<'a> Earliest<'a> {
    pub fn new(limit: usize, is_transposed: bool, outlet: &'a Outlet<'a, Finding>) -> Self {
        Self {
            keys: BinaryHeap::new(),
            limit,
            is_transposed,
            outlet,
        }
    }

    /// Rows and columns as lines and places along them, or the reverse.
    fn orient<T>(&self, first: T, second: T) -> (T, T) {
        if self.is_transposed {
            (second, first)
        } else {
            (first, second)
        }
    }

    /// The match that a further one must come before.
    fn cutoff(&self) -> Option<Key> {
        self.keys
            .peek()
            .copied()
            .filter(|_| self.keys.len() == self.limit)
    }

    /// The parts of the band in which a match of an order above all so far could still be kept.
    ///
    /// ```text
    /// a a a a a a
    /// b b x . . .     x is the cutoff
    /// ```
    pub fn open_parts<'b>(&self, band: Band<'b>, greatest_order: usize) -> Vec<Band<'b>> {
        let Some(cutoff) = self.cutoff() else {
            return vec![band];
        };
        let (first_line, first_along) = self.orient(band.origin.0, band.origin.1);
        let line = cutoff.line - first_line;
        let whole_lines = (0..line, 0..band.tops.max(band.lefts));
        let last_line = (line..line + 1, 0..cutoff.along - first_along);
        [whole_lines, last_line]
            .into_iter()
            .filter(|(lines, along)| !lines.is_empty() && !along.is_empty())
            .map(|(lines, along)| self.orient(lines, along))
            .map(|(tops, lefts)| band.part(tops, lefts, greatest_order))
            .collect()
    }

    /// The matches by the band's rows, columns and orders.
    pub fn into_positions(self) -> Vec<Position> {
        let position = |key: &Key| {
            let (row, column) = self.orient(key.line as u64, key.along as u64);
            Position {
                order: key.order,
                row,
                column,
            }
        };
        let mut positions: Vec<_> = self.keys.iter().map(position).collect();
        positions.sort_unstable_by_key(|position| (position.row, position.column, position.order));
        positions
    }
}

impl Sink for Earliest<'_> {
    fn wants(&mut self, _: usize) -> Result<bool, Halt> {
        self.outlet.check()?;
        Ok(true)
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        for (row, column) in hits.positions() {
            let (line, along) = self.orient(row, column);
            let key = Key {
                line,
                along,
                order: hits.order,
            };
            match self.cutoff() {
                // The rest of the hits are later still.
                Some(cutoff) if key > cutoff => break,
                Some(_) => drop(self.keys.pop()),
                None => {}
            }
            self.keys.push(key);
        }
        Ok(())
    }
}
