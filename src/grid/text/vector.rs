//! The fast reader, for as long as it can vouch for every byte.
//!
//! Blocks take any of the usual spellings. Where one raises a doubt, it is tried again up to the doubtful
//! byte, and the strict reader takes over there. After each block a quicker path is tried, if one suits
//! what the text has looked like:
//!
//! | Path | Text |
//! |---|---|
//! | `plain` | Numbers with no labels, quotes or missing cells between them |
//! | `single_digits` | Long rows of `4,9,2` |
//! | `scientific` | `4.000000000000000000e+00` |

use fearless_simd::{Level, dispatch, prelude::*};

use super::block::{Block, Kinds, VIEW};
use super::mask::{BLOCK, Doubt, WORD};
use super::numbers::Numbers;
use super::pack::{self, Room};
use super::parse::parse;
use super::reader::TextReader;
use super::rows::{Cursor, RowRules};
use super::state::{Place, State};
use super::{bytes, exact, plain, scientific, single_digits};
use crate::engine::apart;
use crate::grid::cells::{CellBuffer, Integer, Kind, Spare};
use crate::grid::error::GridError;

/// How many cells may be written past those that are wanted.
const SPARE_CELLS: usize = plain::ROOM;

/// Why the vector reader stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    /// It has the cells that were asked for.
    Enough,
    /// The strict reader must take the next field.
    Doubt,
    /// The strict reader must take the labels or the bracket before a row.
    BeforeRow,
    /// The next block has a missing cell, and the buffer has no flags.
    NeedsFlags,
    /// The next block has a cell that does not fit the buffer's type.
    TooNarrow,
}

/// Reads `wanted` cells, or a few more.
pub(super) fn read(
    level: Level,
    reader: &mut TextReader<'_>,
    wanted: usize,
    out: &mut CellBuffer,
) -> Result<Pause, GridError> {
    match out.kind() {
        Kind::U8 => read_as::<u8>(level, reader, wanted, out),
        Kind::I32 => read_as::<i32>(level, reader, wanted, out),
        _ => read_as::<i64>(level, reader, wanted, out),
    }
}

fn read_as<T: Integer>(
    level: Level,
    reader: &mut TextReader<'_>,
    wanted: usize,
    out: &mut CellBuffer,
) -> Result<Pause, GridError> {
    let mut turn = Turn {
        rules: RowRules::new(reader),
        cursor: Cursor {
            at: reader.at,
            field: reader.state.field,
            count: 0,
        },
        out: out.spare::<T>(wanted + SPARE_CELLS)?,
        wanted,
        reader,
    };
    let pause = dispatch!(level, simd => turn.read(simd));
    let cursor = turn.cursor;
    reader.state = match pause {
        Pause::BeforeRow => State::default(),
        _ => turn.state(),
    };
    reader.at = cursor.at;
    out.commit(cursor.count);
    Ok(pause)
}

/// One turn of the vector reader.
struct Turn<'t, 'a, T> {
    reader: &'t mut TextReader<'a>,
    rules: RowRules<'a>,
    cursor: Cursor,
    out: Spare<'t, T>,
    wanted: usize,
}

impl<T: Integer> Turn<'_, '_, T> {
    fn state(&self) -> State {
        let field = self.cursor.field;
        match field == 0 && !self.reader.dialect.is_bracketed() {
            true => State::default(),
            false => State {
                field,
                place: Place::Row,
            },
        }
    }

    /// Leaves a bookmark, and says whether to go on.
    #[inline(always)]
    fn wants_more(&mut self) -> bool {
        let state = self.state();
        if let Some(wrapping) = &mut self.reader.wrapping {
            wrapping.note_place(self.cursor.count, self.cursor.at, state);
        }
        self.cursor.count < self.wanted && self.cursor.at < self.reader.bytes.len()
    }

    #[inline(always)]
    fn is_cell_next(&self) -> bool {
        self.cursor.field >= self.reader.dialect.labels
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S) -> Pause {
        while self.wants_more() {
            if self.reader.style.marks.has(b'e') && self.read_scientific(simd) {
                continue;
            }
            if let Err(pause) = self.read_block(simd) {
                return pause;
            }
        }
        Pause::Enough
    }

    #[inline(always)]
    fn read_block<S: Simd>(&mut self, simd: S) -> Result<(), Pause> {
        let dialect = self.reader.dialect;
        let rest = &self.reader.bytes[self.cursor.at..];
        let padded;
        let view = match rest.first_chunk() {
            Some(view) => view,
            None => {
                padded = pad(rest);
                &padded
            }
        };
        let block = Block {
            simd,
            view,
            marks: self.reader.style.marks,
        };
        let kinds = block.classify(dialect);

        let mut limit = BLOCK;
        let parsed = loop {
            let Doubt(doubtful) =
                match parse(block, &kinds, limit, self.reader, &self.rules, self.cursor) {
                    Ok(parsed) => break parsed,
                    Err(doubt) => doubt,
                };
            // With more marks to look for, the same block may pass.
            if limit == BLOCK && self.reader.style.marks.learn(view, dialect) {
                return Ok(());
            }
            limit = doubtful.min(limit - 1);
            if limit == 0 {
                return Err(Pause::Doubt);
            }
        };

        self.note_style(&kinds, &parsed.numbers);
        self.cursor.count += self.write(block, &parsed.numbers)?;
        self.cursor.at += parsed.length;
        self.cursor.field = parsed.rows.field;
        self.reader.skipped_lines += parsed.rows.blank_lines;
        if self.rules.is_prefixed && dialect.ends_row(view[parsed.length - 1]) {
            let first_cell = self.reader.skip_row_prefix(self.cursor.at);
            self.cursor.at = first_cell.ok_or(Pause::BeforeRow)?;
        }
        if limit < BLOCK {
            return Err(Pause::Doubt);
        }

        let style = &self.reader.style;
        let may_meet_marker = self
            .reader
            .markers()
            .iter()
            .any(|&marker| style.admits(marker));
        let expects_gaps = may_meet_marker || !parsed.numbers.missing.is_empty();
        if T::KIND == Kind::U8 && !expects_gaps && self.is_cell_next() {
            match single_digits::may_follow(parsed.numbers.digits, &self.rules) {
                true => self.read_single_digits(simd),
                false => self.read_plain(simd),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn note_style<S: Simd>(&mut self, kinds: &Kinds<S>, numbers: &Numbers<S>) {
        let style = &mut self.reader.style;
        style.longest = style.longest.max(numbers.longest);
        style.has_signs |= !numbers.signs.is_empty();
        style.has_spaces |= match self.reader.dialect.usual_separator() {
            b' ' => !(kinds.separators & !(kinds.digits << 1)).is_empty(),
            _ => style.marks.has(b' '),
        };
    }

    /// Writes the cells of a block and their flags, and returns how many they are.
    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        block: Block<'_, S>,
        numbers: &Numbers<S>,
    ) -> Result<usize, Pause> {
        let first = self.cursor.count;
        let cells = &mut self.out.cells[first..];
        let mut missing = numbers.missing;
        let count = if T::KIND == Kind::U8 {
            match &mut self.reader.wrapping {
                Some(wrapping) => wrapping.has_wrapped |= !self.reader.style.is_exact(),
                None if bytes::are_exact(block, numbers) => {}
                None => return Err(Pause::TooNarrow),
            }
            let cells = room(bytemuck::cast_slice_mut(cells));
            bytes::write(block, numbers, self.reader.markers(), &mut missing, cells)
        } else {
            exact::write(block, numbers, room(cells)).ok_or(Pause::TooNarrow)?
        };

        let has_flags = !self.out.missing.is_empty();
        match (has_flags, missing.is_empty()) {
            (false, true) => {}
            (false, false) => return Err(Pause::NeedsFlags),
            (true, true) => self.out.missing[first..first + BLOCK].fill(0),
            (true, false) => {
                let flags = room(&mut self.out.missing[first..]);
                pack::flags(block.simd, missing, numbers.lasts() | missing, flags);
            }
        }
        Ok(count)
    }

    #[inline(always)]
    fn read_plain<S: Simd>(&mut self, simd: S) {
        while self.wants_more() {
            let start = self.cursor;
            let cells: &mut [u8] = bytemuck::cast_slice_mut(&mut self.out.cells[start.count..]);
            let run = plain::Run {
                text: &self.reader.bytes[start.at..],
                cells: cells.first_chunk_mut().expect("there are spare cells"),
                style: &self.reader.style,
                rules: &self.rules,
                is_exact: self.reader.wrapping.is_none(),
                field: start.field,
            };
            let Some(end) = run.read(simd) else { return };
            self.pass_cells(Cursor {
                at: start.at + end.at,
                field: end.field,
                count: start.count + end.count,
            });
            if end.at <= plain::RUN - WORD {
                return;
            }
        }
    }

    #[inline(always)]
    fn read_single_digits<S: Simd>(&mut self, simd: S) {
        let cells = bytemuck::cast_slice_mut(self.out.cells);
        let end = apart(
            simd,
            #[inline(always)]
            || single_digits::read(simd, self.reader.bytes, cells, &self.rules, self.cursor),
        );
        self.pass_cells(end);
    }

    /// Says whether there were any.
    #[inline(always)]
    fn read_scientific<S: Simd>(&mut self, simd: S) -> bool {
        let start = self.cursor;
        if self.is_cell_next() {
            let bytes = self.reader.bytes;
            let to_cell = |value| T::narrow(self.reader.keep(value)?);
            let end = scientific::read(simd, bytes, self.out.cells, to_cell, &self.rules, start);
            self.pass_cells(end);
        }
        self.cursor.count > start.count
    }

    /// Moves past cells of which none is missing.
    #[inline(always)]
    fn pass_cells(&mut self, end: Cursor) {
        if let Some(flags) = self.out.missing.get_mut(self.cursor.count..end.count) {
            flags.fill(0);
        }
        self.cursor = end;
    }
}

#[inline(always)]
fn room<T>(spare: &mut [T]) -> &mut Room<T> {
    spare.first_chunk_mut().expect("there are spare cells")
}

/// The end of a text as a block. The zeros after it belong to a field that does not end.
#[cold]
fn pad(rest: &[u8]) -> [u8; VIEW] {
    let mut view = [0; VIEW];
    view[..rest.len()].copy_from_slice(rest);
    view
}
