//! Where windows may lie.

use std::ops::Range;

use crate::grid::{Band, Cells};

/// A rectangle of window positions.
#[derive(Clone)]
pub(super) struct Area {
    pub tops: Range<usize>,
    pub lefts: Range<usize>,
}

impl Area {
    /// The band's own positions at which a window of this order fits.
    pub fn of(band: Band<'_>, order: usize) -> Self {
        let fit = |length: usize, owned: usize| 0..owned.min((length + 1).saturating_sub(order));
        Self {
            tops: fit(band.cells.rows, band.tops),
            lefts: fit(band.cells.columns, band.lefts),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tops.is_empty() || self.lefts.is_empty()
    }

    /// The cells that the windows cover.
    pub fn crop<'a>(&self, cells: Cells<'a>, order: usize) -> Cells<'a> {
        let rows = self.tops.start..self.tops.end + order - 1;
        let columns = self.lefts.start..self.lefts.end + order - 1;
        cells.crop(rows, columns)
    }

    pub fn cells(&self, order: usize) -> usize {
        (self.tops.len() + order - 1) * (self.lefts.len() + order - 1)
    }
}
