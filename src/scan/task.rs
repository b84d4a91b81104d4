//! Scans some entries of a batch, with all that they hold, on one thread.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::event::Report;
use super::plan::Goal;
use super::question::Question;
use crate::engine::{EngineError, Job, Outlet, Progress, Shard, Stopped};
use crate::grid::{Entry, GridError, Opened, Place};

/// Results are flushed before an entry of this size.
const SLOW_BYTES: u64 = 1 << 20;
/// Summaries are sent on this many at a time.
const MOST_HELD: usize = 64;

pub(super) type Reports = Vec<(Arc<Place>, Report)>;

pub(super) struct Task<'t, 'e> {
    question: &'t Question,
    goal: Goal,
    progress: &'e Progress,
    outlet: &'t Outlet<'t, Reports>,
    held: Reports,
}

impl<'t, 'e> Task<'t, 'e> {
    pub fn new(
        question: &'t Question,
        goal: Goal,
        progress: &'e Progress,
        outlet: &'t Outlet<'t, Reports>,
    ) -> Self {
        Self {
            question,
            goal,
            progress,
            outlet,
            held: Vec::new(),
        }
    }

    /// `is_from_pipe` says that the next task may be slow to come.
    pub fn run(
        mut self,
        job: &Job<'_>,
        entries: Vec<(Place, Entry<'e>)>,
        is_from_pipe: bool,
    ) -> Result<(), Stopped> {
        let job = job.part_in_task(None, self.outlet);
        for (place, entry) in entries {
            let size = entry.cost().size;
            let part = job.part(size);
            if !self.question.takes_whole(place.part) {
                continue;
            }
            let place = Arc::new(place);
            if size >= Some(SLOW_BYTES) {
                self.send(&place, Report::Pause)?;
            }
            self.scan(&part, &place, entry)?;
            if is_from_pipe {
                self.send(&place, Report::Pause)?;
            }
        }
        self.flush()
    }

    fn scan(&mut self, job: &Job<'_>, place: &Arc<Place>, entry: Entry<'e>) -> Result<(), Stopped> {
        let outcome = match entry.open(self.progress) {
            Ok(Opened::Several { size, mut entries }) => {
                job.expect(size);
                return entries.try_for_each(|entry| {
                    let place = place.within(entry.suffix()).into();
                    self.scan(&job.part(entry.cost().size), &place, entry)
                });
            }
            Ok(Opened::One(source)) => {
                let whole = Question {
                    shard: Shard::WHOLE,
                    ..*self.question
                };
                whole.scan_share(job, source, self.goal, 0, &mut |report| match self
                    .send(place, report)
                {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(Stopped) => ControlFlow::Break(()),
                })
            }
            Err(error) => Err(error),
        };
        match outcome {
            Ok(ControlFlow::Continue(())) => Ok(()),
            Ok(ControlFlow::Break(())) | Err(GridError::Engine(EngineError::Cancelled)) => {
                Err(Stopped)
            }
            Err(error) => self.send(place, Report::Failed(error)),
        }
    }

    fn send(&mut self, place: &Arc<Place>, report: Report) -> Result<(), Stopped> {
        let may_wait = matches!(report, Report::Done { .. }) && self.held.len() < MOST_HELD;
        self.held.push((Arc::clone(place), report));
        if may_wait { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Stopped> {
        let bytes = self
            .held
            .iter()
            .map(|(_, report)| report.size_in_bytes())
            .sum();
        self.outlet.emit(std::mem::take(&mut self.held), bytes)
    }
}
