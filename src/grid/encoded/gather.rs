//! Fills panels, for wrapped text, enormous rows and large overlaps: chunks are decoded in parallel,
//! and then stitched together in order.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::chunks::Chunks;
use super::cutter::{Cutter, Cutting};
use super::ledger::Ledger;
use super::replay::Passages;
use super::stitch::{Decoded, Guessed, Method};
use crate::engine::lock;
use crate::grid::cells::{CellBuffer, Originals};
use crate::grid::error::GridError;
use crate::grid::panel::Panel;
use crate::grid::source::{Bands, Receipt, Request};
use crate::grid::text::State;

pub(super) struct Gatherer {
    panel: Panel,
    /// Where the panel's cells came from, if they are residues.
    pub passages: Passages,
    /// What progress counts for the chunks that this panel has added.
    work: u64,
    /// For the cells of chunks. Fresh memory would cost a fault for each page.
    spare_buffers: Vec<CellBuffer>,
    /// The true state after the last chunk in the panel.
    state: State,
    has_ended: bool,
    /// A fault after the rows in the panel. They are searched first, so that a listing does not depend
    /// on where panels end.
    failure: Option<GridError>,
}

impl Gatherer {
    pub fn new(chunks: &Chunks<'_>, request: &Request<'_>) -> Self {
        Self {
            panel: Panel::new(chunks.layout.shape.width, request),
            passages: Passages::default(),
            work: 0,
            spare_buffers: Vec::new(),
            state: State::default(),
            has_ended: false,
            failure: None,
        }
    }

    /// The panel. `originals` must fetch from the passages.
    pub fn bands<'s>(&'s self, originals: &'s dyn Originals) -> Bands<'s> {
        let mut band = self.panel.band();
        if self.passages.have_wrapped() {
            band = band.of_residues(originals, self.panel.first_cell());
        }
        Bands::Decoded {
            band,
            work: self.work,
        }
    }

    /// Fills the next panel, unless the last one ended the input.
    pub fn refill(
        &mut self,
        chunks: &Chunks<'_>,
        ledger: &Ledger,
        request: &Request<'_>,
    ) -> Result<bool, GridError> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        if self.has_ended {
            return Ok(false);
        }
        self.panel.reopen();
        self.passages.forget_before(self.panel.first_cell(), chunks);
        self.work = 0;

        let method = Method {
            layout: &chunks.layout,
            level: request.job.level(),
            // A stream would have to keep a whole panel's text, which may be far larger than its cells.
            keeps_residues: request.accepts_residues && chunks.whole().is_some(),
        };
        let cutter = Cutter {
            cutting: Cutting::Cells {
                slack: request.sizes.slack,
            },
            size: request.sizes.task_bytes / 2 + 1,
        };
        let has_enough = AtomicBool::new(false);
        let mut turns = chunks.in_turn(cutter);
        let most = turns.size_hint().1.unwrap_or(usize::MAX);
        let next = || {
            if has_enough.load(Relaxed) {
                None
            } else {
                turns.next()
            }
        };
        let spare_buffers = Mutex::new(std::mem::take(&mut self.spare_buffers));
        let failure = request.job.run(
            std::iter::from_fn(next).take(most),
            || (),
            |(), turn, outlet| {
                ledger.assist(chunks, request);
                let Some(chunk) = turn.transpose() else {
                    return Ok(());
                };
                let buffer = lock(&spare_buffers).pop().unwrap_or_default();
                let guessed = chunk.map(|chunk| Guessed::decode(method, chunk, buffer));
                let bytes = guessed.as_ref().map_or(0, Guessed::size_in_bytes);
                outlet.emit(guessed, bytes)
            },
            |guessed| {
                let appended = guessed.and_then(|mut guessed| {
                    self.append(&mut guessed, method, chunks, ledger, request)?;
                    lock(&spare_buffers).push(guessed.cells);
                    Ok(())
                });
                has_enough.store(self.has_ended || self.panel.is_full(), Relaxed);
                appended.map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        )?;

        self.spare_buffers = std::mem::take(&mut lock(&spare_buffers));
        self.has_ended |= failure.is_none() && !has_enough.into_inner();
        self.failure = failure;
        self.panel
            .close(ledger.total().cells as usize, self.has_ended);
        Ok(true)
    }

    fn append(
        &mut self,
        guessed: &mut Guessed<'_>,
        method: Method<'_>,
        chunks: &Chunks<'_>,
        ledger: &Ledger,
        request: &Request<'_>,
    ) -> Result<(), GridError> {
        if self.has_ended {
            return Ok(());
        }
        let decoded = guessed.stitch(method, &mut self.state);
        let Decoded {
            extent, wrapping, ..
        } = decoded.map_err(|fault| chunks.locate(&guessed.chunk, fault))?;
        if let Some(wrapping) = wrapping.filter(|_| guessed.cells.len() > 0) {
            let first = self.panel.first_cell() + self.panel.cells.len();
            self.passages
                .push(&guessed.chunk, first..first + guessed.cells.len(), wrapping);
        }
        self.panel.cells.append(guessed.cells.rows(1))?;
        if guessed.chunk.offset == chunks.start {
            self.reserve(chunks, request);
        }

        // A shard reads past its own rows only for their overlap.
        if chunks.stop.is_some_and(|stop| guessed.chunk.offset >= stop) {
            self.has_ended = self.panel.has_overlap_of(ledger.total().cells as usize);
            return Ok(());
        }
        self.work += guessed.chunk.work;
        ledger.record(Receipt { extent, work: 0 }, chunks, request)
    }

    /// Makes room for a whole panel, once the first chunk has shown how wide its cells are.
    fn reserve(&mut self, chunks: &Chunks<'_>, request: &Request<'_>) {
        let Some(whole) = chunks.whole() else { return };
        let most_cells = whole.len() / chunks.layout.dtype().map_or(1, |dtype| dtype.size);
        let chunks_under_way = 8 * request.sizes.task_bytes;
        let cells = most_cells.min(self.panel.capacity.saturating_add(chunks_under_way));
        // This only saves copying, and may ask for far more than is needed, so it may fail.
        drop(self.panel.cells.reserve(cells));
    }
}
