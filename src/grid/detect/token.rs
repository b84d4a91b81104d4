//! What one field of the sample looks like.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::grid::missing::NoData;
use crate::grid::spelling::{Flaw, unquote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Integer(i64),
    /// A number that the decoder will refuse, such as a fraction.
    BadNumber,
    Empty,
    /// A word such as `NA`.
    Missing,
    /// A sign such as `-`, which may mean a missing cell, and is never a title or a label.
    Marker,
    /// Cells with another separator between them, such as `4;9`.
    Joined,
    /// Any other text, with a hash of it that tells words apart.
    Word(u64),
}

impl Token {
    pub fn of(field: &[u8], nodata: &NoData) -> Self {
        let is_cell = |word| !matches!(nodata.read(word, false), Err(Flaw::Text | Flaw::Marker));
        match nodata.read(field, false) {
            Ok(Some(value)) => Self::Integer(value),
            Ok(None) if unquote(field).is_empty() => Self::Empty,
            Ok(None) => Self::Missing,
            Err(Flaw::Marker) if has_separator(unquote(field)) => Self::word(unquote(field)),
            Err(Flaw::Marker) => Self::Marker,
            Err(Flaw::Text) if words(unquote(field)).all(is_cell) => Self::Joined,
            Err(Flaw::Text) => Self::word(unquote(field)),
            Err(_) => Self::BadNumber,
        }
    }

    pub fn word(text: impl std::hash::Hash) -> Self {
        Self::Word(BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer(_) | Self::BadNumber | Self::Joined)
    }

    /// Whether it shows that its line or column holds cells, as an empty field or a sign does not.
    pub fn is_value(self) -> bool {
        self.is_number() || self == Self::Missing
    }

    pub fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }

    pub fn is_filled(self) -> bool {
        self != Self::Empty
    }
}

/// The parts of a text between separators of any kind.
pub(super) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

pub(super) fn has_separator(text: &[u8]) -> bool {
    text.iter().any(is_separator)
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b',' | b';' | b'|' | b'\t' | b' ')
}

pub(super) fn count(tokens: &[Token], test: impl Fn(Token) -> bool) -> usize {
    tokens.iter().filter(|&&token| test(token)).count()
}

/// Whether the tokens are all equal.
pub(super) fn are_alike(mut tokens: impl Iterator<Item = Token>) -> bool {
    let first = tokens.next();
    tokens.all(|token| Some(token) == first)
}
