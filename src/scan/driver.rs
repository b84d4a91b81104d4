//! Takes every band of a source through the workers, and their findings through the collector.

use std::ops::ControlFlow;

use super::batch::OnBatch;
use super::collector::Collector;
use super::plan::Plan;
use super::summary::Summary;
use super::tiles::{Tile, Tiling};
use super::worker::{Finding, Worker};
use crate::engine::{Job, Outlet, Stopped};
use crate::grid::{self, Bands, CellBuffer, GridError, Interrupt, Receipt, Request, Source};

enum Task<'a> {
    /// Rows that are searched as they are decoded.
    Encoded(grid::Task<'a>),
    /// A part of a band that is in memory.
    Tile(Tile<'a>),
}

/// Why the fold ended before the grid did.
enum Early {
    Asked,
    Failed(GridError),
}

/// Scans one grid. There is no summary if `on_batch` breaks.
pub(super) fn drive(
    job: &Job<'_>,
    plan: &Plan,
    mut source: Box<dyn Source + '_>,
    on_batch: &mut OnBatch<'_>,
) -> Result<Option<Summary>, GridError> {
    let shape = source.shape().clone();
    let request = Request {
        job,
        overlap: plan.greatest_order() - 1,
        band_rows: plan.sizes.block_rows(plan.greatest_order(), shape.width),
        sizes: plan.sizes.reading,
    };
    let mut collector = Collector::new(plan);
    loop {
        let early = match source.advance(&request) {
            Ok(true) => search_stage(&*source, &request, plan, &mut collector, on_batch)?,
            Ok(false) => return Ok(Some(collector.finish(&shape, source.finish()?))),
            Err(error) => Some(Early::Failed(error)),
        };
        match early {
            None => {}
            Some(Early::Asked) => return Ok(None),
            // A file that changes shows all kinds of faults, which are not the cause.
            Some(Early::Failed(error)) => return source.verify().and(Err(error)),
        }
    }
}

fn search_stage(
    source: &dyn Source,
    request: &Request<'_>,
    plan: &Plan,
    collector: &mut Collector<'_>,
    on_batch: &mut OnBatch<'_>,
) -> Result<Option<Early>, GridError> {
    let tasks: Box<dyn Iterator<Item = Task<'_>> + Send> = match source.bands(request) {
        Bands::Encoded(tasks) => Box::new(tasks.map(Task::Encoded)),
        Bands::Decoded(band) => Box::new(
            Tiling::new(plan, band, request.job.engine())
                .tiles()
                .map(Task::Tile),
        ),
    };
    let mut fold = |finding| {
        match finding {
            Finding::Tallies(tallies) => collector.add_tallies(tallies),
            Finding::Hits(hits) => collector.add_hits(hits),
            Finding::Matches(mut batch) => {
                source.verify().map_err(Early::Failed)?;
                collector.add_matches(&mut batch);
                on_batch(&batch).continue_value().ok_or(Early::Asked)?;
            }
            Finding::Done(receipt) => {
                collector.pass_rows(receipt.cells() / source.shape().width as u64);
                source.record(receipt, request).map_err(Early::Failed)?;
            }
            Finding::Failed(error) => return Err(Early::Failed(error)),
        }
        Ok(())
    };
    let early = request.job.run(
        tasks,
        || (Worker::new(plan), CellBuffer::default()),
        |(worker, buffer), task, outlet| {
            source.release(request);
            match search(task, plan, worker, buffer, outlet) {
                Ok(receipt) => outlet.emit(Finding::Done(receipt), backlog_bytes(receipt, plan)),
                Err(Interrupt::Failed(error)) => outlet.emit(Finding::Failed(error), 0),
                Err(Interrupt::Stopped) => Err(Stopped),
            }
        },
        |finding| fold(finding).map_or_else(ControlFlow::Break, ControlFlow::Continue),
    )?;
    Ok(early)
}

fn search(
    task: Task<'_>,
    plan: &Plan,
    worker: &mut Worker<'_>,
    buffer: &mut CellBuffer,
    outlet: &Outlet<'_, Finding>,
) -> Result<Receipt, Interrupt> {
    match task {
        Task::Encoded(decode) => decode(buffer, &mut |band| {
            Ok(worker.scan(band, plan.orders.clone(), 1, outlet)?)
        }),
        Task::Tile(tile) => {
            worker.scan(tile.band, tile.orders, tile.step, outlet)?;
            Ok(tile.receipt)
        }
    }
}

/// Rows hold their memory until their receipt is folded, so a worker may not run far ahead. They count
/// for a part of their size, so that one slow task does not stop the others at once.
fn backlog_bytes(receipt: Receipt, plan: &Plan) -> usize {
    receipt.held_bytes().min(8 * plan.sizes.reading.task_bytes) / 4
}
