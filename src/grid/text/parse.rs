//! Takes a block through every check. Each step may raise a doubt.
//!
//! | Step | Module |
//! |---|---|
//! | Find the fields, without the labels | `tokens`, `labels` |
//! | Count the fields of each row | `rows` |
//! | Find the digits and the signs of the integers | `numbers` |

use fearless_simd::prelude::*;

use super::block::{Block, Kinds};
use super::labels;
use super::mask::{Doubt, Mask};
use super::numbers::Numbers;
use super::reader::TextReader;
use super::rows::{Cursor, RowCount, RowRules};
use super::tokens::Tokens;

/// Whole fields, of which nothing is in doubt.
pub(super) struct Parsed<S: Simd> {
    /// How many bytes they take.
    pub length: usize,
    pub numbers: Numbers<S>,
    pub rows: RowCount,
}

/// Parses the whole fields in the first `limit` bytes of the block at `cursor`.
#[inline(always)]
pub(super) fn parse<S: Simd>(
    block: Block<'_, S>,
    kinds: &Kinds<S>,
    limit: usize,
    reader: &TextReader<'_>,
    rules: &RowRules<'_>,
    cursor: Cursor,
) -> Result<Parsed<S>, Doubt> {
    let simd = block.simd;
    let scope = if rules.is_prefixed && !kinds.row_ends.is_empty() {
        let skip_prefix = |at| Some(reader.skip_row_prefix(cursor.at + at)? - cursor.at);
        labels::without_prefixes(simd, kinds.row_ends, limit, skip_prefix)
    } else {
        Mask::before(simd, limit)
    };
    let mut tokens = Tokens::find(simd, kinds, scope, reader.dialect)?;
    let rows = rules.count(simd, &tokens, reader.bytes, cursor)?;
    if reader.style.is_numbered {
        labels::drop_row_numbers(simd, &mut tokens, kinds, cursor.field == 0)?;
    }
    let mut numbers = Numbers::find(
        block,
        kinds,
        tokens,
        reader.dialect,
        reader.style.missing_word.bytes(),
    )?;
    numbers.missing |= Mask::new(simd, rows.empty_last_cells);
    Ok(Parsed {
        length: tokens.length,
        numbers,
        rows,
    })
}
