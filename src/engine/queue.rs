//! Puts the output of tasks back into task order.
//!
//! Output waits until every earlier task is done. Whichever worker finds output ready folds it, so no
//! thread is woken just for that. A worker that is too far ahead sleeps, which bounds memory however
//! slow the fold is.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Output that may wait to be folded, for each thread.
pub(super) const BACKLOG_BYTES: usize = 4 << 20;

/// The job is over, so the task should return.
#[derive(Debug)]
pub(crate) struct Stopped;

/// Where one task sends its output.
pub(crate) struct Outlet<'a, Output> {
    queue: &'a dyn Intake<Output>,
    task: usize,
}

impl<'a, Output> Outlet<'a, Output> {
    pub(super) fn stop_flag(&self) -> &'a AtomicBool {
        self.queue.stop_flag()
    }

    /// Queues output that holds about `bytes` of heap memory. Blocks while the backlog is full.
    pub(crate) fn emit(&self, output: Output, bytes: usize) -> Result<(), Stopped> {
        let bytes = bytes + size_of::<Output>();
        self.queue.push(self.task, Some(Entry { output, bytes }))
    }

    /// Fails once the job is over. A long task that emits nothing calls this now and then.
    pub(crate) fn check(&self) -> Result<(), Stopped> {
        self.queue.check()
    }
}

/// Hides the queue's lifetimes from [`Outlet`].
trait Intake<Output>: Sync {
    /// Adds to a task's output. `None` ends the task.
    fn push(&self, task: usize, entry: Option<Entry<Output>>) -> Result<(), Stopped>;
    fn check(&self) -> Result<(), Stopped>;
    fn stop_flag(&self) -> &AtomicBool;
}

type Fold<'a, Output> = dyn FnMut(Output) -> ControlFlow<()> + Send + 'a;

pub(super) struct Queue<'a, Output> {
    backlog: Mutex<Backlog<Output>>,
    /// The bytes of backlog from which workers sleep.
    limit: usize,
    room: Condvar,
    fold: Mutex<&'a mut Fold<'a, Output>>,
    stopped: AtomicBool,
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

struct Backlog<Output> {
    /// The number of the task in `slots[0]`.
    first: usize,
    slots: VecDeque<Slot<Output>>,
    bytes: usize,
    is_folding: bool,
}

/// One task's output.
struct Slot<Output> {
    entries: VecDeque<Entry<Output>>,
    is_done: bool,
}

struct Entry<Output> {
    output: Output,
    bytes: usize,
}

impl<Output> Backlog<Output> {
    fn add(&mut self, task: usize, entry: Option<Entry<Output>>) {
        let index = task - self.first;
        while self.slots.len() <= index {
            self.slots.push_back(Slot {
                entries: VecDeque::new(),
                is_done: false,
            });
        }
        match entry {
            Some(entry) => {
                self.bytes += entry.bytes;
                self.slots[index].entries.push_back(entry);
            }
            None => self.slots[index].is_done = true,
        }
    }

    fn take_ready(&mut self) -> Option<Entry<Output>> {
        loop {
            let slot = self.slots.front_mut()?;
            if !slot.entries.is_empty() || !slot.is_done {
                return slot.entries.pop_front();
            }
            self.slots.pop_front();
            self.first += 1;
        }
    }
}

impl<Output: Send> Intake<Output> for Queue<'_, Output> {
    fn stop_flag(&self) -> &AtomicBool {
        &self.stopped
    }

    fn push(&self, task: usize, entry: Option<Entry<Output>>) -> Result<(), Stopped> {
        let mut backlog = lock(&self.backlog);
        backlog.add(task, entry);
        if !backlog.is_folding {
            backlog = self.fold_ready(backlog);
        }
        // The first task never waits for later ones, which are waiting for it.
        let must_wait = |backlog: &mut Backlog<Output>| {
            let others_can_fold = backlog.is_folding || task > backlog.first;
            backlog.bytes > self.limit && others_can_fold && !self.is_stopped()
        };
        drop(self.room.wait_while(backlog, must_wait));
        self.check()
    }

    fn check(&self) -> Result<(), Stopped> {
        if self.is_stopped() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }
}

impl<'a, Output> Queue<'a, Output> {
    pub fn new(
        workers: usize,
        fold: &'a mut Fold<'a, Output>,
        is_cancelled: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Self {
            backlog: Mutex::new(Backlog {
                first: 0,
                slots: VecDeque::new(),
                bytes: 0,
                is_folding: false,
            }),
            limit: workers * BACKLOG_BYTES,
            room: Condvar::new(),
            fold: Mutex::new(fold),
            stopped: AtomicBool::new(false),
            is_cancelled,
        }
    }

    /// Runs the task with this number, and takes its output.
    pub fn serve(&self, task: usize, work: impl FnOnce(&Outlet<'_, Output>) -> Result<(), Stopped>)
    where
        Output: Send,
    {
        let outcome = work(&Outlet { queue: self, task });
        if outcome.and_then(|()| self.push(task, None)).is_err() {
            self.stop();
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed) || (self.is_cancelled)()
    }

    /// A guard that wakes the other workers if this one panics, so that nothing hangs.
    pub fn stop_on_panic(&self) -> StopOnPanic<'_, 'a, Output> {
        StopOnPanic(self)
    }

    fn fold_ready<'q>(
        &'q self,
        mut backlog: MutexGuard<'q, Backlog<Output>>,
    ) -> MutexGuard<'q, Backlog<Output>> {
        backlog.is_folding = true;
        while !self.is_stopped()
            && let Some(Entry { output, bytes }) = backlog.take_ready()
        {
            drop(backlog);
            if lock(&self.fold)(output).is_break() {
                self.stop();
            }
            backlog = lock(&self.backlog);
            if backlog.bytes > self.limit {
                self.room.notify_all();
            }
            backlog.bytes -= bytes;
        }
        backlog.is_folding = false;
        if backlog.bytes > self.limit {
            self.room.notify_all();
        }
        backlog
    }

    fn stop(&self) {
        self.stopped.store(true, Relaxed);
        // Taking the lock orders this after any worker's last look at the flag.
        drop(lock(&self.backlog));
        self.room.notify_all();
    }
}

pub(super) struct StopOnPanic<'q, 'a, Output>(&'q Queue<'a, Output>);

impl<Output> Drop for StopOnPanic<'_, '_, Output> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop();
        }
    }
}

/// Locks a mutex even if a thread panicked with it, since that panic ends the job anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
