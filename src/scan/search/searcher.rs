//! Takes a band through the stages, for every order.

use fearless_simd::Level;

use super::area::Area;
use super::bounds::Bounds;
use super::hits::{Halt, Sink};
use super::pace::Pace;
use super::query::Query;
use super::sieve::{self, Sieve};
use super::{exact, filter};
use crate::grid::{Band, Lookup, Pages};
use crate::scan::sizes::Sizes;
use crate::square::{Rules, Values};

/// The fewest orders that repay a pass for the bounds of the cells.
const LEAST_BOUNDED_ORDERS: usize = 5;

/// What every search of one band and its parts shares.
pub(in crate::scan) struct Context<'a> {
    pub lookup: Lookup<'a>,
    pub pace: Pace<'a>,
}

/// A thread's working memory.
pub(in crate::scan) struct Searcher {
    level: Level,
    rules: Rules,
    sizes: Sizes,
    band_bytes: Pages,
    area_bytes: Pages,
    sieve: sieve::Scratch,
    filter: filter::Scratch,
    exact: exact::Scratch,
}

/// Whether a search for these orders would gain from residues. The sieve needs true values.
pub(in crate::scan) fn suits_residues(orders: std::ops::Range<usize>) -> bool {
    let sieved = orders.start.max(2 * sieve::LEAST_GROUP)..orders.end;
    sieved.len() < sieve::LEAST_ORDERS[0]
}

impl Searcher {
    pub fn new(level: Level, rules: Rules, sizes: Sizes) -> Self {
        Self {
            level,
            rules,
            sizes,
            band_bytes: Pages::default(),
            area_bytes: Pages::default(),
            sieve: sieve::Scratch::default(),
            filter: filter::Scratch::default(),
            exact: exact::Scratch::default(),
        }
    }

    /// Searches for `orders`, which descend.
    pub fn search(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        context: &mut Context<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(), Halt> {
        let large_order = self.sizes.large_order;
        let (large, small) = orders.split_at(orders.partition_point(|&order| order >= large_order));
        self.search_together(band, large, large_order / 2, context, sink)?;
        // Small orders take a block at a time, so that its cells stay in cache for all of them.
        let Some(&greatest) = small.first() else {
            return Ok(());
        };
        let step = self.sizes.block_rows(greatest, band.cells.columns);
        for top in (0..band.tops).step_by(step) {
            let block = band.part(top..top + step, 0..band.lefts, greatest);
            self.search_together(block, small, sieve::LEAST_GROUP, context, sink)?;
        }
        Ok(())
    }

    fn search_together(
        &mut self,
        band: Band<'_>,
        orders: &[usize],
        group: usize,
        context: &mut Context<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(), Halt> {
        let Self { level, rules, .. } = *self;
        let too_large = orders.partition_point(|&order| Area::of(band, order).is_empty());
        context.pace.pass(band, too_large);
        let orders = &orders[too_large..];
        let tries_bounds =
            band.is_exact() && rules.values != Values::Any && orders.len() >= LEAST_BOUNDED_ORDERS;
        let mut bounds = Bounds::new(level);
        let mut sieve = Sieve::new(level, band, rules.values, orders, group, &mut self.sieve);
        let mut band_pages = Some(&mut self.band_bytes);
        let mut band_bytes = None;

        for (index, &order) in orders.iter().enumerate() {
            if !sink.wants(order)? {
                context.pace.pass(band, orders.len() - index);
                break;
            }
            let areas = match tries_bounds && !bounds.admit(band.cells, rules, order) {
                true => Vec::new(),
                false => sieve.areas(order)?,
            };
            for area in areas {
                let part = band.part(area.tops.clone(), area.lefts.clone(), order);
                // A large area pays for the low bytes of the whole band, which later orders use too.
                if 8 * area.cells(order) >= band.cells.rows * band.cells.columns
                    && let Some(pages) = band_pages.take()
                {
                    band_bytes = Some(band.cells.low_bytes(level, pages)?);
                }
                let bytes = match band_bytes {
                    Some(bytes) => area.crop(bytes, order),
                    None => part.cells.low_bytes(level, &mut self.area_bytes)?,
                };
                let query = Query {
                    level,
                    rules,
                    order,
                    band: part,
                };
                let flooded =
                    filter::search(query, bytes, &mut context.lookup, &mut self.filter, sink)?;
                let Some(top) = flooded else { continue };

                let exact = context.lookup.exact(band)?;
                if bounds.admit(exact.cells, rules, order) {
                    let rest = exact.part(area.tops.start + top..area.tops.end, area.lefts, order);
                    let query = Query {
                        band: rest,
                        ..query
                    };
                    exact::search(query, bounds.range(exact.cells), &mut self.exact, sink)?;
                }
            }
            context.pace.pass(band, 1);
        }
        Ok(())
    }
}
