//! A slice of cells, which is searched where it lies.

use std::ops::Range;

use crate::engine::Shard;
use crate::grid::cells::{Band, Cells, Kind};
use crate::grid::error::{GridError, Invalid};
use crate::grid::extent::Totals;
use crate::grid::shape::{Detected, Shape};
use crate::grid::source::{Bands, Receipt, Request, Source};

pub(in crate::grid) struct Memory<'a> {
    shape: Shape,
    cells: Cells<'a>,
    /// All the rows, or a shard's.
    rows: Range<usize>,
    is_read: bool,
}

impl<'a> Memory<'a> {
    pub fn new(kind: Kind, bytes: &'a [u8], width: usize) -> Result<Self, Invalid> {
        let count = bytes.len() / kind.size();
        if width == 0 || !count.is_multiple_of(width) {
            return Err(Invalid::PartialRow {
                found: count as u64,
                row: width as u64,
                unit: "cells",
            });
        }
        let cells = Cells::new(kind, bytes, None, width);
        let detected = Detected {
            format: "cells".to_owned(),
            ..Detected::default()
        };
        Ok(Self {
            shape: Shape {
                width,
                rows: Some(cells.rows as u64),
                stack: None,
                detected,
            },
            cells,
            rows: 0..cells.rows,
            is_read: false,
        })
    }
}

impl Source for Memory<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn size(&self) -> Option<u64> {
        Some((self.rows.len() * self.cells.columns * self.cells.cell_size()) as u64)
    }

    fn split(&mut self, shard: Shard) -> Result<bool, GridError> {
        self.rows = shard.share(self.cells.rows);
        Ok(true)
    }

    fn advance(&mut self, _: &Request<'_>) -> Result<bool, GridError> {
        Ok(!std::mem::replace(&mut self.is_read, true))
    }

    fn bands<'s>(&'s self, _: &'s Request<'_>) -> Bands<'s> {
        let cells = self
            .cells
            .crop(self.rows.start..self.cells.rows, 0..self.cells.columns);
        Bands::in_place(Band::new(cells, self.rows.len(), 0))
    }

    fn record(&self, _: Receipt, _: &Request<'_>) -> Result<(), GridError> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Totals, GridError> {
        Ok(Totals {
            rows: self.rows.len() as u64,
            ..Totals::default()
        })
    }
}
