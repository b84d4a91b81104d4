//! Reads the reports of one job, and refuses any set that is not exactly all its shards.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use loshu::engine::Progress;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use tempfile::NamedTempFile;

use super::{Closing, FORMAT_VERSION};
use crate::cli::render::printable;
use loshu::grid::file_name;

/// The longest line of a report: room for a listed square of order 3,000.
const LINE_LIMIT: u64 = 256 << 20;
const RECORD_START: &[u8] = b"{\"part\":";

/// Every shard of one job, in order.
pub struct Reports {
    shards: Vec<Report>,
    progress: Arc<Progress>,
    /// Copies of streams, since records are read a second time.
    _spools: Vec<NamedTempFile>,
}

struct Report {
    name: String,
    path: PathBuf,
    closing: Closing<Box<RawValue>, Box<RawValue>>,
    /// Where the records of each part are in the file.
    parts: BTreeMap<u64, Range<u64>>,
}

impl Reports {
    /// A file, or stdin for `-`, may hold several reports one after another.
    pub fn read(paths: &[PathBuf], progress: Arc<Progress>) -> anyhow::Result<Self> {
        let (mut shards, mut spools) = (Vec::new(), Vec::new());
        for path in paths {
            let name = printable(&file_name(path));
            let mut read = || {
                if path != "-" && path.is_file() {
                    return index(&name, path, &mut shards);
                }
                let mut spool = crate::cli::signals::removed_on_interrupt(NamedTempFile::new)?;
                if path == "-" {
                    io::copy(&mut io::stdin(), &mut spool)
                } else {
                    io::copy(&mut File::open(path)?, &mut spool)
                }?;
                index(&name, spool.path(), &mut shards).map(|()| spools.push(spool))
            };
            read().with_context(|| name.clone())?;
        }
        for report in &shards[1..] {
            ensure_same_job(&shards[0], report)?;
        }
        shards.sort_by_key(|report| report.closing.shard);
        ensure_complete(&shards)?;
        progress.start(Some(
            shards
                .iter()
                .flat_map(|report| report.parts.values())
                .map(|range| range.end - range.start)
                .sum(),
        ));
        Ok(Self {
            shards,
            progress,
            _spools: spools,
        })
    }

    pub fn format_version(&self) -> u32 {
        self.shards[0].closing.format_version
    }

    pub fn job<Job: DeserializeOwned>(&self) -> anyhow::Result<Job> {
        self.shards[0].parse(&self.shards[0].closing.job)
    }

    pub fn results<Outcome: DeserializeOwned>(&self) -> anyhow::Result<Vec<Outcome>> {
        self.shards
            .iter()
            .map(|report| report.parse(&report.closing.result))
            .collect()
    }

    /// Each part that has records, with the shard that holds them, in order.
    pub fn parts(&self) -> Vec<(u64, usize)> {
        let parts = self
            .shards
            .iter()
            .enumerate()
            .flat_map(|(shard, report)| report.parts.keys().map(move |&part| (part, shard)));
        let mut parts: Vec<_> = parts.collect();
        parts.sort_unstable();
        parts
    }

    /// One shard's records of one part. Its file is open only meanwhile, so any number of shards merge.
    pub fn records<Record: DeserializeOwned>(
        &self,
        part: u64,
        shard: usize,
    ) -> impl Iterator<Item = anyhow::Result<Record>> {
        let report = &self.shards[shard];
        let open = |range: &Range<u64>| {
            let mut file = File::open(&report.path)?;
            file.seek(io::SeekFrom::Start(range.start))?;
            Ok(BufReader::with_capacity(
                1 << 16,
                file.take(range.end - range.start),
            ))
        };
        let (mut reader, mut line): (Option<io::Result<_>>, _) =
            (report.parts.get(&part).map(open), Vec::new());
        let mut next = move || -> anyhow::Result<Option<Record>> {
            let Some(mut file) = reader.take().transpose()? else {
                return Ok(None);
            };
            line.clear();
            let length = file.read_until(b'\n', &mut line)?;
            reader = Some(Ok(file));
            self.progress.advance(length as u64);
            Ok(if length == 0 {
                None
            } else {
                Some(serde_json::from_slice(&line)?)
            })
        };
        std::iter::from_fn(move || {
            next()
                .with_context(|| format!("{}: a record is damaged", report.name))
                .transpose()
        })
    }
}

impl Report {
    fn parse<T: DeserializeOwned>(&self, json: &RawValue) -> anyhow::Result<T> {
        serde_json::from_str(json.get())
            .with_context(|| format!("{}: the report is damaged", self.name))
    }
}

fn index(name: &str, path: &Path, reports: &mut Vec<Report>) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let cut_short = || {
        anyhow!("this is not a whole shard report: it is cut short, or not from `loshu --shard`")
    };
    let (mut file, mut line) = (
        BufReader::with_capacity(1 << 16, File::open(path)?),
        Vec::new(),
    );
    let (mut parts, mut records, mut end, known) = (BTreeMap::new(), 0, 0, reports.len());
    while let length @ 1.. = file
        .by_ref()
        .take(LINE_LIMIT)
        .read_until(b'\n', &mut line)? as u64
    {
        end += length;
        if let Some(rest) = line.strip_prefix(RECORD_START) {
            let part = rest
                .split(|&byte| byte == b',')
                .next()
                .and_then(|part| str::from_utf8(part).ok()?.parse().ok());
            parts
                .entry(part.ok_or_else(cut_short)?)
                .or_insert(end - length..end)
                .end = end;
            records += 1;
        } else if !line.trim_ascii().is_empty() {
            let Versioned { format_version } =
                serde_json::from_slice(&line).map_err(|_| cut_short())?;
            ensure!(
                (1..=FORMAT_VERSION).contains(&format_version),
                "the report has format version {format_version}, and this loshu reads up to {FORMAT_VERSION}; upgrade it"
            );
            let closing: Closing<_, _> = serde_json::from_slice(&line).map_err(|_| cut_short())?;
            ensure!(
                closing.records == records,
                "the report is cut short or damaged: it has {records} of its {} records",
                closing.records
            );
            ensure!(
                closing.shard < closing.shards,
                "the report is damaged: it is shard {} of {}",
                closing.shard,
                closing.shards
            );
            reports.push(Report {
                name: name.to_owned(),
                path: path.to_owned(),
                closing,
                parts: std::mem::take(&mut parts),
            });
            records = 0;
        }
        line.clear();
    }
    if records > 0 || reports.len() == known {
        Err(cut_short())
    } else {
        Ok(())
    }
}

fn ensure_same_job(first: &Report, other: &Report) -> anyhow::Result<()> {
    let (a, b) = (&first.closing, &other.closing);
    let difference = if a.shards != b.shards {
        format!(
            "one is from a split into {} shards and the other into {}",
            a.shards, b.shards
        )
    } else if a.job.get() != b.job.get() {
        let (a, b): (BTreeMap<String, Value>, BTreeMap<String, Value>) =
            (first.parse(&a.job)?, other.parse(&b.job)?);
        let keys = ["command", "numbering"]
            .into_iter()
            .chain(a.keys().chain(b.keys()).map(String::as_str));
        match keys.into_iter().find(|&key| a.get(key) != b.get(key)) {
            Some("inputs") => {
                "their inputs differ in name, size, modification time or content".to_owned()
            }
            Some("numbering") => {
                "their tasks are numbered differently, by different releases".to_owned()
            }
            Some(key) => format!("they differ in {key}"),
            None => "they describe it differently".to_owned(),
        }
    } else {
        return Ok(());
    };
    bail!(
        "{} and {} are not from the same job: {difference}",
        first.name,
        other.name
    )
}

/// `shards` are sorted.
fn ensure_complete(shards: &[Report]) -> anyhow::Result<()> {
    let count = shards[0].closing.shards;
    if let Some([a, b]) = shards
        .windows(2)
        .find(|pair| pair[0].closing.shard == pair[1].closing.shard)
    {
        bail!(
            "shard {} is repeated, in {} and {}",
            a.closing.shard,
            a.name,
            b.name
        );
    }
    let present = || shards.iter().map(|report| report.closing.shard);
    let gaps = [0]
        .into_iter()
        .chain(present().map(|shard| shard + 1))
        .zip(present().chain([count]))
        .filter(|(start, end)| start < end);
    let spell = |(start, end): (u32, u32)| {
        if start + 1 == end {
            start.to_string()
        } else {
            format!("{start}-{}", end - 1)
        }
    };
    let missing: Vec<_> = gaps.map(spell).collect();
    ensure!(
        missing.is_empty(),
        "{} of {count} shards are missing: --array={}",
        count as usize - shards.len(),
        missing.join(",")
    );
    Ok(())
}
