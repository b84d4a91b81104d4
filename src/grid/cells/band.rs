//! The unit of work: some rows of a grid, with the rows after them that a search must also see.

use std::ops::Range;

use fearless_simd::Level;

use super::buffer::CellBuffer;
use super::view::Cells;
use crate::grid::error::GridError;

/// Where the true values of cells can be had, if only their residues modulo 256 are in memory.
pub(in crate::grid) trait Originals: Sync {
    /// Appends some cells to `out`. Returns how many it had to decode, in `scratch`, to get at them.
    fn fetch(
        &self,
        level: Level,
        cells: Range<usize>,
        scratch: &mut CellBuffer,
        out: &mut CellBuffer,
    ) -> Result<usize, GridError>;
}

/// Where a band of residues lies among its originals, whose cells are numbered in reading order.
#[derive(Clone, Copy)]
pub(in crate::grid) struct Residues<'a> {
    pub originals: &'a dyn Originals,
    pub first_cell: usize,
    pub width: usize,
}

/// Cells whose first `tops` rows and `lefts` columns are the band's own. The rest are overlap: they
/// belong to other bands, and are here for the windows that start in this one.
#[derive(Clone, Copy)]
pub(crate) struct Band<'a> {
    pub cells: Cells<'a>,
    pub tops: usize,
    pub lefts: usize,
    /// The row and the column of the band's first cell.
    pub origin: (usize, usize),
    /// Present if the cells are right only modulo 256.
    pub(in crate::grid) residues: Option<Residues<'a>>,
}

impl<'a> Band<'a> {
    pub fn new(cells: Cells<'a>, tops: usize, first_row: usize) -> Self {
        Self {
            cells,
            tops,
            lefts: cells.columns,
            origin: (first_row, 0),
            residues: None,
        }
    }

    /// The band of these residues, the first of which is cell number `first_cell` of the `originals`.
    pub(in crate::grid) fn of_residues(
        self,
        originals: &'a dyn Originals,
        first_cell: usize,
    ) -> Self {
        let residues = Residues {
            originals,
            first_cell,
            width: self.cells.columns,
        };
        Self {
            residues: Some(residues),
            ..self
        }
    }

    /// Whether the cells are the true values, and not their residues.
    pub fn is_exact(&self) -> bool {
        self.residues.is_none()
    }

    /// The same windows over the true values of the cells.
    pub(super) fn with_exact(self, cells: Cells<'_>) -> Band<'_> {
        Band {
            cells,
            tops: self.tops,
            lefts: self.lefts,
            origin: self.origin,
            residues: None,
        }
    }

    /// The same windows over `cells`, which are these transposed.
    pub fn transposed(self, cells: Cells<'_>) -> Band<'_> {
        debug_assert!(self.is_exact());
        Band {
            cells,
            tops: self.lefts,
            lefts: self.tops,
            origin: (self.origin.1, self.origin.0),
            residues: None,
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
            residues: self.residues.map(|residues| Residues {
                first_cell: residues.first_cell + tops.start * residues.width + lefts.start,
                ..residues
            }),
        }
    }
}
