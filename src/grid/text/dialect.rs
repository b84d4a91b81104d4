//! The description of a text layout, and how it splits bytes into fields and rows.

use memchr::{memchr, memchr_iter, memchr2};

use super::cell::{self, FIELD_LIMIT};

/// What parts the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grid) enum Separator {
    Byte(u8),
    /// Runs of spaces and tabs.
    Blanks,
    /// Nothing: each digit is a cell.
    Digits,
}

/// What parts the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grid) enum Rows {
    Lines,
    /// Each row is in brackets, and the rows are in another pair if `nested`.
    Brackets {
        open: u8,
        close: u8,
        nested: bool,
    },
}

/// Every text form is one of these, read by the same decoder.
#[derive(Clone, Debug)]
pub(in crate::grid) struct Dialect {
    pub separator: Separator,
    pub rows: Rows,
    /// Cells fill rows of a known width, wherever the lines or the brackets end.
    pub flat: bool,
    /// Fields before the first cell of a line.
    pub labels: usize,
    /// Lines end with a separator, so an empty last field is not a missing cell.
    pub trailing_separator: bool,
    /// A header line that would pass for a row, were it repeated.
    pub header: Option<Vec<u8>>,
}

/// What ended a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grid) enum End {
    Separator,
    Row,
    Comment,
    Input,
    UnclosedQuote,
    TooLong,
}

pub(in crate::grid) struct Field<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub end: End,
    /// The offset after the field and its terminator.
    pub next: usize,
}

pub(in crate::grid) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub(in crate::grid) fn find_line_end(bytes: &[u8]) -> Option<usize> {
    memchr2(b'\n', b'\r', bytes)
}

/// How many lines end in `bytes[..end]`, with LF, CRLF or CR.
pub(in crate::grid) fn count_lines(bytes: &[u8], end: usize) -> u64 {
    let lone_returns =
        memchr_iter(b'\r', &bytes[..end]).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', &bytes[..end]).count() + lone_returns.count()) as u64
}

impl Dialect {
    pub fn new(separator: Separator, rows: Rows) -> Self {
        Self {
            separator,
            rows,
            flat: false,
            labels: 0,
            trailing_separator: rows != Rows::Lines,
            header: None,
        }
    }

    pub fn lines(separator: Separator) -> Self {
        Self::new(separator, Rows::Lines)
    }

    pub fn flattened(self) -> Self {
        Self {
            flat: true,
            trailing_separator: true,
            ..self
        }
    }

    /// Whether a line is a row, and so may be one of bare separators.
    pub fn has_row_per_line(&self) -> bool {
        self.rows == Rows::Lines && !self.flat
    }

    #[inline(always)]
    pub fn is_bracketed(&self) -> bool {
        matches!(self.rows, Rows::Brackets { .. })
    }

    #[inline(always)]
    pub fn dot_groups(&self) -> bool {
        self.separator == Separator::Byte(b';')
    }

    #[inline(always)]
    pub fn is_blank(&self, byte: u8) -> bool {
        byte == b' '
            || (byte == b'\t' && self.separator != Separator::Byte(b'\t'))
            || (is_line_end(byte) && self.is_bracketed())
    }

    #[inline(always)]
    pub fn ends_row(&self, byte: u8) -> bool {
        match self.rows {
            Rows::Brackets { close, .. } => byte == close,
            Rows::Lines => is_line_end(byte),
        }
    }

    #[inline(always)]
    fn separates(&self, byte: u8) -> bool {
        match self.separator {
            Separator::Byte(separator) => byte == separator,
            Separator::Blanks | Separator::Digits => self.is_blank(byte),
        }
    }

    #[inline(always)]
    pub fn skip_blanks(&self, bytes: &[u8], from: usize) -> usize {
        bytes[from..]
            .iter()
            .position(|&byte| !self.is_blank(byte))
            .map_or(bytes.len(), |blanks| from + blanks)
    }

    /// Skips what may stand between two rows in brackets.
    #[inline(always)]
    pub fn skip_joint(&self, bytes: &[u8], from: usize) -> usize {
        let joint = bytes[from..]
            .iter()
            .position(|&byte| byte != b',' && !self.is_blank(byte));
        joint.map_or(bytes.len(), |joint| from + joint)
    }

    #[inline(always)]
    pub fn may_end_with_missing_cell(&self) -> bool {
        matches!(self.separator, Separator::Byte(_)) && !self.trailing_separator
    }

    /// Whether `text` starts a comment, and not with `#N/A` or a spreadsheet's error.
    pub fn starts_comment(&self, text: &[u8]) -> bool {
        if text.first() != Some(&b'#') || self.is_bracketed() {
            return false;
        }
        let ends = |&byte: &u8| self.separates(byte) || self.is_blank(byte) || is_line_end(byte);
        let (word, rest) = text.split_at(
            text.iter()
                .take(32)
                .position(ends)
                .unwrap_or(text.len().min(32)),
        );
        // A rule of hashes is a comment, unless cells follow as they do a spreadsheet's `####`.
        let rule = word.ends_with(b"#")
            && !matches!(rest, [next, ..] if self.separator == Separator::Byte(*next));
        rule || !(word
            .get(..4)
            .is_some_and(|start| start.eq_ignore_ascii_case(b"#N/A"))
            || cell::is_spreadsheet_error(word))
    }

    /// Whether the line that `text` starts holds a row, and is not blank or a comment.
    pub fn starts_row(&self, text: &[u8]) -> bool {
        let text = &text[self.skip_blanks(text, 0)..];
        text.first().is_some_and(|&byte| !is_line_end(byte)) && !self.starts_comment(text)
    }

    /// The field at `from`. A comment may start a line, or follow a blank after the labels.
    #[inline]
    pub fn field<'a>(&self, bytes: &'a [u8], from: usize, number: usize) -> Field<'a> {
        let start = self.skip_blanks(bytes, from);
        let field = |stop: usize, end, next| {
            let length = bytes[start..stop]
                .iter()
                .rposition(|&byte| !self.is_blank(byte))
                .map_or(0, |last| last + 1);
            Field {
                text: &bytes[start..start + length],
                start,
                end,
                next,
            }
        };
        let (mut quoted, may_quote) = (false, bytes.get(start) == Some(&b'"'));
        for (at, &byte) in bytes.iter().enumerate().skip(start) {
            if byte.is_ascii_digit() && at - start < FIELD_LIMIT {
                continue;
            }
            if at - start >= FIELD_LIMIT {
                return field(at, End::TooLong, at);
            } else if byte == b'"' && may_quote {
                quoted = !quoted;
            } else if quoted {
                if is_line_end(byte) || self.ends_row(byte) {
                    return field(at, End::UnclosedQuote, at);
                }
            } else if self.ends_row(byte) {
                return field(at, End::Row, at + 1);
            } else if self.separates(byte) {
                return field(at, End::Separator, at + 1);
            } else if byte == b'#' {
                let after_blank = if at > 0 {
                    self.is_blank(bytes[at - 1])
                } else {
                    self.separates(b' ')
                };
                if ((number == 0 && at == start) || (after_blank && number >= self.labels))
                    && self.starts_comment(&bytes[at..])
                {
                    return field(at, End::Comment, at);
                }
            }
        }
        field(
            bytes.len(),
            if quoted {
                End::UnclosedQuote
            } else {
                End::Input
            },
            bytes.len(),
        )
    }

    /// The fields of one row. Between blanks there is no empty field.
    pub fn fields<'a>(&'a self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut next = Some((0, 0));
        let fields = std::iter::from_fn(move || {
            let (from, number) = next?;
            let field = self.field(row, from, number);
            next = (field.end == End::Separator).then_some((field.next, number + 1));
            Some(field.text)
        });
        fields.filter(|text| !text.is_empty() || matches!(self.separator, Separator::Byte(_)))
    }

    /// How many fields a row has, at memory speed unless it has quotes or a comment.
    pub fn count_fields(&self, row: &[u8]) -> usize {
        let quick = |piece: &[u8]| {
            memchr2(b'"', b'#', piece)
                .is_none()
                .then(|| match self.separator {
                    Separator::Byte(separator) => memchr_iter(separator, piece).count(),
                    _ => piece
                        .iter()
                        .zip(&piece[1..])
                        .filter(|&(&a, &b)| (a <= b' ') & (b > b' '))
                        .count(),
                })
        };
        // Pieces stay in cache for both passes. Words are found by pairs, so their pieces overlap.
        let (overlap, first) = match self.separator {
            Separator::Digits => return cell::split_digits(row.trim_ascii_start()).0.len(),
            Separator::Byte(_) => (0, 1),
            Separator::Blanks => (1, usize::from(row.first().is_some_and(|&byte| byte > b' '))),
        };
        let pieces = (0..row.len())
            .step_by(1 << 16)
            .map(|at| &row[at..row.len().min(at + (1 << 16) + overlap)]);
        pieces
            .map(quick)
            .sum::<Option<usize>>()
            .map_or_else(|| self.fields(row).count(), |count| first + count)
    }

    /// Whether a line holds separators and nothing else.
    pub fn is_bare(&self, line: &[u8]) -> bool {
        let Separator::Byte(separator) = self.separator else {
            return false;
        };
        self.fields(line)
            .all(|field| cell::unquote(field).is_empty())
            && memchr(separator, line).is_some()
    }

    /// The first offset after `from` at which a row or a line may start, if `bytes` shows one.
    pub fn next_boundary(&self, bytes: &[u8], from: usize) -> Option<usize> {
        let rest = bytes.get(from..)?;
        let Rows::Brackets { open, close, .. } = self.rows else {
            let end = from + find_line_end(rest)?;
            return Some(
                end + 1 + usize::from(bytes[end] == b'\r' && *bytes.get(end + 1)? == b'\n'),
            );
        };
        // The last row has no boundary after it, which keeps the closing brackets in one chunk.
        let row_follows = |&after: &usize| bytes.get(self.skip_joint(bytes, after)) == Some(&open);
        let closes_grid = |at: usize| {
            bytes[..at]
                .iter()
                .rfind(|&&byte| byte != b',' && !self.is_blank(byte))
                == Some(&close)
        };
        memchr_iter(close, rest)
            .map(|at| from + at + 1)
            .find(|after| row_follows(after) && !closes_grid(after - 1))
    }

    /// The offset after `count` more rows, from a boundary.
    pub fn skip_rows(&self, bytes: &[u8], mut at: usize, mut count: usize) -> Option<usize> {
        while count > 0 {
            count -= usize::from(self.is_bracketed() || self.starts_row(&bytes[at..]));
            at = self.next_boundary(bytes, at)?;
        }
        Some(at)
    }

    /// A place to cut near `target`: a boundary within `slack` of it, or else between two fields.
    pub fn cut_near(&self, bytes: &[u8], target: usize, slack: usize) -> Option<usize> {
        let (from, window) = (
            target.saturating_sub(slack),
            bytes.get(..target + 2 * slack)?,
        );
        if let Some(boundary) = self
            .next_boundary(window, target)
            .or_else(|| self.next_boundary(window, from))
        {
            return Some(boundary);
        }
        // A separator with no quote beside it may be inside a quoted cell.
        let quotes = memchr(b'"', &window[target..]).is_some();
        let parts = |at: &usize| match self.separator {
            Separator::Digits => bytes[at - 1].is_ascii_digit() && bytes[*at].is_ascii_digit(),
            _ if quotes && bytes[*at] != b'"' && bytes[at.saturating_sub(2)] != b'"' => false,
            _ => {
                self.separates(bytes[at - 1])
                    && !self.is_blank(bytes[*at])
                    && !self.ends_row(bytes[*at])
            }
        };
        (target.max(1)..bytes.len())
            .find(|at| parts(at) || (!self.is_bracketed() && bytes[at - 1] == b'\n'))
    }

    /// Whether `lines` has no row, other than of bare separators.
    pub fn has_only_bare_rows(&self, lines: &[u8]) -> bool {
        lines
            .split(|&byte| is_line_end(byte))
            .all(|line| !self.starts_row(line) || self.is_bare(line))
    }

    /// How many rows of bare separators end `lines`.
    pub fn bare_rows_at_end(&self, mut lines: &[u8]) -> usize {
        let mut count = 0;
        while self.has_row_per_line() && !lines.is_empty() {
            let start =
                memchr::memrchr2(b'\n', b'\r', &lines[..lines.len() - 1]).map_or(0, |end| end + 1);
            let line;
            (lines, line) = lines.split_at(start);
            match (self.starts_row(line), self.is_bare(line)) {
                (true, false) => break,
                (row, _) => count += usize::from(row),
            }
        }
        count
    }
}
