//! A job's progress, shared between its workers and whoever watches.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Work done and work in all, in the job's own unit: bytes for a scan, steps for a search.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The work finished so far.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The work in all, unless it is unknown, as for a pipe.
    pub fn total(&self) -> Option<u64> {
        Some(self.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// Makes the running job, and every later one on this engine, end with an error.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Starts again from nothing.
    pub fn start(&self, total: Option<u64>) {
        self.done.store(0, Relaxed);
        self.total.store(total.unwrap_or(0), Relaxed);
    }

    /// Adds finished work.
    pub fn advance(&self, work: u64) {
        self.done.fetch_add(work, Relaxed);
    }
}
