//! The way for wrapped text, enormous rows and large orders: decode chunks in parallel, join them into
//! a panel of whole rows, and search that as tiles. The last n-1 rows start the next panel.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Outcome, tiles};
use crate::grid::{CellBuffer, Cutting, GridError, Loose, Reader, Stitcher, View};
use crate::scan::collector::{Collector, Early};
use crate::scan::search::Band;
use crate::scan::worker::Job;

struct Panel {
    cells: CellBuffer,
    first_row: usize,
    /// How many cells make the panel worth searching.
    full: usize,
    /// The most cells that the input can have, where its size tells.
    bound: Option<usize>,
    stitcher: Stitcher,
}

pub(in crate::scan) fn drive(
    job: &Job<'_>,
    reader: &mut Reader<'_>,
    collector: &mut Collector<'_>,
) -> Outcome {
    let (level, sizes, reach, bound) = (
        job.engine.level(),
        job.sizes,
        job.reach(),
        reader.most_cells(),
    );
    let (view, mut chunks) = reader.chunks(
        Cutting::Cells { slack: sizes.slack },
        sizes.task_bytes / 2 + 1,
    );
    let width = view.width();
    let own_rows = (sizes.panel_cells / width)
        .max((8 * reach).min(8 * sizes.panel_cells / width))
        .max(reach)
        .max(1);
    let full = (own_rows + reach).saturating_mul(width);
    let mut panel = Panel {
        cells: CellBuffer::default(),
        first_row: 0,
        full,
        bound,
        stitcher: Stitcher::default(),
    };
    let recycled = Mutex::new(Vec::new());
    let (mut ended, mut past_own) = (false, false);
    loop {
        let is_full = AtomicBool::new(false);
        let most = chunks.size_hint().1.unwrap_or(usize::MAX);
        let until_full = std::iter::from_fn(|| {
            if is_full.load(Relaxed) {
                None
            } else {
                chunks.next()
            }
        })
        .take(most);
        let failure = job.engine.run(
            until_full,
            || (),
            |(), ticket, outlet| {
                job.tidy(view);
                let Some(chunk) = ticket.redeem().transpose() else {
                    return Ok(());
                };
                let cells = recycled
                    .lock()
                    .ok()
                    .and_then(|mut buffers| buffers.pop())
                    .unwrap_or_default();
                let loose = chunk.map(|chunk| Loose::decode(view, level, chunk, cells));
                let bytes = loose
                    .as_ref()
                    .map_or(0, |loose| loose.chunk.own + loose.cells.size_in_bytes());
                outlet.emit(loose, bytes)
            },
            |loose| {
                // A shard reads past its own rows only for the n-1 that its last windows cover.
                let own_cells = collector.extent.cells as usize;
                let appended = loose.and_then(|mut loose| {
                    past_own |= loose.chunk.beyond;
                    if !ended {
                        panel.append(job, view, &mut loose, collector)?;
                        ended = past_own
                            && panel.first_row * width + panel.cells.len()
                                >= own_cells + reach * width;
                    }
                    recycled
                        .lock()
                        .iter_mut()
                        .for_each(|buffers| buffers.push(std::mem::take(&mut loose.cells)));
                    Ok(())
                });
                is_full.store(ended || panel.cells.len() >= full, Relaxed);
                appended.map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        )?;
        ended |= failure.is_none() && !is_full.into_inner();

        // Rows before a fault are searched too, so that a listing does not depend on where panels end.
        let grid = panel.cells.grid(width);
        let own_rows = (collector.extent.cells as usize / width).saturating_sub(panel.first_row);
        let tops = own_rows.min(if ended {
            grid.rows
        } else {
            grid.rows.saturating_sub(reach)
        });
        let early = tiles::drive(job, Band::new(grid, tops, panel.first_row), None, collector)?
            .or(failure.map(Early::Failed));
        if ended || early.is_some() {
            return Ok(early);
        }
        panel.cells.drain(tops * width);
        panel.first_row += tops;
    }
}

impl Panel {
    fn append(
        &mut self,
        job: &Job<'_>,
        view: View<'_>,
        loose: &mut Loose<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<(), GridError> {
        let extent = self.stitcher.settle(view, job.engine.level(), loose)?;
        self.cells.append(&mut loose.cells)?;
        if let Some(bound) = self.bound.take() {
            // Only to save copying: the bound may be far above what is needed.
            drop(
                self.cells
                    .reserve(bound.min(self.full.saturating_add(8 * job.sizes.task_bytes))),
            );
        }
        view.mark_finished(loose.chunk.end());
        if !loose.chunk.beyond {
            job.engine.progress().advance(loose.chunk.progress);
            view.extend(&mut collector.extent, extent)?;
        }
        Ok(())
    }
}
