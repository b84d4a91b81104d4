//! What the strict reader and the vector reader share.

use super::dialect::Dialect;
use super::state::{ADRIFT, Drift, State};
use super::style::{MissingWord, Style};
use super::wrapping::{Bookmark, Wrapping};
use crate::grid::options::Separator;

pub(in crate::grid) struct TextReader<'a> {
    pub(super) dialect: &'a Dialect,
    /// Fields in a row, labels included.
    pub(super) fields: usize,
    pub(super) bytes: &'a [u8],
    /// Whether `bytes` starts with a row.
    pub(super) starts_row: bool,
    /// Whether the input ends with `bytes`.
    pub(super) ends_input: bool,
    pub at: usize,
    pub(super) state: State,
    /// Blank lines, comments and rules so far.
    pub skipped_lines: u64,
    /// How many fields came before the first row end, if the reader started adrift.
    pub(super) lead: Option<usize>,
    pub(super) style: Style,
    /// Present if cells are kept only modulo 256.
    pub wrapping: Option<Wrapping>,
}

impl<'a> TextReader<'a> {
    pub fn new(dialect: &'a Dialect, width: usize, state: State) -> Self {
        Self {
            dialect,
            fields: dialect.labels + width,
            bytes: &[],
            starts_row: state.field == 0,
            ends_input: false,
            at: 0,
            state,
            skipped_lines: 0,
            lead: None,
            style: Style::default(),
            wrapping: None,
        }
    }

    /// Keeps cells only modulo 256 from the start, and makes the dialect's numeric markers missing.
    /// A string of digits has nothing to gain, and stays exact.
    pub fn keep_residues(&mut self) {
        if self.dialect.separator == Separator::Digits {
            return;
        }
        let markers: Vec<_> = self.dialect.nodata.integers().collect();
        if let Some(marker) = markers.first() {
            self.note_missing_word(marker.to_string().as_bytes());
        }
        self.wrapping = Some(Wrapping::new(markers, self.state));
    }

    pub(super) fn note_missing_word(&mut self, word: &[u8]) {
        if let Some(word) = MissingWord::new(word, self.dialect) {
            self.style.missing_word = word;
        }
    }

    /// Goes to where a reader of the same bytes left a bookmark.
    pub fn seek(&mut self, bookmark: Bookmark) {
        self.at = bookmark.at;
        self.state = bookmark.state;
    }

    pub fn drift(&self) -> Drift {
        Drift {
            lead: self.lead,
            end: self.state,
        }
    }

    /// The cell to store for a number, or `None` for a missing one.
    #[inline(always)]
    pub(super) fn keep(&mut self, value: i64) -> Option<i64> {
        match &mut self.wrapping {
            Some(wrapping) => wrapping.residue(value),
            None => Some(value),
        }
    }

    /// The numbers that the reader itself turns into missing cells.
    #[inline(always)]
    pub(super) fn markers(&self) -> &[i64] {
        self.wrapping
            .as_ref()
            .map_or(&[], |wrapping| &wrapping.markers)
    }

    /// The most fields that the present row may have.
    pub(super) fn field_limit(&self) -> usize {
        if self.state.field >= ADRIFT || self.dialect.flat {
            usize::MAX
        } else {
            self.fields
        }
    }
}
