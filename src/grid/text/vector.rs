//! The fast reader: a block at a time, for as long as it can vouch for every byte.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::block::{Alphabet, BLOCK, Block, VIEW, equal};
use super::dialect::{Dialect, Rows};
use super::plain::{self, Cursor, Shape};
use super::state::{ADRIFT, Place, State};
use super::strict::TextReader;
use super::{number, scientific};
use crate::engine::prefetch;
use crate::grid::cells::{CellBuffer, Integer, Kind, Spare};
use crate::grid::error::GridError;
use crate::grid::options::Separator;

/// The most cells read in one call.
const RUN: usize = 16 << 10;

/// Reads until `out` has about `enough` cells. Returns whether the strict reader must take a turn.
pub(super) fn read(
    level: Level,
    reader: &mut TextReader<'_>,
    enough: usize,
    out: &mut CellBuffer,
) -> Result<bool, GridError> {
    let room = (enough - out.len()).min(RUN) + BLOCK;
    let (count, refused) = match out.kind() {
        Kind::U8 => read_as(level, reader, out.spare::<u8>(room)?),
        Kind::I32 => read_as(level, reader, out.spare::<i32>(room)?),
        _ => read_as(level, reader, out.spare::<i64>(room)?),
    };
    out.commit(count);
    Ok(refused)
}

fn read_as<T: Integer>(
    level: Level,
    reader: &mut TextReader<'_>,
    spare: Spare<'_, T>,
) -> (usize, bool) {
    dispatch!(level, simd => read_blocks(simd, reader, spare))
}

#[inline(always)]
fn read_blocks<S: Simd, T: Integer>(
    simd: S,
    reader: &mut TextReader<'_>,
    spare: Spare<'_, T>,
) -> (usize, bool) {
    let alphabet = Alphabet::new(reader.dialect, reader.numbered);
    let rules = RowRules {
        fields: reader.fields,
        limit: reader.field_limit(),
        flat: reader.dialect.flat,
        may_be_blank: !alphabet.prefixed,
        may_end_with_missing_cell: reader.dialect.may_end_with_missing_cell(),
    };
    let (bytes, missing_word) = (reader.bytes, reader.missing_word);
    let (mut at, mut field, mut count) = (reader.at, reader.state.field, 0);
    let row_fields =
        (reader.dialect.labels == 0 && !alphabet.prefixed && !rules.flat).then_some(rules.fields);
    let shape = Shape {
        separator: alphabet.separator,
        has_empty_fields: reader.dialect.separator != Separator::Blanks
            && reader.dialect.rows == Rows::Lines,
        row_fields,
        field_limit: rules.limit,
    };
    let (mut place, mut streak, mut patience) = (Place::Row, 0, 0);
    let refused = loop {
        let Some(cells) = spare.cells[count..].first_chunk_mut::<BLOCK>() else {
            break false;
        };
        let Some(view) = bytes[at..].first_chunk::<VIEW>() else {
            break true;
        };
        prefetch(simd, view, 0);
        let text = u8x64::from_slice(simd, &view[..BLOCK]);
        let Some(mut block) = Block::new(text, alphabet) else {
            break true;
        };
        let Some(next_field) = rules.advance(&mut block, field) else {
            break true;
        };
        if alphabet.numbered && block.drop_numbers(text, field == 0).is_none() {
            break true;
        }
        let converted = convert(simd, view, text, &block, alphabet, missing_word, cells);
        let Some(missing) = (if converted.is_some() {
            converted
        } else {
            convert_tokens(view, block, reader.dialect, cells)
        }) else {
            break true;
        };
        let marks = block.starts | block.empties;
        if let Some(flags) = spare
            .missing
            .get_mut(count..)
            .and_then(|flags| flags.first_chunk_mut())
        {
            number::pack_flags(simd, missing, marks, flags);
        } else if missing != 0 {
            break true;
        }
        if block.idle_ends != 0 {
            let follows_return = at > 0 && bytes[at - 1] == b'\r';
            let after_returns = equal(text, b'\r') << 1 | u64::from(follows_return);
            let blank_lines = block.idle_ends & !(after_returns & equal(text, b'\n'));
            reader.skipped_lines += u64::from(blank_lines.count_ones());
        }
        (at, field, count) = (
            at + block.length,
            next_field,
            count + marks.count_ones() as usize,
        );

        if alphabet.prefixed && block.row_ends != 0 {
            let Some(first_cell) = reader.skip_row_prefix(at) else {
                place = Place::Between;
                break true;
            };
            (at, field) = (first_cell, reader.dialect.labels);
        } else if converted.is_none() && field >= reader.dialect.labels {
            let end =
                scientific::read(simd, bytes, spare.cells, shape, Cursor { at, field, count });
            spare
                .missing
                .iter_mut()
                .take(end.count)
                .skip(count)
                .for_each(|flag| *flag = 0);
            Cursor { at, field, count } = end;
        } else if T::KIND == Kind::U8 && field >= reader.dialect.labels {
            // A run that ends early wastes a stride, so each such run makes the next wait longer.
            streak += 1;
            if streak > patience {
                let cells = bytemuck::cast_slice_mut::<T, u8>(spare.cells);
                let cursor = Cursor { at, field, count };
                let (has_flags, is_plain) = (!spare.missing.is_empty(), block.is_plain(missing));
                let is_single = !has_flags
                    && block.digits == 0x5555_5555_5555_5555
                    && reader.fields > 4 * BLOCK;
                let end = if has_flags && is_plain {
                    plain::small_numbers::<S, true, false>(
                        simd,
                        bytes,
                        (cells, spare.missing),
                        (shape, missing_word),
                        cursor,
                    )
                } else if has_flags {
                    cursor
                } else if !is_plain {
                    plain::small_numbers::<S, false, true>(
                        simd,
                        bytes,
                        (cells, &mut []),
                        (shape, &[]),
                        cursor,
                    )
                } else if is_single {
                    plain::single_digits(simd, bytes, cells, shape, cursor)
                } else {
                    plain::small_numbers::<S, false, false>(
                        simd,
                        bytes,
                        (cells, &mut []),
                        (shape, &[]),
                        cursor,
                    )
                };
                patience = if !is_single && end.at - at < 4 * plain::STRIDE {
                    (4 * patience + 8).min(1 << 12)
                } else {
                    0
                };
                streak = 0;
                Cursor { at, field, count } = end;
            }
        }
    };
    if field == 0 && !reader.dialect.is_bracketed() {
        place = Place::Between;
    }
    (reader.at, reader.state) = (at, State { field, place });
    (count, refused)
}

struct RowRules {
    fields: usize,
    limit: usize,
    flat: bool,
    may_be_blank: bool,
    may_end_with_missing_cell: bool,
}

impl RowRules {
    /// Checks the length of each row that ends in the block, and returns the field number after it.
    #[inline(always)]
    fn advance(&self, block: &mut Block, mut field: usize) -> Option<usize> {
        let (mut marks, mut row_ends) = (block.starts | block.empties, block.row_ends);
        while row_ends != 0 {
            let through = row_ends ^ (row_ends - 1);
            field += (marks & through).count_ones() as usize;
            if field != self.fields {
                let bare_end = block.bare_ends & row_ends & through;
                if field > 0
                    && field + 1 == self.fields
                    && bare_end != 0
                    && self.may_end_with_missing_cell
                {
                    block.empties |= bare_end;
                } else if field == 0 && self.may_be_blank {
                    block.idle_ends |= row_ends & through;
                } else if !self.flat || field >= ADRIFT {
                    return None;
                }
            }
            (field, marks, row_ends) = (0, marks & !through, row_ends & !through);
        }
        Some(field + marks.count_ones() as usize).filter(|&field| field <= self.limit)
    }
}

/// Writes the block's cells if they are spelt simply, and returns where the missing ones start.
#[inline(always)]
fn convert<S: Simd, T: Integer>(
    simd: S,
    view: &[u8; VIEW],
    text: u8x64<S>,
    block: &Block,
    alphabet: Alphabet,
    missing_word: &[u8],
    cells: &mut [T; BLOCK],
) -> Option<u64> {
    let (mut digits, mut others, mut missing, mut signs) =
        (block.digits, block.others, block.empties, 0);
    if others != 0 && !missing_word.is_empty() {
        let (starts, letters) = block.find_word(text, missing_word);
        (missing, others) = (missing | starts, others & !letters);
    }
    let mut inner = *block;
    if others != 0
        && let quotes @ 1.. = equal(text, b'"') & others
        && let Some(unquoted) = block.unquoted(quotes)
    {
        (inner, others) = (unquoted, others ^ quotes);
    }
    if others != 0 && T::KIND != Kind::U8 {
        signs = equal(text, b'-') & inner.starts & (digits >> 1);
        others &= !signs;
    }
    if others != 0
        && let Some(fractions) = inner.zero_fractions(text, alphabet)
    {
        (digits, others) = (digits & !fractions, others & !fractions);
    }
    if others != 0 {
        return None;
    }

    let lasts = digits & !(digits >> 1);
    let long = (0..3).fold(digits & (digits >> 1), |run, step| {
        run & (run >> [1, 2, 4][step])
    });
    if T::KIND == Kind::U8 {
        let values = number::bytes(simd, text, digits)?;
        number::pack(
            simd,
            values,
            lasts | missing,
            bytemuck::cast_slice_mut::<T, u8>(cells).first_chunk_mut()?,
        );
    } else if T::KIND == Kind::I32 && S::u8s::LEN == BLOCK && long | missing == 0 {
        number::gather(simd, text, digits, lasts, bytemuck::cast_slice_mut(cells));
    } else {
        let mut firsts = (digits & !(digits << 1)) | missing;
        for cell in &mut cells[..firsts.count_ones() as usize] {
            let first = firsts.trailing_zeros() as usize % BLOCK;
            firsts &= firsts - 1;
            let count = (digits >> first).trailing_ones() as usize;
            let value = if count == 0 {
                0
            } else {
                number::integer(view, first, count)?
            };
            *cell = T::narrow(if signs << 1 >> first & 1 == 1 {
                -value
            } else {
                value
            })?;
        }
    }
    Some(missing)
}

/// [`convert`] for tokens of any spelling.
#[inline(always)]
fn convert_tokens<T: Integer>(
    view: &[u8; VIEW],
    block: Block,
    dialect: &Dialect,
    cells: &mut [T; BLOCK],
) -> Option<u64> {
    let (mut marks, mut missing) = (block.starts | block.empties, 0);
    for cell in &mut cells[..marks.count_ones() as usize] {
        let start = marks.trailing_zeros() as usize % BLOCK;
        marks &= marks - 1;
        let length = ((block.digits | block.others) >> start).trailing_ones() as usize;
        let value = if length == 0 {
            None
        } else {
            dialect.read_cell(&view[start..start + length]).ok()?
        };
        missing |= u64::from(value.is_none()) << start;
        *cell = T::narrow(value.unwrap_or(0))?;
    }
    Some(missing)
}
