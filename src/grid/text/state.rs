//! Where a reader is in a text, and how to check one that had to guess.
//!
//! A chunk that was cut within a row cannot know its column. Its reader starts *adrift*: at a field
//! number so large that no row reaches it. The fields up to the first row end are its *lead*.
//!
//! ```text
//! width 5      … 4,9, | 2,7,1 ⏎ 3,5, …
//!                       ^ adrift here. The lead is 3, which fits if the chunk before ended at field 2.
//! ```

use super::dialect::Dialect;

/// The field number of a reader that starts adrift.
pub(super) const ADRIFT: usize = usize::MAX / 2;

/// Where the reader is between two fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::grid) struct State {
    /// Fields so far in this row, labels included.
    pub(super) field: usize,
    pub(super) place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    /// Before a row, or before its opening bracket.
    #[default]
    Between,
    Row,
    /// In something that is skipped up to the end of its line.
    Comment,
    /// After `/*`.
    BlockComment,
    /// After the outer closing bracket.
    Closed,
}

/// What a reader that started on a guess found out.
#[derive(Clone, Copy)]
pub(in crate::grid) struct Drift {
    /// `None` if the reader did not start adrift, or met no row end.
    pub(super) lead: Option<usize>,
    pub end: State,
}

impl State {
    /// The guess for a chunk: that it starts a row, or else that it starts among the cells of one.
    pub fn guess(starts_row: bool) -> Self {
        if starts_row {
            return Self::default();
        }
        Self {
            field: ADRIFT,
            place: Place::Row,
        }
    }

    /// The true state after a chunk that was read on a guess, if the guess fits this true state before it.
    pub fn after(
        self,
        drift: Drift,
        starts_row: bool,
        dialect: &Dialect,
        width: usize,
    ) -> Option<Self> {
        if starts_row {
            return (self == Self::default()).then_some(drift.end);
        }
        if self.place != Place::Row || self.field < dialect.labels.max(1) {
            return None;
        }
        let row_fields = dialect.labels + width;
        match drift.lead {
            Some(lead) => (dialect.flat || self.field + lead == row_fields).then_some(drift.end),
            None => {
                let field = self.field + drift.end.field.checked_sub(ADRIFT)?;
                (dialect.flat || field <= row_fields).then_some(Self { field, ..drift.end })
            }
        }
    }
}
