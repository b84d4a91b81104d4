//! Gives the true values for parts of a band that may hold only residues.
//!
//! A few small parts are decoded as they are asked for. Once that has cost half as much as the whole
//! band would, the whole band is decoded and kept. So no run of questions costs much more than that.

use fearless_simd::Level;

use super::band::{Band, Residues};
use super::buffer::CellBuffer;
use crate::grid::error::GridError;

/// Starting to decode somewhere else costs about as much as this many cells.
const SEEK_CELLS: usize = 256;

/// A thread's working memory.
#[derive(Default)]
pub(crate) struct LookupBuffers {
    cells: CellBuffer,
    scratch: CellBuffer,
}

pub(crate) struct Lookup<'a> {
    level: Level,
    band: Band<'a>,
    buffers: &'a mut LookupBuffers,
    /// Cells decoded so far.
    spent: usize,
    has_whole_band: bool,
}

impl<'a> Lookup<'a> {
    pub fn new(level: Level, band: Band<'a>, buffers: &'a mut LookupBuffers) -> Self {
        Self {
            level,
            band,
            buffers,
            spent: 0,
            has_whole_band: false,
        }
    }

    /// A [`Band::part`] of the band, with its true values.
    pub fn exact<'p>(&'p mut self, part: Band<'p>) -> Result<Band<'p>, GridError> {
        let (Some(of_part), Some(of_band)) = (part.residues, self.band.residues) else {
            return Ok(part);
        };
        let whole = self.band.cells;
        let cost = part.cells.rows * (part.cells.columns + SEEK_CELLS);
        if !self.has_whole_band && 2 * (self.spent + cost) < whole.rows * whole.columns {
            self.decode(of_part, part.cells.rows, part.cells.columns)?;
            return Ok(part.with_exact(self.buffers.cells.rows(part.cells.columns)));
        }
        if !self.has_whole_band {
            self.decode(of_band, whole.rows, whole.columns)?;
            self.has_whole_band = true;
        }
        let top = part.origin.0 - self.band.origin.0;
        let left = part.origin.1 - self.band.origin.1;
        let exact = self.buffers.cells.rows(whole.columns);
        Ok(
            part.with_exact(
                exact.crop(top..top + part.cells.rows, left..left + part.cells.columns),
            ),
        )
    }

    /// Fills the buffer with the rectangle that starts at `from`.
    fn decode(&mut self, from: Residues<'_>, rows: usize, columns: usize) -> Result<(), GridError> {
        let LookupBuffers { cells, scratch } = self.buffers;
        cells.clear();
        // Whole rows follow one another, and so need one seek in all.
        let (spans, length) = match columns == from.width {
            true => (1, rows * columns),
            false => (rows, columns),
        };
        for span in 0..spans {
            let first = from.first_cell + span * from.width;
            self.spent +=
                from.originals
                    .fetch(self.level, first..first + length, scratch, cells)?;
        }
        Ok(())
    }
}
