//! Decodes binary cells that cannot be scanned in place.

use fearless_simd::{Level, dispatch};

use super::cells::{Integer, Kind, with_type};
use super::decoder::Fault;
use super::{CellBuffer, Dtype, NoData};

/// Cells converted at a time. A batch that the fast conversion cannot take goes cell by cell.
const BATCH: usize = 2048;

/// Appends the cells in `bytes`. A fault's offset is that of the cell.
pub(super) fn decode(
    level: Level,
    dtype: Dtype,
    nodata: &[NoData],
    bytes: &[u8],
    out: &mut CellBuffer,
) -> Result<(), Fault> {
    let bytes = &bytes[..bytes.len() - bytes.len() % dtype.size];
    for (number, batch) in bytes.chunks(BATCH * dtype.size).enumerate() {
        if convert_batch(level, dtype, nodata, batch, out)? {
            continue;
        }
        for (index, cell) in batch.chunks_exact(dtype.size).enumerate() {
            let offset = (number * BATCH + index) * dtype.size;
            out.push(
                decode_cell(dtype, nodata, cell)
                    .map_err(|problem| Fault::at(offset, None, problem))?,
            )?;
        }
    }
    Ok(())
}

/// Converts a batch with vector instructions, if all its cells are ordinary.
fn convert_batch(
    level: Level,
    dtype: Dtype,
    nodata: &[NoData],
    batch: &[u8],
    out: &mut CellBuffer,
) -> Result<bool, Fault> {
    let swap = dtype.is_swapped();
    let narrow = out.len() == 0 || out.kind() == Kind::I32;
    let marker = nodata.iter().find(|nodata| {
        nodata
            .integer
            .is_none_or(|value| i32::try_from(value).is_err())
    });
    let marker = marker.map_or(f64::NAN, |nodata| nodata.rounded_to(dtype.size));
    match (dtype.family, dtype.size) {
        ('f', 4) if narrow => convert(level, swap, batch, out, move |bits: u32| {
            small_integer(f32::from_bits(bits).into(), marker)
        }),
        ('f', 8) if narrow => convert(level, swap, batch, out, move |bits: u64| {
            small_integer(f64::from_bits(bits), marker)
        }),
        ('f', _) => Ok(false),
        (family, 8) => {
            let in_range = move |bits: u64| family == 'i' || bits as i64 >= 0;
            let small = move |bits: u64| {
                (
                    bits as i32,
                    in_range(bits) & (i64::from(bits as i32) == bits as i64),
                    false,
                )
            };
            if narrow && convert(level, swap, batch, out, small)? {
                return Ok(true);
            }
            out.widen(Kind::I64)?;
            convert(level, swap, batch, out, move |bits: u64| {
                (bits as i64, in_range(bits), false)
            })
        }
        _ => dtype.kind().map_or(Ok(false), |kind| {
            with_type!(kind, T => {
                convert(level, swap, batch, out, |cell: T| (cell, true, false))
            })
        }),
    }
}

/// The float as an `i32`, whether that is exact or it is missing, and whether it is missing.
#[inline(always)]
fn small_integer(float: f64, marker: f64) -> (i32, bool, bool) {
    // Adding 1.5 × 2⁵² leaves the integer in the low bits, and vectorises where a cast does not.
    let integer = (float + 6_755_399_441_055_744.0).to_bits() as i32;
    let missing = float.is_nan() | (float == marker);
    (
        if missing { 0 } else { integer },
        (f64::from(integer) == float) | missing,
        missing,
    )
}

trait Swap: bytemuck::Pod {
    fn swap(self) -> Self;
}

macro_rules! implement_swap {
    ($($type:ty),*) => {$(impl Swap for $type {
        #[inline(always)]
        fn swap(self) -> Self {
            self.swap_bytes()
        }
    })*};
}
implement_swap!(u8, i8, u16, i16, u32, i32, u64, i64);

/// Maps each cell to its value, whether it is acceptable, and whether it is missing.
fn convert<Raw: Swap, T: Integer>(
    level: Level,
    swap: bool,
    batch: &[u8],
    out: &mut CellBuffer,
    map: impl Fn(Raw) -> (T, bool, bool) + Copy,
) -> Result<bool, Fault> {
    let count = batch.len() / size_of::<Raw>();
    let mut flags = [0; BATCH];
    let cells = out.spare::<T>(count)?.cells;
    let (acceptable, any_missing) = if swap {
        dispatch!(level, _ => map_cells(batch, cells, &mut flags, #[inline(always)] move |raw: Raw| map(raw.swap())))
    } else {
        dispatch!(level, _ => map_cells(batch, cells, &mut flags, map))
    };
    if acceptable {
        if any_missing {
            out.flag()?;
        }
        let missing = out.spare::<T>(count)?.missing;
        missing.copy_from_slice(&flags[..missing.len()]);
        out.commit(count);
    }
    Ok(acceptable)
}

/// Returns whether all cells are acceptable, and whether any is missing.
#[inline(always)]
fn map_cells<Raw: Swap, T>(
    batch: &[u8],
    cells: &mut [T],
    flags: &mut [u8],
    map: impl Fn(Raw) -> (T, bool, bool),
) -> (bool, bool) {
    let (mut refused, mut any_missing) = (false, false);
    for ((raw, cell), flag) in batch.chunks_exact(size_of::<Raw>()).zip(cells).zip(flags) {
        let (value, acceptable, missing) = map(bytemuck::pod_read_unaligned(raw));
        (*cell, *flag) = (value, missing.into());
        refused |= !acceptable;
        any_missing |= missing;
    }
    (!refused, any_missing)
}

/// The reference conversion of one cell.
fn decode_cell(dtype: Dtype, nodata: &[NoData], cell: &[u8]) -> Result<Option<i64>, String> {
    let push = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
    let bits = if dtype.big_endian {
        cell.iter().fold(0, push)
    } else {
        cell.iter().rfold(0, push)
    };
    let unused = 128 - 8 * dtype.size as u32;
    let (approximate, exact) = match (dtype.family, dtype.size) {
        ('u', _) => (bits as f64, Some(bits as i128)),
        ('i', _) => return Ok(Some(((bits << unused) as i128 >> unused) as i64)),
        (_, 2) => float(bits, 5, 10, true),
        (_, 4) => float(bits, 8, 23, true),
        (_, 8) => float(bits, 11, 52, true),
        _ if !is_x87(bits) => {
            return Err(
                "a long double that is not in x86 format; save the array as int64".to_owned(),
            );
        }
        _ => float(bits, 15, 64, false),
    };
    match exact.map(i64::try_from) {
        Some(Ok(value)) => Ok(Some(value)),
        _ if approximate.is_nan()
            || nodata
                .iter()
                .any(|nodata| nodata.rounded_to(dtype.size) == approximate) =>
        {
            Ok(None)
        }
        _ if approximate.abs() >= i64::MAX as f64 => Err(format!(
            "{approximate:e} is outside the range of 64-bit integers"
        )),
        _ => Err(format!("{approximate} is not an integer")),
    }
}

/// NumPy calls both x87 floats, padded with arbitrary bytes, and IEEE quadruple ones `f16`.
fn is_x87(bits: u128) -> bool {
    let leading_one_agrees = (bits >> 63 & 1 == 1) == (bits >> 64 & 0x7fff != 0);
    let quadruple_integer = bits << 48 == 0 && (0x3fff..0x403f).contains(&(bits >> 112 & 0x7fff));
    leading_one_agrees && !quadruple_integer
}

/// A binary float of any width: its nearest `f64`, and its value if that is a small enough integer.
fn float(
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
    if (0..64).contains(&power) {
        return ((odd << power) as f64, Some(odd << power));
    }
    (odd as f64 * 2f64.powi(power), None)
}
