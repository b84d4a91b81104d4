//! Joins chunks that were cut within rows and decoded apart.
//!
//! Such a chunk cannot know its column, so it is decoded on a guess. If the guess does not fit what
//! came before, or the chunk has a fault, it is decoded again from the true state.

use fearless_simd::Level;

use super::decoder::Fault;
use super::text::{Drift, State, TextReader};
use super::{CellBuffer, Chunk, Decoder, Extent, GridError, View};

/// A chunk that was decoded without knowing what came before it.
pub(crate) struct Loose<'a> {
    pub chunk: Chunk<'a>,
    pub cells: CellBuffer,
    outcome: Result<(Option<Drift>, Extent), Fault>,
}

impl<'a> Loose<'a> {
    /// Decodes `chunk` into the recycled buffer `cells`.
    pub fn decode(view: View<'_>, level: Level, chunk: Chunk<'a>, mut cells: CellBuffer) -> Self {
        let state = if chunk.starts_row {
            State::default()
        } else {
            State::ADRIFT
        };
        let outcome = decode(view, level, &chunk, state, &mut cells);
        Self {
            chunk,
            cells,
            outcome,
        }
    }
}

fn decode(
    view: View<'_>,
    level: Level,
    chunk: &Chunk<'_>,
    state: State,
    cells: &mut CellBuffer,
) -> Result<(Option<Drift>, Extent), Fault> {
    cells.clear();
    let mut decoder = Decoder::new(view.layout, level, chunk, state);
    decoder.fill(chunk.own, usize::MAX, cells)?;
    let extent = view.extent(chunk, cells.len(), cells.grid(1).count_missing());
    Ok((decoder.text.as_ref().map(TextReader::drift), extent))
}

#[derive(Default)]
pub(crate) struct Stitcher {
    state: State,
}

impl Stitcher {
    /// Makes the cells of the next chunk right, and returns what they add to the grid.
    pub fn settle(
        &mut self,
        view: View<'_>,
        level: Level,
        loose: &mut Loose<'_>,
    ) -> Result<Extent, GridError> {
        let Loose {
            chunk,
            cells,
            outcome,
        } = loose;
        if let Ok((drift, extent)) = *outcome {
            let reader = Decoder::new(view.layout, level, chunk, self.state).text;
            let state = drift
                .zip(reader)
                .map_or(Some(self.state), |(drift, reader)| {
                    reader.resolve(drift, chunk.starts_row)
                });
            if let Some(state) = state {
                self.state = state;
                return Ok(extent);
            }
        }
        let (drift, extent) = decode(view, level, chunk, self.state, cells)
            .map_err(|fault| view.locate(chunk, fault))?;
        self.state = drift.map_or(self.state, |drift| drift.end);
        Ok(extent)
    }
}
