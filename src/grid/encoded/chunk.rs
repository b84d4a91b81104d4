//! Some consecutive bytes of an input, which one task decodes.

use std::borrow::Cow;

use super::cutter::Ending;
use crate::grid::extent::{Extent, Tail};
use crate::grid::text::Dialect;

pub(super) struct Chunk<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// How many of the bytes are the chunk's own. The rest are its overlap with the next.
    pub own: usize,
    /// Where the chunk starts in the input.
    pub offset: usize,
    /// Counted for streams only, since a map can be read again when an error needs it.
    pub lines_before: Option<u64>,
    /// Bytes of the input itself, before decompression, that the chunk accounts for.
    pub work: u64,
    pub starts_row: bool,
    pub ending: Ending,
}

impl Chunk<'_> {
    pub fn ends_input(&self) -> bool {
        self.ending == Ending::Input
    }

    /// The same place in the input.
    pub fn with_bytes<'b>(&self, bytes: Cow<'b, [u8]>) -> Chunk<'b> {
        Chunk {
            bytes,
            own: self.own,
            offset: self.offset,
            lines_before: self.lines_before,
            work: self.work,
            starts_row: self.starts_row,
            ending: self.ending,
        }
    }

    /// What the chunk adds to the grid, given what its own bytes decoded to.
    pub fn extent(&self, dialect: Option<&Dialect>, decoded: Extent) -> Extent {
        let lines = dialect.filter(|dialect| dialect.has_row_per_line());
        Extent {
            bytes: self.own as u64,
            skipped_lines: lines.map_or(0, |_| decoded.skipped_lines),
            tail: lines
                .filter(|_| decoded.missing > 0 || decoded.skipped_lines > 0)
                .and_then(|dialect| self.tail(dialect))
                .unwrap_or_default(),
            ..decoded
        }
    }

    /// A line that is cut at either end of the chunk is too long to be part of a tail.
    fn tail(&self, dialect: &Dialect) -> Option<Tail> {
        let own = &self.bytes[..self.own];
        let first_line = match self.starts_row {
            true => 0,
            false => dialect.next_boundary(own, 0..own.len())?,
        };
        let ends_line = self.ends_input() || dialect.ends_row(*own.last()?);
        ends_line.then(|| dialect.tail(&own[first_line..]))
    }
}
