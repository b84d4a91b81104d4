//! Two reports side by side.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{bail, ensure};
use serde::Serialize;

use super::Format;
use super::table::{describe, time, write_rows};
use crate::bench::{Measurement, Report};
use crate::cli::render::{csv_record, inert, json_line, printable};

#[derive(Serialize)]
struct Row<'a> {
    workload: &'a str,
    a_threads: Option<usize>,
    a_seconds: Option<f64>,
    b_threads: Option<usize>,
    b_seconds: Option<f64>,
    /// How many times as fast B is. Absent unless both did the same version of the work.
    b_speed: Option<f64>,
}

impl<'a> Row<'a> {
    fn new(workload: &'a str, [a, b]: [Option<&Measurement>; 2]) -> Self {
        let b_speed = a
            .zip(b)
            .filter(|(a, b)| a.version == b.version)
            .map(|(a, b)| a.median() / b.median());
        let (a_threads, a_seconds) = a.map(|a| (a.threads, a.median())).unzip();
        let (b_threads, b_seconds) = b.map(|b| (b.threads, b.median())).unzip();
        Self {
            workload,
            a_threads,
            a_seconds,
            b_threads,
            b_seconds,
            b_speed,
        }
    }

    fn cells(
        &self,
        workload: String,
        seconds: fn(f64) -> String,
        speed: fn(f64) -> String,
    ) -> [String; 6] {
        let threads =
            |threads: Option<usize>| threads.map_or(String::new(), |threads| threads.to_string());
        let [a, b] =
            [self.a_seconds, self.b_seconds].map(|time| time.map_or(String::new(), seconds));
        [
            workload,
            threads(self.a_threads),
            a,
            threads(self.b_threads),
            b,
            self.b_speed.map_or(String::new(), speed),
        ]
    }
}

/// Equal thread counts, and then each machine at its most, if those differ.
fn rows(reports: [&Report; 2]) -> Vec<Row<'_>> {
    let results = || reports.into_iter().flat_map(|report| &report.results);
    let (mut rows, mut seen) = (Vec::new(), BTreeSet::new());
    for workload in results()
        .map(|result| result.workload.as_str())
        .filter(|&workload| seen.insert(workload))
    {
        let counts: BTreeSet<_> = results()
            .filter(|result| result.workload == workload)
            .map(|result| result.threads)
            .collect();
        rows.extend(counts.into_iter().map(|threads| {
            Row::new(
                workload,
                reports.map(|report| report.find(workload, threads)),
            )
        }));
        let most = reports.map(|report| {
            report
                .results
                .iter()
                .filter(|result| result.workload == workload)
                .max_by_key(|result| result.threads)
        });
        if matches!(most, [Some(a), Some(b)] if a.threads != b.threads) {
            rows.push(Row::new(workload, most));
        }
    }
    rows
}

pub(super) fn write(
    out: &mut impl Write,
    format: Format,
    [(a_name, a), (b_name, b)]: [(String, Report); 2],
) -> anyhow::Result<()> {
    let rows = rows([&a, &b]);
    ensure!(
        !rows.is_empty(),
        "there is nothing to compare: the reports have no results"
    );
    match format {
        Format::Text => {
            writeln!(
                out,
                "A: {}: {}\nB: {}: {}\n",
                printable(&a_name),
                describe(&a),
                printable(&b_name),
                describe(&b)
            )?;
            let cells: Vec<_> = rows
                .iter()
                .map(|row| {
                    row.cells(printable(row.workload), time, |speed| {
                        format!("{speed:.2}×")
                    })
                })
                .collect();
            write_rows(
                out,
                [
                    "workload",
                    "A threads",
                    "A time",
                    "B threads",
                    "B time",
                    "B's speed",
                ],
                &cells,
            )?;
            if rows
                .iter()
                .any(|row| row.a_seconds.and(row.b_seconds).is_some() && row.b_speed.is_none())
            {
                writeln!(
                    out,
                    "\nWhere two times have no speed, the workload's versions differ."
                )?;
            }
        }
        Format::Csv => {
            csv_record(
                out,
                [
                    "workload",
                    "a_threads",
                    "a_seconds",
                    "b_threads",
                    "b_seconds",
                    "b_speed",
                ],
            )?;
            let exact = |number: f64| number.to_string();
            rows.iter().try_for_each(|row| {
                csv_record(
                    out,
                    row.cells(inert(row.workload).into_owned(), exact, exact),
                )
            })?;
        }
        Format::Json => rows.iter().try_for_each(|row| json_line(out, row))?,
        Format::Bencher | Format::Github => bail!("--compare writes text, csv or json"),
    }
    Ok(())
}
