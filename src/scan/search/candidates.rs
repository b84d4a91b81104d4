//! The windows of one row that are still in question.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::bits;
use crate::grid::Lane;

#[derive(Default)]
pub(super) struct Candidates {
    /// A bit for each window, from the left.
    pub words: Vec<u64>,
    /// The answers of the last test, as bytes and as bits.
    flags: Vec<u8>,
    passed: Vec<u64>,
    spare: Vec<u64>,
}

impl Candidates {
    /// Starts again with all `windows` of a row of `columns` cells.
    pub fn reset(&mut self, windows: usize, columns: usize) {
        let words = columns.div_ceil(64);
        self.flags.resize(64 * words, 0);
        self.passed.resize(words, 0);
        self.words.clear();
        self.words.resize(windows / 64, u64::MAX);
        self.words.push((1 << (windows % 64)) - 1);
        self.words.resize(words, 0);
    }

    pub fn count(&self) -> usize {
        self.words
            .iter()
            .map(|word| word.count_ones() as usize)
            .sum()
    }

    pub fn keep_equal<L: Lane>(&mut self, level: Level, a: &[L], b: &[L], run: usize) -> bool {
        self.keep(level, a, b, run, |a, b| a == b)
    }

    pub fn keep_value<L: Lane>(&mut self, level: Level, lanes: &[L], value: L, run: usize) -> bool {
        self.keep(level, lanes, lanes, run, move |lane, _| lane == value)
    }

    /// Keeps the windows from which `test` holds `run` times in a row, and says whether any are left.
    pub fn keep<L: Lane>(
        &mut self,
        level: Level,
        a: &[L],
        b: &[L],
        run: usize,
        test: impl Fn(L, L) -> bool,
    ) -> bool {
        dispatch!(level, _ => for (flag, (&a, &b)) in self.flags.iter_mut().zip(a.iter().zip(b)) {
            *flag = test(a, b).into();
        });
        self.flags[a.len().min(b.len())..].fill(0);
        self.keep_flagged(level, run)
    }

    fn keep_flagged(&mut self, level: Level, run: usize) -> bool {
        dispatch!(level, simd => {
            for (word, flags) in self.passed.iter_mut().zip(self.flags.chunks_exact(64)) {
                *word = u8x64::from_slice(simd, flags).simd_eq(1).to_bitmask();
            }
            bits::keep_runs(&mut self.passed, &mut self.spare, run);
            bits::intersect(&mut self.words, &self.passed)
        })
    }
}
