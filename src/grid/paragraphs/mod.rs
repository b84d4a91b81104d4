//! Cuts a text into *paragraphs*, which hold one grid each.

mod cutter;
mod json;

pub(super) use cutter::{Paragraph, Paragraphs};
