//! Finds the matches in one band of cells.
//!
//! Each stage only drops windows that cannot match. The [`sieve`] rules out many orders at once, the
//! [`filter`] tests sums modulo 256, and [`exact`] sums take over where the filter drops too little.
//! `Rules::accepts` has the last word on anything that sums alone do not decide.

mod area;
mod bits;
mod exact;
mod filter;
mod hits;
mod query;
mod searcher;
mod sieve;

pub(super) use hits::{Halt, Hits, Sink};
pub(super) use searcher::Searcher;
