//! Decodes binary cells that cannot be scanned in place.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cells::{CellBuffer, Integer, Kind, Stored, with_type};
use super::dtype::Dtype;
use super::error::Problem;
use super::fault::Fault;
use super::missing::{NoData, Number};
use super::spelling::{BadCell, Flaw};

/// Cells converted at a time. A batch that the fast conversion cannot take goes cell by cell.
const BATCH: usize = 2048;

/// How the cells of a binary file are stored.
#[derive(Clone)]
pub(super) struct Encoding {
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

/// Appends the cells in `range` of `bytes`. A fault's offset is that of the cell.
pub(super) fn decode(
    level: Level,
    encoding: &Encoding,
    bytes: &[u8],
    range: Range<usize>,
    out: &mut CellBuffer,
) -> Result<(), Fault> {
    let dtype = encoding.dtype;
    let end = range.end - range.len() % dtype.size;
    for start in (range.start..end).step_by(BATCH * dtype.size) {
        let batch = &bytes[start..end.min(start + BATCH * dtype.size)];
        if convert_batch(level, dtype, &encoding.nodata, batch, out)? {
            continue;
        }
        for (index, cell) in batch.chunks_exact(dtype.size).enumerate() {
            let fault = |bad| Fault::at(start + index * dtype.size, None, Problem::Cell(bad));
            out.push(decode_cell(encoding, cell).map_err(fault)?)?;
        }
    }
    Ok(())
}

/// Converts a batch with vector instructions, if all its cells are ordinary.
fn convert_batch(
    level: Level,
    dtype: Dtype,
    nodata: &NoData,
    bytes: &[u8],
    out: &mut CellBuffer,
) -> Result<bool, Fault> {
    let batch = Batch {
        level,
        is_swapped: dtype.is_swapped(),
        bytes,
    };
    let marker = nodata.quick_float();
    let from_single = move |float| from_single(float, marker as f32);
    let from_double = move |float| from_double(float, marker);
    match (dtype.family, dtype.size) {
        ('f', 2) => batch.narrow(out, move |bits: u16| from_single(widen_half(bits))),
        ('f', 4) => Ok(batch
            .narrow_to_32_bits(out, move |bits: u32| from_single(f32::from_bits(bits)))?
            || batch.narrow(out, move |bits: u32| {
                from_double(f32::from_bits(bits).into())
            })?),
        ('f', 8) => batch.narrow(out, move |bits: u64| from_double(f64::from_bits(bits))),
        ('f', _) => Ok(false),
        ('i', 4) => batch.narrow(out, |cell: i32| Converted::exact(cell.into())),
        ('u', 4) => batch.narrow(out, |cell: u32| Converted::exact(cell.into())),
        ('i', 8) => batch.narrow(out, Converted::exact),
        ('u', 8) => batch.narrow(out, |cell: i64| Converted {
            is_right: cell >= 0,
            ..Converted::exact(cell)
        }),
        _ => match dtype.kind() {
            Some(kind) if out.len() == 0 || out.kind() == kind => {
                with_type!(kind, T => batch.convert::<T, T>(out, |cell| Converted::exact(cell.widen())))
            }
            _ => Ok(false),
        },
    }
}

/// What the quick conversion makes of a cell.
#[derive(Clone, Copy)]
struct Converted {
    value: i64,
    /// False if the cell needs the reference conversion.
    is_right: bool,
    is_missing: bool,
}

impl Converted {
    #[inline(always)]
    fn exact(value: i64) -> Self {
        Self {
            value,
            is_right: true,
            is_missing: false,
        }
    }

    #[inline(always)]
    fn from_float(integer: i32, is_equal: bool, is_missing: bool) -> Self {
        Self {
            value: if is_missing { 0 } else { integer.into() },
            is_right: is_equal | is_missing,
            is_missing,
        }
    }
}

/// A float that is missing, or is a 32-bit integer.
///
/// From 2⁵² to 2⁵³ the floats are the integers. So adding 1.5 × 2⁵² leaves the number in the low bits,
/// and that vectorises where a cast does not.
#[inline(always)]
fn from_double(float: f64, marker: f64) -> Converted {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let integer = (float + SHIFT).to_bits() as i32;
    Converted::from_float(
        integer,
        f64::from(integer) == float,
        float.is_nan() | (float == marker),
    )
}

/// As [`from_double`], for integers below 2²². A vector holds twice as many of these.
#[inline(always)]
fn from_single(float: f32, marker: f32) -> Converted {
    const SHIFT: f32 = (3 << 22) as f32;
    let integer = (float + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32;
    let is_small = float.abs() < (1 << 22) as f32;
    Converted::from_float(
        integer,
        is_small & (integer as f32 == float),
        float.is_nan() | (float == marker),
    )
}

/// A `float16` as a `float32`, in steps that vectorise.
///
/// Its exponent and fraction go where the larger type keeps them. The exponent's bias is then 15 and
/// not 127, which a factor of 2¹¹² makes up for. Infinity and NaN need an exponent of all ones.
#[inline(always)]
fn widen_half(bits: u16) -> f32 {
    const HALF_EXPONENT: u16 = 0x7c00;
    const TWO_TO_THE_112: f32 = f32::from_bits((127 + 112) << 23);
    let moved = u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13;
    match bits & HALF_EXPONENT {
        HALF_EXPONENT => f32::from_bits(moved | f32::INFINITY.to_bits()),
        _ => f32::from_bits(moved) * TWO_TO_THE_112,
    }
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

/// Up to [`BATCH`] cells.
#[derive(Clone, Copy)]
struct Batch<'a> {
    level: Level,
    is_swapped: bool,
    bytes: &'a [u8],
}

impl Batch<'_> {
    /// Converts the cells to the narrowest type that holds them and those in `out`.
    fn narrow<Raw: Swap>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted + Copy,
    ) -> Result<bool, Fault> {
        if self.narrow_to_32_bits(out, map)? {
            return Ok(true);
        }
        out.widen(Kind::I64)?;
        self.convert::<Raw, i64>(out, map)
    }

    fn narrow_to_32_bits<Raw: Swap>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted + Copy,
    ) -> Result<bool, Fault> {
        if out.kind() == Kind::U8 && self.convert::<Raw, u8>(out, map)? {
            return Ok(true);
        }
        out.widen(Kind::I32)?;
        Ok(out.kind() == Kind::I32 && self.convert::<Raw, i32>(out, map)?)
    }

    /// Appends the cells as `T`, unless one does not fit or is not ordinary.
    fn convert<Raw: Swap, T: Integer>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted + Copy,
    ) -> Result<bool, Fault> {
        let Self { level, bytes, .. } = self;
        let count = bytes.len() / size_of::<Raw>();
        let mut flags = [0; BATCH];
        let cells = out.spare::<T>(count)?.cells;
        let (are_right, any_missing) = if self.is_swapped {
            dispatch!(level, _ => map_cells(bytes, cells, &mut flags, #[inline(always)] move |raw: Raw| map(raw.swap())))
        } else {
            dispatch!(level, _ => map_cells(bytes, cells, &mut flags, map))
        };
        if are_right {
            if any_missing {
                out.flag()?;
            }
            let missing = out.spare::<T>(count)?.missing;
            missing.copy_from_slice(&flags[..missing.len()]);
            out.commit(count);
        }
        Ok(are_right)
    }
}

/// Returns whether all cells came out right, and whether any is missing.
#[inline(always)]
fn map_cells<Raw: Swap, T: Integer>(
    bytes: &[u8],
    cells: &mut [T],
    flags: &mut [u8],
    map: impl Fn(Raw) -> Converted,
) -> (bool, bool) {
    let mut any_wrong = false;
    let mut any_missing = false;
    for ((raw, cell), flag) in bytes.chunks_exact(size_of::<Raw>()).zip(cells).zip(flags) {
        let Converted {
            value,
            is_right,
            is_missing,
        } = map(bytemuck::pod_read_unaligned(raw));
        *cell = T::truncate(value);
        *flag = is_missing.into();
        any_wrong |= !is_right | (cell.widen() != value);
        any_missing |= is_missing;
    }
    (!any_wrong, any_missing)
}

fn bits(dtype: Dtype, cell: &[u8]) -> u128 {
    let push = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
    if dtype.big_endian {
        cell.iter().fold(0, push)
    } else {
        cell.iter().rfold(0, push)
    }
}

/// The reference conversion of one cell.
fn decode_cell(encoding: &Encoding, cell: &[u8]) -> Result<Option<i64>, BadCell> {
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
