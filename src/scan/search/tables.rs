//! Builds the sieve's tables of weighted prefix sums.

use fearless_simd::{Level, dispatch};

use crate::grid::Cells;
use crate::random;

#[derive(Default)]
pub(super) struct Scratch {
    lines: [Vec<u32>; 3],
    flags: Vec<u8>,
}

/// The cells of a band, as the sieve sees them.
///
/// A cell that no match can hold may have any value. It gets a random one, since a plain of zeros would
/// pass every test. That goes for missing cells, and for the inside of a run of equal ones if the
/// numbers must be distinct.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub level: Level,
    pub cells: Cells<'a>,
    pub needs_distinct: bool,
}

impl Grid<'_> {
    fn load_row(self, row: usize, line: &mut [u32], flags: &mut Vec<u8>) {
        let cells = self.cells.crop(row..row + 1, 0..self.cells.columns);
        cells.wrap_into(self.level, line);
        if let Some(missing) = cells.missing() {
            self.scramble(row, missing.strided_bytes().0, line);
        }
        if self.needs_distinct {
            flags.resize(cells.columns, 0);
            if cells.flag_inside_runs(self.level, flags) {
                self.scramble(row, flags, line);
            }
        }
    }

    fn scramble(self, row: usize, flags: &[u8], line: &mut [u32]) {
        let seed = weight(row);
        dispatch!(self.level, _ => for (column, (cell, &flag)) in line.iter_mut().zip(flags).enumerate() {
            let product = seed.wrapping_mul(column as u32 + 1);
            *cell = if flag == 0 { *cell } else { product ^ product >> 15 };
        });
    }
}

fn weight(index: usize) -> u32 {
    random::nth(0, index as u64) as u32 | 1
}

/// Row k of `table` holds the prefix sums of the weighted differences between rows 0 to k × `group`.
pub(super) fn by_rows(grid: Grid<'_>, group: usize, scratch: &mut Scratch, table: &mut [u32]) {
    let Cells { rows, columns, .. } = grid.cells;
    for line in &mut scratch.lines {
        line.clear();
        line.resize(columns, 0);
    }
    let [totals, above, below] = &mut scratch.lines;
    let mut entries = table.chunks_exact_mut(columns + 1);
    for row in 0..rows {
        std::mem::swap(above, below);
        grid.load_row(row, below, &mut scratch.flags);
        let weight = weight(row);
        dispatch!(grid.level, _ => for (total, (above, below)) in totals.iter_mut().zip(above.iter().zip(below.iter())) {
            *total = total.wrapping_add(below.wrapping_sub(*above).wrapping_mul(weight));
        });
        if row % group == 0
            && let Some(entry) = entries.next()
        {
            let mut sum = 0;
            entry[0] = 0;
            for (prefix, total) in entry[1..].iter_mut().zip(totals.iter()) {
                sum = total.wrapping_add(sum);
                *prefix = sum;
            }
        }
    }
}

/// What [`by_rows`] makes of the transposed grid, without transposing it.
pub(super) fn by_columns(grid: Grid<'_>, group: usize, scratch: &mut Scratch, table: &mut [u32]) {
    let Cells { rows, columns, .. } = grid.cells;
    let [line, weights, products] = &mut scratch.lines;
    line.resize(columns, 0);
    products.resize(columns - 1, 0);
    weights.clear();
    weights.extend((1..columns).map(weight));
    let stride = rows + 1;
    table[..stride].fill(0);
    for first_prefix in table.iter_mut().step_by(stride) {
        *first_prefix = 0;
    }
    for row in 0..rows {
        grid.load_row(row, line, &mut scratch.flags);
        dispatch!(grid.level, _ => {
            for ((product, weight), (left, right)) in products.iter_mut().zip(weights.iter()).zip(line.iter().zip(&line[1..])) {
                *product = right.wrapping_sub(*left).wrapping_mul(*weight);
            }
            let mut total = 0u32;
            for (products, entry) in products.chunks_exact(group).zip(table[stride..].chunks_exact_mut(stride)) {
                total = products.iter().fold(total, |total, product| total.wrapping_add(*product));
                entry[row + 1] = entry[row].wrapping_add(total);
            }
        });
    }
}
