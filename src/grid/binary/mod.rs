//! Decodes binary cells that cannot be scanned in place.

mod batch;
mod cell;
mod decode;
#[cfg(test)]
mod tests;

pub(super) use cell::Encoding;
pub(super) use decode::decode;
