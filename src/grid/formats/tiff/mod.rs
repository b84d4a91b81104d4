//! TIFF, BigTIFF and GeoTIFF, with one band. Each page is a grid.
//!
//! The `tiff` crate reads the tags. Its decoder is not used, because it needs a whole strip in memory,
//! inverts some grey images, and cannot be shared between threads.

mod chunk;
mod page;
mod predictor;
mod tags;

pub(super) use tags::open;
