//! `loshu check`

mod verdict;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use loshu::grid::{BlockBatch, BlockEvent, GridName, map_blocks};
use loshu::{Rules, Square};

use self::verdict::{CSV_HEADER, Verdict};
use super::inputs::{self, Names};
use super::options::{EngineOptions, Format, OutputOptions, ReadingOptions, RuleOptions};
use super::output::Output;
use super::progress::{Meter, Unit};
use super::render::{csv_record, plural};
use super::{Status, hints, note};

/// Say whether squares are magic, and why not
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo '[[2,7,6],[9,5,1],[4,3,8]]' | loshu check
  loshu enumerate 4 --list | loshu check --class pandiagonal --format csv")]
pub struct Args {
    /// Files or folders: one square, several with blank lines between, or a listing; - or none is stdin
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: ReadingOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

/// The verdicts on a batch of squares, ready to print.
#[derive(Default)]
struct Verdicts {
    text: Vec<u8>,
    names_files: bool,
    squares: u64,
    failed: u64,
}

impl Verdicts {
    fn on(
        batch: &BlockBatch,
        name: GridName<'_>,
        names: &Names,
        rules: Rules,
        format: Format,
    ) -> io::Result<Self> {
        let mut label = names.label(name);
        let mut verdicts = Self {
            names_files: label.is_member || names.count() > 1,
            ..Self::default()
        };
        let mut file = label.to_string();
        for (block, number) in batch.iter().zip(batch.blocks_before() + 1..) {
            let square = Square::new(block.cells).ok_or(io::ErrorKind::InvalidData)?;
            // A board is a grid of its own, with one square in it.
            let number = if label.board.is_some() { 1 } else { number };
            let verdict = Verdict::new(
                verdicts.names_files.then_some(&file),
                number,
                block.line,
                square,
                rules,
            );
            verdict.write(&mut verdicts.text, format, rules)?;
            verdicts.squares += 1;
            verdicts.failed += u64::from(!verdict.ok);
            if let Some(board) = &mut label.board {
                *board += 1;
                file = label.to_string();
            }
        }
        Ok(verdicts)
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let rules = args.rules.rules();
    let format = args.output.format()?;
    let engine = args.engine.engine()?;
    rules.validate(1..=usize::MAX)?;
    let (names, inputs) = inputs::open(&args.files, &args.reading)?;
    let mut out = Output::open(args.output.output.as_deref(), &args.files)?;
    let meter = Meter::start(engine.progress(), args.engine.progress, Unit::Bytes);

    let mut squares = 0;
    let mut failed = 0;
    let mut is_unreadable = false;
    let mut has_several_files = names.count() > 1;
    let mut print = |event: BlockEvent<'_, io::Result<Verdicts>>| match event {
        BlockEvent::Mapped(verdicts) => {
            let verdicts = verdicts?;
            if format == Format::Csv && squares == 0 {
                csv_record(&mut out, &CSV_HEADER[usize::from(!verdicts.names_files)..])?;
            }
            has_several_files |= verdicts.names_files;
            squares += verdicts.squares;
            failed += verdicts.failed;
            out.write_all(&verdicts.text)
        }
        BlockEvent::Failed(name, error) => {
            is_unreadable = true;
            out.flush()?;
            note(format_args!(
                "{}: {}",
                names.label(name),
                hints::explain(&error)
            ));
            Ok(())
        }
    };
    let write_error = map_blocks(
        &engine,
        inputs,
        |name, batch| Verdicts::on(batch, name, &names, rules, format),
        |event| print(event).map_or_else(ControlFlow::Break, ControlFlow::Continue),
    )?;
    write_error.map_or(Ok(()), Err)?;
    drop(meter);

    if is_unreadable && !has_several_files {
        return Ok(Status::Error);
    }
    out.finish()?;
    if squares > 1 {
        note(format_args!(
            "{}: {} ok, {failed} not",
            plural(squares, "square"),
            squares - failed
        ));
    }
    Ok(match (is_unreadable, failed) {
        (true, _) => Status::Error,
        (false, 0) => Status::Success,
        (false, _) => Status::Failed,
    })
}
