//! What a text has looked like so far. Each further spelling costs the vector reader time on every
//! block, so it starts by expecting bare digits, and learns the rest as it meets them.

use super::dialect::Dialect;
use super::residues::Length;

/// Bytes that only some texts have among their cells.
const MARKS: &[u8] = b" \t\n\r+-.,\"e";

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
pub(super) struct Style {
    pub marks: Marks,
    pub longest: Length,
    pub has_signs: bool,
    /// Whether a number has had more than its separator before it.
    pub has_spaces: bool,
    /// The latest spelling of a missing cell.
    pub missing_word: MissingWord,
    /// Whether the latest row had one label, a number.
    pub is_numbered: bool,
}

impl Style {
    /// Whether each number is sure to be its own residue.
    pub fn is_exact(&self) -> bool {
        self.longest == Length::UpToTwo && !self.has_signs
    }

    /// Whether a number of this style may equal `value`.
    pub fn admits(&self, value: i64) -> bool {
        let most = match self.longest {
            Length::UpToTwo => 99,
            Length::Three => 999,
            Length::Four => 9999,
            Length::More => u64::MAX,
        };
        value.unsigned_abs() <= most && (value >= 0 || self.has_signs)
    }
}

/// A token that stands for a missing cell, or none.
#[derive(Clone, Copy, Default)]
pub(super) struct MissingWord {
    /// There is room for a float in full, as GDAL writes its marker.
    bytes: [u8; 32],
    length: usize,
}

impl MissingWord {
    /// `None` if the vector reader could not find `word` as one token.
    pub fn new(word: &[u8], dialect: &Dialect) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes.get_mut(..word.len())?.copy_from_slice(word);
        let is_in_token =
            |&byte: &u8| byte > b' ' && !dialect.separates(byte) && !dialect.ends_row(byte);
        (!word.is_empty() && word.iter().all(is_in_token)).then_some(Self {
            bytes,
            length: word.len(),
        })
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
