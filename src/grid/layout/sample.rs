//! The first lines of a text, read only as far as they are asked for.

use super::HEAD_BYTES;
use crate::grid::source::Source;
use crate::grid::text::{Dialect, Separator, find_line_end};
use crate::grid::{GridError, ReadOptions};

/// The most that is read to decide the layout, which bounds the first lines' length.
const HEAD_LIMIT: usize = 1 << 30;
/// The same, for blank lines and comments.
const SKIPPED_LINE_LIMIT: u64 = 1 << 20;

/// A line that is neither blank nor a comment.
#[derive(Clone)]
pub(super) struct Line {
    index: usize,
    pub start: usize,
    /// From 1.
    pub number: u64,
    pub prefix: Vec<u8>,
    /// Whether the line goes on past `prefix`.
    pub is_cut: bool,
    end: Option<usize>,
}

pub(super) struct Lines<'s, 'a> {
    source: &'s mut Source<'a>,
    lines: Vec<Line>,
    /// The start and the number of the line after the last in `lines`, once its end is known.
    next: (usize, u64),
    skipped: u64,
    /// The row count in an Octave file's comments.
    pub commented_rows: Option<u64>,
}

impl<'s, 'a> Lines<'s, 'a> {
    pub fn new(
        source: &'s mut Source<'a>,
        start: usize,
        options: &ReadOptions,
    ) -> Result<Self, GridError> {
        let mut lines = Self {
            source,
            lines: Vec::new(),
            next: (start, 1),
            skipped: 0,
            commented_rows: None,
        };
        for _ in 0..options.skip_rows {
            if lines.bytes(lines.next.0, lines.next.0 + 1)?.is_empty() {
                break;
            }
            let end = lines.find(lines.next.0, find_line_end)?;
            lines.pass(end)?;
        }
        Ok(lines)
    }

    pub fn bytes(&mut self, start: usize, end: usize) -> Result<&[u8], GridError> {
        self.source.peek(start..end)
    }

    /// Where `search` first succeeds from `from` on, or else the end of the input.
    pub fn find(
        &mut self,
        mut from: usize,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize, GridError> {
        let mut step = HEAD_BYTES;
        while from < HEAD_LIMIT {
            let bytes = self.source.peek(from..from + step)?;
            match search(bytes) {
                Some(at) => return Ok(from + at),
                None if bytes.len() < step => return Ok(from + bytes.len()),
                None => (from, step) = (from + step, (2 * step).min(4 << 20)),
            }
        }
        Err(GridError::Limit(format!(
            "the first lines are longer than the limit of {} GiB; if the cells are one flat run, give --width",
            HEAD_LIMIT >> 30
        )))
    }

    /// Moves past the line that ends at `end`.
    fn pass(&mut self, end: usize) -> Result<(), GridError> {
        let length = if self.bytes(end, end + 2)? == b"\r\n" {
            2
        } else {
            self.bytes(end, end + 1)?.len()
        };
        self.next = (end + length, self.next.1 + 1);
        Ok(())
    }

    /// The line with this index, if there are that many.
    pub fn get(&mut self, index: usize) -> Result<Option<Line>, GridError> {
        let dialects = b",;|\t".map(|separator| Dialect::lines(Separator::Byte(separator)));
        while self.lines.len() <= index {
            if self
                .lines
                .last()
                .is_some_and(|last| last.number == self.next.1)
            {
                let end = self.end(self.lines.len() - 1)?;
                self.pass(end)?;
            }
            let (start, number) = self.next;
            let bytes = self.source.peek(start..start + HEAD_BYTES)?;
            if bytes.is_empty() {
                return Ok(None);
            }
            let length = find_line_end(bytes).or((bytes.len() < HEAD_BYTES).then_some(bytes.len()));
            let prefix = &bytes[..length.unwrap_or(HEAD_BYTES)];
            // The separator is not known yet, and a spreadsheet's error starts a row before any of them.
            if dialects
                .iter()
                .any(|dialect| dialect.starts_row(prefix.trim_ascii_start()))
            {
                let end = length.map(|length| start + length);
                self.lines.push(Line {
                    index: self.lines.len(),
                    start,
                    number,
                    prefix: prefix.to_vec(),
                    is_cut: end.is_none(),
                    end,
                });
                continue;
            }
            if let Some(rows) = prefix.strip_prefix(b"# rows: ") {
                self.commented_rows = self
                    .commented_rows
                    .or(String::from_utf8_lossy(rows).trim().parse().ok());
            }
            self.skipped += 1;
            if self.skipped > SKIPPED_LINE_LIMIT {
                return Err(GridError::Limit(format!(
                    "the input starts with over {SKIPPED_LINE_LIMIT} blank or comment lines"
                )));
            }
            let end = length.map_or_else(
                || self.find(start, find_line_end),
                |length| Ok(start + length),
            )?;
            self.pass(end)?;
        }
        Ok(Some(self.lines[index].clone()))
    }

    fn end(&mut self, index: usize) -> Result<usize, GridError> {
        let Line { start, end, .. } = self.lines[index];
        let end = end.map_or_else(|| self.find(start, find_line_end), Ok)?;
        self.lines[index].end = Some(end);
        Ok(end)
    }

    /// All of a line.
    pub fn whole(&mut self, line: &Line) -> Result<&[u8], GridError> {
        let end = self.end(line.index)?;
        self.source.peek(line.start..end)
    }

    /// Whether a line has at most `length` bytes.
    pub fn is_within(&mut self, line: &Line, length: usize) -> Result<bool, GridError> {
        let bytes = self
            .source
            .peek(line.start..line.start + length.min(HEAD_LIMIT) + 1)?;
        Ok(bytes.len() <= length || find_line_end(bytes).is_some())
    }
}
