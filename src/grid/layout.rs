//! The description of a file whose cells follow one another, as text or as binary.

use std::ops::Range;

use super::binary::Encoding;
use super::dtype::Dtype;
use super::error::{GridError, Invalid};
use super::missing::NoData;
use super::options::Separator;
use super::shape::Shape;
use super::text::Dialect;

/// DOS programs end a text with Ctrl-Z.
pub(super) const END_OF_TEXT: u8 = 0x1a;

#[derive(Clone)]
pub(super) struct Layout {
    pub shape: Shape,
    pub body: Body,
    /// The offset of the first row.
    pub start: usize,
    /// About how many bytes a row takes, if any row can be found without reading those before it.
    pub row_bytes: Option<usize>,
    /// A byte that may end the input, and is then no part of the grid.
    pub end_mark: Option<u8>,
}

#[derive(Clone)]
pub(super) enum Body {
    Text(Dialect),
    Binary(Encoding),
}

impl Layout {
    /// Text from the offset `start`, which is on line `line`.
    pub fn text(mut shape: Shape, dialect: Dialect, start: usize, line: u64) -> Self {
        shape.detected.skipped_lines = line - 1;
        shape.detected.label_columns = dialect.labels - usize::from(dialect.has_border);
        shape.detected.separator = match dialect.separator {
            Separator::Blanks => Some(' '),
            separator => separator.byte().map(char::from),
        };
        Self {
            shape,
            body: Body::Text(dialect),
            start,
            row_bytes: None,
            end_mark: Some(END_OF_TEXT),
        }
    }

    /// Binary cells from the offset `start`.
    pub fn binary(mut shape: Shape, encoding: Encoding, start: usize) -> Self {
        shape.detected.dtype = Some(encoding.dtype.to_string());
        Self {
            row_bytes: Some(encoding.dtype.size * shape.width),
            shape,
            body: Body::Binary(encoding),
            start,
            end_mark: None,
        }
    }

    pub fn dialect(&self) -> Option<&Dialect> {
        match &self.body {
            Body::Text(dialect) => Some(dialect),
            Body::Binary(_) => None,
        }
    }

    pub fn dtype(&self) -> Option<Dtype> {
        match &self.body {
            Body::Text(_) => None,
            Body::Binary(encoding) => Some(encoding.dtype),
        }
    }

    pub fn nodata(&self) -> &NoData {
        match &self.body {
            Body::Text(dialect) => &dialect.nodata,
            Body::Binary(encoding) => &encoding.nodata,
        }
    }

    /// The last bytes of the input, which start at `offset`, without the end mark.
    pub fn trim<'a>(&self, bytes: &'a [u8], offset: usize) -> &'a [u8] {
        let Some((&last, before)) = bytes.split_last() else {
            return bytes;
        };
        // A binary cell can look like the mark, so there it must lie just past the last row.
        let is_past_cells = self.dtype().is_none_or(|dtype| {
            let cells = self.shape.rows.unwrap_or(0) * self.shape.width as u64;
            (offset + before.len()) as u64 == self.start as u64 + cells * dtype.size as u64
        });
        if self.end_mark == Some(last) && is_past_cells {
            before
        } else {
            bytes
        }
    }

    /// The first offset in `range` at which a row may start. The range lies past the first row's start.
    pub fn boundary(&self, input: &[u8], range: Range<usize>) -> Option<usize> {
        let boundary = match &self.body {
            Body::Text(dialect) => dialect.next_boundary(input, range.start - 1..range.end)?,
            Body::Binary(Encoding { dtype, .. }) => {
                let row_bytes = dtype.size * self.shape.width;
                self.start + (range.start - self.start).next_multiple_of(row_bytes)
            }
        };
        range.contains(&boundary).then_some(boundary)
    }

    /// The first offset from `from` on at which a shard may start: that of a row, or of a board in a stack.
    pub fn shard_boundary(&self, input: &[u8], from: usize) -> Option<usize> {
        match self.board_bytes() {
            Some(board) => Some(self.start + (from - self.start).next_multiple_of(board)),
            None => self.boundary(input, from..input.len()),
        }
    }

    /// Notes that the first board to be read is the one at this offset.
    pub fn skip_boards_before(&mut self, offset: usize) {
        if let (Some(board), Some(stack)) = (self.board_bytes(), &mut self.shape.stack) {
            stack.first = ((offset - self.start) / board) as u64;
        }
    }

    fn board_bytes(&self) -> Option<usize> {
        Some(self.shape.stack?.rows * self.row_bytes?)
    }

    /// Holds the whole body against the shape. Its `size` is in cells for text, and in bytes otherwise.
    pub fn check_size(&self, size: u64) -> Result<(), GridError> {
        let width = self.shape.width as u64;
        let (unit, row) = match &self.body {
            Body::Binary(Encoding { dtype, .. }) => ("bytes", width * dtype.size as u64),
            Body::Text(_) => ("cells", width),
        };
        let has_rows = self.dialect().is_some_and(|dialect| !dialect.flat);
        let invalid = match self.shape.rows {
            Some(rows) if size > rows * row => self.surplus(),
            Some(rows) if size < rows * row && has_rows => Invalid::CutShort {
                promised: rows,
                found: size / row,
                unit: "rows",
            },
            Some(rows) if size < rows * row => Invalid::CutShort {
                promised: rows * row,
                found: size,
                unit,
            },
            _ if size == 0 => Invalid::Empty,
            _ if !size.is_multiple_of(row) => Invalid::PartialRow {
                found: size,
                row,
                unit,
            },
            _ => return Ok(()),
        };
        Err(invalid.into())
    }

    /// The error for more rows than the header promises.
    pub fn surplus(&self) -> Invalid {
        let shape = &self.shape;
        let (rows, columns) = shape.orient(shape.rows.unwrap_or(0), shape.width as u64);
        Invalid::Surplus { rows, columns }
    }
}
