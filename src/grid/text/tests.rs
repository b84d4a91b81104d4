//! Holds the vector reader against the strict one.

use fearless_simd::{Level, dispatch};

use super::mask::{self, BLOCK, Mask, WORDS};
use super::{Dialect, Rows, State, TextReader};
use crate::grid::cells::CellBuffer;
use crate::grid::missing::NoData;
use crate::grid::options::Separator;
use crate::random::Random;
use crate::testing::{engines, for_seeds};

const MARKERS: [&str; 7] = [
    "-",
    "*",
    ".",
    "\\N",
    "-3.4028234663852886e+38",
    "-9999",
    "256",
];
/// Around the ends of 64 bits, and 19 or 20 digits long.
const EXTREMES: [&str; 9] = [
    "9223372036854775807",
    "-9223372036854775807",
    "-9223372036854775808",
    "8999999999999999999",
    "00000000000000000007",
    "09223372036854775807",
    "9223372036854775808",
    "-9223372036854775809",
    "18446744073709551621",
];
const STYLES: usize = 24;

#[derive(Debug, Default, PartialEq)]
struct Decoded {
    cells: Vec<Option<i64>>,
    skipped_lines: u64,
}

/// A text, and how to read it.
struct Case {
    dialect: Dialect,
    width: usize,
    text: Vec<u8>,
}

impl Case {
    fn new(random: &mut Random) -> Self {
        let (dialect, joint) = dialect(random);
        let width = random.pick(&[1, 3, 8, 40, 128, 129, 400, 700]);
        let mut text = text(random, &dialect, joint, width).into_bytes();
        for _ in 0..random.pick(&[0, 0, 1, 1, 2]) {
            damage(&mut text, random);
        }
        Self {
            dialect,
            width,
            text,
        }
    }

    fn reader(&self) -> TextReader<'_> {
        TextReader::new(&self.dialect, self.width, State::default())
    }

    /// Reads up to `enough` cells, `step` or so at a time.
    fn read<'a>(
        &'a self,
        reader: &mut TextReader<'a>,
        level: Option<Level>,
        enough: usize,
        step: usize,
    ) -> Result<Decoded, String> {
        let mut buffer = CellBuffer::default();
        while reader.at < self.text.len() && buffer.len() < enough {
            let outcome = reader.read(
                level,
                &self.text,
                true,
                enough.min(buffer.len() + step),
                &mut buffer,
            );
            outcome.map_err(|fault| format!("{fault:?}"))?;
        }
        let mut values = Vec::new();
        let mut flags = Vec::new();
        buffer.rows(1).copy_into(&mut values);
        if let Some(missing) = buffer.rows(1).missing() {
            missing.copy_into(&mut flags);
        }
        flags.resize(values.len(), 0);
        let cell = |(value, flag)| {
            assert!(flag == 0 || (flag, value) == (1, 0));
            (flag == 0).then_some(value)
        };
        Ok(Decoded {
            cells: values.into_iter().zip(flags).map(cell).collect(),
            skipped_lines: if self.dialect.has_row_per_line() {
                reader.skipped_lines
            } else {
                0
            },
        })
    }

    fn read_strictly(&self) -> Result<Decoded, String> {
        self.read(&mut self.reader(), None, usize::MAX, 1 << 20)
    }

    fn assert_same(&self, got: &Result<Decoded, String>, wanted: &Result<Decoded, String>) {
        let faults = [got, wanted].map(|outcome| outcome.as_ref().err());
        assert!(
            got == wanted,
            "{:?} {faults:?}\n{}",
            self.dialect,
            self.text.escape_ascii()
        );
    }
}

fn cell(random: &mut Random, style: usize) -> String {
    let digits = |random: &mut Random, most: u32| {
        random.next() % 10u64.pow(1 + random.below(most as usize) as u32)
    };
    match style {
        0 => random.below(10).to_string(),
        1 => random.below(256).to_string(),
        2 => format!("{}{}", random.pick(&["", "-"]), digits(random, 9)),
        3 => format!(
            "{}{}",
            random.pick(&["", "-", "+", "00"]),
            digits(random, 18)
        ),
        4 => format!("{}{}", random.below(256), random.pick(&[".0", ".", ".00"])),
        8 => format!("{}{}", random.below(256), random.pick(&[".0", ".0", ""])),
        5 => format!(
            "{:.*}e+0{}",
            random.pick(&[3, 6, 8, 9, 12, 16, 18, 23]),
            digits(random, 4) as f64 / 1000.0,
            3 + random.below(6)
        ),
        6 if random.one_in(5) => random.pick(&["NA", "NaN", "null", "#N/A"]).to_owned(),
        9..16 if random.one_in(4) => MARKERS[style - 9].to_owned(),
        6 | 9..14 => random.below(100).to_string(),
        // These differ from the numeric markers, and from each other, only by multiples of 256.
        14..17 => (random.pick(&[-9999, 0, 256])
            + (random.below(3) << random.pick(&[8, 8, 16, 40])) as i64)
            .to_string(),
        17 if random.one_in(200) => random.pick(&EXTREMES).to_owned(),
        17 => (random.next() as i64 >> random.pick(&[0, 0, 3, 9])).to_string(),
        18 => format!("{}{}", random.pick(&["", "-"]), random.below(20)),
        19 => format!(
            "{}{}",
            random.pick(&["", "", "", " ", "   ", "  -"]),
            digits(random, 4)
        ),
        // The style changes after the reader has settled.
        21 if random.one_in(300) => random
            .pick(&["-9999", "256", "0256", "-9999.0", "+256"])
            .to_owned(),
        22 if random.one_in(1500) => random.pick(&["256", "260", "300", "999"]).to_owned(),
        22 => random.below(256).to_string(),
        21 => format!(
            "{}{}",
            random.pick(&["", "", "", "", "+"]),
            random.below(100)
        ),
        20 if random.one_in(500) => {
            let style = random.below(20);
            cell(random, style)
        }
        20 => random.below(100).to_string(),
        7 => {
            let style = random.pick(&[0, 0, 1, 1, 2, 4, 6]);
            format!("\"{}\"", cell(random, style))
        }
        _ => {
            let style = random.below(8);
            cell(random, style)
        }
    }
}

/// A dialect, and what stands between two cells.
fn dialect(random: &mut Random) -> (Dialect, &'static str) {
    let (separator, joint) = random.pick(&[
        (Separator::Comma, ","),
        (Separator::Comma, ","),
        (Separator::Comma, " , "),
        (Separator::Comma, ", "),
        (Separator::Semicolon, ";"),
        (Separator::Tab, "\t"),
        (Separator::Bar, "|"),
        (Separator::Blanks, " "),
        (Separator::Blanks, " \t "),
    ]);
    let brackets = Rows::Brackets {
        open: b'[',
        close: b']',
        nested: false,
    };
    let rows = match separator {
        Separator::Comma | Separator::Blanks => random.pick(&[
            Rows::Lines,
            Rows::Lines,
            Rows::Lines,
            brackets,
            Rows::Literal { close: b']' },
        ]),
        _ => Rows::Lines,
    };
    // A numeric marker may keep the reader to blocks, so most texts have none.
    let markers = MARKERS[..random.pick(&[5, 5, 7])]
        .iter()
        .map(|marker| NoData::spelt(marker.as_bytes()));
    let nodata = markers.reduce(NoData::and).filter(|_| !random.one_in(4));
    let mut dialect = Dialect::new(separator, rows, nodata.unwrap_or_default());
    if random.one_in(6) {
        return (dialect.flattened(), joint);
    }
    if rows == Rows::Lines {
        dialect.labels = random.pick(&[0, 0, 0, 1, 1, 2]);
        dialect.trailing_separator = random.one_in(5);
        dialect.has_rules = separator == Separator::Bar;
        dialect.has_wordy_label = separator == Separator::Blanks && dialect.labels == 1;
        dialect
            .doubtful_labels
            .extend(random.one_in(8).then_some(0));
    }
    (dialect, joint)
}

fn text(random: &mut Random, dialect: &Dialect, joint: &str, width: usize) -> String {
    let style = random.below(STYLES);
    let has_gaps = dialect.separator.byte().is_some() && random.one_in(4);
    let quote = random.pick(&["", "", "\"", "r"]);
    let (start, end) = match dialect.rows {
        Rows::Brackets { .. } => ("[", random.pick(&["], ", "]\n", ",],"])),
        Rows::Literal { .. } => ("", random.pick(&["\n", ";", ";\n"])),
        Rows::Lines if dialect.has_rules && random.one_in(2) => ("", "\n---+---\n"),
        Rows::Lines => (
            "",
            random.pick(&["\n", "\n", "\r\n", " \n\n", "\r\n\r\n", "\r\r"]),
        ),
    };
    let has_trailing = dialect.has_row_per_line() && dialect.trailing_separator;
    let trailing = if has_trailing { joint } else { "" };
    let mut text = String::new();
    for row in 0..3 + random.pick(&[600, 600, 2000]) / width {
        let mut fields = vec![format!("{quote}{row}{quote}"); dialect.labels];
        for _ in 0..width {
            let is_gap = has_gaps && random.one_in(9);
            fields.push(if is_gap {
                String::new()
            } else {
                cell(random, style)
            });
        }
        text += &format!("{start}{}{trailing}{end}", fields.join(joint));
    }
    if let Rows::Literal { close } = dialect.rows {
        text.push(close.into());
    }
    text
}

fn damage(text: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(text.len());
    let damage = random.pick(&[
        "",
        "0",
        "9",
        "000",
        "256",
        ",",
        ";",
        "|",
        "\t",
        " ",
        "\n",
        "\r",
        ".",
        ".000",
        ",000",
        "-",
        "e",
        "\"",
        "#",
        " # ",
        "N",
        "]",
        "[",
        "\x0c",
        "/",
        ":",
        "--",
        "\r\n",
        "\0",
        "0000000000000000",
        ".0.0",
    ]);
    text.splice(at..at + random.below(2), damage.bytes());
}

#[test]
fn the_vector_reader_agrees_with_the_strict_one() {
    for_seeds(3000, |random| {
        let case = Case::new(random);
        let wanted = case.read_strictly();
        for engine in engines() {
            let step = random.pick(&[50, 1 << 20]);
            let got = case.read(&mut case.reader(), Some(engine.level()), usize::MAX, step);
            case.assert_same(&got, &wanted);
        }
    });
}

#[test]
fn the_vector_reader_gives_residues_and_the_way_back_to_each_cell() {
    for_seeds(3000, |random| {
        let case = Case::new(random);
        let exact = case.read_strictly();
        let is_marker = |value: &i64| {
            case.dialect
                .nodata
                .integers()
                .any(|marker| marker == *value)
        };
        let unmarked = |cell: &Option<i64>| cell.filter(|value| !is_marker(value));
        let residue = |cell| unmarked(cell).map(|value| value.rem_euclid(256));
        let wanted = exact.as_ref().map_err(String::clone).map(|exact| Decoded {
            cells: exact.cells.iter().map(residue).collect(),
            skipped_lines: exact.skipped_lines,
        });
        for level in engines().iter().map(|engine| Some(engine.level())) {
            let mut reader = case.reader();
            reader.keep_residues();
            let step = random.pick(&[50, 1 << 20]);
            case.assert_same(&case.read(&mut reader, level, usize::MAX, step), &wanted);

            let (Ok(exact), Some(wrapping)) = (&exact, reader.wrapping) else {
                continue;
            };
            assert!(
                wrapping.has_wrapped
                    || exact
                        .cells
                        .iter()
                        .all(|cell| unmarked(cell) == residue(cell))
            );
            if exact.cells.is_empty() {
                continue;
            }
            let cell = random.below(exact.cells.len());
            let bookmark = wrapping.bookmark_for(cell);
            let mut reader = case.reader();
            reader.seek(bookmark);
            let count = cell + 1 - bookmark.cells;
            let again = case.read(&mut reader, level, count, count).unwrap();
            assert_eq!(again.cells[..count], exact.cells[bookmark.cells..=cell]);
        }
    });
}

#[test]
fn a_bit_skips_a_run_of_any_length() {
    for_seeds(200, |random| {
        let start = random.below(BLOCK - 1);
        let end = start + random.below(BLOCK - start);
        let only = |byte| {
            let mut words = [0; WORDS];
            mask::set(&mut words, byte);
            words
        };
        for engine in engines() {
            dispatch!(engine.level(), simd => {
                let run = Mask::before(simd, end) & !Mask::before(simd, start);
                let first = Mask::new(simd, only(start));
                assert_eq!(run.count(), end - start);
                assert_eq!(first.skip(run).words(), only(end));
                assert_eq!(first.up_to(Mask::new(simd, only(end))).words(), run.words());
            });
        }
    });
}
