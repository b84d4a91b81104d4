//! The commonest text of all: numbers up to 255, each followed by one separator or an LF.
//!
//! Such text needs no realignment to fields, so the loads do not wait for one another.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64, u16x32};

use super::block::{BLOCK, equal};
use super::number;
use crate::engine::prefetch;

/// How far a run has come. It is always at the start of a field.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub at: usize,
    pub field: usize,
    pub count: usize,
}

/// What each row must be.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub separator: u8,
    /// Whether an LF may end a row here, and after how many fields.
    pub row_fields: Option<usize>,
    pub field_limit: usize,
}

/// Reads single digits that have a fixed stride, up to the end of the row.
#[inline(always)]
pub(super) fn single_digits<S: Simd>(
    simd: S,
    bytes: &[u8],
    cells: &mut [u8],
    shape: Shape,
    from: Cursor,
) -> Cursor {
    let pattern = u16::from_le_bytes([b'0', shape.separator]);
    let (texts, cells) =
        (bytes[from.at..].as_chunks::<{ 2 * BLOCK }>().0, cells[from.count..].as_chunks_mut::<BLOCK>().0);
    let mut count = 0;
    for (text, cells) in texts.iter().zip(cells).take((shape.field_limit - from.field) / BLOCK) {
        prefetch(simd, text, 0);
        prefetch(simd, text, BLOCK);
        let low = u8x64::from_slice(simd, &text[..BLOCK]).bitcast::<u16x32<S>>() - pattern;
        let high = u8x64::from_slice(simd, &text[BLOCK..]).bitcast::<u16x32<S>>() - pattern;
        if low.max(high).simd_gt(9).any_true() {
            break;
        }
        low.relaxed_narrow(high).store_slice(cells);
        count += BLOCK;
    }
    Cursor { at: from.at + 2 * count, field: from.field + count, count: from.count + count }
}

/// Reads numbers of one to three digits.
#[inline(always)]
pub(super) fn small_numbers<S: Simd>(
    simd: S,
    bytes: &[u8],
    cells: &mut [u8],
    shape: Shape,
    from: Cursor,
) -> Cursor {
    let table =
        |step: u8| u8x64::block_splat(u8x16::from_fn(simd, |digit| (digit as u8).saturating_mul(step)));
    let (tens, hundreds, zero) = (table(10), table(100), u8x64::splat(simd, 0));
    let Cursor { mut at, mut field, mut count } = from;
    let (mut previous, mut previous_digits) = (zero, 0u64);
    for text in bytes[at..].as_chunks::<BLOCK>().0 {
        let Some(out) = cells.get_mut(count..).and_then(|cells| cells.first_chunk_mut()) else { break };
        prefetch(simd, text, 0);
        let text = u8x64::load_array_ref(simd, text);
        let is_digit = (text - b'0').simd_lt(10);
        let (digits, values) = (is_digit.to_bitmask(), is_digit.select(text - b'0', zero));
        let (row_ends, ends) = (equal(text, b'\n'), !digits);
        let behind = |distance: u32| digits << distance | previous_digits >> (64 - distance);

        // Each number is put together at the terminator after it.
        let third = mask8x64::from_bitmask(simd, ends & behind(2)).select(previous.slide::<61>(values), zero);
        let below_hundred =
            previous.slide::<63>(values) + tens.swizzle_dyn_within_blocks(previous.slide::<62>(values));
        let numbers = below_hundred + hundreds.swizzle_dyn_within_blocks(third);
        let too_big = third.simd_gt(2) | numbers.simd_lt(below_hundred);
        let misspelt = ends ^ (equal(text, shape.separator) | row_ends)
            | ends & (!behind(1) | behind(2) & behind(3) & behind(4));
        let Some(next_field) = shape.advance(field, ends, row_ends) else { break };
        if misspelt != 0 || ends == 0 || too_big.any_true() {
            break;
        }
        number::pack(simd, numbers, ends, out);
        (at, field, count) = (at + BLOCK, next_field, count + ends.count_ones() as usize);
        (previous, previous_digits) = (values, digits);
    }
    Cursor { at: at - previous_digits.leading_ones() as usize, field, count }
}

impl Shape {
    #[inline(always)]
    fn advance(self, field: usize, ends: u64, mut row_ends: u64) -> Option<usize> {
        // Fields from the start of the block's first row, so that no step waits for the last.
        let mut whole_rows = 0;
        while row_ends != 0 {
            whole_rows += self.row_fields?;
            if field + (ends & (row_ends ^ (row_ends - 1))).count_ones() as usize != whole_rows {
                return None;
            }
            row_ends &= row_ends - 1;
        }
        Some(field + ends.count_ones() as usize - whole_rows).filter(|&field| field <= self.field_limit)
    }
}
