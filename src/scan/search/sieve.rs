//! Rules out most windows of many orders in about one pass.
//!
//! A window of order 2m or more covers a whole aligned group of m+1 rows, whose sums across the
//! window are then equal. So take the differences between neighbouring rows of the group, weight them
//! at random, add them up, and take prefix sums along the result: at a match of order n, two prefix
//! values n apart are equal. One row of prefixes serves every order from 2m to 4m-1, and the row for
//! a larger group is the sum of those for its parts. The same holds for columns, which are tried
//! where the rows leave too much.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::area::Area;
use super::tables::{self, Grid};
use crate::grid::{Band, GridError, Pages};
use crate::square::Values;

/// Smaller groups tell too few windows apart.
pub(super) const LEAST_GROUP: usize = 4;
/// The fewest orders that repay a table of rows, and one of columns, which is slower to build.
pub(super) const LEAST_ORDERS: [usize; 2] = [3, 16];
/// Positions compared at once, and so the grain of the areas.
const GRAIN: usize = 128;

#[derive(Default)]
pub(super) struct Scratch {
    tables: [Pages; 2],
    building: tables::Scratch,
    prefixes: Vec<u32>,
}

pub(super) struct Sieve<'a> {
    level: Level,
    band: Band<'a>,
    values: Values,
    /// Those that are large enough for the group, descending.
    orders: &'a [usize],
    group: usize,
    scratch: &'a mut Scratch,
    /// By rows, and by columns.
    passes: [Pass; 2],
}

/// What one table leaves of the orders that share a group size.
#[derive(Default)]
struct Pass {
    built: bool,
    group: usize,
    /// For each of the sieve's orders. In the pass by columns, tops and lefts are exchanged.
    areas: Vec<Vec<Area>>,
}

impl<'a> Sieve<'a> {
    /// `orders` descend and fit in the band. `group` is a power of two.
    pub fn new(
        level: Level,
        band: Band<'a>,
        values: Values,
        orders: &'a [usize],
        group: usize,
        scratch: &'a mut Scratch,
    ) -> Self {
        debug_assert!(
            band.is_exact()
                || orders.iter().filter(|&&order| order >= 2 * group).count() < LEAST_ORDERS[0]
        );
        let orders = &orders[..orders.partition_point(|&order| order >= 2 * group)];
        Self {
            level,
            band,
            values,
            orders,
            group,
            scratch,
            passes: Default::default(),
        }
    }

    /// Disjoint areas that hold every match of this order. Orders are asked for from the greatest.
    pub fn areas(&mut self, order: usize) -> Result<Vec<Area>, GridError> {
        let room = Area::of(self.band, order);
        let index = self.orders.partition_point(|&other| other > order);
        if index == self.orders.len() || self.orders.len() < LEAST_ORDERS[0] {
            return Ok(vec![room]);
        }
        let mut areas = self.run_pass(0, index)?;
        let left: usize = areas.iter().map(|area| area.cells(order)).sum();
        if 4 * left > room.cells(order) && self.orders.len() >= LEAST_ORDERS[1] {
            let by_columns = self.run_pass(1, index)?;
            let meet = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
            let overlap = |a: &Area, b: &Area| Area {
                tops: meet(&a.tops, &b.lefts),
                lefts: meet(&a.lefts, &b.tops),
            };
            areas = areas
                .iter()
                .flat_map(|a| by_columns.iter().map(move |b| overlap(a, b)))
                .filter(|area| !area.is_empty())
                .collect();
        }
        Ok(areas)
    }

    fn run_pass(&mut self, axis: usize, index: usize) -> Result<Vec<Area>, GridError> {
        let (grid, base) = (self.band.cells, self.group);
        let (across, along) = if axis == 0 {
            (grid.rows, grid.columns)
        } else {
            (grid.columns, grid.rows)
        };
        let size = ((across - 1) / base + 1) * (along + 1);
        let table = &mut self.scratch.tables[axis].reserve::<u32>(size, size)?[..size];
        let pass = &mut self.passes[axis];
        if !std::mem::replace(&mut pass.built, true) {
            pass.areas = vec![Vec::new(); self.orders.len()];
            let tabulate = [tables::by_rows, tables::by_columns][axis];
            let grid = Grid {
                level: self.level,
                cells: grid,
                needs_distinct: self.values != Values::Any,
            };
            tabulate(grid, base, &mut self.scratch.building, table);
        }
        let group = 1 << (self.orders[index] / 2).ilog2();
        if std::mem::replace(&mut pass.group, group) != group {
            let rows = table.chunks_exact(along + 1).step_by(group / base);
            let prefixes = &mut self.scratch.prefixes;
            for (number, (above, below)) in rows.clone().zip(rows.skip(1)).enumerate() {
                // The windows whose first whole group this is.
                let tops = (number * group + 1).saturating_sub(group)..number * group + 1;
                subtract(self.level, below, above, prefixes);
                let orders = self.orders[index..]
                    .iter()
                    .take_while(|&&order| order >= 2 * group);
                for (&order, areas) in orders.zip(&mut pass.areas[index..]) {
                    let room = Area::of(self.band, order);
                    let (top_limit, lefts) = if axis == 0 {
                        (room.tops.end, room.lefts.end)
                    } else {
                        (room.lefts.end, room.tops.end)
                    };
                    let tops = tops.start..tops.end.min(top_limit);
                    if !tops.is_empty()
                        && let Some(lefts) =
                            find_equal(self.level, &prefixes[..lefts], &prefixes[order..])
                    {
                        add_area(areas, Area { tops, lefts }, order);
                    }
                }
            }
        }
        Ok(std::mem::take(&mut pass.areas[index]))
    }
}

/// Areas that share rows of cells become one, so that no cell is searched twice.
fn add_area(areas: &mut Vec<Area>, area: Area, order: usize) {
    match areas.last_mut() {
        Some(last) if area.tops.start < last.tops.end + order => {
            last.tops.end = area.tops.end;
            last.lefts = last.lefts.start.min(area.lefts.start)..last.lefts.end.max(area.lefts.end);
        }
        _ => areas.push(area),
    }
}

fn subtract(level: Level, a: &[u32], b: &[u32], difference: &mut Vec<u32>) {
    difference.resize(a.len(), 0);
    dispatch!(level, _ => for (difference, (a, b)) in difference.iter_mut().zip(a.iter().zip(b)) {
        *difference = a.wrapping_sub(*b);
    });
}

/// A range that covers every position at which `a` equals `b`.
fn find_equal(level: Level, a: &[u32], b: &[u32]) -> Option<Range<usize>> {
    let grains = || a.chunks(GRAIN).zip(b[..a.len()].chunks(GRAIN));
    dispatch!(level, _ => {
        let first = grains().position(#[inline(always)] |(a, b)| any_equal(a, b))?;
        let last = grains().rposition(#[inline(always)] |(a, b)| any_equal(a, b))?;
        Some(first * GRAIN..a.len().min((last + 1) * GRAIN))
    })
}

#[inline(always)]
fn any_equal(a: &[u32], b: &[u32]) -> bool {
    a.iter()
        .zip(b)
        .fold(u32::MAX, |least, (a, b)| least.min(a ^ b))
        == 0
}
