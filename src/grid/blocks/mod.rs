//! Reads inputs of many small square grids, such as a listing.
//!
//! `parcels` cuts the inputs into work that any thread can do, and `decoder` does it. `Blocks` runs the
//! two on one thread, and `map_blocks` on all.

mod batch;
mod decoder;
mod parallel;
mod parcels;
mod serial;

pub use batch::{Block, BlockBatch};
pub use parallel::{BlockEvent, map_blocks};
pub use serial::Blocks;
