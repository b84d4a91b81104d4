//! Turns the tokens of a block into numbers, by the cheapest means that their length allows.

use fearless_simd::{i16x32, mask8x64, prelude::*, u8x16, u8x64, u16x32, u64x2};

use super::block::BLOCK;

/// At each digit, the value of the number so far, if no number has over three digits or passes 255.
#[inline(always)]
pub(super) fn bytes<S: Simd>(simd: S, text: u8x64<S>, digits: u64) -> Option<u8x64<S>> {
    let is_digit = mask8x64::from_bitmask(simd, digits);
    let zero = u8x64::splat(simd, 0);
    let ones = is_digit.select(text - b'0', zero);
    let pairs = digits & (digits << 1);
    if pairs == 0 {
        return Some(ones);
    }
    let tens = ones + times_ten(is_digit.select(ones.shift_elements_right::<1>(0), zero));
    let leading = is_digit.select(tens.shift_elements_right::<1>(0), zero);
    let values = times_ten(leading) + ones;
    let too_big = leading.simd_gt(25) | values.simd_lt(ones);
    (pairs & (pairs << 2) == 0 && !too_big.any_true()).then_some(values)
}

/// Right for bytes up to 25. There is no byte multiplication on x86.
#[inline(always)]
fn times_ten<S: Simd>(bytes: u8x64<S>) -> u8x64<S> {
    (bytes.bitcast::<u16x32<S>>() * 10).bitcast()
}

/// `bytes` at the bits of `mask`, and 0 elsewhere.
#[inline(always)]
pub(super) fn masked<S: Simd>(simd: S, mask: u64, bytes: u8x64<S>) -> u8x64<S> {
    mask8x64::from_bitmask(simd, mask).select(bytes, u8x64::splat(simd, 0))
}

/// Packs the chosen bytes at the start of `out`, and may overwrite all of it.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, values: u8x64<S>, chosen: u64, out: &mut [u8; BLOCK]) {
    if S::u8s::LEN == BLOCK {
        return values
            .compress(mask8x64::from_bitmask(simd, chosen))
            .store_slice(out);
    }
    // Eight bytes at a time: overlapping stores join the pieces for free.
    let mut at = 0;
    for quarter in 0..4 {
        let [low, high] = ((chosen >> (16 * quarter)) as u16).to_le_bytes();
        let order = u64x2::load_array(
            simd,
            [
                PACKING[usize::from(low)],
                PACKING[usize::from(high)] | 0x0808_0808_0808_0808,
            ],
        );
        let bytes = u8x16::from_slice(simd, &values.as_slice()[16 * quarter..][..16]);
        let packed = bytes.swizzle_dyn_within_blocks(order.to_bytes()).to_array();
        out[at..at + 8].copy_from_slice(&packed[..8]);
        at += low.count_ones() as usize;
        out[at..at + 8].copy_from_slice(&packed[8..]);
        at += high.count_ones() as usize;
    }
}

/// As [`pack`], for a 1 at each bit of `flagged` and a 0 elsewhere.
#[inline(always)]
pub(super) fn pack_flags<S: Simd>(simd: S, flagged: u64, chosen: u64, out: &mut [u8; BLOCK]) {
    pack(
        simd,
        masked(simd, flagged, u8x64::splat(simd, 1)),
        chosen,
        out,
    );
}

/// For each byte, the positions of its set bits.
static PACKING: [u64; 256] = {
    let (mut table, mut mask) = ([0; 256], 1);
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

#[inline(always)]
fn word(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?))
}

/// The first `count` bytes of `word`, which are 1 to 8 digits.
#[inline(always)]
pub(super) fn leading_digits(word: u64, count: usize) -> i64 {
    let ones = (word & 0x0f0f_0f0f_0f0f_0f0f) << (64 - 8 * count);
    let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let hundreds = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (hundreds.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

/// `count` digits at `text[at]`, if an `i64` surely holds them. Reads up to 7 bytes further.
#[inline(always)]
pub(super) fn integer(text: &[u8], mut at: usize, count: usize) -> Option<i64> {
    let first = (count - 1) % 8 + 1;
    let mut value = leading_digits(word(text, at)?, first);
    if count > 8 {
        at += first;
        for _ in 0..(count - first) / 8 {
            value = value
                .checked_mul(100_000_000)?
                .checked_add(leading_digits(word(text, at)?, 8))?;
            at += 8;
        }
    }
    Some(value)
}

/// Up to 16 numbers of up to 8 digits at once. Worth it only where one instruction permutes 64 bytes.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, text: u8x64<S>, digits: u64, lasts: u64, out: &mut [i32]) {
    let index = u8x64::from_fn(simd, |lane| lane as u8);
    let firsts = index.compress(mask8x64::from_bitmask(simd, digits & !(digits << 1)));
    let ends = index.compress(mask8x64::from_bitmask(simd, lasts));
    let signs = text
        .shift_elements_right::<1>(0)
        .swizzle_dyn(firsts)
        .simd_eq(b'-')
        .to_bitmask();
    let values = text - b'0';
    for (round, out) in out
        .chunks_exact_mut(16)
        .take(lasts.count_ones().div_ceil(16) as usize)
        .enumerate()
    {
        // Each number gets four bytes for its last four digits, and four for those before.
        let number = u8x64::from_fn(simd, |lane| (lane / 4) as u8) + 16 * round as u8;
        let (first, last) = (firsts.swizzle_dyn(number), ends.swizzle_dyn(number));
        let back = u8x64::from_fn(simd, |lane| 3 - (lane % 4) as u8);
        let low = four_digits(simd, values, last, last - first, back);
        let high = four_digits(simd, values, last, last - first, back + 4);
        let magnitude = high * 10_000 + low;
        let negative = fearless_simd::mask32x16::from_bitmask(simd, signs >> (16 * round));
        negative.select(-magnitude, magnitude).store_slice(out);
    }
}

#[inline(always)]
fn four_digits<S: Simd>(
    simd: S,
    values: u8x64<S>,
    last: u8x64<S>,
    reach: u8x64<S>,
    back: u8x64<S>,
) -> fearless_simd::i32x16<S> {
    let digits = back
        .simd_le(reach)
        .select(values.swizzle_dyn(last - back), u8x64::splat(simd, 0));
    let pairs = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    pairs
        .bitcast::<i16x32<S>>()
        .pairwise_dot_product(i16x32::from_fn(simd, |lane| [100, 1][lane % 2]))
}
