//! Why a scan has no result.

use super::orders::OrdersError;
use crate::engine::EngineError;
use crate::grid::GridError;
use crate::square::Contradiction;

/// Why a scan has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScanError {
    /// The input is at fault.
    #[error(transparent)]
    Grid(GridError),
    /// The job could not run.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The orders are not a range of positive numbers.
    #[error(transparent)]
    Orders(#[from] OrdersError),
    /// The rules contradict themselves.
    #[error(transparent)]
    Rules(#[from] Contradiction),
}

impl From<GridError> for ScanError {
    fn from(error: GridError) -> Self {
        match error {
            GridError::Engine(error) => Self::Engine(error),
            error => Self::Grid(error),
        }
    }
}
