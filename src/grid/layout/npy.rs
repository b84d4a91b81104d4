//! NumPy's `.npy`.

use npyz::{DType, NpyHeader, Order};

use super::{Body, Layout};
use crate::grid::GridError;
use crate::grid::source::Source;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers over 10,000 bytes.
const HEADER_LIMIT: usize = 1 << 16;
/// A plain array's header has a brace and a parenthesis. The parser's time doubles with each more.
const BRACKET_LIMIT: usize = 4;

pub(super) fn detect(source: &mut Source<'_>) -> Result<Layout, GridError> {
    let cut_short = || GridError::invalid("the .npy header is cut short");
    let (text_start, length) = match *source.peek(MAGIC.len()..12)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(cut_short()),
    };
    if length > HEADER_LIMIT {
        return Err(GridError::Limit(format!(
            "the .npy header is longer than the limit of {HEADER_LIMIT} bytes"
        )));
    }
    let start = text_start + length;
    let header = Some(source.head(start)?)
        .filter(|header| header.len() == start)
        .ok_or_else(cut_short)?;
    let not_plain = || {
        GridError::invalid(
            "the .npy file does not hold a plain array of numbers; save array.astype('int64')",
        )
    };
    if header[text_start..]
        .iter()
        .filter(|byte| b"([{".contains(byte))
        .count()
        > BRACKET_LIMIT
    {
        return Err(not_plain());
    }
    // The parser multiplies the shape without checking for overflow.
    let numbers = header[text_start..]
        .split(|byte| !byte.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    let factor = |digits: &[u8]| {
        String::from_utf8_lossy(digits)
            .parse()
            .map_or(u64::MAX, |number: u64| number.max(1))
    };
    numbers
        .map(factor)
        .try_fold(2u64, u64::checked_mul)
        .ok_or_else(super::too_large)?;

    let header = NpyHeader::from_reader(header).map_err(|error| {
        GridError::Invalid(format!(
            "the .npy header is damaged: {}",
            error.to_string().lines().next().unwrap_or_default()
        ))
    })?;
    let DType::Plain(dtype) = header.dtype() else {
        return Err(not_plain());
    };
    let dtype = dtype.to_string().parse().map_err(|_| not_plain())?;
    let &[rows, columns] = header.shape() else {
        let count = header.shape().len();
        return Err(GridError::Invalid(format!(
            "the array is {count}-dimensional, and a grid has two dimensions; reshape it before saving"
        )));
    };
    let fortran_order = header.order() == Order::Fortran;
    let (rows, width) = if fortran_order {
        (columns, rows)
    } else {
        (rows, columns)
    };
    let mut layout = Layout::new("npy", Body::Binary(dtype), start, width, Some(rows))?;
    layout.detected.fortran_order = fortran_order;
    Ok(layout)
}
