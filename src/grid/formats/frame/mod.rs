//! What Parquet and Arrow share: named columns, stored in groups of rows.
//!
//! A format describes its columns and reads their values. `choice` decides which of them are the
//! grid, and `segments` turns those into rows.

mod choice;
mod segments;
mod values;

pub(super) use choice::{Column, Holds, open};
pub(super) use values::{Frame, Group, GroupReader, Values, push_decimal};
