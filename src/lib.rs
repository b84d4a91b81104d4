//! Finds magic squares in huge grids, and counts every magic square of an order.

pub mod engine;
pub mod square;

pub use engine::{Engine, Shard, SimdLevel};
pub use square::{Class, Rules, Square, Values};
