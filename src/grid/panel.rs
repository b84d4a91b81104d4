//! Gathers decoded cells into whole rows, for a source that cannot give each task its overlap.
//!
//! The last `overlap` rows of one panel are searched only as overlap, and start the next:
//!
//! ```text
//! panel 1   own own own own overlap overlap
//! panel 2                   own     own     own own overlap overlap
//! ```

use super::cells::{Band, CellBuffer};
use super::source::Request;

pub(super) struct Panel {
    pub cells: CellBuffer,
    width: usize,
    overlap: usize,
    /// How many cells make the panel worth searching.
    pub capacity: usize,
    /// The rows of earlier panels.
    rows_before: usize,
    /// How many rows are this panel's own.
    tops: usize,
}

impl Panel {
    pub fn new(width: usize, request: &Request<'_>) -> Self {
        let Request { overlap, sizes, .. } = *request;
        // The overlap is searched twice, so it should be a small part, but memory limits that.
        let least_rows = sizes.panel_cells / width;
        let rows_for_overlap = (8 * overlap)
            .min(8 * sizes.panel_cells / width)
            .max(overlap);
        let own_rows = least_rows.max(rows_for_overlap).max(1);
        Self {
            cells: CellBuffer::default(),
            width,
            overlap,
            capacity: (own_rows + overlap).saturating_mul(width),
            rows_before: 0,
            tops: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.cells.len() >= self.capacity
    }

    /// Whether the panel reaches the overlap of a grid, or a shard, that has `own_cells`.
    pub fn has_overlap_of(&self, own_cells: usize) -> bool {
        self.first_cell() + self.cells.len() >= own_cells + self.overlap * self.width
    }

    /// The number of the panel's first cell, among those of all panels.
    pub fn first_cell(&self) -> usize {
        self.rows_before * self.width
    }

    /// Forgets the rows that were the last band's own.
    pub fn reopen(&mut self) {
        self.cells.drain(self.tops * self.width);
        self.rows_before += self.tops;
        self.tops = 0;
    }

    /// Decides which rows are the band's own. There have been `own_cells` so far, in all panels.
    pub fn close(&mut self, own_cells: usize, is_last: bool) {
        let rows = self.cells.len() / self.width;
        let with_overlap = if is_last {
            rows
        } else {
            rows.saturating_sub(self.overlap)
        };
        self.tops = with_overlap.min(own_cells / self.width - self.rows_before);
    }

    pub fn band(&self) -> Band<'_> {
        Band::new(self.cells.rows(self.width), self.tops, 0)
    }
}
