//! Finds the fields of 64 bytes with bit operations. Bit i of every mask stands for byte i.
//!
//! A block starts at the start of a field and counts only up to its last terminator, so no state is
//! carried between blocks, and the strict reader can take over at any of them.
//!
//! Adding a bit to a run of ones carries it to the end of the run. That is how a mask skips blanks,
//! or the zeros after a decimal point.

use fearless_simd::{prelude::*, u8x64};

use super::dialect::{Dialect, Rows};
use crate::grid::options::Separator;

pub(super) const BLOCK: usize = 64;
/// A block is read with this much text in view, so that no load passes the end.
pub(super) const VIEW: usize = BLOCK + 8;

/// A dialect as the bytes to compare with.
#[derive(Clone, Copy)]
pub(super) struct Alphabet {
    pub separator: u8,
    row_ends: [u8; 2],
    /// Whether a run of separators counts as one.
    runs: bool,
    bracketed: bool,
    /// Whether an empty field is a missing cell, and not an error.
    may_be_empty: bool,
    /// Whether labels or a bracket precede each row, so that a block must stop at a row's end.
    pub prefixed: bool,
    /// Whether each row starts with a number that is its label, which blocks drop themselves.
    pub numbered: bool,
    pub dot_groups: bool,
}

impl Alphabet {
    pub fn new(dialect: &Dialect, numbered: bool) -> Self {
        Self {
            separator: dialect.separator.byte().unwrap_or(b' '),
            row_ends: if let Rows::Brackets { close, .. } = dialect.rows {
                [close; 2]
            } else {
                *b"\n\r"
            },
            runs: dialect.separator == Separator::Blanks,
            bracketed: dialect.is_bracketed(),
            may_be_empty: dialect.rows == Rows::Lines,
            prefixed: dialect.is_bracketed() || (dialect.labels > 0 && !numbered),
            numbered,
            dot_groups: dialect.dot_groups(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    /// How many bytes the whole fields take.
    pub length: usize,
    pub digits: u64,
    /// Bytes of tokens that are not digits.
    pub others: u64,
    /// The first byte of each token, and the byte after its last.
    pub starts: u64,
    pub ends: u64,
    /// The terminators of empty fields that are missing cells.
    pub empties: u64,
    pub row_ends: u64,
    /// Row ends with nothing between them and a separator or the start of the line.
    pub bare_ends: u64,
    /// Row ends that end no row: those of blank lines, and the LF of each CRLF.
    pub idle_ends: u64,
}

#[inline(always)]
pub(super) fn equal<S: Simd>(text: u8x64<S>, byte: u8) -> u64 {
    text.simd_eq(byte).to_bitmask()
}

/// Every offset in a word of 1 to 4 bytes, some of them twice, so that comparing it takes no loop.
#[inline(always)]
pub(super) fn word_offsets(word: &[u8]) -> [usize; 4] {
    let last = word.len().saturating_sub(1);
    [0, last.min(1), last.min(2), last]
}

impl Block {
    #[inline(always)]
    pub fn new<S: Simd>(text: u8x64<S>, alphabet: Alphabet) -> Option<Self> {
        let row_ends =
            (text.simd_eq(alphabet.row_ends[0]) | text.simd_eq(alphabet.row_ends[1])).to_bitmask();
        let separators = equal(text, alphabet.separator);
        let mut terminators = separators | row_ends;
        if alphabet.prefixed && row_ends != 0 {
            // As a branch, this stays off the path to the next block's address.
            terminators = std::hint::black_box(terminators & (row_ends ^ (row_ends - 1)));
        }
        let live = u64::MAX.checked_shr(terminators.leading_zeros())?;
        let digits = (text - b'0').simd_lt(10).to_bitmask() & live;
        let plain = Self {
            length: BLOCK - terminators.leading_zeros() as usize,
            digits,
            others: 0,
            starts: digits & !(digits << 1),
            ends: terminators,
            empties: 0,
            row_ends: row_ends & live,
            bare_ends: 0,
            idle_ends: 0,
        };
        if (live & !(digits | terminators)) | (terminators & !(digits << 1)) == 0 {
            return Some(plain);
        }

        let mut blanks = text.simd_eq(b' ') | text.simd_eq(b'\t');
        if alphabet.bracketed {
            blanks = blanks | text.simd_eq(b'\n') | text.simd_eq(b'\r');
        }
        let blanks = blanks.to_bitmask() & !terminators;
        let tokens = live & !(terminators | blanks);
        let ends = !tokens & (tokens << 1);
        let mut block = Self {
            others: tokens & !digits,
            starts: tokens & !(tokens << 1),
            ends,
            ..plain
        };
        if !alphabet.runs {
            let after_tokens = blanks.wrapping_add(ends) & !blanks;
            let empty = terminators & !after_tokens;
            (block.empties, block.bare_ends) = (empty & separators, empty & row_ends);
            if after_tokens & !terminators != 0 || (!alphabet.may_be_empty && block.empties != 0) {
                return None;
            }
        }
        Some(block)
    }

    /// Whether there is nothing but digits, the missing cells at `missing`, and one terminator after each.
    #[inline(always)]
    pub fn is_plain(&self, missing: u64) -> bool {
        let fields =
            (self.starts | self.empties).count_ones() + (self.digits | self.others).count_ones();
        fields as usize == self.length
            && self.others & !(missing & self.starts).wrapping_mul(0b1111) == 0
    }

    /// Forgets the first token of each row, if all are digits, quoted or not.
    #[inline(always)]
    pub fn drop_numbers<S: Simd>(&mut self, text: u8x64<S>, starts_row: bool) -> Option<()> {
        let live = u64::MAX >> (BLOCK - self.length);
        let firsts = (self.row_ends << 1 | u64::from(starts_row)) & live & !self.row_ends;
        let quotes = if self.others == 0 {
            0
        } else {
            equal(text, b'"')
        };
        let opening = firsts & quotes;
        let closing = self.digits.wrapping_add(opening << 1) & !self.digits;
        let tokens = self.digits | self.others;
        let labels = tokens & !tokens.wrapping_add(firsts);
        let doubtful = (firsts & !tokens)
            | (closing & !quotes)
            | ((labels & !self.digits) ^ (opening | closing))
            | (opening << 1 & closing);
        (self.digits, self.others, self.starts) = (
            self.digits & !labels,
            self.others & !labels,
            self.starts & !labels,
        );
        (doubtful == 0).then_some(())
    }

    /// The block within its quotes, if each quote pairs with another at the far end of a token.
    #[inline(always)]
    pub fn unquoted(&self, quotes: u64) -> Option<Self> {
        let (opening, closing, tokens) = (
            quotes & self.starts,
            quotes & (self.ends >> 1),
            self.digits | self.others,
        );
        let unpaired = (quotes ^ opening ^ closing)
            | ((tokens.wrapping_add(opening) & !tokens) ^ (closing << 1))
            | (opening << 1 & closing);
        let (starts, ends) = (
            self.starts ^ opening ^ (opening << 1),
            self.ends ^ (closing << 1) ^ closing,
        );
        (unpaired == 0).then_some(Self {
            others: self.others ^ quotes,
            starts,
            ends,
            ..*self
        })
    }

    /// The starts of the tokens that are exactly `word`, and all their bytes. It has 1 to 4 bytes.
    #[inline(always)]
    pub fn find_word<S: Simd>(&self, text: u8x64<S>, word: &[u8]) -> (u64, u64) {
        let mut starts = self.starts & (self.ends >> word.len());
        for offset in word_offsets(word) {
            starts &= equal(text, word[offset]) >> offset;
        }
        (starts, (starts << word.len()).wrapping_sub(starts))
    }

    /// The bytes of every fraction, if each is a point and only zeros, after a digit.
    #[inline(always)]
    pub fn zero_fractions<S: Simd>(&self, text: u8x64<S>, alphabet: Alphabet) -> Option<u64> {
        let points = (text.simd_eq(b'.') | text.simd_eq(b',')).to_bitmask() & self.others;
        let zeros = equal(text, b'0');
        let after = zeros.wrapping_add(points << 1) & !zeros;
        let commas = equal(text, b',') & points;
        let may_group = if alphabet.dot_groups { points } else { commas };
        let doubtful = (after & !self.ends)
            | (points & !(self.digits << 1))
            | (after & (may_group << 4 | commas << 1));
        (doubtful == 0).then_some(after.wrapping_sub(points))
    }
}
