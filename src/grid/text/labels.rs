//! Takes out of a block what stands before the cells of each row: labels, or an opening bracket.

use fearless_simd::prelude::*;

use super::block::Kinds;
use super::mask::{self, Doubt, Mask, WORD, WORDS};
use super::tokens::Tokens;
use crate::bits::ones;

/// The first `limit` bytes of a block, without the prefixes of its rows. They end early with a row
/// after which `skip_prefix` finds no first cell within the limit.
///
/// ```text
/// text     4,9],⏎[3,5],⏎[…
/// result   111100011110000
/// ```
#[inline(always)]
pub(super) fn without_prefixes<S: Simd>(
    simd: S,
    row_ends: Mask<S>,
    mut limit: usize,
    skip_prefix: impl Fn(usize) -> Option<usize>,
) -> Mask<S> {
    let mut prefix_starts = [0; WORDS];
    let mut prefix_ends = [0; WORDS];
    let mut first_cell = 0;
    for (index, word) in row_ends.words().into_iter().enumerate() {
        for bit in ones(word) {
            let row_end = WORD * index + bit;
            // The LF of a CRLF is part of the prefix after the CR.
            if !(first_cell..limit).contains(&row_end) {
                continue;
            }
            match skip_prefix(row_end + 1) {
                Some(next) if next < limit => {
                    first_cell = next;
                    mask::set(&mut prefix_starts, row_end + 1);
                    mask::set(&mut prefix_ends, first_cell);
                }
                _ => limit = row_end + 1,
            }
        }
    }
    let prefixes = Mask::new(simd, prefix_starts).up_to(Mask::new(simd, prefix_ends));
    Mask::before(simd, limit) & !prefixes
}

/// Forgets the first token of each row, which must be digits, quoted or not. pandas and R number their
/// rows so, and narrow rows make it worth doing for a whole block at once.
///
/// ```text
/// text     4,9⏎"17",3,
/// firsts   00001000000
/// labels   00001111000
/// ```
#[inline(always)]
pub(super) fn drop_row_numbers<S: Simd>(
    simd: S,
    tokens: &mut Tokens<S>,
    kinds: &Kinds<S>,
    starts_row: bool,
) -> Result<(), Doubt> {
    let line_starts = tokens.row_ends << 1 | Mask::before(simd, usize::from(starts_row));
    let firsts = line_starts & Mask::before(simd, tokens.length) & !tokens.row_ends;
    if firsts.is_empty() {
        return Ok(());
    }
    let bytes = tokens.digits | tokens.others;
    let labels = firsts.up_to(firsts.skip(bytes));
    let opening = firsts & kinds.quotes;
    let closing = (opening << 1).skip(tokens.digits);

    let absent = firsts & !bytes;
    let unclosed = closing & !kinds.quotes;
    let strangers = (labels & tokens.others) ^ (opening | closing);
    let empty = opening << 1 & closing;
    tokens.digits &= !labels;
    tokens.others &= !labels;
    tokens.starts &= !labels;
    (absent | unclosed | strangers | empty).must_be_empty()
}
