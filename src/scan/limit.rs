//! Ends a listing after some matches.

use std::ops::ControlFlow;

use super::batch::Batch;

/// How many more matches may be listed.
pub(super) struct Room(u64);

impl Room {
    pub fn new(limit: Option<u64>) -> Self {
        Self(limit.unwrap_or(u64::MAX))
    }

    /// Hands on as much of the batch as there is room for, and breaks once there is no more.
    pub fn deliver(
        &mut self,
        batch: &Batch,
        on_batch: impl FnOnce(&Batch) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let count = batch.entries.len() as u64;
        if count < self.0 {
            self.0 -= count;
            return on_batch(batch);
        }
        if self.0 > 0 {
            on_batch(&batch.first(self.0 as usize))?;
        }
        ControlFlow::Break(())
    }
}
