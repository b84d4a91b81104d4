//! The source for a grid that is stored in *segments*: runs of rows that each decode on their own, such
//! as the parts of a dump, the row groups of Parquet, or the rows of tiles in a TIFF.
//!
//! A task reads some consecutive segments through a small panel, and then reads on into the next ones
//! until it has its overlap. A format that stores columns apart is also cut into *strips* of columns:
//!
//! ```text
//!               strip 0      strip 1
//! segment 0   ┌──────────┬──────────┐
//! segment 1   │  task 0  ┆  task 1  │     ┆ and ┄ are read by both neighbours
//! segment 2   ├┄┄┄┄┄┄┄┄┄┄┼┄┄┄┄┄┄┄┄┄┄┤
//! segment 3   │  task 2  ┆  task 3  │
//! ```

use std::cell::RefCell;
use std::ops::Range;

use super::cells::{Band, CellBuffer, Cells, Pages};
use super::error::GridError;
use super::extent::{Extent, Totals};
use super::rows::RowSink;
use super::shape::Shape;
use super::source::{Bands, Interrupt, Receipt, Request, Sizes, Source, Task, Visit};
use crate::engine::{Job, Shard, lock};

/// Tasks for each thread. More would balance better, but each reads its overlap again.
const TASKS_PER_THREAD: usize = 16;
/// Tasks for a grid in strips. Which fault comes first depends on them, so they do not depend on the threads.
const STRIP_TASKS: usize = 256;

/// What a format must do to be read as a chain.
pub(super) trait Segments: Send + Sync {
    /// The bytes of input in each segment.
    fn sizes(&self) -> Vec<u64>;

    /// How many columns to read at a time, if they can be read apart.
    fn strip_columns(&self) -> Option<usize> {
        None
    }

    /// Hands the segment's rows to `sink`, and returns how many lines of text it skipped between them.
    fn read(
        &self,
        segment: usize,
        reading: &Reading<'_>,
        sink: &mut dyn RowSink,
    ) -> Result<u64, Interrupt>;

    /// Fails if the file has changed.
    fn verify(&self) -> Result<(), GridError>;
}

/// How one segment is to be read.
pub(super) struct Reading<'a> {
    /// A part of the job that stands for this segment, for a format to report finer progress to.
    pub job: &'a Job<'a>,
    pub columns: Range<usize>,
    pub sizes: Sizes,
    #[cfg_attr(
        not(any(feature = "arrow", feature = "parquet", feature = "tiff")),
        expect(dead_code)
    )]
    pub scratch: &'a RefCell<Scratch>,
}

/// Memory for a slab of rows on its way to the sink, which lasts from one segment to the next.
#[derive(Default)]
#[allow(
    dead_code,
    reason = "each format uses what it needs, and a build may leave formats out"
)]
pub(super) struct Scratch {
    pub decompressed: Pages,
    pub assembled: Pages,
    pub cells: CellBuffer,
}

pub(super) struct Chain<S> {
    shape: Shape,
    segments: S,
    /// Where each segment starts if their bytes are laid end to end, and then the total.
    offsets: Vec<u64>,
    /// All the segments, or a shard's.
    own: Range<usize>,
    is_read: bool,
    total: std::sync::Mutex<Extent>,
}

impl<S: Segments> Chain<S> {
    pub fn new(shape: Shape, segments: S) -> Self {
        let mut offsets = vec![0u64];
        for size in segments.sizes() {
            // Every segment counts for something, so that each falls in one share.
            offsets.push(offsets[offsets.len() - 1].saturating_add(size.max(1)));
        }
        Self {
            shape,
            segments,
            own: 0..offsets.len() - 1,
            offsets,
            is_read: false,
            total: Default::default(),
        }
    }

    /// The segments among `all` that start in a share of their bytes.
    fn share(&self, all: Range<usize>, share: Shard) -> Range<usize> {
        let start = self.offsets[all.start];
        let bytes = share.share((self.offsets[all.end] - start) as usize);
        let first_from = |offset: usize| {
            self.offsets
                .partition_point(|&other| other < start + offset as u64)
        };
        first_from(bytes.start)..first_from(bytes.end)
    }

    /// The own columns of each strip.
    fn strip_width(&self, request: &Request<'_>) -> usize {
        match self.segments.strip_columns() {
            Some(columns) if request.columns.is_none() => {
                columns.max(8 * request.overlap).min(self.shape.width)
            }
            _ => self.shape.width,
        }
    }

    /// Into how many runs of segments the rows are cut.
    fn runs(&self, request: &Request<'_>, strips: usize) -> usize {
        let bytes = self.size().unwrap_or(0);
        if self.own.len() < 2 || bytes < request.sizes.task_bytes as u64 / 16 {
            return 1;
        }
        let (least, most) = match strips {
            1 => (
                request.job.threads(),
                request.job.threads() * TASKS_PER_THREAD,
            ),
            _ => (1, STRIP_TASKS.div_ceil(strips)),
        };
        // Without a count of rows, a cell is taken to be a byte.
        let rows = self.shape.rows.unwrap_or(bytes / self.shape.width as u64);
        let worth_their_overlap = rows / (8 * request.overlap as u64 + 1);
        (worth_their_overlap as usize)
            .clamp(least, most)
            .min(self.own.len())
    }

    fn read(
        &self,
        request: &Request<'_>,
        own: Range<usize>,
        lefts: Range<usize>,
        cells: &mut CellBuffer,
        visit: &mut Visit<'_>,
    ) -> Result<Receipt, Interrupt> {
        let width = self.shape.width;
        let columns = lefts.start..width.min(lefts.end + request.overlap);
        let mut strip = Strip::new(request, lefts.clone(), columns.len(), cells, visit);
        let scratch = RefCell::default();
        let read = |segment: usize, strip: &mut Strip<'_, '_>| {
            let size = self.offsets[segment + 1] - self.offsets[segment];
            let is_own = strip.own_rows.is_none();
            let work = if is_own {
                (u128::from(size) * lefts.len() as u128 / width as u128) as u64
            } else {
                0
            };
            let job = request.job.part(Some(work));
            job.check().map_err(GridError::from)?;
            let mut sizes = request.sizes;
            if !is_own {
                sizes.task_bytes = sizes.task_bytes / 64 + 1;
            }
            self.segments.read(
                segment,
                &Reading {
                    job: &job,
                    columns: columns.clone(),
                    sizes,
                    scratch: &scratch,
                },
                strip,
            )
        };

        let mut skipped_lines = 0;
        for segment in own.clone() {
            skipped_lines += read(segment, &mut strip)?;
        }
        let rows = strip.close();
        for segment in own.end..self.offsets.len() - 1 {
            if strip.wanted() == 0 {
                break;
            }
            match read(segment, &mut strip) {
                Err(Interrupt::Stopped) if strip.wanted() == 0 => {}
                outcome => drop(outcome?),
            }
        }
        let missing = strip.finish()?;
        let mut extent = Extent {
            missing,
            ..Extent::default()
        };
        // The rows are finished when their last strip is.
        if lefts.end == width {
            extent.cells = (rows * width) as u64;
            extent.skipped_lines = skipped_lines;
        }
        Ok(Receipt { extent, work: 0 })
    }
}

impl<S: Segments> Source for Chain<S> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn size(&self) -> Option<u64> {
        Some(self.offsets[self.own.end] - self.offsets[self.own.start])
    }

    fn split(&mut self, shard: Shard) -> Result<bool, GridError> {
        self.own = self.share(self.own.clone(), shard);
        Ok(true)
    }

    fn strip_columns(&self) -> Option<usize> {
        self.segments.strip_columns()
    }

    fn is_in_strips(&self, request: &Request<'_>) -> bool {
        self.strip_width(request) < self.shape.width
    }

    fn advance(&mut self, _: &Request<'_>) -> Result<bool, GridError> {
        Ok(!std::mem::replace(&mut self.is_read, true))
    }

    fn bands<'s>(&'s self, request: &'s Request<'_>) -> Bands<'s> {
        let width = self.shape.width;
        let strip_width = self.strip_width(request);
        let strips = width.div_ceil(strip_width);
        let runs = self.runs(request, strips);
        let task = move |number: usize| -> Option<Task<'s>> {
            let run = Shard::new((number / strips) as u32, runs as u32).ok()?;
            let own = Some(self.share(self.own.clone(), run)).filter(|own| !own.is_empty())?;
            let left = number % strips * strip_width;
            let lefts = request
                .columns
                .clone()
                .unwrap_or(left..width.min(left + strip_width));
            Some(Box::new(move |cells, visit| {
                self.read(request, own, lefts, cells, visit)
            }))
        };
        Bands::Encoded(Box::new((0..runs * strips).filter_map(task)))
    }

    fn record(&self, receipt: Receipt, _: &Request<'_>) -> Result<(), GridError> {
        lock(&self.total).add(receipt.extent, self.shape.width);
        Ok(())
    }

    fn verify(&self) -> Result<(), GridError> {
        self.segments.verify()
    }

    fn finish(self: Box<Self>) -> Result<Totals, GridError> {
        self.verify()?;
        Ok(lock(&self.total).totals(self.shape.width))
    }
}

/// Gathers one task's rows, and visits them a band at a time.
struct Strip<'s, 'v> {
    cells: &'s mut CellBuffer,
    visit: &'s mut Visit<'v>,
    /// The strip's own columns in the grid.
    lefts: Range<usize>,
    /// Cells in a row, with their overlap.
    width: usize,
    overlap: usize,
    band_rows: usize,
    /// The rows that have been visited.
    rows_before: usize,
    /// How many rows are the task's own, once all of those have come.
    own_rows: Option<usize>,
    missing: u64,
}

impl<'s, 'v> Strip<'s, 'v> {
    fn new(
        request: &Request<'_>,
        lefts: Range<usize>,
        width: usize,
        cells: &'s mut CellBuffer,
        visit: &'s mut Visit<'v>,
    ) -> Self {
        cells.clear();
        let most_rows = (request.sizes.panel_cells / width)
            .max(request.overlap)
            .max(1);
        Self {
            cells,
            visit,
            lefts,
            width,
            overlap: request.overlap,
            band_rows: request.band_rows(width).min(most_rows),
            rows_before: 0,
            own_rows: None,
            missing: 0,
        }
    }

    fn rows(&self) -> usize {
        self.rows_before + self.cells.len() / self.width
    }

    /// Says that any further rows are overlap. Returns how many are the task's own.
    fn close(&mut self) -> usize {
        *self.own_rows.insert(self.rows())
    }

    fn visit(&mut self, tops: usize) -> Result<(), Interrupt> {
        let band = Band {
            cells: self.cells.rows(self.width),
            tops,
            lefts: self.lefts.len(),
            origin: (self.rows_before, self.lefts.start),
        };
        (self.visit)(band)?;
        self.missing += band.own_cells().count_missing();
        self.cells.drain(tops * self.width);
        self.rows_before += tops;
        Ok(())
    }

    /// Visits the last band. Returns how many of the own cells were missing.
    fn finish(mut self) -> Result<u64, Interrupt> {
        self.visit(self.own_rows.unwrap_or(self.rows()) - self.rows_before)?;
        Ok(self.missing)
    }
}

impl RowSink for Strip<'_, '_> {
    fn push(&mut self, rows: Cells<'_>) -> Result<(), GridError> {
        self.cells
            .append(rows.crop(0..self.wanted(), 0..rows.columns))
    }

    fn deliver(&mut self) -> Result<(), Interrupt> {
        let held = self.rows() - self.rows_before;
        match self.own_rows {
            None if held >= self.band_rows + self.overlap => self.visit(held - self.overlap),
            Some(_) if self.wanted() == 0 => Err(Interrupt::Stopped),
            _ => Ok(()),
        }
    }

    fn wanted(&self) -> usize {
        match self.own_rows {
            None => usize::MAX,
            Some(0) => 0,
            Some(own_rows) => own_rows + self.overlap - self.rows(),
        }
    }
}
