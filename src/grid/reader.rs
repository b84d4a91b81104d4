//! An open input: hands out its chunks, and turns what comes back into a shape or an error.

use std::ops::Range;

use fearless_simd::Level;

use super::chunks::{Chunks, Knife, Supply};
use super::decoder::Fault;
use super::layout::{Body, Layout};
use super::source::{Source, Store, Whole};
use super::text::{State, count_lines};
use super::{Chunk, Cutting, Decoder, Detected, Grid, GridError, ReadOptions};
use crate::Shard;

/// Lines before a fault are counted this many bytes at a time.
const COUNTING_STEP: usize = 8 << 20;

pub(crate) struct Reader<'a> {
    source: Source<'a>,
    layout: Layout,
    /// The bytes to read: all the cells, or a shard's rows.
    range: Range<usize>,
}

/// The part of a [`Reader`] that every thread shares.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) layout: &'a Layout,
    whole: Option<&'a Whole<'a>>,
}

/// What some consecutive rows add to a grid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub cells: u64,
    pub missing: u64,
    /// Rows of bare separators at the end, which do not count if nothing follows them.
    bare_rows: u64,
    /// Bytes of a binary input, which may end within a cell.
    bytes: u64,
}

impl<'a> Reader<'a> {
    pub(super) fn new(mut source: Source<'a>, options: &ReadOptions) -> Result<Self, GridError> {
        let layout = Layout::detect(&mut source, options)
            .or_else(|error| source.verify().and(Err(error)))?;
        let reader = Self {
            range: layout.start..usize::MAX,
            source,
            layout,
        };
        if let (Some(whole), Body::Binary(_)) = (reader.view().whole, &reader.layout.body) {
            reader.layout.check_size(
                Some(whole.bytes().len().saturating_sub(reader.layout.start) as u64),
                0,
            )?;
        }
        Ok(reader)
    }

    pub fn view(&self) -> View<'_> {
        View {
            layout: &self.layout,
            whole: if let Store::Whole(whole) = &self.source.store {
                Some(whole)
            } else {
                None
            },
        }
    }

    /// The bytes that progress counts, if they are known.
    pub fn size(&self) -> Option<u64> {
        self.source.watch.size.map(|size| {
            if self.range.end == usize::MAX {
                size
            } else {
                self.range.len() as u64
            }
        })
    }

    /// A bound on the cells to be read, if the input's size gives one.
    pub fn most_cells(&self) -> Option<usize> {
        let cell_bytes = if let Body::Binary(dtype) = self.layout.body {
            dtype.size
        } else {
            1
        };
        self.view()
            .whole
            .map(|whole| whole.bytes().len() / cell_bytes)
    }

    /// Keeps only the shard's rows, unless the input must be read from its start.
    pub fn split(&mut self, shard: Shard) -> Result<bool, GridError> {
        let layout = &self.layout;
        if layout
            .dialect()
            .is_some_and(|dialect| dialect.flat || layout.rows.is_some())
        {
            return Ok(false);
        }
        if self.source.watch.unmapped {
            return Err(GridError::Limit(
                "a shard must map its file, and the system refused; raise ulimit -v".to_owned(),
            ));
        }
        let Some(bytes) = self.view().whole.map(Whole::bytes) else {
            return Ok(false);
        };
        let boundary = |at: usize| {
            if at == 0 {
                layout.start
            } else {
                layout
                    .boundary(bytes, layout.start + at)
                    .unwrap_or(bytes.len())
            }
        };
        let share = shard.share(bytes.len() - layout.start);
        self.range = boundary(share.start)..boundary(share.end);
        Ok(true)
    }

    /// The rows from the first to be read on, and how many are to be read, if they need no decoding.
    pub fn in_place(&self) -> Option<(Grid<'_>, usize)> {
        let Body::Binary(dtype) = self.layout.body else {
            return None;
        };
        let kind = dtype
            .kind()
            .filter(|_| !dtype.is_swapped() && self.layout.nodata.is_empty())?;
        let bytes = &self.view().whole?.bytes()[self.range.start..];
        let grid = bytes
            .as_ptr()
            .addr()
            .is_multiple_of(dtype.size)
            .then(|| Grid::new(kind, bytes, None, self.layout.width))?;
        Some((
            grid,
            grid.rows
                .min(self.range.len() / dtype.size / self.layout.width),
        ))
    }

    /// Where the first row to be read starts.
    pub fn start(&self) -> usize {
        self.range.start
    }

    /// Chunks of about `size` bytes. To be called once.
    pub fn chunks(&mut self, cutting: Cutting, size: usize) -> (View<'_>, Chunks<'_, 'a>) {
        let (whole, supply) = match &mut self.source.store {
            Store::Whole(whole) => (Some(&*whole), Supply::Whole(whole.bytes())),
            Store::Stream(stream) => (
                None,
                Supply::Stream {
                    stream,
                    lines: 0,
                    reported: 0,
                },
            ),
        };
        (
            View {
                layout: &self.layout,
                whole,
            },
            Chunks::new(
                Knife {
                    layout: &self.layout,
                    cutting,
                    size,
                },
                supply,
                self.range.clone(),
            ),
        )
    }

    pub(super) fn into_layout(self) -> Layout {
        self.layout
    }

    /// Fails if the file changed, which makes any other result void.
    pub fn verify(&self) -> Result<(), GridError> {
        self.source.verify()
    }

    /// Checks all that was read against the header. Returns the rows and the missing cells.
    pub fn finish(&self, extent: Extent) -> Result<(u64, u64), GridError> {
        let (layout, width) = (&self.layout, self.layout.width as u64);
        let rest = self
            .view()
            .whole
            .and_then(|whole| whole.bytes().get(self.range.end..))
            .unwrap_or_default();
        let ends_grid = extent.bare_rows > 0
            && layout
                .dialect()
                .is_some_and(|dialect| dialect.has_only_bare_rows(rest));
        let bare = if ends_grid {
            extent.bare_rows * width
        } else {
            0
        };
        if self.range.end == usize::MAX && self.in_place().is_none() {
            layout.check_size(
                layout.dialect().is_none().then_some(extent.bytes),
                extent.cells - bare,
            )?;
        }
        Ok((
            (extent.cells - bare) / width,
            extent.missing.saturating_sub(bare),
        ))
    }
}

impl<'a> View<'a> {
    pub fn width(self) -> usize {
        self.layout.width
    }

    /// How many rows the header promises.
    pub fn declared_rows(self) -> Option<u64> {
        self.layout.rows
    }

    /// Whether the stored rows are the grid's columns.
    pub fn is_transposed(self) -> bool {
        self.layout.detected.fortran_order
    }

    pub fn detected(self) -> &'a Detected {
        &self.layout.detected
    }

    /// About how many bytes a row takes, if a chunk can start at any row.
    pub fn row_bytes(self) -> Option<usize> {
        self.layout.row_bytes
    }

    /// A decoder for a chunk that starts with a row.
    pub fn decoder(self, level: Level, chunk: &'a Chunk<'a>) -> Decoder<'a> {
        Decoder::new(self.layout, level, chunk, State::default())
    }

    /// What a chunk adds to the grid, given what it decoded to.
    pub fn extent(self, chunk: &Chunk<'_>, cells: usize, missing: u64) -> Extent {
        let own = &chunk.bytes[..chunk.own];
        let bare_rows = self
            .layout
            .dialect()
            .filter(|_| missing > 0)
            .map_or(0, |dialect| {
                let first = if chunk.starts_row {
                    Some(0)
                } else {
                    dialect.next_boundary(own, 0)
                };
                let whole_lines =
                    chunk.ends_input || own.last().is_some_and(|&byte| dialect.ends_row(byte));
                first
                    .filter(|_| whole_lines)
                    .map_or(0, |first| dialect.bare_rows_at_end(&own[first..]))
            });
        Extent {
            cells: cells as u64,
            missing,
            bare_rows: bare_rows as u64,
            bytes: own.len() as u64,
        }
    }

    /// Adds the next rows to `total`, and stops a stream that runs past its header's shape.
    pub fn extend(self, total: &mut Extent, next: Extent) -> Result<(), GridError> {
        let width = self.layout.width as u64;
        let all_bare = next.cells == next.bare_rows * width;
        total.bare_rows = next.bare_rows + if all_bare { total.bare_rows } else { 0 };
        (total.cells, total.missing, total.bytes) = (
            total.cells + next.cells,
            total.missing + next.missing,
            total.bytes + next.bytes,
        );
        match self.layout.rows {
            Some(rows) if total.cells / width > rows.saturating_add(total.bare_rows) => {
                Err(self.layout.surplus())
            }
            _ => Ok(()),
        }
    }

    /// Notes that no task will read the input before `end` again.
    pub fn mark_finished(self, end: usize) {
        if let Some(Whole::Map(map)) = self.whole {
            map.mark_finished(end);
        }
    }

    /// Drops finished pages from memory, once there are enough. Any of the `threads` may call this.
    pub fn release_finished(self, threads: usize) {
        if let Some(Whole::Map(map)) = self.whole {
            map.release_finished(threads);
        }
    }

    /// Says where in the input a chunk's fault is.
    pub fn locate(self, chunk: &Chunk<'_>, fault: Fault) -> GridError {
        let (offset, field, problem) = match fault {
            Fault::At {
                offset,
                field,
                problem,
            } => (offset, field, problem),
            Fault::Other(error) => return error,
        };
        if let Body::Binary(dtype) = self.layout.body {
            let index = (chunk.offset + offset - self.layout.start) / dtype.size;
            let (major, minor) = (index / self.width(), index % self.width());
            let (row, column) = if self.is_transposed() {
                (minor, major)
            } else {
                (major, minor)
            };
            return GridError::Invalid(format!("the cell at [{row}, {column}]: {problem}"));
        }
        let count_from_start = || {
            let bytes = self.whole.map_or(&[][..], Whole::bytes);
            let count = |at: usize| {
                let end = chunk.offset.min(at + COUNTING_STEP);
                let lines = count_lines(&bytes[at..], end - at);
                if let Some(Whole::Map(map)) = self.whole {
                    map.release(at..end);
                }
                lines
            };
            (0..chunk.offset).step_by(COUNTING_STEP).map(count).sum()
        };
        let line = chunk.lines_before.unwrap_or_else(count_from_start)
            + count_lines(&chunk.bytes, offset)
            + 1;
        GridError::Text {
            line,
            field: field.map(|field| field + 1),
            problem,
        }
    }
}

impl Extent {
    /// Rows that were scanned in place.
    pub fn of_cells(cells: u64) -> Self {
        Self {
            cells,
            ..Self::default()
        }
    }
}
