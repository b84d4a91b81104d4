//! What a scan of many grids tells its caller.

use std::ops::ControlFlow;

use super::batch::Batch;
use super::summary::Summary;
use crate::grid::{GridError, GridName};

/// What [`Scan::each`](super::Scan::each) has to tell, in the order of the grids.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Some matches of a listing.
    Matches(GridName<'a>, &'a Batch),
    /// A grid is finished.
    Done {
        /// Which.
        name: GridName<'a>,
        /// What it came to.
        summary: &'a Summary,
        /// 1, or how many boards from this one on have this same summary, with no match in it.
        grids: u64,
    },
    /// A grid, or a file of them, cannot be read. The scan goes on with the next.
    Failed(GridName<'a>, GridError),
    /// The next event may be a while, so this is the time to flush what has been written.
    Pause,
}

/// An event about one entry, before it is named.
pub(super) enum Report {
    Matches {
        board: Option<u64>,
        batch: Batch,
    },
    Done {
        board: Option<u64>,
        summary: Box<Summary>,
        grids: u64,
    },
    Failed(GridError),
    Pause,
}

pub(super) type OnReport<'a> = dyn FnMut(Report) -> ControlFlow<()> + Send + 'a;

/// Why the fold ended before the grid did.
pub(super) enum Early {
    Asked,
    Failed(GridError),
}

impl Report {
    pub fn send(self, on_report: &mut OnReport<'_>) -> Result<(), Early> {
        on_report(self).continue_value().ok_or(Early::Asked)
    }

    /// About how much of the heap it holds.
    pub fn size_in_bytes(&self) -> usize {
        match self {
            Self::Matches { batch, .. } => batch.size_in_bytes(),
            _ => size_of::<Summary>(),
        }
    }
}

impl From<GridError> for Early {
    fn from(error: GridError) -> Self {
        Self::Failed(error)
    }
}
