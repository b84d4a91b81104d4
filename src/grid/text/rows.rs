//! Counts the fields of each row, for the vector reader.

use fearless_simd::prelude::*;

use super::dialect::Dialect;
use super::lines::completes_crlf;
use super::mask::{self, Doubt, Mask, WORD, WORDS, Words, through_first};
use super::reader::TextReader;
use super::state::ADRIFT;
use super::tokens::Tokens;

/// How far the vector reader has come. It is always at the start of a field.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub at: usize,
    /// Fields so far in this row, labels included.
    pub field: usize,
    /// Cells written so far.
    pub count: usize,
}

/// What each row must be.
#[derive(Clone, Copy)]
pub(super) struct RowRules<'a> {
    pub dialect: &'a Dialect,
    /// Fields in a row, labels included.
    pub fields: usize,
    /// The most fields that the first row may have. A reader that is adrift does not know.
    pub limit: usize,
    /// Whether a bracket, or labels other than a row number, precede each row.
    pub is_prefixed: bool,
    /// How many fields of each row are in its prefix.
    pub fields_in_prefix: usize,
}

/// What the rows of a block come to.
pub(super) struct RowCount {
    /// The field number after the block.
    pub field: usize,
    pub blank_lines: u64,
    /// The row ends that also end an empty last cell.
    pub empty_last_cells: Words,
}

impl<'a> RowRules<'a> {
    pub fn new(reader: &TextReader<'a>) -> Self {
        let dialect = reader.dialect;
        let fields_in_prefix = if reader.style.is_numbered {
            0
        } else {
            dialect.labels
        };
        Self {
            dialect,
            fields: reader.fields,
            limit: reader.field_limit(),
            is_prefixed: dialect.is_bracketed() || fields_in_prefix > 0,
            fields_in_prefix,
        }
    }

    /// Whether a line has cells and nothing else.
    #[inline(always)]
    pub fn has_bare_lines(&self) -> bool {
        self.dialect.labels == 0 && !self.is_prefixed
    }

    /// Whether a line may end anywhere, once it has this many fields. A reader that is adrift has to
    /// take note of its first line end.
    #[inline(always)]
    pub fn may_wrap_after(&self, fields: usize) -> bool {
        self.dialect.flat && fields < ADRIFT
    }

    /// Whether a line end after this many fields ends a row, and a cell comes next.
    #[inline(always)]
    pub fn may_end_line_after(&self, fields: usize) -> bool {
        self.has_bare_lines() && (fields == self.fields || self.may_wrap_after(fields))
    }

    /// Checks the length of each row that ends in the block at `from` of `bytes`.
    #[inline(always)]
    pub fn count<S: Simd>(
        &self,
        simd: S,
        tokens: &Tokens<S>,
        bytes: &[u8],
        from: Cursor,
    ) -> Result<RowCount, Doubt> {
        let mut count = RowCount {
            field: from.field,
            blank_lines: 0,
            empty_last_cells: [0; WORDS],
        };
        if tokens.row_ends.is_empty() {
            count.field += tokens.fields().count();
        } else if self.may_wrap_after(from.field) {
            let ended = tokens.row_ends.last().map_or(0, |last| last + 1);
            count.field = (tokens.fields() & !Mask::before(simd, ended)).count();
        } else {
            self.count_rows(&mut count, tokens, bytes, from.at)?;
        }
        match count.field <= self.limit {
            true => Ok(count),
            false => Err(Doubt(0)),
        }
    }

    #[inline(always)]
    fn count_rows<S: Simd>(
        &self,
        count: &mut RowCount,
        tokens: &Tokens<S>,
        bytes: &[u8],
        at: usize,
    ) -> Result<(), Doubt> {
        let words = tokens
            .fields()
            .words()
            .into_iter()
            .zip(tokens.row_ends.words());
        let bare_ends = tokens.bare_ends.words();
        let cells_in_row = self.fields - self.fields_in_prefix;
        // How many of the word's fields should come before the next row end. It wraps if there are too many.
        let mut due = self.fields.wrapping_sub(count.field);
        for (index, (fields, mut row_ends)) in words.enumerate() {
            while row_ends != 0 {
                let so_far = (fields & through_first(row_ends)).count_ones() as usize;
                if so_far != due {
                    let bit = row_ends.trailing_zeros() as usize;
                    let row_end = WORD * index + bit;
                    let is_bare = bare_ends[index] >> bit & 1 == 1;
                    count.field = (self.fields + so_far).wrapping_sub(due);
                    self.excuse(count, row_end, is_bare, completes_crlf(bytes, at + row_end))?;
                }
                due = so_far + cells_in_row;
                row_ends &= row_ends - 1;
            }
            due = due.wrapping_sub(fields.count_ones() as usize);
        }
        count.field = self.fields.wrapping_sub(due);
        Ok(())
    }

    /// A row may lack fields if it is a blank line, or if its last cell is empty.
    #[inline(always)]
    fn excuse(
        &self,
        count: &mut RowCount,
        row_end: usize,
        is_bare: bool,
        follows_return: bool,
    ) -> Result<(), Doubt> {
        if count.field == 0 && !self.is_prefixed {
            count.blank_lines += u64::from(!follows_return);
            return Ok(());
        }
        let lacks_last = count.field > 0 && count.field + 1 == self.fields && is_bare;
        if lacks_last && self.dialect.may_end_with_missing_cell() {
            mask::set(&mut count.empty_last_cells, row_end);
            return Ok(());
        }
        Err(Doubt(row_end))
    }
}
