//! The unit of work: some rows of a grid, with the rows after them that a search must also see.

use std::ops::Range;

use super::view::Cells;

/// Cells whose first `tops` rows and `lefts` columns are the band's own. The rest are overlap: they
/// belong to other bands, and are here for the windows that start in this one.
#[derive(Clone, Copy)]
pub(crate) struct Band<'a> {
    pub cells: Cells<'a>,
    pub tops: usize,
    pub lefts: usize,
    /// The row and the column of the band's first cell.
    pub origin: (usize, usize),
}

impl<'a> Band<'a> {
    pub fn new(cells: Cells<'a>, tops: usize, first_row: usize) -> Self {
        Self {
            cells,
            tops,
            lefts: cells.columns,
            origin: (first_row, 0),
        }
    }

    /// The cells without the overlap.
    pub fn own_cells(self) -> Cells<'a> {
        self.cells.crop(0..self.tops, 0..self.lefts)
    }

    /// The part that owns `tops` and `lefts`, with the overlap for windows of up to `side` cells a side.
    pub fn part(self, tops: Range<usize>, lefts: Range<usize>, side: usize) -> Self {
        let tops = tops.start..tops.end.min(self.tops);
        let lefts = lefts.start..lefts.end.min(self.lefts);
        let rows = tops.start..tops.end + side - 1;
        let columns = lefts.start..lefts.end + side - 1;
        Self {
            cells: self.cells.crop(rows, columns),
            origin: (self.origin.0 + tops.start, self.origin.1 + lefts.start),
            tops: tops.len(),
            lefts: lefts.len(),
        }
    }
}
