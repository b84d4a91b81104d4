//! NumPy's `.npy`: a magic string, a version, the length of a header, the header, and the cells.

use npyz::{DType, NpyHeader, Order};

use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid, Limit};
use crate::grid::layout::Layout;
use crate::grid::limits::NPY_HEADER_LIMIT;
use crate::grid::shape::Shape;

const MAGIC: &[u8] = b"\x93NUMPY";
/// A plain array's header has a brace and a parenthesis. The parser's time doubles with each more.
const BRACKET_LIMIT: usize = 4;

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    if probe.bytes.peek(0..MAGIC.len())? != MAGIC {
        return Ok(None);
    }
    let (header, start) = read_header(probe)?;
    let DType::Plain(dtype) = header.dtype() else {
        return Err(Invalid::NotNumbers.into());
    };
    let dtype = dtype.to_string().parse().map_err(|_| Invalid::NotNumbers)?;
    let &[rows, columns] = header.shape() else {
        return Err(Invalid::Dimensions(header.shape().len()).into());
    };
    let mut shape = match header.order() {
        Order::C => Shape::new("npy", columns, Some(rows))?,
        Order::Fortran => Shape::new("npy", rows, Some(columns))?,
    };
    shape.detected.fortran_order = header.order() == Order::Fortran;
    probe.binary_layout(shape, dtype, start).map(Some)
}

/// The header, and the offset of the cells.
fn read_header(probe: &mut Probe<'_, '_>) -> Result<(NpyHeader, usize), GridError> {
    let damaged = |damage: String| Invalid::Header {
        format: ".npy",
        damage,
    };
    let cut_short = || damaged("is cut short".to_owned());
    // Version 1 gives the length in two bytes, and later ones in four.
    let (text_start, length) = match *probe.bytes.peek(MAGIC.len()..12)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(cut_short().into()),
    };
    if length > NPY_HEADER_LIMIT {
        return Err(Limit::NpyHeader.into());
    }
    let end = text_start + length;
    let header = probe.bytes.peek(0..end)?;
    check_parsable(header.get(text_start..end).ok_or_else(cut_short)?)?;
    let header = NpyHeader::from_reader(header).map_err(|error| {
        let error = error.to_string();
        damaged(format!(
            "is damaged: {}",
            error.lines().next().unwrap_or_default()
        ))
    })?;
    Ok((header, end))
}

/// Refuses a header on which the parser would hang, or overflow as it multiplies the shape.
fn check_parsable(text: &[u8]) -> Result<(), GridError> {
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > BRACKET_LIMIT {
        return Err(Invalid::NotNumbers.into());
    }
    let mut product = 2u64;
    for digits in text
        .split(|byte| !byte.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
    {
        let number: u64 = String::from_utf8_lossy(digits).parse().unwrap_or(u64::MAX);
        product = product.checked_mul(number.max(1)).ok_or(Limit::Shape)?;
    }
    Ok(())
}
