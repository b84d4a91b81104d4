//! Cuts a band that is in memory into tasks.
//!
//! Small orders are searched in *tiles*: rectangles of window positions. A large order has so much
//! overlap that tiles would mostly repeat one another, so the threads share out the large orders
//! instead, in *stripes*. They are dealt at random, since a periodic grid
//! makes every second or third order far slower than the rest.
//!
//! Both advance together a *storey* of rows at a time, so that finished rows can leave memory:
//!
//! ```text
//! storey 0   stripe, stripe,   tile tile tile,   tile tile tile
//! storey 1   stripe, stripe,   tile tile tile,   tile tile tile
//! ```

use std::ops::Range;

use super::plan::{Goal, Plan};
use crate::engine::Job;
use crate::grid::{Band, Receipt};
use crate::random;

/// Up to this order, a listing of very wide rows takes one row at a time, to keep matches in order.
const ROW_BY_ROW_ORDER: usize = 16;

/// One task: a tile or a stripe.
pub(super) struct Tile<'a> {
    /// Its rows count from the end of those that earlier tiles finish.
    pub band: Band<'a>,
    /// Descending.
    pub orders: Vec<usize>,
    /// Tiles cover each cell once, and stripes cover them again.
    pub is_stripe: bool,
    /// For the rows in which no later tile starts.
    pub receipt: Receipt,
}

#[derive(Clone)]
pub(super) struct Tiling<'a> {
    band: Band<'a>,
    small_orders: Range<usize>,
    large_orders: Range<usize>,
    tile_rows: usize,
    tile_columns: usize,
    storey_rows: usize,
    /// In each storey.
    stripes: usize,
}

impl<'a> Tiling<'a> {
    pub fn new(plan: &Plan, band: Band<'a>, job: &Job<'_>) -> Self {
        let sizes = plan.sizes;
        let width = band.cells.columns;
        let is_listing = matches!(plan.goal, Goal::List(_));
        let least = plan.orders.start;
        let end = plan.orders.end.min(band.cells.rows + 1).max(least);

        // A listing needs all orders of a window together.
        let first_large = sizes.large_order.max(least);
        let split = if is_listing || first_large + 2 > end {
            end
        } else {
            first_large
        };
        let large_orders = split..end;
        let side = split.max(2) - 1;

        let is_row_by_row = is_listing && width > sizes.tile_columns && side <= ROW_BY_ROW_ORDER;
        let tile_columns = match is_listing && !is_row_by_row {
            true => width,
            false => width.min(sizes.tile_columns.max(8 * side)),
        };
        let rows_for_size = sizes.reading.task_bytes / band.cells.cell_size() / tile_columns;
        // Tall tiles repeat fewer rows, but every thread needs one.
        let rows_for_overlap = match side < sizes.large_order {
            true => sizes.block_rows(side, tile_columns),
            false => (band.tops / job.threads()).clamp(side / 2, 8 * side),
        };
        let tile_rows = if is_row_by_row {
            1
        } else {
            rows_for_size.max(rows_for_overlap).max(1)
        };

        let (storey_rows, stripes) = match large_orders.len() {
            0 => (tile_rows, 0),
            count => (
                (2 * end).next_multiple_of(tile_rows),
                job.threads().min(count),
            ),
        };
        Self {
            band,
            small_orders: least..split,
            large_orders,
            tile_rows,
            tile_columns,
            storey_rows,
            stripes,
        }
    }

    /// How many orders are searched for.
    pub fn orders(&self) -> usize {
        self.small_orders.len() + self.large_orders.len()
    }

    pub fn tiles(self) -> impl Iterator<Item = Tile<'a>> + Send {
        let tops = self.band.tops;
        let tiles_across = self.band.lefts.div_ceil(self.tile_columns);
        let count = tops.div_ceil(self.storey_rows) * self.stripes
            + tops.div_ceil(self.tile_rows) * tiles_across;
        let storeys = (0..tops).step_by(self.storey_rows);
        // The bound tells the job when one thread is enough.
        storeys
            .flat_map(move |top| self.clone().storey(top))
            .take(count)
    }

    fn storey(self, top: usize) -> impl Iterator<Item = Tile<'a>> {
        let tops = top..self.band.tops.min(top + self.storey_rows);
        let stripes: Vec<_> = (0..self.stripes)
            .map(|index| self.stripe(tops.clone(), index))
            .collect();
        let lefts = (0..self.band.lefts).step_by(self.tile_columns);
        let corners = tops
            .step_by(self.tile_rows)
            .flat_map(move |top| lefts.clone().map(move |left| (top, left)));
        stripes
            .into_iter()
            .chain(corners.map(move |(top, left)| self.tile(top, left)))
    }

    fn stripe(&self, tops: Range<usize>, index: usize) -> Tile<'a> {
        let is_dealt =
            |&order: &usize| random::nth(0, order as u64) % self.stripes as u64 == index as u64;
        Tile {
            band: self.part(tops, 0..self.band.lefts, &self.large_orders),
            orders: self.large_orders.clone().rev().filter(is_dealt).collect(),
            is_stripe: true,
            receipt: Receipt::default(),
        }
    }

    fn tile(&self, top: usize, left: usize) -> Tile<'a> {
        let lefts = left..left + self.tile_columns;
        let is_rightmost = lefts.end >= self.band.lefts;
        let band = self.part(top..top + self.tile_rows, lefts, &self.small_orders);
        Tile {
            band,
            orders: self.small_orders.clone().rev().collect(),
            is_stripe: false,
            receipt: Receipt::for_rows(self.band, if is_rightmost { band.tops } else { 0 }),
        }
    }

    fn part(&self, tops: Range<usize>, lefts: Range<usize>, orders: &Range<usize>) -> Band<'a> {
        let mut part = self.band.part(tops, lefts, orders.end.max(2) - 1);
        part.origin.0 = 0;
        part
    }
}
