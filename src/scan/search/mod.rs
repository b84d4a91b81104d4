//! Finds the matches in one band of cells.
//!
//! Each stage only drops windows that cannot match. The [`sieve`] rules out many orders at once, the
//! [`filter`] tests sums modulo 256, and [`exact`] sums take over where the filter drops too little.
//! [`Rules::accepts`] has the last word on anything that sums alone do not decide.

mod bits;
mod exact;
mod filter;
mod sieve;

use std::cell::OnceCell;
use std::ops::Range;

use fearless_simd::Level;

use self::sieve::Sieve;
use super::Sizes;
use crate::engine::Stopped;
use crate::grid::{Grid, GridError, Pages};
use crate::square::{Rules, Square, Values};

/// Some windows of a grid: those whose top left cell is in the first `tops` rows and `lefts` columns.
#[derive(Clone, Copy)]
pub(super) struct Band<'a> {
    pub grid: Grid<'a>,
    pub tops: usize,
    pub lefts: usize,
    /// Where the band's first cell is, in the coordinates that hits are reported in.
    pub origin: (usize, usize),
}

impl<'a> Band<'a> {
    pub fn new(grid: Grid<'a>, tops: usize, first_row: usize) -> Self {
        Self {
            grid,
            tops,
            lefts: grid.columns,
            origin: (first_row, 0),
        }
    }

    /// The windows at `tops` and `lefts`, with the cells that those up to `order` cover.
    pub fn part(self, tops: Range<usize>, lefts: Range<usize>, order: usize) -> Self {
        let (tops, lefts) = (
            tops.start..tops.end.min(self.tops),
            lefts.start..lefts.end.min(self.lefts),
        );
        Self {
            grid: self.grid.crop(
                tops.start..tops.end + order - 1,
                lefts.start..lefts.end + order - 1,
            ),
            origin: (self.origin.0 + tops.start, self.origin.1 + lefts.start),
            tops: tops.len(),
            lefts: lefts.len(),
        }
    }

    /// The tops and the lefts at which a window of this order fits.
    fn room(&self, order: usize) -> Area {
        let fit = |length: usize, owned: usize| 0..owned.min((length + 1).saturating_sub(order));
        Area {
            tops: fit(self.grid.rows, self.tops),
            lefts: fit(self.grid.columns, self.lefts),
        }
    }
}

/// A rectangle of window positions.
#[derive(Clone)]
struct Area {
    tops: Range<usize>,
    lefts: Range<usize>,
}

impl Area {
    fn is_empty(&self) -> bool {
        self.tops.is_empty() || self.lefts.is_empty()
    }

    fn cells(&self, order: usize) -> usize {
        (self.tops.len() + order - 1) * (self.lefts.len() + order - 1)
    }
}

/// Up to 64 matches in a line: bit i of `mask` is the window i cells to the right, or below.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hits {
    pub row: usize,
    pub column: usize,
    pub order: usize,
    pub mask: u64,
    pub vertical: bool,
}

impl Hits {
    pub fn positions(self) -> impl Iterator<Item = (usize, usize)> {
        bits::ones(self.mask).map(move |step| {
            if self.vertical {
                (self.row + step, self.column)
            } else {
                (self.row, self.column + step)
            }
        })
    }
}

/// Why a search ended early.
pub(super) enum Halt {
    Stopped,
    /// The sink holds too much, and wants a smaller band.
    Full,
    Failed(GridError),
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<GridError> for Halt {
    fn from(error: GridError) -> Self {
        Self::Failed(error)
    }
}

/// Takes hits, in no particular order.
pub(super) trait Sink {
    /// Whether to search for this order at all.
    fn wants(&mut self, order: usize) -> Result<bool, Halt>;
    fn take(&mut self, hits: Hits) -> Result<(), Halt>;
}

/// One order's search of one area: what the kernels share.
struct Query<'a> {
    level: Level,
    rules: Rules,
    order: usize,
    /// Exactly the cells that the windows cover.
    band: Band<'a>,
    window: &'a mut Vec<i64>,
}

impl Query<'_> {
    /// The final test of one window.
    fn confirms(&mut self, top: usize, left: usize) -> bool {
        let window = self
            .band
            .grid
            .crop(top..top + self.order, left..left + self.order);
        self.window.clear();
        window.copy_into(self.window);
        Square::new(self.window).is_some_and(|square| self.rules.accepts(square))
            && window.count_missing() == 0
    }

    fn hits(&self, top: usize, left: usize, mask: u64) -> Hits {
        Hits {
            row: self.band.origin.0 + top,
            column: self.band.origin.1 + left,
            order: self.order,
            mask,
            vertical: false,
        }
    }
}

/// A thread's working memory.
#[derive(Default)]
struct Scratch {
    window: Vec<i64>,
    area_bytes: Pages,
    filter: filter::Scratch,
    exact: exact::Scratch,
}

pub(super) struct Searcher {
    level: Level,
    rules: Rules,
    sizes: Sizes,
    scratch: Scratch,
    band_bytes: Pages,
    sieve: sieve::Scratch,
}

impl Searcher {
    pub fn new(level: Level, rules: Rules, sizes: Sizes) -> Self {
        Self {
            level,
            rules,
            sizes,
            scratch: Scratch::default(),
            band_bytes: Pages::default(),
            sieve: sieve::Scratch::default(),
        }
    }

    /// Searches for `orders`, which descend.
    pub fn search(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        sink: &mut dyn Sink,
    ) -> Result<(), Halt> {
        let (large, small) =
            orders.split_at(orders.partition_point(|&order| order >= self.sizes.large_order));
        self.search_together(band, large, self.sizes.large_order / 2, sink)?;
        // Small orders take a block at a time, so that its cells stay in cache for all of them.
        let Some(&greatest) = small.first() else {
            return Ok(());
        };
        let step = self.sizes.block_rows(greatest, band.grid.columns);
        (0..band.tops).step_by(step).try_for_each(|top| {
            self.search_together(
                band.part(top..top + step, 0..band.lefts, greatest),
                small,
                sieve::LEAST_GROUP,
                sink,
            )
        })
    }

    fn search_together(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        group: usize,
        sink: &mut dyn Sink,
    ) -> Result<(), Halt> {
        let Self { level, rules, .. } = *self;
        let range = OnceCell::new();
        let range = || *range.get_or_init(|| band.grid.range(level));
        let orders = &orders[orders.partition_point(|&order| band.room(order).is_empty())..];
        let mut sieve = Sieve::new(level, band, orders, group, &mut self.sieve);
        let (mut band_pages, mut band_bytes) = (Some(&mut self.band_bytes), None);
        for &order in orders {
            if !sink.wants(order)? {
                break;
            }
            // Looking at the range costs a pass, which several orders repay.
            if rules.values != Values::Any
                && orders.len() > 4
                && !has_room_for(rules, order, range())
            {
                continue;
            }
            for area in sieve.areas(order)? {
                let part = band.part(area.tops.clone(), area.lefts.clone(), order);
                let Scratch {
                    window,
                    area_bytes,
                    filter,
                    exact,
                } = &mut self.scratch;
                let mut query = Query {
                    level,
                    rules,
                    order,
                    band: part,
                    window,
                };
                if 8 * area.cells(order) >= band.grid.rows * band.grid.columns
                    && let Some(pages) = band_pages.take()
                {
                    band_bytes = Some(band.grid.low_bytes(level, pages)?);
                }
                let bytes = match band_bytes {
                    Some(grid) => {
                        Band { grid, ..band }
                            .part(area.tops, area.lefts, order)
                            .grid
                    }
                    None => part.grid.low_bytes(level, area_bytes)?,
                };
                if let Some(top) = filter::search(&mut query, bytes, filter, sink)? {
                    query.band = part.part(top..part.tops, 0..part.lefts, order);
                    exact::search(query, range(), exact, sink)?;
                }
            }
        }
        Ok(())
    }
}

/// Whether cells within `least..=greatest` can make a match of this order.
fn has_room_for(rules: Rules, order: usize, (least, greatest): (i64, i64)) -> bool {
    let (least, greatest, order_wide) = (i128::from(least), i128::from(greatest), order as i128);
    let reaches_sum = rules
        .line_sum(order)
        .is_none_or(|sum| (order_wide * least..=order_wide * greatest).contains(&sum));
    reaches_sum
        && match rules.values {
            Values::Normal => least <= 1 && greatest >= order_wide * order_wide,
            Values::Distinct => greatest - least + 1 >= order_wide * order_wide,
            Values::Any => true,
        }
}
