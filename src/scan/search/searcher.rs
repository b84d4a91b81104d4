//! Takes a band through the stages, for every order.

use std::cell::OnceCell;

use fearless_simd::Level;

use super::area::Area;
use super::hits::{Halt, Sink};
use super::query::{Query, has_room_for};
use super::sieve::{self, Sieve};
use super::{exact, filter};
use crate::grid::{Band, Pages};
use crate::scan::sizes::Sizes;
use crate::square::{Rules, Values};

/// A thread's working memory.
#[derive(Default)]
struct Scratch {
    window: Vec<i64>,
    area_bytes: Pages,
    filter: filter::Scratch,
    exact: exact::Scratch,
}

pub(in crate::scan) struct Searcher {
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
        let step = self.sizes.block_rows(greatest, band.cells.columns);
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
        let range = || *range.get_or_init(|| band.cells.range(level));
        let orders = &orders[orders.partition_point(|&order| Area::of(band, order).is_empty())..];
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
                if 8 * area.cells(order) >= band.cells.rows * band.cells.columns
                    && let Some(pages) = band_pages.take()
                {
                    band_bytes = Some(band.cells.low_bytes(level, pages)?);
                }
                let bytes = match band_bytes {
                    Some(grid) => {
                        Band {
                            cells: grid,
                            ..band
                        }
                        .part(area.tops, area.lefts, order)
                        .cells
                    }
                    None => part.cells.low_bytes(level, area_bytes)?,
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
