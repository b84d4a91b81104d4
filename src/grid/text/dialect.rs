//! The description of a text, and what it makes of single bytes and lines.

use super::lines::{find_line_end, is_line_end, is_row_count, is_rule};
use crate::grid::missing::NoData;
use crate::grid::options::Separator;
use crate::grid::spelling::{self, Flaw};

/// No spreadsheet error is longer.
const LONGEST_HASH_WORD: usize = 32;

/// What opens and closes a code block in Markdown.
pub(in crate::grid) const FENCE: &[u8] = b"```";

/// What parts the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grid) enum Rows {
    Lines,
    /// Lines or semicolons, up to a closing bracket, as in MATLAB's `[4 9 2; 3 5 7]`.
    Literal {
        close: u8,
    },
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
    pub nodata: NoData,
    /// Cells fill rows of a known width, wherever the lines or the brackets end.
    pub flat: bool,
    /// Lines end with a separator, so an empty last field is not a missing cell.
    pub trailing_separator: bool,
    /// Fields before the first cell of a line.
    pub labels: usize,
    /// Those of them that would be cells after all if they held a number.
    pub doubtful_labels: Vec<usize>,
    /// The label may be several words, though blanks part the cells: `New York 4 9 2`.
    pub has_wordy_label: bool,
    /// The first label is the nothing before a table's left border: `| 4 | 9 | 2 |`.
    pub has_border: bool,
    /// Rules, such as `+---+---+`, may stand between the rows.
    pub has_rules: bool,
    /// The grid is in a Markdown code block, so that a fence of backticks ends it.
    pub has_fences: bool,
    /// Comments in the style of Python or C may stand between rows in brackets.
    pub has_code_comments: bool,
    /// A header line that would pass for a row, were it repeated.
    pub header: Option<Vec<u8>>,
}

impl Dialect {
    pub fn new(separator: Separator, rows: Rows, nodata: NoData) -> Self {
        Self {
            separator,
            rows,
            nodata,
            flat: false,
            trailing_separator: rows != Rows::Lines,
            labels: 0,
            doubtful_labels: Vec::new(),
            has_wordy_label: false,
            has_border: false,
            has_rules: false,
            has_fences: false,
            has_code_comments: false,
            header: None,
        }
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

    /// The separator, or a space if it is any run of blanks.
    #[inline(always)]
    pub fn usual_separator(&self) -> u8 {
        self.separator.byte().unwrap_or(b' ')
    }

    /// Whether a dot may group thousands, as it does in the countries that write semicolons.
    #[inline(always)]
    pub fn dot_groups(&self) -> bool {
        self.separator == Separator::Semicolon
    }

    #[inline(always)]
    pub fn may_end_with_missing_cell(&self) -> bool {
        self.separator.byte().is_some() && !self.trailing_separator
    }

    #[inline(always)]
    pub fn is_blank(&self, byte: u8) -> bool {
        byte == b' '
            || (byte == b'\t' && self.separator != Separator::Tab)
            || (is_line_end(byte) && self.is_bracketed())
    }

    #[inline(always)]
    pub fn ends_row(&self, byte: u8) -> bool {
        match self.rows {
            Rows::Lines => is_line_end(byte),
            Rows::Literal { close } => is_line_end(byte) || byte == b';' || byte == close,
            Rows::Brackets { close, .. } => byte == close,
        }
    }

    #[inline(always)]
    pub fn separates(&self, byte: u8) -> bool {
        match self.separator.byte() {
            Some(separator) => byte == separator,
            None => self.is_blank(byte),
        }
    }

    #[inline(always)]
    pub fn skip_blanks(&self, bytes: &[u8], from: usize) -> usize {
        let blanks = bytes[from..].iter().position(|&byte| !self.is_blank(byte));
        blanks.map_or(bytes.len(), |blanks| from + blanks)
    }

    /// Whether a byte may stand between two rows in brackets.
    #[inline(always)]
    pub fn is_joint(&self, byte: u8) -> bool {
        byte == b',' || self.is_blank(byte)
    }

    #[inline(always)]
    pub fn skip_joint(&self, bytes: &[u8], from: usize) -> usize {
        let joint = bytes[from..].iter().position(|&byte| !self.is_joint(byte));
        joint.map_or(bytes.len(), |joint| from + joint)
    }

    /// A field's integer, or `None` if it is missing.
    pub fn read_cell(&self, field: &[u8]) -> Result<Option<i64>, Flaw> {
        self.nodata.read(field, self.dot_groups())
    }

    /// Whether `text` starts a comment, and not with a cell such as `#N/A` or `#DIV/0!`.
    pub fn starts_comment(&self, text: &[u8]) -> bool {
        if text.first() != Some(&b'#') || self.is_bracketed() {
            return false;
        }
        let is_in_word = |&&byte: &&u8| !(self.separates(byte) || byte.is_ascii_whitespace());
        let length = text
            .iter()
            .take(LONGEST_HASH_WORD)
            .take_while(is_in_word)
            .count();
        let (word, rest) = text.split_at(length);
        // A rule of hashes is a comment, unless cells follow as they do a spreadsheet's `####`.
        let cells_follow = !rest.is_empty() && rest.first().copied() == self.separator.byte();
        let is_rule = word.ends_with(b"#") && !cells_follow;
        let is_error = spelling::is_spreadsheet_error(word) && !is_rule;
        !(is_error || self.nodata.covers_text(word))
    }

    /// Whether `text` starts a line that frames a table: a rule, the count of rows below it, or a fence.
    #[inline(always)]
    pub fn starts_frame(&self, text: &[u8]) -> bool {
        (self.has_rules && self.starts_rule(text)) || (self.has_fences && text.starts_with(FENCE))
    }

    fn starts_rule(&self, text: &[u8]) -> bool {
        let text = &text[self.skip_blanks(text, 0)..];
        let inside = match text {
            [b'|', inside @ ..] if self.has_border => inside,
            _ => text,
        };
        let first_field = inside
            .split(|&byte| byte == b'|' || is_line_end(byte))
            .next();
        if self.read_cell(first_field.unwrap_or_default()).is_ok() {
            return false;
        }
        let line = text[..find_line_end(text).unwrap_or(text.len())].trim_ascii_end();
        is_rule(line) || is_row_count(line)
    }

    /// Whether the line that `text` starts holds a row, and is not blank, a comment or a rule.
    pub fn starts_row(&self, text: &[u8]) -> bool {
        let text = &text[self.skip_blanks(text, 0)..];
        text.first().is_some_and(|&byte| !is_line_end(byte))
            && !self.starts_comment(text)
            && !self.starts_frame(text)
    }
}
