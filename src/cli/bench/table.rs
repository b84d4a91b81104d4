//! A benchmark as a table for people.

use std::io::{self, Write};

use crate::bench::gate::Comparison;
use crate::bench::statistics::{Ratio, spread};
use crate::bench::{Measurement, Report};
use crate::cli::render::{plural, printable};

/// Three significant digits, with the largest of `units` that fits. Each is 1000 times the one before.
fn scaled(value: f64, units: &[&str]) -> String {
    let step = (value.log10() / 3.0)
        .floor()
        .clamp(0.0, units.len() as f64 - 1.0);
    let value = value / 1000f64.powf(step);
    format!(
        "{value:.*} {}",
        (2.0 - value.log10().floor()).clamp(0.0, 2.0) as usize,
        units[step as usize]
    )
}

pub fn time(seconds: f64) -> String {
    scaled(seconds * 1e9, &["ns", "µs", "ms", "s"])
}

fn throughput(result: &Measurement) -> String {
    let units = if result.bytes.is_some() {
        ["B/s", "kB/s", "MB/s", "GB/s"]
    } else {
        ["squares/s", "k squares/s", "M squares/s", "G squares/s"]
    };
    scaled(result.throughput(), &units)
}

fn percent(fraction: Option<f64>) -> String {
    fraction.map_or(String::new(), |fraction| {
        format!("{:.0}%", 100.0 * fraction)
    })
}

/// A change in time, with its interval.
pub fn change(ratio: Ratio) -> String {
    let signed = |ratio: f64| format!("{:+.1}%", 100.0 * (ratio - 1.0));
    let interval = ratio
        .interval
        .map_or("too few samples".to_owned(), |(low, high)| {
            format!("{} to {}", signed(low), signed(high))
        });
    format!("{} ({interval})", signed(ratio.estimate))
}

pub fn describe(report: &Report) -> String {
    let machine = &report.machine;
    let affinity = machine
        .affinity
        .as_ref()
        .map_or(String::new(), |cpus| format!(" (CPUs {cpus})"));
    let nodes = machine.numa_nodes.map_or(String::new(), |count| {
        format!(", {}", plural(count as u64, "NUMA node"))
    });
    printable(&format!(
        "loshu {} on {}, {}, {}{affinity}{nodes}",
        report.loshu_version,
        machine.cpu,
        machine.simd,
        plural(machine.threads as u64, "thread")
    ))
}

/// The first column is aligned left and the rest right. A column with only a heading is left out.
pub fn write_rows<const COLUMNS: usize>(
    out: &mut impl Write,
    headings: [&str; COLUMNS],
    rows: &[[String; COLUMNS]],
) -> io::Result<()> {
    let widest = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .filter(|&width| width > 0)
    };
    let widths: Vec<_> = (0..COLUMNS)
        .filter_map(|column| {
            Some((
                column,
                widest(column)?.max(headings[column].chars().count()),
            ))
        })
        .collect();
    for row in [&headings.map(str::to_owned)].into_iter().chain(rows) {
        let cell = |&(column, width): &(usize, usize)| {
            if column == 0 {
                format!("{:width$}", row[0])
            } else {
                format!("  {:>width$}", row[column])
            }
        };
        writeln!(
            out,
            "{}",
            widths.iter().map(cell).collect::<String>().trim_end()
        )?;
    }
    Ok(())
}

pub fn write_report(
    out: &mut impl Write,
    report: &Report,
    comparisons: &[Comparison],
) -> io::Result<()> {
    let row = |result: &Measurement| {
        let (speed_up, comparison) = (report.speed_up(result), Comparison::of(comparisons, result));
        [
            result.workload.clone(),
            result.threads.to_string(),
            time(result.median()),
            format!("±{:.1}%", 100.0 * spread(&result.seconds) / result.median()),
            throughput(result),
            format!("{speed_up:.2}"),
            percent(Some(speed_up / result.threads as f64)),
            percent(result.cpus_used),
            percent(result.share_of_read_bandwidth()),
            comparison.map_or(String::new(), |comparison| change(comparison.ratio)),
            comparison.map_or(String::new(), |comparison| comparison.verdict.to_string()),
        ]
    };
    writeln!(out, "{}\n", describe(report))?;
    let headings = [
        "workload",
        "threads",
        "time",
        "spread",
        "throughput",
        "speed-up",
        "efficiency",
        "CPU",
        "of read bandwidth",
        "change in time",
        "verdict",
    ];
    write_rows(
        out,
        headings,
        &report.results.iter().map(row).collect::<Vec<_>>(),
    )?;
    writeln!(
        out,
        "\nTimes are medians for one unit of work. Every answer was verified."
    )
}
