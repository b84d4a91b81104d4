//! The line that names the columns, and what its names say about them.

use super::labels::have_one_pattern;
use super::record::Record;
use super::table::Table;
use super::token::{Token, count};
use crate::grid::error::{GridError, Problem};
use crate::grid::options::Separator;

const COORDINATE_NAMES: [[&str; 2]; 7] = [
    ["x", "y"],
    ["i", "j"],
    ["row", "col"],
    ["row", "column"],
    ["lon", "lat"],
    ["longitude", "latitude"],
    ["easting", "northing"],
];
const INDEX_NAMES: [&str; 5] = ["id", "idx", "index", "row", "rowid"];

#[derive(Clone, Copy)]
pub(super) struct Header<'t, 's> {
    pub record: &'t Record<'s>,
    /// Whether it has no field for the first column, as R writes it.
    pub is_short: bool,
    separator: Separator,
}

/// How sure it is that a line is names, and not a title that happens to have as many fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    /// `Lo Shu` or `Sensor dump, March`
    Prose,
    /// `north,south`, or words that are indented as a printed frame's are
    Likely,
    /// `"north" "south"`, `V1 V2`, `a b` or `0 1`
    Sure,
}

impl<'t, 's> Header<'t, 's> {
    /// The line above the first row, if it has a name for every column, or for all but the first.
    pub fn of(table: &'t Table<'s>) -> Option<Self> {
        let record = table.above()?;
        // A header need not end with a separator where the rows do.
        let lacks_separator = table.rows_end_empty() && !record.ends_empty;
        let length = record.length? + usize::from(lacks_separator);
        let is_short = length + 1 == table.form.length;
        let names = record.trimmed();
        let has_gap = names
            .iter()
            .skip_while(|token| !token.is_filled())
            .any(|token| !token.is_filled());
        let has_names = count(names, Token::is_filled) > usize::from(table.form.length > 2);
        let has_length =
            is_short || length == table.form.length || record.length == Some(table.form.length);
        (has_length && has_names && !has_gap).then_some(Self {
            record,
            is_short,
            separator: table.separator(),
        })
    }

    pub fn naming(self) -> Naming {
        let Self {
            record, separator, ..
        } = self;
        let tokens = record.trimmed();
        let text = &record.line.text;
        // The first name may be that of the labels.
        let first_alike = usize::from(tokens.len() > 2);
        let is_like_last =
            |index| have_one_pattern(record.text(index), record.text(tokens.len() - 1));
        let is_numbered = (first_alike..tokens.len()).all(is_like_last);
        let words = count(tokens, Token::is_word);
        let is_one_kind = words == 0 || words == count(tokens, Token::is_filled);
        let is_quoted = text.starts_with(b"\"") && text.trim_ascii_end().ends_with(b"\"");
        let is_spaced_as_names = match separator {
            Separator::Blanks => text.starts_with(b"  "),
            Separator::Comma | Separator::Semicolon => !text.contains(&b' '),
            _ => true,
        };
        if tokens.len() > 1 && is_one_kind && (is_quoted || is_numbered) {
            Naming::Sure
        } else if is_one_kind && is_spaced_as_names {
            Naming::Likely
        } else {
            Naming::Prose
        }
    }

    /// Whether it has a name for each cell of a row, after any name for the labels.
    pub fn names_every_cell(self) -> bool {
        let has_corner = !have_one_pattern(self.record.text(0), self.record.text(1));
        self.naming() > Naming::Prose && !(self.is_short && has_corner)
    }

    /// Whether the column is called what an index often is.
    pub fn names_an_index(self, column: usize) -> bool {
        !self.is_short && is_index_name(self.record.text(column))
    }
}

pub(in crate::grid) fn is_index_name(name: &[u8]) -> bool {
    let is_name = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
    INDEX_NAMES.into_iter().any(is_name)
}

/// How many leading fields are empty or pandas' `Unnamed: 0`, if all the others are filled.
pub(super) fn unnamed_columns(record: &Record<'_>) -> usize {
    let tokens = record.trimmed();
    let is_unnamed =
        |&index: &usize| !tokens[index].is_filled() || record.text(index).starts_with(b"Unnamed: ");
    let unnamed = (0..tokens.len()).take_while(is_unnamed).count();
    let rest = &tokens[unnamed..];
    if rest.is_empty() || rest.contains(&Token::Empty) {
        0
    } else {
        unnamed
    }
}

/// Fails for a table with a line for each cell, under a header such as `x,y,value`.
pub(in crate::grid) fn refuse_coordinates(table: &Table<'_>) -> Result<(), GridError> {
    let Some(header) = Header::of(table) else {
        return Ok(());
    };
    let record = header.record;
    let first = unnamed_columns(record);
    if record.trimmed().len() != first + 3 {
        return Ok(());
    }
    let names = [0, 1, 2].map(|index| record.text(first + index));
    let first = first + usize::from(header.is_short);
    let places: Vec<_> = table.column(first).zip(table.column(first + 1)).collect();
    if are_coordinates(names.each_ref().map(|name| &name[..]), &places) {
        return Err(Problem::Coordinates.on_line(record.line.number));
    }
    Ok(())
}

/// Whether three columns are two coordinates and a value. `places` are the first rows of the first two.
pub(in crate::grid) fn are_coordinates<T: PartialEq>(names: [&[u8]; 3], places: &[(T, T)]) -> bool {
    let is = |index: usize, name: &str| names[index].eq_ignore_ascii_case(name.as_bytes());
    let is_pair = |[a, b]: &[&str; 2]| (is(0, a) && is(1, b)) || (is(0, b) && is(1, a));
    // `x,y,z` may also name the columns of a grid. Coordinates mostly change one at a time.
    let is_step = |pair: &&[(T, T)]| (pair[0].0 == pair[1].0) != (pair[0].1 == pair[1].1);
    let steps = places.windows(2).filter(is_step).count();
    let walks_a_grid = places.len() > 3 && 2 * steps >= places.len();
    COORDINATE_NAMES.iter().any(is_pair) && (is(2, "value") || is(2, "val") || walks_a_grid)
}
