//! Lets the vector reader and the strict reader take turns.

use fearless_simd::Level;

use super::mask::{BLOCK, WORD};
use super::reader::TextReader;
use super::state::Place;
use super::vector::{self, Pause};
use crate::grid::cells::{CellBuffer, Kind};
use crate::grid::fault::Fault;
use crate::grid::options::Separator;

/// The most cells that the vector reader makes room for at a time.
const CELLS_IN_A_TURN: usize = 32 << 10;

impl<'a> TextReader<'a> {
    /// Reads on in `bytes`, which extends those of the last call, until `out` has `enough` cells.
    /// Without a `level`, only the strict reader runs.
    pub fn read(
        &mut self,
        level: Option<Level>,
        bytes: &'a [u8],
        ends_input: bool,
        enough: usize,
        out: &mut CellBuffer,
    ) -> Result<(), Fault> {
        self.bytes = bytes;
        self.ends_input = ends_input;
        while self.at < bytes.len() && out.len() < enough {
            let cells_before = out.len();
            let strict_bytes = match level {
                Some(level) if self.is_among_cells() => self.read_blocks(level, enough, out)?,
                _ => 1,
            };
            let strict_until = bytes.len().min(self.at + strict_bytes);
            while self.at < strict_until && out.len() < enough {
                self.step(out)?;
            }
            if let Some(wrapping) = &mut self.wrapping {
                wrapping.cells += out.len() - cells_before;
                wrapping.note_place(0, self.at, self.state);
            }
        }
        if self.at == bytes.len() {
            self.finish(out)?;
        }
        Ok(())
    }

    /// Gives the vector reader a turn, and returns how many bytes the strict reader should then take.
    fn read_blocks(
        &mut self,
        level: Level,
        enough: usize,
        out: &mut CellBuffer,
    ) -> Result<usize, Fault> {
        let start = self.at;
        let most_cells = CELLS_IN_A_TURN.min(self.bytes.len() - start);
        let wanted = most_cells.min(enough - out.len());
        let pause = vector::read(level, self, wanted, out)?;
        match pause {
            Pause::NeedsFlags => out.flag()?,
            Pause::TooNarrow if out.kind() == Kind::U8 => out.widen(Kind::I32)?,
            Pause::TooNarrow => out.widen(Kind::I64)?,
            // Where doubts come thick, each would waste a block.
            Pause::Doubt if self.at - start < WORD => return Ok(BLOCK),
            Pause::Doubt | Pause::BeforeRow => return Ok(1),
            Pause::Enough => {}
        }
        Ok(0)
    }

    fn is_among_cells(&self) -> bool {
        let is_in_row = match self.state.place {
            Place::Row => true,
            Place::Between => !self.dialect.is_bracketed(),
            Place::Comment | Place::BlockComment | Place::Closed => false,
        };
        is_in_row
            && self.state.field >= self.dialect.labels
            && self.dialect.separator != Separator::Digits
    }
}
