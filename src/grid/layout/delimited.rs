//! Lines of cells: finds the separator, the first row and the width.

use super::record::{Record, SAMPLE_FIELDS, Token, most_common};
use super::sample::{Line, Lines};
use super::{Body, Layout, labels};
use crate::grid::text::{Dialect, Separator, split_digits, unquote};
use crate::grid::{GridError, ReadOptions};

/// The sample ends after this many lines with numbers.
const SAMPLE_ROWS: usize = 24;
/// Past this, more lines are read only while they could be a header and numbered rows.
const SAMPLE_BYTES: usize = 1 << 20;
const LONG_SAMPLE_ROWS: usize = 6;
const TITLE_LINE_LIMIT: usize = 10_000;
/// The most bytes that a cell takes in any common spelling.
const LONGEST_CELL: usize = 32;
/// No `i64` has more digits.
const LONGEST_NUMBER: usize = 19;

/// The later wins where two fit equally.
const SEPARATORS: [Separator; 5] = [
    Separator::Blanks,
    Separator::Byte(b','),
    Separator::Byte(b'\t'),
    Separator::Byte(b'|'),
    Separator::Byte(b';'),
];

pub(super) fn detect(
    lines: &mut Lines<'_, '_>,
    options: &ReadOptions,
) -> Result<Layout, GridError> {
    let sample = read_sample(lines, options)?;
    let (separator, records) = choose_separator(&sample, options);
    let text_columns = labels::count_text_columns(&records, separator);
    let mut first = find_first_row(&records, text_columns, separator)?;
    let mut dialect = Dialect::lines(if is_digit_strings(&records[first..], options) {
        Separator::Digits
    } else {
        separator
    });
    dialect.labels = options.skip_columns + text_columns;

    if let Some(width) = options
        .width
        .map(usize::from)
        .filter(|_| dialect.labels == 0)
    {
        // Lines that are the rows already keep their check for ragged ones.
        let line = records[first].line;
        let is_short = lines.is_within(
            line,
            width
                .saturating_add(SAMPLE_FIELDS)
                .saturating_mul(LONGEST_CELL),
        )?;
        if !is_short
            || !(width..=width + usize::from(first > 0))
                .contains(&dialect.count_fields(lines.whole(line)?))
        {
            return finish("flat", dialect.flattened(), line, width, None, None);
        }
    }

    // A line with the shape passes for a short row, or for a title if its separator differs.
    if let [top, next, ..] = &records[first..]
        && shape_of(top.line).is_some()
        && dialect.count_fields(lines.whole(next.line)?)
            > dialect.count_fields(lines.whole(top.line)?)
    {
        first += 1;
    }
    let shape = records[..first]
        .iter()
        .rev()
        .take(2)
        .find_map(|record| Some((shape_of(record.line)?, record.line.number)));
    if dialect.separator != Separator::Digits {
        first = labels::resolve(lines, &records, first, text_columns, &mut dialect, options)?;
    }

    let line = records[first].line;
    let (fields, row_bytes) = lines
        .whole(line)
        .map(|row| (dialect.count_fields(row), row.len() + 1))?;
    dialect.trailing_separator = has_trailing_separator(lines, &records, first, &dialect, fields)?;
    let width = (fields - usize::from(dialect.trailing_separator)).saturating_sub(dialect.labels);
    let rows = match shape {
        Some(([rows, columns] | [columns, rows], _)) if columns == width as u64 => Some(rows),
        Some(([rows, columns], line)) => {
            let problem = format!(
                "this gives the shape as {rows} by {columns}, but the next rows have {width} cells; if it is a title, use --skip-rows"
            );
            return Err(GridError::on_line(line, problem));
        }
        None => lines.commented_rows,
    };
    finish(
        if dialect.separator == Separator::Digits {
            "digits"
        } else {
            "delimited"
        },
        dialect,
        line,
        width,
        rows,
        Some(row_bytes),
    )
}

fn finish(
    format: &str,
    dialect: Dialect,
    first: &Line,
    width: usize,
    rows: Option<u64>,
    row_bytes: Option<usize>,
) -> Result<Layout, GridError> {
    let mut layout = Layout::new(format, Body::Text(dialect), first.start, width as u64, rows)?;
    (layout.row_bytes, layout.detected.skipped_lines) = (row_bytes, first.number - 1);
    Ok(layout)
}

fn words(line: &Line) -> impl Iterator<Item = &[u8]> {
    line.prefix.split(|byte| b",;|\t ".contains(byte))
}

fn read_sample(lines: &mut Lines<'_, '_>, options: &ReadOptions) -> Result<Vec<Line>, GridError> {
    let (mut sample, mut leaders) = (Vec::new(), Vec::new());
    while let Some(line) = lines.get(sample.len())? {
        if sample.len() == TITLE_LINE_LIMIT {
            return Err(GridError::Limit(format!(
                "the first {TITLE_LINE_LIMIT} lines hold no grid; pass them with --skip-rows"
            )));
        }
        let is_number = |word: &[u8]| {
            unquote(word)
                .iter()
                .find(|byte| !b"+-".contains(byte))
                .is_some_and(u8::is_ascii_digit)
        };
        let has_numbers = words(&line)
            .filter(|word| !word.is_empty())
            .take(SAMPLE_FIELDS)
            .any(|word| is_number(word) || Token::of(word) == Token::Missing);
        leaders.extend(words(&line).next().filter(|_| has_numbers).map(Token::of));
        let is_numbered = !matches!(leaders[..], [.., Token::Integer(above), Token::Integer(below)] if above.checked_add(1) != Some(below));
        let is_long =
            line.start > SAMPLE_BYTES && (!is_numbered || leaders.len() >= LONG_SAMPLE_ROWS);
        let is_flat_run =
            options.width.is_some() && has_numbers && !lines.is_within(&line, SAMPLE_BYTES)?;
        sample.push(line);
        if leaders.len() == SAMPLE_ROWS || is_long || is_flat_run {
            break;
        }
    }
    Ok(sample)
}

/// The separator that makes the most cells of the sample, and the sample split by it.
fn choose_separator<'a>(sample: &'a [Line], options: &ReadOptions) -> (Separator, Vec<Record<'a>>) {
    let appears = |separator: &Separator| match separator {
        Separator::Byte(byte) => sample.iter().any(|line| line.prefix.contains(byte)),
        _ => true,
    };
    let split = |separator| {
        (
            separator,
            sample
                .iter()
                .map(|line| Record::new(line, separator, options.skip_columns))
                .collect(),
        )
    };
    let cells = |(separator, records): &(Separator, Vec<Record<'_>>)| {
        // A separator that splits only the titles is not the grid's.
        let splits = |record: &&Record<'_>| {
            record.tokens.len() + options.skip_columns > 1 || *separator == Separator::Blanks
        };
        records
            .iter()
            .filter(splits)
            .map(|record| record.count(record.lead(), Token::is_filled))
            .sum::<usize>()
    };
    SEPARATORS
        .into_iter()
        .filter(appears)
        .map(split)
        .max_by_key(cells)
        .unwrap_or((Separator::Blanks, Vec::new()))
}

/// The first line of cells. One with a slip in it counts, so that the decoder reports the slip.
fn find_first_row(
    records: &[Record<'_>],
    labels: usize,
    separator: Separator,
) -> Result<usize, GridError> {
    let has_only_cells =
        |record: &Record<'_>| record.lead() <= labels && record.count(labels, Token::is_filled) > 0;
    let usual = most_common(
        records
            .iter()
            .filter(|record| has_only_cells(record))
            .map(|record| record.tokens.len()),
    );
    let is_row = |record: &Record<'_>| {
        let fields = record.tokens.len();
        let (usual, cells) = usual.map_or((fields, fields), |usual| (usual, usual - labels));
        let numbers = record.count(labels, Token::is_number);
        let like_cells = numbers
            + record.count(labels, |token| {
                matches!(token, Token::Garbled | Token::Missing)
            });
        // Between blanks, a title such as `Run 7` is often one word short of a row.
        let least_fields = usual - usize::from(separator != Separator::Blanks && usual > 0);
        let is_mistyped =
            numbers > 0 && 2 * like_cells >= cells && (least_fields..=usual + 1).contains(&fields);
        let has_other_separator =
            |other| Record::new(record.line, other, 0).count(0, Token::is_number) >= cells.max(3);
        is_mistyped
            || (has_only_cells(record) && (record.lead() == 0 || fields == usual))
            || (record.tokens.contains(&Token::Garbled)
                && SEPARATORS.into_iter().any(has_other_separator))
    };
    // With no row at all, the decoder names the first thing below a header that is not a cell.
    let filled = (0..records.len()).filter(|&place| records[place].count(0, Token::is_filled) > 0);
    records
        .iter()
        .position(is_row)
        .or(filled.take(2).last())
        .ok_or_else(|| GridError::invalid("the input is empty: it has no cells"))
}

/// One number, or two, alone on a line: the sides of the grid.
fn shape_of(line: &Line) -> Option<[u64; 2]> {
    let side = |word: &[u8]| {
        str::from_utf8(word)
            .ok()?
            .parse()
            .ok()
            .filter(|&side| side > 0)
    };
    match words(line)
        .filter(|word| !word.is_empty())
        .map(side)
        .take(3)
        .collect::<Option<Vec<u64>>>()?[..]
    {
        [side] => Some([side, side]),
        [rows, columns] => Some([rows, columns]),
        _ => None,
    }
}

/// Whether the rows, after any line with the shape, are digits with no separator.
fn is_digit_strings(rows: &[Record<'_>], options: &ReadOptions) -> bool {
    let length = |row: &Record<'_>| {
        let (digits, rest) = split_digits(row.line.prefix.trim_ascii_start());
        (row.tokens.len() == 1 && rest.first().is_none_or(u8::is_ascii_whitespace))
            .then_some(digits.len())
    };
    let has_shape = rows.len() > 1
        && length(&rows[0]).is_none_or(|length| length < 3)
        && shape_of(rows[0].line).is_some();
    let rows = &rows[usize::from(has_shape)..];
    let Some(first) = length(&rows[0]).filter(|&first| first >= 3 && options.skip_columns == 0)
    else {
        return false;
    };
    let is_one_a_line = options
        .width
        .is_some_and(|width| width.get() != first && rows.len() > 1);
    first > LONGEST_NUMBER || (rows.iter().all(|row| length(row) == Some(first)) && !is_one_a_line)
}

/// Whether the first row's last field is empty, and so is that of every line of its length.
fn has_trailing_separator(
    lines: &mut Lines<'_, '_>,
    records: &[Record<'_>],
    first: usize,
    dialect: &Dialect,
    fields: usize,
) -> Result<bool, GridError> {
    let Separator::Byte(separator) = dialect.separator else {
        return Ok(false);
    };
    let ends_empty = |line: &[u8]| {
        let tail = &line[line.len().saturating_sub(super::HEAD_BYTES)..];
        let comment = (0..tail.len()).find(|&at| dialect.starts_comment(&tail[at..]));
        tail[..comment.unwrap_or(tail.len())]
            .iter()
            .rfind(|&&byte| !dialect.is_blank(byte))
            == Some(&separator)
    };
    let header = first.checked_sub(1).map(|header| &records[header]);
    for (place, record) in records[first..].iter().chain(header).enumerate() {
        let line = lines.whole(record.line)?;
        if !ends_empty(line) && (place == 0 || dialect.count_fields(line) == fields) {
            return Ok(false);
        }
    }
    Ok(true)
}
