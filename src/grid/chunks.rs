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
    overran: bool,
}

pub(super) enum Supply<'a, 'source> {
    Whole(&'a [u8]),
    Stream {
        stream: &'a mut Stream<'source>,
        lines: u64,
        reported: u64,
    },
}

/// The rules of cutting, which need no state.
#[derive(Clone, Copy)]
pub(super) struct Knife<'a> {
    pub layout: &'a Layout,
    pub cutting: Cutting,
    pub size: usize,
}

/// Where a chunk's own bytes end, and its overlap.
struct Cut {
    own: usize,
    end: usize,
    /// No end was found within the limit. The text is decoded all the same, as it may hold a fault that says more.
    overran: bool,
}

impl Knife<'_> {
    /// The end of the own bytes and of the overlap, as far as `bytes` shows them. `stop` is a boundary that ends a shard.
    fn find(self, bytes: &[u8], target: usize, stop: usize) -> (Option<usize>, Option<usize>) {
        let within = |own: Option<usize>| {
            Some(stop)
                .filter(|&stop| stop > 0 && stop <= own.unwrap_or(bytes.len()))
                .or(own)
        };
        match (&self.layout.body, self.cutting) {
            (Body::Text(dialect), Cutting::Bands { overlap }) => {
                let own = within(dialect.next_boundary(bytes, target - 1));
                (
                    own,
                    own.and_then(|own| dialect.skip_rows(bytes, own, overlap)),
                )
            }
            (Body::Text(dialect), Cutting::Cells { slack }) => {
                let own = within(dialect.cut_near(bytes, target, slack));
                (own, own)
            }
            (Body::Binary(dtype), cutting) => {
                let row = dtype.size * self.layout.width;
                let (unit, overlap) = if let Cutting::Bands { overlap } = cutting {
                    (row, overlap)
                } else {
                    (dtype.size, 0)
                };
                let own =
                    within(Some(target.next_multiple_of(unit)).filter(|&own| own <= bytes.len()));
                (
                    own,
                    own.map(|own| own + overlap * row)
                        .filter(|&end| end <= bytes.len()),
                )
            }
        }
    }

    /// Looks ever further past `target`.
    fn cut(
        self,
        supply: &mut Supply<'_, '_>,
        range: &Range<usize>,
        target: usize,
    ) -> Result<Cut, GridError> {
        let mut reach = self.size / 16 + 1;
        loop {
            if let Supply::Stream { stream, .. } = supply {
                stream.fill(target + reach)?;
            }
            let (bytes, at_end) = supply.view(range.start, target + reach);
            match self.find(bytes, target, range.len()) {
                (Some(own), Some(end)) if end < bytes.len() => {
                    return Ok(Cut {
                        own,
                        end,
                        overran: false,
                    });
                }
                (own, _) if at_end => {
                    return Ok(Cut {
                        own: own.unwrap_or(bytes.len()),
                        end: bytes.len(),
                        overran: false,
                    });
                }
                _ if reach >= OVERRUN_LIMIT => {
                    return Ok(Cut {
                        own: bytes.len(),
                        end: bytes.len(),
                        overran: true,
                    });
                }
                _ => reach = (2 * reach).min(OVERRUN_LIMIT),
            }
        }
    }

    /// Takes the chunk that starts `range`.
    fn take<'a>(
        self,
        supply: &mut Supply<'a, '_>,
        range: &Range<usize>,
        target: usize,
    ) -> Result<Chunk<'a>, GridError> {
        let (Cut { own, end, overran }, offset) = (self.cut(supply, range, target)?, range.start);
        let ends_input = supply.view(offset, end + 1).1;
        let (bytes, lines_before, progress) = match supply {
            Supply::Whole(bytes) => (
                Cow::Borrowed(&bytes[offset..offset + end]),
                None,
                own as u64,
            ),
            Supply::Stream {
                stream,
                lines,
                reported,
            } => {
                let before = *lines;
                *lines += if self.layout.dialect().is_some() {
                    count_lines(&stream.window, own)
                } else {
                    0
                };
                let mut bytes = stream.take_window(own)?;
                bytes.truncate(end);
                let consumed = stream.consumed.load(Relaxed);
                (
                    Cow::Owned(bytes),
                    Some(before),
                    consumed - std::mem::replace(reported, consumed),
                )
            }
        };
        Ok(Chunk {
            bytes,
            own,
            beyond: range.is_empty(),
            progress,
            offset,
            lines_before,
            starts_row: true,
            ends_input,
            overran,
        })
    }
}

impl Supply<'_, '_> {
    /// The `length` bytes from `offset`, and whether the input ends within them.
    fn view(&self, offset: usize, length: usize) -> (&[u8], bool) {
        let (rest, ended) = match self {
            Self::Whole(bytes) => (&bytes[offset..], true),
            Self::Stream { stream, .. } => (&stream.window[..], stream.ended),
        };
        (
            &rest[..length.min(rest.len())],
            ended && rest.len() < length,
        )
    }
}

/// A chunk, or the means for any thread to cut one. Finding a band's edges in a map faults pages in,
/// which must not happen under the lock that hands out tasks.
pub(crate) struct Ticket<'a>(Pending<'a>);

enum Pending<'a> {
    Cut(Result<Chunk<'a>, GridError>),
    /// The rows that start in `share`, of a shard that ends at `stop`.
    Band {
        knife: Knife<'a>,
        bytes: &'a [u8],
        share: Range<usize>,
        is_first: bool,
        stop: usize,
    },
}

impl<'a> Ticket<'a> {
    /// `None` if no row starts in this band.
    pub fn redeem(self) -> Result<Option<Chunk<'a>>, GridError> {
        let (knife, bytes, share, is_first, stop) = match self.0 {
            Pending::Cut(chunk) => return chunk.map(Some),
            Pending::Band {
                knife,
                bytes,
                share,
                is_first,
                stop,
            } => (knife, bytes, share, is_first, stop),
        };
        let in_reach = &bytes[..bytes.len().min(share.end + OVERRUN_LIMIT)];
        let start = if is_first {
            Some(share.start)
        } else {
            knife.layout.boundary(in_reach, share.start)
        };
        let start = start.filter(|&start| start < share.end.min(stop).min(bytes.len()));
        start
            .map(|start| knife.take(&mut Supply::Whole(bytes), &(start..stop), share.end - start))
            .transpose()
    }
}

pub(crate) struct Chunks<'a, 'source> {
    knife: Knife<'a>,
    supply: Supply<'a, 'source>,
    first: usize,
    /// The next chunk's start, and a boundary at which the chunks that were asked for end.
    range: Range<usize>,
    starts_row: bool,
    ended: bool,
}

impl<'a, 'source> Chunks<'a, 'source> {
    pub(super) fn new(
        knife: Knife<'a>,
        mut supply: Supply<'a, 'source>,
        range: Range<usize>,
    ) -> Self {
        if let Supply::Stream { stream, lines, .. } = &mut supply {
            *lines = count_lines(&stream.window, range.start);
            stream.window.drain(..range.start);
        }
        Self {
            knife,
            supply,
            first: range.start,
            ended: range.is_empty(),
            range,
            starts_row: true,
        }
    }
}

impl<'a> Iterator for Chunks<'a, '_> {
    type Item = Ticket<'a>;

    fn next(&mut self) -> Option<Ticket<'a>> {
        let (knife, start, stop) = (self.knife, self.range.start, self.range.end);
        if self.ended {
            return None;
        }
        // Bands aim at multiples of the size, so that each can be found without those before it.
        let is_band = matches!(knife.cutting, Cutting::Bands { .. });
        let target = knife.size
            - if is_band {
                (start - self.first) % knife.size
            } else {
                0
            };
        if let (Supply::Whole(bytes), true) = (&self.supply, is_band) {
            self.range.start += target;
            self.ended = self.range.start >= stop.min(bytes.len());
            return Some(Ticket(Pending::Band {
                knife,
                bytes,
                share: start..start + target,
                is_first: start == self.first,
                stop,
            }));
        }
        let mut chunk = knife.take(&mut self.supply, &self.range, target);
        self.ended = chunk.as_ref().is_ok_and(|chunk| {
            chunk.overran || (chunk.ends_input && chunk.own == chunk.bytes.len())
        }) || chunk.is_err();
        if let Ok(chunk) = &mut chunk {
            let ends_row = knife
                .layout
                .dialect()
                .zip(chunk.bytes[..chunk.own].last())
                .is_none_or(|(dialect, &byte)| dialect.ends_row(byte));
            chunk.starts_row = std::mem::replace(&mut self.starts_row, ends_row);
            self.range.start += chunk.own;
        }
        Some(Ticket(Pending::Cut(chunk)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        // The end of a shard cuts even a short input in two.
        let is_short = self.ended || self.supply.view(self.range.start, self.knife.size).1;
        (
            0,
            is_short.then_some(if self.range.end == usize::MAX { 1 } else { 2 }),
        )
    }
}

impl Chunk<'_> {
    /// Where the chunk's own bytes end in the input.
    pub fn end(&self) -> usize {
        self.offset + self.own
    }

    /// The error of a chunk that found no end, for when its text has no fault of its own.
    pub(super) fn check_end(&self) -> Result<(), GridError> {
        let message = || {
            format!(
                "over {} MiB of text pass without a row or a field ending, which is the limit",
                OVERRUN_LIMIT >> 20
            )
        };
        if self.overran {
            Err(GridError::Limit(message()))
        } else {
            Ok(())
        }
    }
}
