//! Turns an input into tasks. The three ways share the kernels and give the same results.

pub(super) mod bands;
pub(super) mod panels;
pub(super) mod tiles;

use super::collector::Early;
use crate::engine::EngineError;

/// Why a drive ended before its input did, if it did.
pub(super) type Outcome = Result<Option<Early>, EngineError>;
