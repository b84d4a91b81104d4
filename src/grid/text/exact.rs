//! Turns digits into 64-bit integers, eight at a time in one register.

use fearless_simd::prelude::*;

use super::block::{Block, VIEW};
use super::mask::{BLOCK, WORD, WORDS, Words};
use super::numbers::Numbers;
use super::pack::Room;
use crate::bits::ones;
use crate::engine::prefetch;
use crate::grid::cells::Integer;

/// Writes each cell of a block, and returns how many they are, if `T` holds them all.
#[inline(always)]
pub(super) fn write<S: Simd, T: Integer>(
    Block { simd, view, .. }: Block<'_, S>,
    numbers: &Numbers<S>,
    out: &mut Room<T>,
) -> Option<usize> {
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

/// `count` digits at `view[first]`.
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
