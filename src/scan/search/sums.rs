//! Exact sums over the rows that a row of windows covers.
//!
//! Columns and diagonals roll down the band. Rows are differences of prefix sums, computed only where
//! the rest already agree. If all columns have one sum and so do all rows, it is the same sum, since both
//! add up to the whole window.

use fearless_simd::dispatch;

use super::candidates::Candidates;
use super::query::Query;
use crate::grid::{Cells, GridError, Lane, Pages};
use crate::square::{Class, Values};

pub(super) struct Sums<'a, L> {
    query: Query<'a>,
    /// The cells of one row.
    line: &'a mut [L],
    columns: &'a mut [L],
    /// Missing cells in each column.
    gaps: &'a mut [L],
    /// Indexed by column minus row, and by column plus row, so that they stay in place as the window moves.
    falling: &'a mut [L],
    rising: &'a mut [L],
    prefixes: &'a mut [L],
    /// The last row's sums, and how many times in a row each has repeated.
    row_sums: &'a mut [L],
    repeats: &'a mut [L],
    rows_summed: usize,
    /// For how many rows each cell has equalled the one to its right.
    level_rows: &'a mut [L],
    rows_compared: usize,
    /// The sums of the two corners, and of one other pair of opposite cells.
    corner_pairs: &'a mut [L],
    pairs: &'a mut [L],
}

impl<'a, L: Lane> Sums<'a, L> {
    pub fn new(query: Query<'a>, pages: &'a mut Pages) -> Result<Self, GridError> {
        let Cells { rows, columns, .. } = query.band.cells;
        let lefts = query.band.lefts;
        let diagonals = columns + rows;
        let size = 5 * (columns + 1) + 4 * lefts + 2 * diagonals;
        let mut lanes = &mut pages.reserve::<L>(size, 0)?[..size];
        lanes.fill(L::default());
        let mut take = |length: usize| {
            lanes
                .split_off_mut(..length)
                .expect("the size covers every buffer")
        };
        Ok(Self {
            query,
            line: take(columns),
            columns: take(columns),
            gaps: take(columns),
            falling: take(diagonals),
            rising: take(diagonals),
            prefixes: take(columns + 1),
            row_sums: take(lefts),
            repeats: take(lefts),
            rows_summed: 0,
            level_rows: take(columns - 1),
            rows_compared: 0,
            corner_pairs: take(lefts),
            pairs: take(lefts),
        })
    }

    pub fn add_row(&mut self, row: usize) {
        self.roll(row, L::plus);
    }

    pub fn remove_row(&mut self, row: usize) {
        self.roll(row, L::minus);
    }

    fn roll(&mut self, row: usize, apply: impl Fn(L, L) -> L + Copy) {
        let Query { level, band, .. } = self.query;
        self.load(band.cells, row);
        let falling = &mut self.falling[band.cells.rows - row..];
        let rising = &mut self.rising[row..];
        dispatch!(level, _ => roll_lines(self.line, self.columns, falling, rising, apply));
        if let Some(missing) = band.cells.missing() {
            self.load(missing, row);
            dispatch!(level, _ => for (gaps, &flag) in self.gaps.iter_mut().zip(self.line.iter()) {
                *gaps = apply(*gaps, flag);
            });
        }
    }

    fn load(&mut self, cells: Cells<'_>, row: usize) {
        cells
            .crop(row..row + 1, 0..cells.columns)
            .wrap_into(self.query.level, self.line);
    }

    /// Keeps the windows at `top` whose diagonals have the sum of their first column, if the class asks
    /// for that. This and the other tests say whether any are left.
    pub fn test_diagonals(&self, top: usize, candidates: &mut Candidates) -> bool {
        let Query {
            level,
            rules,
            order,
            band,
        } = self.query;
        let columns = &self.columns[..band.lefts];
        let falling = &self.falling[band.cells.rows - top..];
        let rising = &self.rising[top + order - 1..];
        rules.class == Class::Semi
            || (candidates.keep_equal(level, columns, falling, 1)
                && candidates.keep_equal(level, columns, rising, 1))
    }

    /// Keeps the windows that have no missing cell, and whose rows and columns have one sum.
    pub fn test_lines(&mut self, top: usize, candidates: &mut Candidates) -> bool {
        let Query {
            level,
            rules,
            order,
            band,
        } = self.query;
        if order > 1 && !candidates.keep_equal(level, self.columns, &self.columns[1..], order - 1) {
            return false;
        }
        if let Some(sum) = rules.line_sum(order)
            && !candidates.keep_value(level, self.columns, L::wrap(sum), 1)
        {
            return false;
        }
        if band.cells.missing().is_some()
            && !candidates.keep_value(level, self.gaps, L::default(), order)
        {
            return false;
        }
        // Two equal neighbours are the cheapest proof of a repeat.
        if rules.values != Values::Any && order > 1 {
            self.load(band.cells, top);
            if !candidates.keep(level, self.line, &self.line[1..], 1, |a, b| a != b) {
                return false;
            }
        }
        // Rows that were skipped do no harm: the n−1 repeats that count all lie within the window.
        for row in self.rows_summed.max(top)..top + order {
            self.sum_row(row);
        }
        self.rows_summed = top + order;
        candidates.keep_value(level, self.repeats, L::wrap(order as i128 - 1), 1)
    }

    fn sum_row(&mut self, row: usize) {
        let Query {
            level, order, band, ..
        } = self.query;
        self.load(band.cells, row);
        let mut total = L::default();
        for (prefix, &cell) in self.prefixes[1..].iter_mut().zip(self.line.iter()) {
            total = total.plus(cell);
            *prefix = total;
        }
        let most = L::wrap(order as i128 - 1);
        let (starts, ends) = (&*self.prefixes, &self.prefixes[order..]);
        dispatch!(level, _ => count_repeats(starts, ends, self.row_sums, self.repeats, most));
    }

    /// Keeps the windows in which each row holds one number. The order is at least 2.
    pub fn test_level(&mut self, top: usize, candidates: &mut Candidates) -> bool {
        let Query {
            level, order, band, ..
        } = self.query;
        let most = L::wrap(order as i128);
        for row in self.rows_compared.max(top)..top + order {
            self.load(band.cells, row);
            let neighbours = self.line.iter().zip(&self.line[1..]);
            dispatch!(level, _ => for (rows, (left, right)) in self.level_rows.iter_mut().zip(neighbours) {
                *rows = lengthen(*rows, most, left == right);
            });
        }
        self.rows_compared = top + order;
        candidates.keep_value(level, self.level_rows, most, order - 1)
    }

    /// Keeps the windows in which cell number `cell` and its opposite have the sum of the two corners.
    /// The corners are cell 0, which must come first.
    pub fn test_opposites(&mut self, top: usize, cell: usize, candidates: &mut Candidates) -> bool {
        let Query {
            level, order, band, ..
        } = self.query;
        let in_every_window = |cell: usize| {
            let (row, column) = (top + cell / order, cell % order);
            band.cells.crop(row..row + 1, column..column + band.lefts)
        };
        let pairs = if cell == 0 {
            &mut *self.corner_pairs
        } else {
            &mut *self.pairs
        };
        in_every_window(cell).wrap_into(level, pairs);
        in_every_window(order * order - 1 - cell).wrap_into(level, self.line);
        dispatch!(level, _ => for (pair, &opposite) in pairs.iter_mut().zip(self.line.iter()) {
            *pair = pair.plus(opposite);
        });
        cell == 0 || candidates.keep_equal(level, self.pairs, self.corner_pairs, 1)
    }
}

#[inline(always)]
fn roll_lines<L: Lane>(
    cells: &[L],
    columns: &mut [L],
    falling: &mut [L],
    rising: &mut [L],
    apply: impl Fn(L, L) -> L,
) {
    let diagonals = falling.iter_mut().zip(rising);
    for ((&cell, column), (falling, rising)) in cells.iter().zip(columns).zip(diagonals) {
        *column = apply(*column, cell);
        *falling = apply(*falling, cell);
        *rising = apply(*rising, cell);
    }
}

#[inline(always)]
fn count_repeats<L: Lane>(starts: &[L], ends: &[L], sums: &mut [L], repeats: &mut [L], most: L) {
    for ((last_sum, repeats), (start, end)) in
        sums.iter_mut().zip(repeats).zip(starts.iter().zip(ends))
    {
        let sum = end.minus(*start);
        *repeats = lengthen(*repeats, most, sum == *last_sum);
        *last_sum = sum;
    }
}

/// The length of a run after one more step. It stops counting at the `most` that a window needs.
#[inline(always)]
fn lengthen<L: Lane>(run: L, most: L, goes_on: bool) -> L {
    let longer = run.plus(L::wrap(1)).min(most);
    if goes_on { longer } else { L::default() }
}
