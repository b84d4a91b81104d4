//! `loshu check`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use loshu::grid::Blocks;
use loshu::square::{Fault, Line};
use loshu::{Class, Rules, Square, Values};
use serde::Serialize;

use super::options::{EngineOptions, Format, OutputOptions, ReadingOptions, RuleOptions};
use super::output::Output;
use super::progress::{Meter, Unit};
use super::render::{csv_record, file_name, inert, json_line, plural, printable};
use super::{Status, note};

/// Faults shown for each square in text. CSV and JSON have them all.
const SHOWN_FAULTS: usize = 40;

const CSV_HEADER: [&str; 8] = [
    "square", "line", "order", "ok", "sum", "values", "classes", "faults",
];

/// Say whether squares are magic, and why not
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo '[[2,7,6],[9,5,1],[4,3,8]]' | loshu check
  loshu enumerate 4 --list | loshu check --class pandiagonal --format csv")]
pub struct Args {
    /// One square, several with blank lines between, or a listing; - or none is stdin
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: ReadingOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Serialize)]
struct Verdict {
    /// From 1.
    square: u64,
    line: u64,
    order: usize,
    ok: bool,
    /// What every row and column adds to, if they agree.
    sum: Option<i128>,
    /// The strictest kind of values that the square has.
    values: Values,
    classes: Vec<Class>,
    faults: Vec<String>,
}

impl Verdict {
    fn new(number: u64, line: u64, square: Square<'_>, rules: Rules) -> Self {
        let values = [Values::Normal, Values::Distinct]
            .into_iter()
            .find(|values| values.admits(square.cells()))
            .unwrap_or(Values::Any);
        let classes = Rules {
            values: Values::Any,
            sum: None,
            ..rules
        }
        .classes(square);
        let faults = if rules.accepts(square) {
            Vec::new()
        } else {
            rules.faults(square)
        };
        let (order, sum) = (
            square.order(),
            (!classes.is_empty()).then(|| square.sum(Line::Row(0))),
        );
        Self {
            square: number,
            line,
            order,
            ok: faults.is_empty(),
            sum,
            values,
            classes,
            faults: faults.iter().map(Fault::to_string).collect(),
        }
    }

    fn class_names(&self, separator: &str) -> String {
        self.classes
            .iter()
            .map(Class::to_string)
            .collect::<Vec<_>>()
            .join(separator)
    }

    fn write_text(&self, out: &mut Output, rules: Rules) -> io::Result<()> {
        write!(
            out,
            "square {} (line {}), order {}: ",
            self.square, self.line, self.order
        )?;
        match self.sum {
            Some(sum) if self.ok => writeln!(
                out,
                "ok: {}; {} values; sum {sum}",
                self.class_names(", "),
                self.values
            )?,
            Some(sum) if self.classes.contains(&rules.class) => {
                writeln!(out, "FAILS, though its lines all add to {sum}")?
            }
            Some(_) => writeln!(
                out,
                "FAILS: not {}, though its sums are {}",
                rules.class,
                self.class_names(", ")
            )?,
            None => writeln!(out, "FAILS: not {}", rules.class)?,
        }
        self.faults
            .iter()
            .take(SHOWN_FAULTS)
            .try_for_each(|fault| writeln!(out, "  {fault}"))?;
        match self.faults.len().saturating_sub(SHOWN_FAULTS) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more, which --format json lists"),
        }
    }

    fn write_csv(&self, out: &mut Output) -> io::Result<()> {
        if self.square == 1 {
            csv_record(out, CSV_HEADER)?;
        }
        let faults = self.faults.join("; ");
        let place = (self.square, self.line, self.order);
        let findings = (self.sum, self.values, self.class_names(" "), inert(&faults));
        csv_record(out, (place, self.ok, findings))
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let (rules, name) = (args.rules.rules(), printable(&file_name(&args.file)));
    let progress = args.engine.engine()?.progress().clone();
    rules.validate(1..=usize::MAX)?;
    let mut out = Output::open(
        args.output.output.as_deref(),
        std::slice::from_ref(&args.file),
    )?;
    let mut blocks = Blocks::new(args.reading.input(&args.file)).context(name.clone())?;
    let (mut count, mut failed) = (0u64, 0u64);
    progress.start(blocks.position().1);
    let meter = Meter::start(&progress, args.engine.progress, Unit::Bytes);
    while let Some(block) = blocks.next_block().with_context(|| name.clone())? {
        count += 1;
        let verdict = Verdict::new(
            count,
            block.line,
            Square::new(block.cells).context("a block is square")?,
            rules,
        );
        progress.advance(blocks.position().0.saturating_sub(progress.done()));
        failed += u64::from(!verdict.ok);
        match args.output.format {
            Format::Text => verdict.write_text(&mut out, rules),
            Format::Csv => verdict.write_csv(&mut out),
            Format::Json => json_line(&mut out, &verdict),
        }?;
    }
    drop(meter);
    out.finish()?;
    if count > 1 {
        note(format_args!(
            "{}: {} ok, {failed} not",
            plural(count, "square"),
            count - failed
        ));
    }
    Ok(if failed > 0 {
        Status::Failed
    } else {
        Status::Success
    })
}
