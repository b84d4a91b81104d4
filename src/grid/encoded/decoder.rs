//! Decodes one chunk, text or binary, a little at a time.

use fearless_simd::Level;

use super::chunk::Chunk;
use super::cutter::Ending;
use crate::grid::binary::{self, Encoding};
use crate::grid::cells::CellBuffer;
use crate::grid::error::Limit;
use crate::grid::fault::Fault;
use crate::grid::layout::{Body, Layout};
use crate::grid::text::{Bookmark, Drift, State, TextReader, Wrapping};

pub(super) struct Decoder<'a> {
    layout: &'a Layout,
    level: Level,
    chunk: &'a Chunk<'a>,
    reader: Reader<'a>,
}

enum Reader<'a> {
    Text(Box<TextReader<'a>>),
    Binary { encoding: &'a Encoding, at: usize },
}

impl<'a> Decoder<'a> {
    pub fn new(layout: &'a Layout, level: Level, chunk: &'a Chunk<'a>, state: State) -> Self {
        let reader = match &layout.body {
            Body::Text(dialect) => Reader::Text(Box::new(TextReader::new(
                dialect,
                layout.shape.width,
                state,
            ))),
            Body::Binary(encoding) => Reader::Binary { encoding, at: 0 },
        };
        Self {
            layout,
            level,
            chunk,
            reader,
        }
    }

    /// Keeps the cells of a text only modulo 256.
    pub fn keep_residues(&mut self) {
        if let Reader::Text(reader) = &mut self.reader {
            reader.keep_residues();
        }
    }

    /// The way back to the true values, if the decoder keeps residues.
    pub fn wrapping(&self) -> Option<&Wrapping> {
        match &self.reader {
            Reader::Text(reader) => reader.wrapping.as_ref(),
            Reader::Binary { .. } => None,
        }
    }

    pub fn into_wrapping(self) -> Option<Wrapping> {
        match self.reader {
            Reader::Text(reader) => reader.wrapping,
            Reader::Binary { .. } => None,
        }
    }

    /// Goes to a bookmark that another decoder left in the same chunk.
    pub fn seek(&mut self, bookmark: Bookmark) {
        if let Reader::Text(reader) = &mut self.reader {
            reader.seek(bookmark);
        }
    }

    /// Decodes towards the chunk's byte `end`, until `out` has `enough` cells. Returns whether it got there.
    pub fn fill(&mut self, end: usize, enough: usize, out: &mut CellBuffer) -> Result<bool, Fault> {
        let bytes = &self.chunk.bytes[..end];
        let is_chunk_end = end == self.chunk.bytes.len();
        let first_cell = out.len();
        let at = match &mut self.reader {
            Reader::Text(reader) => {
                let ends_input = is_chunk_end && self.chunk.ends_input();
                reader.read(Some(self.level), bytes, ends_input, enough, out)?;
                reader.at
            }
            Reader::Binary { encoding, at } => {
                let wanted = enough
                    .saturating_sub(first_cell)
                    .saturating_mul(encoding.dtype.size);
                let range = *at..end.min(at.saturating_add(wanted));
                *at = range.end;
                binary::decode(self.level, encoding, bytes, range, out)?;
                *at
            }
        };
        // A reader of residues has seen to the markers itself.
        if self.wrapping().is_none() {
            for marker in self.layout.nodata().integers() {
                out.blank_out(self.level, first_cell, marker)?;
            }
        }
        if at == end && is_chunk_end && self.chunk.ending == Ending::Overrun {
            return Err(Fault::Other(Limit::Overrun.into()));
        }
        Ok(at == end)
    }

    /// The lines so far that were not rows.
    pub fn skipped_lines(&self) -> u64 {
        match &self.reader {
            Reader::Text(reader) => reader.skipped_lines,
            Reader::Binary { .. } => 0,
        }
    }

    /// What a reader of text found out about its place.
    pub fn drift(&self) -> Option<Drift> {
        match &self.reader {
            Reader::Text(reader) => Some(reader.drift()),
            Reader::Binary { .. } => None,
        }
    }
}
