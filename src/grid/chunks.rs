//! Cuts an input into chunks that decode independently. A map and a stream give the same chunks.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::GridError;
use super::layout::{Body, Layout};
use super::source::Stream;
use super::text::count_lines;

/// How far past its target a chunk may run in search of an end, which bounds memory on endless input.
const OVERRUN_LIMIT: usize = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cutting {
    /// Whole rows, with this many rows of the next chunk after them.
    Bands { overlap: usize },
    /// Whole cells. A chunk ends with a row if one ends within `slack` bytes of its target.
    Cells { slack: usize },
}

pub(crate) struct Chunk<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The bytes before the overlap.
    pub own: usize,
    /// Whether the chunk lies past the range that was asked for.
    pub beyond: bool,
    /// Bytes of the input itself, before decompression, that this chunk accounts for.
    pub progress: u64,
    pub(super) offset: usize,
    /// Counted for streams only, since a map can be read again when an error needs it.
    pub(super) lines_before: Option<u64>,
    pub(super) starts_row: bool,
    pub(super) ends_input: bool,
}

pub(super) enum Supply<'a, 'source> {
    Whole(&'a [u8]),
    Stream { stream: &'a mut Stream<'source>, lines: u64, reported: u64 },
}

pub(crate) struct Chunks<'a, 'source> {
    layout: &'a Layout,
    supply: Supply<'a, 'source>,
    cutting: Cutting,
    size: usize,
    /// The next chunk's start, and a boundary at which the chunks that were asked for end.
    range: Range<usize>,
    starts_row: bool,
    ended: bool,
    overran: bool,
}

impl<'a, 'source> Chunks<'a, 'source> {
    pub(super) fn new(
        layout: &'a Layout,
        mut supply: Supply<'a, 'source>,
        range: Range<usize>,
        cutting: Cutting,
        size: usize,
    ) -> Self {
        if let Supply::Stream { stream, lines, .. } = &mut supply {
            *lines = count_lines(&stream.window, range.start);
            stream.window.drain(..range.start);
        }
        Self {
            layout,
            supply,
            cutting,
            size,
            ended: range.is_empty(),
            range,
            starts_row: true,
            overran: false,
        }
    }

    /// The end of the chunk's own bytes and of its overlap, if `bytes` reaches that far.
    fn find_cut(&self, bytes: &[u8], target: usize) -> (Option<usize>, Option<usize>) {
        let stop = Some(self.range.len()).filter(|&stop| stop > 0);
        let within = |own: Option<usize>| {
            own.into_iter().chain(stop.filter(|&stop| stop <= own.unwrap_or(bytes.len()))).min()
        };
        match (&self.layout.body, self.cutting) {
            (Body::Text(dialect), Cutting::Bands { overlap }) => {
                let own = within(dialect.next_boundary(bytes, target - 1));
                (own, own.and_then(|own| dialect.skip_rows(bytes, own, overlap)))
            }
            (Body::Text(dialect), Cutting::Cells { slack }) => {
                let own = within(dialect.cut_near(bytes, target, slack));
                (own, own)
            }
            (Body::Binary(dtype), cutting) => {
                let row = dtype.size * self.layout.width;
                let (unit, overlap) =
                    if let Cutting::Bands { overlap } = cutting { (row, overlap) } else { (dtype.size, 0) };
                let own = within(Some(target.next_multiple_of(unit)).filter(|&own| own <= bytes.len()));
                (own, own.map(|own| own + overlap * row).filter(|&end| end <= bytes.len()))
            }
        }
    }

    /// The next `length` bytes, and whether the input ends within them.
    fn view(&self, length: usize) -> (&[u8], bool) {
        let (rest, ended) = match &self.supply {
            Supply::Whole(bytes) => (&bytes[self.range.start..], true),
            Supply::Stream { stream, .. } => (&stream.window[..], stream.ended),
        };
        (&rest[..length.min(rest.len())], ended && rest.len() < length)
    }

    fn cut(&mut self) -> Result<Chunk<'a>, GridError> {
        let mut reach = self.size / 16 + 1;
        let (own, end) = loop {
            if let Supply::Stream { stream, .. } = &mut self.supply {
                stream.fill(self.size + reach)?;
            }
            let (bytes, at_end) = self.view(self.size + reach);
            match self.find_cut(bytes, self.size) {
                (Some(own), Some(end)) if end < bytes.len() => break (own, end),
                (own, _) if at_end => {
                    let (own, end) = (own.unwrap_or(bytes.len()), bytes.len());
                    self.ended = own == end;
                    break (own, end);
                }
                // The text is decoded all the same, as it may hold a fault that says more.
                _ if reach >= OVERRUN_LIMIT => {
                    let end = bytes.len();
                    self.overran = true;
                    break (end, end);
                }
                _ => reach = (2 * reach).min(OVERRUN_LIMIT),
            }
        };
        let ends_input = self.view(end + 1).1;
        let (offset, beyond) = (self.range.start, self.range.is_empty());
        let (bytes, lines_before, progress) = match &mut self.supply {
            Supply::Whole(bytes) => (Cow::Borrowed(&bytes[offset..offset + end]), None, own as u64),
            Supply::Stream { stream, lines, reported } => {
                let before = *lines;
                *lines += if self.layout.dialect().is_some() { count_lines(&stream.window, own) } else { 0 };
                let mut bytes = stream.take_window(own)?;
                bytes.truncate(end);
                let consumed = stream.consumed.load(Relaxed);
                (Cow::Owned(bytes), Some(before), consumed - std::mem::replace(reported, consumed))
            }
        };
        let ends_row = self
            .layout
            .dialect()
            .is_none_or(|dialect| bytes[..own].last().is_none_or(|&byte| dialect.ends_row(byte)));
        self.range.start += own;
        let starts_row = std::mem::replace(&mut self.starts_row, ends_row);
        Ok(Chunk { bytes, own, beyond, progress, offset, lines_before, starts_row, ends_input })
    }
}

impl<'a> Iterator for Chunks<'a, '_> {
    type Item = Result<Chunk<'a>, GridError>;

    fn next(&mut self) -> Option<Self::Item> {
        // Bands bring their own overlap. Other chunks go on until their reader has rows enough.
        if self.ended || (self.range.is_empty() && matches!(self.cutting, Cutting::Bands { .. })) {
            return None;
        }
        let overrun = || {
            format!(
                "over {} MiB of text pass without a row or a field ending, which is the limit",
                OVERRUN_LIMIT >> 20
            )
        };
        let chunk = if self.overran { Err(GridError::Limit(overrun())) } else { self.cut() };
        self.ended |= chunk.is_err();
        Some(chunk)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        // The end of a shard cuts even a short input in two.
        (0, self.view(self.size).1.then_some(if self.range.end == usize::MAX { 1 } else { 2 }))
    }
}
