//! The cells of a dump, as a function of their position.
//!
//! The grid is tiled with slots a little larger than a square, so that planted squares never touch.
//! Square i takes a random slot from the i-th of equal runs of slots, so none need be stored.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{BadDump, Dump, GenerateError};
use crate::grid::{CELL_LIMIT, WIDTH_LIMIT};
use crate::random::{self, Random};
use crate::square::{Construction, Symmetry};

pub(super) struct Field<'a> {
    pub dump: &'a Dump,
    level: Level,
    square: Construction,
    /// The seeds of the cells and of the planting.
    seeds: [u64; 2],
    /// A slot's side, and how many slots there are down and across.
    side: u64,
    slots: (u64, u64),
    /// Cells that were changed, by their index.
    pub patches: BTreeMap<u64, i64>,
}

#[derive(Clone, Copy)]
struct Plant {
    row: u64,
    column: u64,
    symmetry: Symmetry,
}

impl<'a> Field<'a> {
    pub fn new(dump: &'a Dump, level: Level) -> Result<Self, GenerateError> {
        if dump.rows == 0
            || !(1..=WIDTH_LIMIT).contains(&dump.columns)
            || dump.rows.saturating_mul(dump.columns) > CELL_LIMIT
        {
            return Err(BadDump::Shape.into());
        } else if dump.range.is_empty() {
            return Err(BadDump::EmptyRange.into());
        }
        let (square, order) = (Construction::new(dump.order)?, dump.order as u64);
        // The gap after the last slot may lie outside the grid.
        let slots = |side: u64| ((dump.rows + 1) / side, (dump.columns + 1) / side);
        let holds = |side: &u64| slots(*side).0 * slots(*side).1 >= dump.planted.max(1);
        let side = (order + 1..=2 * order + 2)
            .rev()
            .find(holds)
            .unwrap_or(order + 1);
        let (slots, most) = (slots(side), slots(side).0 * slots(side).1);
        if most < dump.planted {
            return Err(BadDump::Crowded { most, order }.into());
        }
        Ok(Self {
            dump,
            level,
            square,
            seeds: [0, 1].map(|index| random::nth(dump.seed, index)),
            side,
            slots,
            patches: BTreeMap::new(),
        })
    }

    /// The first slot of square `index`'s run.
    fn first_slot(&self, index: u64) -> u64 {
        (u128::from(index) * u128::from(self.slots.0 * self.slots.1))
            .div_ceil(self.dump.planted.into()) as u64
    }

    /// The square whose run has this slot.
    fn owner(&self, slot: u64) -> u64 {
        (u128::from(slot) * u128::from(self.dump.planted) / u128::from(self.slots.0 * self.slots.1))
            as u64
    }

    fn plant(&self, index: u64) -> Plant {
        let mut random = Random::new(random::nth(self.seeds[1], index));
        let slot = self.first_slot(index)
            + random.next() % (self.first_slot(index + 1) - self.first_slot(index));
        let mut place =
            |slot: u64| slot * self.side + random.next() % (self.side - self.dump.order as u64);
        Plant {
            row: place(slot / self.slots.1),
            column: place(slot % self.slots.1),
            symmetry: Symmetry::new(random.below(Symmetry::COUNT)),
        }
    }

    /// The squares that reach into these cells, and perhaps a few more.
    fn plants_near(&self, cells: Range<u64>) -> impl Iterator<Item = Plant> {
        let (columns, across) = (self.dump.columns, self.slots.1);
        let (first, last) = (
            (cells.start / columns, cells.start % columns),
            ((cells.end - 1) / columns, (cells.end - 1) % columns),
        );
        let (left, right) = if first.0 == last.0 {
            (first.1 / self.side, last.1 / self.side + 1)
        } else {
            (0, across)
        };
        let slots = first.0 / self.side * across + left.min(across)
            ..(last.0 / self.side * across + right.min(across)).min(self.slots.0 * across);
        let owners = if slots.is_empty() || self.dump.planted == 0 {
            0..0
        } else {
            self.owner(slots.start)..self.owner(slots.end - 1) + 1
        };
        owners.map(|index| self.plant(index))
    }

    /// The top left cell of the planted square that covers this cell, if one does.
    pub fn planted_at(&self, row: u64, column: u64) -> Option<(u64, u64)> {
        let (cell, order) = (row * self.dump.columns + column, self.dump.order as u64);
        let covers = |plant: &Plant| {
            row.wrapping_sub(plant.row) < order && column.wrapping_sub(plant.column) < order
        };
        self.plants_near(cell..cell + 1)
            .find(covers)
            .map(|plant| (plant.row, plant.column))
    }

    /// The cells from index `start` on, row by row.
    pub fn fill(&self, start: u64, out: &mut [i64]) {
        let (cells, columns, order) = (
            start..start + out.len() as u64,
            self.dump.columns,
            self.dump.order,
        );
        let (least, span) = (
            *self.dump.range.start(),
            self.dump.range.end().abs_diff(*self.dump.range.start()),
        );
        // At order 1 every 1 is a square, so it is never drawn.
        let skips_one = order == 1 && self.dump.range.contains(&1) && span > 0;
        dispatch!(self.level, _ => draw(self.seeds[0], start, least, span - u64::from(skips_one), out));
        if skips_one {
            out.iter_mut()
                .for_each(|cell| *cell += i64::from(*cell >= 1));
        }
        for plant in self.plants_near(cells.clone()) {
            let rows = (start / columns).saturating_sub(plant.row)
                ..((cells.end - 1) / columns + 1)
                    .saturating_sub(plant.row)
                    .min(order as u64);
            for (row, column) in
                rows.flat_map(|row| (0..order).map(move |column| (row as usize, column)))
            {
                let index = (plant.row + row as u64) * columns + plant.column + column as u64;
                if cells.contains(&index) {
                    let (row, column) = plant.symmetry.source(order, row, column);
                    out[(index - start) as usize] = self.square.cell(row, column);
                }
            }
        }
        self.patches
            .range(cells)
            .for_each(|(&index, &value)| out[(index - start) as usize] = value);
    }

    /// The cells of a rectangle, row by row.
    pub fn fill_rectangle(&self, rows: Range<u64>, columns: Range<u64>, out: &mut Vec<i64>) {
        let width = (columns.end - columns.start) as usize;
        out.resize((rows.end - rows.start) as usize * width, 0);
        if width as u64 == self.dump.columns {
            return self.fill(rows.start * self.dump.columns, out);
        }
        rows.zip(out.chunks_exact_mut(width))
            .for_each(|(row, line)| self.fill(row * self.dump.columns + columns.start, line));
    }
}

/// Fills `out` with values from `least` to `least + span`.
#[inline(always)]
fn draw(seed: u64, start: u64, least: i64, span: u64, out: &mut [i64]) {
    let numbered = out.iter_mut().zip(start..);
    if span < 1 << 16 {
        numbered.for_each(|(cell, index)| {
            *cell = least + (((random::nth(seed, index) >> 32) * (span + 1)) >> 32) as i64
        });
    } else {
        numbered.for_each(|(cell, index)| {
            *cell = least.wrapping_add(
                ((u128::from(random::nth(seed, index)) * (u128::from(span) + 1)) >> 64) as i64,
            )
        });
    }
}
