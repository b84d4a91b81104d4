//! Decodes parts of a text a second time, for the true values of cells that were kept as residues.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::Level;

use super::chunk::Chunk;
use super::chunks::Chunks;
use super::decoder::Decoder;
use crate::grid::cells::{CellBuffer, Originals};
use crate::grid::error::GridError;
use crate::grid::text::Wrapping;

/// The originals of one chunk, numbered from its first cell.
pub(super) struct Replay<'a, 'input> {
    pub chunks: &'a Chunks<'input>,
    pub chunk: &'a Chunk<'a>,
    pub wrapping: &'a Wrapping,
}

impl Originals for Replay<'_, '_> {
    fn fetch(
        &self,
        level: Level,
        cells: Range<usize>,
        scratch: &mut CellBuffer,
        out: &mut CellBuffer,
    ) -> Result<usize, GridError> {
        let bookmark = self.wrapping.bookmark_for(cells.start);
        let wanted = cells.start - bookmark.cells..cells.end - bookmark.cells;
        let first_state = self.wrapping.first_state();
        let mut decoder = Decoder::new(&self.chunks.layout, level, self.chunk, first_state);
        decoder.seek(bookmark);
        scratch.clear();
        let decoded = decoder.fill(self.chunk.bytes.len(), wanted.end, scratch);
        decoded.map_err(|fault| self.chunks.locate(self.chunk, fault))?;
        if scratch.len() < wanted.end {
            return Err(GridError::Changed);
        }
        out.append(scratch.rows(1).crop(wanted, 0..1))?;
        Ok(scratch.len())
    }
}

/// The chunks of a whole input that the cells of a panel came from, in order.
#[derive(Default)]
pub(super) struct Passages(Vec<Passage>);

struct Passage {
    /// Numbered from the first cell that was read.
    cells: Range<usize>,
    /// Without its bytes, which are `length` from its offset.
    chunk: Chunk<'static>,
    length: usize,
    wrapping: Wrapping,
}

impl Passages {
    pub fn push(&mut self, chunk: &Chunk<'_>, cells: Range<usize>, wrapping: Wrapping) {
        self.0.push(Passage {
            cells,
            chunk: chunk.with_bytes(Cow::Borrowed(&[])),
            length: chunk.bytes.len(),
            wrapping,
        });
    }

    /// Whether any cell differs from its residue.
    pub fn have_wrapped(&self) -> bool {
        self.0.iter().any(|passage| passage.wrapping.has_wrapped)
    }

    /// Forgets the chunks before cell number `cell`, and the pages that were read for them again.
    pub fn forget_before(&mut self, cell: usize, chunks: &Chunks<'_>) {
        let count = self.0.partition_point(|passage| passage.cells.end <= cell);
        let finished = &self.0[..count];
        if let Some((first, last)) = finished.first().zip(finished.last())
            && let Some(map) = chunks.bytes.map()
            && self.have_wrapped()
        {
            map.release(first.chunk.offset..last.chunk.offset + last.length);
        }
        self.0.drain(..count);
    }

    /// As [`Originals::fetch`].
    pub fn fetch(
        &self,
        chunks: &Chunks<'_>,
        level: Level,
        cells: Range<usize>,
        scratch: &mut CellBuffer,
        out: &mut CellBuffer,
    ) -> Result<usize, GridError> {
        let whole = chunks.whole().unwrap_or_default();
        let first = self
            .0
            .partition_point(|passage| passage.cells.end <= cells.start);
        let mut decoded = 0;
        for passage in self.0[first..]
            .iter()
            .take_while(|passage| passage.cells.start < cells.end)
        {
            let bytes = &whole[passage.chunk.offset..][..passage.length];
            let replay = Replay {
                chunks,
                chunk: &passage.chunk.with_bytes(Cow::Borrowed(bytes)),
                wrapping: &passage.wrapping,
            };
            let start = cells.start.saturating_sub(passage.cells.start);
            let end = cells.end.min(passage.cells.end) - passage.cells.start;
            decoded += replay.fetch(level, start..end, scratch, out)?;
        }
        Ok(decoded)
    }
}
