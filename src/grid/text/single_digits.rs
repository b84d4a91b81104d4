//! Rows of single digits, as in `4,9,2,3`. Every other byte is a cell, so nothing has to be searched for.

use fearless_simd::{prelude::*, u8x64, u16x32};

use super::mask::{BLOCK, EVEN_BITS, Mask, WORD, WORDS};
use super::rows::{Cursor, RowRules};
use crate::engine::prefetch;

/// Cells in one step, which takes twice as many bytes.
const STEP: usize = WORD;

/// Whether a run is worth trying after a block with these digits.
#[inline(always)]
pub(super) fn may_follow<S: Simd>(digits: Mask<S>, rules: &RowRules<'_>) -> bool {
    // After a CRLF the digits are at the odd bytes, but for the last, whose field is not whole.
    let last_word = digits.words()[WORDS - 1];
    let alternates = last_word == EVEN_BITS || last_word == EVEN_BITS >> 1;
    // A run that ends with its row needs a long one to pay for its start.
    let least_fields = if rules.has_bare_lines() {
        2 * STEP
    } else {
        BLOCK
    };
    alternates && rules.fields >= least_fields
}

/// Reads digits that each have a separator or a line end after them.
#[inline(always)]
pub(super) fn read<S: Simd>(
    simd: S,
    bytes: &[u8],
    cells: &mut [u8],
    rules: &RowRules<'_>,
    mut cursor: Cursor,
) -> Cursor {
    let separator = rules.dialect.usual_separator();
    let zeros = u16x32::splat(simd, u16::from_le_bytes([b'0', separator]));
    loop {
        let texts = bytes[cursor.at..].as_chunks::<{ 2 * STEP }>().0;
        let steps = texts.iter().zip(cells[cursor.count..].as_chunks_mut().0);
        let mut count = 0;
        for (text, cells) in steps.take((rules.limit - cursor.field) / STEP) {
            prefetch(simd, text, 0);
            prefetch(simd, text, WORD);
            if !step(text, [zeros; 2], cells) {
                break;
            }
            count += STEP;
        }
        cursor.at += 2 * count;
        cursor.field += count;
        cursor.count += count;
        if count == 0 {
            return cursor;
        }
        match end_row(bytes, zeros, cells, rules, cursor) {
            Some(next_row) => cursor = next_row,
            None => return cursor,
        }
    }
}

/// Takes the rest of a row in one step that ends with it, and so overlaps the step before.
#[inline(always)]
fn end_row<S: Simd>(
    bytes: &[u8],
    zeros: u16x32<S>,
    cells: &mut [u8],
    rules: &RowRules<'_>,
    cursor: Cursor,
) -> Option<Cursor> {
    let left = rules.fields.checked_sub(cursor.field)?;
    if !(1..=STEP).contains(&left) || !rules.has_bare_lines() {
        return None;
    }
    let end = cursor.at + 2 * left;
    let count = cursor.count + left;
    let (line_end, next_row) = match *bytes.get(end - 1..)? {
        [b'\n', ..] => (b'\n', end),
        [b'\r', b'\n', ..] => (b'\r', end + 1),
        _ => return None,
    };
    let mut last_zeros = zeros;
    last_zeros[STEP / 2 - 1] = u16::from_le_bytes([b'0', line_end]);
    let cells = cells.get_mut(..count)?.last_chunk_mut()?;
    step(bytes[..end].last_chunk()?, [zeros, last_zeros], cells).then_some(Cursor {
        at: next_row,
        field: 0,
        count,
    })
}

/// Writes the cells if each half of the text is like its `zeros`, but for the digits.
///
/// As 16-bit numbers, `7,` less `0,` is 7. Any other pair of bytes leaves more than 9.
#[inline(always)]
fn step<S: Simd>(text: &[u8; 2 * STEP], zeros: [u16x32<S>; 2], cells: &mut [u8; STEP]) -> bool {
    let simd = zeros[0].simd;
    let low = u8x64::from_slice(simd, &text[..WORD]).bitcast::<u16x32<S>>() - zeros[0];
    let high = u8x64::from_slice(simd, &text[WORD..]).bitcast::<u16x32<S>>() - zeros[1];
    let are_digits = !low.max(high).simd_gt(9).any_true();
    if are_digits {
        low.relaxed_narrow(high).store_slice(cells);
    }
    are_digits
}
