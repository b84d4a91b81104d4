//! Lets the vector reader and the strict reader take turns.

use fearless_simd::Level;

use super::block::BLOCK;
use super::state::Place;
use super::strict::TextReader;
use super::vector;
use crate::grid::cells::CellBuffer;
use crate::grid::fault::Fault;
use crate::grid::options::Separator;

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
            let strict_bytes = match level {
                Some(level) if self.is_among_cells() => {
                    let was_refused = vector::read(level, self, enough, out)?;
                    if was_refused { BLOCK } else { 0 }
                }
                _ => 1,
            };
            let strict_until = bytes.len().min(self.at + strict_bytes);
            while self.at < strict_until {
                self.step(out)?;
            }
        }
        if self.at == bytes.len() {
            self.finish(out)?;
        }
        Ok(())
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
