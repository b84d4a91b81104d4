//! Keeps all the hits of a band, to sort them.

use crate::bits::ones;
use crate::engine::Outlet;
use crate::scan::finding::Finding;
use crate::scan::search::{Halt, Hits, Sink};
use crate::scan::summary::Position;

/// Keeps hits as rows of 64 aligned columns, so that sorting them sorts the matches.
pub(super) struct Gatherer<'a> {
    pub hits: &'a mut Vec<Hits>,
    /// It is full when either is passed.
    pub most_hits: usize,
    pub most_matches: u64,
    pub matches: u64,
    pub outlet: &'a Outlet<'a, Finding>,
}

impl Gatherer<'_> {
    fn push(&mut self, hits: Hits) {
        match self.hits.last_mut() {
            Some(last)
                if (last.row, last.column, last.order) == (hits.row, hits.column, hits.order) =>
            {
                last.mask |= hits.mask;
            }
            _ if hits.mask != 0 => self.hits.push(hits),
            _ => {}
        }
    }

    /// Visits the matches by row, column and order.
    pub fn in_order(self, mut visit: impl FnMut(Position) -> Result<(), Halt>) -> Result<(), Halt> {
        self.hits
            .sort_unstable_by_key(|hits| (hits.row, hits.column, hits.order));
        for group in self
            .hits
            .chunk_by(|a, b| (a.row, a.column) == (b.row, b.column))
        {
            let in_any_order = group.iter().fold(0, |mask, hits| mask | hits.mask);
            for bit in ones(in_any_order) {
                for hits in group.iter().filter(|hits| hits.mask >> bit & 1 == 1) {
                    visit(Position {
                        order: hits.order,
                        row: hits.row as u64,
                        column: (hits.column + bit) as u64,
                    })?;
                }
            }
        }
        Ok(())
    }
}

impl Sink for Gatherer<'_> {
    fn wants(&mut self, _: usize) -> Result<bool, Halt> {
        self.outlet.check()?;
        Ok(true)
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        let shift = hits.column % 64;
        let column = hits.column - shift;
        if hits.vertical {
            for (row, _) in hits.positions() {
                self.push(Hits {
                    row,
                    column,
                    mask: 1 << shift,
                    vertical: false,
                    ..hits
                });
            }
        } else {
            let mask = u128::from(hits.mask) << shift;
            self.push(Hits {
                column,
                mask: mask as u64,
                ..hits
            });
            self.push(Hits {
                column: column + 64,
                mask: (mask >> 64) as u64,
                ..hits
            });
        }
        self.matches += u64::from(hits.mask.count_ones());
        match self.hits.len() > self.most_hits || self.matches > self.most_matches {
            true => Err(Halt::Full),
            false => Ok(()),
        }
    }
}
