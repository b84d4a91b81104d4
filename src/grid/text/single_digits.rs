//! Rows of single digits, as in `4,9,2,3`. Every other byte is a cell, so nothing has to be searched for.

use fearless_simd::{prelude::*, u8x64, u16x32};

use super::mask::{BLOCK, EVEN_BITS, Mask, WORD, WORDS};
use super::rows::{Cursor, RowRules};
use crate::engine::prefetch;

/// Shorter rows end before a run has paid for its start.
const LEAST_FIELDS: usize = BLOCK;

/// Whether a run is worth trying after a block with these digits.
#[inline(always)]
pub(super) fn may_follow<S: Simd>(digits: Mask<S>, rules: &RowRules<'_>) -> bool {
    // After a CRLF the digits are at the odd bytes, but for the last, whose field is not whole.
    let last_word = digits.words()[WORDS - 1];
    let alternates = last_word == EVEN_BITS || last_word == EVEN_BITS >> 1;
    alternates && rules.fields >= LEAST_FIELDS
}

/// Reads digits that each have a separator after them, up to the end of the row.
#[inline(always)]
pub(super) fn read<S: Simd>(
    simd: S,
    bytes: &[u8],
    cells: &mut [u8],
    rules: &RowRules<'_>,
    from: Cursor,
) -> Cursor {
    // As 16-bit numbers, `7,` less `0,` is 7. Any other pair of bytes leaves more than 9.
    let zero = u16::from_le_bytes([b'0', rules.dialect.usual_separator()]);
    let texts = bytes[from.at..].as_chunks::<{ 2 * WORD }>().0;
    let cells = cells[from.count..].as_chunks_mut::<WORD>().0;
    let most_steps = (rules.limit - from.field) / WORD;
    let mut count = 0;
    for (text, cells) in texts.iter().zip(cells).take(most_steps) {
        prefetch(simd, text, 0);
        prefetch(simd, text, WORD);
        let low = u8x64::from_slice(simd, &text[..WORD]).bitcast::<u16x32<S>>() - zero;
        let high = u8x64::from_slice(simd, &text[WORD..]).bitcast::<u16x32<S>>() - zero;
        if low.max(high).simd_gt(9).any_true() {
            break;
        }
        low.relaxed_narrow(high).store_slice(cells);
        count += WORD;
    }
    Cursor {
        at: from.at + 2 * count,
        field: from.field + count,
        count: from.count + count,
    }
}
