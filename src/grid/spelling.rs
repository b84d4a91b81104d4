//! Reads one field as an integer, exactly: floats never pass through `f64`.

/// The most bytes of the input that a message shows.
const EXCERPT_BYTES: usize = 40;

/// Words that people use for a missing cell, but that no common writer defines.
const MARKER_WORDS: [&str; 9] = [
    "\\N",
    "missing",
    "nodata",
    "no data",
    "n.a.",
    "n.d.",
    "nil",
    "NaT",
    "undefined",
];

/// A field that is not a cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {flaw}", quoted(text))]
#[non_exhaustive]
pub struct BadCell {
    /// The field, or its start and `…` if it is long.
    pub text: String,
    /// What is wrong with it.
    pub flaw: Flaw,
}

/// Why a field is not a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// It is no number at all.
    #[error("is not an integer")]
    Text,
    /// It is a sign such as `-` or `?`.
    #[error("is not an integer, and may stand for a missing cell or for 0")]
    Marker,
    /// As in `4.5`.
    #[error("is not a whole number, and cells are integers")]
    Fraction,
    /// As in `1e19`.
    #[error("is outside the range of 64-bit integers")]
    OutOfRange,
    /// As in `1,000`.
    #[error("has a mark that may group thousands; save the numbers without grouping or decimals")]
    Grouped,
    /// It is several numbers with U+00A0 between them, as in text copied from a web page.
    #[error("has no-break spaces between its numbers; replace them with plain ones")]
    NoBreakSpace,
    /// As in `#DIV/0!`.
    #[error("is a spreadsheet error; fix the cell, or leave it empty")]
    SpreadsheetError,
    /// As in `...`.
    #[error("means that cells were left out; save the whole array, as numpy.save does")]
    Elision,
    /// It is a binary float of 16 bytes from another kind of processor.
    #[error("is a long double that is not in x86 format; save the array as int64")]
    LongDouble,
}

impl BadCell {
    pub(super) fn new(field: &[u8], flaw: Flaw) -> Self {
        let text = excerpt(field);
        Self { text, flaw }
    }
}

/// Input text, shortened for an error to keep.
pub(super) fn excerpt(text: &[u8]) -> String {
    match text.split_at_checked(EXCERPT_BYTES) {
        Some((start, [_, ..])) => format!("{}…", String::from_utf8_lossy(start)),
        _ => String::from_utf8_lossy(text).into_owned(),
    }
}

/// An excerpt as a message shows it: in backticks, with invisible characters escaped.
pub(super) fn quoted(excerpt: &str) -> String {
    let show = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    format!("`{}`", excerpt.chars().map(show).collect::<String>())
}

/// Reads a field. `dot_groups` says that a dot may group thousands, as it does among semicolons.
pub(super) fn parse(field: &[u8], dot_groups: bool) -> Result<i64, Flaw> {
    let text = unquote(field);
    let (negative, unsigned) = match text {
        // The second is U+2212, the typeset minus.
        [b'-', rest @ ..] | [0xe2, 0x88, 0x92, rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    };
    if let [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..] = unsigned {
        let magnitude = i128::from(magnitude(unsigned, dot_groups)?);
        let value = if negative { -magnitude } else { magnitude };
        return value.try_into().map_err(|_| Flaw::OutOfRange);
    }
    let is = |word: &str| unsigned.eq_ignore_ascii_case(word.as_bytes());
    Err(match text {
        _ if is("inf") || is("infinity") => Flaw::OutOfRange,
        b"..." | [0xe2, 0x80, 0xa6] => Flaw::Elision,
        _ if is_spreadsheet_error(text) => Flaw::SpreadsheetError,
        _ if has_no_letter_or_digit(text) || MARKER_WORDS.into_iter().any(is) => Flaw::Marker,
        _ => Flaw::Text,
    })
}

fn has_no_letter_or_digit(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| !text.contains(char::is_alphanumeric))
}

/// A field without its padding, and without its quotes or the `np.int64(…)` that NumPy 2 prints.
pub(super) fn unquote(field: &[u8]) -> &[u8] {
    match trim(field) {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => trim(inner),
        text @ [b'n', b'p', b'.', call @ .., b')'] => {
            let name = call.iter().take_while(|byte| byte.is_ascii_alphanumeric());
            call[name.count()..].strip_prefix(b"(").unwrap_or(text)
        }
        text => text,
    }
}

/// Trims ASCII spaces and no-break spaces.
fn trim(mut text: &[u8]) -> &[u8] {
    loop {
        match text.trim_ascii() {
            [0xc2, 0xa0, rest @ ..] | [rest @ .., 0xc2, 0xa0] => text = rest,
            trimmed => return trimmed,
        }
    }
}

/// `#DIV/0!`, `#NAME?`, `####` and their kin, in any language.
pub(super) fn is_spreadsheet_error(text: &[u8]) -> bool {
    match text {
        b"#NV" | b"#N/D" | b"#N/B" | b"#GETTING_DATA" => true,
        [b'#', name @ .., b'!' | b'?'] => {
            name.len() > 1 && name.iter().all(|c| !c.is_ascii_lowercase() && *c != b' ')
        }
        _ => text.len() > 2 && text.iter().all(|&c| c == b'#'),
    }
}

pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(
        text.iter()
            .position(|c| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    )
}

fn magnitude(text: &[u8], dot_groups: bool) -> Result<u64, Flaw> {
    let (whole, rest) = split_digits(text);
    let (mark, (fraction, rest)) = match rest {
        [mark @ (b'.' | b','), rest @ ..] => (Some(*mark), split_digits(rest)),
        _ => (None, (&[][..], rest)),
    };
    let exponent = match rest {
        [] if mark == Some(b',') && fraction.is_empty() => return Err(Flaw::Text),
        [] if fraction.len() == 3
            && (mark == Some(b',') || dot_groups)
            && matches!(whole, [b'1'..=b'9', ..] if whole.len() <= 3) =>
        {
            return Err(Flaw::Grouped);
        }
        [] => 0,
        [b'e' | b'E', exponent @ ..] => parse_exponent(exponent).ok_or(Flaw::Text)?,
        _ if is_grouped(text) => return Err(Flaw::Grouped),
        [0xc2, 0xa0, ..] if !rest.iter().any(u8::is_ascii_alphabetic) => {
            return Err(Flaw::NoBreakSpace);
        }
        _ => return Err(Flaw::Text),
    };
    let point = whole.len() as i64 + exponent;
    let mut value = Some(0u64);
    for (place, &digit) in whole.iter().chain(fraction).enumerate() {
        if (place as i64) < point {
            value =
                value.and_then(|value| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
        } else if digit != b'0' {
            return Err(Flaw::Fraction);
        }
    }
    let zeros = (point - (whole.len() + fraction.len()) as i64).clamp(0, 20);
    value
        .and_then(|value| (0..zeros).try_fold(value, |value, _| value.checked_mul(10)))
        .ok_or(Flaw::OutOfRange)
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (digits, rest) = split_digits(
        text.strip_prefix(b"+")
            .or(text.strip_prefix(b"-"))
            .unwrap_or(text),
    );
    let size = digits.iter().fold(0, |size: i64, digit| {
        (size * 10 + i64::from(digit - b'0')).min(1 << 40)
    });
    (rest.is_empty() && !digits.is_empty()).then_some(if text.starts_with(b"-") {
        -size
    } else {
        size
    })
}

/// `1,000,000`, `1.000,0`, `1 000` or `1'000`: up to three digits, a mark, then exactly three.
fn is_grouped(text: &[u8]) -> bool {
    let (first, rest) = split_digits(text);
    let ([b'.' | b',' | b' ' | b'\'' | b'_', rest @ ..]
    | [0xc2, 0xa0, rest @ ..]
    | [0xe2, 0x80, 0xaf, rest @ ..]) = rest
    else {
        return false;
    };
    first.len() <= 3 && split_digits(rest).0.len() == 3 && !rest.iter().any(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_integers() {
        for text in [
            "4",
            "+4",
            " 4 ",
            "\"4\"",
            "004",
            "4.",
            "4.0",
            "4,0",
            "4.000",
            "4e0",
            "0.4e1",
            ".4E+01",
            "400e-2",
            "np.int64(4)",
            "np.float32(4.0)",
        ] {
            assert_eq!(parse(text.as_bytes(), false), Ok(4), "{text}");
        }
        for (text, value) in [
            ("1e+05", 100_000),
            ("\u{2212}7\u{a0}", -7),
            ("-9223372036854775808", i64::MIN),
            ("9.223372036854775807e+18", i64::MAX),
            ("9007199254740993.0", (1 << 53) + 1),
            ("0e999999999999999999999", 0),
            ("0,000", 0),
        ] {
            assert_eq!(parse(text.as_bytes(), true), Ok(value), "{text}");
        }
    }

    #[test]
    fn flaws() {
        let cases = [
            (
                Flaw::Text,
                &[
                    "l", "4x", "é", "np.(4", "--4", "\"2\"3", "4,", "1e", "1e+", "0x10", "4 3",
                    "-NA",
                ][..],
            ),
            (
                Flaw::Fraction,
                &["7.5", "1e-1", "4.000000000000000001", "4,5"],
            ),
            (
                Flaw::OutOfRange,
                &[
                    "9223372036854775808",
                    "-9223372036854775809",
                    "1e19",
                    "1e400",
                    "-inf",
                ],
            ),
            (
                Flaw::Grouped,
                &[
                    "1,000",
                    "1.000",
                    "12.500",
                    "1,000,000",
                    "1 000",
                    "1'000",
                    "1,000.0",
                ],
            ),
            (
                Flaw::SpreadsheetError,
                &["#DIV/0!", "#NAME?", "#WERT!", "#####"],
            ),
            (Flaw::Elision, &["..."]),
            (
                Flaw::Marker,
                &["-", "*", ".", "?", "\\N", "--", "—", "Missing"],
            ),
            (Flaw::NoBreakSpace, &["4\u{a0}9\u{a0}2"]),
        ];
        for (flaw, texts) in cases {
            texts
                .iter()
                .for_each(|text| assert_eq!(parse(text.as_bytes(), true), Err(flaw), "{text}"));
        }
    }
}
