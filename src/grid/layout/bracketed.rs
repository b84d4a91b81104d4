//! Nested lists: JSON, Python, NumPy's printing and C initialisers.

use super::sample::Lines;
use super::{Body, HEAD_BYTES, Layout};
use crate::grid::text::{Dialect, Rows, Separator, count_lines, parse_cell};
use crate::grid::{GridError, ReadOptions};

/// How many lines of titles or code may precede the list.
const LEAD_LINES: usize = 8;

fn closer(open: u8) -> Option<u8> {
    b"[{("
        .iter()
        .position(|&byte| byte == open)
        .map(|index| b"]})"[index])
}

/// Where the brackets before the first cell are, from the outermost, if a list starts at `text[start]`.
fn openers_at(text: &[u8], start: usize) -> Option<Vec<usize>> {
    let before = text[..start].trim_ascii_end();
    // The parenthesis of a call such as `array(` is not part of the list.
    if text[start] == b'(' && before.last().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let marks = text
        .iter()
        .enumerate()
        .skip(start)
        .filter(|(_, byte)| !byte.is_ascii_whitespace());
    let openers: Vec<_> = marks
        .take_while(|&(_, &byte)| closer(byte).is_some())
        .map(|(at, _)| at)
        .collect();
    let rest = text[openers.last()? + 1..].trim_ascii_start();
    let (cell, after) = rest.split_at(
        rest.iter()
            .position(|byte| b",]}) \t\r\n".contains(byte))
            .unwrap_or(rest.len()),
    );
    // A lone pair must start its line and hold two cells, unlike `a[6]`, `[1,]` or `Run [3, 4]`.
    let has_second = after
        .iter()
        .find(|byte| !b", \t\r\n".contains(byte))
        .is_some_and(|byte| !b"]})".contains(byte));
    let starts_line = before.is_empty()
        || (text[start] != b'(' && (before.ends_with(b"(") || before.ends_with(b"=")));
    let is_row = starts_line && !cell.is_empty() && parse_cell(cell, false).is_ok() && has_second;
    (openers.len() > 1 || is_row || text.trim_ascii() == b"[]").then_some(openers)
}

pub(super) fn detect(
    lines: &mut Lines<'_, '_>,
    options: &ReadOptions,
) -> Result<Option<Layout>, GridError> {
    for index in 0..LEAD_LINES {
        let Some(line) = lines.get(index)? else { break };
        let text = lines.bytes(line.start, line.start + HEAD_BYTES)?.to_vec();
        let mut starts = (0..line.prefix.len()).filter(|&start| closer(text[start]).is_some());
        if let Some(openers) = starts.find_map(|start| openers_at(&text, start)) {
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
    let first_row = text[row_open + 1..]
        .split(|&byte| byte == close)
        .next()
        .unwrap_or_default();
    if first_row.contains(&b';') {
        return Err(GridError::invalid(
            "this is a MATLAB literal; write the matrix with writematrix or dlmwrite",
        ));
    }
    let spaced =
        !first_row.contains(&b',') && first_row.trim_ascii().iter().any(u8::is_ascii_whitespace);
    let separator = if spaced {
        Separator::Blanks
    } else {
        Separator::Byte(b',')
    };
    let dialect = Dialect::new(
        separator,
        Rows::Brackets {
            open,
            close,
            nested: openers.len() == 2,
        },
    );

    let cells_start = offset + row_open + 1;
    if let Some(width) = options.width.filter(|_| openers.len() == 1) {
        return Layout::new(
            "flat",
            Body::Text(dialect.flattened()),
            offset + start,
            width.get() as u64,
            None,
        );
    }
    let row_end = lines.find(cells_start, |bytes| memchr::memchr(close, bytes))?;
    let row = lines.bytes(cells_start, row_end)?.trim_ascii();
    let width = if row.is_empty() {
        0
    } else {
        dialect.count_fields(row.strip_suffix(b",").unwrap_or(row))
    };
    let layout = Layout::new(
        "bracketed",
        Body::Text(dialect),
        offset + start,
        width as u64,
        None,
    )?;
    Ok(Layout {
        row_bytes: Some(row_end + 2 - cells_start),
        ..layout
    })
}
