//! Finds each paragraph: a run of lines, a line of a CSV listing, or a list in JSON.

use std::ops::Range;

use super::json::{CellsFinder, Step};
use crate::grid::bytes::Bytes;
use crate::grid::error::{GridError, Limit, Problem};
use crate::grid::formats::starts_json_object;
use crate::grid::limits::SQUARE_TEXT_LIMIT;
use crate::grid::missing::NoData;
use crate::grid::text::{count_lines, find_line_end};

/// How a CSV listing starts.
const CSV_LISTING: &[u8] = b"r0c0";
/// Text that has been read is let go of in steps of this size.
const DISCARD_STEP: usize = 1 << 20;
/// How much is looked at first for the end of a line, and for the start of JSON.
const GLANCE: usize = 256;

/// The text of one square.
#[derive(Clone)]
pub(in crate::grid) struct Paragraph {
    pub range: Range<usize>,
    /// The line that it starts on, from 1.
    pub line: u64,
    /// How many of its lines are not blank, or 0 in JSON.
    pub lines: usize,
    /// Whether it is a line of a CSV listing, or a list in JSON, and so is complete.
    pub is_record: bool,
}

pub(in crate::grid) struct Paragraphs<'a> {
    pub bytes: Bytes<'a>,
    /// The offset of the next byte, and the number of its line.
    pub at: usize,
    line: u64,
    is_csv_listing: bool,
    ends_at_shape: bool,
    /// The JSON value that `at` is within.
    json: Option<CellsFinder>,
    /// The most bytes in one square.
    pub limit: u64,
}

impl<'a> Paragraphs<'a> {
    pub fn new(mut bytes: Bytes<'a>) -> Result<Self, GridError> {
        let (_, start) = bytes.decode_text()?;
        let is_csv_listing = bytes.peek(start..start + CSV_LISTING.len())? == CSV_LISTING;
        let mut paragraphs = Self {
            bytes,
            at: start,
            line: 1,
            is_csv_listing,
            ends_at_shape: false,
            json: None,
            limit: SQUARE_TEXT_LIMIT,
        };
        if is_csv_listing {
            paragraphs.take_line()?;
        }
        Ok(paragraphs)
    }

    /// Paragraphs that also end before a line that gives the next one's shape, such as `4 4`.
    pub fn of_boards(bytes: Bytes<'a>, skip_rows: usize) -> Result<Self, GridError> {
        let mut paragraphs = Self::new(bytes)?;
        paragraphs.ends_at_shape = true;
        for _ in 0..skip_rows {
            if paragraphs.take_line()?.is_none() {
                break;
            }
        }
        Ok(paragraphs)
    }

    /// The next run of lines that are not blank, without leading comments, or the next record.
    /// The ranges of earlier paragraphs are void afterwards.
    pub fn next(&mut self) -> Result<Option<Paragraph>, GridError> {
        loop {
            if self.json.is_some() {
                match self.next_in_json()? {
                    None => continue,
                    found => return Ok(found),
                }
            }
            self.discard();
            let (start, line) = (self.at, self.line);
            if !self.is_csv_listing && self.starts_json()? {
                self.json = Some(CellsFinder::default());
                continue;
            }
            let Some(text) = self.take_line()? else {
                return Ok(None);
            };
            if is_blank(text) || text.trim_ascii_start().starts_with(b"# ") {
                continue;
            }
            let may_be_heading =
                !self.is_csv_listing && starts_with_word(self.bytes.peek(start..self.at)?);
            let mut paragraph = Paragraph {
                range: start..self.at,
                line,
                lines: 1,
                is_record: self.is_csv_listing,
            };
            if !paragraph.is_record {
                self.take_to_blank_line(&mut paragraph)?;
                // A title may stand apart from its grid.
                if may_be_heading && paragraph.lines == 1 {
                    self.extend(&mut paragraph)?;
                }
            }
            return Ok(Some(paragraph));
        }
    }

    /// Makes a paragraph reach to the end of the next, if there is one.
    pub fn extend(&mut self, paragraph: &mut Paragraph) -> Result<bool, GridError> {
        while let Some(text) = self.take_line()? {
            if !is_blank(text) {
                paragraph.range.end = self.at;
                paragraph.lines += 1;
                self.take_to_blank_line(paragraph)?;
                return Ok(true);
            }
            self.check_length(paragraph.range.start..self.at)?;
        }
        Ok(false)
    }

    fn take_to_blank_line(&mut self, paragraph: &mut Paragraph) -> Result<(), GridError> {
        // A line of shape may follow a title, but one that follows a row starts the next paragraph.
        let mut has_row = false;
        let mut last_line = paragraph.range.clone();
        while self.take_line()?.is_some_and(|text| !is_blank(text)) {
            let line = paragraph.range.end..self.at;
            if self.ends_at_shape {
                has_row |= !starts_with_word(self.bytes.peek(last_line.clone())?);
                if has_row && self.is_shape_line(last_line, line.clone())? {
                    self.at = line.start;
                    self.line -= 1;
                    break;
                }
            }
            paragraph.range.end = line.end;
            paragraph.lines += 1;
            last_line = line;
            self.check_length(paragraph.range.clone())?;
        }
        Ok(())
    }

    /// Whether the line that was just taken is two numbers, and no row of a grid that is two cells wide.
    fn is_shape_line(
        &mut self,
        before: Range<usize>,
        line: Range<usize>,
    ) -> Result<bool, GridError> {
        if !is_two_numbers(self.bytes.peek(line.clone())?) {
            return Ok(false);
        }
        let next = self.bytes.peek(line.end..line.end + GLANCE)?;
        let next = &next[..find_line_end(next).unwrap_or(next.len())];
        let is_before_row = !is_blank(next);
        let is_before_two = count_words(next) == 2;
        let is_between_twos = is_before_two && count_words(self.bytes.peek(before)?) == 2;
        Ok(is_before_row && !is_between_twos)
    }

    /// The next line with its end, or `None` at the end of the input.
    fn take_line(&mut self) -> Result<Option<&[u8]>, GridError> {
        let start = self.at;
        let mut step = GLANCE;
        loop {
            // One byte more shows whether a CR has its LF.
            let bytes = self.bytes.peek(self.at..self.at + step + 1)?;
            let searched = &bytes[..step.min(bytes.len())];
            let line_end = find_line_end(searched);
            let is_last = line_end.is_some() || bytes.len() <= step;
            self.at += match line_end {
                Some(end) => {
                    end + if bytes[end..].starts_with(b"\r\n") {
                        2
                    } else {
                        1
                    }
                }
                None => searched.len(),
            };
            self.check_length(start..self.at)?;
            if is_last {
                break;
            }
            step = (2 * step).min(DISCARD_STEP);
        }
        self.line += 1;
        Ok(Some(self.bytes.peek(start..self.at)?).filter(|text| !text.is_empty()))
    }

    fn starts_json(&mut self) -> Result<bool, GridError> {
        let text = self.bytes.peek(self.at..self.at + GLANCE)?;
        let first = text.iter().find(|&&byte| byte != b' ' && byte != b'\t');
        Ok(matches!(first, Some(b'{' | b'[')) && starts_json_object(text))
    }

    /// The next list of cells in the JSON value, or `None` at the end of the value.
    fn next_in_json(&mut self) -> Result<Option<Paragraph>, GridError> {
        let mut finder = self.json.take().unwrap_or_default();
        loop {
            match finder.list_start() {
                Some(start) => self.check_length(start..self.at)?,
                None => self.discard(),
            }
            let text = self.bytes.peek(self.at..self.at + DISCARD_STEP / 16 + 1)?;
            if text.is_empty() {
                return Err(Problem::UnclosedBrackets.on_line(self.line));
            }
            // The last byte is kept back, to show whether a CR has its LF.
            let most = (text.len() - 1).max(1);
            let mut length = 0;
            let mut step = Ok(Step::More);
            while length < most && matches!(step, Ok(Step::More)) {
                step = finder.step(text[length], self.at + length);
                length += 1;
            }
            self.line += count_lines(text, length);
            self.at += length;
            match step.map_err(|problem| problem.on_line(self.line))? {
                Step::More => {}
                Step::End => return Ok(None),
                Step::Cells(range) => {
                    self.check_length(range.clone())?;
                    self.json = Some(finder);
                    let line =
                        self.line - count_lines(self.bytes.peek(range.clone())?, range.len());
                    return Ok(Some(Paragraph {
                        range,
                        line,
                        lines: 0,
                        is_record: true,
                    }));
                }
            }
        }
    }

    fn discard(&mut self) {
        if self.at > DISCARD_STEP {
            self.at -= self.bytes.discard(self.at);
        }
    }

    fn check_length(&self, text: Range<usize>) -> Result<(), Limit> {
        if text.len() as u64 > self.limit {
            Err(Limit::SquareText)
        } else {
            Ok(())
        }
    }
}

/// A spreadsheet saves an empty row as bare separators, and DOS ends a text with Ctrl-Z.
fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| b",; \t\r\n\x1a".contains(byte))
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.trim_ascii()
        .split(|byte| b",; \t".contains(byte))
        .filter(|word| !word.is_empty())
}

/// Whether a line starts as a title does. `NA` is a cell.
fn starts_with_word(line: &[u8]) -> bool {
    let is_word = |word: &[u8]| {
        let has_letter = word
            .strip_prefix(b"\"")
            .unwrap_or(word)
            .first()
            .is_some_and(u8::is_ascii_alphabetic);
        has_letter && !NoData::default().covers_text(word)
    };
    words(line).next().is_some_and(is_word)
}

fn count_words(line: &[u8]) -> usize {
    words(line).take(3).count()
}

/// Whether a line is `4 4` or `4,4`. A row with missing cells, such as `4,,4`, is not.
fn is_two_numbers(line: &[u8]) -> bool {
    let marks = line.iter().filter(|byte| b",;\t".contains(byte));
    count_words(line) == 2 && marks.count() <= 1 && words(line).flatten().all(u8::is_ascii_digit)
}
