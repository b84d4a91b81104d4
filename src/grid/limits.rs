//! The stated limits on input. docs/formats.md lists them, and tests/formats/limits.rs holds both sides.

/// Cells in a row, and in a grid.
pub(crate) const WIDTH_LIMIT: u64 = 1 << 31;
pub(crate) const CELL_LIMIT: u64 = 1 << 56;
/// Bytes in a field, with any blanks after it.
pub(super) const FIELD_LIMIT: usize = 32 << 10;
/// Bytes that are read to decide the layout, which bounds the length of the first lines.
pub(super) const FIRST_LINES_LIMIT: usize = 1 << 30;
/// Lines above the data that are neither blank nor comments.
pub(super) const TITLE_LINE_LIMIT: usize = 10_000;
/// Blank lines and comments above the data.
pub(super) const BLANK_LINE_LIMIT: u64 = 1 << 20;
/// Bytes without the end of a row or a field, which bounds memory on endless input.
pub(super) const OVERRUN_LIMIT: usize = 64 << 20;
/// By how many fields a row of bare separators may miss the width. Without a bound, a few bytes
/// could stand for any number of cells.
pub(super) const BARE_ROW_SLACK: usize = 64;
/// Bytes in a `.npy` header. NumPy itself refuses over 10,000.
pub(super) const NPY_HEADER_LIMIT: usize = 1 << 16;
/// Memory for the dictionary of an xz stream: twice what `xz -9` needs.
#[cfg(feature = "xz")]
pub(super) const XZ_MEMORY_LIMIT: u64 = 130 << 20;
/// Archives inside one another. One can be made to hold itself.
pub(super) const ARCHIVE_DEPTH_LIMIT: usize = 3;
/// Cells between the first of a sheet and its last that is filled.
pub(super) const SHEET_CELL_LIMIT: u64 = 1 << 28;
/// Bytes of text in one square that is checked: room for the largest constructed square.
pub(super) const SQUARE_TEXT_LIMIT: u64 = 5 << 30;
