//! Partitions the numbers into columns, given the rows.
//!
//! One column is taken from each group, and all must be disjoint. Each column has a bit mask of those
//! in later groups that it is apart from, so extending a partial choice is an AND. Which choices
//! survive is unpredictable, so they are extended a vector at a time and compressed, with no branch.

use fearless_simd::{f32x16, prelude::*, u8x32, u32x16};

use super::diagonals;
use super::rows::List;
use super::{MOST_ORDER, Series, Set};
use crate::engine::Stopped;
use crate::enumerate::batch::Yield;

pub(super) const GROUPS: usize = MOST_ORDER - 1;
/// Columns of one group that are handled together. A larger group is rare, and is taken in turns.
pub(super) const CHUNK: usize = 32;
/// Room for every pair from two chunks and every triple from three, and for a vector's overshoot.
const PAIRS: usize = CHUNK * CHUNK + 2 * CHUNK;
const TRIPLES: usize = CHUNK * CHUNK * CHUNK + CHUNK;

/// A column's index in each chunk, a byte for each.
pub(super) type Path = u32;

/// Up to [`CHUNK`] columns of each group.
pub(super) struct Chunks {
    pub sets: [[Set; CHUNK]; GROUPS],
    /// Each column's cells modulo 256, a byte for each row.
    pub cells: [[u64; CHUNK]; GROUPS],
    counts: [usize; GROUPS],
}

pub(super) struct Scratch {
    chunks: Chunks,
    /// Choices of two columns: their paths, and the thirds and fourths that are apart from both.
    pairs: [[u32; PAIRS]; 3],
    /// Choices of three: their paths, and the fourths.
    triples: Box<[[u32; TRIPLES]; 2]>,
    paths: Vec<Path>,
    diagonals: diagonals::Scratch,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            chunks: Chunks {
                sets: [[0; _]; _],
                cells: [[0; _]; _],
                counts: [0; _],
            },
            pairs: [[0; _]; _],
            triples: bytemuck::zeroed_box(),
            paths: Vec::new(),
            diagonals: diagonals::Scratch::default(),
        })
    }
}

#[inline(always)]
pub(super) fn index(path: Path, group: usize) -> usize {
    (path >> (8 * group)) as usize % CHUNK
}

/// Counts or lists the squares with these rows, and whether they stand for their complements too.
#[inline(always)]
pub(super) fn search<S: Simd>(
    simd: S,
    series: &Series,
    (rows, doubled): (&[Set; MOST_ORDER], bool),
    groups: &[List; GROUPS],
    scratch: &mut Scratch,
    out: &mut Yield<'_>,
) -> Result<u64, Stopped> {
    let (mut starts, mut count) = ([0; GROUPS], 0);
    loop {
        for (group, list) in groups.iter().enumerate() {
            scratch
                .chunks
                .load(simd, series, rows, group, list, starts[group]);
        }
        let found = scratch.choose(simd);
        let (chunks, paths) = (&scratch.chunks, &scratch.paths[..found]);
        count += series.speller.settle(
            simd,
            series,
            (rows, doubled),
            chunks,
            paths,
            &mut scratch.diagonals,
            out,
        )?;
        let Some(group) =
            (0..series.order - 1).find(|&group| starts[group] + CHUNK < groups[group].padded().1)
        else {
            return Ok(count);
        };
        starts[..group].fill(0);
        starts[group] += CHUNK;
    }
}

impl Chunks {
    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        series: &Series,
        rows: &[Set; MOST_ORDER],
        group: usize,
        list: &List,
        start: usize,
    ) {
        // Below order 5, one empty column stands in for each group that does not exist.
        if group + 1 >= series.order {
            (
                self.sets[group][0],
                self.cells[group][0],
                self.counts[group],
            ) = (0, 0, 1);
            return;
        }
        let (sets, len) = list.padded();
        self.sets[group].copy_from_slice(&sets[start..start + CHUNK]);
        self.counts[group] = (len - start).min(CHUNK);
        // A float's exponent is the position of its one bit, plus 127, so doubling makes that 128.
        let first = u64::from((sets[start] & rows[0]).trailing_zeros() + 128) << 32;
        for (sets, cells) in self.sets[group]
            .chunks_exact(16)
            .zip(self.cells[group].chunks_exact_mut(16))
        {
            let sets = (u32x16::from_slice(simd, sets) << 1).cast_signed();
            let mut ranks = u32x16::splat(simd, 0);
            for (byte, row) in (0u32..).zip(&rows[1..]) {
                let cell: f32x16<S> = (sets & (row << 1) as i32).to_float();
                ranks |= (cell.to_bits() >> 23) << (8 * byte);
            }
            let (low, high) = ranks.widen();
            (low | first).store_slice(&mut cells[..8]);
            (high | first).store_slice(&mut cells[8..]);
        }
        if let Some(bytes) = &series.bytes {
            let table = u8x32::load_array_ref(simd, bytes);
            for cells in
                bytemuck::cast_slice_mut::<u64, u8>(&mut self.cells[group]).chunks_exact_mut(32)
            {
                table
                    .swizzle_dyn(u8x32::from_slice(simd, cells) & 31)
                    .store_slice(cells);
            }
        }
    }

    /// The columns of `group` that share no number with `set`.
    #[inline(always)]
    fn apart<S: Simd>(&self, simd: S, group: usize, set: Set) -> u32 {
        let low = (u32x16::from_slice(simd, &self.sets[group][..16]) & set)
            .simd_eq(0)
            .to_bitmask();
        let high = (u32x16::from_slice(simd, &self.sets[group][16..]) & set)
            .simd_eq(0)
            .to_bitmask();
        (low | high << 16) as u32
    }

    #[inline(always)]
    fn present(&self, group: usize) -> u32 {
        ((1u64 << self.counts[group]) - 1) as u32
    }
}

impl Scratch {
    /// Fills `paths` with every choice of disjoint columns, and returns how many there are.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S) -> usize {
        let Self {
            chunks,
            pairs,
            triples,
            paths,
            ..
        } = self;
        let lanes = S::u32s::LEN;
        let lane = S::u32s::from_fn(simd, |lane| lane as u32);

        let mut after_second = [[0; CHUNK]; 2];
        for (second, &set) in chunks.sets[1][..chunks.counts[1]].iter().enumerate() {
            (after_second[0][second], after_second[1][second]) =
                (chunks.apart(simd, 2, set), chunks.apart(simd, 3, set));
        }
        let ([pair_paths, pair_thirds, pair_fourths], mut pair_count) = (pairs, 0);
        for (first, &set) in chunks.sets[0][..chunks.counts[0]].iter().enumerate() {
            let after = [
                chunks.apart(simd, 2, set) & chunks.present(2),
                chunks.apart(simd, 3, set) & chunks.present(3),
            ];
            for at in (0..chunks.counts[1]).step_by(lanes) {
                let (thirds, fourths) = (
                    load(simd, &after_second[0], at) & after[0],
                    load(simd, &after_second[1], at) & after[1],
                );
                let kept = (load(simd, &chunks.sets[1], at) & set).simd_eq(0)
                    & thirds.min(fourths).simd_ne(0);
                keep(
                    simd,
                    (lane + at as u32) << 8 | first as u32,
                    kept,
                    pair_paths,
                    pair_count,
                );
                keep(simd, thirds, kept, pair_thirds, pair_count);
                pair_count = keep(simd, fourths, kept, pair_fourths, pair_count);
            }
        }
        pair_thirds[pair_count..pair_count + lanes].fill(0);

        let mut after_third = [0; CHUNK];
        for (mask, &set) in after_third
            .iter_mut()
            .zip(&chunks.sets[2][..chunks.counts[2]])
        {
            *mask = chunks.apart(simd, 3, set);
        }
        let ([triple_paths, triple_fourths], mut count) = (&mut **triples, 0);
        for at in (0..pair_count).step_by(lanes) {
            let (mut path, mut thirds, fourths) = (
                load(simd, pair_paths, at),
                load(simd, pair_thirds, at),
                load(simd, pair_fourths, at),
            );
            for &after in &after_third[..chunks.counts[2]] {
                let kept = (thirds & 1).simd_ne(0) & (fourths & after).simd_ne(0);
                keep(simd, path, kept, triple_paths, count);
                count = keep(simd, fourths & after, kept, triple_fourths, count);
                (path, thirds) = (path + (1 << 16), thirds >> 1);
            }
        }

        // Each pass takes the lowest fourth of every triple, and keeps the triples that have more.
        let mut found = 0;
        while count > 0 {
            if paths.len() < found + count + lanes {
                paths.resize(found + count + lanes, 0);
            }
            let mut left = 0;
            for at in (0..count).step_by(lanes) {
                let (path, fourths) =
                    (load(simd, triple_paths, at), load(simd, triple_fourths, at));
                let more = fourths & (fourths - 1);
                (path | ((fourths ^ more) - 1).count_ones() << 24)
                    .store_slice(&mut paths[found + at..][..lanes]);
                let kept = more.simd_ne(0) & (lane + at as u32).simd_lt(count as u32);
                keep(simd, path, kept, triple_paths, left);
                left = keep(simd, more, kept, triple_fourths, left);
            }
            (found, count) = (found + count, left);
        }
        found
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> S::u32s {
    S::u32s::from_slice(simd, &words[at..at + S::u32s::LEN])
}

/// Appends the `kept` lanes to the first `at` words, and returns the new length.
#[inline(always)]
fn keep<S: Simd>(_: S, vector: S::u32s, kept: S::mask32s, words: &mut [u32], at: usize) -> usize {
    vector
        .compress(kept)
        .store_slice(&mut words[at..at + S::u32s::LEN]);
    at + kept.to_bitmask().count_ones() as usize
}
