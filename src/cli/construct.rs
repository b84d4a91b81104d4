//! `loshu construct`

use std::io::Write;

use loshu::square::{Construction, magic_constant};

use super::Status;
use super::options::{EngineOptions, Format, OutputOptions};
use super::output::Output;
use super::progress::{Meter, Unit};
use super::render::{aligned_row, separated};

/// Print one normal magic square of any order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loshu construct 6 --format csv")]
pub struct Args {
    /// 1, or from 3 to 20000
    order: usize,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let (order, format, square, engine) = (
        args.order,
        args.output.format()?,
        Construction::new(args.order)?,
        args.engine.engine()?,
    );
    let mut out = Output::open(args.output.output.as_deref(), &[])?;
    let _meter = Meter::start(engine.progress(), args.engine.progress, Unit::Steps);
    let width = (order * order).ilog10() as usize + 1;
    if format == Format::Json {
        write!(
            out,
            "{{\"order\":{order},\"sum\":{},\"cells\":[",
            magic_constant(order)
        )?;
    }
    let spell = |row: usize| {
        let (cells, mut line): (Vec<_>, _) = (
            square.row(row).collect(),
            Vec::with_capacity(order * (width + 1) + 32),
        );
        match format {
            Format::Text => aligned_row(&mut line, &cells, width),
            Format::Csv => separated(&mut line, "", &cells, "\n"),
            Format::Json => separated(
                &mut line,
                if row == 0 { "[" } else { ",[" },
                &cells,
                if row + 1 == order { "]]}\n" } else { "]" },
            ),
        }
        .map(|()| line)
    };
    engine.write_in_order(order as u64, |row| spell(row as usize), &mut out)??;
    out.finish().map(|()| Status::Success)
}
