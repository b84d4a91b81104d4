//! The commonest text of all: numbers up to 255 and missing cells, each followed by one separator or an LF.
//!
//! Such text needs no realignment to fields, so the loads do not wait for one another.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64, u16x32};

use super::block::{BLOCK, VIEW, equal};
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
    /// Whether two separators in a row have a missing cell between them.
    pub has_empty_fields: bool,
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

/// Reads numbers of one to three digits. With `GAPS`, also empty fields and `word`, as missing cells.
#[inline(always)]
pub(super) fn small_numbers<S: Simd, const GAPS: bool>(
    simd: S,
    bytes: &[u8],
    (cells, flags): (&mut [u8], &mut [u8]),
    (shape, word): (Shape, &[u8]),
    from: Cursor,
) -> Cursor {
    let table =
        |step: u8| u8x64::block_splat(u8x16::from_fn(simd, |digit| (digit as u8).saturating_mul(step)));
    let (tens, hundreds, zero) = (table(10), table(100), u8x64::splat(simd, 0));
    let Cursor { mut at, mut field, mut count } = from;
    let (mut previous, mut previous_digits, mut previous_ends, mut spilled_letters) =
        (zero, 0u64, u64::MAX, 0);
    let mut previous_pairs = 0;
    while let Some(view) = bytes.get(at..).and_then(<[u8]>::first_chunk::<VIEW>)
        && let Some(out) = cells.get_mut(count..).and_then(<[u8]>::first_chunk_mut)
    {
        prefetch(simd, view, 0);
        let text = u8x64::from_slice(simd, &view[..BLOCK]);
        let is_digit = (text - b'0').simd_lt(10);
        let (digits, values) = (is_digit.to_bitmask(), is_digit.select(text - b'0', zero));
        let after_digit = digits << 1 | previous_digits >> 63;
        let pairs = digits & after_digit;
        let after_pair = pairs << 1 | previous_pairs >> 63;
        let (separators, row_ends) = (equal(text, shape.separator), equal(text, b'\n'));
        let ends = separators | row_ends;
        let after_end = if GAPS { ends << 1 | previous_ends >> 63 } else { !after_digit };

        let (mut letters, mut spill) = (spilled_letters, 0);
        if GAPS && let [first, second, ..] = *word {
            let holds =
                |offset: usize, byte: u8| u8x64::from_slice(simd, &view[offset % 8..][..BLOCK]).simd_eq(byte);
            let (last, length) = (word.len() - 1, word.len());
            let is_word = holds(0, first)
                & holds(1, second)
                & holds(last - 1, word[last - 1])
                & holds(last, word[last]);
            let starts =
                (is_word & (holds(length, shape.separator) | holds(length, b'\n'))).to_bitmask() & after_end;
            let spans = u128::from(starts) * ((1 << length) - 1);
            (letters, spill) = (letters | spans as u64, (spans >> 64) as u64);
        }
        let may_be_empty = if GAPS && shape.has_empty_fields { separators } else { 0 };
        let misspelt = !(digits | ends | letters)
            | (ends & after_end & !may_be_empty)
            | (pairs & (pairs << 2 | previous_pairs >> 62));

        // Each number is put together at the terminator after it.
        let digit = |mask: u64, digits: u8x64<S>| mask8x64::from_bitmask(simd, mask).select(digits, zero);
        let second = if GAPS {
            digit(after_digit, previous.slide::<62>(values))
        } else {
            previous.slide::<62>(values)
        };
        let third = digit(ends & after_pair, previous.slide::<61>(values));
        let below_hundred = previous.slide::<63>(values) + tens.swizzle_dyn_within_blocks(second);
        let numbers = below_hundred + hundreds.swizzle_dyn_within_blocks(third);
        let too_big = third.simd_gt(2) | numbers.simd_lt(below_hundred);
        let Some(next_field) = shape.advance(field, ends, row_ends) else { break };
        if misspelt | too_big.to_bitmask() != 0 {
            break;
        }
        number::pack(simd, numbers, ends, out);
        if GAPS && let Some(flags) = flags.get_mut(count..).and_then(<[u8]>::first_chunk_mut) {
            number::pack_flags(simd, !after_digit, ends, flags);
        }
        (at, field, count) = (at + BLOCK, next_field, count + ends.count_ones() as usize);
        (previous, previous_digits, previous_ends, spilled_letters) = (values, digits, ends, spill);
        previous_pairs = pairs;
    }
    Cursor { at: at - previous_ends.leading_zeros() as usize, field, count }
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
