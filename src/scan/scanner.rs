//! The public face of a scan.

use std::ops::ControlFlow;

use super::batch::{Batch, Detail, Match, OnBatch};
use super::collector::Collector;
use super::driver::drive;
use super::error::ScanError;
use super::orders::Orders;
use super::plan::{Goal, Plan};
use super::resort::Resorter;
use super::sizes::Sizes;
use super::summary::Summary;
use crate::engine::{Engine, Job, Progress, Shard};
use crate::grid::{GridError, Input, Limit, Shape, Source, Totals};
use crate::square::Rules;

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
    progress: &'a Progress,
    orders: Orders,
    rules: Rules,
    maps_density: bool,
    shard: Shard,
    /// Whether this shard is the one to take a grid that cannot be split.
    takes_unsplit: bool,
    pub(super) sizes: Sizes,
}

impl<'a> Scan<'a> {
    /// Looks for normal magic squares of order 3.
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            progress: engine.progress(),
            orders: 3.into(),
            rules: Rules::default(),
            maps_density: false,
            shard: Shard::WHOLE,
            takes_unsplit: true,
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
            shard,
            takes_unsplit: turn % shard.count() as usize == shard.index() as usize,
            ..self
        }
    }

    /// Reports to `progress`, and stops when that is cancelled, in place of [`Engine::progress`].
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { progress, ..self }
    }

    /// Makes tasks of this many bytes, so that the fuzzer's short inputs have edges.
    #[cfg(fuzzing)]
    pub fn cut_into(mut self, task_bytes: usize, uses_panels: bool) -> Self {
        self.sizes.reading.task_bytes = task_bytes;
        self.sizes.block_cells = 1;
        if uses_panels {
            self.sizes.reading.task_limit = 0;
            self.sizes.reading.panel_cells = 1;
        }
        self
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
    /// if it breaks. Matches may precede an error about a later part of the input, but none is
    /// from a file after it has changed.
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
        let job = Job::new(self.engine, self.progress);
        self.validate()?;
        let source = input.open(self.progress)?;
        Ok(self.scan_grid(&job, source, goal, on_batch)?)
    }

    fn scan_grid(
        &self,
        job: &Job<'_>,
        mut source: Box<dyn Source + '_>,
        goal: Goal,
        on_batch: &mut OnBatch<'_>,
    ) -> Result<Option<Summary>, GridError> {
        let plan = self.plan(goal, source.shape());
        let needs_sorting = matches!(goal, Goal::List(_)) && plan.transposed;
        let is_split =
            self.shard == Shard::WHOLE || (!needs_sorting && source.split(self.shard)?);
        if !is_split && !self.takes_unsplit {
            return Ok(Some(
                Collector::new(&plan).finish(source.shape(), Totals::default()),
            ));
        }
        job.expect(source.size());
        let (Goal::List(detail), true) = (goal, needs_sorting) else {
            return drive(job, &plan, source, on_batch);
        };

        let mut resorter = Resorter::new(detail, self.sizes.reading.task_bytes);
        let mut added = Ok(());
        let summary = drive(job, &plan, source, &mut |batch| {
            added = resorter.add(batch);
            match added {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })?;
        let flow = added
            .and_then(|()| resorter.finish(on_batch))
            .map_err(Limit::Sorting)?;
        Ok(summary.filter(|_| flow.is_continue()))
    }

    fn plan(&self, goal: Goal, shape: &Shape) -> Plan {
        let asked = self
            .rules
            .only_order()
            .map_or(self.orders.range(), |order| order..=order);
        let rows = shape.rows.map_or(usize::MAX, |rows| rows as usize);
        let greatest = shape.width.min(rows).min(*asked.end());
        // No order that is too large for the grid may reach the arithmetic on rows and bytes.
        let orders = if *asked.start() <= greatest {
            *asked.start()..greatest + 1
        } else {
            1..1
        };
        Plan {
            level: self.engine.level(),
            rules: self.rules,
            goal,
            sizes: self.sizes,
            orders,
            maps_density: self.maps_density,
            transposed: shape.is_transposed(),
            floor: 0.into(),
        }
    }
}
