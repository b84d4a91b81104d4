//! A job: lists of independent tasks that run on every thread, and whose output folds in task order.

use std::ops::ControlFlow;
use std::sync::Mutex;

use fearless_simd::Level;

use super::error::EngineError;
use super::machine::Engine;
use super::progress::Progress;
use super::queue::{Outlet, Queue, Stopped, lock};
use super::timing::Phase;

/// One call of the library, from its start to its end.
pub(crate) struct Job<'a> {
    engine: &'a Engine,
    progress: &'a Progress,
    /// False if `progress` already shows another job.
    reports: bool,
}

impl<'a> Job<'a> {
    pub fn new(engine: &'a Engine, progress: &'a Progress) -> Self {
        Self {
            engine,
            progress,
            reports: progress.enter(),
        }
    }

    pub fn engine(&self) -> &'a Engine {
        self.engine
    }

    pub fn level(&self) -> Level {
        self.engine.level()
    }

    /// Starts to count `total` units of work.
    pub fn expect(&self, total: Option<u64>) {
        if self.reports {
            self.progress.start(total);
        }
    }

    /// Counts finished work.
    pub fn advance(&self, work: u64) {
        if self.reports {
            self.progress.advance(work);
        }
    }

    /// Fails if the job was cancelled.
    pub fn check(&self) -> Result<(), EngineError> {
        if self.progress.is_cancelled() {
            Err(EngineError::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Runs `work` on each task, with one `scratch` for each thread, and passes what it emits to
    /// `fold` in task order. Returns the value that `fold` broke with, if it did.
    ///
    /// `tasks` is advanced by one thread at a time, so it may read a stream.
    pub fn run<Task: Send, Scratch, Output: Send, Break: Send>(
        &self,
        tasks: impl Iterator<Item = Task> + Send,
        scratch: impl Fn() -> Scratch + Sync,
        work: impl Fn(&mut Scratch, Task, &Outlet<'_, Output>) -> Result<(), Stopped> + Sync,
        mut fold: impl FnMut(Output) -> ControlFlow<Break> + Send,
    ) -> Result<Option<Break>, EngineError> {
        let workers = match tasks.size_hint().1.unwrap_or(usize::MAX) {
            // Counting the CPUs takes longer than a small job.
            0 | 1 => 1,
            most_tasks => self.engine.threads().min(most_tasks),
        };
        let stopwatch = &self.engine.stopwatch;
        let mut outcome = None;
        let mut timed_fold = |output| {
            let flow = stopwatch.time(Phase::Fold, || fold(output));
            flow.map_break(|value| outcome = Some(value))
        };
        let queue = Queue::new(workers, &mut timed_fold, self.progress);

        let cursor = Mutex::new(tasks.fuse().enumerate());
        let next_task = || {
            let mut cursor = lock(&cursor);
            if queue.is_stopped() {
                return None;
            }
            stopwatch.time(Phase::Pull, || cursor.next())
        };
        self.engine.on_threads(workers, &|| {
            let _guard = queue.stop_on_panic();
            let mut scratch = scratch();
            while let Some((number, task)) = next_task() {
                let run = || queue.serve(number, |outlet| work(&mut scratch, task, outlet));
                stopwatch.time(Phase::Work, run);
            }
        })?;

        if outcome.is_none() {
            self.check()?;
        }
        Ok(outcome)
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.progress.leave();
    }
}
