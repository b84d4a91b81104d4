//! Inputs to cells. Nothing here knows what a magic square is.
//!
//! An [`Input`] opens into a grid, and a grid is a `Source` of bands of cells. For a file:
//!
//! | Step | Module |
//! |---|---|
//! | Map or stream it, and decompress it | `bytes` |
//! | Recognise the format, and describe it as a `Layout` | `formats`, with `detect` for delimited text |
//! | Cut it into chunks that decode independently | `encoded` |
//! | Decode a chunk | `text` or `binary` |

mod binary;
mod blocks;
mod bytes;
mod cells;
mod detect;
mod dtype;
mod encoded;
mod error;
mod extent;
mod fault;
mod formats;
mod input;
mod layout;
mod limits;
mod missing;
mod options;
mod panel;
mod shape;
mod source;
mod spelling;
mod text;

pub use blocks::{Block, Blocks};
pub use cells::Integer;
pub(crate) use cells::{Band, CellBuffer, Cells, Lane, Pages};
pub(crate) use detect::{LEAST_RUN, may_be_numbering};
pub use dtype::Dtype;
pub use error::{Doubt, GridError, Invalid, Limit, Problem, ReadOption};
pub(crate) use extent::Totals;
pub use input::Input;
pub(crate) use limits::{CELL_LIMIT, WIDTH_LIMIT};
pub use missing::NoData;
pub(crate) use missing::parse_cell;
pub use options::{Labels, ReadOptions, Separator};
pub use shape::Detected;
pub(crate) use shape::Shape;
pub(crate) use source::{Bands, Interrupt, Receipt, Request, Sizes, Source, Task};
pub use spelling::{BadCell, Flaw};
