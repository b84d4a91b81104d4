//! Adds up the hits of a band.

use std::sync::atomic::Ordering::Relaxed;

use super::finding::{Finding, Tally};
use super::plan::{Goal, Plan};
use super::search::{Halt, Hits, Sink};
use crate::engine::Outlet;

/// Hits sent to the density map at a time.
const HITS_AT_A_TIME: usize = 8192;

pub(super) struct Counter<'a> {
    plan: &'a Plan,
    outlet: &'a Outlet<'a, Finding>,
    tallies: Vec<Tally>,
    hits: Vec<Hits>,
}

impl<'a> Counter<'a> {
    pub fn new(plan: &'a Plan, outlet: &'a Outlet<'a, Finding>) -> Self {
        Self {
            plan,
            outlet,
            tallies: Vec::new(),
            hits: Vec::new(),
        }
    }

    #[inline]
    fn count(&mut self, Tally { count, first }: Tally) {
        match self.tallies.last_mut() {
            Some(tally) if tally.first.order == first.order => {
                tally.count += count;
                tally.first = first.best(Some(tally.first));
            }
            _ => {
                self.tallies.push(Tally { count, first });
                if self.plan.goal == Goal::Largest {
                    self.plan.floor.fetch_max(first.order, Relaxed);
                }
            }
        }
    }

    pub fn flush(&mut self) -> Result<(), Halt> {
        let tallies = std::mem::take(&mut self.tallies);
        if !tallies.is_empty() {
            let bytes = size_of_val(&tallies[..]);
            self.outlet.emit(Finding::Tallies(tallies), bytes)?;
        }
        let hits = std::mem::take(&mut self.hits);
        if !hits.is_empty() {
            let bytes = size_of_val(&hits[..]);
            self.outlet.emit(Finding::Hits(hits), bytes)?;
        }
        Ok(())
    }
}

impl Sink for Counter<'_> {
    fn wants(&mut self, order: usize) -> Result<bool, Halt> {
        self.outlet.check()?;
        Ok(order >= self.plan.floor.load(Relaxed))
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        if !self.plan.is_stack {
            self.count(Tally::of(hits, self.plan.transposed));
        }
        if self.plan.maps_density || self.plan.is_stack {
            self.hits.push(hits);
        }
        if self.hits.len().max(self.tallies.len()) >= HITS_AT_A_TIME {
            self.flush()
        } else {
            Ok(())
        }
    }
}
