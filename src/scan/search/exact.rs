//! Exact rolling sums, for cells that pass the byte filter too often: O(1) a window at any order.
//!
//! Two sums of n cells differ by at most n times the band's range. In lanes that hold that much,
//! wrapping sums are equal only if the true ones are. Columns and diagonals roll down the band. Rows
//! are differences of prefix sums, computed only where the rest already agree. If all columns have
//! one sum and so do all rows, it is the same sum, since both add up to the whole window.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::bits;
use super::hits::{Halt, Hits, Sink};
use super::query::{Query, has_room_for};
use crate::grid::{Band, Cells, Lane, Pages};
use crate::square::{Class, Values};

/// A band with fewer windows in a row is transposed, which keeps its matches and fills the vectors.
const NARROW: usize = 48;

#[derive(Default)]
pub(super) struct Scratch {
    transposed: Pages,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    lanes: Pages,
    flags: Vec<u8>,
    candidates: Vec<u64>,
    words: Vec<u64>,
    spare: Vec<u64>,
}

/// `range` bounds the band's cells.
pub(super) fn search(
    query: Query<'_>,
    range: (i64, i64),
    scratch: &mut Scratch,
    sink: &mut dyn Sink,
) -> Result<(), Halt> {
    if !has_room_for(query.rules, query.order, range) {
        return Ok(());
    }
    let Band {
        cells: grid,
        tops,
        lefts,
        origin,
    } = query.band;
    let vertical = lefts < NARROW && tops > lefts;
    let band = if vertical {
        Band {
            cells: grid.transposed(query.level, &mut scratch.transposed)?,
            tops: lefts,
            lefts: tops,
            origin: (origin.1, origin.0),
        }
    } else {
        query.band
    };
    let mut report = |hits: Hits| {
        sink.take(if vertical {
            Hits {
                row: hits.column,
                column: hits.row,
                vertical,
                ..hits
            }
        } else {
            hits
        })
    };
    let search = match (u128::from(range.1.abs_diff(range.0).max(1)) * query.order as u128).ilog2()
    {
        0..16 => search_in::<u16>,
        16..32 => search_in::<u32>,
        32..64 => search_in::<u64>,
        _ => search_in::<u128>,
    };
    search(Query { band, ..query }, &mut scratch.buffers, &mut report)
}

fn search_in<L: Lane>(
    mut query: Query<'_>,
    buffers: &mut Buffers,
    report: &mut dyn FnMut(Hits) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (
        order,
        Band {
            cells: grid,
            tops,
            lefts,
            ..
        },
    ) = (query.order, query.band);
    let Buffers {
        lanes,
        flags,
        candidates,
        words,
        spare,
    } = buffers;
    let (width, diagonals) = (grid.columns, grid.columns + grid.rows);
    let size = 7 * (width + 1) + 2 * diagonals;
    let mut lanes = &mut lanes.reserve::<L>(size, 0)?[..size];
    lanes.fill(L::default());
    let mut take = |length: usize| {
        lanes
            .split_off_mut(..length)
            .expect("the size covers every buffer")
    };
    let mut sums = Sums {
        grid,
        order,
        level: query.level,
        line: take(width),
        columns: take(width),
        gaps: take(width),
        falling: take(diagonals),
        rising: take(diagonals),
        prefix: take(width + 1),
        row_sums: take(lefts),
        runs: take(lefts),
        rows_done: 0,
    };
    flags.resize(width.next_multiple_of(64), 0);
    candidates.resize(width.div_ceil(64), 0);
    words.resize(width.div_ceil(64), 0);
    let sums_decide = query.rules.values == Values::Any
        && matches!(query.rules.class, Class::Semi | Class::Magic);

    (0..order - 1).for_each(|row| sums.roll(row, L::plus));
    for top in 0..tops {
        sums.roll(top + order - 1, L::plus);
        candidates.fill(u64::MAX);
        let mut tests = Tests {
            level: query.level,
            flags,
            candidates,
            words,
            spare,
        };
        if sums.test(top, &query, &mut tests) {
            for (left, mut mask) in bits::occupied(candidates, lefts) {
                for bit in bits::ones(if sums_decide { 0 } else { mask }) {
                    mask ^= u64::from(!query.confirms(top, left + bit)) << bit;
                }
                if mask != 0 {
                    report(query.hits(top, left, mask))?;
                }
            }
        }
        sums.roll(top, L::minus);
    }
    Ok(())
}

/// The sums over the rows that the window covers.
struct Sums<'a, L> {
    grid: Cells<'a>,
    order: usize,
    level: fearless_simd::Level,
    /// The cells of one row.
    line: &'a mut [L],
    columns: &'a mut [L],
    /// Missing cells in each column.
    gaps: &'a mut [L],
    /// Indexed by column minus row, and by column plus row, so that they stay in place as the window moves.
    falling: &'a mut [L],
    rising: &'a mut [L],
    prefix: &'a mut [L],
    /// The last row's sums, and for how many rows each has been the same.
    row_sums: &'a mut [L],
    runs: &'a mut [L],
    rows_done: usize,
}

impl<L: Lane> Sums<'_, L> {
    fn load(&mut self, grid: Cells<'_>, row: usize) {
        grid.crop(row..row + 1, 0..grid.columns)
            .wrap_into(self.level, self.line);
    }

    /// Adds a row to the sums with `L::plus`, or takes it out with `L::minus`.
    fn roll(&mut self, row: usize, apply: impl Fn(L, L) -> L + Copy) {
        self.load(self.grid, row);
        let (falling, rising) = (
            &mut self.falling[self.grid.rows - row..],
            &mut self.rising[row..],
        );
        dispatch!(self.level, _ => roll_lines(self.line, self.columns, falling, rising, apply));
        if let Some(missing) = self.grid.missing() {
            self.load(missing, row);
            dispatch!(self.level, _ => for (gaps, &flag) in self.gaps.iter_mut().zip(self.line.iter()) {
                *gaps = apply(*gaps, flag);
            });
        }
    }

    /// Narrows the candidates to the windows at `top` whose sums agree, and says whether any are left.
    fn test(&mut self, top: usize, query: &Query<'_>, tests: &mut Tests<'_>) -> bool {
        let (order, lefts, columns) = (self.order, query.band.lefts, &*self.columns);
        let (falling, rising) = (
            &self.falling[self.grid.rows - top..],
            &self.rising[top + order - 1..],
        );
        let lines_agree = (query.rules.class == Class::Semi
            || (tests.equal(&columns[..lefts], falling, 1)
                && tests.equal(&columns[..lefts], rising, 1)))
            && (order == 1 || tests.equal(columns, &columns[1..], order - 1))
            && query
                .rules
                .line_sum(order)
                .is_none_or(|sum| tests.constant(columns, L::wrap(sum), 1))
            && (self.grid.missing().is_none() || tests.constant(self.gaps, L::default(), order));
        if !lines_agree {
            return false;
        }
        if query.rules.values != Values::Any && order > 1 {
            // Two equal neighbours are the cheapest proof of a repeat.
            self.load(self.grid, top);
            if !tests.keep(self.line, &self.line[1..], 1, |a, b| a != b) {
                return false;
            }
        }
        // Runs from before a gap do no harm: the n-1 repeats that count all lie within the window.
        (self.rows_done.max(top)..top + order).for_each(|row| self.extend_runs(row));
        self.rows_done = top + order;
        tests.constant(self.runs, L::wrap(order as i128 - 1), 1)
    }

    fn extend_runs(&mut self, row: usize) {
        self.load(self.grid, row);
        let mut total = L::default();
        for (prefix, &cell) in self.prefix[1..].iter_mut().zip(self.line.iter()) {
            total = total.plus(cell);
            *prefix = total;
        }
        let full = L::wrap(self.order as i128 - 1);
        dispatch!(self.level, _ => count_repeats(self.prefix, &self.prefix[self.order..], self.row_sums, self.runs, full));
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
    for ((&cell, column), (falling, rising)) in cells
        .iter()
        .zip(columns)
        .zip(falling.iter_mut().zip(rising))
    {
        (*column, *falling, *rising) = (
            apply(*column, cell),
            apply(*falling, cell),
            apply(*rising, cell),
        );
    }
}

/// A run counts repeats of a row's sum, and stops at the `full` count that a window needs.
#[inline(always)]
fn count_repeats<L: Lane>(starts: &[L], ends: &[L], sums: &mut [L], runs: &mut [L], full: L) {
    for ((last, run), (start, end)) in sums.iter_mut().zip(runs).zip(starts.iter().zip(ends)) {
        let (sum, longer) = (end.minus(*start), run.plus(L::wrap(1)).min(full));
        *run = if sum == *last { longer } else { L::default() };
        *last = sum;
    }
}

/// The windows of one row that are still in question.
struct Tests<'a> {
    level: fearless_simd::Level,
    flags: &'a mut [u8],
    candidates: &'a mut [u64],
    words: &'a mut [u64],
    spare: &'a mut Vec<u64>,
}

impl Tests<'_> {
    fn equal<L: Lane>(&mut self, a: &[L], b: &[L], run: usize) -> bool {
        self.keep(a, b, run, |a, b| a == b)
    }

    fn constant<L: Lane>(&mut self, a: &[L], value: L, run: usize) -> bool {
        self.keep(a, a, run, move |a, _| a == value)
    }

    /// Keeps the windows from which `test` holds `run` times in a row, and says whether any are left.
    fn keep<L: Lane>(&mut self, a: &[L], b: &[L], run: usize, test: impl Fn(L, L) -> bool) -> bool {
        dispatch!(self.level, _ => for (flag, (&a, &b)) in self.flags.iter_mut().zip(a.iter().zip(b)) {
            *flag = test(a, b).into();
        });
        self.flags[a.len().min(b.len())..].fill(0);
        self.keep_flagged(run)
    }

    fn keep_flagged(&mut self, run: usize) -> bool {
        dispatch!(self.level, simd => {
            for (word, flags) in self.words.iter_mut().zip(self.flags.chunks_exact(64)) {
                *word = u8x64::from_slice(simd, flags).simd_eq(1).to_bitmask();
            }
            bits::keep_runs(self.words, self.spare, run);
            self.candidates.iter_mut().zip(self.words.iter()).fold(0, |any, (candidates, word)| {
                *candidates &= word;
                any | *candidates
            }) != 0
        })
    }
}
