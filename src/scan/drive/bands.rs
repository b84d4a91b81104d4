//! The usual way for text: one task decodes a band and searches it while the cells are in cache.
//! It decodes n-1 rows of the next band too, so that no task waits for another.

use super::Outcome;
use crate::engine::Outlet;
use crate::grid::{CellBuffer, Chunk, Cutting, Reader, View};
use crate::scan::collector::Collector;
use crate::scan::search::{Band, Halt};
use crate::scan::worker::{Job, Piece, Worker, conclude};

/// The bytes in a band, unless the rows are too long or cannot be found.
pub(in crate::scan) fn size(job: &Job<'_>, view: View<'_>) -> Option<usize> {
    let (row, sizes) = (view.row_bytes()?, job.sizes);
    let least = row
        .checked_mul(8 * job.reach() + 1)
        .filter(|&least| least <= sizes.band_limit)?;
    // Decompression is the serial part, and runs faster into a buffer that stays in cache.
    if view.detected().compression.is_some() {
        return Some(least.max(sizes.task_bytes / 4));
    }
    Some(
        (6 * least)
            .min(4 * sizes.task_bytes)
            .max(least)
            .max(sizes.task_bytes),
    )
}

pub(in crate::scan) fn drive(
    job: &Job<'_>,
    reader: &mut Reader<'_>,
    size: usize,
    collector: &mut Collector<'_>,
) -> Outcome {
    let (view, chunks) = reader.chunks(
        Cutting::Bands {
            overlap: job.reach(),
        },
        size,
    );
    job.engine.run(
        chunks,
        || (Worker::new(job), CellBuffer::default()),
        |(worker, cells), ticket, outlet| {
            job.tidy(view);
            let Some(chunk) = ticket.redeem().transpose() else {
                return Ok(());
            };
            let outcome = chunk
                .map_err(Halt::from)
                .and_then(|chunk| scan_band(job, view, &chunk, worker, cells, outlet));
            // Mapped pages stay resident until the fold gets here, so they count towards the backlog.
            conclude(outlet, outcome, size / 4)
        },
        |piece| collector.fold(Some(view), piece),
    )
}

fn scan_band(
    job: &Job<'_>,
    view: View<'_>,
    chunk: &Chunk<'_>,
    worker: &mut Worker<'_>,
    cells: &mut CellBuffer,
    outlet: &Outlet<'_, Piece>,
) -> Result<Piece, Halt> {
    let (width, reach) = (view.width(), job.reach());
    let enough = (job.sizes.block_rows(reach + 1, width) + reach) * width;
    let mut decoder = view.decoder(job.engine.level(), chunk);
    let (mut rows, mut missing) = (0, 0);
    cells.clear();
    loop {
        let locate = |fault| view.locate(chunk, fault);
        let is_last = decoder.fill(chunk.own, enough, cells).map_err(locate)?;
        let own = cells.len();
        if is_last {
            decoder
                .fill(chunk.bytes.len(), usize::MAX, cells)
                .map_err(locate)?;
        }
        let (grid, tops) = (
            cells.grid(width),
            own / width - if is_last { 0 } else { reach },
        );
        worker.scan(Band::new(grid, tops, rows), job.orders.clone(), 1, outlet)?;
        missing += grid.crop(0..tops, 0..width).count_missing();
        if is_last {
            let extent = view.extent(chunk, rows * width + own, missing);
            return Ok(Piece::Done {
                extent,
                end: chunk.end(),
                progress: chunk.progress,
            });
        }
        rows += tops;
        cells.drain(tops * width);
    }
}
