//! Writes random grids that hold a known number of magic squares.
//!
//! Every cell is a function of the seed and its position, so any thread can make any part. A first
//! pass scans for squares that chance made, and picks a cell to change in each. The second writes.

mod encode;
mod error;
mod field;
mod spoil;

use std::io::Write;
use std::ops::RangeInclusive;

pub use encode::{Compression, Encoding};
pub use error::{BadDump, GenerateError};

use self::field::Field;
use crate::engine::{Engine, Job, Progress};

/// Cells that one task writes. Compressed bytes depend on it, so it never changes.
const TASK_CELLS: u64 = 1 << 19;

/// A grid of random cells that holds exactly `planted` normal magic squares of `order`.
///
/// ```
/// use loshu::generate::{Dump, Encoding};
/// use loshu::{Engine, Input, Scan};
///
/// let (engine, mut csv) = (Engine::new(), Vec::new());
/// Dump { planted: 12, ..Dump::new(100, 80) }.write(&engine, Encoding::Text(b','), None, &mut csv)?;
/// assert_eq!(Scan::new(&engine).count(Input::bytes(&csv))?.count(), 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    /// The grid's height.
    pub rows: u64,
    /// The grid's width.
    pub columns: u64,
    /// What the random cells are drawn from. Planted squares hold 1 to n² regardless.
    pub range: RangeInclusive<i64>,
    /// How many squares there are.
    pub planted: u64,
    /// Their order.
    pub order: usize,
    /// The same seed gives the same bytes on every machine.
    pub seed: u64,
}

impl Dump {
    /// Digits from 1 to 9 with no square of order 3.
    pub fn new(rows: u64, columns: u64) -> Self {
        Self {
            rows,
            columns,
            range: 1..=9,
            planted: 0,
            order: 3,
            seed: 0,
        }
    }

    /// Writes the grid. Progress counts tasks.
    pub fn write(
        &self,
        engine: &Engine,
        encoding: Encoding,
        compression: Option<Compression>,
        out: &mut (impl Write + Send),
    ) -> Result<(), GenerateError> {
        self.write_with_progress(engine, engine.progress(), encoding, compression, out)
    }

    /// As [`Dump::write`], with a [`Progress`] in place of the engine's.
    pub fn write_with_progress(
        &self,
        engine: &Engine,
        progress: &Progress,
        encoding: Encoding,
        compression: Option<Compression>,
        out: &mut (impl Write + Send),
    ) -> Result<(), GenerateError> {
        let job = Job::new(engine, progress);
        let mut field = Field::new(self, engine.level())?;
        spoil::accidents(&job, &mut field)?;
        let (cells, encoder) = (
            self.rows * self.columns,
            encode::Encoder::new(self, encoding),
        );
        let encode = |task| {
            encoder.encode(
                &field,
                task * TASK_CELLS..cells.min((task + 1) * TASK_CELLS),
                compression,
            )
        };
        Ok(job.write_in_order(cells.div_ceil(TASK_CELLS), encode, out)??)
    }
}
