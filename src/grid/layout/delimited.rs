//! Lines of cells: finds the separator, the first row and the width.

use super::labels;
use super::sample::{Line, Lines};
use super::{Body, Layout};
use crate::grid::text::{Dialect, Flaw, Rows, Separator, parse_cell, split_digits, unquote};
use crate::grid::{GridError, ReadOptions};

/// The sample ends after this many lines with numbers, and each gives this many fields.
const SAMPLE_ROWS: usize = 24;
pub(super) const SAMPLE_FIELDS: usize = 48;
/// Past this, more lines are read only while they could be a header or numbered rows.
const SAMPLE_BYTES: usize = 1 << 20;
const TITLE_LINE_LIMIT: usize = 10_000;
/// The most bytes that a cell takes in any common spelling.
const LONGEST_CELL: usize = 32;

/// In order of preference, where several fit equally.
const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b'\t'),
    Separator::Byte(b','),
    Separator::Blanks,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Integer(i64),
    /// A number that the decoder will refuse, such as a fraction.
    Flawed,
    Empty,
    Missing,
    Word,
    /// Not a number, but with digits and at most one letter: a date or a slip of the hand.
    Garbled,
}

impl Token {
    pub fn of(field: &[u8]) -> Self {
        match parse_cell(field, false) {
            Ok(Some(value)) => Self::Integer(value),
            Ok(None) if unquote(field).is_empty() => Self::Empty,
            Ok(None) => Self::Missing,
            Err(Flaw::Text) if is_garbled(unquote(field)) => Self::Garbled,
            Err(Flaw::Text) => Self::Word,
            Err(_) => Self::Flawed,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Flawed)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Word | Self::Garbled)
    }
}

fn is_garbled(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
        && text.iter().filter(|byte| byte.is_ascii_alphabetic()).count()
            <= usize::from(!text[0].is_ascii_alphabetic())
}

/// The start of a line, split by one separator.
pub(super) struct Record {
    /// The line's place among the [`Lines`].
    pub index: usize,
    pub line: Line,
    pub tokens: Vec<Token>,
}

impl Record {
    fn new(index: usize, line: &Line, separator: Separator, skip: usize) -> Self {
        let dialect = Dialect::new(separator, Rows::Lines);
        let mut fields: Vec<_> =
            dialect.fields(&line.prefix).take(skip.saturating_add(SAMPLE_FIELDS + 1)).collect();
        if fields.len() > 1 && (line.is_cut || fields.len() > skip.saturating_add(SAMPLE_FIELDS)) {
            fields.pop();
        }
        Self { index, line: line.clone(), tokens: fields.into_iter().skip(skip).map(Token::of).collect() }
    }

    /// How many fields there are up to the last that is text.
    fn lead(&self) -> usize {
        self.tokens.iter().rposition(|token| token.is_text()).map_or(0, |last| last + 1)
    }

    fn count(&self, from: usize, test: impl Fn(Token) -> bool) -> usize {
        self.tokens.iter().skip(from).filter(|&&token| test(token)).count()
    }

    /// How many cells follow the text.
    fn cells(&self) -> usize {
        self.count(self.lead(), |token| token != Token::Empty)
    }
}

pub(super) fn detect(lines: &mut Lines<'_, '_>, options: &ReadOptions) -> Result<Layout, GridError> {
    let sample = read_sample(lines, options)?;
    let split = |separator| {
        let record = |(index, line)| Record::new(index, line, separator, options.skip_columns);
        sample.iter().enumerate().map(record).collect::<Vec<_>>()
    };
    let appears = |separator: &Separator| match separator {
        Separator::Byte(byte) => sample.iter().any(|line| line.prefix.contains(byte)),
        _ => true,
    };
    let candidates =
        SEPARATORS.into_iter().rev().filter(appears).map(|separator| (separator, split(separator)));
    let fit = |(separator, records): &(Separator, Vec<Record>)| {
        // A separator that splits only the titles is not the grid's.
        let splits = |record: &&Record| {
            record.tokens.len() + options.skip_columns > 1 || *separator == Separator::Blanks
        };
        records.iter().filter(splits).map(Record::cells).sum::<usize>()
    };
    let (mut separator, records) = candidates.max_by_key(fit).unwrap_or((Separator::Blanks, Vec::new()));

    let text_columns = labels::count_text_columns(&records, separator);
    let mut first = find_first_row(&records, text_columns, separator)?;
    let mut shape = None;
    if separator == Separator::Blanks && options.skip_columns == 0 {
        let body = first + usize::from(records.len() > first + 1 && records[first].tokens.len() == 2);
        if is_digit_strings(&records[body..], options) {
            separator = Separator::Digits;
        }
    }
    let mut dialect = Dialect::new(separator, Rows::Lines);
    let count_fields = |lines: &mut Lines<'_, '_>, dialect: &Dialect, index| {
        Ok::<_, GridError>(dialect.count_fields(lines.whole(index)?))
    };

    if let Some(width) = options.width {
        let fits = lines.is_within(
            records[first].index,
            width.get().saturating_add(SAMPLE_FIELDS).saturating_mul(LONGEST_CELL),
        )?;
        let fields = if fits { count_fields(lines, &dialect, records[first].index)? } else { usize::MAX };
        let has_labels = text_columns + options.skip_columns > 0 || (first > 0 && fields == width.get() + 1);
        if !has_labels && fields != width.get() {
            let body = Body::Text(Dialect::new(separator, Rows::Flat));
            return finish("flat", body, &records[first].line, width.get(), None, None);
        }
    }

    // A line with the shape passes for a title or for a short row, depending on its separator.
    let first_line = records[first].index;
    let above = records[..first].first().and_then(|record| shape_of(&record.line));
    if let Some(next) = records.get(first + 1)
        && let Some(numbers) = shape_of(&records[first].line)
    {
        let width = count_fields(lines, &dialect, next.index)? as u64;
        if width != count_fields(lines, &dialect, first_line)? as u64
            && numbers.iter().any(|&side| side == width || side + 1 == width)
        {
            (shape, first) = (Some((numbers, records[first].line.number)), first + 1);
        }
    }
    let shape = shape.or(above.map(|numbers| (numbers, records[0].line.number)));

    dialect.labels = options.skip_columns + text_columns;
    if separator != Separator::Digits {
        first = labels::resolve(lines, &records, first, text_columns, &mut dialect, options)?;
    }
    let row = &records[first];
    let (mut fields, row_bytes) =
        (count_fields(lines, &dialect, row.index)?, lines.whole(row.index)?.len() + 1);
    dialect.trailing_separator = has_trailing_separator(lines, &records, first, &dialect, fields)?;
    fields -= usize::from(dialect.trailing_separator);
    let width = fields.saturating_sub(dialect.labels);
    let rows = match shape {
        Some(([rows, columns] | [columns, rows], _)) if columns == width as u64 => Some(rows),
        Some(([rows, columns], line)) => {
            return Err(GridError::on_line(
                line,
                format!("the shape is given as {rows} by {columns}, but the rows have {width} cells"),
            ));
        }
        None => lines.commented_rows,
    };
    let format = if separator == Separator::Digits { "digits" } else { "delimited" };
    finish(format, Body::Text(dialect), &row.line, width, rows, Some(row_bytes))
}

fn finish(
    format: &str,
    body: Body,
    first: &Line,
    width: usize,
    rows: Option<u64>,
    row_bytes: Option<usize>,
) -> Result<Layout, GridError> {
    let mut layout = Layout::new(format, body, first.start, width as u64, rows)?;
    (layout.row_bytes, layout.detected.skipped_lines) = (row_bytes, first.number - 1);
    Ok(layout)
}

fn read_sample(lines: &mut Lines<'_, '_>, options: &ReadOptions) -> Result<Vec<Line>, GridError> {
    let (mut sample, mut leaders) = (Vec::new(), Vec::new());
    while let Some(line) = lines.get(sample.len())? {
        let words = || line.prefix.split(|byte| b",;|\t ".contains(byte));
        let numbers = words()
            .take(SAMPLE_FIELDS)
            .filter(|word| unquote(word).first().is_some_and(u8::is_ascii_digit))
            .count();
        if numbers > 0 || !line.prefix.iter().any(u8::is_ascii_alphabetic) {
            leaders.push(Token::of(words().next().unwrap_or_default()));
        }
        let plainly_cells = match leaders[..] {
            [.., Token::Integer(above), Token::Integer(below)] => {
                above.checked_add(1) != Some(below) || leaders.len() > 5
            }
            _ => leaders.len() > 5,
        };
        let is_flat_run = options.width.is_some()
            && line.is_cut
            && numbers > 0
            && !lines.is_within(sample.len(), SAMPLE_BYTES)?;
        let enough =
            leaders.len() == SAMPLE_ROWS || (line.start > SAMPLE_BYTES && plainly_cells) || is_flat_run;
        if sample.len() == TITLE_LINE_LIMIT {
            return Err(GridError::Limit(format!(
                "the first {TITLE_LINE_LIMIT} lines hold no grid; pass them with --skip-rows"
            )));
        }
        sample.push(line);
        if enough {
            break;
        }
    }
    Ok(sample)
}

/// The first line of cells. A line above it must not look like a row with a slip in it.
fn find_first_row(records: &[Record], labels: usize, separator: Separator) -> Result<usize, GridError> {
    let is_row =
        |record: &Record| record.lead() <= labels && record.count(labels, |token| token != Token::Empty) > 0;
    let usual = most_common(records.iter().filter(|record| is_row(record)).map(|record| record.tokens.len()));
    let cells = usual.map(|usual| usual - labels);
    for (place, record) in records.iter().enumerate() {
        let numbers = record.count(labels, Token::is_number);
        let like_cells =
            numbers + record.count(labels, |token| matches!(token, Token::Garbled | Token::Missing));
        let is_mistyped = match cells {
            Some(cells) => {
                numbers > 0 && 2 * like_cells >= cells && record.tokens.len().abs_diff(cells + labels) <= 1
            }
            None => numbers > 0 && 2 * like_cells >= record.tokens.len(),
        };
        // A row with another separator is one garbled field.
        let is_foreign = |other| {
            Record::new(0, &record.line, other, 0).count(0, Token::is_number)
                >= cells.unwrap_or(usize::MAX).max(3)
        };
        let is_title = labels > 0 && Some(record.tokens.len()) != usual && record.lead() > 0 && !is_mistyped;
        let is_dated =
            separator == Separator::Blanks && record.tokens.len() < cells.unwrap_or(0) && !is_row(record);
        if (is_row(record) && !is_title)
            || (is_mistyped && !is_dated)
            || (record.tokens.contains(&Token::Garbled) && SEPARATORS.into_iter().any(is_foreign))
        {
            return Ok(place);
        }
    }
    // With no row at all, the decoder names the first thing that is not a cell.
    let mut filled =
        (0..records.len()).filter(|&place| records[place].count(0, |token| token != Token::Empty) > 0);
    filled.by_ref().take(2).last().ok_or_else(|| GridError::invalid("the input is empty: it has no cells"))
}

pub(super) fn most_common(values: impl Iterator<Item = usize>) -> Option<usize> {
    let values: Vec<_> = values.collect();
    values.iter().copied().max_by_key(|value| values.iter().filter(|&other| other == value).count())
}

/// One number, or two, alone on a line: the sides of the grid.
fn shape_of(line: &Line) -> Option<[u64; 2]> {
    let words = line.prefix.split(|byte| b",;|\t ".contains(byte)).filter(|word| !word.is_empty());
    let numbers: Vec<u64> =
        words.map(|word| str::from_utf8(word).ok()?.parse().ok()).take(3).collect::<Option<_>>()?;
    match numbers[..] {
        [side] => Some([side, side]),
        [rows, columns] => Some([rows, columns]),
        _ => None,
    }
}

fn is_digit_strings(rows: &[Record], options: &ReadOptions) -> bool {
    /// No `i64` has more digits.
    const LONGEST_NUMBER: usize = 19;
    let length = |row: &Record| {
        (row.tokens.len() == 1).then(|| split_digits(row.line.prefix.trim_ascii_start()).0.len())
    };
    let Some(first) = rows.first().and_then(length).filter(|&first| first >= 3) else { return false };
    let only_digits =
        |row: &Record| row.line.prefix.trim_ascii().get(first).is_none_or(u8::is_ascii_whitespace);
    let equal = rows.iter().all(|row| length(row) == Some(first) && only_digits(row));
    let one_a_line = options.width.is_some_and(|width| width.get() != first && rows.len() > 1);
    first > LONGEST_NUMBER || (equal && !one_a_line)
}

/// Whether the first row's last field is empty, and so is that of every line of its length.
fn has_trailing_separator(
    lines: &mut Lines<'_, '_>,
    records: &[Record],
    first: usize,
    dialect: &Dialect,
    fields: usize,
) -> Result<bool, GridError> {
    let Separator::Byte(separator) = dialect.separator else { return Ok(false) };
    let ends_empty = |line: &[u8]| {
        let uncommented = memchr::memchr(b'#', line)
            .filter(|&at| dialect.starts_comment(&line[at..]))
            .map_or(line, |at| &line[..at]);
        uncommented.iter().rfind(|&&byte| !dialect.is_blank(byte)) == Some(&separator)
    };
    if lines.whole(records[first].index)?.trim_ascii_end().last().is_some_and(u8::is_ascii_digit)
        && separator != b'\t'
    {
        return Ok(false);
    }
    for record in records[first..].iter().chain(first.checked_sub(1).map(|header| &records[header])) {
        let line = lines.whole(record.index)?;
        if !ends_empty(line) && (record.index == records[first].index || dialect.count_fields(line) == fields)
        {
            return Ok(false);
        }
    }
    Ok(true)
}
