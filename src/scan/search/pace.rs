//! Reports progress from inside a task, which may take minutes on a hard grid.

use crate::engine::Job;
use crate::grid::Band;

/// Counts one unit for each order at each position.
pub(in crate::scan) struct Pace<'a> {
    /// `None` if the task is counted as a whole.
    job: Option<&'a Job<'a>>,
    /// May go back, when a band is searched again in halves.
    pub position: u64,
    reported: u64,
}

impl<'a> Pace<'a> {
    pub fn new(job: Option<&'a Job<'a>>) -> Self {
        Self {
            job,
            position: 0,
            reported: 0,
        }
    }

    pub fn units(band: Band<'_>, orders: usize) -> u64 {
        (band.tops as u64 * band.lefts as u64).saturating_mul(orders as u64)
    }

    /// Takes note that so many orders of the band are done with.
    pub fn pass(&mut self, band: Band<'_>, orders: usize) {
        self.position = self.position.saturating_add(Self::units(band, orders));
        if let Some(job) = self.job.filter(|_| self.position > self.reported) {
            job.advance(self.position - self.reported);
            self.reported = self.position;
        }
    }
}
