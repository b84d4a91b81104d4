//! What a decoder reports. It sees one chunk, so it knows an offset and not a line.

use super::error::{GridError, Problem};

#[derive(Debug)]
pub(super) enum Fault {
    At {
        /// From the start of the chunk.
        offset: usize,
        /// From 0.
        field: Option<usize>,
        problem: Problem,
    },
    Other(GridError),
}

impl Fault {
    pub fn at(offset: usize, field: Option<usize>, problem: Problem) -> Self {
        Self::At {
            offset,
            field,
            problem,
        }
    }
}

impl From<GridError> for Fault {
    fn from(error: GridError) -> Self {
        Self::Other(error)
    }
}
