//! Chooses the separator: the first whose reading accounts for every field.

use super::record::Record;
use super::sample::Line;
use super::table::Table;
use super::token::{Token, count};
use crate::grid::error::{GridError, Problem};
use crate::grid::options::{ReadOptions, Separator};
use crate::grid::text::{Dialect, FENCE, Rows, is_rule};

/// Blanks come last, since they also pad cells and part the words of labels. Commas come just before
/// them, since they are also decimal marks.
const BY_PRIORITY: [Separator; 5] = [
    Separator::Tab,
    Separator::Semicolon,
    Separator::Bar,
    Separator::Comma,
    Separator::Blanks,
];

/// `input` reaches the last known end of the `lines`, of which there is at least one.
///
/// If no reading fits, this is the nearest one, and the decoder will name the line at fault.
pub(in crate::grid) fn choose_table<'s>(
    lines: &'s [Line],
    input: &[u8],
    options: &ReadOptions,
) -> Result<Table<'s>, GridError> {
    let read = |separator| read_as(separator, lines, input, options);
    match options.separator {
        None => {}
        Some(Separator::Digits) => return Ok(read(Separator::Blanks)),
        Some(separator) => return Ok(read(separator)),
    }
    let appears = |separator: &Separator| {
        let has = |byte| {
            lines
                .iter()
                .any(|line| memchr::memchr(byte, &line.text).is_some())
        };
        separator.byte().is_none_or(has)
    };
    // A separator that splits only the titles is not the grid's.
    let splits_rows =
        |table: &Table<'_>| table.fields() > 1 || table.separator() == Separator::Blanks;
    let mut tables = Vec::new();
    for table in BY_PRIORITY
        .into_iter()
        .filter(appears)
        .map(read)
        .filter(splits_rows)
    {
        let has_no_rival = tables.is_empty() && table.first <= 1 && table.fits();
        tables.push(table);
        if has_no_rival {
            break;
        }
    }

    let fitting =
        (0..tables.len()).find(|&index| tables[index].fits() && !hides_rows(&tables, index));
    let nearest = || {
        (0..tables.len())
            .rev()
            .max_by_key(|&index| clean_rows(&tables[index]).count())
    };
    let table = tables.swap_remove(fitting.or_else(nearest).unwrap_or(0));
    match table.first_row() {
        Some(line) if may_be_aligned(&table, options) => {
            Err(Problem::MaybeAlignment.on_line(line.number))
        }
        _ => Ok(table),
    }
}

fn read_as<'s>(
    separator: Separator,
    lines: &'s [Line],
    input: &[u8],
    options: &ReadOptions,
) -> Table<'s> {
    let mut dialect = Dialect::new(
        separator,
        Rows::Lines,
        options.nodata.clone().unwrap_or_default(),
    );
    dialect.has_fences = lines.iter().any(|line| line.text.starts_with(FENCE));
    if separator == Separator::Bar {
        dialect.has_rules = lines.iter().any(|line| is_rule(&line.text));
        dialect.has_border = has_border(lines);
        dialect
            .doubtful_labels
            .extend(dialect.has_border.then_some(0));
    }
    dialect.labels =
        usize::from(dialect.has_border).saturating_add(options.skip_columns.min(u32::MAX as usize));
    let table = Table::new(lines, input, dialect.clone());
    if separator != Separator::Blanks || table.form.labels == 0 || table.fits() {
        return table;
    }
    dialect.has_wordy_label = true;
    let wordy = Table::new(lines, input, dialect);
    if wordy.form.labels == 1 && wordy.fits() {
        wordy
    } else {
        table
    }
}

/// Whether each line starts with a bar that is a table's left border, and not an empty first field.
fn has_border(lines: &[Line]) -> bool {
    let has_bars = |line: &&Line| line.text.iter().filter(|&&byte| byte == b'|').count() > 1;
    let mut barred = lines.iter().filter(has_bars);
    let starts_with = |line: &Line, corners: &[u8]| {
        line.text
            .trim_ascii()
            .first()
            .is_some_and(|byte| corners.contains(byte))
    };
    let has_right_border = |line: &Line| line.is_cut || line.text.trim_ascii().ends_with(b"|");
    let is_ruled = lines
        .iter()
        .any(|line| is_rule(&line.text) && starts_with(line, b"|+"));
    let is_bordered = |line| starts_with(line, b"|") && (is_ruled || has_right_border(line));
    barred.clone().next().is_some() && barred.all(is_bordered)
}

fn clean_rows<'t, 's>(table: &'t Table<'s>) -> impl Iterator<Item = &'t Record<'s>> {
    let has_value = |row: &Record<'_>| row.tokens.iter().any(|token| token.is_value());
    table
        .rows()
        .filter(move |row| has_value(row) && table.has_only_cells(row))
}

/// Whether a table skips, as titles, lines that a rival with a better claim reads as rows.
fn hides_rows(tables: &[Table<'_>], index: usize) -> bool {
    let table = &tables[index];
    let rows = clean_rows(table).count();
    let first_line = table.first_row().map_or(0, |line| line.number);
    let values = |row: &Record<'_>| count(&row.tokens, Token::is_value);
    let is_earlier_and_as_good =
        |rival: &Table<'_>| rival.first < table.first && clean_rows(rival).count() >= rows;
    let has_more_above = |rival: &Table<'_>| {
        let is_above =
            |row: &&Record<'_>| row.line.number < first_line && row.lead() <= rival.form.labels;
        clean_rows(rival)
            .filter(is_above)
            .map(values)
            .sum::<usize>()
            > clean_rows(table).map(values).sum()
    };
    tables[..index].iter().any(is_earlier_and_as_good) || tables.iter().any(has_more_above)
}

/// Whether runs of tabs may only line the cells up, as in `4⇥⇥9⇥⇥2`.
fn may_be_aligned(table: &Table<'_>, options: &ReadOptions) -> bool {
    if table.separator() != Separator::Tab {
        return false;
    }
    // Wrapped lines have no length that could show an empty field to be a cell.
    if options.width.is_some() && !table.fits() {
        return table
            .rows()
            .any(|row| row.trimmed().contains(&Token::Empty));
    }
    let columns = table.rows().map(|row| row.tokens.len()).min().unwrap_or(0);
    let is_empty = |index| !table.column(index).any(Token::is_filled);
    let filled: Vec<_> = (0..columns).filter(|&index| !is_empty(index)).collect();
    let is_named = table.above().is_some_and(|header| {
        table.form.is_length_of(header) && !header.from(1).contains(&Token::Empty)
    });
    filled.len() > 1
        && filled.windows(2).all(|pair| pair[1] > pair[0] + 1)
        && filled
            .iter()
            .all(|&index| table.column(index).all(Token::is_filled))
        && !is_named
}
