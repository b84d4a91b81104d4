//! Decodes a *slab*: binary cells that a format has taken out of its tiles or its columns.

use fearless_simd::Level;

use crate::grid::binary::{self, Encoding};
use crate::grid::cells::CellBuffer;
use crate::grid::error::{GridError, Invalid, Problem};
use crate::grid::fault::Fault;
use crate::grid::spelling::BadCell;

pub(super) enum SlabFault {
    /// Only the format knows where in the grid the cell with this index lies.
    Cell {
        index: usize,
        bad: BadCell,
    },
    Other(GridError),
}

/// Appends the cells. One that equals a marker is missing.
pub(super) fn decode(
    level: Level,
    encoding: &Encoding,
    bytes: &[u8],
    out: &mut CellBuffer,
) -> Result<(), SlabFault> {
    let first = out.len();
    binary::decode(level, encoding, bytes, 0..bytes.len(), out).map_err(|fault| match fault {
        Fault::At {
            offset,
            problem: Problem::Cell(bad),
            ..
        } => SlabFault::Cell {
            index: offset / encoding.dtype.size,
            bad,
        },
        Fault::At { problem, .. } => problem.on_line(1).into(),
        Fault::Other(error) => error.into(),
    })?;
    for marker in encoding.nodata.integers() {
        out.blank_out(level, first, marker)?;
    }
    Ok(())
}

impl SlabFault {
    pub fn locate(self, place: impl FnOnce(usize, BadCell) -> Invalid) -> GridError {
        match self {
            Self::Cell { index, bad } => place(index, bad).into(),
            Self::Other(error) => error,
        }
    }
}

impl From<GridError> for SlabFault {
    fn from(error: GridError) -> Self {
        Self::Other(error)
    }
}
