//! The reference conversion: one cell of any type at a time.

use crate::grid::dtype::Dtype;
use crate::grid::missing::{NoData, Number};
use crate::grid::spelling::{BadCell, Flaw};

/// How the cells of a binary file are stored.
#[derive(Clone)]
pub(in crate::grid) struct Encoding {
    pub dtype: Dtype,
    /// Already rounded to the type.
    pub nodata: NoData,
    /// Whether long doubles are known to be in x86 format.
    is_x87: bool,
}

impl Encoding {
    /// `first_cells` need only be given for long doubles.
    pub fn new(dtype: Dtype, nodata: &NoData, first_cells: &[u8]) -> Self {
        let mut cells = first_cells.chunks_exact(dtype.size);
        Self {
            dtype,
            nodata: nodata.rounded_to(dtype),
            is_x87: cells.any(|cell| is_only_x87(bits(dtype, cell))),
        }
    }
}

fn bits(dtype: Dtype, cell: &[u8]) -> u128 {
    let push = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
    if dtype.big_endian {
        cell.iter().fold(0, push)
    } else {
        cell.iter().rfold(0, push)
    }
}

pub(super) fn decode_cell(encoding: &Encoding, cell: &[u8]) -> Result<Option<i64>, BadCell> {
    let Encoding { dtype, nodata, .. } = encoding;
    let bits = bits(*dtype, cell);
    let unused = 128 - 8 * dtype.size as u32;
    let (float, integer) = match (dtype.family, dtype.size) {
        ('u', _) => (bits as f64, Some(bits as i128)),
        ('i', _) => return Ok(Some(((bits << unused) as i128 >> unused) as i64)),
        (_, 2) => unpack_float(bits, 5, 10, true),
        (_, 4) => unpack_float(bits, 8, 23, true),
        (_, 8) => unpack_float(bits, 11, 52, true),
        _ if is_only_x87(bits) || bits == 0 || (encoding.is_x87 && may_be_x87(bits)) => {
            unpack_float(bits, 15, 64, false)
        }
        _ => {
            return Err(BadCell::new(
                format!("{bits:#034x}").as_bytes(),
                Flaw::LongDouble,
            ));
        }
    };
    if let Some(Ok(value)) = integer.map(i64::try_from) {
        return Ok(Some(value));
    }
    if nodata.covers_number(Number { integer, float }) {
        return Ok(None);
    }
    let (text, flaw) = match integer {
        Some(integer) => (integer.to_string(), Flaw::OutOfRange),
        None if float.abs() >= i64::MAX as f64 => (format!("{float:e}"), Flaw::OutOfRange),
        None => (format!("{float:?}"), Flaw::Fraction),
    };
    Err(BadCell::new(text.as_bytes(), flaw))
}

/// NumPy calls two formats `f16`: x87 floats of 10 bytes with arbitrary padding, and IEEE quadruple ones.
/// An x87 float spells out its leading 1, which it has unless its exponent is 0.
fn may_be_x87(bits: u128) -> bool {
    let exponent = bits >> 64 & 0x7fff;
    (bits >> 63 & 1 == 1) == (exponent != 0)
}

/// Whether a cell shows its array to be x87. A quadruple integer does not: it passes for a padded 0.
fn is_only_x87(bits: u128) -> bool {
    let (quadruple, integer) = unpack_float(bits, 15, 112, true);
    let is_padded_zero = bits << 48 == 0;
    may_be_x87(bits) && !(is_padded_zero && (integer.is_some() || quadruple.is_nan()))
}

/// A binary float of any width: its nearest `f64`, and its value if that is a small enough integer.
fn unpack_float(
    bits: u128,
    exponent_bits: u32,
    fraction_bits: u32,
    hidden_one: bool,
) -> (f64, Option<i128>) {
    let fraction = bits & ((1 << fraction_bits) - 1);
    let all_ones = (1 << exponent_bits) - 1;
    let exponent = (bits >> fraction_bits) as i32 & all_ones;
    let sign = if bits >> (fraction_bits + exponent_bits) & 1 == 1 {
        -1
    } else {
        1
    };
    if exponent == all_ones {
        let infinite = fraction
            == if hidden_one {
                0
            } else {
                1 << (fraction_bits - 1)
            };
        return (
            if infinite {
                sign as f64 * f64::INFINITY
            } else {
                f64::NAN
            },
            None,
        );
    }
    let mantissa = fraction | u128::from(hidden_one && exponent > 0) << fraction_bits;
    if mantissa == 0 {
        return (0.0, Some(0));
    }
    let zeros = mantissa.trailing_zeros();
    let power = exponent.max(1) - all_ones / 2 - fraction_bits as i32
        + i32::from(!hidden_one)
        + zeros as i32;
    let odd = sign * (mantissa >> zeros) as i128;
    if power >= 0 && (odd.unsigned_abs().leading_zeros() as i32) > power {
        return ((odd << power) as f64, Some(odd << power));
    }
    (odd as f64 * 2f64.powi(power), None)
}
