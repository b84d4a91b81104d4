//! Measures machines and builds, through the library's public interface. Nothing here prints.

pub mod gate;
mod machine;
mod race;
mod report;
pub mod statistics;
mod sweep;
mod workload;

pub use machine::Machine;
pub use race::race;
pub use report::{Measurement, Report, SAMPLE_LIMIT};
pub use sweep::Sweep;
pub use workload::Workload;
