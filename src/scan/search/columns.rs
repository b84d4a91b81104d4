//! The first test of the filter: marks the windows of one row whose columns agree modulo 256.
//!
//! Each function fills `words` with a bit for each column, and says whether it has set any. A window
//! is marked some columns to the right of its first, since a vector knows only of those before it.

use fearless_simd::{prelude::*, u8x64};

use super::plane::{LANES, Plane};
use crate::bits::Carry;
use crate::square::Line;

/// The sums of 64 columns.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Sums(pub [u8; LANES]);

#[inline(always)]
pub(super) fn add_row<S: Simd>(plane: Plane<'_, S>, start: usize, columns: &mut [Sums]) {
    plane.sweep(
        [start],
        columns.len(),
        #[inline(always)]
        |index, [row]| {
            let Sums(sums) = &mut columns[index];
            (u8x64::load_array(plane.simd, *sums) + row).store_array(sums);
        },
    );
}

/// Marks each column whose sum equals that of the one before it. `columns` holds the sums of the
/// window's first n−1 rows, and is left ready for the next row of windows.
#[inline(always)]
pub(super) fn rolled<S: Simd>(
    plane: Plane<'_, S>,
    start: usize,
    order: usize,
    target: Option<u8>,
    columns: &mut [Sums],
    words: &mut [u64],
) -> bool {
    let mut marker = Marker::new(plane.simd, target);
    let words = &mut words[..columns.len()];
    let mut any = 0;
    let last_row = start + (order - 1) * plane.stride;
    plane.sweep(
        [start, last_row],
        columns.len(),
        #[inline(always)]
        |index, [oldest, newest]| {
            let sums = u8x64::load_array(plane.simd, columns[index].0) + newest;
            (sums - oldest).store_array(&mut columns[index].0);
            words[index] = marker.mark(sums);
            any |= words[index];
        },
    );
    any != 0
}

/// As [`rolled`], where a row is too short for a vector to roll.
#[inline(always)]
pub(super) fn summed<S: Simd>(
    plane: Plane<'_, S>,
    start: usize,
    order: usize,
    target: Option<u8>,
    words: &mut [u64],
) -> bool {
    let mut marker = Marker::new(plane.simd, target);
    let mut any = 0;
    for (index, word) in words.iter_mut().enumerate() {
        *word = marker.mark(plane.line_sums(start + LANES * index, order, Line::Column(0)));
        any |= *word;
    }
    any != 0
}

/// Marks the last column of each window that may be a magic square of order 3.
///
/// Three columns agree too often if the numbers are small. So this also uses the centre, which is the
/// mean of the cells above and below it.
///
/// ```text
/// top       4 9 2 6
/// middle    3 5 7 1
/// bottom    8 1 6 8
/// agrees    0 1 1 1     the sum equals the one before
/// centred   0 1 0 0
/// result    0 0 1 0     agrees, and follows a column that does both
/// ```
#[inline(always)]
pub(super) fn of_order_three<S: Simd>(
    plane: Plane<'_, S>,
    start: usize,
    target: Option<u8>,
    words: &mut [u64],
) -> bool {
    let rows = [start, start + plane.stride, start + 2 * plane.stride];
    let mut any = 0;
    let mut after_centres = Carry::default();
    let Some(target) = target else {
        let mut marker = Marker::new(plane.simd, None);
        plane.sweep(
            rows,
            words.len(),
            #[inline(always)]
            |index, [top, middle, bottom]| {
                let agrees = marker.mark(top + bottom + middle);
                let centres = agrees & (top + bottom).simd_eq(middle + middle).to_bitmask();
                words[index] = agrees & after_centres.shift(centres);

                any |= words[index];
            },
        );
        return any != 0;
    };
    // The centre is a third of the sum, and 171 is a third modulo 256.
    let centre = target.wrapping_mul(171);
    let mut after_agreeing = Carry::default();
    plane.sweep(
        rows,
        words.len(),
        #[inline(always)]
        |index, [top, middle, bottom]| {
            let agrees = (top + bottom + middle).simd_eq(target).to_bitmask();
            let centres =
                agrees & after_agreeing.shift(agrees) & middle.simd_eq(centre).to_bitmask();
            words[index] = agrees & after_centres.shift(centres);

            any |= words[index];
        },
    );
    any != 0
}

/// Compares each column sum in a run of vectors with the one before it, and with the target.
struct Marker<S: Simd> {
    previous: u8x64<S>,
    target: Option<u8>,
}

impl<S: Simd> Marker<S> {
    #[inline(always)]
    fn new(simd: S, target: Option<u8>) -> Self {
        Self {
            previous: u8x64::splat(simd, 0),
            target,
        }
    }

    #[inline(always)]
    fn mark(&mut self, sums: u8x64<S>) -> u64 {
        let mut equal = sums.simd_eq(self.previous.slide::<63>(sums));
        if let Some(target) = self.target {
            equal &= sums.simd_eq(target);
        }
        self.previous = sums;
        equal.to_bitmask()
    }
}
