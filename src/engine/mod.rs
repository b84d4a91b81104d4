//! Where work runs: threads, the instruction set, progress and shards.

mod memory;
mod prefetch;
mod progress;
mod runner;
mod shard;
mod simd;
mod timing;

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

pub use memory::available_memory;
pub(crate) use prefetch::prefetch;
pub use progress::Progress;
pub(crate) use runner::{Outlet, Stopped};
pub use shard::{Shard, ShardError};
pub use simd::SimdLevel;
use timing::Stopwatch;
pub use timing::TaskTime;

/// The most threads that an [`Engine`] accepts.
pub const MAX_THREADS: usize = 4096;

/// Why an [`Engine`] cannot run a job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The thread count is 0 or above [`MAX_THREADS`].
    #[error("--threads must be from 1 to {MAX_THREADS}, not {0}")]
    ThreadCount(usize),
    /// The system refused to start the threads.
    #[error("cannot start {threads} threads ({reason}); ask for fewer with --threads")]
    ThreadStart {
        /// How many were asked for.
        threads: usize,
        /// What the system said.
        reason: String,
    },
    /// This CPU lacks the instruction set.
    #[error("this CPU cannot run --simd {0}; it has {all}", all = SimdLevel::available_names())]
    SimdLevel(SimdLevel),
    /// [`Progress::cancel`] was called.
    #[error("cancelled")]
    Cancelled,
}

/// The threads and the instruction set that jobs run on. Neither changes a result.
///
/// Threads start with the first job that has more than one task, and serve later jobs too.
///
/// ```
/// let engine = loshu::Engine::new().with_threads(2)?;
/// assert_eq!(engine.threads(), 2);
/// # Ok::<(), loshu::engine::EngineError>(())
/// ```
#[derive(Debug)]
pub struct Engine {
    threads: OnceLock<usize>,
    level: fearless_simd::Level,
    progress: Arc<Progress>,
    stopwatch: Stopwatch,
    helpers: OnceLock<Result<rayon::ThreadPool, String>>,
}

impl Engine {
    /// Uses every CPU that the process may use, and their best instruction set.
    pub fn new() -> Self {
        Self {
            threads: OnceLock::new(),
            level: fearless_simd::Level::new(),
            progress: Arc::default(),
            stopwatch: Stopwatch::default(),
            helpers: OnceLock::new(),
        }
    }

    /// Uses this many threads, the calling one included.
    pub fn with_threads(self, threads: usize) -> Result<Self, EngineError> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(EngineError::ThreadCount(threads));
        }
        Ok(Self {
            threads: threads.into(),
            helpers: OnceLock::new(),
            ..self
        })
    }

    /// Forces an instruction set.
    pub fn with_simd(self, simd: SimdLevel) -> Result<Self, EngineError> {
        Ok(Self {
            level: simd.detect().ok_or(EngineError::SimdLevel(simd))?,
            ..self
        })
    }

    /// Uses one thread and times every task, which shows how a job would spread over many cores.
    pub fn timing_tasks(self) -> Self {
        Self {
            stopwatch: Stopwatch::running(),
            ..self.single_threaded()
        }
    }

    /// The tasks that were timed since the last call, in order.
    pub fn take_task_times(&self) -> Vec<TaskTime> {
        self.stopwatch.take()
    }

    /// How many threads a job may use.
    pub fn threads(&self) -> usize {
        let available = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        *self.threads.get_or_init(|| available().min(MAX_THREADS))
    }

    /// The instruction set in use.
    pub fn simd(&self) -> SimdLevel {
        SimdLevel::of(self.level)
    }

    /// How far the running job is. Another thread may watch or cancel through it.
    pub fn progress(&self) -> &Arc<Progress> {
        &self.progress
    }

    /// The same instruction set on one thread, for a job within a task.
    pub(crate) fn single_threaded(&self) -> Self {
        Self {
            threads: 1.into(),
            level: self.level,
            ..Self::new()
        }
    }

    /// The token for `fearless_simd::dispatch!`.
    pub(crate) fn level(&self) -> fearless_simd::Level {
        self.level
    }

    /// The pool that works beside the calling thread. rayon's global one panics if it cannot start.
    fn helpers(&self) -> Result<&rayon::ThreadPool, EngineError> {
        let threads = self.threads();
        let start = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads - 1)
                .build()
        };
        let pool = self
            .helpers
            .get_or_init(|| start().map_err(|error| error.to_string()));
        pool.as_ref().map_err(|reason| EngineError::ThreadStart {
            threads,
            reason: reason.clone(),
        })
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}
