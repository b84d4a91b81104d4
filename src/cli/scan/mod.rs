//! `loshu scan`

mod plot;
mod printer;
mod remarks;
pub mod sharded;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use loshu::scan::{Batch, Detail, Orders, ScanError, Summary};
use loshu::{GridError, Scan};

use self::printer::{Printer, Question};
use super::options::{EngineOptions, Format, OutputOptions, ReadingOptions, RuleOptions};
use super::progress::{Meter, Unit};
use super::{Status, hints, render, shard};

/// A plot has a panel for each input.
const PLOT_INPUT_LIMIT: usize = 64;

/// Count or list the magic squares inside grids
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loshu scan grid.csv
  loshu scan dump.npy --order 3..8 --values distinct --list
  zcat dump.csv.gz | loshu scan --largest --values any")]
pub struct Args {
    /// Grids as text or .npy, compressed or not; - or none is stdin
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// One order (4), a range (3..8) or every order that fits (3..) [default: 3, or 1.. with --largest]
    #[arg(short = 'n', long, value_name = "ORDERS")]
    order: Option<Orders>,
    /// Print each match, sorted by row, column and order
    #[arg(short, long)]
    list: bool,
    /// List the first N matches, and stop
    #[arg(long, value_name = "N", conflicts_with = "plot")]
    limit: Option<u64>,
    /// Print the largest order that has a match, or 0
    #[arg(long, conflicts_with_all = ["list", "limit"])]
    largest: bool,
    /// Exit 1 unless the total is N
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    pub expect: Option<u128>,
    /// Also draw where the matches lie
    #[arg(long, value_name = "FILE.svg", conflicts_with = "shard")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    shard: shard::Options,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: ReadingOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Args {
    fn question(&self) -> Question {
        match (self.largest, self.list || self.limit.is_some()) {
            (true, _) => Question::Largest,
            (_, true) => Question::List,
            _ => Question::Count,
        }
    }

    fn orders(&self) -> Orders {
        self.order
            .unwrap_or(if self.largest { (1..).into() } else { 3.into() })
    }

    /// Asks the question of one input. There is no summary if `on_batch` says that it has enough.
    fn ask(
        &self,
        scan: Scan<'_>,
        path: &Path,
        detail: Detail,
        mut on_batch: impl FnMut(&Batch) -> io::Result<bool> + Send,
    ) -> anyhow::Result<Result<Option<Summary>, GridError>> {
        let (input, mut written) = (self.reading.input(path), Ok(false));
        let outcome = match self.question() {
            Question::Count => scan.count(input).map(Some),
            Question::Largest => scan.largest(input).map(Some),
            Question::List => scan.list(input, detail, |batch| {
                written = on_batch(batch);
                if matches!(written, Ok(false)) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            }),
        };
        written?;
        match outcome {
            Ok(summary) => Ok(Ok(summary)),
            Err(ScanError::Grid(error)) => Ok(Err(error)),
            Err(error) => bail!(error),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let engine = args.engine.engine()?;
    let mut scan = Scan::new(&engine)
        .orders(args.orders())
        .rules(args.rules.rules());
    scan.validate()?;
    ensure!(
        args.files.iter().filter(|path| *path == "-").count() < 2,
        "stdin can be read only once"
    );
    let (shard, out) = args
        .shard
        .open(args.output.output.as_deref(), &args.files)?;
    let _meter = Meter::start(engine.progress(), args.engine.progress, Unit::Bytes);
    if let Some(shard) = shard {
        return sharded::run(&args, scan, shard, out);
    }
    let plot = args
        .plot
        .as_deref()
        .map(|path| out.open_beside(path, &args.files))
        .transpose()?;
    if plot.is_some() {
        ensure!(
            args.files.len() <= PLOT_INPUT_LIMIT,
            "--plot draws at most {PLOT_INPUT_LIMIT} files"
        );
        scan = scan.with_density();
    } else if args.question() == Question::List && args.expect.is_none() {
        out.quit_when_reader_leaves();
    }

    let detail = if args.output.format == Format::Csv {
        Detail::Positions
    } else {
        Detail::Cells
    };
    let limit = args.limit.map_or(u128::MAX, u128::from);
    let mut printer = Printer::new(
        out,
        args.output.format,
        args.question(),
        args.orders(),
        args.rules.rules(),
        args.files.len(),
    );
    let mut plotted = Vec::new();
    for path in &args.files {
        if args.question() == Question::List && printer.listed() == limit {
            break;
        }
        let name = render::file_name(path);
        printer.start_input(&name)?;
        let outcome = args.ask(scan, path, detail, |batch| {
            let room = usize::try_from(limit - printer.listed()).unwrap_or(usize::MAX);
            batch
                .iter()
                .take(room)
                .try_for_each(|found| printer.print_match(found))?;
            printer.flush().map(|()| printer.listed() == limit)
        })?;
        match outcome {
            Ok(Some(summary)) => {
                printer.print_summary(&summary)?;
                plotted.extend(plot.is_some().then_some((name, summary)));
            }
            Ok(None) => {}
            Err(error) => printer.print_error(&hints::explain(&error))?,
        }
    }
    if let Some(out) = plot.filter(|_| !plotted.is_empty()) {
        plot::write(out, &plotted)?;
    }
    printer.finish(args.expect)
}
