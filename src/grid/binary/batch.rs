//! The quick conversion: many ordinary cells at a time, in loops that the compiler vectorises.

use fearless_simd::{Level, dispatch};

use crate::grid::cells::{CellBuffer, Integer, Kind, with_type};
use crate::grid::dtype::Dtype;
use crate::grid::fault::Fault;
use crate::grid::missing::NoData;

/// Cells converted at a time.
pub(super) const BATCH: usize = 2048;

/// Converts a batch, if all its cells are ordinary.
pub(super) fn convert_batch(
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
    let single = move |bits: u32| from_single(f32::from_bits(bits), marker as f32);
    let large_single = move |bits: u32| from_double(f32::from_bits(bits).into(), marker);
    match (dtype.family, dtype.size) {
        ('f', 2) => batch.narrow(out, move |bits: i16| from_half(bits, marker as f32)),
        ('f', 4) => Ok(batch.narrow_to_32_bits(out, single)? || batch.narrow(out, large_single)?),
        ('f', 8) => batch.narrow(out, move |bits: u64| {
            from_double(f64::from_bits(bits), marker)
        }),
        ('f', _) => Ok(false),
        ('i', 4) => batch.narrow(out, Converted::<i32>::exact),
        ('u', 4) => batch.narrow(out, |cell: u32| Converted::exact(i64::from(cell))),
        ('i', 8) => batch.narrow(out, Converted::<i64>::exact),
        ('u', 8) => batch.narrow(out, |cell: i64| Converted {
            is_exact: cell >= 0,
            ..Converted::exact(cell)
        }),
        _ => match dtype.kind() {
            Some(kind) if out.len() == 0 || out.kind() == kind => {
                with_type!(kind, T => batch.convert::<T, T, T>(out, Converted::exact))
            }
            _ => Ok(false),
        },
    }
}

/// What the quick conversion makes of a cell. One that is neither exact nor missing needs the reference.
#[derive(Clone, Copy)]
struct Converted<Value> {
    value: Value,
    is_exact: bool,
    is_missing: bool,
}

impl<Value> Converted<Value> {
    #[inline(always)]
    fn exact(value: Value) -> Self {
        Self {
            value,
            is_exact: true,
            is_missing: false,
        }
    }
}

/// From 2⁵² to 2⁵³ the floats are the integers. So adding 1.5 × 2⁵² leaves a 32-bit integer in the low
/// bits, and that vectorises where a cast does not.
#[inline(always)]
fn from_double(float: f64, marker: f64) -> Converted<i32> {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let value = (float + SHIFT).to_bits() as i32;
    Converted {
        value,
        is_exact: f64::from(value) == float,
        is_missing: float.is_nan() | (float == marker),
    }
}

/// As [`from_double`], for integers below 2²². A vector holds twice as many of these.
#[inline(always)]
fn from_single(float: f32, marker: f32) -> Converted<i32> {
    let (value, is_whole) = round(float);
    Converted {
        value,
        is_exact: is_whole & (float.abs() < (1 << 22) as f32),
        is_missing: float.is_nan() | (float == marker),
    }
}

/// The nearest integer to a float below 2²², and whether it is equal.
#[inline(always)]
fn round(float: f32) -> (i32, bool) {
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = float + SHIFT;
    (
        shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i32,
        shifted - SHIFT == float,
    )
}

/// Moves the sign, exponent and fraction of a `float16` to where a `float32` keeps them. The exponent's
/// bias is then 15 and not 127, which a factor of 2¹¹² makes up for. Infinity comes out as 2¹⁶, and NaN
/// as more.
#[inline(always)]
fn from_half(bits: i16, marker: f32) -> Converted<i32> {
    const SIGN_AND_REST: u32 = 0x8000 << 16 | 0x7fff << 13;
    const TWO_TO_THE_112: f32 = f32::from_bits((127 + 112) << 23);
    const INFINITY: f32 = 65536.0;
    let float = f32::from_bits((i32::from(bits) << 13) as u32 & SIGN_AND_REST) * TWO_TO_THE_112;
    let (value, is_whole) = round(float);
    Converted {
        value,
        is_exact: is_whole & (float.abs() < INFINITY),
        is_missing: (float.abs() > INFINITY) | (float == marker.clamp(-INFINITY, INFINITY)),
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
    fn narrow<Raw: Swap, Value: Integer>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted<Value> + Copy,
    ) -> Result<bool, Fault> {
        if self.narrow_to_32_bits(out, map)? {
            return Ok(true);
        }
        out.widen(Kind::I64)?;
        self.convert::<Raw, Value, i64>(out, map)
    }

    fn narrow_to_32_bits<Raw: Swap, Value: Integer>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted<Value> + Copy,
    ) -> Result<bool, Fault> {
        if out.kind() == Kind::U8 && self.convert::<Raw, Value, u8>(out, map)? {
            return Ok(true);
        }
        out.widen(Kind::I32)?;
        Ok(out.kind() == Kind::I32 && self.convert::<Raw, Value, i32>(out, map)?)
    }

    /// Appends the cells as `T`, unless one does not fit or is not ordinary.
    fn convert<Raw: Swap, Value: Integer, T: Integer>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted<Value> + Copy,
    ) -> Result<bool, Fault> {
        match self.is_swapped {
            true => self.append::<Raw, Value, T>(
                out,
                #[inline(always)]
                move |raw| map(raw.swap()),
            ),
            false => self.append::<Raw, Value, T>(out, map),
        }
    }

    fn append<Raw: Swap, Value: Integer, T: Integer>(
        self,
        out: &mut CellBuffer,
        map: impl Fn(Raw) -> Converted<Value> + Copy,
    ) -> Result<bool, Fault> {
        let Self { level, bytes, .. } = self;
        let count = bytes.len() / size_of::<Raw>();
        let spare = out.spare::<T>(count)?;
        // Looking for missing cells takes as long again, so that waits until there has been one.
        let has_flags = !spare.missing.is_empty();
        if !has_flags && dispatch!(level, _ => map_cells(bytes, spare.cells, map)) {
            out.commit(count);
            return Ok(true);
        }
        let mut flags = [0; BATCH];
        if !dispatch!(level, _ => map_cells_with_gaps(bytes, spare.cells, &mut flags, map)) {
            return Ok(false);
        }
        out.flag()?;
        out.spare::<T>(count)?
            .missing
            .copy_from_slice(&flags[..count]);
        out.commit(count);
        Ok(true)
    }
}

/// Says whether all cells came out right.
#[inline(always)]
fn map_cells<Raw: Swap, Value: Integer, T: Integer>(
    bytes: &[u8],
    cells: &mut [T],
    map: impl Fn(Raw) -> Converted<Value>,
) -> bool {
    let mut errors = Errors::new();
    for (raw, cell) in bytes.chunks_exact(size_of::<Raw>()).zip(cells) {
        let Converted {
            value, is_exact, ..
        } = map(bytemuck::pod_read_unaligned(raw));
        *cell = errors.narrow(value, is_exact);
    }
    errors.is_empty()
}

/// As [`map_cells`], with a 0 and a flag for each missing cell.
#[inline(always)]
fn map_cells_with_gaps<Raw: Swap, Value: Integer, T: Integer>(
    bytes: &[u8],
    cells: &mut [T],
    flags: &mut [u8],
    map: impl Fn(Raw) -> Converted<Value>,
) -> bool {
    let mut errors = Errors::new();
    for ((raw, cell), flag) in bytes.chunks_exact(size_of::<Raw>()).zip(cells).zip(flags) {
        let Converted {
            value,
            is_exact,
            is_missing,
        } = map(bytemuck::pod_read_unaligned(raw));
        let value = if is_missing { Value::zeroed() } else { value };
        *cell = errors.narrow(value, is_exact | is_missing);
        *flag = is_missing.into();
    }
    errors.is_empty()
}

/// Whether any cell has gone wrong.
struct Errors<Value> {
    /// As wide as the values, so that it shares their lanes.
    lost_bits: Value,
    has_others: bool,
}

impl<Value: Integer> Errors<Value> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            lost_bits: Value::zeroed(),
            has_others: false,
        }
    }

    #[inline(always)]
    fn narrow<T: Integer>(&mut self, value: Value, is_right: bool) -> T {
        let cell = T::truncate(value.widen());
        self.lost_bits = Value::truncate(self.lost_bits.widen() | (cell.widen() ^ value.widen()));
        self.has_others |= !is_right;
        cell
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.lost_bits.widen() == 0 && !self.has_others
    }
}
