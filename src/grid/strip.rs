//! Gathers the rows of one task of a chain, and visits them a band at a time.

use std::ops::Range;

use super::cells::{Band, CellBuffer, Cells};
use super::error::GridError;
use super::rows::RowSink;
use super::source::{Interrupt, Request, Visit};

/// Which of the rows in its segments are a task's own.
#[derive(Clone, Copy)]
pub(super) enum Rows {
    First(usize),
    After(usize),
}

pub(super) struct Strip<'s, 'v> {
    cells: &'s mut CellBuffer,
    visit: &'s mut Visit<'v>,
    /// The strip's own columns in the grid.
    lefts: Range<usize>,
    /// Cells in a row, with their overlap.
    width: usize,
    overlap: usize,
    band_rows: usize,
    /// The rows that have been visited.
    rows_before: usize,
    /// The rows that are still to be dropped at the top.
    skipped_rows: usize,
    /// How many rows are the task's own, once that is known.
    own_rows: Option<usize>,
    missing: u64,
}

impl<'s, 'v> Strip<'s, 'v> {
    pub fn new(
        request: &Request<'_>,
        rows: Rows,
        lefts: Range<usize>,
        width: usize,
        cells: &'s mut CellBuffer,
        visit: &'s mut Visit<'v>,
    ) -> Self {
        cells.clear();
        let (skipped_rows, own_rows) = match rows {
            Rows::First(count) => (0, Some(count)),
            Rows::After(count) => (count, None),
        };
        let most_rows = (request.sizes.panel_cells / width)
            .max(request.overlap)
            .max(1);
        Self {
            cells,
            visit,
            lefts,
            width,
            overlap: request.overlap,
            band_rows: request.band_rows(width).min(most_rows),
            rows_before: 0,
            skipped_rows,
            own_rows,
            missing: 0,
        }
    }

    fn rows(&self) -> usize {
        self.rows_before + self.cells.len() / self.width
    }

    /// Says that any further rows are overlap. Returns how many are the task's own.
    pub fn close(&mut self) -> usize {
        let rows = self.rows().min(self.own_rows.unwrap_or(usize::MAX));
        *self.own_rows.insert(rows)
    }

    fn visit(&mut self, tops: usize) -> Result<(), Interrupt> {
        let band = Band {
            cells: self.cells.rows(self.width),
            tops,
            lefts: self.lefts.len(),
            origin: (self.rows_before, self.lefts.start),
            residues: None,
        };
        (self.visit)(band)?;
        self.missing += band.own_cells().count_missing();
        self.cells.drain(tops * self.width);
        self.rows_before += tops;
        Ok(())
    }

    /// Visits the last band. Returns how many of the own cells were missing.
    pub fn finish(mut self) -> Result<u64, Interrupt> {
        self.visit(self.own_rows.unwrap_or(self.rows()) - self.rows_before)?;
        Ok(self.missing)
    }
}

impl RowSink for Strip<'_, '_> {
    fn push(&mut self, rows: Cells<'_>) -> Result<(), GridError> {
        let top = self.skipped_rows.min(rows.rows);
        self.skipped_rows -= top;
        self.cells
            .append(rows.crop(top..top.saturating_add(self.wanted()), 0..rows.columns))
    }

    fn deliver(&mut self) -> Result<(), Interrupt> {
        let held = self.rows() - self.rows_before;
        match self.own_rows {
            None if held >= self.band_rows + self.overlap => self.visit(held - self.overlap),
            Some(_) if self.wanted() == 0 => Err(Interrupt::Stopped),
            _ => Ok(()),
        }
    }

    fn wanted(&self) -> usize {
        match self.own_rows {
            None => usize::MAX,
            Some(0) => 0,
            Some(own_rows) => own_rows + self.overlap - self.rows(),
        }
    }
}
