//! Dresses random grids as people save them.

use fastrand::Rng;

pub type Grid = Vec<Vec<Option<i64>>>;

/// Spellings of a missing cell that need no option, and some that do.
const KNOWN_MARKERS: [&str; 5] = ["", "", "NA", "NaN", "#N/A"];
const UNKNOWN_MARKERS: [&str; 7] = ["-", "*", ".", "?", "\\N", "x", "void"];
const TITLES: [&str; 10] = [
    "Lo Shu",
    "Run 7 of the sensor",
    "Sensor dump, March 2026",
    "2026-03-01",
    "Grid [3] (2 of 9)",
    "Größe: 5 x 5",
    "gain=5;offset=2",
    "# 1, 2, 3",
    "=====",
    "",
];
const TOWNS: [&str; 5] = ["Paris", "New York", "Oslo", "Rio de la Plata", "St. Gallen"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Separated(&'static str),
    Aligned,
    Markdown,
    Boxed,
    Psql,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Header {
    None,
    /// `c0`, `c1`, …
    Plain,
    /// `col 0`, `col 1`, …
    Spaced,
    Quoted,
    /// `0`, `1`, …
    Numbers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    None,
    /// `0`, `1`, …
    Index,
    /// `Row 1`, `Row 2`, …
    Spaced,
    /// `r1`, `r2`, …
    Plain,
    Dates,
    Towns,
    QuotedWithComma,
    OneWord,
}

#[derive(Clone, Debug)]
pub struct Outfit {
    pub style: Style,
    pub header: Header,
    pub label: Label,
    /// What the header calls the labels.
    pub corner: &'static str,
    pub marker: &'static str,
    pub titles: Vec<&'static str>,
    pub decimals: &'static str,
    pub trailing_separator: bool,
    pub line_end: &'static str,
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// The sides fall on both sides of each limit of the sample: 6 and 64 rows, and 4 KiB of a line.
pub fn random_grid(random: &mut Rng) -> Grid {
    let (rows, columns) = match random.usize(..100) {
        0 => (random.usize(3..9), random.usize(500..2200)),
        1..8 => (random.usize(3..9), random.usize(46..70)),
        8..16 => (random.usize(20..70), random.usize(3..7)),
        _ => (random.usize(3..9), random.usize(3..9)),
    };
    let (least, greatest) = pick(random, &[(0, 9), (0, 255), (-999, 999), (0, 1 << 40)]);
    let edge = random.usize(..12);
    let gaps = pick(random, &[0.0, 0.0, 0.02, 0.3]);
    let depth = random.usize(1..rows);
    let mut cell = |row: usize, column: usize| {
        let is_on_edge = match edge {
            0 => column == 0 && row < depth,
            1 => column == columns - 1 && row < depth,
            2 => row == 0,
            3 => row == rows - 1,
            4 => row == 0 && column == 0,
            5 => column == 0 && row >= depth,
            6 => column == (row + depth) % columns,
            _ => false,
        };
        (!is_on_edge && random.f64() >= gaps).then(|| random.i64(least..=greatest))
    };
    (0..rows)
        .map(|row| (0..columns).map(|column| cell(row, column)).collect())
        .collect()
}

impl Outfit {
    pub fn random(random: &mut Rng) -> Self {
        let separators = [",", ",", ";", "\t", "\t", "|", " ", ", ", " | "];
        let style = match random.usize(..4) {
            0 => pick(
                random,
                &[Style::Aligned, Style::Markdown, Style::Boxed, Style::Psql],
            ),
            _ => Style::Separated(pick(random, &separators)),
        };
        let headers = [
            Header::Plain,
            Header::Spaced,
            Header::Quoted,
            Header::Numbers,
        ];
        let labels = [
            Label::Index,
            Label::Spaced,
            Label::Plain,
            Label::Dates,
            Label::Towns,
            Label::QuotedWithComma,
            Label::OneWord,
        ];
        let mut outfit = Self {
            style,
            header: if random.bool() && style != Style::Psql {
                Header::None
            } else {
                pick(random, &headers)
            },
            label: if random.bool() {
                Label::None
            } else {
                pick(random, &labels)
            },
            corner: pick(random, &["", "name"]),
            marker: match random.usize(..3) {
                0 => pick(random, &UNKNOWN_MARKERS),
                _ => pick(random, &KNOWN_MARKERS),
            },
            titles: (0..pick(random, &[0, 0, 1, 3]))
                .map(|_| pick(random, &TITLES))
                .collect(),
            decimals: pick(random, &["", "", "", ".0"]),
            trailing_separator: matches!(style, Style::Separated(_)) && random.usize(..10) == 0,
            line_end: pick(random, &["\n", "\n", "\r\n", "\r", "\n\n"]),
        };
        if outfit.has_blanks() && outfit.marker.is_empty() {
            outfit.marker = "NA";
        }
        outfit
    }

    pub fn has_blanks(&self) -> bool {
        matches!(self.style, Style::Aligned | Style::Separated(" "))
    }

    pub fn needs_nodata(&self) -> bool {
        UNKNOWN_MARKERS.contains(&self.marker)
    }

    pub fn dress(&self, grid: &Grid) -> String {
        let header = self.header_fields(grid[0].len());
        let rows = grid
            .iter()
            .enumerate()
            .map(|(index, row)| self.row_fields(index, row));
        let mut lines: Vec<_> = header
            .into_iter()
            .chain(rows)
            .map(|fields| self.join(&fields))
            .collect();
        let columns = grid[0].len() + usize::from(self.label != Label::None);
        let rule = |left: &str, middle: &str, right: &str, stroke: &str| {
            format!(
                "{left}{}{right}",
                vec![stroke.repeat(3); columns].join(middle)
            )
        };
        match self.style {
            Style::Markdown => lines.insert(1, rule("|", "|", "|", "-")),
            Style::Boxed => {
                lines.insert(1, rule("├", "┼", "┤", "─"));
                lines.insert(0, rule("┌", "┬", "┐", "─"));
                lines.push(rule("└", "┴", "┘", "─"));
            }
            Style::Psql => {
                lines.insert(1, rule("", "+", "", "-"));
                lines.push(format!("({} rows)", grid.len()));
            }
            Style::Separated(_) | Style::Aligned => {}
        }
        let lines = self
            .titles
            .iter()
            .copied()
            .chain(lines.iter().map(String::as_str));
        lines.flat_map(|line| [line, self.line_end]).collect()
    }

    fn header_fields(&self, columns: usize) -> Option<Vec<String>> {
        let name = |column| match self.header {
            Header::None => None,
            Header::Plain => Some(format!("c{column}")),
            Header::Spaced => Some(format!("col {column}")),
            Header::Quoted => Some(format!("\"V{column}\"")),
            Header::Numbers => Some(format!("{column}")),
        };
        let corner = (self.label != Label::None).then(|| Some(self.corner.to_owned()));
        corner.into_iter().chain((0..columns).map(name)).collect()
    }

    fn row_fields(&self, index: usize, row: &[Option<i64>]) -> Vec<String> {
        let label = match self.label {
            Label::None => None,
            Label::Index => Some(index.to_string()),
            Label::Spaced => Some(format!("Row {}", index + 1)),
            Label::Plain => Some(format!("r{}", index + 1)),
            Label::Dates => Some(format!("2026-03-{:02}", index % 28 + 1)),
            Label::Towns => Some(TOWNS[index % TOWNS.len()].to_owned()),
            Label::QuotedWithComma => Some(format!("\"Smith, {index}\"")),
            Label::OneWord => Some("north".to_owned()),
        };
        let spell = |cell: &Option<i64>| match cell {
            Some(value) => format!("{value}{}", self.decimals),
            None => self.marker.to_owned(),
        };
        label.into_iter().chain(row.iter().map(spell)).collect()
    }

    fn join(&self, fields: &[String]) -> String {
        match self.style {
            Style::Separated(separator) if self.trailing_separator => {
                fields.join(separator) + separator
            }
            Style::Separated(separator) => fields.join(separator),
            Style::Aligned => fields.iter().map(|field| format!(" {field:>5}")).collect(),
            Style::Markdown => format!("| {} |", fields.join(" | ")),
            Style::Boxed => format!("│ {} │", fields.join(" │ ")),
            Style::Psql => format!(" {}", fields.join(" | ")),
        }
    }
}
