//! Where windows may lie.

use std::ops::Range;

use crate::grid::Band;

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

    pub fn cells(&self, order: usize) -> usize {
        (self.tops.len() + order - 1) * (self.lefts.len() + order - 1)
    }
}
