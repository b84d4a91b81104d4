//! The rolling-sum window, in wrapping bytes.
//!
//! Equal sums are equal modulo 256, so no match is lost, and a vector holds 64 windows. Column sums
//! roll down the band: add the new row, subtract the oldest. That costs the same at every order, and
//! n equal neighbours are rare. The few vectors with a survivor have their other lines summed
//! directly, and what is left is confirmed exactly.

use fearless_simd::{dispatch, prelude::*};

use super::bits;
use super::columns::{self, Sums};
use super::hits::{Halt, Sink};
use super::plane::{LANES, Plane};
use super::query::{Query, confirms};
use crate::bits::ones;
use crate::engine::apart;
use crate::grid::{Cells, GridError, Lookup};
use crate::square::{Class, Line, Values};

/// Rows narrower than this are one long run, whose windows wrap around and are dropped later.
const NARROW: usize = 96;
/// How many windows of such a run are tested at a time.
const NARROW_STRIP: usize = 8192;
/// Loads that survivors may cost for each vector. Past that, exact sums are cheaper.
const ALLOWANCE: usize = 24;

#[derive(Default)]
pub(super) struct Scratch {
    columns: Vec<Sums>,
    words: Vec<u64>,
    spare: Vec<u64>,
    /// Where each starts among the bytes.
    matches: Vec<usize>,
    window: Vec<i64>,
}

/// Searches the query's band, whose low bytes are `bytes`. If too much survives, it stops and returns
/// the first top row that it has not reported.
pub(super) fn search(
    query: Query<'_>,
    bytes: Cells<'_>,
    lookup: &mut Lookup<'_>,
    scratch: &mut Scratch,
    sink: &mut dyn Sink,
) -> Result<Option<usize>, Halt> {
    if query.order == 1 {
        return Ok(Some(0));
    }
    let (bytes, stride) = bytes.strided_bytes();
    scratch.matches.clear();
    let flooded_at = dispatch!(query.level, simd => Filter::new(Plane { simd, bytes, stride }, query).run(lookup, scratch))?;
    let flooded_row = flooded_at.map(|at| at / stride);
    for at in &scratch.matches {
        if Some(at / stride) == flooded_row {
            break;
        }
        sink.take(query.hits(at / stride, at % stride, 1))?;
    }
    Ok(flooded_row)
}

/// A window is named by where its first cell is among the plane's bytes.
struct Filter<'a, S> {
    plane: Plane<'a, S>,
    /// The flags of the missing cells, if they are laid out alike.
    missing: Option<Plane<'a, S>>,
    query: Query<'a>,
    /// The sum of each line, if the rules fix it.
    target: Option<u8>,
    is_narrow: bool,
    uses_centre: bool,
    /// Loads that survivors may still cost.
    credit: usize,
}

impl<'a, S: Simd> Filter<'a, S> {
    #[inline(always)]
    fn new(plane: Plane<'a, S>, query: Query<'a>) -> Self {
        let flags = query
            .band
            .cells
            .missing()
            .map(|flags| flags.strided_bytes());
        let missing = flags.filter(|&(_, stride)| stride == plane.stride);
        Self {
            plane,
            missing: missing.map(|(bytes, _)| Plane { bytes, ..plane }),
            query,
            target: query.rules.line_sum(query.order).map(|sum| sum as u8),
            is_narrow: plane.stride < NARROW,
            uses_centre: query.order == 3 && query.rules.class != Class::Semi,
            // Enough to start with for a small patch of survivors.
            credit: query.band.tops * query.band.lefts / (2 * LANES) + 16 * ALLOWANCE,
        }
    }

    /// Takes the windows a strip at a time. Returns the window at which the credit ran out, if it did.
    #[inline(always)]
    fn run(
        &mut self,
        lookup: &mut Lookup<'_>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>, GridError> {
        let Query { order, band, .. } = self.query;
        let stride = self.plane.stride;
        let end = (band.tops - 1) * stride + band.lefts;
        let step = if self.is_narrow { NARROW_STRIP } else { stride };
        let windows = if self.is_narrow {
            NARROW_STRIP.min(end)
        } else {
            band.lefts
        };
        let vectors = (windows + order - 1).div_ceil(LANES);
        scratch.words.resize(vectors, 0);
        if !self.is_narrow && !self.uses_centre {
            scratch.columns.clear();
            scratch.columns.resize(vectors, Sums([0; LANES]));
            for row in 0..order - 1 {
                columns::add_row(self.plane, row * stride, &mut scratch.columns);
            }
        }

        // How many columns after its first a window is marked.
        let lag = if self.uses_centre { 2 } else { 1 };
        for start in (0..end).step_by(step) {
            self.credit += ALLOWANCE * vectors;
            if !apart(
                self.plane.simd,
                #[inline(always)]
                || self.test_columns(start, scratch),
            ) {
                continue;
            }
            for (offset, word) in bits::occupied(&scratch.words, windows.min(end - start) + lag) {
                let shift = if offset == 0 { lag } else { 0 };
                let first = start + offset + shift - lag;
                let Some(survivors) = self.test_other_lines(first, word >> shift) else {
                    return Ok(Some(first));
                };
                for at in ones(survivors).map(|bit| first + bit) {
                    if self.spend(order * order + ALLOWANCE).is_none() {
                        return Ok(Some(at));
                    }
                    if self.confirms(at, lookup, &mut scratch.window)? {
                        scratch.matches.push(at);
                    }
                }
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn spend(&mut self, loads: usize) -> Option<()> {
        self.credit = self.credit.checked_sub(loads)?;
        Some(())
    }

    /// Marks the windows of a strip whose columns agree, and says whether there are any.
    #[inline(always)]
    fn test_columns(&self, start: usize, scratch: &mut Scratch) -> bool {
        let Self { plane, target, .. } = *self;
        let Scratch {
            columns,
            words,
            spare,
            ..
        } = scratch;
        let order = self.query.order;
        if self.uses_centre {
            return columns::of_order_three(plane, start, target, words);
        }
        let any_agree = match self.is_narrow {
            true => columns::summed(plane, start, order, target, words),
            false => columns::rolled(plane, start, order, target, columns, words),
        };
        any_agree && bits::keep_runs(words, spare, order - 1)
    }

    /// Tests the rows and diagonals of the windows in `mask`, unless the credit runs out.
    #[inline(always)]
    fn test_other_lines(&mut self, first: usize, mut mask: u64) -> Option<u64> {
        let Self { plane, query, .. } = *self;
        let order = query.order;
        // Missing cells hold 0, so the sums of a large gap all agree.
        if let Some(missing) = self.missing {
            mask &= missing.load(first).simd_eq(0).to_bitmask();
        }
        // The numbers of a small normal square differ even modulo 256.
        if query.rules.values == Values::Normal && order * order <= 256 {
            mask &= plane
                .load(first)
                .simd_ne(plane.load(first + 1))
                .to_bitmask();
        }
        if mask == 0 {
            return Some(0);
        }
        let sums = plane.line_sums(first, order, Line::Column(0));
        for line in query.rules.class.lines(order) {
            if !matches!(line, Line::Column(_)) {
                self.spend(order)?;
                mask &= plane
                    .line_sums(first, order, line)
                    .simd_eq(sums)
                    .to_bitmask();
            }
            if mask == 0 {
                break;
            }
        }
        Some(mask)
    }

    fn confirms(
        &self,
        at: usize,
        lookup: &mut Lookup<'_>,
        buffer: &mut Vec<i64>,
    ) -> Result<bool, GridError> {
        let (top, left) = (at / self.plane.stride, at % self.plane.stride);
        if left >= self.query.band.lefts {
            return Ok(false);
        }
        let window = lookup.exact(self.query.window(top, left))?;
        Ok(confirms(self.query.rules, window.cells, buffer))
    }
}
