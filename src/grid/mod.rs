//! Bytes to rows: where a grid comes from, how it is laid out, and how its cells are decoded.
//!
//! `source → layout → chunks → decoder → cells`. Nothing here knows what a magic square is.

mod binary;
mod blocks;
mod buffer;
mod cells;
mod chunks;
mod decoder;
mod dtype;
mod error;
mod input;
mod layout;
mod reader;
mod source;
mod stitch;
mod text;

pub use blocks::{Block, Blocks};
pub(crate) use buffer::{CellBuffer, Pages};
pub use cells::Integer;
pub(crate) use cells::{Grid, Kind, Lane};
pub(crate) use chunks::{Chunk, Cutting};
pub(crate) use decoder::Decoder;
pub use dtype::Dtype;
pub use error::GridError;
pub(crate) use input::Opened;
pub use input::{Input, Labels, NoData, ReadOptions};
pub use layout::Detected;
pub(crate) use layout::{CELL_LIMIT, LEAST_RUN, WIDTH_LIMIT};
pub(crate) use reader::{Extent, Reader, View};
pub(crate) use stitch::{Loose, Stitcher};

/// Reads one cell as a grid spells it: an integer, or `None` for a missing one. The error is a message.
pub(crate) fn parse_cell(text: &str) -> Result<Option<i64>, String> {
    text::parse_cell(text.as_bytes(), false).map_err(|flaw| flaw.describe(text.as_bytes()))
}
