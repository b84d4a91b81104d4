//! Takes every band of a source through the workers, and their findings through a fold.

use std::ops::ControlFlow;

use super::boards::Boards;
use super::event::{Early, OnReport};
use super::finding::Finding;
use super::fold::{Fold, OneGrid};
use super::plan::{Goal, Plan};
use super::search::{Pace, suits_residues};
use super::tiles::{Tile, Tiling};
use super::worker::Worker;
use crate::engine::{Job, Outlet, Stopped};
use crate::grid::{self, Bands, CellBuffer, GridError, Interrupt, Receipt, Request, Source};

enum Task<'a> {
    /// Rows that are searched as they are decoded.
    Encoded(grid::Task<'a>),
    /// A part of a band that is in memory.
    Tile(Box<Tile<'a>>, Pace<'a>),
}

pub(super) fn drive(
    job: &Job<'_>,
    plan: &Plan,
    mut source: Box<dyn Source + '_>,
    on_report: &mut OnReport<'_>,
) -> Result<(), Early> {
    let shape = source.shape().clone();
    let request = Request {
        job,
        overlap: plan.greatest_order() - 1,
        band_cells: plan.sizes.block_cells,
        columns: None,
        may_stop_early: matches!(plan.goal, Goal::List(_)),
        accepts_residues: suits_residues(plan.orders.clone()),
        sizes: plan.sizes.reading,
    };
    let mut fold: Box<dyn Fold> = match shape.stack {
        Some(stack) => Box::new(Boards::new(plan, shape, stack)),
        None => Box::new(OneGrid::new(plan, shape, source.is_in_strips(&request))),
    };
    let mut search_all = || {
        while source.advance(&request)? {
            search_stage(&*source, &request, plan, &mut *fold, on_report)?;
        }
        Ok(())
    };
    let outcome = search_all();
    // A file that changes shows all kinds of faults, which are not the cause.
    if let Err(Early::Failed(_)) = outcome {
        source.verify()?;
    }
    outcome?;
    fold.finish(source.finish()?, on_report)
}

fn search_stage(
    source: &dyn Source,
    request: &Request<'_>,
    plan: &Plan,
    fold: &mut dyn Fold,
    on_report: &mut OnReport<'_>,
) -> Result<(), Early> {
    let progress;
    let tasks: Box<dyn Iterator<Item = Task<'_>> + Send> = match source.bands(request) {
        Bands::Encoded(tasks) => Box::new(tasks.map(Task::Encoded)),
        Bands::Decoded { band, work } => {
            let tiling = Tiling::new(plan, band, request.job);
            progress = request.job.part(Some(work));
            progress.expect(Some(Pace::units(band, tiling.orders())));
            Box::new(
                tiling
                    .tiles()
                    .map(|tile| Task::Tile(Box::new(tile), Pace::new(Some(&progress)))),
            )
        }
    };
    let mut take = |finding| {
        match finding {
            Finding::Tallies(tallies) => fold.add_tallies(tallies),
            Finding::Hits(hits) => fold.add_hits(hits),
            Finding::Missing(rows) => fold.add_missing(rows),
            Finding::Matches(batch) => {
                source.verify()?;
                fold.add_matches(batch, on_report)?;
            }
            Finding::Done(receipt) => {
                source.record(receipt, request)?;
                if plan.is_stack {
                    source.verify()?;
                }
                fold.pass_rows(receipt.cells() / source.shape().width as u64, on_report)?;
            }
            Finding::Failed(error) => return Err(Early::Failed(error)),
        }
        Ok(())
    };
    let early = request.job.run(
        tasks,
        || (Worker::new(plan), CellBuffer::default()),
        |(worker, buffer), task, outlet| {
            source.assist(request);
            match search(task, plan, worker, buffer, outlet) {
                Ok(receipt) => outlet.emit(Finding::Done(receipt), backlog_bytes(receipt, plan)),
                Err(Interrupt::Failed(error)) => outlet.emit(Finding::Failed(error), 0),
                Err(Interrupt::Stopped) => Err(Stopped),
            }
        },
        |finding| take(finding).map_or_else(ControlFlow::Break, ControlFlow::Continue),
    );
    early.map_err(GridError::from)?.map_or(Ok(()), Err)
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
            worker.locate_missing(band, outlet)?;
            let too_large = plan.orders.end.min(band.cells.rows + 1);
            let orders: Vec<_> = (plan.orders.start..too_large).rev().collect();
            Ok(worker.scan(band, &orders, Pace::new(None), outlet)?)
        }),
        Task::Tile(tile, pace) => {
            if !tile.is_stripe {
                worker.locate_missing(tile.band, outlet)?;
            }
            worker.scan(tile.band, &tile.orders, pace, outlet)?;
            Ok(tile.receipt)
        }
    }
}

/// Rows hold their memory until their receipt is folded, so a worker may not run far ahead. They count
/// for a part of their size, so that one slow task does not stop the others at once.
fn backlog_bytes(receipt: Receipt, plan: &Plan) -> usize {
    receipt.held_bytes().min(8 * plan.sizes.reading.task_bytes) / 4
}
