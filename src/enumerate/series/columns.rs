//! Partitions the numbers into columns, given the rows.
//!
//! One column is taken from each group, and all must be disjoint. Each column has a bit mask of those
//! in later groups that it is apart from, so extending a partial choice is an AND. How many ways there
//! are to extend one is unpredictable, so choices go through queues, with no branch on that number.

use fearless_simd::{f32x16, prelude::*, u8x32, u32x16};

use super::diagonals;
use super::rows::List;
use super::{MOST_ORDER, Series, Set};
use crate::engine::Stopped;
use crate::enumerate::batch::Yield;

pub(super) const GROUPS: usize = MOST_ORDER - 1;
/// Columns of one group that are handled together. A larger group is rare, and is taken in turns.
pub(super) const CHUNK: usize = 32;
/// Room for every pair from two chunks, and for every triple from three.
const PAIRS: usize = 2 * CHUNK * CHUNK;
const TRIPLES: usize = CHUNK * CHUNK * CHUNK;

/// A column's index in each chunk, a byte for each.
pub(super) type Path = u32;

/// Up to [`CHUNK`] columns of each group.
pub(super) struct Chunks {
    pub sets: [[Set; CHUNK]; GROUPS],
    /// Each column's cells modulo 256, a byte for each row.
    pub cells: [[u64; CHUNK]; GROUPS],
    counts: [usize; GROUPS],
}

/// Two columns, and the third and fourth that are apart from both.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Pair {
    thirds: u32,
    fourths: u32,
    path: Path,
}

pub(super) struct Scratch {
    chunks: Chunks,
    pairs: [Pair; PAIRS],
    /// A path in the high half, and the fourth columns for it in the low half.
    triples: Box<[u64; TRIPLES]>,
    paths: Vec<Path>,
    diagonals: diagonals::Scratch,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            chunks: Chunks { sets: [[0; _]; _], cells: [[0; _]; _], counts: [0; _] },
            pairs: [Pair { thirds: 0, fourths: 0, path: 0 }; _],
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
            scratch.chunks.load(simd, series, rows, group, list, starts[group]);
        }
        let found = scratch.choose(simd);
        let (chunks, paths) = (&scratch.chunks, &scratch.paths[..found]);
        count += if series.speller.counts_pairs() {
            let pairs =
                diagonals::count_pairs(simd, &series.transversals, chunks, paths, &mut scratch.diagonals);
            pairs * series.speller.squares_per_pair() << u32::from(doubled)
        } else {
            series.speller.spell(simd, series, (rows, doubled), chunks, paths, out)?
        };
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
            (self.sets[group][0], self.cells[group][0], self.counts[group]) = (0, 0, 1);
            return;
        }
        let (sets, len) = list.padded();
        self.sets[group].copy_from_slice(&sets[start..start + CHUNK]);
        self.counts[group] = (len - start).min(CHUNK);
        // A float's exponent is the position of its one bit, plus 127, so doubling makes that 128.
        let first = u64::from((sets[start] & rows[0]).trailing_zeros() + 128) << 32;
        for (sets, cells) in self.sets[group].chunks_exact(16).zip(self.cells[group].chunks_exact_mut(16)) {
            let sets = (u32x16::from_slice(simd, sets) << 1).cast_signed();
            let mut ranks = u32x16::splat(simd, 0);
            for row in 1..MOST_ORDER {
                let cell: f32x16<S> = (sets & (rows[row] << 1) as i32).to_float();
                ranks |= (cell.to_bits() >> 23) << (8 * (row as u32 - 1));
            }
            let (low, high) = ranks.widen();
            (low | first).store_slice(&mut cells[..8]);
            (high | first).store_slice(&mut cells[8..]);
        }
        if let Some(bytes) = &series.bytes {
            let table = u8x32::load_array_ref(simd, bytes);
            for cells in bytemuck::cast_slice_mut::<u64, u8>(&mut self.cells[group]).chunks_exact_mut(32) {
                table.swizzle_dyn(u8x32::from_slice(simd, cells) & 31).store_slice(cells);
            }
        }
    }

    /// The columns of `group` that share no number with `set`.
    #[inline(always)]
    fn apart<S: Simd>(&self, simd: S, group: usize, set: Set) -> u32 {
        let half = |half: &[Set]| (u32x16::from_slice(simd, half) & set).simd_eq(0).to_bitmask() as u32;
        half(&self.sets[group][..16]) | half(&self.sets[group][16..]) << 16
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
        let Self { chunks, pairs, triples, paths, .. } = self;
        let (mut after_second, mut after_third) = ([(0, 0); CHUNK], [0; CHUNK]);
        for (masks, &set) in after_second.iter_mut().zip(&chunks.sets[1][..chunks.counts[1]]) {
            *masks = (chunks.apart(simd, 2, set), chunks.apart(simd, 3, set));
        }
        for (mask, &set) in after_third.iter_mut().zip(&chunks.sets[2][..chunks.counts[2]]) {
            *mask = chunks.apart(simd, 3, set);
        }

        let mut tail = 0;
        for (first, &set) in chunks.sets[0][..chunks.counts[0]].iter().enumerate() {
            let (thirds, fourths) = (
                chunks.apart(simd, 2, set) & chunks.present(2),
                chunks.apart(simd, 3, set) & chunks.present(3),
            );
            let mut seconds = chunks.apart(simd, 1, set) & chunks.present(1);
            while seconds != 0 {
                let second = seconds.trailing_zeros();
                let masks = after_second[second as usize % CHUNK];
                let pair = Pair {
                    thirds: thirds & masks.0,
                    fourths: fourths & masks.1,
                    path: first as Path | second << 8,
                };
                pairs[tail % PAIRS] = pair;
                tail += usize::from((pair.thirds != 0) & (pair.fourths != 0));
                seconds &= seconds - 1;
            }
        }

        // Each turn takes one choice off an entry, and queues the entry again if it has more.
        let (mut head, mut count) = (0, 0);
        while head < tail {
            let pair = pairs[head % PAIRS];
            let (third, thirds) = (pair.thirds.trailing_zeros(), pair.thirds & pair.thirds.wrapping_sub(1));
            let fourths = pair.fourths & after_third[third as usize % CHUNK];
            triples[count % TRIPLES] = u64::from(pair.path | third << 16) << 32 | u64::from(fourths);
            count += usize::from(fourths != 0);
            pairs[tail % PAIRS] = Pair { thirds, ..pair };
            (head, tail) = (head + 1, tail + usize::from(thirds != 0));
        }

        // Ten numbers are left, so at most 16 columns take one from each row.
        if paths.len() < 16 * count {
            paths.resize(16 * count, 0);
        }
        let mut found = 0;
        while found < count {
            let triple = triples[found % TRIPLES];
            let fourths = triple as u32;
            paths[found] = (triple >> 32) as Path | fourths.trailing_zeros() << 24;
            triples[count % TRIPLES] = triple & (triple - 1);
            (found, count) = (found + 1, count + usize::from(fourths & (fourths - 1) != 0));
        }
        found
    }
}
