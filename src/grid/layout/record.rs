//! The start of a sampled line, split into fields that are sorted by what they look like.

use super::sample::Line;
use crate::grid::text::{Dialect, Flaw, Separator, parse_cell, unquote};

/// How many fields of each line are examined.
pub(super) const SAMPLE_FIELDS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Integer(i64),
    /// A number that the decoder will refuse, such as a fraction.
    Flawed,
    Empty,
    Missing,
    Word,
    /// Mostly digits, but not a number: a date, or a slip of the hand.
    Garbled,
}

impl Token {
    pub fn of(field: &[u8]) -> Self {
        let text = unquote(field);
        let letters = || {
            text.iter()
                .filter(|byte| byte.is_ascii_alphabetic())
                .count()
        };
        match parse_cell(field, false) {
            Ok(Some(value)) => Self::Integer(value),
            Ok(None) if text.is_empty() => Self::Empty,
            Ok(None) => Self::Missing,
            Err(Flaw::Text)
                if text.iter().any(u8::is_ascii_digit)
                    && letters() <= usize::from(!text[0].is_ascii_alphabetic()) =>
            {
                Self::Garbled
            }
            Err(Flaw::Text) => Self::Word,
            Err(_) => Self::Flawed,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Flawed)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Word | Self::Garbled)
    }

    pub fn is_filled(self) -> bool {
        self != Self::Empty
    }
}

pub(super) struct Record<'a> {
    pub line: &'a Line,
    pub tokens: Vec<Token>,
}

impl<'a> Record<'a> {
    /// Leaves out the first `skip` fields.
    pub fn new(line: &'a Line, separator: Separator, skip: usize) -> Self {
        let (dialect, most) = (
            Dialect::lines(separator),
            skip.saturating_add(SAMPLE_FIELDS),
        );
        let mut fields: Vec<_> = dialect
            .fields(&line.prefix)
            .take(most.saturating_add(1))
            .collect();
        // The last field of a cut line may be only part of one.
        if fields.len() > 1 && (line.is_cut || fields.len() > most) {
            fields.pop();
        }
        Self {
            line,
            tokens: fields.into_iter().skip(skip).map(Token::of).collect(),
        }
    }

    /// How many fields there are up to the last that is text.
    pub fn lead(&self) -> usize {
        self.tokens
            .iter()
            .rposition(|token| token.is_text())
            .map_or(0, |last| last + 1)
    }

    pub fn count(&self, from: usize, test: impl Fn(Token) -> bool) -> usize {
        self.tokens
            .iter()
            .skip(from)
            .filter(|&&token| test(token))
            .count()
    }
}

/// Whether there are integers only, each one more than the last.
pub(super) fn counts_up(mut tokens: impl Iterator<Item = Token>) -> bool {
    let Some(Token::Integer(first)) = tokens.next() else {
        return false;
    };
    tokens
        .zip(1..)
        .all(|(token, step)| first.checked_add(step).map(Token::Integer) == Some(token))
}

/// The later value wins a tie, since rows follow titles.
pub(super) fn most_common(values: impl Iterator<Item = usize>) -> Option<usize> {
    let values: Vec<_> = values.collect();
    values
        .iter()
        .copied()
        .max_by_key(|value| values.iter().filter(|&other| other == value).count())
}
