//! The first lines of a text, read only as far as it takes to decide their layout.

use super::probe::{HEAD_BYTES, Probe};
use super::runs::Run;
use super::token::{Token, words};
use crate::grid::error::{GridError, Limit};
use crate::grid::layout::END_OF_TEXT;
use crate::grid::limits::{BLANK_LINE_LIMIT, FIRST_LINES_LIMIT, TITLE_LINE_LIMIT};
use crate::grid::missing::NoData;
use crate::grid::options::Separator;
use crate::grid::text::{Dialect, Rows, find_line_end, is_line_end};

/// The sample ends after this many lines that look like rows.
pub(super) const MOST_ROWS: usize = 64;
/// It ends after this many if they are long, or are plainly nothing but cells.
const FEW_ROWS: usize = 6;
/// The bytes to be split into fields, from which rows count as long.
const LONG_SAMPLE: usize = 32 << 10;
/// Finding the end of a longer line costs enough to do only where it is needed.
const HUGE_LINE: usize = 1 << 20;
/// The most bytes that a cell takes in any common spelling.
const LONGEST_CELL: usize = 32;

/// A line that is neither blank nor a comment.
pub(in crate::grid) struct Line {
    pub start: usize,
    /// From 1.
    pub number: u64,
    /// The part that is examined, without a comment.
    pub text: Vec<u8>,
    /// Whether the line goes on past `text`.
    pub is_cut: bool,
    /// Only the last line of a sample may have no known end.
    pub end: Option<usize>,
    /// Whether it ends in three cells, or is nothing but cells, under some separator.
    pub is_row_like: bool,
}

/// Reads lines one at a time.
pub(in crate::grid) struct LineReader {
    at: usize,
    number: u64,
    skipped_lines: u64,
    examined_bytes: usize,
    /// One for each separator that the text may have, since that bears on what starts a comment.
    dialects: Vec<Dialect>,
    /// The row count in an Octave file's comments.
    commented_rows: Option<u64>,
}

pub(in crate::grid) struct Sample {
    pub lines: Vec<Line>,
    pub commented_rows: Option<u64>,
}

impl Sample {
    pub fn read(probe: &mut Probe<'_, '_>) -> Result<Self, GridError> {
        let mut reader = LineReader::new(probe);
        let mut lines: Vec<Line> = Vec::new();
        let mut rows = Vec::new();
        while lines.len() < TITLE_LINE_LIMIT + MOST_ROWS {
            let mut line = match reader.next(probe) {
                Ok(Some(line)) => line,
                // The limit is on the lines above the data, and not on those inside it.
                Err(GridError::Limit(Limit::BlankLines)) if !rows.is_empty() => break,
                Err(error) => return Err(error),
                Ok(None) => break,
            };
            if line.is_row_like || line.is_cut {
                rows.push(lines.len());
            }
            let is_huge = line.start > HUGE_LINE && line.is_cut;
            let rows_so_far = || rows.iter().map(|&index| lines.get(index).unwrap_or(&line));
            let may_be_numbered = || may_be_numbered(rows_so_far(), reader.nodata());
            let is_plain = || lines.len() < rows.len() && rows_so_far().all(Line::is_plain);
            let is_long = || rows_so_far().map(|row| row.text.len()).sum::<usize>() >= LONG_SAMPLE;
            let is_enough = match rows.len() {
                0 | 1 => false,
                2..FEW_ROWS => is_huge && !may_be_numbered(),
                FEW_ROWS => is_huge || is_long() || (is_plain() && !may_be_numbered()),
                count => count == MOST_ROWS || is_huge || is_long(),
            };
            if !(is_enough && is_huge) {
                reader.find_end(probe, &mut line)?;
            }
            let is_last = is_enough || line.end.is_none();
            lines.push(line);
            if is_last {
                break;
            }
        }
        let commented_rows = reader.commented_rows;
        Ok(Self {
            lines,
            commented_rows,
        })
    }

    /// The input as far as the sample reaches.
    pub fn text<'p>(&self, probe: &'p mut Probe<'_, '_>) -> Result<&'p [u8], GridError> {
        let end = self.lines.iter().rev().find_map(|line| line.end);
        probe.bytes.peek(0..end.unwrap_or(0))
    }
}

/// Whether the first row or column may be labels, which more rows would help to tell.
fn may_be_numbered<'l>(rows: impl Iterator<Item = &'l Line> + Clone, nodata: &NoData) -> bool {
    let tokens = |row: &'l Line| words(&row.text).map(|word| Token::of(word, nodata));
    let first_column = rows.clone().filter_map(|row| tokens(row).next());
    let is_header = |top: &'l Line| {
        let has_corner = !matches!(top.text.first(), Some(b'0'..=b'9' | b'-' | b' '));
        has_corner || Run::of(tokens(top).take(3)).is_some()
    };
    rows.take(1).any(is_header) || Run::of(first_column).is_some()
}

impl Line {
    /// All of the line, or as much as is examined if its end is not known. `input` reaches that end.
    pub fn whole<'l>(&'l self, input: &'l [u8]) -> &'l [u8] {
        match self.end {
            Some(end) if self.is_cut => &input[self.start..end],
            _ => &self.text,
        }
    }

    /// The sides of a grid, if the line is one or two numbers alone.
    pub fn as_shape(&self) -> Option<[u64; 2]> {
        let side = |word| {
            str::from_utf8(word)
                .ok()?
                .parse()
                .ok()
                .filter(|&side| side > 0)
        };
        match words(&self.text)
            .take(3)
            .map(side)
            .collect::<Option<Vec<u64>>>()?[..]
        {
            [side] => Some([side, side]),
            [rows, columns] => Some([rows, columns]),
            _ => None,
        }
    }

    /// Whether it is several numbers, with no separator that could also be something else.
    fn is_plain(&self) -> bool {
        let is_plain = |byte: &u8| matches!(byte, b'0'..=b'9' | b',' | b';' | b' ' | b'.' | b'-');
        self.text.iter().all(is_plain) && words(&self.text).nth(1).is_some()
    }
}

impl LineReader {
    pub fn new(probe: &Probe<'_, '_>) -> Self {
        let usual = [
            Separator::Comma,
            Separator::Semicolon,
            Separator::Bar,
            Separator::Tab,
        ];
        let separators = probe.options.separator.as_slice();
        let separators = if separators.is_empty() {
            &usual
        } else {
            separators
        };
        let dialect = |&separator| Dialect::new(separator, Rows::Lines, probe.nodata());
        let skipped_bytes = probe.options.skip_columns.saturating_mul(LONGEST_CELL);
        Self {
            at: probe.start,
            number: probe.line,
            skipped_lines: 0,
            examined_bytes: HEAD_BYTES + skipped_bytes.min(HUGE_LINE),
            dialects: separators.iter().map(dialect).collect(),
            commented_rows: None,
        }
    }

    /// The next line. After one that is cut, [`Self::find_end`] must be called.
    pub fn next(&mut self, probe: &mut Probe<'_, '_>) -> Result<Option<Line>, GridError> {
        loop {
            let examined = self.at..self.at + self.examined_bytes;
            let bytes = probe
                .bytes
                .peek_until(examined, |bytes| find_line_end(bytes).is_some())?;
            let (text, end) = match find_line_end(bytes) {
                Some(length) => (&bytes[..length], Some(self.at + length)),
                None if bytes.len() == self.examined_bytes => (bytes, None),
                None => match bytes.strip_suffix(&[END_OF_TEXT]).unwrap_or(bytes) {
                    [] => return Ok(None),
                    last => (last, Some(self.at + last.len())),
                },
            };
            let content = text.trim_ascii_start();
            let is_indented_far = content.is_empty() && end.is_none();
            if is_indented_far
                || self
                    .dialects
                    .iter()
                    .any(|dialect| dialect.starts_row(content))
            {
                let line = self.examine(text, end);
                if let Some(end) = end {
                    self.pass(probe, end)?;
                }
                return Ok(Some(line));
            }

            if let Some(rows) = text.strip_prefix(b"# rows: ") {
                let rows = String::from_utf8_lossy(rows).trim().parse().ok();
                self.commented_rows = self.commented_rows.or(rows);
            }
            self.skipped_lines += 1;
            if self.skipped_lines > BLANK_LINE_LIMIT {
                return Err(Limit::BlankLines.into());
            }
            let end = end.map_or_else(|| probe.find(self.at, find_line_end), Ok)?;
            self.pass(probe, end)?;
        }
    }

    /// Finds where a cut line ends, unless it is too long to be a row of the width that was given.
    fn find_end(&mut self, probe: &mut Probe<'_, '_>, line: &mut Line) -> Result<(), GridError> {
        if line.end.is_some() {
            return Ok(());
        }
        line.end = match probe.options.width {
            None => Some(probe.find(line.start, find_line_end)?),
            Some(width) => {
                let longest = width
                    .get()
                    .saturating_mul(LONGEST_CELL)
                    .min(FIRST_LINES_LIMIT);
                probe.find_within(line.start..line.start + longest + HUGE_LINE, find_line_end)?
            }
        };
        line.end.map_or(Ok(()), |end| self.pass(probe, end))
    }

    fn pass(&mut self, probe: &mut Probe<'_, '_>, end: usize) -> Result<(), GridError> {
        self.at = probe.line_after(end)?;
        self.number += 1;
        Ok(())
    }

    fn nodata(&self) -> &NoData {
        &self.dialects[0].nodata
    }

    fn examine(&self, text: &[u8], end: Option<usize>) -> Line {
        debug_assert!(!text.iter().copied().any(is_line_end));
        // The start of `#N/A` at the cut would pass for a comment.
        let whole_fields = if end.is_some() {
            text
        } else {
            &text[..text.len() - LONGEST_CELL]
        };
        let comment = memchr::memchr_iter(b'#', whole_fields)
            .find(|&at| self.is_comment_after_cells(text, at));
        let text = &text[..comment.unwrap_or(text.len())];
        let is_cut = end.is_none() && comment.is_none();
        let last_words = words(text).rev().skip(usize::from(is_cut)).take(3);
        let last_tokens = last_words.map(|word| Token::of(word, self.nodata()));
        let (has_value, has_word) = last_tokens.fold((false, false), |(value, word), token| {
            (value || token.is_value(), word || token.is_word())
        });
        Line {
            start: self.at,
            number: self.number,
            text: text.to_vec(),
            is_cut,
            end,
            is_row_like: has_value && !has_word,
        }
    }

    /// Whether `text[at]` starts a comment as in `4 9 2 # top`, and is not in a label as in `Room #3`.
    fn is_comment_after_cells(&self, text: &[u8], at: usize) -> bool {
        let (before, rest) = text.split_at(at);
        let is_in_quotes = memchr::memchr_iter(b'"', before).count() % 2 == 1;
        let is_cell = |word| !Token::of(word, self.nodata()).is_word();
        matches!(before.last(), Some(b' ' | b'\t'))
            && !is_in_quotes
            && words(before).next_back().is_some_and(is_cell)
            && self
                .dialects
                .iter()
                .all(|dialect| dialect.starts_comment(rest))
    }
}
