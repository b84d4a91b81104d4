//! Cells to matches: counts or lists the magic squares inside a grid.
//!
//! The `driver` takes bands from the grid's source, a `worker` runs the `search` on each, and the
//! `collector` folds the findings in order.

mod batch;
mod collector;
mod density;
mod driver;
mod error;
mod orders;
mod plan;
mod resort;
mod scanner;
mod search;
mod sizes;
mod summary;
#[cfg(test)]
mod tests;
mod tiles;
mod worker;

pub use batch::{Batch, Detail, Match};
pub use density::Density;
pub use error::ScanError;
pub use orders::{Orders, OrdersError};
pub use scanner::Scan;
pub use summary::{Position, Summary};
