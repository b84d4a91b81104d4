//! A data frame as a chain. It is read a slab at a time: a few rows of each column, which are transposed.

use std::ops::Range;

use super::values::{Frame, Group, GroupReader, Values};
use crate::grid::cells::CellBuffer;
use crate::grid::chain::{Reading, Segments};
use crate::grid::error::{GridError, Invalid};
use crate::grid::rows::RowSink;
use crate::grid::source::Interrupt;
use crate::grid::spelling::excerpt;

/// Enough to make each call to a decoder worthwhile. With a power of two, the columns would compete
/// for the same lines of the cache.
const SLAB_ROWS: usize = 2112;

pub(super) struct FrameSegments<F> {
    frame: F,
    groups: Vec<Group>,
    /// The row that each group starts with.
    tops: Vec<u64>,
    /// The frame's columns that hold cells, and their names.
    columns: Vec<usize>,
    names: Vec<String>,
    /// Whether there is one of those, with a row in each of its lists.
    has_lists: bool,
}

impl<F: Frame> FrameSegments<F> {
    pub fn new(frame: F, columns: Vec<usize>, names: Vec<String>, has_lists: bool) -> Self {
        let groups = frame.groups();
        let tops = groups.iter().scan(0, |top, group| {
            Some(std::mem::replace(top, *top + group.rows as u64))
        });
        Self {
            tops: tops.collect(),
            frame,
            groups,
            columns,
            names,
            has_lists,
        }
    }

    /// Reads `rows` of a group from the open column at `place`, which has this name.
    fn read_column(
        reader: &mut dyn GroupReader,
        place: usize,
        name: &str,
        top: u64,
        rows: Range<usize>,
        values: &mut Values,
    ) -> Result<(), GridError> {
        values.clear();
        reader.read(place, rows.clone(), values).map_err(|fault| {
            fault.locate(|index, bad| Invalid::ColumnCell {
                column: excerpt(name.as_bytes()),
                row: top + (rows.start + values.row_of(index)) as u64,
                bad,
            })
        })
    }
}

impl<F: Frame> Segments for FrameSegments<F> {
    fn sizes(&self) -> Vec<u64> {
        self.groups.iter().map(|group| group.bytes).collect()
    }

    fn strip_columns(&self) -> Option<usize> {
        (!self.has_lists).then(|| self.frame.strip_columns())
    }

    fn read(
        &self,
        segment: usize,
        reading: &Reading<'_>,
        sink: &mut dyn RowSink,
    ) -> Result<u64, Interrupt> {
        let group_rows = self.groups[segment].rows;
        let width = reading.columns.len();
        let open = if self.has_lists {
            0..1
        } else {
            reading.columns.clone()
        };
        let level = reading.job.level();
        let mut reader = self
            .frame
            .open(segment, &self.columns[open.clone()], level)?;
        let slab_cells = if self.has_lists {
            reading.sizes.task_bytes / 16
        } else {
            reading.sizes.task_bytes
        };
        let slab_rows = slab_cells.div_ceil(width).min(SLAB_ROWS);
        let scratch = &mut *reading.scratch.borrow_mut();
        let mut values = Values::default();
        reading.job.expect(Some(group_rows as u64));

        let mut top = 0;
        while top < group_rows {
            let rows = top..group_rows.min(top + slab_rows.min(sink.wanted()));
            scratch.cells.clear();
            for (place, name) in self.names[open.clone()].iter().enumerate() {
                Self::read_column(
                    &mut *reader,
                    place,
                    name,
                    self.tops[segment],
                    rows.clone(),
                    &mut values,
                )?;
                spread(&values, &mut scratch.cells)?;
            }
            reader.verify()?;
            if self.has_lists {
                push_lists(
                    &values.lengths,
                    &scratch.cells,
                    width,
                    self.tops[segment] + top as u64,
                    sink,
                )?;
            } else {
                sink.push(
                    scratch
                        .cells
                        .rows(rows.len())
                        .transposed(level, &mut scratch.assembled)?,
                )?;
            }
            sink.deliver()?;
            reading.job.advance(rows.len() as u64);
            top = rows.end;
        }
        Ok(0)
    }

    fn verify(&self) -> Result<(), GridError> {
        self.frame.verify()
    }
}

/// Appends the values, with a missing cell for each null.
pub(super) fn spread(values: &Values, cells: &mut CellBuffer) -> Result<(), GridError> {
    if values.present.len() > values.numbers.len() {
        cells.append_with_gaps(&values.numbers, &values.present)
    } else {
        cells.append(values.numbers.rows(1))
    }
}

/// Pushes a row for each list. One that is null is a row of missing cells.
fn push_lists(
    lengths: &[Option<usize>],
    cells: &CellBuffer,
    width: usize,
    top: u64,
    sink: &mut dyn RowSink,
) -> Result<(), GridError> {
    let mut rows = cells.rows(width);
    let mut row = top;
    for run in lengths.chunk_by(PartialEq::eq) {
        match run[0] {
            Some(length) if length != width => {
                return Err(Invalid::RaggedList {
                    row,
                    cells: length,
                    width,
                }
                .into());
            }
            Some(_) => {
                sink.push(rows.crop(0..run.len(), 0..width))?;
                rows = rows.crop(run.len()..rows.rows, 0..width);
            }
            None => {
                let mut gap = CellBuffer::default();
                gap.append_with_gaps(&CellBuffer::default(), &vec![false; run.len() * width])?;
                sink.push(gap.rows(width))?;
            }
        }
        row += run.len() as u64;
    }
    Ok(())
}
