//! Decodes text. The vector reader takes every block that it can vouch for; the strict reader takes
//! the rest, is the reference for both, and reports the faults.

mod block;
mod boundaries;
mod bytes;
mod dialect;
mod exact;
mod fields;
mod labels;
mod lines;
mod mask;
mod numbers;
mod pack;
mod parse;
mod plain;
mod reader;
mod reading;
mod residues;
mod rows;
mod scientific;
mod single_digits;
mod state;
mod strict;
mod style;
#[cfg(test)]
mod tests;
mod tokens;
mod vector;
mod wrapping;

pub(super) use dialect::{Dialect, FENCE, Rows};
pub(super) use lines::{count_lines, find_line_end};
pub(super) use lines::{is_line_end, is_rule};
pub(super) use reader::TextReader;
pub(super) use state::{Drift, State};
pub(super) use wrapping::{Bookmark, Wrapping};
