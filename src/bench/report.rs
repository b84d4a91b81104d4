//! The stored form of a benchmark. Every later release must read it, so fields are only ever added.

use std::io::Read;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::{Machine, statistics};

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 20;
/// The most samples of one result. A gate compares every pair of them.
pub const SAMPLE_LIMIT: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    #[serde(default)]
    pub loshu_version: String,
    pub machine: Machine,
    pub results: Vec<Measurement>,
}

/// One workload at one thread count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    pub workload: String,
    /// The workload's.
    pub version: u32,
    pub threads: usize,
    /// Each sample: the time for one unit of work.
    pub seconds: Vec<f64>,
    /// After each sample: the time for a fixed piece of work that is not loshu's.
    pub yardstick_seconds: Vec<f64>,
    /// The squares that one unit counts, and the bytes that it scans.
    pub answer: u64,
    pub bytes: Option<u64>,
    /// How fast the same threads only read the same memory.
    pub read_bytes_per_second: Option<f64>,
    /// CPU time over wall time.
    pub cpus_used: Option<f64>,
}

impl Report {
    pub fn new(machine: Machine, results: Vec<Measurement>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            loshu_version: env!("CARGO_PKG_VERSION").to_owned(),
            machine,
            results,
        }
    }

    pub fn read(input: impl Read) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        // PowerShell's redirection writes UTF-16.
        let text = std::io::read_to_string(
            encoding_rs_io::DecodeReaderBytesBuilder::new()
                .strip_bom(true)
                .build(input)
                .take(SIZE_LIMIT),
        )?;
        let not_a_report = "this is not a whole report from `loshu bench --format json`";
        let Versioned { format_version } = serde_json::from_str(&text).context(not_a_report)?;
        ensure!(
            format_version == FORMAT_VERSION,
            "the report has format version {format_version}, and this loshu reads {FORMAT_VERSION}; upgrade it"
        );
        let report: Self = serde_json::from_str(&text).context(not_a_report)?;
        for Measurement {
            workload,
            threads,
            seconds,
            ..
        } in &report.results
        {
            let is_sound = (1..=SAMPLE_LIMIT).contains(&seconds.len())
                && seconds.iter().all(|&time| time > 0.0)
                && *threads > 0;
            ensure!(
                is_sound,
                "{workload:?} on {threads} threads needs 1 to {SAMPLE_LIMIT} samples, all above 0"
            );
        }
        Ok(report)
    }

    pub fn find(&self, workload: &str, threads: usize) -> Option<&Measurement> {
        self.results
            .iter()
            .find(|result| result.workload == workload && result.threads == threads)
    }

    /// How many times as fast as one thread. Without a result for one, the fewest are taken to scale perfectly.
    pub fn speed_up(&self, result: &Measurement) -> f64 {
        let fewest = self
            .results
            .iter()
            .filter(|other| other.workload == result.workload)
            .min_by_key(|other| other.threads)
            .unwrap_or(result);
        fewest.threads as f64 * fewest.median() / result.median()
    }
}

impl Measurement {
    pub fn name(&self) -> String {
        format!("{}/threads={}", self.workload, self.threads)
    }

    pub fn median(&self) -> f64 {
        statistics::median(&self.seconds)
    }

    /// Each sample as a multiple of the yardstick's time after it, if all have one.
    pub fn in_yardsticks(&self) -> Option<Vec<f64>> {
        let is_whole = self.yardstick_seconds.len() == self.seconds.len()
            && self.yardstick_seconds.iter().all(|&time| time > 0.0);
        is_whole.then(|| {
            self.seconds
                .iter()
                .zip(&self.yardstick_seconds)
                .map(|(time, yardstick)| time / yardstick)
                .collect()
        })
    }

    /// Bytes a second for a scan, and squares a second for a count.
    pub fn throughput(&self) -> f64 {
        self.bytes.unwrap_or(self.answer) as f64 / self.median()
    }

    pub fn share_of_read_bandwidth(&self) -> Option<f64> {
        self.read_bytes_per_second
            .map(|bandwidth| self.throughput() / bandwidth)
    }
}
