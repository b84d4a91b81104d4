//! What `check` says about one square.

use std::io::{self, Write};

use loshu::square::{Fault, Line};
use loshu::{Class, Rules, Square, Values};
use serde::Serialize;

use crate::cli::options::Format;
use crate::cli::render::{csv_record, inert, integer, json_line, printable};

/// Faults shown for each square in text. CSV and JSON have them all.
const SHOWN_FAULTS: usize = 40;

/// The first is left out where there is one file.
pub const CSV_HEADER: [&str; 9] = [
    "file", "square", "line", "order", "ok", "sum", "values", "classes", "faults",
];

#[derive(Serialize)]
pub struct Verdict<'a> {
    /// Where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    /// From 1.
    square: u64,
    line: u64,
    order: usize,
    pub ok: bool,
    /// What every row and column adds to, if they agree.
    sum: Option<i128>,
    /// The strictest kind of values that the square has.
    values: Values,
    classes: Vec<Class>,
    faults: Vec<String>,
}

impl<'a> Verdict<'a> {
    pub fn new(
        file: Option<&'a str>,
        number: u64,
        line: u64,
        square: Square<'_>,
        rules: Rules,
    ) -> Self {
        let admits = |values: &Values| values.admits(square.cells());
        let values = [Values::Normal, Values::Distinct]
            .into_iter()
            .find(admits)
            .unwrap_or(Values::Any);
        let classes = Rules {
            values: Values::Any,
            sum: None,
            ..rules
        }
        .classes(square);
        let sum = (!classes.is_empty()).then(|| square.sum(Line::Row(0)));
        let is_ok = classes.contains(&rules.class)
            && rules.sum.is_none_or(|wanted| sum == Some(wanted))
            && (values == rules.values || admits(&rules.values));
        let faults = if is_ok {
            Vec::new()
        } else {
            rules.faults(square)
        };
        Self {
            file,
            square: number,
            line,
            order: square.order(),
            ok: faults.is_empty(),
            sum,
            values,
            classes,
            faults: faults.iter().map(Fault::to_string).collect(),
        }
    }

    pub fn write(&self, out: &mut Vec<u8>, format: Format, rules: Rules) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(out, rules),
            Format::Csv => self.write_csv(out),
            Format::Json => json_line(out, self),
        }
    }

    fn write_classes(&self, out: &mut Vec<u8>, separator: &str) {
        for (index, class) in self.classes.iter().enumerate() {
            out.extend(if index > 0 { separator } else { "" }.as_bytes());
            out.extend(<&str>::from(class).as_bytes());
        }
    }

    /// Most squares are ok, so their lines avoid the cost of `write!`.
    fn write_text(&self, out: &mut Vec<u8>, rules: Rules) -> io::Result<()> {
        if let Some(file) = self.file {
            write!(out, "{}: ", printable(file))?;
        }
        for (before, number) in [
            ("square ", self.square),
            (" (line ", self.line),
            ("), order ", self.order as u64),
        ] {
            out.extend(before.as_bytes());
            integer(out, number)?;
        }
        match self.sum {
            Some(sum) if self.ok => {
                out.extend(b": ok: ");
                self.write_classes(out, ", ");
                out.extend(b"; ");
                out.extend(<&str>::from(self.values).as_bytes());
                out.extend(b" values; sum ");
                integer(out, sum)?;
            }
            Some(sum) if self.classes.contains(&rules.class) => {
                write!(out, ": FAILS, though its lines all add to {sum}")?
            }
            Some(_) => {
                write!(out, ": FAILS: not {}, though its sums are ", rules.class)?;
                self.write_classes(out, ", ");
            }
            None => write!(out, ": FAILS: not {}", rules.class)?,
        }
        out.push(b'\n');
        for fault in self.faults.iter().take(SHOWN_FAULTS) {
            writeln!(out, "  {fault}")?;
        }
        match self.faults.len().saturating_sub(SHOWN_FAULTS) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more, which --format json lists"),
        }
    }

    fn write_csv(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let classes: Vec<&str> = self.classes.iter().map(Into::into).collect();
        let faults = self.faults.join("; ");
        let file = self.file.map(inert);
        let place = (file.as_slice(), self.square, self.line, self.order);
        csv_record(
            out,
            (
                place,
                self.ok,
                self.sum,
                self.values,
                classes.join(" "),
                inert(&faults),
            ),
        )
    }
}
