//! The source for any file that a `Layout` describes: cuts it into chunks, and decodes those.

mod chunk;
mod chunks;
mod cutter;
mod decoder;
mod gather;
mod ledger;
mod replay;
mod source;
mod stitch;

pub(super) use source::Encoded;
