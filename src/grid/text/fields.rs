//! Splits a row into fields. Quotes work as in the `csv` crate, except that padding may precede them.

use memchr::{memchr, memchr_iter, memchr2};

use super::dialect::Dialect;
use super::lines::is_line_end;
use crate::grid::limits::FIELD_LIMIT;
use crate::grid::options::Separator;
use crate::grid::spelling::unquote;

/// Fields are counted this many bytes at a time, which stay in cache for both passes.
const COUNTING_STEP: usize = 64 << 10;

pub(super) struct Field<'a> {
    /// Without its padding.
    pub text: &'a [u8],
    pub start: usize,
    pub end: End,
    /// The offset after the field and its terminator.
    pub next: usize,
}

/// What ended a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Separator,
    Row,
    Comment,
    Input,
    UnclosedQuote,
    TooLong,
}

impl Dialect {
    /// The field at `from`, which has this number in its row.
    #[inline]
    pub(super) fn field<'a>(&self, bytes: &'a [u8], from: usize, number: usize) -> Field<'a> {
        let start = self.skip_blanks(bytes, from);
        let field = |stop: usize, end, next| {
            let padded = &bytes[start..stop];
            let last = padded.iter().rposition(|&byte| !self.is_blank(byte));
            let text = &padded[..last.map_or(0, |last| last + 1)];
            Field {
                text,
                start,
                end,
                next,
            }
        };
        let mut is_quoted = false;
        // A quote opens at the start of the field, or right after another, as in `"a ""b"" c"`.
        let mut may_open_at = start;
        let in_reach = bytes.len().min(start + FIELD_LIMIT + 1);
        for (at, &byte) in bytes[..in_reach].iter().enumerate().skip(start) {
            if byte.is_ascii_digit() {
                continue;
            }
            if byte == b'"' && (is_quoted || at == may_open_at) {
                is_quoted = !is_quoted;
                may_open_at = at + 1;
            } else if is_quoted {
                if is_line_end(byte) || (self.is_bracketed() && self.ends_row(byte)) {
                    return field(at, End::UnclosedQuote, at);
                }
            } else if self.ends_row(byte) {
                return field(at, End::Row, at + 1);
            } else if self.separates(byte) {
                return field(at, End::Separator, at + 1);
            } else if byte == b'#' {
                let starts_line = number == 0 && at == start;
                let may_comment =
                    starts_line || (number >= self.labels && self.follows_blank(bytes, at));
                if may_comment && self.starts_comment(&bytes[at..]) {
                    return field(at, End::Comment, at);
                }
            }
        }
        let end = match is_quoted {
            _ if in_reach - start > FIELD_LIMIT => End::TooLong,
            true => End::UnclosedQuote,
            false => End::Input,
        };
        field(in_reach, end, in_reach)
    }

    /// A chunk that starts within a row starts after a separator, which may be a blank.
    fn follows_blank(&self, bytes: &[u8], at: usize) -> bool {
        match at {
            0 => self.separates(b' '),
            _ => self.is_blank(bytes[at - 1]),
        }
    }

    /// The fields of one row. Between blanks there is no empty field.
    pub fn fields<'a>(&'a self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut next = Some(0);
        let fields = (0..).map_while(move |number| {
            let field = self.field(row, next?, number);
            next = (field.end == End::Separator).then_some(field.next);
            Some(field.text)
        });
        fields.filter(|text| !text.is_empty() || self.separator.byte().is_some())
    }

    /// How many fields a row has, at memory speed unless it has quotes or a comment.
    pub fn count_fields(&self, row: &[u8]) -> usize {
        if self.separator == Separator::Digits {
            return row
                .trim_ascii_start()
                .split(u8::is_ascii_whitespace)
                .next()
                .map_or(0, <[u8]>::len);
        }
        let separator = self.separator.byte();
        let starts_with_field = separator.is_some() || row.first().is_some_and(|&byte| byte > b' ');
        let mut count = usize::from(starts_with_field);
        for start in (0..row.len()).step_by(COUNTING_STEP) {
            let part = &row[start..row.len().min(start + COUNTING_STEP)];
            if memchr2(b'"', b'#', part).is_some() {
                return self.fields(row).count();
            }
            count += match separator {
                Some(separator) => memchr_iter(separator, part).count(),
                None => {
                    let pairs = part.iter().zip(&row[start + 1..]);
                    pairs
                        .filter(|&(&byte, &next)| (byte <= b' ') & (next > b' '))
                        .count()
                }
            };
        }
        count
    }

    /// Whether the last field of a line is empty, and not even quoted.
    pub fn ends_with_separator(&self, line: &[u8]) -> bool {
        let Some(separator) = self.separator.byte() else {
            return false;
        };
        // Only a comment makes it worth splitting the line.
        let tail = &line[line.len().saturating_sub(FIELD_LIMIT)..];
        if memchr(b'#', tail).is_some() {
            return self.fields(line).last().is_some_and(<[u8]>::is_empty);
        }
        tail.iter().rfind(|&&byte| !self.is_blank(byte)) == Some(&separator)
    }

    /// Whether a line holds separators and nothing else.
    pub fn is_bare(&self, line: &[u8]) -> bool {
        self.separator.byte().is_some_and(|separator| {
            self.fields(line).all(|field| unquote(field).is_empty())
                && memchr(separator, line).is_some()
        })
    }
}
