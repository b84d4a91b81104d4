//! The one place that decides whether a cell is missing.
//!
//! A cell is missing if it is empty, NaN, a usual word such as `NA`, or equal to a *marker*: a word or
//! a number that the caller or the file's header names.

use std::fmt;
use std::str::FromStr;

use super::dtype::Dtype;
use super::error::GridError;
use super::spelling::{self, BadCell, Flaw, unquote};

/// These are missing in any case of letters. C's printf may give NaN a sign.
const USUAL_WORDS: [&str; 10] = [
    "", "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "+NaN", "None", "null",
];

/// Words and numbers that stand for a missing cell.
///
/// A number is compared in the cells' own type, as NumPy and GDAL do. Among `float32` cells,
/// -99999999 stands for the -100000000 that it rounds to.
///
/// ```
/// use loshu::grid::NoData;
/// use loshu::{Engine, Input, ReadOptions, Scan};
///
/// let nodata = NoData::from(-9999).and("?".parse()?);
/// let options = ReadOptions { nodata: Some(nodata), ..ReadOptions::default() };
/// let input = Input::bytes(b"?,7,2\n5,-9999,3\n").with(options);
/// assert_eq!(Scan::new(&Engine::new()).count(input)?.missing, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoData(Vec<Marker>);

#[derive(Clone, Debug, PartialEq)]
enum Marker {
    Word(String),
    Number(Number),
}

/// A marker's value, or that of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    /// The exact value, if it is known to be an integer.
    pub integer: Option<i128>,
    pub float: f64,
}

impl NoData {
    /// These markers, and those of `more`.
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// One marker, as a file's header or a user spells it.
    pub(super) fn spelt(text: &[u8]) -> Self {
        let text = unquote(text);
        let word = || Marker::Word(String::from_utf8_lossy(text).into_owned());
        Self(vec![Number::parse(text).map_or_else(word, Marker::Number)])
    }

    /// The markers, with each number as a cell of this type would hold it.
    pub(super) fn rounded_to(&self, dtype: Dtype) -> Self {
        let round = |marker: &Marker| match *marker {
            Marker::Number(number) => Marker::Number(number.rounded_to(dtype)),
            Marker::Word(_) => marker.clone(),
        };
        Self(self.0.iter().map(round).collect())
    }

    /// Reads a field: an integer, or `None` if it is missing.
    ///
    /// An integer is returned even if it is a marker. Those are [`Self::integers`], which a decoder
    /// blanks out for many cells at once.
    pub(super) fn read(&self, field: &[u8], dot_groups: bool) -> Result<Option<i64>, Flaw> {
        match spelling::parse(field, dot_groups) {
            Ok(value) => Ok(Some(value)),
            Err(_) if self.covers_text(unquote(field)) => Ok(None),
            Err(flaw) => Err(flaw),
        }
    }

    /// The markers that a decoded cell can equal.
    pub(super) fn integers(&self) -> impl Iterator<Item = i64> {
        self.numbers().filter_map(Number::as_cell)
    }

    /// Whether a binary cell that is no 64-bit integer is missing.
    pub(super) fn covers_number(&self, cell: Number) -> bool {
        let is_same = |marker: Number| match marker.integer.zip(cell.integer) {
            Some((marker, cell)) => marker == cell,
            None => marker.float == cell.float,
        };
        cell.float.is_nan() || self.numbers().any(is_same)
    }

    /// The marker that a quick conversion of float cells looks for besides NaN, or else NaN. It is no
    /// 32-bit integer, as those are blanked out later. Any further marker needs the slow conversion.
    pub(super) fn quick_float(&self) -> f64 {
        let mut floats = self.numbers().map(|marker| marker.float);
        floats
            .find(|&float| f64::from(float as i32) != float)
            .unwrap_or(f64::NAN)
    }

    /// Whether text that is no 64-bit integer is missing.
    pub(super) fn covers_text(&self, text: &[u8]) -> bool {
        let is_usual = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
        let is_marker = |marker: &Marker| match marker {
            Marker::Word(word) => word.as_bytes() == text,
            Marker::Number(marker) => {
                marker.as_cell().is_none()
                    && Number::parse(text).is_some_and(|cell| marker.is_printed_as(cell))
            }
        };
        USUAL_WORDS.into_iter().any(is_usual) || self.0.iter().any(is_marker)
    }

    fn numbers(&self) -> impl Iterator<Item = Number> {
        self.0.iter().filter_map(|marker| match *marker {
            Marker::Number(number) => Some(number),
            Marker::Word(_) => None,
        })
    }
}

impl Number {
    fn parse(text: &[u8]) -> Option<Self> {
        let cell = spelling::parse(text, false).ok().map(i128::from);
        let text = str::from_utf8(text).ok()?;
        let integer = cell.or_else(|| text.parse().ok());
        let float = match integer {
            Some(integer) => integer as f64,
            None => text.parse().ok().filter(|float: &f64| !float.is_nan())?,
        };
        Some(Self { integer, float })
    }

    fn as_cell(self) -> Option<i64> {
        self.integer?.try_into().ok()
    }

    fn rounded_to(self, dtype: Dtype) -> Self {
        let rounded = dtype.round(self.float);
        let float = rounded.unwrap_or(self.float);
        let whole =
            (float.fract() == 0.0 && float.abs() < i128::MAX as f64).then_some(float as i128);
        let integer = self.integer.filter(|_| rounded.is_none()).or(whole);
        Self { integer, float }
    }

    /// Writers print a 32-bit marker to different lengths: `-3.4028235e38` in one place, and
    /// `-3.4028234663852886e+38` in another.
    fn is_printed_as(self, cell: Self) -> bool {
        if let Some((marker, cell)) = self.integer.zip(cell.integer) {
            return marker == cell;
        }
        let single = self.float as f32;
        self.float == cell.float || (single.is_normal() && single == cell.float as f32)
    }
}

impl From<i64> for NoData {
    fn from(value: i64) -> Self {
        Self(vec![Marker::Number(Number {
            integer: Some(value.into()),
            float: value as f64,
        })])
    }
}

impl FromStr for NoData {
    type Err = GridError;

    /// One marker: a number if it reads as one, and otherwise a word.
    fn from_str(text: &str) -> Result<Self, GridError> {
        Ok(Self::spelt(text.as_bytes()))
    }
}

impl fmt::Display for NoData {
    /// The markers, with spaces between.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |marker: &Marker| match marker {
            Marker::Word(word) => word.clone(),
            Marker::Number(number) => match number.integer {
                Some(integer) => integer.to_string(),
                None => format!("{:e}", number.float),
            },
        };
        f.write_str(&self.0.iter().map(spell).collect::<Vec<_>>().join(" "))
    }
}

/// Reads one cell as a grid spells it: an integer, or `None` for a missing one.
pub(crate) fn parse_cell(text: &str) -> Result<Option<i64>, BadCell> {
    let cell = NoData::default().read(text.as_bytes(), false);
    cell.map_err(|flaw| BadCell::new(text.as_bytes(), flaw))
}
