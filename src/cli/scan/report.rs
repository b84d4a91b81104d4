//! What a shard of a scan stores.
//!
//! Its records are what the scan would print, in order. Version 1 had only the matches as records, and
//! one outcome for each input in its closing line.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, ensure};
use loshu::Rules;
use loshu::grid::{file_name, files_in};
use loshu::scan::Summary;
use serde::{Deserialize, Serialize};

use super::printer::Question;
use crate::cli::inputs::Label;
use crate::cli::shard::Reports;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub command: String,
    pub numbering: u32,
    pub question: Question,
    pub orders: String,
    pub rules: Rules,
    pub limit: Option<u64>,
    pub reading: String,
    pub inputs: Vec<Fingerprint>,
    #[serde(default)]
    pub is_joined: bool,
    #[serde(default)]
    pub prints_only_total: bool,
}

/// Tells versions of a file or a folder apart without reading it, which is each shard's own work.
#[derive(Default, Serialize, Deserialize)]
pub struct Fingerprint {
    file: String,
    bytes: u64,
    modified_nanoseconds: u64,
    /// Of a file's first and last 4 KiB, or of the names, sizes and times in a folder.
    crc32: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Record<Cells> {
    /// See [`loshu::grid::GridName::part`].
    pub part: u64,
    pub step: Step<Cells>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step<Cells> {
    /// The steps that follow are about this grid.
    Grid(Label),
    /// The position counts from the shard's first row.
    Match {
        row: u64,
        column: u64,
        cells: Cells,
    },
    Done {
        summary: Box<Summary>,
        grids: u64,
    },
    Failed(String),
}

impl Fingerprint {
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        let file = file_name(path);
        let is_stream = path == "-"
            || path
                .metadata()
                .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        ensure!(
            !is_stream,
            "--shard needs files that every shard can open, and {file} is a stream"
        );
        let read = if path.is_dir() {
            Self::of_folder(path)
        } else {
            Self::of_file(path)
        };
        // The scan itself reports what cannot be read.
        Ok(Self {
            file,
            ..read.unwrap_or_default()
        })
    }

    fn of_metadata(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        let modified = metadata
            .modified()?
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        Ok(Self {
            bytes: metadata.len(),
            modified_nanoseconds: modified.as_nanos() as u64,
            ..Self::default()
        })
    }

    fn of_file(path: &Path) -> io::Result<Self> {
        const SAMPLE: u64 = 4096;
        let fingerprint = Self::of_metadata(path)?;
        let mut input = File::open(path)?;
        let mut sample = Vec::new();
        for start in [0, fingerprint.bytes.saturating_sub(SAMPLE)] {
            input.seek(io::SeekFrom::Start(start))?;
            input.by_ref().take(SAMPLE).read_to_end(&mut sample)?;
        }
        let mut crc = flate2::Crc::new();
        crc.update(&sample);
        Ok(Self {
            crc32: crc.sum(),
            ..fingerprint
        })
    }

    fn of_folder(folder: &Path) -> io::Result<Self> {
        let mut whole = Self::default();
        let mut crc = flate2::Crc::new();
        for path in files_in(folder)? {
            let Self {
                bytes,
                modified_nanoseconds,
                ..
            } = Self::of_metadata(&path)?;
            crc.update(format!("{} {bytes} {modified_nanoseconds}\n", file_name(&path)).as_bytes());
            whole.bytes += bytes;
        }
        Ok(Self {
            crc32: crc.sum(),
            ..whole
        })
    }
}

type Steps<'r> = Box<dyn Iterator<Item = anyhow::Result<Step<Vec<i64>>>> + 'r>;

/// The steps in the reports of one job, whatever their version.
pub struct StoredSteps<'r> {
    reports: &'r Reports,
    job: &'r Job,
    /// Of each shard, in version 1.
    outcomes: Option<Vec<Vec<OutcomeV1>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum OutcomeV1 {
    Summary(Box<Summary>),
    /// The limit was reached in this input or before it.
    Stopped,
    Error(String),
}

#[derive(Deserialize)]
struct MatchV1 {
    row: u64,
    column: u64,
    cells: Vec<i64>,
}

impl<'r> StoredSteps<'r> {
    pub fn new(reports: &'r Reports, job: &'r Job) -> anyhow::Result<Self> {
        let outcomes = (reports.format_version() == 1)
            .then(|| reports.results())
            .transpose()?;
        Ok(Self {
            reports,
            job,
            outcomes,
        })
    }

    /// Each part, with each shard that has a share of it, in order.
    pub fn parts(&self) -> Vec<(u64, usize)> {
        let Some(outcomes) = &self.outcomes else {
            return self.reports.parts();
        };
        let parts = 0..self.job.inputs.len() as u64;
        parts
            .flat_map(|part| (0..outcomes.len()).map(move |shard| (part, shard)))
            .collect()
    }

    pub fn steps(&self, part: u64, shard: usize) -> Steps<'_> {
        let Some(outcomes) = &self.outcomes else {
            return Box::new(
                self.reports
                    .records(part, shard)
                    .map(|record| record.map(|Record { step, .. }| step)),
            );
        };
        let file = &self.job.inputs[part as usize].file;
        let start = Step::Grid(Label {
            file: file.clone(),
            ..Label::default()
        });
        let matches = self.reports.records(part, shard).map(|record| {
            record.map(|MatchV1 { row, column, cells }| Step::Match { row, column, cells })
        });
        let end = match outcomes[shard].get(part as usize) {
            Some(OutcomeV1::Summary(summary)) => Some(Step::Done {
                summary: summary.clone(),
                grids: 1,
            }),
            Some(OutcomeV1::Error(error)) => Some(Step::Failed(error.clone())),
            Some(OutcomeV1::Stopped) | None => None,
        };
        let end =
            end.with_context(|| format!("the report of shard {shard} has no result for {file}"));
        Box::new([Ok(start)].into_iter().chain(matches).chain([end]))
    }
}
