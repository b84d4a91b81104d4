//! Adds up the findings in one grid, in order, to a summary.

use super::batch::Batch;
use super::density::Density;
use super::finding::Tally;
use super::plan::{Goal, Plan};
use super::search::Hits;
use super::summary::{Position, Summary};
use crate::grid::{Shape, Totals};

pub(super) struct Collector<'a> {
    plan: &'a Plan,
    /// The stored rows that are finished. Findings count their rows from here.
    rows_before: u64,
    summary: Summary,
}

impl<'a> Collector<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            rows_before: 0,
            summary: Summary {
                density: plan.maps_density.then(Density::default),
                ..Summary::default()
            },
        }
    }

    pub fn pass_rows(&mut self, rows: u64) {
        self.rows_before += rows;
    }

    /// Counts the matches, and makes their rows count from the grid's first.
    pub fn add_matches(&mut self, batch: &mut Batch) {
        for (position, _) in &mut batch.entries {
            let Position { order, row, column } = *position;
            let first = match self.plan.transposed {
                true => Position {
                    order,
                    row: column,
                    column: row,
                },
                false => *position,
            };
            self.add_tally(Tally { count: 1, first });
            self.add_to_density(Hits {
                row: row as usize,
                column: column as usize,
                order,
                mask: 1,
                vertical: false,
            });
            position.row += self.rows_before;
        }
    }

    #[inline]
    pub fn add_tally(&mut self, Tally { count, mut first }: Tally) {
        match self.plan.transposed {
            true => first.column += self.rows_before,
            false => first.row += self.rows_before,
        }
        let summary = &mut self.summary;
        let is_larger = summary
            .largest
            .is_some_and(|largest| largest.order < first.order);
        if self.plan.goal == Goal::Largest && is_larger {
            summary.density = summary.density.take().map(|_| Density::default());
        }
        *summary.by_order.entry(first.order).or_default() += count;
        summary.largest = Some(first.best(summary.largest));
    }

    #[inline]
    pub fn add_to_density(&mut self, hits: Hits) {
        let is_largest = self
            .summary
            .largest
            .is_some_and(|largest| largest.order == hits.order);
        if let Some(density) = &mut self.summary.density
            && (self.plan.goal != Goal::Largest || is_largest)
        {
            density.add_hits(hits, self.rows_before);
        }
    }

    pub fn finish(self, shape: &Shape, totals: Totals) -> Summary {
        let width = shape.width as u64;
        let (rows, columns) = shape.orient(totals.rows, width);
        let mut summary = Summary {
            rows,
            columns,
            missing: totals.missing,
            skipped_inside: totals.skipped_inside,
            skipped_below: totals.skipped_below,
            detected: shape.detected.clone(),
            ..self.summary
        };
        if self.plan.goal == Goal::Largest {
            summary.keep_largest();
        }
        if let Some(density) = &mut summary.density {
            density.cover(totals.rows.saturating_sub(1), width.saturating_sub(1));
            if self.plan.transposed {
                *density = density.transposed();
            }
        }
        summary
    }
}
