//! How the work is cut up. Tests shrink these, so that small grids have every kind of edge.

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    /// The least input that one task takes.
    pub task_bytes: usize,
    /// The most input in a band. Rows that need more are decoded into panels first.
    pub band_limit: usize,
    /// Cells searched at a time, to stay in a core's cache.
    pub block_cells: usize,
    /// The least cells in a panel.
    pub panel_cells: usize,
    /// Wider rows are cut into tiles.
    pub tile_columns: usize,
    /// How near its target a row must end for a chunk of a panel to end there.
    pub slack: usize,
    /// From this order, a power of two, tasks share out orders and not only rows.
    pub large_order: usize,
    /// Hits that a listing may hold for sorting. A band with more is halved.
    pub hit_limit: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            task_bytes: 2 << 20,
            band_limit: 32 << 20,
            block_cells: 256 << 10,
            panel_cells: 8 << 20,
            tile_columns: 128 << 10,
            slack: 64 << 10,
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
