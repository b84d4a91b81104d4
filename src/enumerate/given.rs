//! A partly filled square.

use std::fmt;
use std::str::FromStr;

use super::error::{BadRequest, EnumerateError};
use crate::grid::parse_cell;

/// A partly filled square: rows parted by `/` or line ends, and `.` for an open cell.
///
/// ```
/// let given: loshu::enumerate::Given = "2 . ./. 5 ./. . 8".parse()?;
/// assert_eq!(given, loshu::enumerate::Given::new([[Some(2), None, None], [None, Some(5), None], [None, None, Some(8)]]));
/// # Ok::<(), loshu::enumerate::EnumerateError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given(Vec<Vec<Option<i64>>>);

impl Given {
    /// From rows of cells, where `None` is open.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = Option<i64>>>) -> Self {
        Self(rows.into_iter().map(Vec::from_iter).collect())
    }

    /// The index of each filled cell, and the rank of its number among `numbers`.
    pub(super) fn ranks(
        &self,
        order: usize,
        numbers: &[i64],
    ) -> Result<Vec<(usize, usize)>, BadRequest> {
        let cells: Vec<_> = self.0.iter().flatten().copied().collect();
        // One line may hold the whole square.
        if self.0.len() != 1 || cells.len() != order * order {
            if let Some(row) = self.0.iter().position(|row| row.len() != order) {
                let cells = self.0[row].len();
                return Err(BadRequest::GivenRow { row, cells, order });
            }
            if self.0.len() != order {
                let rows = self.0.len();
                return Err(BadRequest::GivenRows { rows, order });
            }
        }
        let place = |cell: usize| (cell / order, cell % order);
        let mut ranks: Vec<(usize, usize)> = Vec::new();
        for (cell, value) in cells.into_iter().enumerate() {
            let Some(value) = value else { continue };
            let Ok(rank) = numbers.binary_search(&value) else {
                return Err(BadRequest::GivenOutside {
                    cell: place(cell),
                    value,
                    numbers: numbers[0]..=numbers[numbers.len() - 1],
                });
            };
            if let Some(&(first, _)) = ranks.iter().find(|&&(_, other)| other == rank) {
                return Err(BadRequest::GivenRepeated {
                    cell: place(cell),
                    value,
                    first: place(first),
                });
            }
            ranks.push((cell, rank));
        }
        Ok(ranks)
    }
}

impl FromStr for Given {
    type Err = EnumerateError;

    fn from_str(text: &str) -> Result<Self, EnumerateError> {
        let separator = [';', '|', '\t', ',']
            .into_iter()
            .find(|&separator| text.contains(separator));
        let lines = text
            .split(['\n', '\r'])
            .filter(|line| !line.trim_start().starts_with('#'));
        let rows = lines
            .flat_map(|line| line.split(['/', ']']))
            .map(|row| row.rsplit('[').next().unwrap_or(row));
        let mut rows: Vec<Vec<&str>> = rows
            .filter(|row| !row.trim_matches(' ').is_empty())
            .map(|row| {
                separator.map_or_else(
                    || row.split_whitespace().collect(),
                    |separator| row.split(separator).collect(),
                )
            })
            .filter(|row: &Vec<_>| {
                !text.contains('[') || row.iter().any(|cell| !cell.trim().is_empty())
            })
            .collect();
        let order = rows.len();
        // A trailing separator.
        rows.iter_mut()
            .filter(|row| row.len() == order + 1)
            .for_each(|row| _ = row.pop_if(|cell| cell.trim().is_empty()));
        let cell = |row, (column, text): (usize, &str)| match text.trim().trim_matches('"') {
            "." | "_" | "?" | "-" | "*" => Ok(None),
            text => parse_cell(text).map_err(|bad| BadRequest::GivenText {
                cell: (row, column),
                bad,
            }),
        };
        let rows = rows.into_iter().enumerate().map(|(row, cells)| {
            cells
                .into_iter()
                .enumerate()
                .map(|each| cell(row, each))
                .collect()
        });
        Ok(Self(rows.collect::<Result<_, BadRequest>>()?))
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = |cell: &Option<i64>| cell.map_or(".".to_owned(), |value| value.to_string());
        let rows: Vec<_> = self
            .0
            .iter()
            .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" "))
            .collect();
        f.write_str(&rows.join("/"))
    }
}
