//! What one thread makes of a band: tallies, or matches in order.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::batch::{Batch, Detail};
use super::plan::{Goal, Plan};
use super::search::{Halt, Hits, Searcher, Sink};
use super::summary::Position;
use crate::engine::{Outlet, Stopped};
use crate::grid::{Band, GridError, Receipt};

/// Hits sent to the density map at a time.
const HITS_AT_A_TIME: usize = 8192;

/// What tasks send to the fold. Rows count from the end of the last receipt's.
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

pub(super) struct Worker<'a> {
    plan: &'a Plan,
    searcher: Searcher,
    hits: Vec<Hits>,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            searcher: Searcher::new(plan.level, plan.rules, plan.sizes),
            hits: Vec::new(),
        }
    }

    /// Tells the fold of a stack where the band's own cells are missing.
    pub fn locate_missing(
        &self,
        band: Band<'_>,
        outlet: &Outlet<'_, Finding>,
    ) -> Result<(), Stopped> {
        let cells = band.own_cells();
        if !self.plan.is_stack || cells.count_missing() == 0 {
            return Ok(());
        }
        let count = |row: usize| {
            (
                band.origin.0 + row,
                cells.crop(row..row + 1, 0..cells.columns).count_missing(),
            )
        };
        let rows: Vec<_> = (0..cells.rows)
            .map(count)
            .filter(|&(_, missing)| missing > 0)
            .collect();
        let bytes = size_of_val(&rows[..]);
        outlet.emit(Finding::Missing(rows), bytes)
    }

    /// Searches for every `step`th of `orders`, from the greatest.
    pub fn scan(
        &mut self,
        band: Band<'_>,
        orders: Range<usize>,
        step: usize,
        outlet: &Outlet<'_, Finding>,
    ) -> Result<(), Halt> {
        let fits = band.cells.rows.min(band.cells.columns);
        let orders: Vec<_> = orders
            .rev()
            .step_by(step)
            .skip_while(|&order| order > fits)
            .collect();
        if let Goal::List(detail) = self.plan.goal {
            return self.list(band, &orders, detail, outlet);
        }
        let mut counter = Counter {
            plan: self.plan,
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
        outlet: &Outlet<'_, Finding>,
    ) -> Result<(), Halt> {
        self.hits.clear();
        let limit = if band.tops * band.lefts > 1 {
            self.plan.sizes.hit_limit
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
    plan: &'a Plan,
    outlet: &'a Outlet<'a, Finding>,
    tallies: Vec<Tally>,
    hits: Vec<Hits>,
}

impl Counter<'_> {
    #[inline]
    fn count(&mut self, Tally { count, first }: Tally) {
        match self.tallies.last_mut() {
            Some(tally) if tally.first.order == first.order => {
                tally.count += count;
                tally.first = first.best(Some(tally.first));
            }
            _ => {
                self.tallies.push(Tally { count, first });
                if self.plan.goal == Goal::Largest {
                    self.plan.floor.fetch_max(first.order, Relaxed);
                }
            }
        }
    }

    fn flush(&mut self) -> Result<(), Halt> {
        let (tallies, hits) = (
            std::mem::take(&mut self.tallies),
            std::mem::take(&mut self.hits),
        );
        let bytes = (size_of_val(&tallies[..]), size_of_val(&hits[..]));
        if !tallies.is_empty() {
            self.outlet.emit(Finding::Tallies(tallies), bytes.0)?;
        }
        if !hits.is_empty() {
            self.outlet.emit(Finding::Hits(hits), bytes.1)?;
        }
        Ok(())
    }
}

impl Sink for Counter<'_> {
    fn wants(&mut self, order: usize) -> Result<bool, Halt> {
        self.outlet.check()?;
        Ok(order >= self.plan.floor.load(Relaxed))
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        if !self.plan.is_stack {
            self.count(Tally::of(hits, self.plan.transposed));
        }
        if self.plan.maps_density || self.plan.is_stack {
            self.hits.push(hits);
        }
        if self.hits.len().max(self.tallies.len()) >= HITS_AT_A_TIME {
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
    outlet: &'a Outlet<'a, Finding>,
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
                    .cells
                    .crop(top..top + 1, left..left + order)
                    .copy_into(&mut self.line);
                self.line.iter().copied().map(i128::from).sum()
            }
        };
        self.batch.entries.push((position, sum));
        if self.detail == Detail::Cells {
            self.band
                .cells
                .crop(top..top + order, left..left + order)
                .copy_into(&mut self.batch.cells);
        }
    }

    fn flush(&mut self, outlet: &Outlet<'_, Finding>) -> Result<(), Stopped> {
        let bytes = self.batch.size_in_bytes();
        if bytes == 0 {
            Ok(())
        } else {
            outlet.emit(Finding::Matches(std::mem::take(&mut self.batch)), bytes)
        }
    }
}
