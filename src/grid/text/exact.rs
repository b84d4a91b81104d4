//! Writes the cells of a block as their true values.

use fearless_simd::{mask8x64, prelude::*, u8x64};

use super::block::{Block, VIEW};
use super::mask::{BLOCK, WORD, WORDS, Words};
use super::numbers::Numbers;
use super::pack::{self, Room};
use super::residues::{Kernel, Length, Word};
use crate::bits::ones;
use crate::engine::{apart, prefetch};
use crate::grid::cells::Integer;

/// The bit of a byte that says a number is negative. Two digits leave it free.
const NEGATIVE: u8 = 0x80;

/// Writes each cell of a block, and returns how many they are, if `T` holds them all. It has 32 bits or more.
#[inline(always)]
pub(super) fn write<S: Simd, T: Integer>(
    block: Block<'_, S>,
    numbers: &Numbers<S>,
    out: &mut Room<T>,
) -> Option<usize> {
    match numbers.longest {
        Length::More => apart(
            block.simd,
            #[inline(always)]
            || write_one_by_one(block, numbers, out),
        ),
        _ => Some(apart(
            block.simd,
            #[inline(always)]
            || write_short(block, numbers, out),
        )),
    }
}

/// Numbers of up to four digits are two pairs of digits. Each pair fits a byte, and is packed as
/// residues are.
///
/// ```text
/// text    1234,-7,560,
/// high    12   -0   5
/// low     34    7  60
/// ```
#[inline(always)]
fn write_short<S: Simd, T: Integer>(
    block: Block<'_, S>,
    numbers: &Numbers<S>,
    out: &mut Room<T>,
) -> usize {
    let simd = block.simd;
    let zero = u8x64::splat(simd, 0);
    let lasts = numbers.lasts().words();
    let has_high = (numbers.digits << 1 & numbers.digits << 2).words();
    let negatives = numbers.negative_lasts().words();
    let missing = (!numbers.missing.is_empty()).then_some(numbers.missing.words());

    let mut lows = [0; size_of::<Room<u8>>()];
    let mut highs = lows;
    let mut kernel = Kernel::<S, 2>::new(simd);
    let mut before = zero;
    let mut count = 0;
    for index in 0..WORDS {
        prefetch(simd, block.view, WORD * index);
        let low = kernel.advance(block.bytes_at(WORD * index));
        let two_back = before.slide::<62>(low.residues);
        before = low.residues;
        let sign = mask8x64::from_bitmask(simd, negatives[index])
            .select(u8x64::splat(simd, NEGATIVE), zero);
        let residues = mask8x64::from_bitmask(simd, has_high[index]).select(two_back, zero) | sign;
        let missing = missing.as_ref().map(|missing| missing[index]);
        pack::cells(
            Word { residues, ..low },
            lasts[index],
            missing,
            pack::after(count, &mut highs),
        );
        count += pack::cells(low, lasts[index], missing, pack::after(count, &mut lows));
    }

    // Whole vectors are quicker than a loop over the last few cells.
    let padded = count.next_multiple_of(32);
    for (cell, (&low, &high)) in out[..padded].iter_mut().zip(lows.iter().zip(&highs)) {
        let magnitude = 100 * i16::from(high & !NEGATIVE) + i16::from(low);
        let value = if high & NEGATIVE == 0 {
            magnitude
        } else {
            -magnitude
        };
        *cell = T::truncate(value.into());
    }
    count
}

#[inline(always)]
fn write_one_by_one<S: Simd, T: Integer>(
    block: Block<'_, S>,
    numbers: &Numbers<S>,
    out: &mut Room<T>,
) -> Option<usize> {
    let Block { simd, view, .. } = block;
    let digits = numbers.digits.words();
    let lasts = numbers.lasts().words();
    let missing = numbers.missing.words();
    let mut all_fit = true;
    let mut count = 0;
    for index in 0..WORDS {
        prefetch(simd, view, WORD * index);
        for bit in ones(lasts[index] | missing[index]) {
            let value = match missing[index] >> bit & 1 {
                0 => integer(view, &digits, index, bit),
                _ => 0,
            };
            let cell = T::truncate(value);
            all_fit &= cell.widen() == value;
            out[count % BLOCK] = cell;
            count += 1;
        }
    }
    all_fit.then_some(count)
}

/// The integer whose last digit is at bit `last` of word `index`.
#[inline(always)]
pub(super) fn integer(view: &[u8; VIEW], digits: &Words, index: usize, last: usize) -> i64 {
    let word_before = if index == 0 { 0 } else { digits[index - 1] };
    let up_to_last = digits[index] << (WORD - 1 - last) | word_before >> 1 >> last;
    let count = up_to_last.leading_ones() as usize;
    let first = WORD * index + last + 1 - count;
    let magnitude = magnitude(view, first, count);
    let is_negative = view[first.saturating_sub(1) % BLOCK] == b'-';
    if is_negative { -magnitude } else { magnitude }
}

/// `count` digits at `view[first]`, eight at a time.
#[inline(always)]
fn magnitude(view: &[u8; VIEW], first: usize, count: usize) -> i64 {
    let eight_at =
        |at: usize| u64::from_le_bytes(*view[at % BLOCK..].first_chunk().expect("in view"));
    let mut done = (count - 1) % 8 + 1;
    let mut value = leading_digits(eight_at(first), done);
    while done < count {
        value = 100_000_000 * value + leading_digits(eight_at(first + done), 8);
        done += 8;
    }
    value
}

/// The first `count` bytes of `word`, which are 1 to 8 digits.
///
/// Each multiplication joins every two neighbours at once:
///
/// ```text
/// ones        0 0 0 1 2 3 4 5
/// tens        00  01  23  45
/// hundreds    0001    2345
/// ```
#[inline(always)]
pub(super) fn leading_digits(word: u64, count: usize) -> i64 {
    let ones = (word & 0x0f0f_0f0f_0f0f_0f0f) << (64 - 8 * count);
    let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let hundreds = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (hundreds.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}
