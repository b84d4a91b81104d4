//! The rolling-sum window, in wrapping bytes.
//!
//! Equal sums are equal modulo 256, so no match is lost, and a vector holds 64 windows. Column sums
//! roll down the band: add the new row, subtract the oldest. That costs the same at every order, and
//! n equal neighbours are rare. The few vectors with a survivor have their other lines summed
//! directly, and what is left is confirmed exactly.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::bits;
use super::hits::{Halt, Sink};
use super::query::Query;
use crate::engine::prefetch;
use crate::grid::Cells;
use crate::square::{Class, Line, Values};

const LANES: usize = 64;
/// Rows narrower than this are one long run, whose windows wrap around and are dropped later.
const NARROW: usize = 96;
const NARROW_STRIP: usize = 8192;
/// Loads that survivors may cost for each vector. Past that, exact sums are cheaper.
const ALLOWANCE: usize = 24;

#[derive(Default)]
pub(super) struct Scratch {
    columns: Vec<Aligned>,
    words: Vec<u64>,
    spare: Vec<u64>,
    matches: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned([u8; LANES]);

/// Searches the query's band, whose low bytes are `bytes`. If too much survives, it stops and returns
/// the first top row that it has not reported.
pub(super) fn search(
    query: &mut Query<'_>,
    bytes: Cells<'_>,
    scratch: &mut Scratch,
    sink: &mut dyn Sink,
) -> Result<Option<usize>, Halt> {
    if query.order == 1 {
        return Ok(Some(0));
    }
    let (bytes, stride) = bytes.strided_bytes();
    scratch.matches.clear();
    let flooded = dispatch!(query.level, simd => search_strips(Plane { simd, bytes, stride }, query, scratch));
    for &(top, left) in scratch
        .matches
        .iter()
        .take_while(|&&(top, _)| flooded.is_none_or(|flooded| top < flooded))
    {
        sink.take(query.hits(top, left, 1))?;
    }
    Ok(flooded)
}

#[derive(Clone, Copy)]
struct Plane<'a, S> {
    simd: S,
    bytes: &'a [u8],
    stride: usize,
}

#[inline(always)]
fn search_strips<S: Simd>(
    plane: Plane<'_, S>,
    query: &mut Query<'_>,
    scratch: &mut Scratch,
) -> Option<usize> {
    let Scratch {
        columns,
        words,
        spare,
        matches,
    } = scratch;
    let (order, stride, tops, lefts) =
        (query.order, plane.stride, query.band.tops, query.band.lefts);
    let target = query.rules.line_sum(order).map(|sum| sum as u8);
    let narrow = stride < NARROW;
    let end = (tops - 1) * stride + lefts;
    let (step, length) = if narrow {
        (NARROW_STRIP, NARROW_STRIP.min(end))
    } else {
        (stride, lefts)
    };
    let vectors = (length + order - 1).div_ceil(LANES);
    words.resize(vectors, 0);
    let by_pairs = order == 3 && query.rules.class != Class::Semi;
    if !narrow && !by_pairs {
        columns.clear();
        columns.resize(vectors, Aligned([0; LANES]));
        (0..order - 1).for_each(
            #[inline(always)]
            |row| plane.add_row(row * stride, columns),
        );
    }

    let mut credit =
        end / stride * vectors.min(stride) / if narrow { LANES } else { 2 } + 16 * ALLOWANCE;
    for start in (0..end).step_by(step) {
        credit += ALLOWANCE * vectors;
        let any = match (by_pairs, narrow) {
            (true, _) => plane.opposite_pairs(start, target, words),
            (false, true) => {
                plane.summed_columns(start, order, target, words)
                    && bits::keep_runs(words, spare, order - 1)
            }
            (false, false) => {
                plane.rolled_columns(start, order, target, columns, words)
                    && bits::keep_runs(words, spare, order - 1)
            }
        };
        if !any {
            continue;
        }
        // A run of equal columns is marked from its second column.
        let lag = usize::from(!by_pairs);
        for (offset, word) in bits::occupied(words, length.min(end - start) + lag) {
            let (at, word) = if offset == 0 {
                (start, word >> lag)
            } else {
                (start + offset - lag, word)
            };
            let Some(survivors) = plane.other_lines(at, word, query, &mut credit) else {
                return Some(at / stride);
            };
            for at in bits::ones(survivors).map(|bit| at + bit) {
                let (top, left) = (at / stride, at % stride);
                let Some(left_over) = credit.checked_sub(order * order + ALLOWANCE) else {
                    return Some(top);
                };
                credit = left_over;
                if left < lefts && query.confirms(top, left) {
                    matches.push((top, left));
                }
            }
        }
    }
    None
}

impl<S: Simd> Plane<'_, S> {
    /// Lanes past the end read as 0. They belong to no window.
    #[inline(always)]
    fn load(self, at: usize) -> u8x64<S> {
        match self.bytes.get(at..at + LANES) {
            Some(lanes) => u8x64::from_slice(self.simd, lanes),
            None => u8x64::load_array(self.simd, padded(self.bytes, at)),
        }
    }

    #[inline(always)]
    fn add_row(self, start: usize, columns: &mut [Aligned]) {
        self.sweep(
            [start],
            columns.len(),
            #[inline(always)]
            |index, [row]| {
                (u8x64::load_array(self.simd, columns[index].0) + row)
                    .store_array(&mut columns[index].0);
            },
        );
    }

    /// Visits `count` vectors from each of `starts`. The last start is the furthest, where memory is cold.
    #[inline(always)]
    fn sweep<const N: usize>(
        self,
        starts: [usize; N],
        count: usize,
        mut visit: impl FnMut(usize, [u8x64<S>; N]),
    ) {
        let whole = count.min(self.bytes.len().saturating_sub(starts[N - 1]) / LANES);
        let mut vectors = [u8x64::splat(self.simd, 0); N];
        if whole > 0 {
            let mut runs = [&[][..]; N];
            for (run, start) in runs.iter_mut().zip(starts) {
                *run = &self.bytes[start..].as_chunks::<LANES>().0[..whole];
            }
            for index in 0..whole {
                prefetch(self.simd, &runs[N - 1][index], 0);
                for (vector, run) in vectors.iter_mut().zip(runs) {
                    *vector = u8x64::load_array_ref(self.simd, &run[index]);
                }
                visit(index, vectors);
            }
        }
        for index in whole..count {
            for (vector, start) in vectors.iter_mut().zip(starts) {
                *vector = self.load(start + LANES * index);
            }
            visit(index, vectors);
        }
    }

    /// Marks each column whose sum equals that of the one before it. `columns` holds the sums of the
    /// window's first n-1 rows, and is left ready for the next row of windows.
    #[inline(always)]
    fn rolled_columns(
        self,
        start: usize,
        order: usize,
        target: Option<u8>,
        columns: &mut [Aligned],
        words: &mut [u64],
    ) -> bool {
        let mut marker = Marker::new(self.simd, target);
        let words = &mut words[..columns.len()];
        self.sweep(
            [start, start + (order - 1) * self.stride],
            columns.len(),
            #[inline(always)]
            |index, [oldest, newest]| {
                let sums = u8x64::load_array(self.simd, columns[index].0) + newest;
                (sums - oldest).store_array(&mut columns[index].0);
                words[index] = marker.mark(sums);
            },
        );
        marker.any != 0
    }

    /// As [`Self::rolled_columns`], where a row is too short for a vector to roll.
    #[inline(always)]
    fn summed_columns(
        self,
        start: usize,
        order: usize,
        target: Option<u8>,
        words: &mut [u64],
    ) -> bool {
        let mut marker = Marker::new(self.simd, target);
        for (index, word) in words.iter_mut().enumerate() {
            *word = marker.mark(self.line_sums(start + LANES * index, order, Line::Column(0)));
        }
        marker.any != 0
    }

    /// In a magic square of order 3, opposite cells add to twice the centre, and a line to three times.
    #[inline(always)]
    fn opposite_pairs(self, start: usize, target: Option<u8>, words: &mut [u64]) -> bool {
        let [top, middle, bottom] = [start, start + self.stride, start + 2 * self.stride];
        let (count, mut any) = (words.len(), 0);
        if let Some(sum) = target {
            // 171 is the inverse of 3 modulo 256.
            let (centre, pair) = (sum.wrapping_mul(171), sum.wrapping_mul(86));
            let starts = [
                top,
                top + 1,
                top + 2,
                middle + 1,
                bottom,
                bottom + 1,
                bottom + 2,
            ];
            self.sweep(
                starts,
                count,
                #[inline(always)]
                |index, [a, b, c, e, g, h, i]| {
                    mark_zeros(
                        &mut words[index],
                        &mut any,
                        ((a + i) ^ pair) | ((b + h) ^ pair) | ((c + g) ^ pair) | (e ^ centre),
                    );
                },
            );
        } else {
            let starts = [
                top,
                top + 1,
                top + 2,
                middle,
                middle + 1,
                middle + 2,
                bottom,
                bottom + 1,
                bottom + 2,
            ];
            self.sweep(
                starts,
                count,
                #[inline(always)]
                |index, [a, b, c, d, e, f, g, h, i]| {
                    let pair = e + e;
                    mark_zeros(
                        &mut words[index],
                        &mut any,
                        ((a + i) ^ pair) | ((b + h) ^ pair) | ((c + g) ^ pair) | ((d + f) ^ pair),
                    );
                },
            );
        }
        any != 0
    }

    #[inline(always)]
    fn line_sums(self, at: usize, order: usize, line: Line) -> u8x64<S> {
        let mut sums = u8x64::splat(self.simd, 0);
        for step in 0..order {
            let (row, column) = line.position(order, step);
            sums += self.load(at + row * self.stride + column);
        }
        sums
    }

    /// Tests the rows and diagonals of the windows in `mask`, unless that costs more than `credit`.
    #[inline(always)]
    fn other_lines(
        self,
        at: usize,
        mut mask: u64,
        query: &Query<'_>,
        credit: &mut usize,
    ) -> Option<u64> {
        let order = query.order;
        let sums = self.line_sums(at, order, Line::Column(0));
        if query.rules.values == Values::Normal && order < 16 {
            mask &= self.load(at).simd_ne(self.load(at + 1)).to_bitmask();
        }
        for line in query
            .rules
            .class
            .lines(order)
            .filter(|line| !matches!(line, Line::Column(_)))
        {
            if mask == 0 {
                break;
            }
            *credit = credit.checked_sub(order)?;
            mask &= self.line_sums(at, order, line).simd_eq(sums).to_bitmask();
        }
        Some(mask)
    }
}

#[inline(always)]
fn mark_zeros<S: Simd>(word: &mut u64, any: &mut u64, misses: u8x64<S>) {
    *word = misses.simd_eq(0).to_bitmask();
    *any |= *word;
}

#[cold]
#[inline(never)]
fn padded(bytes: &[u8], at: usize) -> [u8; LANES] {
    let rest = bytes.get(at..).unwrap_or_default();
    let mut lanes = [0; LANES];
    lanes[..rest.len()].copy_from_slice(rest);
    lanes
}

/// Compares each column sum in a run of vectors with the one before it, and with the target.
struct Marker<S: Simd> {
    previous: u8x64<S>,
    target: Option<u8>,
    any: u64,
}

impl<S: Simd> Marker<S> {
    #[inline(always)]
    fn new(simd: S, target: Option<u8>) -> Self {
        Self {
            previous: u8x64::splat(simd, 0),
            target,
            any: 0,
        }
    }

    #[inline(always)]
    fn mark(&mut self, sums: u8x64<S>) -> u64 {
        let mut equal = sums.simd_eq(self.previous.slide::<63>(sums));
        if let Some(target) = self.target {
            equal &= sums.simd_eq(target);
        }
        self.previous = sums;
        let word = equal.to_bitmask();
        self.any |= word;
        word
    }
}
