//! Reads any source from top to bottom on one thread, as whole rows.

use std::ops::Range;

use super::cells::{Band, CellBuffer, Cells, Pages};
use super::error::GridError;
use super::extent::Totals;
use super::source::{Bands, Interrupt, Receipt, Request, Sizes, Source};
use crate::engine::Job;

/// About how many cells are handed on at a time.
const SLAB_CELLS: usize = 256 << 10;

/// Takes rows in two steps, so that a reader can verify its file after they are copied and before they are used.
pub(super) trait RowSink {
    fn push(&mut self, rows: Cells<'_>) -> Result<(), GridError>;

    /// Uses the rows so far. Fails with [`Interrupt::Stopped`] if no more are wanted.
    fn deliver(&mut self) -> Result<(), Interrupt> {
        Ok(())
    }

    /// The most rows that are still wanted.
    fn wanted(&self) -> usize {
        usize::MAX
    }
}

impl RowSink for CellBuffer {
    fn push(&mut self, rows: Cells<'_>) -> Result<(), GridError> {
        self.append(rows)
    }
}

/// Hands some columns of the grid's rows to `sink`, even if it is transposed. The totals are the stored ones.
pub(super) fn read_rows(
    mut source: Box<dyn Source + '_>,
    job: &Job<'_>,
    columns: Range<usize>,
    sizes: Sizes,
    sink: &mut dyn RowSink,
) -> Result<Totals, Interrupt> {
    job.expect(source.size());
    let request = Request {
        job,
        overlap: 0,
        band_cells: SLAB_CELLS,
        columns: Some(columns.clone()),
        may_stop_early: false,
        accepts_residues: false,
        sizes,
    };
    let outcome = match source.shape().is_transposed() {
        false => read_stored(&mut *source, &request, columns, sink),
        true => read_transposed(&mut *source, &request, columns, sink),
    };
    if let Err(Interrupt::Failed(_)) = outcome {
        source.verify()?;
    }
    outcome?;
    Ok(source.finish()?)
}

/// As [`read_rows`], into memory.
pub(super) fn load(
    source: Box<dyn Source + '_>,
    job: &Job<'_>,
    cells: &mut CellBuffer,
) -> Result<Totals, GridError> {
    cells.clear();
    let columns = 0..source.shape().columns();
    read_rows(source, job, columns, Sizes::default(), cells).map_err(Interrupt::into_error)
}

fn read_stored(
    source: &mut dyn Source,
    request: &Request<'_>,
    columns: Range<usize>,
    sink: &mut dyn RowSink,
) -> Result<(), Interrupt> {
    let mut buffer = CellBuffer::default();
    while source.advance(request)? {
        let source = &*source;
        let mut hand_on = |band: Band<'_>| {
            let left = band.origin.1;
            sink.push(
                band.cells
                    .crop(0..band.tops, columns.start - left..columns.end - left),
            )?;
            source.verify()?;
            sink.deliver()
        };
        match source.bands(request) {
            Bands::Decoded { band, work } => {
                let progress = request.job.part(Some(work));
                progress.expect(Some(band.tops as u64));
                let step = request.band_rows(band.cells.columns);
                for top in (0..band.tops).step_by(step) {
                    let slab = band.part(top..top + step, 0..band.lefts, 1);
                    hand_on(slab)?;
                    progress.advance(slab.tops as u64);
                    source.record(Receipt::for_rows(band, slab.tops), request)?;
                    source.assist(request);
                }
            }
            Bands::Encoded(tasks) => {
                for task in tasks {
                    source.record(task(&mut buffer, &mut hand_on)?, request)?;
                    source.assist(request);
                    request.job.check().map_err(GridError::from)?;
                }
            }
        }
    }
    Ok(())
}

/// Every row has a cell in every stored row, so all of those are needed first.
fn read_transposed(
    source: &mut dyn Source,
    request: &Request<'_>,
    columns: Range<usize>,
    sink: &mut dyn RowSink,
) -> Result<(), Interrupt> {
    let mut stored = CellBuffer::default();
    let rows = source.shape().width;
    read_stored(source, request, 0..rows, &mut stored)?;
    let step = request.band_rows(columns.len());
    let mut pages = Pages::default();
    for top in (0..rows).step_by(step) {
        let slab = stored.rows(rows).crop(columns.clone(), top..top + step);
        sink.push(slab.transposed(request.job.level(), &mut pages)?)?;
        sink.deliver()?;
    }
    Ok(())
}
