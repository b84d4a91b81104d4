//! Decodes text. The vector reader takes every block that it can vouch for; the strict reader takes
//! the rest, is the reference for both, and reports the faults.

mod block;
mod boundaries;
mod dialect;
mod fields;
mod lines;
mod number;
mod plain;
mod reading;
mod scientific;
mod state;
mod strict;
#[cfg(test)]
mod tests;
mod vector;

pub(super) use dialect::{Dialect, FENCE, Rows};
pub(super) use lines::{count_lines, find_line_end};
pub(super) use lines::{is_line_end, is_rule};
pub(super) use state::{Drift, State};
pub(super) use strict::TextReader;
