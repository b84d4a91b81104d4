//! Folds the pieces of one scan, in order, into a summary.

use std::ops::ControlFlow;

use super::search::Hits;
use super::worker::{Goal, Job, Piece, Tally};
use super::{Batch, Density, Position, Summary};
use crate::grid::{Extent, GridError, View};

/// The caller's handler of matches.
pub(super) type OnBatch<'a> = dyn FnMut(&Batch) -> ControlFlow<()> + Send + 'a;

/// Why the fold ended before the input did.
pub(super) enum Early {
    Asked,
    Failed(GridError),
}

pub(super) struct Collector<'a> {
    job: &'a Job<'a>,
    on_batch: &'a mut OnBatch<'a>,
    /// The input so far.
    pub extent: Extent,
    /// What to add to the rows in the pieces.
    rows_before: u64,
    summary: Summary,
}

impl<'a> Collector<'a> {
    pub fn new(job: &'a Job<'a>, on_batch: &'a mut OnBatch<'a>) -> Self {
        let summary = Summary {
            density: job.maps_density.then(Density::default),
            ..Summary::default()
        };
        Self {
            job,
            on_batch,
            extent: Extent::default(),
            rows_before: 0,
            summary,
        }
    }

    pub fn fold(&mut self, view: Option<View<'_>>, piece: Piece) -> ControlFlow<Early> {
        match piece {
            Piece::Tallies(tallies) => tallies.into_iter().for_each(|tally| self.add_tally(tally)),
            Piece::Hits(hits) => hits.into_iter().for_each(|hits| self.add_hits(hits)),
            Piece::Matches(mut batch) => {
                for (position, _) in &mut batch.entries {
                    let (row, column) = (position.row, position.column);
                    let (true_row, true_column) = if self.job.transposed {
                        (column, row)
                    } else {
                        (row, column)
                    };
                    self.add_tally(Tally {
                        count: 1,
                        first: Position {
                            row: true_row,
                            column: true_column,
                            ..*position
                        },
                    });
                    self.add_hits(Hits {
                        row: row as usize,
                        column: column as usize,
                        order: position.order,
                        mask: 1,
                        vertical: false,
                    });
                    position.row += self.rows_before;
                }
                return (self.on_batch)(&batch).map_break(|()| Early::Asked);
            }
            Piece::Done {
                extent,
                end,
                progress,
            } => {
                self.job.engine.progress().advance(progress);
                if let Some(view) = view {
                    view.mark_finished(end);
                    self.rows_before += extent.cells / view.width() as u64;
                    if let Err(error) = view.extend(&mut self.extent, extent) {
                        return ControlFlow::Break(Early::Failed(error));
                    }
                }
            }
            Piece::Failed(error) => return ControlFlow::Break(Early::Failed(error)),
        }
        ControlFlow::Continue(())
    }

    fn add_tally(&mut self, Tally { count, mut first }: Tally) {
        *if self.job.transposed {
            &mut first.column
        } else {
            &mut first.row
        } += self.rows_before;
        let summary = &mut self.summary;
        if self.job.goal == Goal::Largest
            && summary
                .largest
                .is_some_and(|largest| largest.order < first.order)
        {
            summary.density = summary.density.take().map(|_| Density::default());
        }
        *summary.by_order.entry(first.order).or_default() += count;
        summary.largest = Some(first.best(summary.largest));
    }

    fn add_hits(&mut self, hits: Hits) {
        if let Some(density) = &mut self.summary.density
            && (self.job.goal != Goal::Largest
                || self
                    .summary
                    .largest
                    .is_some_and(|largest| largest.order == hits.order))
        {
            density.add_hits(hits, self.rows_before);
        }
    }

    /// The summary of a grid that has this shape as it is stored.
    pub fn finish(self, rows: u64, columns: u64, missing: u64) -> Summary {
        let mut summary = Summary {
            rows,
            columns,
            missing,
            ..self.summary
        };
        if self.job.goal == Goal::Largest {
            summary.keep_largest();
        }
        if let Some(density) = &mut summary.density {
            density.cover(rows.saturating_sub(1), columns.saturating_sub(1));
        }
        if self.job.transposed {
            summary = Summary {
                rows: columns,
                columns: rows,
                density: summary.density.map(|density| density.transposed()),
                ..summary
            };
        }
        summary
    }
}
