//! A benchmark in the formats that programs read.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::bench::gate::Comparison;
use crate::bench::statistics::{range, spread};
use crate::bench::{Measurement, Report};
use crate::cli::render::{csv_record, json_line};

pub fn json(out: &mut impl Write, report: &Report, comparisons: &[Comparison]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Gated<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        gate: &'a [Comparison],
    }
    json_line(
        out,
        &Gated {
            report,
            gate: comparisons,
        },
    )
}

const CSV_HEADER: [&str; 12] = [
    "workload",
    "threads",
    "samples",
    "seconds",
    "spread_seconds",
    "throughput",
    "speed_up",
    "efficiency",
    "cpus_used",
    "read_share",
    "ratio",
    "verdict",
];

pub fn csv(out: &mut impl Write, report: &Report, comparisons: &[Comparison]) -> io::Result<()> {
    csv_record(out, CSV_HEADER)?;
    for result in &report.results {
        let (speed_up, comparison) = (report.speed_up(result), Comparison::of(comparisons, result));
        let sure = [
            result.threads as f64,
            result.seconds.len() as f64,
            result.median(),
            spread(&result.seconds),
            result.throughput(),
            speed_up,
            speed_up / result.threads as f64,
        ];
        let optional = [
            result.cpus_used,
            result.share_of_read_bandwidth(),
            comparison.map(|comparison| comparison.ratio.estimate),
        ];
        let numbers = sure
            .map(Some)
            .into_iter()
            .chain(optional)
            .map(|number| number.map_or(String::new(), |number| number.to_string()));
        let verdict = comparison.map_or(String::new(), |comparison| comparison.verdict.to_string());
        csv_record(out, (&result.workload, Vec::from_iter(numbers), verdict))?;
    }
    Ok(())
}

/// Bencher's built-in latency is in nanoseconds.
pub fn bencher(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let entry = |result: &Measurement| {
        let (least, greatest) = range(&result.seconds);
        (
            result.name(),
            json!({"latency": {"value": 1e9 * result.median(), "lower_value": 1e9 * least, "upper_value": 1e9 * greatest}}),
        )
    };
    json_line(
        out,
        &report
            .results
            .iter()
            .map(entry)
            .collect::<serde_json::Map<_, _>>(),
    )
}

pub fn github(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let entry = |result: &Measurement| {
        json!({
            "name": result.name(),
            "unit": "ms",
            "value": 1e3 * result.median(),
            "range": format!("± {:.4}", 1e3 * spread(&result.seconds)),
            "extra": format!("workload version {}\n{}", result.version, super::table::describe(report)),
        })
    };
    json_line(out, &report.results.iter().map(entry).collect::<Vec<_>>())
}
