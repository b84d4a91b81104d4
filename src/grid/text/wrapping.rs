//! Reading cells only modulo 256, which is much faster, and finding their true values again.
//!
//! The reader leaves a *bookmark* between blocks and runs. A second reader can start at any of them.

use super::mask::BLOCK;
use super::state::State;

/// The least bytes between two bookmarks.
const SPACING: usize = BLOCK / 2;

/// Where a reader was when it had read some cells.
#[derive(Clone, Copy)]
pub(in crate::grid) struct Bookmark {
    pub cells: usize,
    pub(super) at: usize,
    pub(super) state: State,
}

/// What a reader of residues keeps.
pub(in crate::grid) struct Wrapping {
    /// The numbers that stand for a missing cell.
    pub(super) markers: Vec<i64>,
    /// Whether any cell so far may differ from its residue.
    pub has_wrapped: bool,
    /// The first is before the first cell.
    bookmarks: Vec<Bookmark>,
    /// The cells before the present turn of a reader.
    pub(super) cells: usize,
}

impl Wrapping {
    pub(super) fn new(markers: Vec<i64>, state: State) -> Self {
        let start = Bookmark {
            cells: 0,
            at: 0,
            state,
        };
        Self {
            markers,
            has_wrapped: false,
            bookmarks: vec![start],
            cells: 0,
        }
    }

    /// Takes note that the reader is at byte `at`, with `cells` read in this turn.
    #[inline(always)]
    pub(super) fn note_place(&mut self, cells: usize, at: usize, state: State) {
        let cells = self.cells + cells;
        let is_far = |last: &Bookmark| at >= last.at + SPACING && cells > last.cells;
        if self.bookmarks.last().is_some_and(is_far) {
            self.bookmarks.push(Bookmark { cells, at, state });
        }
    }

    /// The residue of a number, or `None` if it is a marker.
    #[inline(always)]
    pub(super) fn residue(&mut self, value: i64) -> Option<i64> {
        if self.markers.contains(&value) {
            return None;
        }
        let residue = i64::from(value as u8);
        self.has_wrapped |= residue != value;
        Some(residue)
    }

    /// The state in which the reader started.
    pub fn first_state(&self) -> State {
        self.bookmarks[0].state
    }

    /// The last bookmark before cell number `cell`.
    pub fn bookmark_for(&self, cell: usize) -> Bookmark {
        let after = self
            .bookmarks
            .partition_point(|bookmark| bookmark.cells <= cell);
        self.bookmarks[after - 1]
    }
}
