//! What a search finds, and who takes it.

use crate::bits::ones;
use crate::engine::Stopped;
use crate::grid::{GridError, Interrupt};

/// Up to 64 matches in a line: bit i of `mask` is the window i cells to the right, or below.
#[derive(Clone, Copy, Debug)]
pub(in crate::scan) struct Hits {
    pub row: usize,
    pub column: usize,
    pub order: usize,
    pub mask: u64,
    pub vertical: bool,
}

impl Hits {
    pub fn positions(self) -> impl Iterator<Item = (usize, usize)> {
        ones(self.mask).map(move |step| {
            if self.vertical {
                (self.row + step, self.column)
            } else {
                (self.row, self.column + step)
            }
        })
    }
}

/// Why a search ended early.
pub(in crate::scan) enum Halt {
    Stopped,
    /// The sink holds too much, and wants a smaller band.
    Full,
    Failed(GridError),
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<GridError> for Halt {
    fn from(error: GridError) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Interrupt {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Failed(error) => Self::Failed(error),
            Halt::Stopped | Halt::Full => Self::Stopped,
        }
    }
}

/// Takes hits, in no particular order.
pub(in crate::scan) trait Sink {
    /// Whether to search for this order at all.
    fn wants(&mut self, order: usize) -> Result<bool, Halt>;
    fn take(&mut self, hits: Hits) -> Result<(), Halt>;
}
