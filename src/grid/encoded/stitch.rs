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
use crate::grid::text::{Drift, State, Wrapping};

/// How the chunks of a panel are decoded.
#[derive(Clone, Copy)]
pub(super) struct Method<'a> {
    pub layout: &'a Layout,
    pub level: Level,
    pub keeps_residues: bool,
}

/// A chunk that was decoded without knowing what came before it.
pub(super) struct Guessed<'a> {
    pub chunk: Chunk<'a>,
    pub cells: CellBuffer,
    /// `None` if there was a fault, which may be the guess's.
    decoded: Option<Decoded>,
}

pub(super) struct Decoded {
    /// What the cells add to the grid.
    pub extent: Extent,
    /// Present if the cells are residues.
    pub wrapping: Option<Wrapping>,
    /// Binary cells need none.
    drift: Option<Drift>,
}

impl<'a> Guessed<'a> {
    /// Decodes `chunk` into the recycled buffer `cells`.
    pub fn decode(method: Method<'_>, chunk: Chunk<'a>, mut cells: CellBuffer) -> Self {
        let guess = State::guess(chunk.starts_row);
        let decoded = decode(method, &chunk, guess, &mut cells).ok();
        Self {
            chunk,
            cells,
            decoded,
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        self.chunk.own + self.cells.size_in_bytes()
    }

    /// Makes the cells right, and moves `state` past them.
    pub fn stitch(&mut self, method: Method<'_>, state: &mut State) -> Result<Decoded, Fault> {
        let layout = method.layout;
        let state_after = |decoded: &Decoded| match decoded.drift.zip(layout.dialect()) {
            Some((drift, dialect)) => {
                state.after(drift, self.chunk.starts_row, dialect, layout.shape.width)
            }
            None => Some(*state),
        };
        if let Some(decoded) = self.decoded.take()
            && let Some(next) = state_after(&decoded)
        {
            *state = next;
            return Ok(decoded);
        }
        let decoded = decode(method, &self.chunk, *state, &mut self.cells)?;
        *state = decoded.drift.map_or(*state, |drift| drift.end);
        Ok(decoded)
    }
}

fn decode(
    method: Method<'_>,
    chunk: &Chunk<'_>,
    state: State,
    cells: &mut CellBuffer,
) -> Result<Decoded, Fault> {
    cells.clear();
    let mut decoder = Decoder::new(method.layout, method.level, chunk, state);
    if method.keeps_residues {
        decoder.keep_residues();
    }
    decoder.fill(chunk.own, usize::MAX, cells)?;
    let decoded = Extent {
        cells: cells.len() as u64,
        missing: cells.rows(1).count_missing(),
        skipped_lines: decoder.skipped_lines(),
        ..Extent::default()
    };
    Ok(Decoded {
        extent: chunk.extent(method.layout.dialect(), decoded),
        drift: decoder.drift(),
        wrapping: decoder.into_wrapping(),
    })
}
