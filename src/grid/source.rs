//! The seam between reading and searching: a grid is a source of bands.
//!
//! A source gives its rows in one or more *stages*. Most have one. A source that has to gather its
//! rows in memory first has one for each time that it fills that memory. A consumer does this:
//!
//! ```text
//! while source.advance(request)? {
//!     for each band of source.bands(request), on any thread:
//!         search the band, and keep its receipt
//!     for each band again, in order:
//!         source.verify()?, and only then deliver what was found
//!         source.record(receipt)?
//! }
//! source.finish()
//! ```

use std::ops::Range;

use super::cells::{Band, CellBuffer};
use super::error::GridError;
use super::extent::{Extent, Totals};
use super::shape::Shape;
use crate::engine::{EngineError, Job, Shard, Stopped};

pub(crate) trait Source: Send + Sync {
    fn shape(&self) -> &Shape;

    /// The work that progress will count, if it is known.
    fn size(&self) -> Option<u64>;

    /// Keeps only the shard's rows. Returns false, and keeps all, if the grid must be read from its start.
    fn split(&mut self, shard: Shard) -> Result<bool, GridError>;

    /// How many columns are best read at a time, if they are stored apart.
    fn strip_columns(&self) -> Option<usize> {
        None
    }

    /// Whether bands may be narrower than the grid, so that the cells of a row come in several tasks.
    /// The receipt of the last of those stands for the rows.
    fn is_in_strips(&self, _request: &Request<'_>) -> bool {
        false
    }

    /// Moves to the next stage, if there is one. Every call has the same request.
    fn advance(&mut self, request: &Request<'_>) -> Result<bool, GridError>;

    /// The rows of this stage.
    fn bands<'s>(&'s self, request: &'s Request<'_>) -> Bands<'s>;

    /// Takes note that some rows are done with. Receipts come in the order of their rows.
    fn record(&self, receipt: Receipt, request: &Request<'_>) -> Result<(), GridError>;

    /// Does slow work that any thread can do, such as freeing what the recorded rows held. Workers call
    /// this between their tasks.
    fn assist(&self, _request: &Request<'_>) {}

    /// Fails if the cells given so far may not be the input's, as when a file shrinks under its map.
    fn verify(&self) -> Result<(), GridError> {
        Ok(())
    }

    /// Holds everything that was recorded against the shape.
    fn finish(self: Box<Self>) -> Result<Totals, GridError>;
}

/// How a consumer wants the rows.
pub(crate) struct Request<'a> {
    pub job: &'a Job<'a>,
    /// How many further rows each band has below its own, unless the grid ends first.
    pub overlap: usize,
    /// How many cells a band should have, to stay in a core's cache.
    pub band_cells: usize,
    /// Columns that every band must have, for a consumer that takes rows in order and no strips. A source
    /// may leave the others out.
    pub columns: Option<Range<usize>>,
    /// Whether the consumer may well stop after the first few rows.
    pub may_stop_early: bool,
    /// Whether a band may hold its cells only modulo 256, with a way to look up their true values.
    pub accepts_residues: bool,
    pub sizes: Sizes,
}

impl Request<'_> {
    /// How many rows of its own a band should have. The overlap should be a small part of it.
    pub(super) fn band_rows(&self, width: usize) -> usize {
        (self.band_cells / width).max(8 * self.overlap).max(1)
    }
}

pub(crate) enum Bands<'a> {
    /// One band that is already in memory, so that any thread can search any part of it.
    Decoded {
        band: Band<'a>,
        /// What progress counts for it. The consumer reports that as it goes.
        work: u64,
    },
    /// Tasks that each decode some consecutive rows. One thread at a time advances the iterator.
    Encoded(Box<dyn Iterator<Item = Task<'a>> + Send + 'a>),
}

impl<'a> Bands<'a> {
    /// A band that lies in memory as the input has it, so that its bytes are its work.
    pub(super) fn in_place(band: Band<'a>) -> Self {
        let work = Receipt::for_rows(band, band.tops).extent.bytes;
        Self::Decoded { band, work }
    }
}

/// Decodes some rows into the buffer, and visits them a band at a time. Rows count from the task's first.
pub(crate) type Task<'a> =
    Box<dyn FnOnce(&mut CellBuffer, &mut Visit<'_>) -> Result<Receipt, Interrupt> + Send + 'a>;

pub(crate) type Visit<'a> = dyn FnMut(Band<'_>) -> Result<(), Interrupt> + 'a;

/// Why a task ended early.
pub(crate) enum Interrupt {
    /// The job is over.
    Stopped,
    Failed(GridError),
}

/// Stands for some rows that have been searched.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Receipt {
    pub(super) extent: Extent,
    /// The work that progress counts for them.
    pub(super) work: u64,
}

impl Receipt {
    /// The receipt for `rows` rows of a decoded band.
    pub fn for_rows(band: Band<'_>, rows: usize) -> Self {
        let cells = (rows * band.cells.columns) as u64;
        let bytes = cells * band.cells.cell_size() as u64;
        Self {
            extent: Extent {
                cells,
                bytes,
                ..Extent::default()
            },
            work: 0,
        }
    }

    pub fn cells(&self) -> u64 {
        self.extent.cells
    }

    /// The memory that the rows may hold until they are recorded, as mapped pages do.
    pub fn held_bytes(&self) -> usize {
        self.extent.bytes as usize
    }
}

/// How an input is cut up. Tests shrink these, so that small grids have every kind of edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// The least input that one task takes.
    pub task_bytes: usize,
    /// The most input in one task. Rows that need more are gathered in a panel.
    pub task_limit: usize,
    /// The least cells in a panel.
    pub panel_cells: usize,
    /// How near its target a row must end for a chunk of a panel to end there.
    pub slack: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            task_bytes: 2 << 20,
            task_limit: 32 << 20,
            panel_cells: 8 << 20,
            slack: 64 << 10,
        }
    }
}

impl Interrupt {
    /// For a reader whose consumer never stops it.
    pub(super) fn into_error(self) -> GridError {
        match self {
            Self::Failed(error) => error,
            Self::Stopped => EngineError::Cancelled.into(),
        }
    }
}

impl From<Stopped> for Interrupt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<GridError> for Interrupt {
    fn from(error: GridError) -> Self {
        Self::Failed(error)
    }
}
