//! A scan in shards: what each one stores, and how the stored parts are joined.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, ensure};
use loshu::scan::{Detail, Match, Orders, Position, Summary};
use loshu::{Rules, Scan, Shard, Square};
use serde::{Deserialize, Serialize};

use super::Args;
use super::printer::{Printer, Question};
use crate::cli::options::Format;
use crate::cli::output::Output;
use crate::cli::shard::{Reports, Writer};
use crate::cli::{Status, hints, note, render};

/// Raised whenever an input would be dealt out differently.
const NUMBERING: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Job {
    command: String,
    numbering: u32,
    question: Question,
    orders: String,
    rules: Rules,
    limit: Option<u64>,
    reading: String,
    inputs: Vec<Fingerprint>,
}

/// Tells versions of a file apart without reading it, which is each shard's own work.
#[derive(Default, Serialize, Deserialize)]
struct Fingerprint {
    file: String,
    bytes: u64,
    modified_nanoseconds: u64,
    /// Of the first and the last 4 KiB.
    crc32: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Summary(Box<Summary>),
    /// The limit was reached in this input or before it.
    Stopped,
    Error(String),
}

/// `part` is the input's number. The position counts from the shard's first row.
#[derive(Serialize, Deserialize)]
struct Record<Cells> {
    part: u64,
    row: u64,
    column: u64,
    cells: Cells,
}

impl Fingerprint {
    fn of(path: &Path) -> anyhow::Result<Self> {
        const SAMPLE: u64 = 4096;
        let file = render::file_name(path);
        let is_stream = path == "-"
            || path
                .metadata()
                .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        ensure!(
            !is_stream,
            "--shard needs files that every shard can open, and {file} is a stream"
        );
        let read = || -> io::Result<Self> {
            let (mut input, mut sample, mut crc) =
                (File::open(path)?, Vec::new(), flate2::Crc::new());
            let metadata = input.metadata()?;
            for start in [0, metadata.len().saturating_sub(SAMPLE)] {
                input.seek(io::SeekFrom::Start(start))?;
                input.by_ref().take(SAMPLE).read_to_end(&mut sample)?;
            }
            crc.update(&sample);
            let modified = metadata
                .modified()?
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default();
            Ok(Self {
                bytes: metadata.len(),
                modified_nanoseconds: modified.as_nanos() as u64,
                crc32: crc.sum(),
                ..Self::default()
            })
        };
        // The scan itself reports a file that cannot be read.
        Ok(Self {
            file,
            ..read().unwrap_or_default()
        })
    }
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
    };
    let (mut writer, mut outcomes, mut status) = (
        Writer::new(out, shard, args.limit),
        Vec::new(),
        Status::Success,
    );
    for (turn, path) in args.files.iter().enumerate() {
        let outcome = if writer.is_full() {
            Ok(None)
        } else {
            args.ask(scan.shard(shard, turn), path, Detail::Cells, |batch| {
                for Match {
                    position: Position { row, column, .. },
                    square,
                    ..
                } in batch.iter()
                {
                    writer.record(&Record {
                        part: turn as u64,
                        row,
                        column,
                        cells: square.map(Square::cells),
                    })?;
                }
                Ok(writer.is_full())
            })?
        };
        outcomes.push(match outcome {
            Ok(summary) => summary
                .map(Box::new)
                .map_or(Outcome::Stopped, Outcome::Summary),
            Err(error) => {
                let message = hints::explain(&error);
                note(format_args!("{}: {message}", job.inputs[turn].file));
                status = Status::Error;
                Outcome::Error(message)
            }
        });
    }
    // As without shards, a lone bad input leaves no output.
    if status == Status::Success || args.files.len() > 1 {
        writer.finish(&job, &outcomes)?;
    }
    Ok(status)
}

pub fn merge(
    reports: &Reports,
    out: Output,
    format: Format,
    expected: Option<u128>,
) -> anyhow::Result<Status> {
    let job: Job = reports.job()?;
    let shards = reports.results::<Vec<Outcome>>()?;
    let mut printer = Printer::new(
        out,
        format,
        job.question,
        job.orders.parse::<Orders>()?,
        job.rules,
        job.inputs.len(),
    );
    let limit = job.limit.map_or(u128::MAX, u128::from);
    let is_full = |printer: &Printer| job.question == Question::List && printer.listed() == limit;
    'inputs: for (turn, input) in job.inputs.iter().enumerate() {
        printer.start_input(&input.file)?;
        let mut whole = Summary::default();
        for (index, outcomes) in shards.iter().enumerate() {
            for record in reports.records::<Record<Vec<i64>>>(turn as u64, index) {
                if is_full(&printer) {
                    break;
                }
                let Record {
                    row, column, cells, ..
                } = record?;
                let square = Square::new(&cells).context("a stored match is not square")?;
                let position = whole.place(Position {
                    order: square.order(),
                    row,
                    column,
                });
                printer.print_match(Match {
                    position,
                    sum: square.sum(loshu::square::Line::Row(0)),
                    square: Some(square),
                })?;
            }
            if is_full(&printer) {
                break 'inputs;
            }
            match outcomes.get(turn) {
                Some(Outcome::Summary(summary)) => whole.append(Summary::clone(summary)),
                Some(Outcome::Error(error)) => {
                    printer.print_error(error)?;
                    continue 'inputs;
                }
                Some(Outcome::Stopped) | None => {
                    anyhow::bail!(
                        "the report of shard {index} has no result for {}",
                        input.file
                    )
                }
            }
        }
        if job.question == Question::Largest {
            whole.keep_largest();
        }
        printer.print_summary(&whole)?;
    }
    printer.finish(expected)
}
