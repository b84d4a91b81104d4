//! One schedule for all the grids of a batch.
//!
//! An entry that is small, or that only one thread can decompress, goes whole into a *task*. A run of
//! tasks keeps every thread busy, and their reports wait their turn. Any other entry is *shared*: all
//! threads scan it together, or its members are scheduled in the same way.
//!
//! ```text
//! a.csv b.csv c.csv.gz   big.npy   folder
//! task  task  task       shared    shared: task task task …
//! ```
//!
//! Shards take turns at the entries that go into tasks, and split those that are shared. Every shard must
//! sort an entry the same way, so that may depend on the files and never on the threads.

use std::iter::Peekable;
use std::ops::ControlFlow;

use super::event::{Event, Report};
use super::plan::Goal;
use super::question::Question;
use super::task::Task;
use crate::engine::{EngineError, Job, Progress};
use crate::grid::{Cost, Entry, GridError, Opened, Place};

/// Threads cannot share an entry of this size to much effect.
const SMALL_BYTES: u64 = 4 << 20;
/// A larger entry than this is always shared, if it can be.
const MOST_TASK_BYTES: u64 = 64 << 20;
/// A task takes tiny entries until it has this many bytes, so that the threads seldom meet at the queue.
const TASK_BYTES: u64 = 512 << 10;
/// Opening an entry takes about as long as scanning this many bytes.
const OPENING_BYTES: u64 = 16 << 10;

pub(super) type OnEvent<'a> = dyn FnMut(Event<'_>) -> ControlFlow<()> + Send + 'a;

type Entries<'e> = Peekable<Box<dyn Iterator<Item = (Place, Entry<'e>)> + Send + 'e>>;

pub(super) struct Schedule<'a, 'e> {
    question: &'a Question,
    goal: Goal,
    progress: &'e Progress,
    on_event: &'a mut OnEvent<'a>,
    /// The bytes of the whole batch, if they are known.
    total: Option<u64>,
    next_part: u64,
}

/// Whether to go on.
type Flow = Result<ControlFlow<()>, EngineError>;

impl<'a, 'e> Schedule<'a, 'e> {
    pub fn new(
        question: &'a Question,
        goal: Goal,
        progress: &'e Progress,
        on_event: &'a mut OnEvent<'a>,
    ) -> Self {
        Self {
            question,
            goal,
            progress,
            on_event,
            total: None,
            next_part: 0,
        }
    }

    pub fn run(mut self, job: &Job<'_>, mut inputs: Vec<Entry<'e>>) -> Flow {
        self.total = inputs.iter().map(|entry| entry.cost().size).sum();
        if inputs.len() == 1 {
            return self.share(job, Place::of_input(0), inputs.remove(0));
        }
        job.expect(self.total);
        let inputs = inputs
            .into_iter()
            .enumerate()
            .map(|(input, entry)| (Place::of_input(input), entry));
        self.run_entries(job, Box::new(inputs))
    }

    fn run_entries(
        &mut self,
        job: &Job<'_>,
        entries: Box<dyn Iterator<Item = (Place, Entry<'e>)> + Send + 'e>,
    ) -> Flow {
        let mut entries = entries.peekable();
        while let Some((_, next)) = entries.peek() {
            let flow = if is_task(next.cost(), self.total) {
                self.run_tasks(job, &mut entries)?
            } else if let Some((place, entry)) = entries.next() {
                self.share(&job.part(entry.cost().size), place, entry)?
            } else {
                break;
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Runs the entries up to the next that is shared.
    fn run_tasks(&mut self, job: &Job<'_>, entries: &mut Entries<'e>) -> Flow {
        let Self {
            question,
            goal,
            progress,
            total,
            ..
        } = *self;
        let tasks = std::iter::from_fn(|| {
            let mut task = Vec::new();
            // The next entry of a pipe may be slow to come, so nothing waits for it.
            let mut room = total.map_or(0, |total| TASK_BYTES.min(total / 64));
            while let Some((mut place, entry)) =
                entries.next_if(|(_, entry)| is_task(entry.cost(), total))
            {
                room = room.saturating_sub(entry.cost().size.unwrap_or(0).max(OPENING_BYTES));
                place.part = self.next_part;
                self.next_part += 1;
                task.push((place, entry));
                if room == 0 {
                    break;
                }
            }
            (!task.is_empty()).then_some(task)
        });
        let on_event = &mut *self.on_event;
        let broke = job.run(
            tasks,
            || (),
            |(), entries, outlet| {
                let task = Task::new(question, goal, progress, outlet);
                task.run(job, entries, total.is_none())
            },
            |reports| {
                let mut reports = reports.into_iter();
                reports.try_for_each(|(place, report)| announce(&place, report, on_event))
            },
        )?;
        Ok(broke.map_or(ControlFlow::Continue(()), ControlFlow::Break))
    }

    fn share(&mut self, job: &Job<'_>, mut place: Place, entry: Entry<'e>) -> Flow {
        place.part = self.next_part;
        self.next_part += 1;
        if (self.on_event)(Event::Pause).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        let outcome = match entry.open(self.progress) {
            Ok(Opened::Several { size, entries }) => {
                job.expect(size);
                let entries = entries.map(move |entry| (place.within(entry.suffix()), entry));
                return self.run_entries(job, Box::new(entries));
            }
            Ok(Opened::One(source)) => {
                let on_event = &mut *self.on_event;
                let mut on_report = |report| {
                    let is_listing = matches!(report, Report::Matches { board: None, .. });
                    announce(&place, report, on_event)?;
                    if is_listing {
                        on_event(Event::Pause)
                    } else {
                        ControlFlow::Continue(())
                    }
                };
                self.question
                    .scan_share(job, source, self.goal, place.part, &mut on_report)
            }
            Err(error) => Err(error),
        };
        match outcome {
            Ok(flow) => Ok(flow),
            Err(GridError::Engine(error)) => Err(error),
            Err(error) => Ok(announce(&place, Report::Failed(error), self.on_event)),
        }
    }
}

/// Whether one thread should scan the entry alone. It must be a small part of the batch, or the others
/// would wait for it. A compressed entry may be a larger part, since sharing it gains little.
fn is_task(Cost { size, is_serial }: Cost, total: Option<u64>) -> bool {
    let Some(size) = size else {
        return false;
    };
    let total = total.unwrap_or(u64::MAX);
    if is_serial {
        size <= total / 3 * 2
    } else if size <= SMALL_BYTES {
        size <= total / 4
    } else {
        size <= MOST_TASK_BYTES && size <= total / 64 && total < u64::MAX
    }
}

fn announce(place: &Place, report: Report, on_event: &mut OnEvent<'_>) -> ControlFlow<()> {
    match report {
        Report::Matches { board, batch } => on_event(Event::Matches(place.name(board), &batch)),
        Report::Done {
            board,
            summary,
            grids,
        } => on_event(Event::Done {
            name: place.name(board),
            summary: &summary,
            grids,
        }),
        Report::Failed(error) => on_event(Event::Failed(place.name(None), error)),
        Report::Pause => on_event(Event::Pause),
    }
}
