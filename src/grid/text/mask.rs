//! One bit for each byte of a block of text.
//!
//! Pictures of masks show byte 0 on the left, so `<< 1` moves a mask one byte to the right.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not, Shl, Shr};

use fearless_simd::{mask64x8, prelude::*, u8x64, u64x8};

/// The bytes that one word of a mask stands for.
pub(super) const WORD: usize = 64;
pub(super) const WORDS: usize = 8;
/// The bytes that a mask stands for.
pub(super) const BLOCK: usize = WORDS * WORD;

pub(super) const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// A mask as plain numbers, for work on single bits.
pub(super) type Words = [u64; WORDS];

#[derive(Clone, Copy)]
pub(super) struct Mask<S: Simd>(u64x8<S>);

/// The first byte of a block that the vector reader cannot vouch for.
#[derive(Clone, Copy)]
pub(super) struct Doubt(pub usize);

/// Row r has 64 bytes of ones, a byte of r ones, and zeros. Every [`Mask::before`] is a part of a row.
static RAMPS: [[u8; 128]; 8] = {
    let mut ramps = [[0; 128]; 8];
    let mut row = 0;
    while row < 8 {
        ramps[row]
            .split_at_mut(64)
            .0
            .copy_from_slice(&[u8::MAX; 64]);
        ramps[row][64] = (1 << row) - 1;
        row += 1;
    }
    ramps
};

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn new(simd: S, words: Words) -> Self {
        Self(u64x8::load_array(simd, words))
    }

    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self(u64x8::splat(simd, 0))
    }

    /// The first `count` bytes.
    #[inline(always)]
    pub fn before(simd: S, count: usize) -> Self {
        let ramp = &RAMPS[count % 8][64 - count / 8..][..64];
        Self(u8x64::from_slice(simd, ramp).bitcast())
    }

    #[inline(always)]
    pub fn words(self) -> Words {
        self.0.to_array()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn is_full(self) -> bool {
        self.0.simd_eq(u64::MAX).all_true()
    }

    /// Doubts the first byte of the mask, if it has any.
    #[inline(always)]
    pub fn must_be_empty(self) -> Result<(), Doubt> {
        if self.is_empty() {
            return Ok(());
        }
        Err(Doubt(first(self.words())))
    }

    #[inline(always)]
    pub fn last(self) -> Option<usize> {
        let words = self.words();
        let index = words.iter().rposition(|&word| word != 0)?;
        Some(WORD * index + words[index].ilog2() as usize)
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.words()
            .iter()
            .map(|word| word.count_ones() as usize)
            .sum()
    }

    /// Moves each bit past the run of ones that it starts in `run`. One addition does it, as the carry
    /// goes through the ones.
    ///
    /// ```text
    /// run      0111001100
    /// self     0100000001     the second is in no run, and stays
    /// result   0000100001
    /// ```
    #[inline(always)]
    pub fn skip(self, run: Self) -> Self {
        run.plus(self) & !run
    }

    /// The bytes from each bit up to the next bit of `ends`, without that one. This is `ends - self`.
    ///
    /// ```text
    /// self     0100001000
    /// ends     0000100010
    /// result   0111001100
    /// ```
    #[inline(always)]
    pub fn up_to(self, ends: Self) -> Self {
        !(!ends).plus(self)
    }

    /// The sum of two masks as numbers of 512 bits.
    ///
    /// The words are added apart. A word that overflows carries into the next, and on through any that
    /// are all ones. That is one more addition, with a bit for each word.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let sums = self.0 + other.0;
        let overflows = sums.simd_lt(self.0).to_bitmask();
        let all_ones = sums.simd_eq(u64::MAX).to_bitmask();
        let carries = ((overflows << 1) + all_ones) ^ all_ones;
        Self(mask64x8::from_bitmask(sums.simd, carries).select(sums + 1, sums))
    }
}

/// The first byte of a mask that is not empty.
#[cold]
fn first(words: Words) -> usize {
    let index = words.iter().take_while(|&&word| word == 0).count();
    WORD * index + words[index].trailing_zeros() as usize
}

#[inline(always)]
pub(super) fn set(words: &mut Words, byte: usize) {
    words[byte / WORD] |= 1 << (byte % WORD);
}

/// By 1 to 63 bytes.
impl<S: Simd> Shl<u32> for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bytes: u32) -> Self {
        let words_before = self.0.shift_elements_right::<1>(0);
        Self(self.0 << bytes | words_before >> (u64::BITS - bytes))
    }
}

/// By 1 to 63 bytes.
impl<S: Simd> Shr<u32> for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bytes: u32) -> Self {
        let words_after = self.0.shift_elements_left::<1>(0);
        Self(self.0 >> bytes | words_after << (u64::BITS - bytes))
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! word_by_word {
    ($trait:ident::$method:ident $(, $assign_trait:ident::$assign:ident)?) => {
        impl<S: Simd> $trait for Mask<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        $(impl<S: Simd> $assign_trait for Mask<S> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    };
}
word_by_word!(BitAnd::bitand, BitAndAssign::bitand_assign);
word_by_word!(BitOr::bitor, BitOrAssign::bitor_assign);
word_by_word!(BitXor::bitxor);

/// The bits up to the first of `word`, with that one.
///
/// ```text
/// word     0010010
/// result   1110000
/// ```
#[inline(always)]
pub(super) fn through_first(word: u64) -> u64 {
    word ^ word.wrapping_sub(1)
}
