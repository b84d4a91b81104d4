//! Prints a scan's results, whether they come from the scan itself or from its shards.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU64;

use loshu::Rules;
use loshu::grid::Detected;
use loshu::scan::{Match, Orders, Position, Summary};
use serde::{Deserialize, Serialize};

use super::remarks;
use crate::cli::options::Format;
use crate::cli::output::Output;
use crate::cli::render::{
    JsonRows, aligned_rows, csv_record, inert, integer, json_line, printable,
};
use crate::cli::{Status, note, options};

/// A range of up to this many orders is reported whole, even where the grid is too small.
const REPORTED_ORDERS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Count,
    Largest,
    List,
}

impl Question {
    fn csv_header(self) -> &'static [&'static str] {
        match self {
            Self::Count => &["file", "rows", "columns", "missing", "count", "error"],
            Self::Largest => &[
                "file", "rows", "columns", "missing", "largest", "row", "column", "error",
            ],
            Self::List => &["file", "row", "column", "order", "sum"],
        }
    }
}

pub struct Printer {
    out: Output,
    format: Format,
    question: Question,
    orders: Orders,
    rules: Rules,
    several: bool,
    /// The present input's name, and the same ready to start each line of a listing.
    name: String,
    prefix: Vec<u8>,
    started: bool,
    total: u128,
    failed: bool,
}

#[derive(Serialize)]
struct JsonSummary<'a> {
    file: &'a str,
    rows: u64,
    columns: u64,
    missing: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_inside: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_below: Option<NonZeroU64>,
    count: u64,
    by_order: BTreeMap<usize, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    largest: Option<Option<Position>>,
    detected: &'a Detected,
}

#[derive(Serialize)]
struct JsonMatch<'a> {
    file: &'a str,
    row: u64,
    column: u64,
    order: usize,
    sum: i128,
    cells: Option<JsonRows<'a>>,
}

#[derive(Serialize)]
struct JsonError<'a> {
    file: &'a str,
    error: &'a str,
}

impl Printer {
    pub fn new(
        out: Output,
        format: Format,
        question: Question,
        orders: Orders,
        rules: Rules,
        inputs: usize,
    ) -> Self {
        let several = inputs > 1;
        Self {
            out,
            format,
            question,
            orders,
            rules,
            several,
            name: String::new(),
            prefix: Vec::new(),
            started: false,
            total: 0,
            failed: false,
        }
    }

    /// The matches listed so far.
    pub fn listed(&self) -> u128 {
        self.total
    }

    pub fn start_input(&mut self, name: &str) -> io::Result<()> {
        name.clone_into(&mut self.name);
        self.prefix.clear();
        if self.format == Format::Csv {
            csv_record(&mut self.prefix, [&*inert(name), ""])?;
            self.prefix.pop();
            return Ok(());
        }
        write!(self.prefix, "{}", printable(name))
    }

    /// Writes what comes before a record: CSV's header waits, so that a lone bad input prints nothing.
    #[inline]
    fn start_record(&mut self) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.started, true);
        match (is_first, self.format, self.question) {
            (true, Format::Csv, question) => csv_record(&mut self.out, question.csv_header()),
            (false, Format::Text, Question::List) => self.out.write_all(b"\n"),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn print_match(&mut self, found: Match<'_>) -> io::Result<()> {
        self.start_record()?;
        self.total += 1;
        let (
            Match {
                position: Position { order, row, column },
                sum,
                square,
            },
            out,
        ) = (found, &mut self.out);
        match self.format {
            // Only the name can need quotes, and the `csv` crate has put it in the prefix.
            Format::Csv => {
                out.write_all(&self.prefix)?;
                for number in [row, column, order as u64] {
                    integer(out, number)?;
                    out.write_all(b",")?;
                }
                match i64::try_from(sum) {
                    Ok(sum) => integer(out, sum)?,
                    Err(_) => integer(out, sum)?,
                }
                out.write_all(b"\n")
            }
            Format::Json => json_line(
                out,
                &JsonMatch {
                    file: &self.name,
                    row,
                    column,
                    order,
                    sum,
                    cells: square.map(JsonRows),
                },
            ),
            // As a comment, so that `loshu check` reads the listing.
            Format::Text => {
                out.write_all(b"# ")?;
                out.write_all(&self.prefix)?;
                writeln!(
                    out,
                    ": row {row}, column {column}, order {order}, sum {sum}"
                )?;
                square.map_or(Ok(()), |square| aligned_rows(out, square))
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn print_summary(&mut self, summary: &Summary) -> io::Result<()> {
        let largest = summary.largest.map_or(0, |largest| largest.order as u64);
        match self.question {
            Question::List => {}
            Question::Count => {
                self.total += u128::from(summary.count());
                self.print_answer(summary.count(), summary)?;
            }
            Question::Largest => {
                self.total = self.total.max(largest.into());
                self.print_answer(largest, summary)?;
            }
        }
        self.flush()?;
        self.remark_on(summary);
        Ok(())
    }

    fn print_answer(&mut self, answer: u64, summary: &Summary) -> io::Result<()> {
        self.start_record()?;
        let grid = (
            inert(&self.name),
            summary.rows,
            summary.columns,
            summary.missing,
        );
        match (self.format, self.question) {
            (Format::Text, _) if self.several => {
                writeln!(self.out, "{answer} {}", printable(&self.name))
            }
            (Format::Text, _) => writeln!(self.out, "{answer}"),
            (Format::Csv, Question::Largest) => {
                let row = summary.largest.map(|largest| largest.row);
                let column = summary.largest.map(|largest| largest.column);
                csv_record(&mut self.out, (grid, answer, row, column, ""))
            }
            (Format::Csv, _) => csv_record(&mut self.out, (grid, answer, "")),
            (Format::Json, _) => {
                let is_largest = self.question == Question::Largest;
                let record = JsonSummary {
                    file: &self.name,
                    rows: summary.rows,
                    columns: summary.columns,
                    missing: summary.missing,
                    skipped_inside: NonZeroU64::new(summary.skipped_inside),
                    skipped_below: NonZeroU64::new(summary.skipped_below),
                    count: summary.count(),
                    by_order: self.by_order(summary),
                    largest: is_largest.then_some(summary.largest),
                    detected: &summary.detected,
                };
                json_line(&mut self.out, &record)
            }
        }
    }

    /// The count of each order that was counted, 0 included.
    fn by_order(&self, summary: &Summary) -> BTreeMap<usize, u64> {
        let (least, mut greatest) = self.orders.range().into_inner();
        if greatest - least >= REPORTED_ORDERS {
            greatest = greatest.min(summary.rows.min(summary.columns) as usize);
        }
        let counted = (least..=greatest).take_while(|_| self.question != Question::Largest);
        counted
            .map(|order| (order, 0))
            .chain(summary.by_order.clone())
            .collect()
    }

    /// Says on stderr what the result leaves out.
    fn remark_on(&self, summary: &Summary) {
        let mut remarks = remarks::on_reading(summary, self.orders);
        if self.format == Format::Text {
            remarks.extend(remarks::on_result(
                summary,
                self.orders,
                self.question == Question::Largest,
            ));
        }
        if summary.count() == 0 && io::stderr().is_terminal() {
            remarks.push(remarks::on_nothing(self.orders, self.rules));
        }
        if !remarks.is_empty() {
            let Summary { rows, columns, .. } = summary;
            let remarks = remarks.join("; ");
            note(format_args!(
                "{}: {rows} × {columns} cells (rows × columns); {remarks}",
                self.name
            ));
        }
    }

    pub fn print_error(&mut self, error: &str) -> io::Result<()> {
        self.failed = true;
        self.flush()?;
        note(format_args!("{}: {error}", self.name));
        match self.format {
            Format::Json if self.several => json_line(
                &mut self.out,
                &JsonError {
                    file: &self.name,
                    error,
                },
            ),
            Format::Csv if self.several && self.question != Question::List => {
                self.start_record()?;
                let gaps = vec![""; self.question.csv_header().len() - 2];
                csv_record(&mut self.out, (inert(&self.name), gaps, inert(error)))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(mut self, expected: Option<u128>) -> anyhow::Result<Status> {
        if self.failed && !self.several {
            return Ok(Status::Error);
        }
        if self.format == Format::Csv {
            self.start_record()?;
        } else if self.format == Format::Text
            && self.several
            && !self.failed
            && self.question != Question::List
        {
            writeln!(self.out, "{} total", self.total)?;
        }
        self.out.finish()?;
        Ok(if self.failed {
            Status::Error
        } else {
            options::expect(expected, self.total)
        })
    }
}
