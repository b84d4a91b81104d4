//! Numbers that count up by one, as those of an index or a numbered header do.

use super::token::Token;

/// A shorter run counts up by chance too often to ask about, unless it starts at 0.
pub(crate) const LEAST_RUN: usize = 4;
const LEAST_RUN_FROM_ZERO: usize = 3;

/// Integers that are each one more than the last.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub start: i64,
    pub length: usize,
}

impl Run {
    pub fn of(tokens: impl IntoIterator<Item = Token>) -> Option<Self> {
        let mut tokens = tokens.into_iter();
        let start = tokens.next()?.integer()?;
        let mut length = 1;
        for token in tokens {
            if token.integer()? != start.checked_add(length as i64)? {
                return None;
            }
            length += 1;
        }
        Some(Self { start, length })
    }

    /// Whether it starts where programs start to count.
    pub fn is_from_the_start(self) -> bool {
        matches!(self.start, 0 | 1)
    }

    /// Whether it is as pandas numbers rows and columns.
    pub fn is_from_zero(self) -> bool {
        self.start == 0 && self.length >= LEAST_RUN_FROM_ZERO
    }

    /// Whether it is too long to be chance.
    pub fn is_telling(self) -> bool {
        self.is_from_zero() || self.length >= LEAST_RUN
    }

    /// Whether a user who says that there are labels may mean this.
    pub fn may_be_meant(self) -> bool {
        self.is_telling() || (self.is_from_the_start() && self.length >= LEAST_RUN_FROM_ZERO)
    }
}

/// Whether the start of a first row or column would raise the question of labels.
pub(crate) fn may_be_numbering(cells: &[i64]) -> bool {
    Run::of(cells.iter().copied().map(Token::Integer)).is_some_and(Run::is_telling)
}

/// The steps between the tokens, if they are integers that rise.
pub(super) fn rising_steps(tokens: &[Token]) -> Option<Vec<i64>> {
    let step = |pair: &[Token]| pair[1].integer()?.checked_sub(pair[0].integer()?);
    let steps = tokens
        .windows(2)
        .map(|pair| step(pair).filter(|&step| step > 0));
    steps
        .collect::<Option<Vec<_>>>()
        .filter(|steps| !steps.is_empty())
}
