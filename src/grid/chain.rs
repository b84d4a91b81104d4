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

use super::cells::{CellBuffer, Pages};
use super::error::GridError;
use super::extent::{Extent, Totals};
use super::rows::RowSink;
use super::shape::Shape;
use super::source::{Bands, Interrupt, Receipt, Request, Sizes, Source, Task, Visit};
use super::strip::{Rows, Strip};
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

/// What one task reads.
struct Piece {
    segments: Range<usize>,
    rows: Rows,
    lefts: Range<usize>,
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
        Piece {
            segments,
            rows,
            lefts,
        }: Piece,
        cells: &mut CellBuffer,
        visit: &mut Visit<'_>,
    ) -> Result<Receipt, Interrupt> {
        let width = self.shape.width;
        let columns = lefts.start..width.min(lefts.end + request.overlap);
        let mut strip = Strip::new(request, rows, lefts.clone(), columns.len(), cells, visit);
        let scratch = RefCell::default();
        // A segment counts as work in the task that reads all of it.
        let read = |segment: usize, is_whole: bool, strip: &mut Strip<'_, '_>| {
            let size = self.offsets[segment + 1] - self.offsets[segment];
            let work = u128::from(size) * lefts.len() as u128 / width as u128;
            let job = request
                .job
                .part(Some(if is_whole { work as u64 } else { 0 }));
            job.check().map_err(GridError::from)?;
            let mut sizes = request.sizes;
            if !is_whole {
                sizes.task_bytes = sizes.task_bytes / 64 + 1;
            }
            let reading = Reading {
                job: &job,
                columns: columns.clone(),
                sizes,
                scratch: &scratch,
            };
            match self.segments.read(segment, &reading, strip) {
                Err(Interrupt::Stopped) if strip.wanted() == 0 => Ok(0),
                outcome => outcome.map(|skipped_lines| if is_whole { skipped_lines } else { 0 }),
            }
        };

        let mut skipped_lines = 0;
        let mut own_rows = None;
        for segment in segments.start..self.offsets.len() - 1 {
            if segment == segments.end {
                own_rows = Some(strip.close());
            }
            if strip.wanted() == 0 {
                break;
            }
            skipped_lines += read(segment, strip.wanted() == usize::MAX, &mut strip)?;
        }
        let own_rows = own_rows.unwrap_or_else(|| strip.close());
        let mut extent = Extent {
            missing: strip.finish()?,
            ..Extent::default()
        };
        // The rows are finished when their last strip is.
        if lefts.end == width {
            extent.cells = (own_rows * width) as u64;
            extent.skipped_lines = skipped_lines;
        }
        Ok(Receipt { extent, work: 0 })
    }

    /// The tasks, in the order of their rows.
    fn pieces(&self, request: &Request<'_>) -> Vec<Piece> {
        let width = self.shape.width;
        let strip_width = self.strip_width(request);
        let strips = width.div_ceil(strip_width);
        let count = self.runs(request, strips) as u32;
        let shares = (0..count).flat_map(|run| Shard::new(run, count));
        let runs = shares.map(|run| self.share(self.own.clone(), run));
        let mut runs: Vec<_> = runs
            .filter(|run| !run.is_empty())
            .map(|run| (run, Rows::After(0)))
            .collect();
        // No row is finished before every strip of its run is, so the first run should be a short one.
        if let Some((first, _)) = runs
            .first()
            .filter(|_| strips > 1 && request.may_stop_early)
            .cloned()
        {
            let lead = (request.sizes.task_bytes / 2).div_ceil(width);
            runs.splice(
                ..1,
                [
                    (first.clone(), Rows::First(lead)),
                    (first, Rows::After(lead)),
                ],
            );
        }

        let mut pieces = Vec::new();
        for (segments, rows) in runs {
            for left in (0..width).step_by(strip_width) {
                let lefts = request
                    .columns
                    .clone()
                    .unwrap_or(left..width.min(left + strip_width));
                pieces.push(Piece {
                    segments: segments.clone(),
                    rows,
                    lefts,
                });
            }
        }
        pieces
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
        let task = move |piece| -> Task<'s> {
            Box::new(move |cells, visit| self.read(request, piece, cells, visit))
        };
        Bands::Encoded(Box::new(self.pieces(request).into_iter().map(task)))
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
