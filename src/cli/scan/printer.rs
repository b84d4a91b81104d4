//! Prints a scan's results, whether they come from the scan itself or from its shards.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use loshu::grid::Detected;
use loshu::scan::{Match, Position, Summary};
use serde::{Deserialize, Serialize};

use crate::cli::options::Format;
use crate::cli::output::Output;
use crate::cli::render::{
    JsonRows, aligned_rows, csv_record, inert, integer, json_line, plural, printable,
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

pub struct Printer {
    out: Output,
    format: Format,
    question: Question,
    orders: RangeInclusive<usize>,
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
        orders: RangeInclusive<usize>,
        inputs: usize,
    ) -> Self {
        let several = inputs > 1;
        Self {
            out,
            format,
            question,
            orders,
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
    fn start_record(&mut self) -> io::Result<()> {
        let lead = match (
            std::mem::replace(&mut self.started, true),
            self.format,
            self.question,
        ) {
            (false, Format::Csv, Question::Count) => "file,rows,columns,missing,count,error\n",
            (false, Format::Csv, Question::Largest) => {
                "file,rows,columns,missing,largest,row,column,error\n"
            }
            (false, Format::Csv, Question::List) => "file,row,column,order,sum\n",
            (true, Format::Text, Question::List) => "\n",
            _ => return Ok(()),
        };
        self.out.write_all(lead.as_bytes())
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
        let Summary {
            rows,
            columns,
            missing,
            largest,
            ..
        } = *summary;
        let answer = match self.question {
            Question::List => {
                self.describe(summary);
                return Ok(());
            }
            Question::Count => summary.count(),
            Question::Largest => largest.map_or(0, |largest| largest.order as u64),
        };
        let is_largest = self.question == Question::Largest;
        self.total = if is_largest {
            self.total.max(answer.into())
        } else {
            self.total + u128::from(answer)
        };
        self.start_record()?;
        match self.format {
            Format::Text if self.several => {
                writeln!(self.out, "{answer} {}", printable(&self.name))?
            }
            Format::Text => writeln!(self.out, "{answer}")?,
            Format::Csv => {
                let position = largest.map_or(",,".to_owned(), |largest| {
                    format!("{},{},", largest.row, largest.column)
                });
                self.out.write_all(&self.prefix)?;
                writeln!(
                    self.out,
                    "{rows},{columns},{missing},{answer},{}",
                    if is_largest { &position } else { "" }
                )?;
            }
            Format::Json => {
                let (least, greatest) = (*self.orders.start(), *self.orders.end());
                let last = if greatest - least < REPORTED_ORDERS {
                    greatest
                } else {
                    greatest.min(rows.min(columns) as usize)
                };
                let zeros = (least..=last)
                    .filter(|_| !is_largest)
                    .map(|order| (order, 0));
                let by_order = zeros.chain(summary.by_order.clone()).collect();
                let (file, count, largest, detected) = (
                    &self.name,
                    summary.count(),
                    is_largest.then_some(largest),
                    &summary.detected,
                );
                json_line(
                    &mut self.out,
                    &JsonSummary {
                        file,
                        rows,
                        columns,
                        missing,
                        count,
                        by_order,
                        largest,
                        detected,
                    },
                )?;
            }
        }
        self.flush().map(|()| self.describe(summary))
    }

    /// Says on stderr what the bare number leaves out.
    fn describe(&self, summary: &Summary) {
        let (least, detected) = (*self.orders.start(), &summary.detected);
        let mut remarks = Vec::new();
        if summary.rows.min(summary.columns) < least as u64 {
            remarks.push(format!("too small for order {least}"));
        }
        if self.format == Format::Text {
            let mut counted = |count: u64, noun, verb| {
                remarks.extend((count > 0).then(|| format!("{} {verb}", plural(count, noun))))
            };
            counted(detected.skipped_lines, "line", "skipped above them");
            counted(detected.label_columns as u64, "column", "of labels dropped");
            counted(summary.missing, "cell", "missing");
            if let (Question::Largest, Some(Position { row, column, .. })) =
                (self.question, summary.largest)
            {
                remarks.push(format!(
                    "the first of that order is at row {row}, column {column}"
                ));
            } else if least < *self.orders.end() {
                remarks.extend(
                    summary
                        .by_order
                        .iter()
                        .map(|(order, count)| format!("{count} of order {order}")),
                );
            }
        }
        if !remarks.is_empty() {
            let shape = format!(
                "{} × {} cells (rows × columns)",
                summary.rows, summary.columns
            );
            note(format_args!(
                "{}: {shape}; {}",
                printable(&self.name),
                remarks.join("; ")
            ));
        }
    }

    pub fn print_error(&mut self, error: &str) -> io::Result<()> {
        self.failed = true;
        self.flush()?;
        note(format_args!("{}: {error}", printable(&self.name)));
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
                let gaps = [""; 6]
                    .into_iter()
                    .take(if self.question == Question::Count {
                        4
                    } else {
                        6
                    });
                csv_record(
                    &mut self.out,
                    [&*inert(&self.name)]
                        .into_iter()
                        .chain(gaps)
                        .chain([&*inert(error)]),
                )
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
