//! Finds magic squares in huge grids, and counts every magic square of an order.

pub mod engine;
pub mod enumerate;
pub mod generate;
pub mod grid;
mod random;
pub mod scan;
pub mod square;
#[cfg(test)]
mod testing;

pub use engine::{Engine, Shard, SimdLevel};
pub use enumerate::Enumerate;
pub use grid::{Dtype, GridError, Input, ReadOptions};
pub use scan::Scan;
pub use square::{Class, Rules, Square, Values};
