//! A block of text, and which of its bytes are digits, separators and so on.

use fearless_simd::{i8x64, mask8x64, prelude::*, u8x64};

use super::dialect::{Dialect, Rows};
use super::mask::{BLOCK, Mask, WORD, WORDS};
use super::style::Marks;

/// A block is read with this much text in view, so that no load passes the end.
pub(super) const VIEW: usize = BLOCK + 8;

/// Text that starts at the start of a field.
#[derive(Clone, Copy)]
pub(super) struct Block<'a, S> {
    pub simd: S,
    pub view: &'a [u8; VIEW],
    pub marks: Marks,
}

/// Where each kind of byte is. A byte that is in no mask is a *stranger*.
#[derive(Clone, Copy)]
pub(super) struct Kinds<S: Simd> {
    pub digits: Mask<S>,
    pub separators: Mask<S>,
    pub row_ends: Mask<S>,
    pub blanks: Mask<S>,
    pub minuses: Mask<S>,
    pub pluses: Mask<S>,
    pub points: Mask<S>,
    /// Those that are not separators.
    pub commas: Mask<S>,
    pub quotes: Mask<S>,
}

impl<S: Simd> Block<'_, S> {
    #[inline(always)]
    pub fn bytes_at(self, at: usize) -> u8x64<S> {
        u8x64::from_slice(self.simd, &self.view[at..][..WORD])
    }

    #[inline(always)]
    pub fn classify(self, dialect: &Dialect) -> Kinds<S> {
        let empty = Mask::empty(self.simd);
        let mut kinds = Kinds {
            digits: self.select(
                #[inline(always)]
                |bytes| is_digit(bytes),
            ),
            separators: self.find(dialect.usual_separator()),
            row_ends: empty,
            blanks: empty,
            minuses: empty,
            pluses: empty,
            points: empty,
            commas: empty,
            quotes: empty,
        };
        let mut known = kinds.digits | kinds.separators;
        if self.marks != Marks::default() {
            kinds.minuses = self.find_mark(b'-');
            kinds.pluses = self.find_mark(b'+');
            kinds.points = self.find_mark(b'.');
            kinds.commas = self.find_mark(b',');
            kinds.quotes = self.find_mark(b'"');
            // Line ends are marks only between brackets.
            for blank in *b" \t\n\r" {
                kinds.blanks |= self.find_mark(blank);
            }
            known |= kinds.minuses | kinds.pluses | kinds.points | kinds.commas;
            known |= kinds.quotes | kinds.blanks;
        }

        // Most blocks of a wide grid end no row.
        if !known.is_full() {
            let [one, other] = match dialect.rows {
                Rows::Brackets { close, .. } => [close; 2],
                Rows::Lines | Rows::Literal { .. } => *b"\n\r",
            };
            kinds.row_ends = self.select(
                #[inline(always)]
                |bytes| bytes.simd_eq(one) | bytes.simd_eq(other),
            );
        }
        kinds
    }

    /// Where `byte` is.
    #[inline(always)]
    pub fn find(self, byte: u8) -> Mask<S> {
        self.select(
            #[inline(always)]
            |bytes| bytes.simd_eq(byte),
        )
    }

    #[inline(always)]
    fn find_mark(self, mark: u8) -> Mask<S> {
        match self.marks.has(mark) {
            true => self.find(mark),
            false => Mask::empty(self.simd),
        }
    }

    #[inline(always)]
    fn select(self, test: impl Fn(u8x64<S>) -> mask8x64<S>) -> Mask<S> {
        let mut words = [0; WORDS];
        for (index, word) in words.iter_mut().enumerate() {
            *word = test(self.bytes_at(WORD * index)).to_bitmask();
        }
        Mask::new(self.simd, words)
    }
}

/// x86 compares only signed bytes, so the digits are first moved to the ten greatest of those.
#[inline(always)]
fn is_digit<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    let moved: i8x64<S> = (bytes + (i8::MAX as u8 - b'9')).bitcast();
    moved.simd_gt(i8::MAX - 10)
}
