//! Exchanges the rows and the columns of a matrix, a small square at a time so that both stay in cache.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

const SIDE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// The distance between its rows. Those of the result adjoin.
    pub stride: usize,
}

impl Matrix {
    pub fn transpose<T: Copy>(self, from: &[T], to: &mut [T]) {
        for left in (0..self.columns).step_by(SIDE) {
            let columns = left..self.columns.min(left + SIDE);
            for top in (0..self.rows).step_by(SIDE) {
                self.copy_square(top..self.rows.min(top + SIDE), columns.clone(), from, to);
            }
        }
    }

    #[inline(always)]
    fn copy_square<T: Copy>(
        self,
        rows: Range<usize>,
        columns: Range<usize>,
        from: &[T],
        to: &mut [T],
    ) {
        for column in columns {
            let line = &mut to[column * self.rows..][rows.clone()];
            for (cell, row) in line.iter_mut().zip(rows.clone()) {
                *cell = from[row * self.stride + column];
            }
        }
    }

    pub fn transpose_bytes(self, level: Level, from: &[u8], to: &mut [u8]) {
        if self.rows < SIDE || self.columns < SIDE {
            return self.transpose(from, to);
        }
        // The last square of each side is moved back to fit, and so does some cells again.
        let starts = |length: usize| {
            (0..length)
                .step_by(SIDE)
                .map(move |start| start.min(length - SIDE))
        };
        dispatch!(level, simd => {
            for left in starts(self.columns) {
                for top in starts(self.rows) {
                    let from = &from[top * self.stride + left..];
                    transpose_square(simd, from, self.stride, &mut to[left * self.rows + top..], self.rows);
                }
            }
        });
    }
}

/// Interleaving row i with row i + 8, for each i, rotates the bits of every cell's place by one. Four
/// rounds exchange the four bits of its row with the four of its column. With a side of 4, it takes two:
///
/// ```text
/// abcd      aibj      aeim
/// efgh  ->  ckdl  ->  bfjn
/// ijkl      emfn      cgko
/// mnop      gohp      dhlp
/// ```
#[inline(always)]
fn transpose_square<S: Simd>(
    simd: S,
    from: &[u8],
    from_stride: usize,
    to: &mut [u8],
    to_stride: usize,
) {
    let mut rows = [u8x16::splat(simd, 0); SIDE];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = u8x16::from_slice(simd, &from[index * from_stride..][..SIDE]);
    }
    for _ in 0..SIDE.ilog2() {
        let before = rows;
        for index in 0..SIDE / 2 {
            rows[2 * index] = before[index].zip_low(before[index + SIDE / 2]);
            rows[2 * index + 1] = before[index].zip_high(before[index + SIDE / 2]);
        }
    }
    for (index, row) in rows.iter().enumerate() {
        row.store_slice(&mut to[index * to_stride..][..SIDE]);
    }
}
