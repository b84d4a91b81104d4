//! Decoded cells, kept in the narrowest integer type that their source offers.

mod band;
mod buffer;
mod integer;
mod lookup;
mod pages;
mod transpose;
mod view;

pub(crate) use band::Band;
pub(super) use band::Originals;
pub(crate) use buffer::CellBuffer;
pub(super) use buffer::Spare;
pub use integer::Integer;
pub(crate) use integer::Lane;
pub(super) use integer::{Kind, with_type};
pub(crate) use lookup::{Lookup, LookupBuffers};
pub(crate) use pages::Pages;
#[cfg(any(feature = "arrow", feature = "parquet"))]
pub(super) use pages::can_spare;
pub(crate) use view::Cells;
