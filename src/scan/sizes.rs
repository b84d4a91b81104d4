//! How the work is cut up. Tests shrink these, so that small grids have every kind of edge.

use crate::grid;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub reading: grid::Sizes,
    /// Cells searched at a time, to stay in a core's cache.
    pub block_cells: usize,
    /// Wider rows are cut into tiles.
    pub tile_columns: usize,
    /// From this order, a power of two, tasks share out orders and not only rows.
    pub large_order: usize,
    /// Hits that a listing may hold for sorting. A band with more is halved.
    pub hit_limit: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            reading: grid::Sizes::default(),
            block_cells: 256 << 10,

            tile_columns: 128 << 10,

            large_order: 128,
            hit_limit: 128 << 10,
        }
    }
}

impl Sizes {
    /// Top rows in a block: enough that the n-1 rows below them are a small part of the work.
    pub fn block_rows(&self, order: usize, width: usize) -> usize {
        (self.block_cells / width.max(1))
            .max(8 * (order - 1))
            .max(1)
    }
}
