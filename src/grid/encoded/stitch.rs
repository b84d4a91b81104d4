//! Joins chunks that were cut within rows and decoded apart.
//!
//! Such a chunk cannot know its column, so it is decoded on a guess. If the guess does not fit what
//! came before, or the chunk has a fault, it is decoded again from the true state.

use fearless_simd::Level;

use super::chunk::Chunk;
use super::decoder::Decoder;
use crate::grid::cells::CellBuffer;
use crate::grid::extent::Extent;
use crate::grid::fault::Fault;
use crate::grid::layout::Layout;
use crate::grid::text::{Drift, State};

/// A chunk that was decoded without knowing what came before it.
pub(super) struct Guessed<'a> {
    pub chunk: Chunk<'a>,
    pub cells: CellBuffer,
    /// `None` if there was a fault, which may be the guess's.
    decoded: Option<Decoded>,
}

#[derive(Clone, Copy)]
struct Decoded {
    extent: Extent,
    /// Binary cells need none.
    drift: Option<Drift>,
}

impl<'a> Guessed<'a> {
    /// Decodes `chunk` into the recycled buffer `cells`.
    pub fn decode(layout: &Layout, level: Level, chunk: Chunk<'a>, mut cells: CellBuffer) -> Self {
        let guess = State::guess(chunk.starts_row);
        let decoded = decode(layout, level, &chunk, guess, &mut cells).ok();
        Self {
            chunk,
            cells,
            decoded,
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        self.chunk.own + self.cells.size_in_bytes()
    }

    /// Makes the cells right, and moves `state` past them. Returns what they add to the grid.
    pub fn stitch(
        &mut self,
        layout: &Layout,
        level: Level,
        state: &mut State,
    ) -> Result<Extent, Fault> {
        let confirm = |decoded: Decoded| {
            let next = match decoded.drift.zip(layout.dialect()) {
                Some((drift, dialect)) => {
                    state.after(drift, self.chunk.starts_row, dialect, layout.shape.width)?
                }
                None => *state,
            };
            Some((decoded.extent, next))
        };
        if let Some((extent, next)) = self.decoded.and_then(confirm) {
            *state = next;
            return Ok(extent);
        }
        let decoded = decode(layout, level, &self.chunk, *state, &mut self.cells)?;
        *state = decoded.drift.map_or(*state, |drift| drift.end);
        Ok(decoded.extent)
    }
}

fn decode(
    layout: &Layout,
    level: Level,
    chunk: &Chunk<'_>,
    state: State,
    cells: &mut CellBuffer,
) -> Result<Decoded, Fault> {
    cells.clear();
    let mut decoder = Decoder::new(layout, level, chunk, state);
    decoder.fill(chunk.own, usize::MAX, cells)?;
    let decoded = Extent {
        cells: cells.len() as u64,
        missing: cells.rows(1).count_missing(),
        skipped_lines: decoder.skipped_lines(),
        ..Extent::default()
    };
    Ok(Decoded {
        extent: chunk.extent(layout.dialect(), decoded),
        drift: decoder.drift(),
    })
}
