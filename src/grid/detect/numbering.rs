//! Tells a header of numbers, and an index, from cells.
//!
//! They are dropped where the table's own form shows what they are, as an empty corner does in
//!
//! ```text
//!  ,0,1,2
//! 0,4,9,2
//! 1,3,5,7
//! ```
//!
//! Where it only suggests it, the options must have the answer.

use std::collections::HashSet;

use super::header::{Header, Naming, unnamed_columns};
use super::labels::have_one_pattern;
use super::record::Record;
use super::runs::{LEAST_RUN, Run, rising_steps};
use super::table::Table;
use super::token::Token;
use crate::grid::error::{Doubt, GridError, Problem};
use crate::grid::options::{Labels, ReadOptions, Separator};

/// Headers often name their columns by these.
const YEARS: std::ops::Range<i64> = 1900..2100;

/// What the sample says about a row or a column.
#[derive(Clone, Copy)]
enum Finding {
    Cells,
    /// Cells, unless the options say that there are labels.
    LikelyCells,
    Unclear(Doubt),
    Labels,
}

/// Moves the table's first row past a header of numbers, and adds an index to its labels.
pub(in crate::grid) fn drop_numbering(
    table: &mut Table<'_>,
    options: &ReadOptions,
) -> Result<(), GridError> {
    let is_dropped = |finding, line: u64| match (finding, options.labels) {
        (Finding::Cells, _) | (Finding::LikelyCells, None) => Ok(false),
        (Finding::Labels, _) => Ok(true),
        (Finding::Unclear(doubt), None) => Err(Problem::MaybeLabels(doubt).on_line(line)),
        (_, Some(answer)) => Ok(answer == Labels::Drop),
    };
    let first_line = |table: &Table<'_>| table.first_row().map_or(0, |line| line.number);

    if let Some((index, finding)) = judge_lone_labels(table)
        && !is_dropped(finding, table.records[index].line.number)?
    {
        table.first = index;
    }

    let top = table.first;
    let has_corner = |record: &Record<'_>| {
        record
            .tokens
            .first()
            .is_some_and(|token| !token.is_number())
    };
    if is_dropped(judge_first_row(table), first_line(table))? {
        let is_row = |&index: &usize| !table.records[index].is_void;
        table.first = (top + 1..table.records.len()).find(is_row).unwrap_or(top);
    }
    let header = Header::of(table).filter(|header| has_corner(header.record));
    table.numeric_header = header.map(|header| header.record.line);

    let text_labels = table.form.labels;
    let has_width = |table: &Table<'_>| {
        let cells = table.form.length - table.form.labels - usize::from(table.rows_end_empty());
        options.width.is_some_and(|width| width.get() == cells)
    };
    while !has_width(table)
        && table.form.labels + 1 < table.form.length
        && is_dropped(judge_next_column(table, text_labels), first_line(table))?
    {
        table.form.labels += 1;
    }
    Ok(())
}

/// Lines just above the first row that have a label and nothing else: the first of them, and whether
/// they are titles.
fn judge_lone_labels(table: &Table<'_>) -> Option<(usize, Finding)> {
    let records = &table.records;
    let is_lone = |&index: &usize| table.form.is_only_a_label(&records[index]);
    let above = (0..table.first)
        .rev()
        .filter(|&index| !records[index].is_rule);
    let top = above.take_while(is_lone).last()?;
    let first_row = table.rows().next()?;
    let has_no_label = unnamed_columns(first_row) >= table.form.labels.max(1);
    let is_header =
        |record: &Record<'_>| table.form.is_length_of(record) && record.lead() > table.form.labels;
    let finding = if has_no_label && rising_steps(first_row.from(table.form.labels)).is_some() {
        Finding::Labels
    } else if records[..top]
        .iter()
        .rfind(|record| !record.is_void)
        .is_some_and(is_header)
        || have_one_pattern(records[top].first_name(), first_row.first_name())
    {
        Finding::Cells
    } else {
        Finding::Unclear(Doubt::OnlyALabel)
    };
    Some((top, finding))
}

/// Whether what looks like the first row is a header.
fn judge_first_row(table: &Table<'_>) -> Finding {
    let mut rows = table.rows();
    let (Some(top), Some(_)) = (rows.next(), rows.next()) else {
        return Finding::Cells;
    };
    // The rows under it, up to where it comes again.
    let below: Vec<_> = table
        .rows()
        .skip(1)
        .take_while(|row| row.line.text != top.line.text)
        .collect();
    let labels = table.form.labels;
    let index = Run::of(
        below
            .iter()
            .map(|row| row.tokens.first().copied().unwrap_or(Token::Empty)),
    );
    let names = |from: usize| top.trimmed().get(from..).unwrap_or_default();
    let run = |from: usize| Run::of(names(from).iter().copied());

    let lacks = top
        .length
        .map_or(0, |length| table.form.length.saturating_sub(length));
    if !table.has_row_length(top) && (lacks == 1 || (lacks > 1 && labels > 0)) {
        let numbers_columns = run(top.lead().min(labels))
            .is_some_and(|run| run.length > 1 && (run.start == 0 || index.is_some()));
        let names_cells = lacks == labels && rising_steps(names(0)).is_some();
        return if numbers_columns || names_cells {
            Finding::Labels
        } else {
            Finding::Cells
        };
    }

    let corner = unnamed_columns(top);
    if labels > 0 && corner >= labels {
        let rises = names(corner).len() == 1 || rising_steps(names(corner)).is_some();
        return if rises {
            Finding::Labels
        } else {
            Finding::Unclear(Doubt::NoLabel)
        };
    }
    if let Some(index) = index.filter(|_| corner > 0 && labels == 0) {
        match run(corner) {
            Some(run) if is_frame(run, index) => return Finding::Labels,
            Some(run) if run.length > 1 && index.length > 1 => {
                return Finding::Unclear(Doubt::EmptyCorner);
            }
            _ if index.is_telling() => return Finding::Unclear(Doubt::EmptyCorner),
            _ => {}
        }
    }

    if Header::of(table).is_some_and(|header| !header.is_short && header.naming() > Naming::Prose) {
        return Finding::Cells;
    }
    let first_cell = labels.max(corner).max(top.lead().min(1));
    let has_own_label = labels > 0
        && below
            .first()
            .is_some_and(|next| !have_one_pattern(top.first_name(), next.first_name()));
    match run(first_cell) {
        Some(_) if is_ramp(table, first_cell) => Finding::Cells,
        Some(run) if run.is_telling() || (run.may_be_meant() && !has_own_label) => {
            judge_run(run, table, Doubt::RowCountsUp)
        }
        _ if has_own_label && rises_as_names(names(first_cell)) => {
            Finding::Unclear(Doubt::RowRises)
        }
        _ => Finding::Cells,
    }
}

/// Whether a row and a column that count up from an empty corner are too regular to be chance.
fn is_frame(row: Run, column: Run) -> bool {
    let are_from_the_start = row.is_from_the_start() && column.is_from_the_start();
    are_from_the_start || row.length + column.length > LEAST_RUN + 1
}

/// Whether every row counts up, and their first cells are evenly spaced, as in `arange(9).reshape(3, 3)`.
fn is_ramp(table: &Table<'_>, first_cell: usize) -> bool {
    let start =
        |row: &Record<'_>| Some(Run::of(row.trimmed().get(first_cell..)?.iter().copied())?.start);
    table
        .rows()
        .map(start)
        .collect::<Option<Vec<_>>>()
        .is_some_and(|starts| {
            let step = |pair: &[i64]| pair[1].wrapping_sub(pair[0]);
            starts.windows(2).all(|pair| step(pair) == step(&starts))
        })
}

/// `10,20,30` or `1990,2000,2024`.
fn rises_as_names(tokens: &[Token]) -> bool {
    let is_year = |token: &Token| token.integer().is_some_and(|value| YEARS.contains(&value));
    rising_steps(tokens).is_some_and(|steps| {
        let is_even = steps.len() > 1 && steps.iter().all(|&step| step == steps[0]);
        is_even || tokens.iter().all(is_year)
    })
}

/// Data frames write commas, semicolons and tabs. Among other separators, only pandas' own numbering
/// raises the question.
fn judge_run(run: Run, table: &Table<'_>, doubt: Doubt) -> Finding {
    let is_from_frame = !matches!(table.separator(), Separator::Blanks | Separator::Bar);
    if run.is_from_zero() || (run.is_telling() && is_from_frame) {
        Finding::Unclear(doubt)
    } else if run.may_be_meant() {
        Finding::LikelyCells
    } else {
        Finding::Cells
    }
}

/// Whether the first column after the labels so far is an index. Only `text_labels` of those are text.
fn judge_next_column(table: &Table<'_>, text_labels: usize) -> Finding {
    let index = table.form.labels;
    let column = table.column(index);
    let run = Run::of(column.clone());
    let header = Header::of(table);

    match header {
        Some(header) if !header.is_short && index < unnamed_columns(header.record) => {
            let is_empty = !column.clone().any(Token::is_filled);
            // Numbers that do not count up may be a filtered or shuffled index.
            return if run.is_some() || is_empty {
                Finding::Labels
            } else {
                Finding::Unclear(Doubt::UnnamedColumn)
            };
        }
        Some(header) if header.is_short && index == 0 => {
            match (header.naming(), run.filter(|run| run.is_from_the_start())) {
                (Naming::Sure, Some(_)) => return Finding::Labels,
                (Naming::Likely, Some(run)) if run.is_telling() => return Finding::Labels,
                (Naming::Sure, None) | (Naming::Likely, Some(_)) => {
                    return Finding::Unclear(Doubt::UnnamedColumn);
                }
                _ => {}
            }
        }
        _ => {}
    }
    if index > text_labels {
        return Finding::Cells;
    }

    let values: Option<HashSet<_>> = column.clone().map(Token::integer).collect();
    let is_key =
        values.is_some_and(|values| values.len() > 1 && values.len() == column.clone().count());
    // A label such as `Row 1` is two fields where blanks separate.
    let may_end_label = table.separator() == Separator::Blanks
        && table.doubtful_labels.contains(&index.wrapping_sub(1))
        && !header.is_some_and(Header::names_every_cell);
    let examined = table
        .rows()
        .map(|row| row.trimmed().len())
        .min()
        .unwrap_or(0);
    let all_count_up = || (index..examined).all(|index| Run::of(table.column(index)).is_some());
    if is_key && header.is_some_and(|header| header.names_an_index(index)) {
        Finding::Unclear(Doubt::IndexName)
    } else if is_key && may_end_label {
        Finding::Unclear(Doubt::NumberAfterWord)
    } else {
        run.filter(|_| !all_count_up())
            .map_or(Finding::Cells, |run| {
                judge_run(run, table, Doubt::ColumnCountsUp)
            })
    }
}
