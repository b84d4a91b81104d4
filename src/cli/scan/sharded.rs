//! A scan in shards: running one, and joining what they all stored.

use std::io;

use anyhow::Context;
use loshu::scan::{Detail, Event, Match, Position, Summary};
use loshu::square::Line;
use loshu::{Scan, Shard, Square};

use super::Args;
use super::printer::{Printer, Question, Style};
use super::report::{Fingerprint, Job, Record, Step, StoredSteps};
use crate::cli::inputs::{self, Label};
use crate::cli::options::Format;
use crate::cli::output::Output;
use crate::cli::shard::{Reports, Writer};
use crate::cli::{Status, hints, note};

/// Raised whenever an input would be dealt out differently.
const NUMBERING: u32 = 2;

/// Stores the events of one shard.
struct Recorder {
    writer: Writer,
    /// The grid that the last record was about, unless that is finished.
    grid: Option<Label>,
}

pub(super) fn run(
    args: &Args,
    scan: Scan<'_>,
    shard: Shard,
    out: Output,
) -> anyhow::Result<Status> {
    let job = Job {
        command: "scan".to_owned(),
        numbering: NUMBERING,
        question: args.question(),
        orders: args.orders().to_string(),
        rules: args.rules.rules(),
        limit: args.limit,
        reading: args.reading.flags(),
        inputs: args
            .files
            .iter()
            .map(|path| Fingerprint::of(path))
            .collect::<anyhow::Result<_>>()?,
        is_joined: args.reading.join,
        prints_only_total: args.total,
    };
    let (names, inputs) = inputs::open(&args.files, &args.reading)?;
    let mut recorder = Recorder {
        writer: Writer::new(out, shard, None),
        grid: None,
    };
    let mut status = Status::Success;
    let mut has_several = names.count() > 1;
    args.ask(scan.shard(shard, 0), inputs, Detail::Cells, |event| {
        let (Event::Matches(name, _) | Event::Done { name, .. } | Event::Failed(name, _)) = event
        else {
            return Ok(false);
        };
        let label = names.label(name);
        has_several |= label.is_member;
        if let Event::Failed(_, error) = &event {
            note(format_args!("{label}: {}", hints::explain(error)));
            status = Status::Error;
        }
        if status == Status::Success || has_several {
            recorder.record(name.part, label, event)?;
        }
        // The scan ends itself at the limit, which is as many matches as any shard needs.
        Ok(false)
    })?;
    // As without shards, a lone bad input leaves no output.
    if status == Status::Success || has_several {
        recorder.writer.finish(&job, &())?;
    }
    Ok(status)
}

impl Recorder {
    fn record(&mut self, part: u64, label: Label, event: Event<'_>) -> io::Result<()> {
        let mut write = |step: Step<Option<&[i64]>>| self.writer.record(&Record { part, step });

        if self.grid.take().as_ref() != Some(&label) {
            write(Step::Grid(label.clone()))?;
        }
        match event {
            Event::Matches(_, batch) => {
                for found in batch.iter() {
                    let Position { row, column, .. } = found.position;
                    write(Step::Match {
                        row,
                        column,
                        cells: found.square.map(Square::cells),
                    })?;
                }
                self.grid = Some(label);
                Ok(())
            }
            Event::Done { summary, grids, .. } => write(Step::Done {
                summary: summary.clone().into(),
                grids,
            }),
            Event::Failed(_, error) => write(Step::Failed(hints::explain(&error))),
            _ => Ok(()),
        }
    }
}

/// Prints the steps of all the shards as one scan would have.
struct Merger {
    printer: Printer,
    question: Question,
    label: Label,
    /// What the grid has come to in the shards so far, and for how many boards that stands.
    so_far: Option<(Summary, u64)>,
}

pub fn merge(
    reports: &Reports,
    out: Output,
    format: Format,
    expected: Option<u128>,
) -> anyhow::Result<Status> {
    let job: Job = reports.job()?;
    let stored = StoredSteps::new(reports, &job)?;
    let style = Style {
        format,
        question: job.question,
        orders: job.orders.parse()?,
        rules: job.rules,
        limit: job.limit,
        prints_only_total: job.prints_only_total,
    };
    let inputs = if job.is_joined { 1 } else { job.inputs.len() };
    let mut merger = Merger {
        printer: Printer::new(out, style, inputs),
        question: job.question,
        label: Label::default(),
        so_far: None,
    };
    for shares in stored.parts().chunk_by(|a, b| a.0 == b.0) {
        for &(part, shard) in shares {
            // One scan would not have read on past a fault.
            if !merger.take_share(stored.steps(part, shard))? {
                break;
            }
        }
        merger.finish_grid()?;
    }
    merger.printer.finish(expected)
}

impl Merger {
    /// Takes one shard's steps of a part. Returns whether the next shard's are wanted.
    fn take_share(
        &mut self,
        steps: impl Iterator<Item = anyhow::Result<Step<Vec<i64>>>>,
    ) -> anyhow::Result<bool> {
        let mut has_failed = false;
        for (index, step) in steps.enumerate() {
            if self.printer.is_full() {
                self.so_far = None;
                return Ok(false);
            }
            match step? {
                // A grid that is split goes on from the last shard.
                Step::Grid(label) if index == 0 && self.so_far.is_some() && label == self.label => {
                }
                Step::Grid(label) => {
                    self.finish_grid()?;
                    self.label = label;
                }
                Step::Match { row, column, cells } => {
                    let square = Square::new(&cells).context("a stored match is not square")?;
                    let position = Position {
                        order: square.order(),
                        row,
                        column,
                    };
                    let position = self
                        .so_far
                        .as_ref()
                        .map_or(position, |(above, _)| above.place(position));
                    let found = Match {
                        position,
                        sum: square.sum(Line::Row(0)),
                        square: Some(square),
                    };
                    self.printer.print_matches(&self.label, [found])?;
                }
                Step::Done { summary, grids } => self
                    .so_far
                    .get_or_insert((Summary::default(), grids))
                    .0
                    .append(*summary),
                Step::Failed(error) => {
                    self.so_far = None;
                    self.printer.print_error(&self.label, &error)?;
                    has_failed = true;
                }
            }
        }
        Ok(!has_failed)
    }

    fn finish_grid(&mut self) -> io::Result<()> {
        let Some((mut summary, grids)) = self.so_far.take() else {
            return Ok(());
        };
        if self.question == Question::Largest {
            summary.keep_largest();
        }
        self.printer.print_summary(&self.label, &summary, grids)
    }
}
