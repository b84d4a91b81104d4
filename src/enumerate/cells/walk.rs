//! Backtracking along a plan.

use super::plan::{Plan, Step};
use super::pool::{Pool, Value};
use crate::engine::Stopped;
use crate::enumerate::MAX_ORDER;

const CELLS: usize = MAX_ORDER * MAX_ORDER;
/// Choices between two pauses.
pub(super) const PAUSE_INTERVAL: u64 = 1 << 20;

/// What a walk reports.
pub(super) enum Event<'a, P: Pool> {
    /// The cells of a node at the walk's last depth, and the pool, which knows their ranks.
    Node(&'a [P::Value; CELLS], &'a P),
    /// Time has passed.
    Pause,
}

#[derive(Clone)]
pub(super) struct Walker<'a, P: Pool> {
    plan: &'a Plan<P::Value>,
    pool: P,
    greatest: P::Value,
    cells: [P::Value; CELLS],
    /// For each forced cell, the part of its formula that its step's choice does not change.
    bases: [P::Value; CELLS],
    /// Choices tried so far.
    pub tries: u64,
}

impl<'a, P: Pool> Walker<'a, P> {
    /// `None` if the cells that are fixed from the start are not distinct numbers.
    pub fn new(plan: &'a Plan<P::Value>, offsets: &[i128]) -> Option<Self> {
        let (zeros, greatest) = (
            [0.into(); CELLS],
            P::Value::narrow(offsets[offsets.len() - 1]),
        );
        let mut walker = Self {
            plan,
            pool: P::new(offsets),
            greatest,
            cells: zeros,
            bases: zeros,
            tries: 0,
        };
        for &(cell, value) in &plan.fixed {
            walker.cells[cell] = walker.pool.take(value).then_some(value)?;
        }
        Some(walker)
    }

    /// Reports each node at depth `last` whose first choices are `prefix`.
    /// After an error the walker is of no further use.
    pub fn walk(
        &mut self,
        prefix: &[P::Value],
        last: usize,
        report: &mut impl FnMut(Event<'_, P>) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        self.descend(&self.plan.steps[..last], prefix, report)
    }

    fn descend(
        &mut self,
        steps: &[Step<P::Value>],
        prefix: &[P::Value],
        report: &mut impl FnMut(Event<'_, P>) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let Some((step, later)) = steps.split_first() else {
            return report(Event::Node(&self.cells, &self.pool));
        };
        let mut candidates = self.candidates(step, prefix.first().copied());
        while let Some(choice) = self.pool.next(&mut candidates) {
            self.tries += 1;
            if self.tries.is_multiple_of(PAUSE_INTERVAL) {
                report(Event::Pause)?;
            }
            self.pool.take(choice);
            self.cells[step.cell] = choice;
            let placed = self.force(step, choice);
            if placed == step.forced.len()
                && step
                    .ascending
                    .iter()
                    .all(|&(a, b)| self.cells[a] < self.cells[b])
            {
                self.descend(later, prefix.get(1..).unwrap_or_default(), report)?;
            }
            step.forced[..placed]
                .iter()
                .for_each(|forced| self.pool.put_back(self.cells[forced.cell]));
            self.pool.put_back(choice);
        }
        Ok(())
    }

    #[inline]
    fn candidates(&mut self, step: &Step<P::Value>, only: Option<P::Value>) -> P::Candidates {
        let (mut least, mut greatest) = only.map_or((0.into(), self.greatest), |only| (only, only));
        least = step
            .above
            .iter()
            .fold(least, |least, &cell| least.max(self.cells[cell]));
        for bound in &step.bounds {
            let rest = bound
                .known
                .iter()
                .fold(bound.sum, |rest, &cell| rest - self.cells[cell]);
            let (low, high) = self.pool.reach(bound.others);
            (least, greatest) = (least.max(rest - high), greatest.min(rest - low));
        }
        let mut candidates = self.pool.within(least, greatest);
        for forced in &step.forced {
            let base = forced
                .terms
                .iter()
                .fold(forced.constant, |base, &(cell, factor)| {
                    base + factor * self.cells[cell]
                });
            self.bases[forced.cell] = base;
            if forced.divisor == 1.into() {
                self.pool.require(&mut candidates, base, forced.slope);
            }
        }
        candidates
    }

    /// Places the cells that a choice determines, and returns how many it could.
    #[inline]
    fn force(&mut self, step: &Step<P::Value>, choice: P::Value) -> usize {
        let place = |forced: &&super::plan::Forced<P::Value>| {
            let mut value = self.bases[forced.cell] + forced.slope * choice;
            if forced.divisor != 1.into() {
                if value % forced.divisor != 0.into() {
                    return false;
                }
                value = value / forced.divisor;
            }
            self.cells[forced.cell] = value;
            self.pool.take(value)
        };
        step.forced.iter().take_while(place).count()
    }
}
