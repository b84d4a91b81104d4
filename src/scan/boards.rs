//! The fold for a stack of boards.
//!
//! The stack is searched as one tall grid, since a board may have only a few cells. A match is then
//! given to its board, or dropped if it reaches into the next. With boards of 4 rows, one of order 3 may
//! start in rows 0, 1, 4, 5, 8 and so on.

use std::collections::BTreeMap;

use super::batch::Batch;
use super::collector::Collector;
use super::event::{Early, OnReport, Report};
use super::finding::Tally;
use super::fold::Fold;
use super::plan::Plan;
use super::search::Hits;
use super::summary::Position;
use crate::grid::{Shape, Stack, Totals};

pub(super) struct Boards<'a> {
    plan: &'a Plan,
    shape: Shape,
    stack: Stack,
    rows_before: u64,
    /// How many boards have been reported.
    reported: u64,
    /// The others in which anything has been found.
    open: BTreeMap<u64, Board<'a>>,
}

struct Board<'a> {
    collector: Collector<'a>,
    missing: u64,
}

impl<'a> Board<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self {
            collector: Collector::new(plan),
            missing: 0,
        }
    }
}

impl<'a> Boards<'a> {
    pub fn new(plan: &'a Plan, shape: Shape, stack: Stack) -> Self {
        Self {
            plan,
            shape,
            stack,
            rows_before: 0,
            reported: 0,
            open: BTreeMap::new(),
        }
    }

    /// The board and the row in it, unless a square of this order would reach past the board's end.
    fn locate(&self, row: u64, order: usize) -> Option<(u64, usize)> {
        let row = self.rows_before + row;
        let board_rows = self.stack.rows as u64;
        let row_in_board = (row % board_rows) as usize;
        (row_in_board + order <= self.stack.rows).then_some((row / board_rows, row_in_board))
    }

    fn board(&mut self, index: u64) -> &mut Board<'a> {
        self.open
            .entry(index)
            .or_insert_with(|| Board::new(self.plan))
    }

    /// Takes hits that lie in one row.
    fn add_row_of_hits(&mut self, hits: Hits) {
        let Some((board, row)) = self.locate(hits.row as u64, hits.order) else {
            return;
        };
        let hits = Hits { row, ..hits };
        let collector = &mut self.board(board).collector;
        collector.add_tally(Tally::of(hits, false));
        collector.add_to_density(hits);
    }

    fn send_matches(
        &mut self,
        board: u64,
        mut batch: Batch,
        out: &mut OnReport<'_>,
    ) -> Result<(), Early> {
        if batch.entries.is_empty() {
            return Ok(());
        }
        self.report_boards_before(board, out)?;
        self.board(board).collector.add_matches(&mut batch);
        Report::Matches {
            board: Some(self.stack.first + board),
            batch,
        }
        .send(out)
    }

    fn report_boards_before(&mut self, end: u64, out: &mut OnReport<'_>) -> Result<(), Early> {
        while self.reported < end {
            let (board, grids) = match self.open.remove(&self.reported) {
                Some(board) => (board, 1),
                None => {
                    let next_open = self.open.keys().next().map_or(end, |&next| next.min(end));
                    (Board::new(self.plan), next_open - self.reported)
                }
            };
            let totals = Totals {
                rows: self.stack.rows as u64,
                missing: board.missing,
                ..Totals::default()
            };
            let summary = board.collector.finish(&self.shape, totals).into();
            Report::Done {
                board: Some(self.stack.first + self.reported),
                summary,
                grids,
            }
            .send(out)?;
            self.reported += grids;
        }
        Ok(())
    }
}

impl Fold for Boards<'_> {
    fn add_hits(&mut self, hits: Vec<Hits>) {
        for hits in hits {
            if hits.vertical {
                for (row, _) in hits.positions() {
                    self.add_row_of_hits(Hits {
                        row,
                        mask: 1,
                        vertical: false,
                        ..hits
                    });
                }
            } else {
                self.add_row_of_hits(hits);
            }
        }
    }

    fn add_missing(&mut self, rows: Vec<(usize, u64)>) {
        for (row, missing) in rows {
            let board = (self.rows_before + row as u64) / self.stack.rows as u64;
            self.board(board).missing += missing;
        }
    }

    fn add_matches(&mut self, batch: Batch, out: &mut OnReport<'_>) -> Result<(), Early> {
        let mut current = 0;
        let mut of_current = Batch::default();
        for found in batch.iter() {
            let Some((board, row)) = self.locate(found.position.row, found.position.order) else {
                continue;
            };
            if board != current {
                self.send_matches(current, std::mem::take(&mut of_current), out)?;
                current = board;
            }
            of_current.entries.push((
                Position {
                    row: row as u64,
                    ..found.position
                },
                found.sum,
            ));
            of_current
                .cells
                .extend(found.square.map_or(&[][..], |square| square.cells()));
        }
        self.send_matches(current, of_current, out)
    }

    fn pass_rows(&mut self, rows: u64, out: &mut OnReport<'_>) -> Result<(), Early> {
        self.rows_before += rows;
        self.report_boards_before(self.rows_before / self.stack.rows as u64, out)
    }

    fn finish(self: Box<Self>, _: Totals, _: &mut OnReport<'_>) -> Result<(), Early> {
        Ok(())
    }
}
