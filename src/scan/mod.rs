//! Cells to matches: counts or lists the magic squares inside a grid.
//!
//! The `schedule` deals the grids of a batch out to the threads. For each grid, the `driver` takes bands
//! from its source, a `worker` runs the `search` on each, and a `fold` adds up the findings in order.

mod batch;
mod boards;
mod collector;
mod counter;
mod density;
mod driver;
mod error;
mod event;
mod finding;
mod fold;
mod limit;
mod listing;
mod orders;
mod plan;
mod question;
mod resort;
mod scanner;
mod schedule;
mod search;
mod sizes;
mod summary;
mod task;
#[cfg(test)]
mod tests;
mod tiles;
mod worker;

pub use batch::{Batch, Detail, Match};
pub use density::Density;
pub use error::ScanError;
pub use event::Event;
pub use orders::{Orders, OrdersError};
pub use plan::Goal;
pub use scanner::Scan;
pub use summary::{Position, Summary};
