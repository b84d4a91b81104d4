//! Turns the findings in one source, in order, into reports.

use super::batch::Batch;
use super::collector::Collector;
use super::event::{Early, OnReport, Report};
use super::finding::Tally;
use super::plan::{Goal, Plan};
use super::resort::Resorter;
use super::search::Hits;
use crate::grid::{GridError, Limit, Shape, Totals};

/// Rows count from the end of those that have been passed.
pub(super) trait Fold: Send {
    fn add_tallies(&mut self, _tallies: Vec<Tally>) {}
    fn add_hits(&mut self, hits: Vec<Hits>);
    /// Takes some rows, each with how many of its cells are missing.
    fn add_missing(&mut self, _rows: Vec<(usize, u64)>) {}
    fn add_matches(&mut self, batch: Batch, out: &mut OnReport<'_>) -> Result<(), Early>;
    fn pass_rows(&mut self, rows: u64, out: &mut OnReport<'_>) -> Result<(), Early>;
    fn finish(self: Box<Self>, totals: Totals, out: &mut OnReport<'_>) -> Result<(), Early>;
}

/// The fold for a source that is one grid.
pub(super) struct OneGrid<'a> {
    plan: &'a Plan,
    shape: Shape,
    collector: Collector<'a>,
    /// For matches that do not come row by row.
    resorter: Option<Resorter>,
}

impl<'a> OneGrid<'a> {
    pub fn new(plan: &'a Plan, shape: Shape, is_in_strips: bool) -> Self {
        let resorter = match plan.goal {
            Goal::List(detail) if plan.transposed || is_in_strips => Some(Resorter::new(
                detail,
                plan.transposed,
                plan.sizes.reading.task_bytes,
            )),
            _ => None,
        };
        Self {
            plan,
            shape,
            collector: Collector::new(plan),
            resorter,
        }
    }

    fn release_sorted(&mut self, out: &mut OnReport<'_>) -> Result<(), Early> {
        let Some(resorter) = &mut self.resorter else {
            return Ok(());
        };
        let flow = resorter
            .drain(&mut |batch| out(Report::Matches { board: None, batch }))
            .map_err(sorting_error)?;
        flow.continue_value().ok_or(Early::Asked)
    }
}

fn sorting_error(error: std::io::Error) -> GridError {
    Limit::Sorting(error).into()
}

impl Fold for OneGrid<'_> {
    fn add_tallies(&mut self, tallies: Vec<Tally>) {
        for tally in tallies {
            self.collector.add_tally(tally);
        }
    }

    fn add_hits(&mut self, hits: Vec<Hits>) {
        for hits in hits {
            self.collector.add_to_density(hits);
        }
    }

    fn add_matches(&mut self, mut batch: Batch, out: &mut OnReport<'_>) -> Result<(), Early> {
        self.collector.add_matches(&mut batch);
        match &mut self.resorter {
            Some(resorter) => Ok(resorter.add(&batch).map_err(sorting_error)?),
            None => Report::Matches { board: None, batch }.send(out),
        }
    }

    fn pass_rows(&mut self, rows: u64, out: &mut OnReport<'_>) -> Result<(), Early> {
        self.collector.pass_rows(rows);
        if rows > 0 && !self.plan.transposed {
            self.release_sorted(out)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, totals: Totals, out: &mut OnReport<'_>) -> Result<(), Early> {
        self.release_sorted(out)?;
        let summary = self.collector.finish(&self.shape, totals).into();
        Report::Done {
            board: None,
            summary,
            grids: 1,
        }
        .send(out)
    }
}
