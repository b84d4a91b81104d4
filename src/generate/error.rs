//! Why a dump was not written.

use std::io;

use crate::engine::EngineError;
use crate::grid::{CELL_LIMIT, WIDTH_LIMIT};
use crate::scan::ScanError;
use crate::square::ConstructionError;

/// Why a dump was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The request is past a limit or contradicts itself.
    #[error(transparent)]
    Request(#[from] BadDump),
    /// The order has no square to plant.
    #[error(transparent)]
    Order(#[from] ConstructionError),
    /// The scan for squares that chance made failed.
    #[error(transparent)]
    Scan(#[from] ScanError),
    /// Writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The job could not run.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

/// What is wrong with a [`Dump`](super::Dump).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant holds")]
pub enum BadDump {
    #[error(
        "a grid has at least 1 cell, at most {WIDTH_LIMIT} in a row and 2^{} in all",
        CELL_LIMIT.ilog2()
    )]
    Shape,
    #[error("the range of the cells is empty")]
    EmptyRange,
    #[error("at most {most} squares of order {order} fit with a gap between them")]
    Crowded { most: u64, order: u64 },
    #[error("every 1 is a square of order 1, and the range holds nothing else")]
    OnlyOnes,
    #[error("the count cannot be kept exact with this range and seed")]
    Inexact,
}
