//! Writes the cells of a block as bytes: their residues, which for 0 to 255 are the numbers themselves.

use fearless_simd::{prelude::*, u8x64};

use super::block::Block;
use super::exact;
use super::mask::{Mask, WORD, WORDS, Words};
use super::numbers::Numbers;
use super::pack::{self, Room};
use super::residues::{self, Kernel, Length, with_digits};
use crate::bits::ones;
use crate::engine::{apart, prefetch};

/// Writes a residue for each number and a 0 for each `missing` cell, and returns how many they are.
///
/// A residue could not be told from one of the `markers` later, so those join the missing cells now.
#[inline(always)]
pub(super) fn write<S: Simd>(
    block: Block<'_, S>,
    numbers: &Numbers<S>,
    markers: &[i64],
    missing: &mut Mask<S>,
    out: &mut Room<u8>,
) -> usize {
    let has_signs = !numbers.signs.is_empty();
    let mut writer = Writer {
        block,
        digits: numbers.digits.words(),
        lasts: numbers.lasts().words(),
        negatives: if has_signs {
            numbers.negative_lasts().words()
        } else {
            [0; WORDS]
        },
        missing: missing.words(),
        has_signs,
        may_be_missing: !markers.is_empty() || !missing.is_empty(),
        markers,
    };
    let count = with_digits!(numbers.longest, DIGITS => apart(block.simd, #[inline(always)] || writer.run::<DIGITS>(out)));
    *missing = Mask::new(block.simd, writer.missing);
    count
}

struct Writer<'a, S> {
    block: Block<'a, S>,
    digits: Words,
    lasts: Words,
    negatives: Words,
    missing: Words,
    has_signs: bool,
    may_be_missing: bool,
    markers: &'a [i64],
}

impl<S: Simd> Writer<'_, S> {
    #[inline(always)]
    fn run<const DIGITS: usize>(&mut self, out: &mut Room<u8>) -> usize {
        let Block { simd, view, .. } = self.block;
        let mut kernel = Kernel::<S, DIGITS>::new(simd);
        let mut count = 0;
        for index in 0..WORDS {
            prefetch(simd, view, WORD * index);
            let mut word = kernel.advance(self.block.bytes_at(WORD * index));
            if self.has_signs {
                word.negate(self.negatives[index]);
            }
            self.find_markers(index, word.residues);
            let missing = self.may_be_missing.then_some(self.missing[index]);
            count += pack::cells(word, self.lasts[index], missing, pack::after(count, out));
        }
        count
    }

    /// Parses only the numbers that have a marker's residue.
    #[inline(always)]
    fn find_markers(&mut self, index: usize, residues: u8x64<S>) {
        for &marker in self.markers {
            let look_alikes = residues.simd_eq(marker as u8).to_bitmask() & self.lasts[index];
            for last in ones(look_alikes) {
                let is_marker =
                    exact::integer(self.block.view, &self.digits, index, last) == marker;
                self.missing[index] |= u64::from(is_marker) << last;
            }
        }
    }
}

/// Whether every number is its own residue.
#[inline(always)]
pub(super) fn are_exact<S: Simd>(block: Block<'_, S>, numbers: &Numbers<S>) -> bool {
    if numbers.longest > Length::Three || !numbers.signs.is_empty() {
        return false;
    }
    if numbers.longest == Length::UpToTwo {
        return true;
    }
    let mut over_255 = 0;
    // Other digits are those of labels.
    for (index, digits) in numbers.digits.words().into_iter().enumerate() {
        let text = block.view[WORD * index..].first_chunk().expect("in view");
        over_255 |= residues::over_255(block.simd, text) & digits;
    }
    over_255 == 0
}
