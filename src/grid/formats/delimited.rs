//! Lines of cells, perhaps under titles and after labels. `detect` has the rules.

use crate::grid::detect::{
    Line, Probe, Sample, Table, choose_table, drop_numbering, find_digit_strings,
    refuse_coordinates,
};
use crate::grid::error::{GridError, Invalid, Limit, Problem};
use crate::grid::layout::Layout;
use crate::grid::limits::TITLE_LINE_LIMIT;
use crate::grid::options::{ReadOptions, Separator};
use crate::grid::shape::Shape;
use crate::grid::spelling::{BadCell, Flaw};
use crate::grid::text::{Dialect, Rows, find_line_end, is_line_end};

/// How far past the first row the last column must be empty, to be taken for a trailing separator.
const TRAILING_SEARCH: usize = 4 << 20;

/// What the sample decided.
struct Reading<'s> {
    dialect: Dialect,
    first_row: &'s Line,
    shape_line: Option<&'s Line>,
    /// The fields of the first row, if the sample had to count a long one.
    fields: Option<usize>,
    /// Whether a header shows that an empty last field is a cell.
    names_last_field: bool,
}

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let options = probe.options;
    let sample = Sample::read(probe)?;
    if sample.lines.is_empty() {
        return Ok(None);
    }
    let input = sample.text(probe)?;
    let reading = interpret(&sample.lines, input, options)?;
    match options.width {
        Some(width) if reading.dialect.flat => {
            let shape = Shape::new("flat", width.get() as u64, None)?;
            let Line { start, number, .. } = *reading.first_row;
            Ok(Some(Layout::text(shape, reading.dialect, start, number)))
        }
        _ => measure(probe, reading, sample.commented_rows).map(Some),
    }
}

fn interpret<'s>(
    lines: &'s [Line],
    input: &[u8],
    options: &ReadOptions,
) -> Result<Reading<'s>, GridError> {
    let mut table = choose_table(lines, input, options)?;
    let is_full = lines.len() > TITLE_LINE_LIMIT;
    if table.lines_above() > TITLE_LINE_LIMIT || (is_full && !table.has_cells()) {
        return Err(Limit::TitleLines.into());
    }
    if let Some(strings) = find_digit_strings(lines, &table, options) {
        let nodata = options.nodata.clone().unwrap_or_default();
        let reading = Reading {
            dialect: Dialect::new(Separator::Digits, Rows::Lines, nodata),
            first_row: strings.first_row,
            shape_line: strings.shape_line,
            fields: None,
            names_last_field: false,
        };
        return Ok(reading.as_flat(input, options, 0).unwrap_or(reading));
    }

    // A field more than the width may be an index, or follow a trailing separator.
    if let Some(flat) = Reading::of(&table)?.as_flat(input, options, 1) {
        return Ok(flat);
    }
    refuse_coordinates(&table)?;
    let lines_above = table.lines_above();
    drop_numbering(&mut table, options)?;
    let mut reading = Reading::of(&table)?;
    if reading.dialect.labels > 0 {
        reading.dialect.header = table
            .numeric_header()
            .map(|line| line.whole(input).to_vec());
    }
    let is_unchanged = table.lines_above() == lines_above;
    let spare_fields = usize::from(
        reading
            .dialect
            .ends_with_separator(reading.first_row.whole(input)),
    );
    Ok(reading
        .as_flat(input, options, spare_fields)
        .filter(|_| is_unchanged)
        .unwrap_or(reading))
}

impl<'s> Reading<'s> {
    fn of(table: &Table<'s>) -> Result<Self, Invalid> {
        Ok(Self {
            dialect: table.dialect(),
            first_row: table.first_row().ok_or(Invalid::Empty)?,
            shape_line: table.shape_line,
            fields: table.counted_fields(),
            names_last_field: table.names_last_field(),
        })
    }

    /// The reading that pours the cells into rows of the given width, unless the lines are those rows
    /// already, give or take `spare_fields`. Such lines keep their check for ragged ones.
    fn as_flat(&self, input: &[u8], options: &ReadOptions, spare_fields: usize) -> Option<Self> {
        let width = options.width?.get();
        let row = self.first_row;
        let fields = || {
            self.fields
                .unwrap_or_else(|| self.dialect.count_fields(row.whole(input)))
        };
        let sides = self.shape_line.and_then(Line::as_shape);
        let are_rows = row.end.is_some()
            && (width..=width.saturating_add(spare_fields)).contains(&fields())
            && sides.is_none_or(|sides| sides.contains(&(width as u64)));
        (self.dialect.labels == 0 && !are_rows).then(|| Self {
            dialect: self.dialect.clone().flattened(),
            first_row: self.shape_line.unwrap_or(row),
            shape_line: None,
            fields: None,
            names_last_field: false,
        })
    }
}

/// Takes the width from the first row, and holds it against a line that gives the shape.
fn measure(
    probe: &mut Probe<'_, '_>,
    reading: Reading<'_>,
    commented_rows: Option<u64>,
) -> Result<Layout, GridError> {
    let Reading {
        mut dialect,
        first_row,
        shape_line,
        fields,
        names_last_field,
    } = reading;
    let end = first_row
        .end
        .map_or_else(|| probe.find(first_row.start, find_line_end), Ok)?;
    let row = probe.bytes.peek(first_row.start..end)?;
    let fields = fields.unwrap_or_else(|| dialect.count_fields(row));
    if dialect.has_border && fields == 1 {
        return Err(Problem::FirstRowCell(BadCell::new(row, Flaw::Text)).on_line(first_row.number));
    }
    let last_cell = fields.saturating_sub(dialect.labels);
    dialect.trailing_separator = dialect.ends_with_separator(row)
        && match probe.options.width {
            Some(width) => width.get() != last_cell,
            None => !names_last_field && rows_end_with_separator(probe, &dialect, end, fields)?,
        };
    let width = last_cell.saturating_sub(dialect.trailing_separator.into());

    let rows = match shape_line.and_then(|line| Some((line.as_shape()?, line.number))) {
        Some(([rows, columns] | [columns, rows], _)) if columns == width as u64 => Some(rows),
        Some(([rows, columns], line)) => {
            return Err(Problem::WrongShape {
                rows,
                columns,
                width,
            }
            .on_line(line));
        }
        None => commented_rows,
    };
    let format = match dialect.separator {
        Separator::Digits => "digits",
        _ => "delimited",
    };
    let shape = Shape::new(format, width as u64, rows)?;
    let mut layout = Layout::text(shape, dialect, first_row.start, first_row.number);
    layout.row_bytes = Some(end + 1 - first_row.start);
    Ok(layout)
}

/// Whether the rows from `start` on that have this many `fields` all end with a separator.
fn rows_end_with_separator(
    probe: &mut Probe<'_, '_>,
    dialect: &Dialect,
    start: usize,
    fields: usize,
) -> Result<bool, GridError> {
    let text = probe.peek(start..start + TRAILING_SEARCH)?;
    let has_last_cell = |line: &[u8]| {
        dialect.starts_row(line)
            && !dialect.ends_with_separator(line)
            && dialect.count_fields(line) == fields
    };
    Ok(!text.split(|&byte| is_line_end(byte)).any(has_last_cell))
}
