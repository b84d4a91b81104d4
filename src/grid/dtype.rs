//! The type of a binary cell, in NumPy's spelling.

use std::fmt;
use std::str::FromStr;

use super::cells::Kind;
use super::error::{GridError, Invalid};
use super::spelling::excerpt;

/// The type of a binary cell.
///
/// ```
/// let dtype: loshu::Dtype = ">i4".parse()?;
/// assert_eq!(dtype.to_string(), ">i4");
/// assert_eq!("uint8".parse::<loshu::Dtype>()?.to_string(), "|u1");
/// # Ok::<(), loshu::GridError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    /// `u`, `i` or `f`.
    pub(super) family: char,
    pub(super) size: usize,
    pub(super) big_endian: bool,
}

const BIG_ENDIAN_MACHINE: bool = cfg!(target_endian = "big");

impl Dtype {
    pub(super) const FLOAT32: Self = Self::native('f', 4);

    /// A type in the machine's byte order.
    pub(super) const fn native(family: char, size: usize) -> Self {
        let big_endian = size > 1 && BIG_ENDIAN_MACHINE;
        Self {
            family,
            size,
            big_endian,
        }
    }

    /// The type that holds these cells bit for bit, apart from the byte order.
    pub(super) fn kind(self) -> Option<Kind> {
        Some(match (self.family, self.size) {
            ('u', 1) => Kind::U8,
            ('i', 1) => Kind::I8,
            ('u', 2) => Kind::U16,
            ('i', 2) => Kind::I16,
            ('u', 4) => Kind::U32,
            ('i', 4) => Kind::I32,
            ('i', 8) => Kind::I64,
            _ => return None,
        })
    }

    /// The nearest value that this type holds, if it is a float type that `f64` covers.
    pub(super) fn round(self, value: f64) -> Option<f64> {
        match (self.family, self.size) {
            ('f', 2) => Some(half::f16::from_f64(value).into()),
            ('f', 4) => Some((value as f32).into()),
            ('f', 8) => Some(value),
            _ => None,
        }
    }

    pub(super) fn is_swapped(self) -> bool {
        self.size > 1 && self.big_endian != BIG_ENDIAN_MACHINE
    }
}

impl FromStr for Dtype {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let name = text.strip_prefix(['<', '>', '|', '=']).unwrap_or(text);
        let (family, size) = name.split_at(
            name.find(|c: char| c.is_ascii_digit())
                .unwrap_or(name.len()),
        );
        let size = size.parse::<usize>().unwrap_or(0);
        let (family, size) = match (family, size) {
            ("b", 1) | ("bool", 0) => ('u', 1),
            ("u" | "i", 1 | 2 | 4 | 8) | ("f", 2 | 4 | 8 | 16) => {
                (family.as_bytes()[0].into(), size)
            }
            ("uint" | "int", 8 | 16 | 32 | 64) | ("float", 16 | 32 | 64 | 128) => {
                (family.as_bytes()[0].into(), size / 8)
            }
            _ => return Err(Invalid::UnknownDtype(excerpt(text.as_bytes())).into()),
        };
        let big_endian =
            size > 1 && (text.starts_with('>') || (!text.starts_with('<') && BIG_ENDIAN_MACHINE));
        Ok(Self {
            family,
            size,
            big_endian,
        })
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = match (self.size, self.big_endian) {
            (1, _) => '|',
            (_, true) => '>',
            (_, false) => '<',
        };
        write!(f, "{order}{}{}", self.family, self.size)
    }
}
