//! Decodes one chunk of an input, text or binary, a little at a time.

use fearless_simd::Level;

use super::layout::{Body, Layout};
use super::text::{State, TextReader};
use super::{CellBuffer, Chunk, GridError, binary};

/// A fault within a chunk. Only the reader knows which line, or which row, that is.
#[derive(Debug)]
pub(crate) enum Fault {
    At {
        offset: usize,
        field: Option<usize>,
        problem: String,
    },
    Other(GridError),
}

impl Fault {
    /// `field` counts from 0.
    pub(super) fn at(offset: usize, field: Option<usize>, problem: impl Into<String>) -> Self {
        Self::At {
            offset,
            field,
            problem: problem.into(),
        }
    }
}

impl From<GridError> for Fault {
    fn from(error: GridError) -> Self {
        Self::Other(error)
    }
}

pub(crate) struct Decoder<'a> {
    layout: &'a Layout,
    level: Level,
    chunk: &'a Chunk<'a>,
    pub(super) text: Option<TextReader<'a>>,
    at: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        level: Level,
        chunk: &'a Chunk<'a>,
        state: State,
    ) -> Self {
        let text = layout
            .dialect()
            .map(|dialect| TextReader::new(dialect, layout.width, &layout.nodata, state));
        Self {
            layout,
            level,
            chunk,
            text,
            at: 0,
        }
    }

    /// Decodes towards the chunk's byte `end`, until `out` has `enough` cells. Returns whether it got there.
    pub fn fill(&mut self, end: usize, enough: usize, out: &mut CellBuffer) -> Result<bool, Fault> {
        let (bytes, before) = (&self.chunk.bytes[..end], out.len());
        if let Some(text) = &mut self.text {
            text.read(
                Some(self.level),
                (
                    bytes,
                    self.chunk.ends_input && end == self.chunk.bytes.len(),
                ),
                enough,
                out,
            )?;
            self.at = text.at;
        } else if let Body::Binary(dtype) = self.layout.body {
            let stop = end.min(
                self.at
                    .saturating_add(enough.saturating_sub(before).saturating_mul(dtype.size)),
            );
            let start = std::mem::replace(&mut self.at, stop);
            binary::decode(
                self.level,
                dtype,
                &self.layout.nodata,
                &bytes[start..stop],
                out,
            )
            .map_err(|fault| match fault {
                Fault::At {
                    offset,
                    field,
                    problem,
                } => Fault::At {
                    offset: start + offset,
                    field,
                    problem,
                },
                other => other,
            })?;
        }
        for value in self
            .layout
            .nodata
            .iter()
            .filter_map(|nodata| nodata.integer)
        {
            out.blank_out(self.level, before, value)?;
        }
        if self.at == self.chunk.bytes.len() {
            self.chunk.check_end()?;
        }
        Ok(self.at == end)
    }
}
