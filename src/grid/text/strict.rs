//! The reference reader: one field at a time.

use memchr::{memmem, memrchr2};

use super::dialect::Rows;
use super::fields::{End, Field};
use super::lines::{completes_crlf, find_line_end, is_line_end};
use super::reader::TextReader;
use super::state::{ADRIFT, Place, State};
use crate::grid::cells::CellBuffer;
use crate::grid::error::Problem;
use crate::grid::fault::Fault;
use crate::grid::limits::BARE_ROW_SLACK;
use crate::grid::options::Separator;
use crate::grid::spelling::{self, BadCell, Flaw, excerpt, split_digits};

/// The most digits that are taken from a digit string in one step.
const DIGIT_RUN: usize = 4096;

impl<'a> TextReader<'a> {
    /// Reads one field, or what lies between two rows.
    pub(super) fn step(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let rest = &self.bytes[self.at..];
        match self.state.place {
            Place::Comment => self.leave_comment(find_line_end(rest).map(|end| end + 1)),
            Place::BlockComment => self.leave_comment(memmem::find(rest, b"*/").map(|end| end + 2)),
            Place::Closed => self.read_trailer()?,
            Place::Between if self.dialect.is_bracketed() => self.open_row()?,
            Place::Between if self.dialect.starts_frame(rest) => {
                self.skipped_lines += 1;
                self.state.place = Place::Comment;
            }
            _ if self.dialect.separator == Separator::Digits => self.read_digits(out)?,
            _ => self.read_field(out)?,
        }
        Ok(())
    }

    /// Checks the state at the end of the bytes, and ends a last line that has no line end.
    pub(super) fn finish(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let place = self.state.place;
        if !self.ends_input {
            // The next chunk would take what follows for a row.
            if place == Place::Closed && self.dialect.is_bracketed() {
                return Err(Fault::at(self.at, None, Problem::MoreAfterBrackets));
            }
            return Ok(());
        }
        let is_open = match self.dialect.rows {
            Rows::Lines => false,
            Rows::Brackets { nested: false, .. } => {
                matches!(place, Place::Row | Place::BlockComment)
            }
            Rows::Brackets { nested: true, .. } | Rows::Literal { .. } => place != Place::Closed,
        };
        if is_open {
            return Err(Fault::at(
                self.at.saturating_sub(1),
                None,
                Problem::UnclosedBrackets,
            ));
        }
        if place == Place::Row {
            self.step(out)?;
        }
        Ok(())
    }

    /// Passes the `length` bytes that are left of a comment, or all the bytes if it goes on.
    fn leave_comment(&mut self, length: Option<usize>) {
        match length {
            Some(length) => {
                self.at += length;
                self.state.place = Place::Between;
            }
            None => self.at = self.bytes.len(),
        }
    }

    fn read_field(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let (from, number) = (self.at, self.state.field);
        if number == 0 && self.repeats_header(from) {
            return Err(Fault::at(from, None, Problem::RepeatedHeader));
        }
        let field = self.dialect.field(self.bytes, from, number);
        let fault = |problem| Err(Fault::at(field.start, Some(number), problem));
        self.at = field.next;
        match field.end {
            End::UnclosedQuote => return fault(Problem::UnclosedQuote(excerpt(field.text))),
            End::TooLong => return fault(Problem::LongField),
            End::Input if !self.ends_input => return Ok(()),
            End::Input if field.text.is_empty() && self.dialect.is_bracketed() => return Ok(()),
            End::Separator if self.continues_label(field.text) => return Ok(()),
            End::Separator | End::Row | End::Comment | End::Input => {}
        }

        if !field.text.is_empty() || field.end == End::Separator || self.ends_with_missing_cell() {
            if number >= self.field_limit() {
                return self.misfit_row(field.start, self.long_row(&field), out);
            }
            if number >= self.dialect.labels {
                let value = self.read_cell(&field)?;
                out.push(value.and_then(|value| self.keep(value)))?;
            } else if self.is_false_label(number, field.text) {
                return fault(Problem::NumberAmongLabels(excerpt(field.text)));
            } else {
                self.style.is_numbered = field.start == from && self.is_row_number(field.text);
            }
            self.state = State {
                field: number + 1,
                place: Place::Row,
            };
        }
        match field.end {
            End::Separator => Ok(()),
            End::Input if self.dialect.is_bracketed() => Ok(()),
            End::Comment => self.end_row(field.start, field.next, out),
            _ => self.end_row(
                field.start,
                field.next - usize::from(field.end == End::Row),
                out,
            ),
        }
    }

    /// Whether a field is a further word of a label such as `New York`.
    fn continues_label(&self, text: &[u8]) -> bool {
        self.dialect.has_wordy_label
            && self.state.field == self.dialect.labels
            && self.dialect.read_cell(text) == Err(Flaw::Text)
    }

    /// Whether a label shows that its column was dropped by mistake.
    fn is_false_label(&self, number: usize, text: &[u8]) -> bool {
        self.dialect.doubtful_labels.contains(&number) && spelling::parse(text, false).is_ok()
    }

    /// Whether a label is the only one, and is digits, quoted or not.
    fn is_row_number(&self, text: &[u8]) -> bool {
        let digits = match text {
            [b'"', inner @ .., b'"'] => inner,
            _ => text,
        };
        self.dialect.labels == 1
            && self.dialect.doubtful_labels.is_empty()
            && self.dialect.separator.byte().is_some()
            && !digits.is_empty()
            && digits.iter().all(u8::is_ascii_digit)
    }

    /// Whether nothing after the last separator is a missing cell, and not a trailing separator.
    fn ends_with_missing_cell(&self) -> bool {
        let field = self.state.field;
        let may_be_last = field + 1 == self.fields || field >= ADRIFT;
        self.dialect.may_end_with_missing_cell() && field > 0 && may_be_last
    }

    fn read_cell(&mut self, field: &Field<'a>) -> Result<Option<i64>, Fault> {
        let problem = match self.dialect.read_cell(field.text) {
            Ok(None) if field.text.is_empty() && self.dialect.rows != Rows::Lines => {
                Problem::AbsentValue
            }
            Ok(None) => {
                self.note_missing_word(field.text);
                return Ok(None);
            }
            Ok(cell) => return Ok(cell),
            Err(flaw) => Problem::Cell(BadCell::new(field.text, flaw)),
        };
        Err(Fault::at(field.start, Some(self.state.field), problem))
    }

    /// Ends the row whose last field starts at `last_field`. What ends it is at `end`.
    fn end_row(
        &mut self,
        last_field: usize,
        end: usize,
        out: &mut CellBuffer,
    ) -> Result<(), Fault> {
        let field = self.state.field;
        let terminator = self.bytes.get(end).copied();
        if field >= ADRIFT {
            self.lead = Some(field - ADRIFT);
        } else if field == 0 && !self.dialect.is_bracketed() {
            let is_line = terminator.is_some() && !completes_crlf(self.bytes, end);
            self.skipped_lines += u64::from(is_line);
        } else if field != self.fields && !self.dialect.flat {
            let cells = field.saturating_sub(self.dialect.labels);
            let width = self.width();
            return self.misfit_row(last_field, Problem::ShortRow { cells, width }, out);
        }
        let place = match (terminator, self.dialect.rows) {
            (Some(b'#'), _) => Place::Comment,
            (Some(byte), Rows::Literal { close }) if byte == close => Place::Closed,
            _ => Place::Between,
        };
        self.state = State { field: 0, place };
        Ok(())
    }

    fn width(&self) -> usize {
        self.fields - self.dialect.labels
    }

    /// The problem of a row that has `extra` after its last cell.
    fn long_row(&self, extra: &Field<'_>) -> Problem {
        let dialect = self.dialect;
        let width = self.width();
        let rows_end_empty = dialect.trailing_separator && dialect.has_row_per_line();
        if rows_end_empty && !dialect.has_border && extra.end != End::Separator {
            Problem::CellAfterLastSeparator { width }
        } else {
            Problem::LongRow { width }
        }
    }

    /// A row of the wrong length is an error, unless it is only separators.
    fn misfit_row(
        &mut self,
        offset: usize,
        problem: Problem,
        out: &mut CellBuffer,
    ) -> Result<(), Fault> {
        let previous_end = memrchr2(b'\n', b'\r', &self.bytes[..offset]);
        let start = previous_end
            .map(|end| end + 1)
            .or(self.starts_row.then_some(0));
        let end = find_line_end(&self.bytes[offset..]).map_or(self.bytes.len(), |end| offset + end);
        let is_bare_row = |line: &[u8]| {
            self.dialect.has_row_per_line()
                && self.dialect.is_bare(line)
                && self.dialect.count_fields(line).abs_diff(self.fields) <= BARE_ROW_SLACK
        };
        if !start.is_some_and(|start| is_bare_row(&self.bytes[start..end])) {
            return Err(Fault::at(offset, Some(self.state.field), problem));
        }
        for _ in self.state.field.max(self.dialect.labels)..self.fields {
            out.push(None)?;
        }
        self.at = self.bytes.len().min(end + 1);
        self.state = State::default();
        Ok(())
    }

    fn repeats_header(&self, at: usize) -> bool {
        let header = self.dialect.header.as_deref();
        let rest = header.and_then(|header| self.bytes[at..].strip_prefix(header));
        rest.is_some_and(|rest| rest.first().is_none_or(|&byte| is_line_end(byte)))
    }

    /// Reads a run of digits that are a cell each, or a missing cell, or the end of their line.
    fn read_digits(&mut self, out: &mut CellBuffer) -> Result<(), Fault> {
        let start = self.dialect.skip_blanks(self.bytes, self.at);
        let rest = &self.bytes[start..self.bytes.len().min(start + DIGIT_RUN)];
        let digits = leading_digits(rest);
        let is_missing = digits.is_empty()
            && rest.get(..1).is_some_and(|byte| {
                !byte[0].is_ascii_whitespace() && self.dialect.nodata.covers_text(byte)
            });
        let cells = digits.len() + usize::from(is_missing);

        let is_unbroken = start == self.at || self.state.field == 0;
        if cells > 0 && is_unbroken {
            let room = self.field_limit() - self.state.field;
            if cells > room {
                let problem = Problem::LongRow {
                    width: self.width(),
                };
                return Err(Fault::at(start + room, Some(self.fields), problem));
            }
            if is_missing {
                out.push(None)?;
            }
            let spare = out.spare::<u8>(digits.len())?;
            for (cell, digit) in spare.cells.iter_mut().zip(digits) {
                *cell = digit - b'0';
            }
            spare.missing.fill(0);
            out.commit(digits.len());
            self.at = start + cells;
            self.state = State {
                field: self.state.field + cells,
                place: Place::Row,
            };
            return Ok(());
        }
        if rest.first().is_some_and(|&byte| !is_line_end(byte))
            && !self.dialect.starts_comment(rest)
        {
            let problem = Problem::NotADigit(excerpt(&self.bytes[self.at..=start]));
            return Err(Fault::at(start, Some(self.state.field), problem));
        }
        self.at = self.bytes.len().min(start + 1);
        self.end_row(start, start, out)
    }

    fn open_row(&mut self) -> Result<(), Fault> {
        let Rows::Brackets { open, nested, .. } = self.dialect.rows else {
            return Ok(());
        };
        self.at = self.dialect.skip_joint(self.bytes, self.at);
        let may_comment = self.dialect.has_code_comments;
        let (place, length) = match self.bytes[self.at..] {
            [] => return Ok(()),
            [byte, ..] if byte == open => (Place::Row, 1),
            [b']' | b'}' | b')', ..] if nested => (Place::Closed, 1),
            [b'#', ..] | [b'/', b'/', ..] if may_comment => (Place::Comment, 1),
            [b'/', b'*', ..] if may_comment => (Place::BlockComment, 2),
            _ => {
                let text = self.dialect.field(self.bytes, self.at, 0).text;
                let problem = match spelling::parse(text, false) {
                    Err(Flaw::Elision) => Problem::Cell(BadCell::new(text, Flaw::Elision)),
                    _ => Problem::NotARow(excerpt(text)),
                };
                return Err(Fault::at(self.at, None, problem));
            }
        };
        self.state.place = place;
        self.at += length;
        Ok(())
    }

    /// Text such as `, dtype=int32)` or `;` may follow the grid, but no further cells.
    fn read_trailer(&mut self) -> Result<(), Fault> {
        let rest = &self.bytes[self.at..];
        let line = &rest[..find_line_end(rest).map_or(rest.len(), |end| end + 1)];
        let code = line
            .split(|byte| b"#/".contains(byte))
            .next()
            .unwrap_or(line);
        let has_brackets = code.iter().any(|byte| b"[]{}".contains(byte));
        let has_numbers = code.iter().any(u8::is_ascii_digit) && !code.contains(&b'=');
        if has_brackets || has_numbers {
            return Err(Fault::at(self.at, None, Problem::MoreAfterBrackets));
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
        at += usize::from(completes_crlf(self.bytes, at));
        let may_be_no_row = !self.bytes.get(at)?.is_ascii_digit();
        if may_be_no_row
            && (self.repeats_header(at) || self.dialect.starts_frame(&self.bytes[at..]))
        {
            return None;
        }
        (0..self.dialect.labels).try_fold(at, |at, number| {
            let field = self.dialect.field(self.bytes, at, number);
            let is_label = field.end == End::Separator && !self.is_false_label(number, field.text);
            is_label.then_some(field.next)
        })
    }
}

/// The digits that start `text`.
fn leading_digits(text: &[u8]) -> &[u8] {
    // Testing whole groups, with no early exit, lets the compiler vectorise.
    const GROUP: usize = 32;
    let is_digits = |group: &&[u8]| {
        group
            .iter()
            .fold(true, |all, byte| all & byte.is_ascii_digit())
    };
    let grouped = GROUP * text.chunks_exact(GROUP).take_while(is_digits).count();
    &text[..grouped + split_digits(&text[grouped..]).0.len()]
}
