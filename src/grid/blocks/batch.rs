//! Squares that have been decoded.

use std::ops::Range;

/// One square grid among those of an input.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// The cells, row by row.
    pub cells: &'a [i64],
}

/// Consecutive blocks of one file.
#[derive(Debug, Default)]
pub struct BlockBatch {
    pub(super) blocks_before: u64,
    /// The line of each, and where its cells are.
    pub(super) places: Vec<(u64, Range<usize>)>,
    pub(super) cells: Vec<i64>,
}

impl BlockBatch {
    /// How many blocks of the file come before these.
    pub fn blocks_before(&self) -> u64 {
        self.blocks_before
    }

    /// The blocks in order.
    pub fn iter(&self) -> impl Iterator<Item = Block<'_>> {
        (0..self.places.len()).map(|index| self.block(index))
    }

    pub(super) fn block(&self, index: usize) -> Block<'_> {
        let (line, cells) = self.places[index].clone();
        Block {
            line,
            cells: &self.cells[cells],
        }
    }
}
