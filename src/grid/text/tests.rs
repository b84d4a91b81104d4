//! Holds the vector reader against the strict one.

use fearless_simd::Level;
use proptest::prelude::*;

use super::{Dialect, Rows, Separator, State, TextReader};
use crate::grid::CellBuffer;
use crate::random::Random;
use crate::testing::{config, engines};

/// The cells and their flags, or the fault.
fn read(
    dialect: &Dialect,
    width: usize,
    text: &[u8],
    level: Option<Level>,
) -> Result<[Vec<i64>; 2], String> {
    let (mut buffer, mut cells) = (CellBuffer::default(), [Vec::new(), Vec::new()]);
    let mut reader = TextReader::new(dialect, width, &[], State::default());
    reader
        .read(level, (text, true), usize::MAX, &mut buffer)
        .map_err(|fault| format!("{fault:?}"))?;
    buffer.grid(1).copy_into(&mut cells[0]);
    buffer
        .grid(1)
        .missing()
        .inspect(|flags| flags.copy_into(&mut cells[1]));
    Ok(cells)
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
        6 => random.below(100).to_string(),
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

fn sample(random: &mut Random) -> (Dialect, usize, Vec<u8>) {
    let (separator, joint) = random.pick(&[
        (Some(b','), ","),
        (Some(b','), ","),
        (Some(b','), " , "),
        (Some(b','), ", "),
        (Some(b';'), ";"),
        (Some(b'\t'), "\t"),
        (None, " "),
        (None, " \t "),
    ]);
    let brackets = Rows::Brackets {
        open: b'[',
        close: b']',
        nested: false,
    };
    let rows = if matches!(separator, Some(b',') | None) {
        random.pick(&[Rows::Lines, Rows::Lines, brackets])
    } else {
        Rows::Lines
    };
    let mut dialect = Dialect::new(separator.map_or(Separator::Blanks, Separator::Byte), rows);
    if random.one_in(6) {
        dialect = dialect.flattened();
    } else if rows == Rows::Lines {
        (dialect.labels, dialect.trailing_separator) =
            (random.pick(&[0, 0, 0, 1, 1, 2]), random.one_in(5));
    }
    let (width, style, gaps, quote) = (
        random.pick(&[1, 3, 8, 40, 400]),
        random.below(10),
        random.one_in(4),
        random.pick(&["", "", "\"", "r"]),
    );
    let (start, end) = if rows == brackets {
        ("[", random.pick(&["], ", "]\n", ",],"]))
    } else {
        ("", random.pick(&["\n", "\n", "\r\n", " \n\n"]))
    };
    let mut text = String::new();
    for row in 0..3 + 600 / width {
        let labels = (0..dialect.labels).map(|_| format!("{quote}{row}{quote}"));
        let cells = (0..width).map(|_| {
            if gaps && separator.is_some() && random.one_in(9) {
                String::new()
            } else {
                cell(random, style)
            }
        });
        let trailing = if dialect.has_row_per_line() && dialect.trailing_separator {
            joint
        } else {
            ""
        };
        text += &format!(
            "{start}{}{trailing}{end}",
            labels.chain(cells).collect::<Vec<_>>().join(joint)
        );
    }
    let mut text = text.into_bytes();
    for _ in 0..random.pick(&[0, 0, 1, 1, 2]) {
        let at = random.below(text.len());
        let damage = random.pick(&[
            "", "0", "9", "000", "256", ",", ";", "\t", " ", "\n", "\r", ".", ".000", ",000", "-",
            "e", "\"", "#", " # ", "N", "]", "[", "\x0c", "/", ":",
        ]);
        text.splice(at..at + random.below(2), damage.bytes());
    }
    (dialect, width, text)
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn the_vector_reader_agrees_with_the_strict_one(seed: u64) {
        let (dialect, width, text) = sample(&mut Random::new(seed));
        let wanted = read(&dialect, width, &text, None);
        for engine in engines() {
            let got = read(&dialect, width, &text, Some(engine.level()));
            prop_assert!(got == wanted, "{dialect:?} {:?} {:?}\n{}", got.err(), wanted.err(), text.escape_ascii());
        }
    }
}
