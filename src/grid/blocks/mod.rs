//! Reads an input of many small grids, such as a listing of squares.

mod json;
mod paragraphs;
mod squares;
mod whole;

pub use squares::{Block, Blocks};
