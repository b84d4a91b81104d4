//! Finds the integers among the tokens of a block, past their signs, quotes and fractions of zeros.
//!
//! ```text
//! text      -12.0,NA,"7",,
//! digits    01100000001000
//! signs     10000000000000
//! missing   00000010000001
//! ```

use fearless_simd::prelude::*;

use super::block::{Block, Kinds};
use super::dialect::Dialect;
use super::mask::{Doubt, Mask};
use super::residues::Length;
use super::tokens::Tokens;

/// The most digits that a 64-bit integer has.
pub(super) const MOST_DIGITS: u32 = 19;

/// Every one of them fits in 64 bits, and has at most [`MOST_DIGITS`].
#[derive(Clone, Copy)]
pub(super) struct Numbers<S: Simd> {
    /// The digits of the integers.
    pub digits: Mask<S>,
    /// Their minus signs.
    pub signs: Mask<S>,
    /// One bit in each missing cell.
    pub missing: Mask<S>,
    pub longest: Length,
}

impl<S: Simd> Numbers<S> {
    /// Doubts a token that is spelt in any other way.
    #[inline(always)]
    pub fn find(
        block: Block<'_, S>,
        kinds: &Kinds<S>,
        mut tokens: Tokens<S>,
        dialect: &Dialect,
        missing_word: &[u8],
    ) -> Result<Self, Doubt> {
        let mut missing = tokens.empties;
        let mut signs = Mask::empty(block.simd);
        // Each step explains some of the bytes that are not digits, and none may be left.
        if !tokens.others.is_empty() {
            if !missing_word.is_empty() {
                missing |= remove_word(block, &mut tokens, missing_word);
            }
            if block.marks.has(b'"') {
                remove_quotes(&mut tokens, kinds)?;
            }
            if block.marks.has(b'-') {
                signs = kinds.minuses & tokens.starts & tokens.digits >> 1;
                tokens.others &= !signs;
            }
            if block.marks.has(b'+') {
                tokens.others &= !(kinds.pluses & tokens.starts & tokens.digits >> 1);
            }
            if block.marks.has(b'.') || block.marks.has(b',') {
                remove_zero_fractions(block, &mut tokens, kinds, dialect)?;
            }
            tokens.others.must_be_empty()?;
        }
        Ok(Self {
            digits: tokens.digits,
            signs,
            missing,
            longest: measure(block, tokens.digits)?,
        })
    }

    /// The last digit of each integer.
    #[inline(always)]
    pub fn lasts(&self) -> Mask<S> {
        self.digits & !(self.digits >> 1)
    }

    /// The last digit of each negative integer.
    #[inline(always)]
    pub fn negative_lasts(&self) -> Mask<S> {
        (self.signs << 1).skip(self.digits) >> 1
    }
}

/// Doubts a number that may pass 2⁶³: it has 20 digits, or 19 that start with a 9.
///
/// `runs_n` has the digits that end a run of n. The long ones follow from those of half the length:
///
/// ```text
/// digits   1111101110
/// runs_2   0111100110
/// runs_4   0001100000     runs_2 & runs_2 << 2
/// ```
#[inline(always)]
fn measure<S: Simd>(block: Block<'_, S>, digits: Mask<S>) -> Result<Length, Doubt> {
    let runs_2 = digits & digits << 1;
    let runs_3 = runs_2 & digits << 2;
    if runs_3.is_empty() {
        return Ok(Length::UpToTwo);
    }
    let runs_4 = runs_3 & digits << 3;
    if runs_4.is_empty() {
        return Ok(Length::Three);
    }
    if (runs_4 & digits << 4).is_empty() {
        return Ok(Length::Four);
    }
    let runs_8 = runs_4 & runs_4 << 4;
    let runs_16 = runs_8 & runs_8 << 8;
    let longest = runs_16 & runs_4 << (MOST_DIGITS - 4);
    if !longest.is_empty() {
        let has_more = digits << MOST_DIGITS;
        let starts_with_nine = block.find(b'9') << (MOST_DIGITS - 1);
        (longest & (has_more | starts_with_nine)).must_be_empty()?;
    }
    Ok(Length::More)
}

/// Takes out the tokens that are exactly `word`, and returns their starts.
#[inline(always)]
fn remove_word<S: Simd>(block: Block<'_, S>, tokens: &mut Tokens<S>, word: &[u8]) -> Mask<S> {
    let length = word.len() as u32;
    // Bits that move a byte on for each letter, and drop out where it differs.
    let mut cursors = tokens.starts;
    for repeats in word.chunk_by(u8::eq) {
        let letters = block.find(repeats[0]);
        for _ in repeats {
            cursors = (cursors & letters) << 1;
        }
        if cursors.is_empty() {
            return cursors;
        }
    }
    let ends = cursors & tokens.ends;
    let starts = ends >> length;
    let words = starts.up_to(ends);
    tokens.digits &= !words;
    tokens.others &= !words;
    starts
}

/// Leaves the tokens within their quotes. Each quote must pair with one at the far end of its token.
#[inline(always)]
fn remove_quotes<S: Simd>(tokens: &mut Tokens<S>, kinds: &Kinds<S>) -> Result<(), Doubt> {
    let quotes = kinds.quotes & tokens.others;
    let opening = quotes & tokens.starts;
    let closing = quotes & tokens.ends >> 1;

    let inside_a_token = quotes ^ opening ^ closing;
    let unpaired = opening.skip(tokens.digits | tokens.others) ^ closing << 1;
    let empty = opening << 1 & closing;
    tokens.others &= !quotes;
    tokens.starts = tokens.starts & !opening | opening << 1;
    tokens.ends = tokens.ends & !(closing << 1) | closing;
    (inside_a_token | unpaired | empty).must_be_empty()
}

/// Takes out every fraction. Each must be a point or a comma after a digit, and then only zeros.
///
/// ```text
/// text          12.00;7.;
/// points        001000010
/// after zeros   000001001     each must be the end of its token
/// fractions     001110010
/// ```
#[inline(always)]
fn remove_zero_fractions<S: Simd>(
    block: Block<'_, S>,
    tokens: &mut Tokens<S>,
    kinds: &Kinds<S>,
    dialect: &Dialect,
) -> Result<(), Doubt> {
    let commas = kinds.commas & tokens.others;
    let points = kinds.points & tokens.others | commas;
    let after_zeros = (points << 1).skip(block.find(b'0'));
    let may_group = if dialect.dot_groups() { points } else { commas };

    let goes_on = after_zeros & !tokens.ends;
    let without_digit = points & !(tokens.digits << 1);
    let as_in_1_000 = after_zeros & may_group << 4;
    let bare_comma = after_zeros & commas << 1;
    let fractions = points.up_to(after_zeros);
    tokens.digits &= !fractions;
    tokens.others &= !fractions;
    (goes_on | without_digit | as_in_1_000 | bare_comma).must_be_empty()
}
