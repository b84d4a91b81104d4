//! One order's search of one area.

use fearless_simd::Level;

use super::hits::Hits;
use crate::grid::{Band, Cells};
use crate::square::{Rules, Square};

/// What the kernels share.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub level: Level,
    pub rules: Rules,
    pub order: usize,
    /// Exactly the cells that the windows cover.
    pub band: Band<'a>,
}

impl<'a> Query<'a> {
    pub fn window(&self, top: usize, left: usize) -> Band<'a> {
        self.band.part(top..top + 1, left..left + 1, self.order)
    }

    pub fn hits(&self, top: usize, left: usize, mask: u64) -> Hits {
        Hits {
            row: self.band.origin.0 + top,
            column: self.band.origin.1 + left,
            order: self.order,
            mask,
            vertical: false,
        }
    }
}

/// The final test of one window, whose true values are copied to `buffer`.
pub(super) fn confirms(rules: Rules, window: Cells<'_>, buffer: &mut Vec<i64>) -> bool {
    buffer.clear();
    window.copy_into(buffer);
    Square::new(buffer).is_some_and(|square| rules.accepts(square)) && window.count_missing() == 0
}
