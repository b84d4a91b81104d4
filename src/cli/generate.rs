//! `loshu generate`

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::bail;
use loshu::generate::{Compression, Dump, Encoding};

use super::Status;
use super::options::{EngineOptions, parse_range};
use super::output::Output;
use super::progress::{Meter, Unit};

/// Write a random grid with a known number of squares planted in it
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  loshu generate --rows 65536 --columns 8192 --plant 1000 --output dump.csv"
)]
pub struct Args {
    /// The grid's height
    #[arg(long, value_name = "R")]
    rows: u64,
    /// The grid's width
    #[arg(long, value_name = "C")]
    columns: u64,
    /// What the random cells are drawn from, both ends included
    #[arg(long, default_value = "1..9", value_parser = parse_range, allow_hyphen_values = true)]
    range: RangeInclusive<i64>,
    /// How many normal squares the grid holds, exactly
    #[arg(long, value_name = "N", default_value_t = 0)]
    plant: u64,
    /// Their order
    #[arg(short = 'n', long, value_name = "K", default_value_t = 3)]
    order: usize,
    /// The same seed gives the same bytes on every machine
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A name that ends in .csv, .tsv, .txt or .npy, and then perhaps .gz or .zst; - is CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    engine: EngineOptions,
}

fn format_of(path: &Path) -> anyhow::Result<(Encoding, Option<Compression>)> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let (name, compression) = match name.rsplit_once('.') {
        Some((stem, "gz")) => (stem, Some(Compression::Gzip)),
        Some((stem, "zst")) => (stem, Some(Compression::Zstd)),
        _ => (name.as_str(), None),
    };
    let is_stream = path == "-" || path.metadata().is_ok_and(|metadata| !metadata.is_file());
    let encoding = match name.rsplit_once('.').map_or("", |(_, ending)| ending) {
        "tsv" => Encoding::Text(b'\t'),
        "txt" => Encoding::Text(b' '),
        "npy" => Encoding::Npy,
        ending if ending == "csv" || is_stream => Encoding::Text(b','),
        _ => bail!(
            "the name picks the format: end it in .csv, .tsv, .txt or .npy, and then perhaps .gz or .zst"
        ),
    };
    Ok((encoding, compression))
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let Args {
        rows,
        columns,
        range,
        plant: planted,
        order,
        seed,
        ..
    } = args;
    let ((encoding, compression), engine) = (format_of(&args.output)?, args.engine.engine()?);
    let mut out = Output::open(Some(&args.output), &[])?;
    let _meter = Meter::start(engine.progress(), args.engine.progress, Unit::Steps);
    match (Dump {
        rows,
        columns,
        range,
        planted,
        order,
        seed,
    })
    .write(&engine, encoding, compression, &mut out)
    {
        // Unwrapped, so that a closed pipe is known for one.
        Err(loshu::generate::GenerateError::Io(error)) => Err(error)?,
        written => written?,
    }
    out.finish().map(|()| Status::Success)
}
