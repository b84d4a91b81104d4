//! The quick way through a column: pages of indices into a dictionary of up to 256 numbers.

use bytes::{Buf, Bytes};
use fearless_simd::Level;
use parquet::basic::Encoding::{PLAIN, PLAIN_DICTIONARY, RLE, RLE_DICTIONARY};
use parquet::column::page::{Page, PageReader};

use super::dictionary::{Dictionary, MOST_ENTRIES};
use super::hybrid::Hybrid;
use super::pages::FORMAT;
use super::pages::Pages;
use crate::grid::binary::Encoding;
use crate::grid::cells::CellBuffer;
use crate::grid::error::GridError;
use crate::grid::formats::frame::Values;
use crate::grid::formats::guard::{damaged, guarded};
use crate::grid::formats::slab;

pub(super) struct IndexedReader {
    /// Dropped after the last page, so that the next column can use the memory of its decompressor.
    pages: Option<Pages>,
    /// In the pages that are yet to be read.
    rows_left: usize,
    level: Level,
    is_nullable: bool,
    dictionary: Dictionary,
    page: Option<IndexedPage>,
}

struct IndexedPage {
    rows_left: usize,
    /// 1 for each row that is not null.
    presence: Option<Hybrid>,
    indices: Hybrid,
}

impl IndexedReader {
    /// `None` unless the column starts with a small dictionary of good cells. Its numbers are stored as
    /// `encoding` says, if they are plain ones.
    pub fn new(
        mut pages: Pages,
        rows: usize,
        encoding: Option<&Encoding>,
        is_nullable: bool,
        level: Level,
    ) -> Result<Option<Self>, GridError> {
        if !guarded(FORMAT, || pages.peek_next_page())?.is_some_and(|page| page.is_dict) {
            return Ok(None);
        }
        let Some(Page::DictionaryPage {
            buf,
            num_values,
            encoding: stored_as,
            ..
        }) = guarded(FORMAT, || pages.get_next_page())?
        else {
            return Ok(None);
        };
        // The crate's own reader would allocate this many.
        if num_values as usize > buf.len() {
            return Err(damaged(FORMAT, "a dictionary is longer than its page"));
        }
        let is_small =
            num_values as usize <= MOST_ENTRIES && matches!(stored_as, PLAIN | PLAIN_DICTIONARY);
        let is_whole = |encoding: &&Encoding| {
            buf.len() == num_values as usize * encoding.dtype.size && !encoding.dtype.big_endian
        };
        let mut entries = CellBuffer::default();
        let is_good = |encoding| slab::decode(level, encoding, &buf, &mut entries).is_ok();
        if !(is_small && encoding.filter(is_whole).is_some_and(is_good)) {
            return Ok(None);
        }
        let dictionary = Dictionary::new(entries)?;
        let mut reader = Self {
            pages: Some(pages),
            rows_left: rows,
            level,
            is_nullable,
            dictionary,
            page: None,
        };
        Ok(reader.turn_page()?.then_some(reader))
    }

    /// Returns false if the next page is of another kind.
    fn turn_page(&mut self) -> Result<bool, GridError> {
        let page = guarded(FORMAT, || {
            self.pages.as_mut().map_or(Ok(None), Pages::get_next_page)
        })?;
        self.page = page.and_then(|page| IndexedPage::new(page, self.is_nullable));
        let rows = self.page.as_ref().map_or(0, |page| page.rows_left);
        self.rows_left = self.rows_left.saturating_sub(rows);
        if self.rows_left == 0 {
            self.pages = None;
        }
        Ok(self.page.is_some())
    }

    /// Returns false if the rows reach a page of another kind. The values are then of no use.
    pub fn read(&mut self, rows: usize, values: &mut Values) -> Result<bool, GridError> {
        let cut_short = || damaged(FORMAT, "a page has too few values");
        let mut done = 0;
        while done < rows {
            let Some(page) = self.page.as_mut().filter(|page| page.rows_left > 0) else {
                if !self.turn_page()? {
                    return Ok(false);
                }
                continue;
            };
            let step = page.rows_left.min(rows - done);
            let mut numbers = step;
            if let Some(presence) = &mut page.presence
                && !presence.skip_run_of(1, step)
            {
                let flags = presence.take(self.level, step).ok_or_else(cut_short)?;
                values.present.resize(done, true);
                values.present.extend(flags.iter().map(|&flag| flag == 1));
                numbers = memchr::memchr_iter(1, flags).count();
            }
            let indices = page
                .indices
                .take(self.level, numbers)
                .ok_or_else(cut_short)?;
            if !self
                .dictionary
                .look_up(self.level, indices, &mut values.numbers)?
            {
                return Err(damaged(FORMAT, "an index is past its dictionary"));
            }
            page.rows_left -= step;
            done += step;
        }
        if !values.present.is_empty() {
            values.present.resize(rows, true);
        }
        Ok(true)
    }
}

impl IndexedPage {
    fn new(page: Page, is_nullable: bool) -> Option<Self> {
        let rows_left = page.num_values() as usize;
        let (mut bytes, presence_bytes): (Bytes, _) = match page {
            Page::DataPage {
                mut buf,
                encoding: RLE_DICTIONARY | PLAIN_DICTIONARY,
                def_level_encoding,
                ..
            } => {
                let length = match (is_nullable, def_level_encoding) {
                    (false, _) => 0,
                    (true, RLE) => buf.try_get_u32_le().ok()?,
                    (true, _) => return None,
                };
                (buf, length as usize)
            }
            Page::DataPageV2 {
                buf,
                encoding: RLE_DICTIONARY | PLAIN_DICTIONARY,
                def_levels_byte_len,
                rep_levels_byte_len: 0,
                ..
            } => (buf, def_levels_byte_len as usize),
            _ => return None,
        };
        let presence = (presence_bytes <= bytes.len()).then(|| bytes.split_to(presence_bytes))?;
        let bits = bytes.try_get_u8().ok().filter(|&bits| bits <= 8)?;
        Some(Self {
            rows_left,
            presence: is_nullable.then(|| Hybrid::new(presence, 1)),
            indices: Hybrid::new(bytes, bits),
        })
    }
}
