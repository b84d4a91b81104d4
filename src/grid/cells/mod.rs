//! Decoded cells, kept in the narrowest integer type that their source offers.

mod band;
mod buffer;
mod integer;
mod pages;
mod view;

pub(crate) use band::Band;
pub(crate) use buffer::CellBuffer;
pub(super) use buffer::Spare;
pub use integer::Integer;
pub(crate) use integer::Lane;
pub(super) use integer::{Kind, with_type};
pub(crate) use pages::Pages;
pub(crate) use view::Cells;
