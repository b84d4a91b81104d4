//! Computes every number of a text modulo 256, whatever its length and sign.
//!
//! Each digit gets the value of its number up to there, in a wrapping byte, so the last digit holds the
//! whole. A group of four digits takes three shuffles, which look up what each is worth in its place:
//!
//! ```text
//! text                          1    2    3    4    5    ,
//! group: the last 4 digits      1   12  123  210   41        2345 is 41 modulo 256
//! + 10,000 × four bytes back    1   12  123  210   57        12345 is 57 modulo 256
//! ```
//!
//! That reaches eight digits. Any before those count for a multiple of 10⁸, and so of 256.

use fearless_simd::{i8x64, mask8x64, prelude::*, u8x16, u8x64};

/// The value of a byte that is not a digit.
const NO_DIGIT: u8 = 10;

/// What each digit is worth in each place, modulo 256.
const TENS: [u8; 16] = table([0, 10, 20, 30, 40, 50, 60, 70, 80, 90]);
const HUNDREDS: [u8; 16] = table([0, 100, 200, 44, 144, 244, 88, 188, 32, 132]);
const THOUSANDS: [u8; 16] = table([0, 232, 208, 184, 160, 136, 112, 88, 64, 40]);
/// For each digit of hundreds, the most that the other two may be if a byte is to hold all three.
const MOST_BELOW: [u8; 16] = table([99, 99, 55, NONE, NONE, NONE, NONE, NONE, NONE, NONE]);
const NONE: u8 = -1i8 as u8;

/// A shuffle's table, in which [`NO_DIGIT`] finds what 0 does.
const fn table(by_digit: [u8; 10]) -> [u8; 16] {
    let mut table = [by_digit[0]; 16];
    table.split_at_mut(10).0.copy_from_slice(&by_digit);
    table
}

/// How many digits the longest number of some text has.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Length {
    #[default]
    UpToTwo,
    Three,
    Four,
    More,
}

/// Evaluates `$body` with the constant `$digits` set as a [`Kernel`] needs it for a [`Length`].
macro_rules! with_digits {
    ($length:expr, $digits:ident => $body:expr) => {
        with_digits!(@each $length, $digits, $body, UpToTwo 2, Three 3, Four 4, More 8)
    };
    (@each $length:expr, $digits:ident, $body:expr, $($variant:ident $count:literal),*) => {
        match $length {
            $(Length::$variant => {
                const $digits: usize = $count;
                $body
            })*
        }
    };
}
pub(super) use with_digits;

/// The residues of 64 bytes. Only the lanes of digits have a meaning.
#[derive(Clone, Copy)]
pub(super) struct Word<S: Simd> {
    pub residues: u8x64<S>,
    pub is_no_digit: mask8x64<S>,
}

impl<S: Simd> Word<S> {
    #[inline(always)]
    pub fn negate(&mut self, negatives: u64) {
        let simd = self.residues.simd;
        let is_negative = mask8x64::from_bitmask(simd, negatives);
        let flip = is_negative.select(u8x64::splat(simd, u8::MAX), u8x64::splat(simd, 0));
        // Where `flip` is −1, this is !x + 1.
        self.residues = (self.residues ^ flip) - flip;
    }
}

/// Takes a text 64 bytes at a time, from the start of a field. It uses the last `DIGITS` of each number,
/// which are 2, 3, 4 or 8.
pub(super) struct Kernel<S: Simd, const DIGITS: usize> {
    /// Those of the word before, in which a number may have started.
    values: u8x64<S>,
    groups: u8x64<S>,
}

impl<S: Simd, const DIGITS: usize> Kernel<S, DIGITS> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            values: u8x64::splat(simd, NO_DIGIT),
            groups: u8x64::splat(simd, 0),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: u8x64<S>) -> Word<S> {
        let zero = u8x64::splat(bytes.simd, 0);
        let ones = digit_values(bytes);
        let is_no_digit = ones.bitcast::<i8x64<S>>().simd_gt(9);
        let tens = self.values.slide::<63>(ones);
        let hundreds = self.values.slide::<62>(ones);
        let thousands = self.values.slide::<61>(ones);
        self.values = ones;

        let mut residues = ones + look_up(TENS, tens);
        // In `7,5` the 7 is not the hundreds of the 5.
        let mut has_ended = tens.simd_eq(NO_DIGIT);
        if DIGITS >= 3 {
            residues += has_ended.select(zero, look_up(HUNDREDS, hundreds));
            has_ended |= hundreds.simd_eq(NO_DIGIT);
        }
        if DIGITS >= 4 {
            residues += has_ended.select(zero, look_up(THOUSANDS, thousands));
            has_ended |= thousands.simd_eq(NO_DIGIT);
        }
        if DIGITS == 8 {
            let groups = is_no_digit.select(zero, residues);
            let four_back = self.groups.slide::<60>(groups);
            self.groups = groups;
            // 10,000 is 16 modulo 256.
            residues += has_ended.select(zero, four_back << 4);
        }
        Word {
            residues,
            is_no_digit,
        }
    }
}

/// Which of the first 64 bytes start three digits that are over 255.
#[inline(always)]
pub(super) fn over_255<S: Simd>(simd: S, text: &[u8; 66]) -> u64 {
    let hundreds = digit_values(u8x64::from_slice(simd, &text[..64]));
    let tens = digit_values(u8x64::from_slice(simd, &text[1..65]));
    let ones = digit_values(u8x64::from_slice(simd, &text[2..66]));
    let last_two: i8x64<S> = (ones + look_up(TENS, tens)).bitcast();
    let most: i8x64<S> = look_up(MOST_BELOW, hundreds).bitcast();
    let are_digits = tens.max(ones).bitcast::<i8x64<S>>().simd_lt(NO_DIGIT as i8);
    (last_two.simd_gt(most) & are_digits).to_bitmask()
}

#[inline(always)]
fn digit_values<S: Simd>(bytes: u8x64<S>) -> u8x64<S> {
    (bytes - b'0').min(NO_DIGIT)
}

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], digits: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array(digits.simd, table)).swizzle_dyn_within_blocks(digits)
}
