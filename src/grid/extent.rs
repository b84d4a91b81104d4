//! Adds up what has been read of a grid.

/// What some consecutive rows add to a grid.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub cells: u64,
    pub missing: u64,
    /// Bytes after decompression. Those of a binary input may end within a cell.
    pub bytes: u64,
    /// Lines that are not rows: blank lines, comments and rules.
    pub skipped_lines: u64,
    pub tail: Tail,
}

/// The lines after the last row that has a cell. They lie below the grid if no such row follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tail {
    /// Rows of bare separators, which count as missing cells so far.
    pub bare_rows: u64,
    pub blank_lines: u64,
    /// Comments and rules.
    pub other_lines: u64,
}

/// What a whole grid came to, or a shard's part of it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    /// As they are stored.
    pub rows: u64,
    pub missing: u64,
    /// Blank lines, comments and rules between the rows.
    pub skipped_inside: u64,
    /// Lines below the last row, other than blank ones.
    pub skipped_below: u64,
}

impl Extent {
    /// Adds the next rows, which have `width` cells each.
    pub fn add(&mut self, next: Self, width: usize) {
        self.cells += next.cells;
        self.missing += next.missing;
        self.bytes += next.bytes;
        self.skipped_lines += next.skipped_lines;
        let is_all_tail = next.cells == next.tail.bare_rows * width as u64;
        if !is_all_tail {
            self.tail = Tail::default();
        }
        self.tail.bare_rows += next.tail.bare_rows;
        self.tail.blank_lines += next.tail.blank_lines;
        self.tail.other_lines += next.tail.other_lines;
    }

    /// The cells, without those of the tail.
    pub fn cells_above_tail(&self, width: usize) -> u64 {
        self.cells
            .saturating_sub(self.tail.bare_rows * width as u64)
    }

    /// The totals of a grid that ends here.
    pub fn totals(&self, width: usize) -> Totals {
        let cells = self.cells_above_tail(width);
        let tail_lines = self.tail.blank_lines + self.tail.other_lines;
        Totals {
            rows: cells / width as u64,
            missing: self.missing.saturating_sub(self.cells - cells),
            skipped_inside: self.skipped_lines.saturating_sub(tail_lines),
            skipped_below: self.tail.bare_rows + self.tail.other_lines,
        }
    }
}
