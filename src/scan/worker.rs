//! What one thread makes of a band: tallies, or matches in order.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::search::{Band, Halt, Hits, Searcher, Sink};
use super::{Batch, Detail, Position, Sizes};
use crate::engine::{Engine, Outlet, Stopped};
use crate::grid::{Extent, GridError, View};
use crate::square::Rules;

/// Hits sent to the density map at a time.
const HITS_PER_PIECE: usize = 8192;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Count,
    Largest,
    List(Detail),
}

/// One scan of one input.
pub(super) struct Job<'a> {
    pub engine: &'a Engine,
    pub rules: Rules,
    pub goal: Goal,
    pub sizes: Sizes,
    /// The orders that may fit.
    pub orders: Range<usize>,
    pub maps_density: bool,
    /// Whether the stored rows are the grid's columns.
    pub transposed: bool,
    /// The largest order with a match so far, under [`Goal::Largest`].
    pub floor: AtomicUsize,
}

impl Job<'_> {
    /// Releases finished pages, once there is more input than one task takes.
    pub fn tidy(&self, view: View<'_>) {
        if self.engine.progress().done() > 0 {
            view.release_finished(self.engine.threads());
        }
    }

    /// How many rows a window has below its top row, at most.
    pub fn reach(&self) -> usize {
        self.orders
            .clone()
            .next_back()
            .map_or(0, |greatest| greatest - 1)
    }
}

/// What tasks send to the fold. Rows count from the end of the last extent.
pub(super) enum Piece {
    Tallies(Vec<Tally>),
    Hits(Vec<Hits>),
    Matches(Batch),
    /// The task is done with these rows, and with the input up to `end`.
    Done {
        extent: Extent,
        end: usize,
        progress: u64,
    },
    Failed(GridError),
}

/// Some matches of one order, and the first of them.
pub(super) struct Tally {
    pub count: u64,
    pub first: Position,
}

pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    searcher: Searcher,
    hits: Vec<Hits>,
}

/// Ends a task: a failure goes to the fold, which reports the first in task order.
pub(super) fn conclude(
    outlet: &Outlet<'_, Piece>,
    outcome: Result<Piece, Halt>,
    weight: usize,
) -> Result<(), Stopped> {
    match outcome {
        Ok(piece) => outlet.emit(piece, weight),
        Err(Halt::Failed(error)) => outlet.emit(Piece::Failed(error), 0),
        Err(Halt::Stopped | Halt::Full) => Err(Stopped),
    }
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            searcher: Searcher::new(job.engine.level(), job.rules, job.sizes),
            hits: Vec::new(),
        }
    }

    /// Searches for every `step`th of `orders`, from the greatest.
    pub fn scan(
        &mut self,
        band: Band<'_>,
        orders: Range<usize>,
        step: usize,
        outlet: &Outlet<'_, Piece>,
    ) -> Result<(), Halt> {
        let fits = band.grid.rows.min(band.grid.columns);
        let orders: Vec<_> = orders
            .rev()
            .step_by(step)
            .skip_while(|&order| order > fits)
            .collect();
        if let Goal::List(detail) = self.job.goal {
            return self.list(band, &orders, detail, outlet);
        }
        let mut counter = Counter {
            job: self.job,
            outlet,
            tallies: Vec::new(),
            hits: Vec::new(),
        };
        self.searcher.search(band, &orders, &mut counter)?;
        counter.flush()
    }

    fn list(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        detail: Detail,
        outlet: &Outlet<'_, Piece>,
    ) -> Result<(), Halt> {
        self.hits.clear();
        let limit = if band.tops * band.lefts > 1 {
            self.job.sizes.hit_limit
        } else {
            usize::MAX
        };
        match self.searcher.search(
            band,
            orders,
            &mut Gatherer {
                hits: &mut self.hits,
                limit,
                outlet,
            },
        ) {
            Err(Halt::Full) => {
                let (tops, lefts) = (band.tops, band.lefts);
                let halves = if tops > 1 {
                    [(0..tops / 2, 0..lefts), (tops / 2..tops, 0..lefts)]
                } else {
                    [(0..1, 0..lefts / 2), (0..1, lefts / 2..lefts)]
                };
                return halves.into_iter().try_for_each(|(tops, lefts)| {
                    self.list(band.part(tops, lefts, orders[0]), orders, detail, outlet)
                });
            }
            outcome => outcome?,
        }
        self.hits
            .sort_unstable_by_key(|hits| (hits.row, hits.column, hits.order));
        let mut lister = Lister {
            band,
            detail,
            batch: Batch::default(),
            line: Vec::new(),
        };
        for group in self
            .hits
            .chunk_by(|a, b| (a.row, a.column) == (b.row, b.column))
        {
            let any = Hits {
                mask: group.iter().fold(0, |mask, hits| mask | hits.mask),
                ..group[0]
            };
            for (row, column) in any.positions() {
                for hits in group
                    .iter()
                    .filter(|hits| hits.mask >> (column - hits.column) & 1 == 1)
                {
                    lister.push(row, column, hits.order);
                    if lister.batch.is_full() {
                        lister.flush(outlet)?;
                    }
                }
            }
        }
        Ok(lister.flush(outlet)?)
    }
}

struct Counter<'a> {
    job: &'a Job<'a>,
    outlet: &'a Outlet<'a, Piece>,
    tallies: Vec<Tally>,
    hits: Vec<Hits>,
}

impl Counter<'_> {
    fn flush(&mut self) -> Result<(), Halt> {
        let (tallies, hits) = (
            std::mem::take(&mut self.tallies),
            std::mem::take(&mut self.hits),
        );
        let bytes = (size_of_val(&tallies[..]), size_of_val(&hits[..]));
        if !tallies.is_empty() {
            self.outlet.emit(Piece::Tallies(tallies), bytes.0)?;
        }
        if !hits.is_empty() {
            self.outlet.emit(Piece::Hits(hits), bytes.1)?;
        }
        Ok(())
    }
}

impl Sink for Counter<'_> {
    fn wants(&mut self, order: usize) -> Result<bool, Halt> {
        self.outlet.check()?;
        Ok(order >= self.job.floor.load(Relaxed))
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        let (row, column) = hits.positions().next().unwrap_or_default();
        let (row, column) = if self.job.transposed {
            (column, row)
        } else {
            (row, column)
        };
        let (first, count) = (
            Position {
                order: hits.order,
                row: row as u64,
                column: column as u64,
            },
            hits.mask.count_ones().into(),
        );
        match self.tallies.last_mut() {
            Some(tally) if tally.first.order == hits.order => {
                *tally = Tally {
                    count: tally.count + count,
                    first: first.best(Some(tally.first)),
                }
            }
            _ => {
                self.tallies.push(Tally { count, first });
                if self.job.goal == Goal::Largest {
                    self.job.floor.fetch_max(hits.order, Relaxed);
                }
            }
        }
        if self.job.maps_density {
            self.hits.push(hits);
        }
        if self.hits.len().max(self.tallies.len()) >= HITS_PER_PIECE {
            self.flush()
        } else {
            Ok(())
        }
    }
}

/// Keeps hits as rows of 64 aligned columns, so that sorting them sorts the matches.
struct Gatherer<'a> {
    hits: &'a mut Vec<Hits>,
    limit: usize,
    outlet: &'a Outlet<'a, Piece>,
}

impl Gatherer<'_> {
    fn push(&mut self, hits: Hits) {
        match self.hits.last_mut() {
            Some(last)
                if (last.row, last.column, last.order) == (hits.row, hits.column, hits.order) =>
            {
                last.mask |= hits.mask
            }
            _ if hits.mask != 0 => self.hits.push(hits),
            _ => {}
        }
    }
}

impl Sink for Gatherer<'_> {
    fn wants(&mut self, _: usize) -> Result<bool, Halt> {
        Ok(self.outlet.check().map(|()| true)?)
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        let (column, shift) = (hits.column / 64 * 64, hits.column % 64);
        if hits.vertical {
            hits.positions().for_each(|(row, _)| {
                self.push(Hits {
                    row,
                    column,
                    mask: 1 << shift,
                    vertical: false,
                    ..hits
                })
            });
        } else {
            self.push(Hits {
                column,
                mask: hits.mask << shift,
                ..hits
            });
            self.push(Hits {
                column: column + 64,
                mask: hits.mask >> 1 >> (63 - shift),
                ..hits
            });
        }
        if self.hits.len() > self.limit {
            Err(Halt::Full)
        } else {
            Ok(())
        }
    }
}

/// Fills batches with the sums and cells of matches.
struct Lister<'a> {
    band: Band<'a>,
    detail: Detail,
    batch: Batch,
    line: Vec<i64>,
}

impl Lister<'_> {
    fn push(&mut self, row: usize, column: usize, order: usize) {
        let (top, left) = (row - self.band.origin.0, column - self.band.origin.1);
        let position = Position {
            order,
            row: row as u64,
            column: column as u64,
        };
        let sum = match self.batch.entries.last() {
            // Neighbours share a column, and so their sum.
            Some(&(last, sum))
                if order > 1
                    && Position {
                        column: last.column + 1,
                        ..last
                    } == position =>
            {
                sum
            }
            _ => {
                self.line.clear();
                self.band
                    .grid
                    .crop(top..top + 1, left..left + order)
                    .copy_into(&mut self.line);
                self.line.iter().copied().map(i128::from).sum()
            }
        };
        self.batch.entries.push((position, sum));
        if self.detail == Detail::Cells {
            self.band
                .grid
                .crop(top..top + order, left..left + order)
                .copy_into(&mut self.batch.cells);
        }
    }

    fn flush(&mut self, outlet: &Outlet<'_, Piece>) -> Result<(), Stopped> {
        let bytes = self.batch.size_in_bytes();
        if bytes == 0 {
            Ok(())
        } else {
            outlet.emit(Piece::Matches(std::mem::take(&mut self.batch)), bytes)
        }
    }
}
