//! Holds the vector reader against the strict one.

use fearless_simd::Level;

use super::{Dialect, Rows, State, TextReader};
use crate::grid::cells::CellBuffer;
use crate::grid::missing::NoData;
use crate::grid::options::Separator;
use crate::random::Random;
use crate::testing::{engines, for_seeds};

const MARKERS: [&str; 5] = ["-", "*", ".", "\\N", "1e30"];

#[derive(Debug, Default, PartialEq)]
struct Decoded {
    cells: Vec<i64>,
    flags: Vec<i64>,
    skipped_lines: u64,
}

fn read(
    dialect: &Dialect,
    width: usize,
    text: &[u8],
    level: Option<Level>,
) -> Result<Decoded, String> {
    let mut buffer = CellBuffer::default();
    let mut reader = TextReader::new(dialect, width, State::default());
    let outcome = reader.read(level, text, true, usize::MAX, &mut buffer);
    outcome.map_err(|fault| format!("{fault:?}"))?;
    let mut decoded = Decoded::default();
    buffer.rows(1).copy_into(&mut decoded.cells);
    if let Some(flags) = buffer.rows(1).missing() {
        flags.copy_into(&mut decoded.flags);
    }
    if dialect.has_row_per_line() {
        decoded.skipped_lines = reader.skipped_lines;
    }
    Ok(decoded)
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
        9..14 if random.one_in(4) => MARKERS[style - 9].to_owned(),
        6 | 9..14 => random.below(100).to_string(),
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
    let markers = MARKERS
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
    let style = random.below(15);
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
    for row in 0..3 + 600 / width {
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
        "", "0", "9", "000", "256", ",", ";", "|", "\t", " ", "\n", "\r", ".", ".000", ",000", "-",
        "e", "\"", "#", " # ", "N", "]", "[", "\x0c", "/", ":",
    ]);
    text.splice(at..at + random.below(2), damage.bytes());
}

#[test]
fn the_vector_reader_agrees_with_the_strict_one() {
    for_seeds(4000, |random| {
        let (dialect, joint) = dialect(random);
        let width = random.pick(&[1, 3, 8, 40, 400]);
        let mut text = text(random, &dialect, joint, width).into_bytes();
        for _ in 0..random.pick(&[0, 0, 1, 1, 2]) {
            damage(&mut text, random);
        }
        let wanted = read(&dialect, width, &text, None);
        for engine in engines() {
            let got = read(&dialect, width, &text, Some(engine.level()));
            let faults = (got.as_ref().err(), wanted.as_ref().err());
            assert!(
                got == wanted,
                "{dialect:?} {faults:?}\n{}",
                text.escape_ascii()
            );
        }
    });
}
