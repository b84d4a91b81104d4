//! Rows to matches: counts or lists the magic squares inside a grid.
//!
//! `drive` cuts the input into tasks, a `worker` runs the `search` on each, and the `collector`
//! folds the results in order.

mod batch;
mod collector;
mod density;
mod drive;
mod orders;
mod resort;
mod search;
mod sizes;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

use std::ops::ControlFlow;

pub use batch::{Batch, Detail, Match};
pub use density::Density;
pub use orders::{Orders, OrdersError};
pub use summary::{Position, Summary};

use self::collector::{Collector, Early, OnBatch};
use self::drive::tiles::Backing;
use self::resort::Resorter;
use self::search::Band;
use self::sizes::Sizes;
use self::worker::{Goal, Job};
use crate::engine::{Engine, EngineError, Shard};
use crate::grid::{Detected, Extent, Grid, GridError, Input, Opened, Reader};
use crate::square::{Contradiction, Rules};

/// Why a scan has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScanError {
    /// The input is at fault.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// The job could not run.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The orders are not a range of positive numbers.
    #[error(transparent)]
    Orders(#[from] OrdersError),
    /// The rules contradict themselves.
    #[error(transparent)]
    Rules(#[from] Contradiction),
}

/// A question to put to any number of grids. Overlapping matches all count.
///
/// ```
/// use loshu::{Engine, Input, Rules, Scan, Values};
///
/// let engine = Engine::new();
/// let scan = Scan::new(&engine).orders(2..).rules(Rules { values: Values::Any, ..Rules::default() });
/// let summary = scan.count(Input::bytes(b"7,7,7\n7,7,7\n7,7,7\n"))?;
/// assert_eq!(summary.by_order, [(2, 4), (3, 1)].into());
/// # Ok::<(), loshu::scan::ScanError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    engine: &'a Engine,
    orders: Orders,
    rules: Rules,
    maps_density: bool,
    /// The shard, and whether it takes an input that cannot be split.
    shard: (Shard, bool),
    sizes: Sizes,
}

impl<'a> Scan<'a> {
    /// Looks for normal magic squares of order 3.
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            orders: 3.into(),
            rules: Rules::default(),
            maps_density: false,
            shard: (Shard::WHOLE, true),
            sizes: Sizes::default(),
        }
    }

    /// Looks for these orders, all in one pass: `4`, `3..=8` or `3..`.
    pub fn orders(self, orders: impl Into<Orders>) -> Self {
        Self {
            orders: orders.into(),
            ..self
        }
    }

    /// Looks for squares that keep these rules.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Also fills in [`Summary::density`].
    pub fn with_density(self) -> Self {
        Self {
            maps_density: true,
            ..self
        }
    }

    /// Scans only this shard's rows, with positions counted from the first of them. [`Summary::append`]
    /// joins the shards. An input that must be read from its start goes whole to shard `turn` modulo
    /// their number, and is empty to the others.
    pub fn shard(self, shard: Shard, turn: usize) -> Self {
        Self {
            shard: (
                shard,
                turn % shard.count() as usize == shard.index() as usize,
            ),
            ..self
        }
    }

    /// Fails as any scan would if the question itself is at fault.
    pub fn validate(&self) -> Result<(), ScanError> {
        Ok(self.rules.validate(self.orders.checked()?.range())?)
    }

    /// Counts the matches of each order.
    pub fn count(&self, input: Input<'_>) -> Result<Summary, ScanError> {
        self.run(input, Goal::Count, &mut |_| ControlFlow::Continue(()))
            .map(Option::unwrap_or_default)
    }

    /// Finds the largest order that has a match, without counting smaller ones.
    pub fn largest(&self, input: Input<'_>) -> Result<Summary, ScanError> {
        self.run(input, Goal::Largest, &mut |_| ControlFlow::Continue(()))
            .map(Option::unwrap_or_default)
    }

    /// Calls `on_match` for each match, with its cells, by row, column and order. There is no summary
    /// if it breaks. Matches may precede an error about a later part of the input.
    pub fn for_each(
        &self,
        input: Input<'_>,
        mut on_match: impl FnMut(Match<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Option<Summary>, ScanError> {
        self.list(input, Detail::Cells, |batch| {
            batch.iter().try_for_each(&mut on_match)
        })
    }

    /// As [`Scan::for_each`], a batch at a time. A slow handler slows the scan, and memory stays bounded.
    pub fn list(
        &self,
        input: Input<'_>,
        detail: Detail,
        mut on_batch: impl FnMut(&Batch) -> ControlFlow<()> + Send,
    ) -> Result<Option<Summary>, ScanError> {
        self.run(input, Goal::List(detail), &mut on_batch)
    }

    fn run(
        &self,
        input: Input<'_>,
        goal: Goal,
        on_batch: &mut OnBatch<'_>,
    ) -> Result<Option<Summary>, ScanError> {
        self.validate()?;
        let mut reader = match input.open()? {
            Opened::Cells(grid) => return self.scan_cells(grid, goal, on_batch),
            Opened::Encoded(reader) => reader,
        };
        let (Goal::List(detail), true) = (goal, reader.view().is_transposed()) else {
            return self.scan_encoded(&mut reader, goal, true, on_batch);
        };
        let (mut resorter, mut spilled) = (Resorter::new(detail, self.sizes.task_bytes), Ok(()));
        let summary = self.scan_encoded(&mut reader, goal, false, &mut |batch| {
            spilled = resorter.add(batch);
            if spilled.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        let flow = spilled.and_then(|()| resorter.finish(on_batch)).map_err(|error| {
            GridError::Limit(format!(
                "cannot sort the listing in a temporary file ({error}); set TMPDIR to a folder with room"
            ))
        })?;
        Ok(summary.filter(|_| flow.is_continue()))
    }

    fn job(&self, goal: Goal, fits: usize, transposed: bool) -> Job<'a> {
        let (
            mut orders,
            Self {
                engine,
                rules,
                sizes,
                maps_density,
                ..
            },
        ) = (self.orders.range(), *self);
        if let Some(order) = rules.only_order() {
            orders = order..=order;
        }
        let orders = *orders.start()..fits.min(*orders.end()) + 1;
        Job {
            engine,
            rules,
            goal,
            sizes,
            orders,
            maps_density,
            transposed,
            floor: 0.into(),
        }
    }

    fn scan_cells(
        &self,
        grid: Grid<'_>,
        goal: Goal,
        on_batch: &mut OnBatch<'_>,
    ) -> Result<Option<Summary>, ScanError> {
        let (job, rows) = (
            self.job(goal, grid.rows.min(grid.columns), false),
            self.shard.0.share(grid.rows),
        );
        self.engine
            .progress()
            .start(Some((rows.len() * grid.columns * grid.cell_size()) as u64));
        let mut collector = Collector::new(&job, on_batch);
        let band = Band::new(
            grid.crop(rows.start..grid.rows, 0..grid.columns),
            rows.len(),
            0,
        );
        let early = drive::tiles::drive(
            &job,
            band,
            Some(Backing {
                view: None,
                offset: 0,
            }),
            &mut collector,
        )?;
        let detected = Detected {
            format: "cells".to_owned(),
            ..Detected::default()
        };
        conclude(early, || {
            Ok(Summary {
                detected,
                ..collector.finish(rows.len() as u64, grid.columns as u64, 0)
            })
        })
    }

    fn scan_encoded(
        &self,
        reader: &mut Reader<'_>,
        goal: Goal,
        may_split: bool,
        on_batch: &mut OnBatch<'_>,
    ) -> Result<Option<Summary>, ScanError> {
        let (shard, takes_whole) = self.shard;
        let is_empty =
            shard != Shard::WHOLE && !(may_split && reader.split(shard)?) && !takes_whole;
        let view = reader.view();
        let (width, detected) = (view.width(), view.detected().clone());
        let job = self.job(
            goal,
            width.min(
                view.declared_rows()
                    .map_or(usize::MAX, |rows| rows as usize),
            ),
            view.is_transposed(),
        );
        self.engine.progress().start(reader.size());
        let mut collector = Collector::new(&job, on_batch);
        if is_empty {
            return Ok(Some(Summary {
                detected,
                ..collector.finish(0, width as u64, 0)
            }));
        }
        let early = if let Some((grid, tops)) = reader.in_place() {
            collector.extent = Extent::of_cells((tops * width) as u64);
            drive::tiles::drive(
                &job,
                Band::new(grid, tops, 0),
                Some(Backing {
                    view: Some(view),
                    offset: reader.start(),
                }),
                &mut collector,
            )
        } else if let Some(size) = drive::bands::size(&job, view) {
            drive::bands::drive(&job, reader, size, &mut collector)
        } else {
            drive::panels::drive(&job, reader, &mut collector)
        };
        reader.verify()?;
        conclude(early?, || {
            let (rows, missing) = reader.finish(collector.extent)?;
            Ok(Summary {
                detected,
                ..collector.finish(rows, width as u64, missing)
            })
        })
    }
}

fn conclude(
    early: Option<Early>,
    finish: impl FnOnce() -> Result<Summary, GridError>,
) -> Result<Option<Summary>, ScanError> {
    match early {
        None => Ok(Some(finish()?)),
        Some(Early::Asked) => Ok(None),
        Some(Early::Failed(error)) => Err(error.into()),
    }
}
