//! Rules out whole orders from how much the cells of a band vary.

use fearless_simd::Level;

use crate::grid::Cells;
use crate::square::{Rules, Values};

/// What is known of some cells. Each fact costs a pass, which is made when it is first needed.
pub(super) struct Bounds {
    level: Level,
    range: Option<(i64, i64)>,
    steepness: Option<u64>,
}

impl Bounds {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            range: None,
            steepness: None,
        }
    }

    /// The least and the greatest of `cells`, which are the same in every call.
    pub fn range(&mut self, cells: Cells<'_>) -> (i64, i64) {
        *self.range.get_or_insert_with(|| cells.range(self.level))
    }

    /// Whether `cells` may hold a match of this order. Orders are asked for from the greatest.
    pub fn admit(&mut self, cells: Cells<'_>, rules: Rules, order: usize) -> bool {
        let needs_distinct = rules.values != Values::Any && order > 1;
        range_admits(self.range(cells), rules, order)
            && (!needs_distinct || self.is_steep_enough(cells, order))
    }

    /// n² distinct numbers span at least n²−1, which is (n−1)(n+1). Any two cells of a window are at most
    /// n−1 steps across and n−1 steps down apart. So one step each way must be able to add n+1.
    fn is_steep_enough(&mut self, cells: Cells<'_>, order: usize) -> bool {
        let needed = order as u64 + 1;
        // The pass ends once it has found enough, and later orders need less.
        let measure = || cells.steepness(self.level, needed);
        *self.steepness.get_or_insert_with(measure) >= needed
    }
}

fn range_admits((least, greatest): (i64, i64), rules: Rules, order: usize) -> bool {
    let least = i128::from(least);
    let greatest = i128::from(greatest);
    let side = order as i128;
    let sums = side * least..=side * greatest;
    let reaches_sum = rules.line_sum(order).is_none_or(|sum| sums.contains(&sum));
    let has_numbers = match rules.values {
        Values::Normal => least <= 1 && greatest >= side * side,
        Values::Distinct => greatest - least + 1 >= side * side,
        Values::Any => true,
    };
    reaches_sum && has_numbers
}
