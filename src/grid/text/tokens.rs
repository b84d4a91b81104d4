//! Finds the fields of a block. A *token* is a field without its padding.
//!
//! A block counts only up to its last terminator. So nothing is carried from one to the next, and the
//! strict reader can take over after any of them.
//!
//! ```text
//! text       12, -7,,5⏎30
//! digits     110001001000     the 30 may go on, so the next block starts with it
//! others     000010000000
//! starts     100010001000
//! ends       001000100100
//! empties    000000010000
//! row ends   000000000100
//! ```

use fearless_simd::prelude::*;

use super::block::Kinds;
use super::dialect::{Dialect, Rows};
use super::mask::{Doubt, Mask};
use crate::grid::options::Separator;

#[derive(Clone, Copy)]
pub(super) struct Tokens<S: Simd> {
    /// How many bytes the whole fields take.
    pub length: usize,
    pub digits: Mask<S>,
    /// Bytes of tokens that are not digits.
    pub others: Mask<S>,
    /// The first byte of each token.
    pub starts: Mask<S>,
    /// The byte after each token.
    pub ends: Mask<S>,
    /// The terminators of empty fields that are missing cells.
    pub empties: Mask<S>,
    pub row_ends: Mask<S>,
    /// Row ends with nothing between them and a separator or the start of the line.
    pub bare_ends: Mask<S>,
}

impl<S: Simd> Tokens<S> {
    /// Looks only at the bytes in `scope`.
    #[inline(always)]
    pub fn find(
        simd: S,
        kinds: &Kinds<S>,
        scope: Mask<S>,
        dialect: &Dialect,
    ) -> Result<Self, Doubt> {
        let terminators = (kinds.separators | kinds.row_ends) & scope;
        let length = terminators.last().ok_or(Doubt(0))? + 1;
        let whole_fields = Mask::before(simd, length) & scope;
        let bytes = whole_fields & !(terminators | kinds.blanks);
        let follows_token = bytes << 1;
        let mut tokens = Self {
            length,
            digits: bytes & kinds.digits,
            others: bytes & !kinds.digits,
            starts: bytes & !follows_token,
            ends: !bytes & follows_token,
            empties: Mask::empty(simd),
            row_ends: terminators & kinds.row_ends,
            bare_ends: Mask::empty(simd),
        };
        // A run of blanks is one separator, so such text has no empty fields.
        let is_tight = (tokens.ends ^ terminators).is_empty();
        if is_tight || dialect.separator == Separator::Blanks {
            return Ok(tokens);
        }

        let after_tokens = tokens.ends.skip(kinds.blanks);
        let second_tokens = after_tokens & !terminators;
        second_tokens.must_be_empty()?;
        let without_token = terminators & !after_tokens;
        tokens.empties = without_token & kinds.separators;
        tokens.bare_ends = without_token & kinds.row_ends;
        if dialect.rows != Rows::Lines {
            tokens.empties.must_be_empty()?;
        }
        Ok(tokens)
    }

    /// One bit for each field.
    #[inline(always)]
    pub fn fields(&self) -> Mask<S> {
        self.starts | self.empties
    }
}
