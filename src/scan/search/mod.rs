//! Finds the matches in one band of cells.
//!
//! Each stage only drops windows that cannot match. The [`bounds`] and the [`sieve`] rule out many orders
//! at once, the [`filter`] tests sums modulo 256, and [`exact`] sums take over where the filter drops too
//! little. The [`stricter`] tests then settle what sums alone do not.

mod area;
mod bits;
mod bounds;
mod candidates;
mod columns;
mod exact;
mod filter;
mod hits;
mod pace;
mod plane;
mod query;
mod searcher;
mod sieve;
mod stricter;
mod sums;
mod tables;

pub(super) use hits::{Halt, Hits, Sink};
pub(super) use pace::Pace;
pub(super) use searcher::{Context, Searcher, suits_residues};
