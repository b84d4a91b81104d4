//! Times the tasks of a one-thread engine.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Where one task's time went.
#[derive(Clone, Copy, Debug)]
pub struct TaskTime {
    /// When it was asked for. The last entry of a job is the request that found no task left.
    pub start: Instant,
    /// Taking it from the list, which one thread does at a time.
    pub pull: Duration,
    /// Running it, which all threads do at once.
    pub work: Duration,
    /// Folding its output, which one thread does at a time, in task order.
    pub fold: Duration,
}

pub(super) enum Phase {
    Pull,
    Work,
    Fold,
}

#[derive(Debug, Default)]
pub(super) struct Stopwatch(Option<Mutex<Vec<TaskTime>>>);

impl Stopwatch {
    pub fn running() -> Self {
        Self(Some(Mutex::default()))
    }

    pub fn take(&self) -> Vec<TaskTime> {
        self.0.as_ref().map_or(Vec::new(), |times| {
            std::mem::take(&mut times.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }

    #[inline]
    pub fn time<T>(&self, phase: Phase, action: impl FnOnce() -> T) -> T {
        let start = self.0.as_ref().map(|times| (times, Instant::now()));
        let result = action();
        if let Some((times, start)) = start {
            let elapsed = start.elapsed();
            record(
                &mut times.lock().unwrap_or_else(PoisonError::into_inner),
                phase,
                start,
                elapsed,
            );
        }
        result
    }
}

fn record(times: &mut Vec<TaskTime>, phase: Phase, start: Instant, elapsed: Duration) {
    match (phase, times.last_mut()) {
        (Phase::Fold, Some(task)) => task.fold += elapsed,
        // On one thread the fold runs inside the work.
        (Phase::Work, Some(task)) => task.work = elapsed.saturating_sub(task.fold),
        _ => times.push(TaskTime {
            start,
            pull: elapsed,
            work: Duration::ZERO,
            fold: Duration::ZERO,
        }),
    }
}
