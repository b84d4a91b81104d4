//! One order's search of one area.

use fearless_simd::Level;

use super::hits::Hits;
use crate::grid::Band;
use crate::square::{Rules, Square, Values};

/// One order's search of one area: what the kernels share.
pub(super) struct Query<'a> {
    pub level: Level,
    pub rules: Rules,
    pub order: usize,
    /// Exactly the cells that the windows cover.
    pub band: Band<'a>,
    pub window: &'a mut Vec<i64>,
}

impl Query<'_> {
    /// The final test of one window.
    pub fn confirms(&mut self, top: usize, left: usize) -> bool {
        let window = self
            .band
            .cells
            .crop(top..top + self.order, left..left + self.order);
        self.window.clear();
        window.copy_into(self.window);
        Square::new(self.window).is_some_and(|square| self.rules.accepts(square))
            && window.count_missing() == 0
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

/// Whether cells within `least..=greatest` can make a match of this order.
pub(super) fn has_room_for(rules: Rules, order: usize, (least, greatest): (i64, i64)) -> bool {
    let (least, greatest, order_wide) = (i128::from(least), i128::from(greatest), order as i128);
    let reaches_sum = rules
        .line_sum(order)
        .is_none_or(|sum| (order_wide * least..=order_wide * greatest).contains(&sum));
    reaches_sum
        && match rules.values {
            Values::Normal => least <= 1 && greatest >= order_wide * order_wide,
            Values::Distinct => greatest - least + 1 >= order_wide * order_wide,
            Values::Any => true,
        }
}
