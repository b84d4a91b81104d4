//! Recognises lines of digits with no separator, in which each digit is a cell.

use super::sample::Line;
use super::table::Table;
use crate::grid::missing::NoData;
use crate::grid::options::{ReadOptions, Separator};

/// Shorter lines are a column of numbers.
const SHORTEST_STRING: usize = 3;
/// No `i64` has more digits.
const LONGEST_NUMBER: usize = 19;

pub(in crate::grid) struct DigitStrings<'s> {
    pub first_row: &'s Line,
    pub shape_line: Option<&'s Line>,
}

/// Finds the digit strings, if the options ask for them or `table` has one column that looks like them.
pub(in crate::grid) fn find_digit_strings<'s>(
    lines: &'s [Line],
    table: &Table<'s>,
    options: &ReadOptions,
) -> Option<DigitStrings<'s>> {
    let is_forced = options.separator == Some(Separator::Digits);
    if !is_forced && (options.separator.is_some() || table.fields() > 1) {
        return None;
    }
    // Unless digits are asked for, a marker such as `-` may be part of a number.
    let nodata = options
        .nodata
        .clone()
        .filter(|_| is_forced)
        .unwrap_or_default();
    let length = |line: &Line| string_length(line, &nodata);
    let usual = lines.iter().rev().find_map(length)?;

    let could_be_row = |index: &usize| {
        let line = &lines[*index];
        let is_table_row = !is_forced && *index >= table.lines_above();
        let text = line.text.trim_ascii();
        is_table_row
            || length(line).is_some()
            || line.as_shape().is_some()
            || (text.len() == usual && has_one_marker(text))
    };
    let mut rows = (0..lines.len())
        .filter(could_be_row)
        .map(|index| &lines[index])
        .peekable();
    let is_shape = |line: &&Line| match (line.as_shape(), length(line)) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some([side, _]), Some(length)) => {
            length != usual && (length < SHORTEST_STRING || side == usual as u64)
        }
    };
    let shape_line = rows.next_if(is_shape);
    let first_row = rows.next()?;

    let is_one_a_line =
        options.width.is_some_and(|width| width.get() != usual) && rows.peek().is_some();
    let are_strings = usual >= SHORTEST_STRING
        && !is_one_a_line
        && first_row.text.trim_ascii().len() == usual
        && rows.all(|row| length(row) == Some(usual));
    let is_too_long = length(first_row).is_some_and(|length| length > LONGEST_NUMBER);
    (is_forced || are_strings || is_too_long).then_some(DigitStrings {
        first_row,
        shape_line,
    })
}

/// The examined length of a line, if it is nothing but digits and markers.
fn string_length(line: &Line, nodata: &NoData) -> Option<usize> {
    let text = line.text.trim_ascii();
    let is_cell = |byte: &u8| byte.is_ascii_digit() || nodata.covers_text(&[*byte]);
    (!text.is_empty() && text.iter().all(is_cell)).then_some(text.len())
}

/// Whether all that is not digits is one character, as in `4??2`.
fn has_one_marker(text: &[u8]) -> bool {
    let mut others = text.iter().filter(|byte| !byte.is_ascii_digit());
    let first = others.next();
    others.all(|other| Some(other) == first)
}
