//! Finds the pairs of transversals that can be a square's diagonals.
//!
//! A transversal takes one cell from each row and column, so it is a permutation, and byte shuffles
//! sum all of them at once. Two can be the diagonals if one is the other with its columns exchanged in
//! pairs, as reversing a line does. At orders 4 and 5 that is two swaps, which keeps the parity.

use fearless_simd::{prelude::*, u8x64, u64x8};

use super::MOST_ORDER;
use super::columns::{Chunks, GROUPS, Path, index};

/// A permutation of the rows, or of the columns.
pub(super) type Permutation = [u8; MOST_ORDER];

/// Transversals come in two halves of up to 64. The first has every permutation, or at order 5 the
/// even ones; the second then has those with their first two columns swapped.
pub(super) struct Transversals {
    /// For each half and transversal: the column that it takes in each row.
    pub columns: [[Permutation; 64]; 2],
    /// For each transversal, those in its half that can be the other diagonal.
    partners: [u64; 64],
    /// For each group's column and then the last: the byte that each transversal takes from it.
    shuffles: [[u8; 64]; MOST_ORDER],
    present: [u64; 2],
}

/// Every permutation of `0..order`, with the identity after it.
pub(super) fn permutations(order: usize) -> Vec<Permutation> {
    let swapped = |mut permutation: Permutation, a, b| {
        permutation.swap(a, b);
        permutation
    };
    (1..order).fold(vec![[0, 1, 2, 3, 4]], |all, last| {
        all.into_iter()
            .flat_map(|each| (0..=last).map(move |other| swapped(each, other, last)))
            .collect()
    })
}

impl Transversals {
    pub fn new(order: usize) -> Self {
        let all = permutations(order);
        let is_even = |p: &&Permutation| {
            (0..order)
                .map(|a| p[..a].iter().filter(|&&b| b > p[a]).count())
                .sum::<usize>()
                % 2
                == 0
        };
        let pairs_up = |p: &&Permutation| {
            (0..order).all(|a| p[usize::from(p[a])] == a as u8)
                && (0..order).filter(|&a| p[a] == a as u8).count() == order % 2
        };
        let half: Vec<_> = all
            .iter()
            .filter(|each| order < MOST_ORDER || is_even(each))
            .collect();
        let code = |p: &Permutation| {
            p.iter()
                .fold(0, |code, &row| code * MOST_ORDER + usize::from(row))
        };
        let (mut columns, mut numbers, mut shuffles) =
            ([[[0; _]; _]; _], [0u8; 3125], [[0; 64]; MOST_ORDER]);
        for (number, rows) in half.iter().enumerate() {
            numbers[code(rows)] = number as u8;
            for (column, shuffle) in shuffles.iter_mut().enumerate() {
                columns[0][number][usize::from(rows[column])] = column as u8;
                columns[1][number][usize::from(rows[column])] = column as u8 ^ u8::from(column < 2);
                // A column keeps row 0 in byte 4, and the other rows before it.
                shuffle[number] = (rows[if column == GROUPS { order - 1 } else { column }] + 4) % 5;
            }
        }
        let mut partners = [0; 64];
        for pairing in all.iter().filter(pairs_up) {
            for (partners, rows) in partners.iter_mut().zip(&half) {
                *partners |= 1 << numbers[code(&pairing.map(|column| rows[usize::from(column)]))];
            }
        }
        let present = (1 << half.len()) - 1;
        Self {
            columns,
            partners,
            shuffles,
            present: [present, if order == MOST_ORDER { present } else { 0 }],
        }
    }

    /// For each path, a mask for each half of the transversals whose sum is the magic one modulo 256.
    #[inline(always)]
    fn find_magic<S: Simd>(&self, simd: S, chunks: &Chunks, paths: &[Path], masks: &mut [u64]) {
        let [first, second, third, fourth, last] = self.shuffles;
        for (&path, masks) in paths.iter().zip(masks.as_chunks_mut().0) {
            let (a, b) = (column(simd, chunks, path, 0), column(simd, chunks, path, 1));
            let (c, d) = (column(simd, chunks, path, 2), column(simd, chunks, path, 3));
            // In each row the last column holds the magic sum less the others, so that sum cancels.
            let rest = pick(a + b + c + d, last) - pick(c, third) - pick(d, fourth);
            let (straight, swapped) = (
                pick(a, first) + pick(b, second),
                pick(a, second) + pick(b, first),
            );
            *masks = [
                straight.simd_eq(rest).to_bitmask(),
                swapped.simd_eq(rest).to_bitmask(),
            ];
        }
    }

    /// Calls `visit` for each magic transversal of each path but the last in its half, with twice the
    /// path's index plus the half, the transversal, and the later ones that can be its other diagonal.
    #[inline(always)]
    pub fn pair_up<S: Simd>(
        &self,
        simd: S,
        chunks: &Chunks,
        paths: &[Path],
        scratch: &mut Scratch,
        mut visit: impl FnMut(u32, usize, u64),
    ) {
        let (Scratch { masks, tags, .. }, lanes) = (scratch, S::u64s::LEN);
        if masks.len() < 2 * paths.len() + lanes {
            masks.resize(2 * paths.len() + lanes, 0);
            tags.resize(masks.len(), 0);
        }
        self.find_magic(simd, chunks, paths, masks);
        masks[2 * paths.len()..][..lanes].fill(0);
        let (present, lane) = (
            S::u64s::from_fn(simd, |lane| self.present[lane % 2]),
            S::u64s::from_fn(simd, |lane| lane as u64),
        );
        let mut count = 0;
        for at in (0..2 * paths.len()).step_by(lanes) {
            let magic = S::u64s::from_slice(simd, &masks[at..at + lanes]) & present;
            let several = (magic & (magic - 1)).simd_ne(0);
            magic
                .compress(several)
                .store_slice(&mut masks[count..count + lanes]);
            (lane + at as u64)
                .compress(several)
                .store_slice(&mut tags[count..count + lanes]);
            count += several.to_bitmask().count_ones() as usize;
        }
        // Each pass pairs the lowest transversal of every mask with the rest, and keeps masks that have more.
        while count > 0 {
            let (masks, tags, mut kept) = (&mut masks[..count], &mut tags[..count], 0);
            for at in 0..count {
                let (lowest, rest) = (
                    masks[at].trailing_zeros() as usize % 64,
                    masks[at] & (masks[at] - 1),
                );
                visit(tags[at] as u32, lowest, rest & self.partners[lowest]);
                (masks[kept], tags[kept]) = (rest, tags[at]);
                kept += usize::from(rest & (rest - 1) != 0);
            }
            count = kept;
        }
    }
}

/// The cells of one of a path's columns, in every eight bytes.
#[inline(always)]
fn column<S: Simd>(simd: S, chunks: &Chunks, path: Path, group: usize) -> u8x64<S> {
    u64x8::splat(simd, chunks.cells[group][index(path, group)]).bitcast()
}

#[inline(always)]
fn pick<S: Simd>(cells: u8x64<S>, shuffle: [u8; 64]) -> u8x64<S> {
    cells.swizzle_dyn_within_blocks(shuffle)
}

#[derive(Default)]
pub(super) struct Scratch {
    masks: Vec<u64>,
    tags: Vec<u64>,
    /// For the caller, to keep what it is shown.
    pub pairs: Vec<(u32, u8, u64)>,
}
