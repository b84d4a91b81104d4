//! NumPy's `.npy`: a magic string, a version, the length of a header, the header, and the cells.

use std::ops::Range;

use npyz::{DType, NpyHeader, Order};

use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid, Limit};
use crate::grid::layout::Layout;
use crate::grid::limits::NPY_HEADER_LIMIT;
use crate::grid::shape::{Shape, Stack};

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
    let (boards, rows, columns) = match *header.shape() {
        [rows, columns] => (1, rows, columns),
        [boards, rows, columns] => (boards, rows, columns),
        ref other => return Err(Invalid::Dimensions(other.len()).into()),
    };
    let is_transposed = header.order() == Order::Fortran;
    let (stored_rows, width) = if is_transposed {
        (columns, rows)
    } else {
        (rows, columns)
    };
    let mut shape = Shape::new("npy", width, Some(boards * stored_rows))?;
    shape.stack = (boards > 1).then_some(Stack {
        rows: stored_rows as usize,
        first: 0,
    });
    shape.detected.fortran_order = is_transposed;
    probe.binary_layout(shape, dtype, start).map(Some)
}

/// As [`recognise`], but skips the slow parser for an array of two dimensions.
pub(super) fn recognise_stack(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    if probe.bytes.peek(0..MAGIC.len())? != MAGIC {
        return Ok(None);
    }
    let text = header_text(probe)?;
    let in_shape = probe
        .bytes
        .peek(text)?
        .iter()
        .skip_while(|&&byte| byte != b'(')
        .take_while(|&&byte| byte != b')');
    if in_shape.filter(|&&byte| byte == b',').count() < 2 {
        return Ok(None);
    }
    recognise(probe)
}

/// The header, and the offset of the cells.
fn read_header(probe: &mut Probe<'_, '_>) -> Result<(NpyHeader, usize), GridError> {
    let text = header_text(probe)?;
    let header = probe.bytes.peek(0..text.end)?;
    check_parsable(
        header
            .get(text.clone())
            .ok_or_else(|| damaged("is cut short"))?,
    )?;
    let header = NpyHeader::from_reader(header).map_err(|error| {
        let error = error.to_string();
        damaged(&format!(
            "is damaged: {}",
            error.lines().next().unwrap_or_default()
        ))
    })?;
    Ok((header, text.end))
}

/// Where the header's text lies.
fn header_text(probe: &mut Probe<'_, '_>) -> Result<Range<usize>, GridError> {
    // Version 1 gives the length in two bytes, and later ones in four.
    let (start, length) = match *probe.bytes.peek(MAGIC.len()..12)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(damaged("is cut short").into()),
    };
    if length > NPY_HEADER_LIMIT {
        return Err(Limit::NpyHeader.into());
    }
    Ok(start..start + length)
}

fn damaged(damage: &str) -> Invalid {
    Invalid::Header {
        format: ".npy",
        damage: damage.to_owned(),
    }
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
