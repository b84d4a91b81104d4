//! What all the workers on one grid share.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use fearless_simd::Level;

use super::batch::Detail;
use super::sizes::Sizes;
use crate::square::Rules;

/// What [`Scan::each`](super::Scan::each) is to find in every grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// As [`Scan::count`](super::Scan::count).
    Count,
    /// As [`Scan::largest`](super::Scan::largest).
    Largest,
    /// As [`Scan::list`](super::Scan::list).
    List(Detail),
}

pub(super) struct Plan {
    pub level: Level,
    pub rules: Rules,
    pub goal: Goal,
    /// No more matches than this will be listed, so a band need not give more. It is not 0.
    pub limit: Option<u64>,
    pub sizes: Sizes,
    /// The orders that may fit in the grid.
    pub orders: Range<usize>,
    pub maps_density: bool,
    /// Whether the stored rows are the grid's columns.
    pub transposed: bool,
    /// Whether the rows are those of several boards. Only the fold knows where one ends, so it needs every hit.
    pub is_stack: bool,
    /// The largest order with a match so far, under [`Goal::Largest`].
    pub floor: AtomicUsize,
}

impl Plan {
    /// The side of the largest window, or 1 if no order fits.
    pub fn greatest_order(&self) -> usize {
        self.orders.clone().next_back().unwrap_or(1)
    }
}
