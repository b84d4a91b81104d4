//! The commonest text of all: numbers up to 255 and missing cells, each followed by one separator or an LF.
//!
//! Such text needs no realignment to fields, so the loads do not wait for one another.

use fearless_simd::{mask8x64, prelude::*, u8x64, u16x32};

use super::block::{BLOCK, VIEW, equal, word_offsets};
use super::number;
use crate::engine::prefetch;

/// Bytes that are read before their checks are looked at. If one fails, they are all read again.
pub(super) const STRIDE: usize = 8 * BLOCK;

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
    let (texts, cells) = (
        bytes[from.at..].as_chunks::<{ 2 * BLOCK }>().0,
        cells[from.count..].as_chunks_mut::<BLOCK>().0,
    );
    let mut count = 0;
    for (text, cells) in texts
        .iter()
        .zip(cells)
        .take((shape.field_limit - from.field) / BLOCK)
    {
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
    Cursor {
        at: from.at + 2 * count,
        field: from.field + count,
        count: from.count + count,
    }
}

/// Reads numbers of one to three digits. With `GAPS`, also empty fields and `word`, as missing cells.
/// With `PADDED`, also a space before a number and `.0` after it.
#[inline(always)]
pub(super) fn small_numbers<S: Simd, const GAPS: bool, const PADDED: bool>(
    simd: S,
    bytes: &[u8],
    (cells, flags): (&mut [u8], &mut [u8]),
    (shape, word): (Shape, &[u8]),
    mut cursor: Cursor,
) -> Cursor {
    let tens = u8x64::load_array(simd, const { multiples(10) });
    let (hundreds, zero) = (
        u8x64::load_array(simd, const { multiples(100) }),
        u8x64::splat(simd, 0),
    );
    let word = Word::new(word);
    let (mut previous, mut unfinished) = (
        Previous {
            values: zero,
            digits: 0,
            pairs: 0,
            terminators: u64::MAX,
            points: 0,
            word_end: 0,
        },
        (0, 0),
    );
    while let Some(views) = bytes
        .get(cursor.at..)
        .and_then(<[u8]>::first_chunk::<{ STRIDE + VIEW }>)
        && let Some(cells) = cells
            .get_mut(cursor.count..)
            .and_then(<[u8]>::first_chunk_mut::<{ STRIDE + BLOCK }>)
    {
        let (mut field, mut count, mut misspelt, mut excess) = (cursor.field, 0, 0, zero);
        for view in (0..STRIDE)
            .step_by(BLOCK)
            .map(|start| &views[start..start + VIEW])
        {
            prefetch(simd, view, 0);
            let text = u8x64::from_slice(simd, &view[..BLOCK]);
            let is_digit = (text - b'0').simd_lt(10);
            let points = if PADDED { equal(text, b'.') } else { 0 };
            let fractions = points << 1 | previous.points >> 63;
            let (digits, values) = (
                is_digit.to_bitmask() & !fractions,
                is_digit.select(text - b'0', zero),
            );
            let after_digit = digits << 1 | previous.digits >> 63;
            let pairs = digits & after_digit;
            let after_pair = pairs << 1 | previous.pairs >> 63;
            let (separators, row_ends) = (equal(text, shape.separator), equal(text, b'\n'));
            let terminators = if GAPS || PADDED {
                separators | row_ends
            } else {
                !digits
            };
            let (mut ends, after_end) =
                (terminators, terminators << 1 | previous.terminators >> 63);

            misspelt |= pairs & (pairs << 2 | previous.pairs >> 62);
            if GAPS {
                let (letters, after_word) =
                    word.find(simd, view, after_end, &mut previous.word_end);
                let may_be_empty = if shape.has_empty_fields {
                    separators
                } else {
                    0
                };
                misspelt |= !(digits | ends | letters)
                    | (after_word & !ends)
                    | (ends & after_end & !may_be_empty);
            } else if PADDED {
                let (after_fraction, spaces) = (
                    points << 2 | previous.points >> 62,
                    equal(text, b' ') & after_end,
                );
                ends = points | (terminators & !after_fraction);
                misspelt |=
                    !(digits | terminators | points | fractions | spaces) | (ends & !after_digit);
                misspelt |= (fractions & !equal(text, b'0')) | (after_fraction & !terminators);
            } else {
                misspelt |= ends & !((separators | row_ends) & after_digit);
            }

            // Each number is put together at the byte after it.
            let mut numbers = previous.values.slide::<63>(values);
            if after_pair != 0 {
                let second = previous.values.slide::<62>(values);
                let second = if GAPS {
                    number::masked(simd, after_digit, second)
                } else {
                    second
                };
                let third =
                    number::masked(simd, ends & after_pair, previous.values.slide::<61>(values));
                let below_hundred = numbers + tens.swizzle_dyn_within_blocks(second);
                let whole_hundreds = hundreds.swizzle_dyn_within_blocks(third);
                numbers = below_hundred + whole_hundreds;
                excess |= third.saturating_sub(2)
                    | (below_hundred.saturating_add(whole_hundreds) ^ numbers);
            }
            let Some(out) = cells[count % STRIDE..].first_chunk_mut() else {
                break;
            };
            number::pack(simd, numbers, ends, out);
            if GAPS
                && let Some(flags) = flags
                    .get_mut(cursor.count + count..)
                    .and_then(<[u8]>::first_chunk_mut)
            {
                number::pack_flags(simd, !after_digit, ends, flags);
            }
            misspelt |= u64::from(!shape.advance(&mut field, ends, row_ends));
            count += ends.count_ones() as usize;
            previous = Previous {
                values,
                digits,
                pairs,
                terminators,
                points,
                ..previous
            };
        }
        if misspelt != 0 || excess.simd_ne(0).any_true() || field > shape.field_limit {
            break;
        }
        cursor = Cursor {
            at: cursor.at + STRIDE,
            field,
            count: cursor.count + count,
        };
        // The field that is not finished will be read again, even if its point has passed.
        let bytes = previous.terminators.leading_zeros();
        unfinished = (
            bytes as usize,
            usize::from(previous.points.leading_zeros() < bytes),
        );
    }
    Cursor {
        at: cursor.at - unfinished.0,
        field: cursor.field - unfinished.1,
        count: cursor.count - unfinished.1,
    }
}

/// A shuffle's table of each digit times `step`, up to 255.
const fn multiples(step: u8) -> [u8; BLOCK] {
    let (mut table, mut lane) = ([0; BLOCK], 0);
    while lane < BLOCK {
        table[lane] = (lane as u8 % 16).saturating_mul(step);
        lane += 1;
    }
    table
}

/// What a block needs of the one before it.
struct Previous<S: Simd> {
    values: u8x64<S>,
    digits: u64,
    /// Digits that follow a digit.
    pairs: u64,
    terminators: u64,
    points: u64,
    /// The byte after a word that runs on into this block.
    word_end: u64,
}

/// A spelling of a missing cell, of 1 to 4 letters, or none.
struct Word {
    length: usize,
    /// Offsets and their letters, some of them twice.
    letters: [(usize, u8); 4],
}

impl Word {
    #[inline(always)]
    fn new(word: &[u8]) -> Self {
        let letter = |offset: usize| (offset, word.get(offset).copied().unwrap_or(0));
        Self {
            length: word.len(),
            letters: word_offsets(word).map(letter),
        }
    }

    /// The letters of the words that start at `starts`, and the byte after each.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, view: &[u8], starts: u64, word_end: &mut u64) -> (u64, u64) {
        if self.length == 0 {
            return (0, 0);
        }
        let mut is_word = mask8x64::splat(simd, true);
        for (offset, letter) in self.letters {
            is_word &= u8x64::from_slice(simd, &view[offset % 8..][..BLOCK]).simd_eq(letter);
        }
        let starts = starts & is_word.to_bitmask();
        let carried = std::mem::replace(word_end, starts >> (BLOCK - self.length));
        let afters = starts << self.length | carried;
        (
            afters.wrapping_sub(starts | u64::from(carried != 0)),
            afters,
        )
    }
}

impl Shape {
    /// Counts a block's fields, and says whether each row that ends in it has the right number.
    #[inline(always)]
    fn advance(self, field: &mut usize, ends: u64, mut row_ends: u64) -> bool {
        // Fields from the start of the block's first row, so that no step waits for the last.
        let mut whole_rows = 0;
        while row_ends != 0 {
            whole_rows += self.row_fields.unwrap_or(0);
            if *field + (ends & (row_ends ^ (row_ends - 1))).count_ones() as usize != whole_rows {
                return false;
            }
            row_ends &= row_ends - 1;
        }
        *field += ends.count_ones() as usize;
        *field -= whole_rows;
        true
    }
}
