//! What a format is given to recognise an input by.

use std::ops::Range;

use crate::grid::binary::Encoding;
use crate::grid::bytes::Bytes;
use crate::grid::dtype::Dtype;
use crate::grid::error::{GridError, Limit};
use crate::grid::layout::Layout;
use crate::grid::limits::FIRST_LINES_LIMIT;
use crate::grid::missing::NoData;
use crate::grid::options::{ReadOptions, Separator};
use crate::grid::shape::Shape;
use crate::grid::text::{Dialect, Rows, count_lines, find_line_end, is_line_end};

/// How much of an input shows its format, and how much of a line is split into fields.
pub(in crate::grid) const HEAD_BYTES: usize = 4096;
/// A pipe that stalls after this many lines has shown its format too.
const HEAD_LINES: u64 = 16;
/// The most that a search reads on by at a time.
const LARGEST_STEP: usize = 4 << 20;
/// How many bytes of long doubles are examined for their format.
const LONG_DOUBLE_SAMPLE: usize = 1 << 20;

pub(in crate::grid) struct Probe<'p, 'a> {
    pub bytes: &'p mut Bytes<'a>,
    pub options: &'p ReadOptions,
    /// Where the text starts, after a byte order mark and any lines to skip.
    pub start: usize,
    /// The number of the line that starts there.
    pub line: u64,
}

impl<'p, 'a> Probe<'p, 'a> {
    pub fn new(bytes: &'p mut Bytes<'a>, options: &'p ReadOptions) -> Self {
        Self {
            bytes,
            options,
            start: 0,
            line: 1,
        }
    }

    /// The start of the text.
    pub fn head(&mut self) -> Result<&[u8], GridError> {
        self.peek(self.start..self.start + HEAD_BYTES)
    }

    /// The bytes of `range` that exist, or their first lines if a pipe stalls.
    pub fn peek(&mut self, range: Range<usize>) -> Result<&[u8], GridError> {
        self.bytes
            .peek_until(range, |bytes| count_lines(bytes, bytes.len()) >= HEAD_LINES)
    }

    /// Where `search` first succeeds from `from` on, or else the end of the input.
    pub fn find(
        &mut self,
        from: usize,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize, GridError> {
        let found = self.find_within(from..FIRST_LINES_LIMIT, search)?;
        Ok(found.ok_or(Limit::FirstLines)?)
    }

    /// As [`Self::find`], but gives up at the end of `range`.
    pub fn find_within(
        &mut self,
        range: Range<usize>,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<usize>, GridError> {
        let mut from = range.start;
        let mut step = HEAD_BYTES;
        while from < range.end {
            let until = range.end.min(from + step);
            let bytes = self
                .bytes
                .peek_until(from..until, |bytes| search(bytes).is_some())?;
            match search(bytes) {
                Some(at) => return Ok(Some(from + at)),
                None if from + bytes.len() < until => return Ok(Some(from + bytes.len())),
                None => from = until,
            }
            step = (2 * step).min(LARGEST_STEP);
        }
        Ok(None)
    }

    /// Where the line after the one that ends at `end` starts.
    pub fn line_after(&mut self, end: usize) -> Result<usize, GridError> {
        let line_end = self
            .bytes
            .peek_until(end..end + 2, |bytes| bytes == b"\n")?;
        Ok(end
            + if line_end == b"\r\n" {
                2
            } else {
                line_end.len().min(1)
            })
    }

    pub fn skip_lines(&mut self, count: usize) -> Result<(), GridError> {
        for _ in 0..count {
            let end = self.find(self.start, find_line_end)?;
            self.start = self.line_after(end)?;
            if self.start == end {
                break;
            }
            self.line += 1;
        }
        Ok(())
    }

    /// Makes the input text with one-byte separators, and returns what its byte order mark said.
    pub fn decode_text(&mut self) -> Result<Option<&'static str>, GridError> {
        let (encoding, start) = self.bytes.decode_text()?;
        self.start = start;
        let is_boxed = |line: &&[u8]| {
            let borders = ["│", "┃", "║", "┌", "┏", "╔", "╒", "╭"];
            borders
                .iter()
                .any(|border| line.trim_ascii_start().starts_with(border.as_bytes()))
        };
        let head = self.head()?;
        if !head.is_ascii()
            && head
                .split(|&byte| is_line_end(byte))
                .any(|line| is_boxed(&line))
        {
            self.bytes.flatten_boxes()?;
        }
        Ok(encoding)
    }

    /// A dialect with the markers of the file's `nodata`, and those of the options.
    pub fn dialect(&self, separator: Separator, rows: Rows, nodata: NoData) -> Dialect {
        Dialect::new(separator, rows, nodata.and(self.nodata()))
    }

    /// Cells of text that follow a header of `header_bytes`, and wrap anywhere.
    pub fn wrapped_layout(
        &mut self,
        shape: Shape,
        nodata: NoData,
        header_bytes: usize,
    ) -> Result<Layout, GridError> {
        let separator = self.options.separator.unwrap_or(Separator::Blanks);
        let dialect = self.dialect(separator, Rows::Lines, nodata).flattened();
        let header_lines = count_lines(self.head()?, header_bytes) + 1;
        Ok(Layout::text(
            shape,
            dialect,
            self.start + header_bytes,
            self.line + header_lines,
        ))
    }

    /// Binary cells from the offset `start`.
    pub fn binary_layout(
        &mut self,
        shape: Shape,
        dtype: Dtype,
        start: usize,
    ) -> Result<Layout, GridError> {
        let nodata = self.nodata();
        let sample = if dtype.size > 8 {
            LONG_DOUBLE_SAMPLE
        } else {
            0
        };
        let first_cells = self.bytes.peek(start..start + sample)?;
        Ok(Layout::binary(
            shape,
            Encoding::new(dtype, &nodata, first_cells),
            start,
        ))
    }

    pub fn nodata(&self) -> NoData {
        self.options.nodata.clone().unwrap_or_default()
    }
}
