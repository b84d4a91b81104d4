//! The threads that work beside the one that starts a job.
//!
//! A job takes only the helpers that are idle. If it waited for a busy one, a job started inside
//! another's callback would wait for the very threads that are waiting for that callback.

use std::cell::Cell;
use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use memmap2::MmapOptions;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The address space that a thread needs: Rust's default stack, and a little for signals and guards.
const THREAD_BYTES: usize = (2 << 20) + (64 << 10);

thread_local! {
    static IS_HELPING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug)]
pub(super) struct Helpers {
    /// A pool of our own, since rayon's global one panics if it cannot start.
    pool: ThreadPool,
    idle: AtomicUsize,
}

impl Helpers {
    pub fn start(count: usize) -> Result<Self, Box<dyn Error>> {
        // A thread that gets its stack and then runs out of address space aborts the process.
        MmapOptions::new()
            .len(count.saturating_mul(THREAD_BYTES))
            .no_reserve_swap()
            .map_anon()?;
        Ok(Self {
            pool: ThreadPoolBuilder::new().num_threads(count).build()?,
            idle: count.into(),
        })
    }

    /// Runs `worker` on this thread, and on up to `wanted` idle helpers.
    pub fn share(&self, wanted: usize, worker: &(dyn Fn() + Sync)) {
        let take = |idle: usize| Some(idle.saturating_sub(wanted));
        let were_idle = self.idle.fetch_update(SeqCst, SeqCst, take).unwrap_or(0);
        self.pool.in_place_scope(|scope| {
            for _ in 0..were_idle.min(wanted) {
                scope.spawn(|_| self.help(worker));
            }
            worker();
        });
    }

    fn help(&self, worker: &(dyn Fn() + Sync)) {
        let shift = Shift {
            helpers: self,
            was_helping: IS_HELPING.replace(true),
        };
        // rayon hands work to a thread that waits inside a callback, where it would wait for itself.
        if !shift.was_helping {
            worker();
        }
    }
}

/// Makes a helper idle again when its work ends, even by a panic.
struct Shift<'a> {
    helpers: &'a Helpers,
    was_helping: bool,
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        IS_HELPING.set(self.was_helping);
        self.helpers.idle.fetch_add(1, SeqCst);
    }
}
