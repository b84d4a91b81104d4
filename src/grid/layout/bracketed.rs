//! Nested lists: JSON, Python, NumPy's printing and C initialisers.

use super::sample::Lines;
use super::{Body, HEAD_BYTES, Layout};
use crate::grid::text::{Dialect, Rows, Separator, count_lines, parse_cell};
use crate::grid::{GridError, ReadOptions};

/// How many lines of titles or code may precede the list.
const LEAD_LINES: usize = 8;

fn closer(open: u8) -> Option<u8> {
    b"[{(".iter().position(|&byte| byte == open).map(|index| b"]})"[index])
}

/// Where the brackets before the first cell are, from the outermost.
fn find_openers(text: &[u8], line_length: usize) -> Option<Vec<usize>> {
    let from = |start: usize| {
        let marks = text.iter().enumerate().skip(start).filter(|(_, byte)| !byte.is_ascii_whitespace());
        let openers: Vec<_> =
            marks.take_while(|&(_, &byte)| closer(byte).is_some()).map(|(at, _)| at).collect();
        let rest = text[openers.last()? + 1..].trim_ascii_start();
        let before = text[..start].trim_ascii_end();
        // The parenthesis of a call such as `array(` is not part of the list.
        let is_call = text[start] == b'(' && before.last().is_some_and(u8::is_ascii_alphanumeric);
        let (cell, after) =
            rest.split_at(rest.iter().position(|byte| b",]}) \t\r\n".contains(byte)).unwrap_or(rest.len()));
        // A lone pair must hold two cells and start its line, unlike `a[6]`, `[1,]` or `Run (3, 4)`.
        let second = after.iter().find(|byte| !b", \t\r\n".contains(byte));
        let is_row = !cell.is_empty()
            && parse_cell(cell, false).is_ok()
            && second.is_some_and(|byte| !b"]})".contains(byte))
            && (before.is_empty() || before.ends_with(b"(") || before.ends_with(b"="));
        (!is_call
            && (openers.len() > 1 || is_row)
            && (openers.len() > 1 || text[start] != b'(' || before.is_empty()))
        .then_some(openers)
    };
    (0..line_length).filter(|&start| closer(text[start]).is_some()).find_map(from)
}

pub(super) fn detect(lines: &mut Lines<'_, '_>, options: &ReadOptions) -> Result<Option<Layout>, GridError> {
    for index in 0..LEAD_LINES {
        let Some(line) = lines.get(index)? else { break };
        let text = lines.bytes(line.start, line.start + HEAD_BYTES)?.to_vec();
        if let Some(openers) = find_openers(&text, line.prefix.len()) {
            let mut layout = describe(lines, line.start, &text, &openers, options)?;
            layout.detected.skipped_lines = line.number - 1 + count_lines(&text, openers[0]);
            return Ok(Some(layout));
        }
        if line.is_cut || !line.prefix.iter().any(u8::is_ascii_alphabetic) {
            break;
        }
    }
    Ok(None)
}

fn describe(
    lines: &mut Lines<'_, '_>,
    offset: usize,
    text: &[u8],
    openers: &[usize],
    options: &ReadOptions,
) -> Result<Layout, GridError> {
    let (start, row_open) = match *openers {
        [row] => (row, row),
        [outer, row] => (outer + 1, row),
        _ => {
            return Err(GridError::invalid(
                "the brackets are nested more than two deep, and a grid has two dimensions",
            ));
        }
    };
    let open = text[row_open];
    let close = closer(open).unwrap_or(b']');
    let first_row = text[row_open + 1..].split(|&byte| byte == close).next().unwrap_or_default();
    if first_row.contains(&b';') {
        return Err(GridError::invalid(
            "this is a MATLAB literal; write the matrix with writematrix or dlmwrite",
        ));
    }
    let spaced = !first_row.contains(&b',') && first_row.trim_ascii().iter().any(u8::is_ascii_whitespace);
    let separator = if spaced { Separator::Blanks } else { Separator::Byte(b',') };
    let dialect = Dialect::new(separator, Rows::Brackets { open, close, nested: openers.len() == 2 });

    let cells_start = offset + row_open + 1;
    let row_end = lines.find(cells_start, |bytes| memchr::memchr(close, bytes))?;
    let row = lines.bytes(cells_start, row_end)?.trim_ascii();
    let width = if row.is_empty() { 0 } else { dialect.count_fields(row.strip_suffix(b",").unwrap_or(row)) };
    let mut layout = Layout::new("bracketed", Body::Text(dialect), offset + start, width as u64, None)?;
    layout.row_bytes = Some(row_end + 2 - cells_start);
    // One list of all the cells fills rows of the given width.
    if let Some(given) =
        options.width.filter(|given| openers.len() == 1 && width % given.get() == 0 && width != given.get())
    {
        return Err(GridError::Invalid(format!(
            "--width {given} cannot reshape a list in brackets; remove the brackets, or nest the rows"
        )));
    }
    Ok(layout)
}
