//! What a text has looked like so far. Each further spelling costs the vector reader time on every
//! block, so it starts by expecting bare digits, and learns the rest as it meets them.

use super::dialect::Dialect;
use super::residues::Length;

/// Bytes that only some texts have among their cells.
const MARKS: &[u8] = b" \t\n\r-.,\"e";

/// A set of [`MARKS`], with a bit for each byte value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Marks(u128);

impl Marks {
    #[inline(always)]
    pub fn has(self, mark: u8) -> bool {
        self.0 >> mark & 1 == 1
    }

    /// Adds those in `text` that end no field, and says whether any is new.
    #[cold]
    pub fn learn(&mut self, text: &[u8], dialect: &Dialect) -> bool {
        let known = *self;
        for &mark in MARKS {
            let ends_field = mark == dialect.usual_separator() || dialect.ends_row(mark);
            if !self.has(mark) && !ends_field && memchr::memchr(mark, text).is_some() {
                self.0 |= 1 << mark;
            }
        }
        *self != known
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Style<'a> {
    pub marks: Marks,
    pub longest: Length,
    pub has_signs: bool,
    /// Whether a number has had more than its separator before it.
    pub has_spaces: bool,
    /// The latest short spelling of a missing cell.
    pub missing_word: &'a [u8],
    /// Whether the latest row had one label, a number.
    pub is_numbered: bool,
}

impl Style<'_> {
    /// Whether each number is sure to be its own residue.
    pub fn is_exact(&self) -> bool {
        self.longest == Length::UpToTwo && !self.has_signs
    }
}
