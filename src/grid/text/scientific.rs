//! `d.ddde+0d` for integers below 10⁸, as NumPy's `savetxt` and printf's `%e` write them.
//!
//! Such fields are long and mostly zeros, so they are read one to a vector.

use fearless_simd::{prelude::*, u8x32};

use super::exact;
use super::rows::{Cursor, RowRules};
use crate::engine::prefetch;

/// The longest field and its terminator, without a sign.
const LONGEST: usize = 32;

/// The most cells in a run, so that bookmarks stay close together.
const RUN: usize = 128;

/// Reads such fields for as long as each is followed by one separator or a line end.
#[inline(always)]
pub(super) fn read<S: Simd, T>(
    simd: S,
    bytes: &[u8],
    cells: &mut [T],
    mut to_cell: impl FnMut(i64) -> Option<T>,
    rules: &RowRules<'_>,
    mut cursor: Cursor,
) -> Cursor {
    let separator = rules.dialect.usual_separator();
    for cell in cells[cursor.count..].iter_mut().take(RUN) {
        let Some(view) = bytes[cursor.at..].first_chunk::<{ LONGEST + 2 }>() else {
            break;
        };
        prefetch(simd, view, 0);
        let sign = usize::from(view[0] == b'-');
        let Some((magnitude, length)) = field(simd, &view[sign..][..LONGEST]) else {
            break;
        };
        let Some(value) = to_cell(if sign == 1 { -magnitude } else { magnitude }) else {
            break;
        };
        let mut next = Cursor {
            at: cursor.at + sign + length + 1,
            field: cursor.field + 1,
            count: cursor.count + 1,
        };
        match view[sign + length..] {
            [end, ..] if end == separator && cursor.field < rules.limit => {}
            [b'\n', ..] if rules.may_end_line_after(next.field) => next.field = 0,
            [b'\r', b'\n', ..] if rules.may_end_line_after(next.field) => {
                next.at += 1;
                next.field = 0;
            }
            _ => break,
        }
        *cell = value;
        cursor = next;
    }
    cursor
}

/// The value and the length of the number that starts `text`.
#[inline(always)]
fn field<S: Simd>(simd: S, text: &[u8]) -> Option<(i64, usize)> {
    let values = u8x32::from_slice(simd, text) - b'0';
    let (digits, zeros) = (
        values.simd_lt(10).to_bitmask(),
        values.simd_eq(0).to_bitmask(),
    );
    let end = (digits | 0b10).trailing_ones() as usize;
    let [b'e', b'+', b'0', exponent @ b'0'..=b'7', _] = *text.get(end..)?.first_chunk()? else {
        return None;
    };
    let whole = usize::from(exponent - b'0') + 1;
    // The point is byte 1, so the integer's digits end at byte `whole`. Only zeros may follow.
    if text[1] != b'.' || whole >= end || (!zeros & ((1 << end) - 1)) >> (whole + 1) != 0 {
        return None;
    }
    let fraction = u64::from_le_bytes(*text[2..].first_chunk()?);
    Some((
        exact::leading_digits(fraction << 8 | u64::from(text[0]), whole),
        end + 4,
    ))
}
