//! The reference reader: one field at a time.

use super::cell::{self, FIELD_LIMIT, Flaw};
use super::dialect::{End, Field};
use super::{ADRIFT, Place, Rows, Separator, State, TextReader, find_line_end, is_line_end};
use crate::grid::decoder::Fault;
use crate::grid::error::excerpt;
use crate::grid::{CellBuffer, Kind};

/// By how many fields a row of bare separators may miss the width. Without a bound, a few bytes
/// could stand for any number of cells.
const BARE_ROW_SLACK: usize = 64;
const MORE_FOLLOWS: &str = "more follows the last closing bracket; keep one grid in a file";

impl<'a> TextReader<'a> {
    /// Reads one field, or what lies between two rows.
    pub(super) fn step(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        match (self.state.place, self.dialect.rows) {
            (Place::Comment, _) => {
                let end = find_line_end(&self.bytes[self.at..]);
                self.at = end.map_or(self.bytes.len(), |end| self.at + end);
                self.state.place = if end.is_some() {
                    Place::Between
                } else {
                    Place::Comment
                };
                Ok(())
            }
            (Place::Closed, _) => self.read_trailer(),
            (Place::Between, Rows::Brackets { .. }) => self.open_row(),
            _ if self.dialect.separator == Separator::Digits => self.read_digits(out),
            _ => self.read_field(out),
        }
    }

    /// Checks the state at the end of the bytes, and ends a last line that has no line end.
    pub(super) fn finish(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let unclosed = || {
            Fault::at(
                self.at.saturating_sub(1),
                None,
                "the input ends before its brackets close",
            )
        };
        match (self.state.place, self.dialect.rows) {
            (Place::Closed, _) if !self.ends_input => Err(Fault::at(self.at, None, MORE_FOLLOWS)),
            _ if !self.ends_input => Ok(()),
            (Place::Row, Rows::Brackets { .. })
            | (Place::Between, Rows::Brackets { nested: true, .. }) => Err(unclosed()),
            (Place::Row, _) => self.step(out),
            _ => Ok(()),
        }
    }

    fn read_field(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let (from, number) = (self.at, self.state.field);
        if number == 0 && self.repeats_header(self.at) {
            return Err(Fault::at(
                self.at,
                None,
                "the header is repeated; remove it, or scan the parts separately",
            ));
        }
        let field = self.dialect.field(self.bytes, self.at, number);
        let fault = |problem: String| Err(Fault::at(field.start, Some(number), problem));
        self.at = field.next;
        match field.end {
            End::UnclosedQuote => {
                return fault(format!(
                    "{} has a quote that is not closed",
                    excerpt(field.text)
                ));
            }
            End::TooLong => {
                return fault(format!(
                    "the field is longer than the limit of {FIELD_LIMIT} bytes"
                ));
            }
            End::Input
                if !self.ends_input || (field.text.is_empty() && self.dialect.is_bracketed()) =>
            {
                return Ok(());
            }
            End::Separator | End::Row | End::Comment | End::Input => {}
        }
        if !field.text.is_empty() || field.end == End::Separator || self.ends_with_missing_cell() {
            if number >= self.field_limit() {
                return self.misfit_row(field.start, true, out);
            }
            if number >= self.dialect.labels {
                out.push(self.read_cell(&field)?)?;
            } else if self.dialect.labels == 1 && self.dialect.separator != Separator::Blanks {
                let label = field
                    .text
                    .strip_prefix(b"\"")
                    .and_then(|rest| rest.strip_suffix(b"\""))
                    .unwrap_or(field.text);
                self.numbered = field.start == from
                    && !label.is_empty()
                    && label.iter().all(u8::is_ascii_digit);
            }
            self.state = State {
                field: number + 1,
                place: Place::Row,
            };
        }
        if field.end == End::Separator || (field.end == End::Input && self.dialect.is_bracketed()) {
            return Ok(());
        }
        self.end_row(field.start, out)?;
        if field.end == End::Comment {
            self.state.place = Place::Comment;
        }
        Ok(())
    }

    /// Whether nothing after the last separator is a missing cell, and not a trailing separator.
    fn ends_with_missing_cell(&self) -> bool {
        let State { field, .. } = self.state;
        self.dialect.may_end_with_missing_cell()
            && field > 0
            && (field + 1 == self.fields || field >= ADRIFT)
    }

    fn read_cell(&mut self, field: &Field<'a>) -> Result<Option<i64>, Fault> {
        let is_nodata = || {
            let float = str::from_utf8(cell::unquote(field.text))
                .ok()
                .and_then(|text| text.parse::<f64>().ok());
            // Writers print a 32-bit marker to different lengths in the header and in the cells.
            let same = |marker: f64, float: f64| {
                marker == float || (marker as f32 == float as f32 && (marker as f32).is_normal())
            };
            float.is_some_and(|float| {
                self.nodata
                    .iter()
                    .any(|nodata| nodata.integer.is_none() && same(nodata.float, float))
            })
        };
        let problem = match cell::parse(field.text, self.dialect.dot_groups()) {
            Ok(None) if field.text.is_empty() && self.dialect.is_bracketed() => {
                "a value is absent; write null for a missing cell".to_owned()
            }
            Ok(None) if (2..=4).contains(&field.text.len()) => {
                self.missing_word = field.text;
                return Ok(None);
            }
            Ok(cell) => return Ok(cell),
            Err(Flaw::Fraction | Flaw::OutOfRange) if is_nodata() => return Ok(None),
            Err(flaw) => flaw.describe(field.text),
        };
        Err(Fault::at(field.start, Some(self.state.field), problem))
    }

    fn end_row(&mut self, offset: usize, out: &mut CellBuffer) -> Result<(), Fault> {
        let field = self.state.field;
        if field >= ADRIFT {
            self.lead = Some(field - ADRIFT);
        } else if field != self.fields
            && !self.dialect.flat
            && (field > 0 || self.dialect.is_bracketed())
        {
            return self.misfit_row(offset, false, out);
        }
        self.state = State::default();
        Ok(())
    }

    /// A row of the wrong length is an error, unless it is only separators.
    fn misfit_row(
        &mut self,
        offset: usize,
        too_long: bool,
        out: &mut CellBuffer,
    ) -> Result<(), Fault> {
        let width = self.fields - self.dialect.labels;
        let cells = self.state.field.saturating_sub(self.dialect.labels);
        let start = memchr::memrchr2(b'\n', b'\r', &self.bytes[..offset])
            .map(|end| end + 1)
            .or(self.starts_row.then_some(0));
        let end = find_line_end(&self.bytes[offset..]).map_or(self.bytes.len(), |end| offset + end);
        if let Some(line) = start.map(|start| &self.bytes[start..end])
            && self.dialect.has_row_per_line()
            && self.dialect.is_bare(line)
            && self.dialect.count_fields(line).abs_diff(self.fields) <= BARE_ROW_SLACK
        {
            (self.at, self.state) = (end, State::default());
            return (cells..width).try_for_each(|_| Ok(out.push(None)?));
        }
        let found = if too_long {
            "more cells than".to_owned()
        } else {
            format!("{cells} cell{}, not", if cells == 1 { "" } else { "s" })
        };
        Err(Fault::at(
            offset,
            Some(self.state.field),
            format!("ragged row: it has {found} the {width} of the first row"),
        ))
    }

    fn repeats_header(&self, at: usize) -> bool {
        let rest = self
            .dialect
            .header
            .as_deref()
            .and_then(|header| self.bytes[at..].strip_prefix(header));
        rest.is_some_and(|rest| rest.first().is_none_or(|&byte| is_line_end(byte)))
    }

    /// Reads a run of digits that are a cell each, or the end of their line.
    fn read_digits(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        const RUN: usize = 4096;
        let start = self.dialect.skip_blanks(self.bytes, self.at);
        let rest = &self.bytes[start..self.bytes.len().min(start + RUN)];
        // Testing whole groups, with no early exit, lets the compiler vectorise.
        let groups = rest
            .chunks_exact(32)
            .take_while(|group| group.iter().fold(true, |all, c| all & c.is_ascii_digit()))
            .count();
        let digits = &rest[..32 * groups + cell::split_digits(&rest[32 * groups..]).0.len()];
        let room = self.field_limit() - self.state.field;
        if digits.len() > room {
            self.state.field += room;
            return self.misfit_row(start + room, true, out);
        }
        if !digits.is_empty() && (start == self.at || self.state.field == 0) {
            debug_assert_eq!(out.kind(), Kind::U8);
            let spare = out.spare::<u8>(digits.len())?;
            spare
                .cells
                .iter_mut()
                .zip(digits)
                .for_each(|(cell, digit)| *cell = digit - b'0');
            spare.missing.fill(0);
            out.commit(digits.len());
            (self.at, self.state) = (
                start + digits.len(),
                State {
                    field: self.state.field + digits.len(),
                    place: Place::Row,
                },
            );
            return Ok(());
        }
        let comment = self.dialect.starts_comment(rest);
        if !comment && rest.first().is_some_and(|&byte| !is_line_end(byte)) {
            let problem = format!(
                "{} breaks a line of digits",
                excerpt(&self.bytes[self.at..=start])
            );
            return Err(Fault::at(start, Some(self.state.field), problem));
        }
        self.at = (start + 1).min(self.bytes.len());
        self.end_row(start, out)?;
        self.state.place = if comment {
            Place::Comment
        } else {
            Place::Between
        };
        Ok(())
    }

    fn open_row(&mut self) -> Result<(), Fault> {
        let Rows::Brackets { open, nested, .. } = self.dialect.rows else {
            return Ok(());
        };
        self.at = self.dialect.skip_joint(self.bytes, self.at);
        self.state.place = match self.bytes.get(self.at) {
            None => return Ok(()),
            Some(&byte) if byte == open => Place::Row,
            Some(b']' | b'}' | b')') if nested => Place::Closed,
            Some(_) => {
                let text = self.dialect.field(self.bytes, self.at, 0).text;
                let elided = cell::parse(text, false) == Err(Flaw::Elision);
                let problem = if elided {
                    Flaw::Elision.describe(text)
                } else {
                    format!("{} is not a row in brackets", excerpt(text))
                };
                return Err(Fault::at(self.at, None, problem));
            }
        };
        self.at += 1;
        Ok(())
    }

    /// Text such as `, dtype=int32)` or `;` may follow the grid, but no further cells.
    fn read_trailer(&mut self) -> Result<(), Fault> {
        let rest = &self.bytes[self.at..];
        let line = &rest[..find_line_end(rest).map_or(rest.len(), |end| end + 1)];
        let has_cells = line.iter().any(|byte| b"[]{}".contains(byte))
            || (line.iter().any(u8::is_ascii_digit)
                && !line.iter().any(|byte| b"=#".contains(byte)));
        if has_cells {
            return Err(Fault::at(self.at, None, MORE_FOLLOWS));
        }
        self.at += line.len();
        Ok(())
    }

    /// The offset of the first cell of the next row, past its labels or its bracket, if all is ordinary.
    #[inline(always)]
    pub(super) fn skip_row_prefix(&self, mut at: usize) -> Option<usize> {
        if let Rows::Brackets { open, .. } = self.dialect.rows {
            at = self.dialect.skip_joint(self.bytes, at);
            return (*self.bytes.get(at)? == open).then_some(at + 1);
        }
        at += usize::from(*self.bytes.get(at)? == b'\n');
        if !self.bytes.get(at)?.is_ascii_digit() && self.repeats_header(at) {
            return None;
        }
        (0..self.dialect.labels).try_fold(at, |at, number| {
            let field = self.dialect.field(self.bytes, at, number);
            (field.end == End::Separator).then_some(field.next)
        })
    }
}
