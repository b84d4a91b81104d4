//! Decides which columns of a data frame are the grid, and which are labels.

use fearless_simd::Level;

use super::segments::{FrameSegments, spread};
use super::values::{Frame, Values};
use crate::grid::bytes::History;
use crate::grid::cells::CellBuffer;
use crate::grid::chain::Chain;
use crate::grid::content::Content;
use crate::grid::detect::{are_coordinates, is_index_name, may_be_numbering};
use crate::grid::error::{GridError, Invalid};
use crate::grid::options::{Labels, ReadOptions};
use crate::grid::shape::Shape;
use crate::grid::spelling::excerpt;

/// Rows that show whether a column counts up.
const SAMPLE_ROWS: usize = 64;

pub(in crate::grid::formats) struct Column {
    pub name: String,
    pub holds: Holds,
}

#[derive(PartialEq, Eq)]
pub(in crate::grid::formats) enum Holds {
    Numbers,
    /// A list of numbers in each row.
    Lists,
    /// Text, dates or times, as labels may be.
    Words(&'static str),
    Other(&'static str),
}

/// `pandas` is the description that pandas stores with a frame.
pub(in crate::grid::formats) fn open<'a>(
    frame: impl Frame,
    format: &'static str,
    columns: Vec<Column>,
    pandas: Option<&str>,
    history: History,
    options: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    let index = stored_index(pandas);
    let is_data = |column: &usize| !index.contains(&columns[*column].name);
    let data: Vec<_> = (0..columns.len()).filter(is_data).collect();
    let candidates = data.get(options.skip_columns..).unwrap_or_default();
    let has_lists = candidates
        .last()
        .is_some_and(|&last| columns[last].holds == Holds::Lists);
    if options.labels != Some(Labels::Keep) {
        refuse_coordinates(&frame, &columns, candidates)?;
    }
    let cells = after_labels(&columns, candidates, |first| {
        Ok(has_lists || is_index(&frame, first, &columns[first].name, options)?)
    })?;
    for &column in cells {
        let kind = match columns[column].holds {
            Holds::Numbers => continue,
            Holds::Lists if cells.len() == 1 => continue,
            Holds::Lists => "lists beside other columns",
            Holds::Words(kind) | Holds::Other(kind) => kind,
        };
        let name = excerpt(columns[column].name.as_bytes());
        let place = data.partition_point(|&other| other <= column);
        return Err(Invalid::Column { name, place, kind }.into());
    }

    let width = match *cells {
        [only] if has_lists => first_length(&frame, only)?,
        _ => cells.len(),
    };
    let group_rows = frame.groups().into_iter().map(|group| group.rows as u64);
    let mut shape = Shape::new(
        format,
        width as u64,
        Some(group_rows.fold(0, u64::saturating_add)),
    )?;
    shape.detected.label_columns = columns.len() - cells.len();
    shape.detected.compression = history.compression.map(str::to_owned);
    let names = cells.iter().map(|&column| columns[column].name.clone());
    let segments = FrameSegments::new(frame, cells.to_vec(), names.collect(), has_lists);
    Ok(Content::Grid(Box::new(Chain::new(shape, segments))))
}

/// Passes the leading columns of words, and the first of numbers if it is an index. The last always stays.
fn after_labels<'c>(
    columns: &[Column],
    mut rest: &'c [usize],
    is_index: impl Fn(usize) -> Result<bool, GridError>,
) -> Result<&'c [usize], GridError> {
    let mut has_index = false;
    while let [first, _, ..] = *rest {
        match columns[first].holds {
            Holds::Words(_) => {}
            Holds::Numbers if !has_index && is_index(first)? => has_index = true,
            _ => break,
        }
        rest = &rest[1..];
    }
    Ok(rest)
}

fn refuse_coordinates(
    frame: &impl Frame,
    columns: &[Column],
    candidates: &[usize],
) -> Result<(), GridError> {
    let holds_numbers = |&column: &usize| columns[column].holds == Holds::Numbers;
    if let [x, y, value] = *candidates
        && candidates.iter().all(holds_numbers)
    {
        let names = [x, y, value].map(|column| columns[column].name.as_bytes());
        let places = std::iter::zip(first_numbers(frame, x)?, first_numbers(frame, y)?);
        if are_coordinates(names, &Vec::from_iter(places)) {
            return Err(Invalid::Coordinates.into());
        }
    }
    Ok(())
}

/// The names of the columns in which pandas keeps the index.
fn stored_index(pandas: Option<&str>) -> Vec<String> {
    #[derive(Default, serde::Deserialize)]
    struct Description {
        /// An index that only counts the rows is described here by an object, and has no column.
        index_columns: Vec<serde_json::Value>,
    }
    let description: Description = pandas
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    description
        .index_columns
        .iter()
        .filter_map(|name| Some(name.as_str()?.to_owned()))
        .collect()
}

fn is_index(
    frame: &impl Frame,
    column: usize,
    name: &str,
    options: &ReadOptions,
) -> Result<bool, GridError> {
    // pandas gives this name to the index of a CSV file, and keeps it in any file made from that.
    let is_named_so = is_index_name(name.as_bytes()) || name == "Unnamed: 0";
    let is_doubtful = options.labels != Some(Labels::Keep)
        && (is_named_so || may_be_numbering(&first_numbers(frame, column)?));
    if is_doubtful && options.labels.is_none() {
        return Err(Invalid::MaybeIndex(excerpt(name.as_bytes())).into());
    }
    Ok(is_doubtful)
}

/// The first cells of a column. There are none if one of them is missing or bad.
fn first_numbers(frame: &impl Frame, column: usize) -> Result<Vec<i64>, GridError> {
    let mut cells = CellBuffer::default();
    for (number, group) in frame.groups().into_iter().enumerate() {
        let rows = group.rows.min(SAMPLE_ROWS - cells.len());
        if rows > 0 {
            let mut values = Values::default();
            // The scan itself reports a fault.
            if frame
                .open(number, &[column], Level::new())?
                .read(0, 0..rows, &mut values)
                .is_err()
            {
                return Ok(Vec::new());
            }
            spread(&values, &mut cells)?;
        }
    }
    let mut numbers = Vec::new();
    if cells.rows(1).count_missing() == 0 {
        cells.rows(1).copy_into(&mut numbers);
    }
    Ok(numbers)
}

/// The length of the first list that is not null.
fn first_length(frame: &impl Frame, column: usize) -> Result<usize, GridError> {
    let mut values = Values::default();
    for (number, group) in frame.groups().into_iter().enumerate() {
        let mut reader = frame.open(number, &[column], Level::new())?;
        for row in 0..group.rows {
            values.clear();
            let outcome = reader.read(0, row..row + 1, &mut values);
            if let Some(&Some(length)) = values.lengths.first() {
                return Ok(length);
            }
            outcome.map_err(|fault| fault.locate(|_, _| Invalid::Empty))?;
        }
    }
    Ok(0)
}
