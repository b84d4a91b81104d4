//! Keeps account of the rows that are done with, and gives back their pages.

use std::sync::Mutex;

use super::chunks::Chunks;
use crate::engine::lock;
use crate::grid::error::GridError;
use crate::grid::extent::{Extent, Tail, Totals};
use crate::grid::limits::OVERRUN_LIMIT;
use crate::grid::source::{Receipt, Request};

#[derive(Default)]
pub(super) struct Ledger(Mutex<Extent>);

impl Ledger {
    pub fn total(&self) -> Extent {
        *lock(&self.0)
    }

    /// Adds the next rows, and stops a stream that runs past its header's shape.
    pub fn record(
        &self,
        receipt: Receipt,
        chunks: &Chunks<'_>,
        request: &Request<'_>,
    ) -> Result<(), GridError> {
        let shape = &chunks.layout.shape;
        let total = &mut *lock(&self.0);
        total.add(receipt.extent, shape.width);
        request.job.advance(receipt.work);
        if let Some(map) = chunks.bytes.map() {
            map.mark_finished(chunks.start + total.bytes as usize);
        }
        let rows = total.cells_above_tail(shape.width) / shape.width as u64;
        // Text is read on for a while, so that a bad cell wins over the surplus wherever the tasks are cut.
        let spare_rows = chunks
            .layout
            .dialect()
            .map_or(0, |_| OVERRUN_LIMIT / shape.width) as u64;
        if shape
            .rows
            .is_some_and(|promised| rows > promised + spare_rows)
        {
            return Err(chunks.layout.surplus().into());
        }
        Ok(())
    }

    pub fn assist(&self, chunks: &Chunks<'_>, request: &Request<'_>) {
        chunks.bytes.assist(|| request.job.threads());
        if let Some(map) = chunks.bytes.map().filter(|map| map.has_much_finished()) {
            map.release_finished(request.job.threads());
        }
    }

    /// Holds all that was read against the shape.
    pub fn close(&self, chunks: &Chunks<'_>) -> Result<Totals, GridError> {
        let layout = &chunks.layout;
        let mut total = self.total();
        match (chunks.stop.zip(chunks.whole()), layout.dialect()) {
            (None, None) => layout.check_size(total.bytes)?,
            (None, Some(_)) => layout.check_size(total.cells_above_tail(layout.shape.width))?,
            // A shard's tail lies inside the grid if a later shard has cells.
            (Some((stop, whole)), Some(dialect)) => {
                if total.tail != Tail::default() && dialect.has_cells(&whole[stop..]) {
                    total.tail = Tail::default();
                }
            }
            (Some(_), None) => {}
        }
        Ok(total.totals(layout.shape.width))
    }
}
