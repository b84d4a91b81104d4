//! Parquet. The `parquet` crate reads the footer and decompresses the pages.
//!
//! Its decoders make every value 4 or 8 bytes wide, which takes longer than the search does. So the
//! usual page of a grid, with indices into a small dictionary, is decoded by `indexed` into bytes. All
//! others go through the crate, in `general`.

mod dictionary;
mod file;
mod general;
mod hybrid;
mod indexed;
mod pages;
mod schema;

pub(super) use file::open;
