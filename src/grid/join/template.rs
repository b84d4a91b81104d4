//! Detects the layout of parts of delimited text once, from the start of them all.
//!
//! One part may be too short to show it: a lone header, or three rows that count up by chance. And a row
//! of missing cells at the top of a later part lies inside the grid, where it must not be skipped.

use std::io::{self, Read};

use fearless_simd::Level;

use super::part::Part;
use crate::grid::bytes::Bytes;
use crate::grid::cells::CellBuffer;
use crate::grid::content::Content;
use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats;
use crate::grid::layout::Layout;
use crate::grid::options::ReadOptions;
use crate::grid::text::{Dialect, State, TextReader, count_lines, find_line_end, is_line_end};

pub(super) struct Template {
    pub layout: Layout,
    /// The titles and the header, which any part may repeat, without their last line end.
    header: Vec<u8>,
}

impl Template {
    /// `None` unless the parts start as lines of cells, with no shape of their own.
    pub fn detect(parts: &[Part], options: &ReadOptions) -> Result<Option<Self>, GridError> {
        let mut bytes = Bytes::stream(Concatenation {
            parts: parts.iter(),
            options,
            text: None,
            first_line: None,
            owes_line_end: false,
        });
        let layout = match formats::detect(&mut bytes, options) {
            Ok(layout) => layout,
            // A question about the first lines is one about the first part that has any.
            Err(error) if error.is_question() => {
                let first = parts.iter().find(|part| open_text(part, options).is_some());
                return Err(first.unwrap_or(&parts[0]).blame(error));
            }
            Err(_) => return Ok(None),
        };
        let is_lines =
            |dialect: &&Dialect| dialect.has_row_per_line() && layout.shape.rows.is_none();
        let Some(dialect) = layout.dialect().filter(is_lines) else {
            return Ok(None);
        };
        let above = bytes.peek(0..layout.start)?;
        let is_void = |line: &[u8]| line.trim_ascii().is_empty() || dialect.is_bare(line);
        let void_lines = above
            .rsplit(|&byte| is_line_end(byte))
            .take_while(|line| is_void(line));
        let void_bytes: usize = void_lines.map(|line| line.len() + 1).sum();
        let header = above[..above.len().saturating_sub(void_bytes)].to_vec();
        Ok(Some(Self { layout, header }))
    }

    /// The layout of a part, if its first row reads as the template's rows do.
    pub fn apply(
        &self,
        bytes: &mut Bytes<'_>,
        options: &ReadOptions,
        level: Level,
    ) -> Result<Option<Layout>, GridError> {
        let Some(dialect) = self.layout.dialect() else {
            return Ok(None);
        };
        let probe = &mut Probe::new(bytes, options);
        probe.decode_text()?;
        let mut layout = self.layout.clone();
        layout.start = probe.start;
        layout.shape.detected.skipped_lines = 0;
        let header_end = probe.start + self.header.len();
        let top = probe.bytes.peek(probe.start..header_end + 1)?;
        let rest = top
            .strip_prefix(&self.header[..])
            .filter(|_| !self.header.is_empty());
        if rest.is_some_and(|rest| rest.iter().copied().all(is_line_end)) {
            layout.start = probe.line_after(header_end)?;
            layout.shape.detected.skipped_lines = count_lines(&self.header, self.header.len()) + 1;
        }

        let mut start = layout.start;
        let row = loop {
            let end = probe.find(start, find_line_end)?;
            let next = probe.line_after(end)?;
            if dialect.starts_row(probe.bytes.peek(start..end)?) {
                break probe.bytes.peek(start..end)?;
            }
            if next == end {
                return Err(Invalid::Empty.into());
            }
            start = next;
        };
        let mut reader = TextReader::new(dialect, layout.shape.width, State::default());
        let decoded = reader.read(
            Some(level),
            row,
            true,
            usize::MAX,
            &mut CellBuffer::default(),
        );
        Ok(decoded.is_ok().then_some(layout))
    }
}

/// A part's text and where it starts, unless it is empty, is no text, or cannot be read.
fn open_text(part: &Part, options: &ReadOptions) -> Option<(Bytes<'static>, usize)> {
    let content = Content::Bytes((part.open)().ok()?);
    let Content::Bytes(mut bytes) = formats::unpack(content, options).ok()? else {
        return None;
    };
    let probe = &mut Probe::new(&mut bytes, options);
    probe.decode_text().ok()?;
    let start = probe.start;
    let head = probe.head().ok()?;
    let is_text = !head.is_empty() && !formats::is_binary(head);
    is_text.then_some((bytes, start))
}

/// The parts of text, one after another, without a first line that comes again.
struct Concatenation<'a> {
    parts: std::slice::Iter<'a, Part>,
    options: &'a ReadOptions,
    /// The part that is being read, and how far.
    text: Option<(Bytes<'static>, usize)>,
    first_line: Option<Vec<u8>>,
    /// Whether the last byte so far was not a line end.
    owes_line_end: bool,
}

impl Concatenation<'_> {
    /// Opens the next part that is text, and passes its first line if that is a repeat.
    fn open_next(&mut self) -> Result<bool, GridError> {
        let Some((mut bytes, mut start)) =
            self.parts.find_map(|part| open_text(part, self.options))
        else {
            return Ok(false);
        };
        let probe = &mut Probe::new(&mut bytes, self.options);
        let end = probe.find(start, find_line_end)?;
        let line = probe.bytes.peek(start..end)?;
        match &self.first_line {
            None => self.first_line = Some(line.to_vec()),
            Some(first_line) if first_line == line => start = probe.line_after(end)?,
            Some(_) => {}
        }
        self.text = Some((bytes, start));
        Ok(true)
    }
}

impl Read for Concatenation<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some((bytes, at)) = &mut self.text {
                // A fault ends the sample here. The scan reports it when it gets to this part.
                let mut text = bytes.peek(*at..*at + buffer.len()).unwrap_or_default();
                if let Some(&last) = text.last() {
                    self.owes_line_end = !is_line_end(last);
                    *at += text.len();
                    return text.read(buffer);
                }
            }
            if std::mem::take(&mut self.owes_line_end) {
                return b"\n".as_slice().read(buffer);
            }
            if buffer.is_empty() || !self.open_next().unwrap_or(false) {
                return Ok(0);
            }
        }
    }
}
