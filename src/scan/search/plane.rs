//! Loads 64 neighbouring bytes of a band at a time.

use fearless_simd::{prelude::*, u8x64};

use crate::engine::prefetch;
use crate::square::Line;

pub(super) const LANES: usize = 64;

/// Rows of bytes that start `stride` apart.
#[derive(Clone, Copy)]
pub(super) struct Plane<'a, S> {
    pub simd: S,
    pub bytes: &'a [u8],
    pub stride: usize,
}

impl<S: Simd> Plane<'_, S> {
    /// Lanes past the end read as 0. They belong to no window.
    #[inline(always)]
    pub fn load(self, at: usize) -> u8x64<S> {
        match self.bytes.get(at..at + LANES) {
            Some(lanes) => u8x64::from_slice(self.simd, lanes),
            None => u8x64::load_array(self.simd, padded(self.bytes, at)),
        }
    }

    /// Visits `count` vectors from each of `starts`. The last start is the furthest, where memory is cold.
    #[inline(always)]
    pub fn sweep<const N: usize>(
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

    /// The sums of one line of the 64 windows from `at`.
    #[inline(always)]
    pub fn line_sums(self, at: usize, order: usize, line: Line) -> u8x64<S> {
        let mut sums = u8x64::splat(self.simd, 0);
        for step in 0..order {
            let (row, column) = line.position(order, step);
            sums += self.load(at + row * self.stride + column);
        }
        sums
    }
}

#[cold]
#[inline(never)]
fn padded(bytes: &[u8], at: usize) -> [u8; LANES] {
    let rest = bytes.get(at..).unwrap_or_default();
    let mut lanes = [0; LANES];
    lanes[..rest.len()].copy_from_slice(rest);
    lanes
}
