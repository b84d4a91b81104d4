//! Why a job cannot run.

use super::simd::SimdLevel;

/// The most threads that an [`Engine`](crate::Engine) accepts.
pub const MAX_THREADS: usize = 4096;

/// Why an [`Engine`](crate::Engine) cannot run a job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The thread count is 0 or above [`MAX_THREADS`].
    #[error("the number of threads must be from 1 to {MAX_THREADS}, not {0}")]
    ThreadCount(usize),
    /// The system refused to start the threads.
    #[error("cannot start {threads} threads ({reason})")]
    ThreadStart {
        /// How many were asked for.
        threads: usize,
        /// What the system said.
        reason: String,
    },
    /// This CPU lacks the instruction set.
    #[error("this CPU cannot run {0}; it has {all}", all = SimdLevel::available_names())]
    SimdLevel(SimdLevel),
    /// [`Progress::cancel`](super::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}
