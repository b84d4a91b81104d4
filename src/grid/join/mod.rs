//! Reads several inputs as the rows of one grid.

mod part;
mod segments;
mod template;

pub(super) use part::Part;
pub(super) use segments::{Several, join};
