//! How a format hands over the values of its columns.

use std::ops::Range;

use fearless_simd::Level;

use crate::grid::cells::CellBuffer;
use crate::grid::error::GridError;
use crate::grid::formats::slab::SlabFault;
use crate::grid::missing::NoData;
use crate::grid::spelling::BadCell;

pub(in crate::grid::formats) trait Frame: Send + Sync + 'static {
    fn groups(&self) -> Vec<Group>;

    /// How many columns may be open at a time.
    fn strip_columns(&self) -> usize;

    fn open(
        &self,
        group: usize,
        columns: &[usize],
        level: Level,
    ) -> Result<Box<dyn GroupReader + '_>, GridError>;

    /// Fails if the file has changed.
    fn verify(&self) -> Result<(), GridError>;
}

/// A row group, or a record batch.
#[derive(Clone, Copy)]
pub(in crate::grid::formats) struct Group {
    pub rows: usize,
    pub bytes: u64,
}

pub(in crate::grid::formats) trait GroupReader {
    /// Reads the next `rows` of the open column at `place`, into values that are empty.
    fn read(
        &mut self,
        place: usize,
        rows: Range<usize>,
        values: &mut Values,
    ) -> Result<(), SlabFault>;

    /// Fails if what was read is not what the file holds.
    fn verify(&self) -> Result<(), GridError> {
        Ok(())
    }
}

/// Some rows of one column. Of the lists `[4, null]`, `null` and `[3, 5]`, they are:
///
/// ```text
/// numbers   4 3 5
/// present   true false true true
/// lengths   Some(2) None Some(2)
/// ```
#[derive(Default)]
pub(in crate::grid::formats) struct Values {
    /// Those that are not null.
    pub numbers: CellBuffer,
    /// Whether each value is among the numbers. It may be left empty if they all are.
    pub present: Vec<bool>,
    /// Empty unless the column holds lists.
    pub lengths: Vec<Option<usize>>,
}

impl Values {
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.present.clear();
        self.lengths.clear();
    }

    /// The row that holds the number with this index.
    pub(super) fn row_of(&self, number: usize) -> usize {
        let mut places = (0..self.present.len()).filter(|&place| self.present[place]);
        let place = places.nth(number).unwrap_or(number);
        let mut end = 0;
        let holds_it = |length: &Option<usize>| {
            end += length.unwrap_or(0);
            end > place
        };
        self.lengths.iter().position(holds_it).unwrap_or(place)
    }
}

/// Appends `digits` × 10^−`scale`, by the rules for a number in text.
pub(in crate::grid::formats) fn push_decimal(
    digits: i128,
    scale: i32,
    nodata: &NoData,
    out: &mut CellBuffer,
) -> Result<(), SlabFault> {
    let divisor = u32::try_from(scale)
        .ok()
        .and_then(|scale| 10i128.checked_pow(scale));
    let whole = divisor
        .filter(|divisor| digits % divisor == 0)
        .map(|divisor| digits / divisor);
    let cell = match whole.map(i64::try_from) {
        Some(Ok(cell)) => Some(cell),
        _ => {
            let text = format!("{digits}e{}", -i64::from(scale));
            let bad = |flaw| SlabFault::Cell {
                index: out.len(),
                bad: BadCell::new(text.as_bytes(), flaw),
            };
            nodata.read(text.as_bytes(), false).map_err(bad)?
        }
    };
    Ok(out.push(cell.filter(|&cell| nodata.integers().all(|marker| marker != cell)))?)
}
