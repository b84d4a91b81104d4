//! Decodes text. The vector reader takes every block that it can vouch for; the strict reader takes
//! the rest, is the reference for both, and words the errors.

mod block;
mod cell;
mod dialect;
mod number;
mod plain;
mod scientific;
mod strict;
#[cfg(test)]
mod tests;
mod vector;

use fearless_simd::Level;

pub(super) use cell::{Flaw, parse as parse_cell, split_digits, unquote};
pub(super) use dialect::{Dialect, Rows, Separator, count_lines, find_line_end, is_line_end};

use super::decoder::Fault;
use super::{CellBuffer, NoData};

/// The field number given to text that starts at an unknown place in a row.
const ADRIFT: usize = usize::MAX / 2;

/// Where the reader is between two fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    /// Fields so far in this row, labels included.
    field: usize,
    place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    /// Before a row, or before its opening bracket.
    #[default]
    Between,
    Row,
    Comment,
    /// After the outer closing bracket.
    Closed,
}

impl State {
    /// A guess for text that starts within a row, to be checked by [`TextReader::resolve`].
    pub const ADRIFT: Self = Self {
        field: ADRIFT,
        place: Place::Row,
    };
}

pub(super) struct TextReader<'a> {
    dialect: &'a Dialect,
    nodata: &'a [NoData],
    /// Fields in a row, labels included.
    fields: usize,
    bytes: &'a [u8],
    /// Whether `bytes` starts with a row, and whether it ends with the input.
    starts_row: bool,
    ends_input: bool,
    pub at: usize,
    pub state: State,
    /// How many fields came before the first row end, if the reader started adrift.
    lead: Option<usize>,
    /// The latest short spelling of a missing cell, which the vector reader then looks for.
    missing_word: &'a [u8],
    /// Whether the latest row had one label, a number, which the vector reader then expects.
    numbered: bool,
}

/// What a reader that started adrift found out.
#[derive(Clone, Copy)]
pub(super) struct Drift {
    lead: Option<usize>,
    pub end: State,
}

impl<'a> TextReader<'a> {
    pub fn new(dialect: &'a Dialect, width: usize, nodata: &'a [NoData], state: State) -> Self {
        Self {
            dialect,
            nodata,
            fields: dialect.labels + width,
            bytes: &[],
            starts_row: state.field == 0,
            ends_input: false,
            at: 0,
            state,
            lead: None,
            missing_word: &[],
            numbered: false,
        }
    }

    /// Reads on in `bytes`, which extends those of the last call, until `out` has `enough` cells.
    pub fn read(
        &mut self,
        level: Option<Level>,
        (bytes, ends_input): (&'a [u8], bool),
        enough: usize,
        out: &mut CellBuffer,
    ) -> Result<(), Fault> {
        (self.bytes, self.ends_input) = (bytes, ends_input);
        while self.at < bytes.len() && out.len() < enough {
            let mut strict_until = self.at + 1;
            if let Some(level) = level
                && self.is_among_cells()
            {
                let refused = vector::read(level, self, enough, out)?;
                strict_until = if refused {
                    self.at + block::BLOCK
                } else {
                    self.at
                };
            }
            while self.at < strict_until.min(bytes.len()) {
                self.step(out)?;
            }
        }
        if self.at == bytes.len() {
            self.finish(out)
        } else {
            Ok(())
        }
    }

    fn is_among_cells(&self) -> bool {
        self.dialect.separator != Separator::Digits
            && self.state.field >= self.dialect.labels
            && (self.state.place == Place::Row
                || (self.state.place == Place::Between && !self.dialect.is_bracketed()))
    }

    /// The most fields that the present row may have.
    fn field_limit(&self) -> usize {
        if self.state.field >= ADRIFT || self.dialect.flat {
            usize::MAX
        } else {
            self.fields
        }
    }

    pub fn drift(&self) -> Drift {
        Drift {
            lead: self.lead,
            end: self.state,
        }
    }

    /// The true state after text that was read on a guess, if that fits the true state before it,
    /// which this reader has.
    pub fn resolve(&self, drift: Drift, guessed_row_start: bool) -> Option<State> {
        if guessed_row_start {
            return (self.state == State::default()).then_some(drift.end);
        }
        let before = self.state.field;
        if self.state.place != Place::Row || before < self.dialect.labels.max(1) {
            return None;
        }
        match drift.lead {
            Some(lead) => (before + lead == self.fields || self.dialect.flat).then_some(drift.end),
            None => {
                let field = before + drift.end.field.checked_sub(ADRIFT)?;
                (field <= self.field_limit()).then_some(State { field, ..drift.end })
            }
        }
    }
}
