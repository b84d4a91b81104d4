//! Lists in brackets: JSON, Python, NumPy's printing, C initialisers and MATLAB's literals.

use memchr::{memchr, memmem};

use crate::grid::detect::{HEAD_BYTES, LineReader, Probe};
use crate::grid::error::{GridError, Invalid};
use crate::grid::layout::Layout;
use crate::grid::missing::NoData;
use crate::grid::options::Separator;
use crate::grid::shape::Shape;
use crate::grid::spelling::Flaw;
use crate::grid::text::{Dialect, Rows, count_lines, find_line_end, is_line_end};

/// How many lines of titles or code may precede the list.
const LEAD_LINES: usize = 24;
/// Comments between the rows are allowed if there is one within this many bytes of the first.
const COMMENT_SEARCH: usize = 64 << 10;

/// Where a list starts.
struct Opening {
    /// The offset of the first row's bracket.
    row: usize,
    /// The offset of the bracket around all rows, if there is one.
    outer: Option<usize>,
    /// The line of the first bracket.
    line: u64,
    open: u8,
    close: u8,
}

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    if probe.options.separator == Some(Separator::Digits) {
        return Ok(None);
    }
    let opening = find_opening(probe)?;
    opening.map(|opening| describe(probe, &opening)).transpose()
}

fn find_opening(probe: &mut Probe<'_, '_>) -> Result<Option<Opening>, GridError> {
    let mut lines = LineReader::new(probe);
    for _ in 0..LEAD_LINES {
        let Some(line) = lines.next(probe)? else {
            break;
        };
        let text = probe.peek(line.start..line.start + HEAD_BYTES)?;
        let length = find_line_end(text).unwrap_or(text.len());
        if let Some(brackets) = (0..length).find_map(|at| opening_brackets(text, at)) {
            let (outer, row) = match brackets[..] {
                [row] => (None, row),
                [outer, row] => (Some(outer), row),
                _ => return Err(Invalid::DeepBrackets.into()),
            };
            return Ok(closing_bracket(text[row]).map(|close| Opening {
                row: line.start + row,
                outer: outer.map(|outer| line.start + outer),
                line: line.number,
                open: text[row],
                close,
            }));
        }
        if line.end.is_none() || line.is_row_like {
            break;
        }
    }
    Ok(None)
}

fn closing_bracket(open: u8) -> Option<u8> {
    match open {
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        b'(' => Some(b')'),
        _ => None,
    }
}

/// Where the brackets before the first cell are, from the outermost, if a list starts at `text[start]`.
fn opening_brackets(text: &[u8], start: usize) -> Option<Vec<usize>> {
    let close = closing_bracket(text[start])?;
    let before = text[..start].trim_ascii_end();
    // The parenthesis of a call such as `array(` is not part of the list.
    if text[start] == b'(' && before.last().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let mut brackets = Vec::new();
    let mut at = start;
    while text.get(at).copied().and_then(closing_bracket).is_some() {
        brackets.push(at);
        at = skip_gap(text, at + 1);
    }
    let starts_value = before.is_empty()
        || (text[start] != b'(' && (before.ends_with(b"(") || before.ends_with(b"=")));
    let is_list = brackets.len() > 1
        || (starts_value && starts_row(&text[at..], close))
        || text.trim_ascii() == b"[]";
    is_list.then_some(brackets)
}

/// Whether what follows a lone bracket could be a row, perhaps with a marker or a slip in it. These
/// could not: `[6]`, `[1,]`, `[Run 7]`, `[a, b]`, `(6 rows)`, and the label in `[0, 10] 4 9 2`.
fn starts_row(text: &[u8], close: u8) -> bool {
    let mut parts = text.splitn(2, |&byte| byte == close);
    let inside = parts.next().unwrap_or_default();
    let after = parts.next().unwrap_or_default();
    let next = after.iter().find(|byte| !b",;| \t".contains(byte));
    let is_label = next.is_some_and(|byte| byte.is_ascii_digit() || *byte == b'-');

    let fields = inside
        .split(|byte| b",; \t\r\n".contains(byte))
        .filter(|field| !field.is_empty());
    let is_word = |field: &&[u8]| NoData::default().read(field, false) == Err(Flaw::Text);
    let words: Vec<_> = fields.clone().filter(is_word).collect();
    let has_commas = inside.contains(&b',');
    let least_fields = if has_commas || words.is_empty() { 2 } else { 3 };
    let count = fields.count();
    let could_be_cells = 2 * words.len() < count || words.iter().all(|word| *word == words[0]);
    count >= least_fields && could_be_cells && (has_commas || close != b')') && !is_label
}

/// Skips white space and comments.
fn skip_gap(text: &[u8], mut at: usize) -> usize {
    loop {
        let rest = text[at..].trim_ascii_start();
        at = text.len() - rest.len();
        let comment = match rest {
            [b'#', b' ', ..] | [b'/', b'/', ..] => find_line_end(rest),
            [b'/', b'*', ..] => memmem::find(rest, b"*/").map(|end| end + 2),
            _ => None,
        };
        match comment {
            Some(length) => at += length,
            None => return at,
        }
    }
}

fn describe(probe: &mut Probe<'_, '_>, opening: &Opening) -> Result<Layout, GridError> {
    let Opening {
        row,
        outer,
        line,
        open,
        close,
    } = *opening;
    let start = outer.map_or(row, |outer| outer + 1);
    let head = probe.peek(start..start + COMMENT_SEARCH)?;
    let has_code_comments = has_comment_between_rows(head, row - start, close);
    let first_row = head[row - start + 1..].split(|&byte| byte == close).next();
    let first_row = first_row.unwrap_or_default();
    let has_semicolons = first_row.contains(&b';');
    let is_spaced =
        !first_row.contains(&b',') && first_row.trim_ascii().iter().any(u8::is_ascii_whitespace);
    if outer.is_none() && has_lines_of_groups(head, close) {
        return Err(Invalid::DeepBrackets.into());
    }

    let usual = if is_spaced {
        Separator::Blanks
    } else {
        Separator::Comma
    };
    let separator = probe.options.separator.unwrap_or(usual);
    let nested = outer.is_some();
    let mut dialect = probe.dialect(
        separator,
        Rows::Brackets {
            open,
            close,
            nested,
        },
        NoData::default(),
    );
    dialect.has_code_comments = has_code_comments;
    if let Some(width) = probe.options.width.filter(|_| !nested && !has_semicolons) {
        let shape = Shape::new("flat", width.get() as u64, None)?;
        return Ok(Layout::text(shape, dialect.flattened(), start, line));
    }

    let row_end = probe.find(row, |bytes| memchr(close, bytes))?;
    let after = probe.peek(row_end..row_end + HEAD_BYTES)?;
    let is_lone = !nested && !after.contains(&open);
    let cells = probe.bytes.peek(row + 1..row_end)?;
    if is_lone
        && cells
            .trim_ascii()
            .iter()
            .any(|&byte| byte == b';' || is_line_end(byte))
    {
        dialect.rows = Rows::Literal { close };
        return describe_literal(dialect, cells, row + 1, line);
    }
    let shape = Shape::new("bracketed", count_cells(&dialect, cells), None)?;
    let mut layout = Layout::text(shape, dialect, start, line);
    // A comment may hold brackets, so only decoding can tell where the rows are.
    layout.row_bytes = (!has_code_comments).then_some(row_end + 1 - row);
    Ok(layout)
}

/// One pair of brackets around `cells`, whose rows end at semicolons or line ends.
fn describe_literal(
    dialect: Dialect,
    cells: &[u8],
    start: usize,
    line: u64,
) -> Result<Layout, GridError> {
    let mut rows = cells.split(|&byte| dialect.ends_row(byte));
    let first_row = rows.find(|row| dialect.starts_row(row)).unwrap_or_default();
    let blank_start = cells.len() - cells.trim_ascii_start().len();
    let shape = Shape::new("bracketed", count_cells(&dialect, first_row), None)?;
    Ok(Layout::text(
        shape,
        dialect,
        start,
        line + count_lines(cells, blank_start),
    ))
}

fn count_cells(dialect: &Dialect, row: &[u8]) -> u64 {
    let row = row.trim_ascii();
    let row = row.strip_suffix(b",").unwrap_or(row);
    if row.is_empty() {
        0
    } else {
        dialect.count_fields(row) as u64
    }
}

/// Whether a comment comes before the first row, which is at `first_row`, or after any row.
fn has_comment_between_rows(text: &[u8], first_row: usize, close: u8) -> bool {
    let starts_comment = |gap: &[u8]| {
        let mark = gap
            .iter()
            .find(|&&byte| byte != b',' && !byte.is_ascii_whitespace());
        matches!(mark, Some(b'#' | b'/'))
    };
    starts_comment(&text[..first_row])
        || text
            .split(|&byte| byte == close)
            .skip(1)
            .any(starts_comment)
}

/// Whether there are several lines, and the first has several groups, as the pixels of an image are
/// printed: `[4 9 2] [3 5 7]`.
fn has_lines_of_groups(text: &[u8], close: u8) -> bool {
    let groups = |line: &[u8]| line.iter().filter(|&&byte| byte == close).count();
    let mut lines = text.split(|&byte| is_line_end(byte)).map(groups);
    lines.next().is_some_and(|first| first > 1) && lines.any(|later| later > 0)
}
