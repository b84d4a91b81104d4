//! Finds the pairs of transversals that can be a square's diagonals.
//!
//! A transversal takes one cell from each row and column, so it is a permutation, and byte shuffles
//! sum all of them at once. Two can be the diagonals if one is the other with its columns exchanged in
//! pairs, as reversing a line does. At orders 4 and 5 that is two swaps, which keeps the parity.

use fearless_simd::{prelude::*, u8x64, u64x8};

use super::MOST_ORDER;
use super::columns::{Chunks, GROUPS, Path, index};

/// The row that a transversal takes from each column.
pub(super) type Permutation = [u8; MOST_ORDER];

/// Transversal t is the even permutation t for t below 64. Adding 64 swaps its first two columns.
pub(super) struct Transversals {
    pub permutations: [Permutation; 128],
    /// For each transversal, those that can be the other diagonal.
    pub partners: [u128; 128],
    /// The same among the even ones, and among the odd ones alike.
    partners_by_parity: [u64; 64],
    /// For each group's column and then the last: the byte that each even transversal takes from it.
    shuffles: [[u8; 64]; MOST_ORDER],
    present: u64,
}

/// Every permutation of `0..order`, with the identity after it.
pub(super) fn permutations(order: usize) -> Vec<Permutation> {
    let swapped = |mut permutation: Permutation, a, b| {
        permutation.swap(a, b);
        permutation
    };
    (1..order).fold(vec![[0, 1, 2, 3, 4]], |all, last| {
        all.into_iter().flat_map(|each| (0..=last).map(move |other| swapped(each, other, last))).collect()
    })
}

impl Transversals {
    pub fn new(order: usize) -> Self {
        let all = permutations(order);
        let is_even = |p: &&Permutation| {
            (0..order).map(|a| p[..a].iter().filter(|&&b| b > p[a]).count()).sum::<usize>() % 2 == 0
        };
        let pairs_up = |p: &&Permutation| {
            (0..order).all(|a| p[usize::from(p[a])] == a as u8)
                && (0..order).filter(|&a| p[a] == a as u8).count() == order % 2
        };
        let code = |p: &Permutation| p.iter().fold(0, |code, &row| code * MOST_ORDER + usize::from(row));
        let (mut permutations, mut numbers, mut shuffles) =
            ([[0; _]; 128], [0u8; 3125], [[0; 64]; MOST_ORDER]);
        for (number, &even) in all.iter().filter(is_even).enumerate() {
            permutations[number] = even;
            permutations[number + 64] = [even[1], even[0], even[2], even[3], even[4]];
            [number, number + 64]
                .into_iter()
                .for_each(|number| numbers[code(&permutations[number])] = number as u8);
            for (column, shuffle) in shuffles.iter_mut().enumerate() {
                // A column keeps row 0 in byte 4, and the other rows before it.
                shuffle[number] = (even[if column == GROUPS { order - 1 } else { column }] + 4) % 5;
            }
        }
        let (mut partners, evens) = ([0u128; 128], all.len() / 2);
        for pairing in all.iter().filter(pairs_up) {
            for number in (0..evens).chain(64..64 + evens) {
                partners[number] |=
                    1 << numbers[code(&pairing.map(|column| permutations[number][usize::from(column)]))];
            }
        }
        Self {
            permutations,
            partners,
            partners_by_parity: std::array::from_fn(|number| partners[number] as u64),
            shuffles,
            present: (1 << evens) - 1,
        }
    }

    /// The even and the odd transversals whose sum is the magic one, modulo 256.
    #[inline(always)]
    pub fn magic<S: Simd>(&self, simd: S, chunks: &Chunks, path: Path) -> [u64; 2] {
        let column =
            |group: usize| u64x8::splat(simd, chunks.cells[group][index(path, group)]).bitcast::<u8x64<S>>();
        let pick = |cells: u8x64<S>, shuffle: usize| {
            cells.swizzle_dyn_within_blocks(u8x64::load_array_ref(simd, &self.shuffles[shuffle]))
        };
        let [a, b, c, d] = [column(0), column(1), column(2), column(3)];
        // In each row the last column holds the magic sum less the others, so that sum cancels.
        let rest = pick(a + b + c + d, GROUPS) - pick(c, 2) - pick(d, 3);
        let (even, odd) = (pick(a, 0) + pick(b, 1), pick(a, 1) + pick(b, 0));
        [even.simd_eq(rest).to_bitmask() & self.present, odd.simd_eq(rest).to_bitmask() & self.present]
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    queue: Vec<u64>,
}

/// How many pairs of diagonals the squares at `paths` have, at orders 4 and 5.
#[inline(always)]
pub(super) fn count_pairs<S: Simd>(
    simd: S,
    transversals: &Transversals,
    chunks: &Chunks,
    paths: &[Path],
    scratch: &mut Scratch,
) -> u64 {
    if scratch.queue.len() <= 2 * paths.len() {
        scratch.queue.resize(2 * paths.len() + 1, 0);
    }
    let (queue, mut count) = (&mut scratch.queue[..], 0);
    for &path in paths {
        for magic in transversals.magic(simd, chunks, path) {
            queue[count] = magic;
            count += usize::from(magic & magic.wrapping_sub(1) != 0);
        }
    }
    // Each pass pairs the lowest transversal of every mask with the rest, and keeps masks that have more.
    let mut pairs = 0;
    while count > 0 {
        let mut kept = 0;
        for at in 0..count {
            let (lowest, rest) = (queue[at].trailing_zeros() as usize % 64, queue[at] & (queue[at] - 1));
            pairs += u64::from((rest & transversals.partners_by_parity[lowest]).count_ones());
            queue[kept] = rest;
            kept += usize::from(rest & (rest - 1) != 0);
        }
        count = kept;
    }
    pairs
}
