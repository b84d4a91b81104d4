//! Why an enumeration has no result.

use std::ops::RangeInclusive;

use super::{MAX_NUMBERS, MAX_ORDER};
use crate::engine::EngineError;
use crate::grid::BadCell;

/// Why an enumeration has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EnumerateError {
    /// The request is malformed or contradicts itself.
    #[error(transparent)]
    Request(#[from] BadRequest),
    /// A sample of the tree puts the job, or this shard of it, at this many years.
    #[error("a sample of the search tree puts this job at about {0:.0e} years here")]
    Hopeless(f64),
    /// Random attempts visited this many nodes and found no further square, which proves nothing.
    #[error("no further square turned up in {0} steps of random search, though one may exist")]
    NoneFound(u64),
    /// The job could not run.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

/// What is wrong with a request. A `cell` is a row and a column, from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant holds")]
pub enum BadRequest {
    #[error("the order must be from 1 to {MAX_ORDER}, not {0}")]
    Order(usize),
    #[error("the numbers repeat {0}")]
    RepeatedNumber(i64),
    #[error("there are {count} numbers, and order {order} takes from {} to {MAX_NUMBERS}", order * order)]
    NumberCount { count: usize, order: usize },
    #[error("more numbers than the {cells} cells need a sum")]
    SumNeeded { cells: usize },
    #[error("the sum {sum} contradicts the numbers, which add to {total} over {order} rows")]
    Sum {
        sum: i128,
        total: i128,
        order: usize,
    },
    #[error("a rotation moves the given cells, so their completions have no unique form")]
    UniqueWithGiven,
    #[error("the series method does not serve this request")]
    Method,
    #[error("the given square has {rows} rows, and order {order} needs {order}")]
    GivenRows { rows: usize, order: usize },
    #[error(
        "row {row} (from 0) of the given square has {cells} cells, and order {order} needs {order}"
    )]
    GivenRow {
        row: usize,
        cells: usize,
        order: usize,
    },
    #[error("{}: {bad}", given_cell(cell))]
    GivenText { cell: (usize, usize), bad: BadCell },
    #[error(
        "{}: {value} is not among the numbers, which run from {} to {}{}",
        given_cell(cell),
        numbers.start(),
        numbers.end(),
        if *value == 0 { "; write . for an open cell" } else { "" }
    )]
    GivenOutside {
        cell: (usize, usize),
        value: i64,
        numbers: RangeInclusive<i64>,
    },
    #[error("{}: {value} is repeated from row {}, column {}", given_cell(cell), first.0, first.1)]
    GivenRepeated {
        cell: (usize, usize),
        value: i64,
        first: (usize, usize),
    },
}

fn given_cell((row, column): &(usize, usize)) -> String {
    format!("the given cell at row {row}, column {column} (from 0)")
}
