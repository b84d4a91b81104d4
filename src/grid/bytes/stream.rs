//! A window on bytes that can be read only once.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::grid::error::{GridError, Limit};

pub(in crate::grid) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// The error with which a pipe says that it has nothing yet. Decoders pass it on, and can resume.
#[derive(Debug, thiserror::Error)]
#[error("the pipe has stalled")]
pub(super) struct Stall;

pub(in crate::grid) struct Stream<'a> {
    reader: Reader<'a>,
    /// Bytes that are read and not yet taken.
    pub window: Vec<u8>,
    has_ended: bool,
    /// Bytes read from the input itself, before any decompression.
    consumed: Arc<AtomicU64>,
}

/// How a request for bytes turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grid) enum Fill {
    Full,
    /// There are fewer, since the input ends.
    Ended,
    /// There are fewer so far, since the writer of a pipe pauses.
    Stalled,
}

impl<'a> Stream<'a> {
    pub fn new(reader: impl Read + Send + 'a) -> Self {
        let count = Arc::default();
        let counted = Counted {
            reader,
            count: Arc::clone(&count),
        };
        Self::counted_by(Box::new(counted), count)
    }

    /// A stream whose reader itself adds to `consumed`.
    pub(super) fn counted_by(reader: Reader<'a>, consumed: Arc<AtomicU64>) -> Self {
        Self {
            reader,
            window: Vec::new(),
            has_ended: false,
            consumed,
        }
    }

    /// The stream of what `decoder` makes of this one, its window included.
    pub(super) fn through(
        self,
        decoder: impl FnOnce(Reader<'a>) -> io::Result<Reader<'a>>,
    ) -> io::Result<Self> {
        // A terminal would wait for a second Ctrl-D.
        let unread = if self.has_ended { 0 } else { u64::MAX };
        let encoded = Cursor::new(self.window).chain(self.reader.take(unread));
        Ok(Self::counted_by(decoder(Box::new(encoded))?, self.consumed))
    }

    pub fn consumed(&self) -> u64 {
        self.consumed.load(Relaxed)
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Reads until the window holds `length` bytes.
    pub fn fill(&mut self, length: usize) -> Result<Fill, GridError> {
        let wanted = length.saturating_sub(self.window.len());
        if wanted == 0 {
            return Ok(Fill::Full);
        }
        if self.has_ended {
            return Ok(Fill::Ended);
        }
        reserve(&mut self.window, wanted)?;
        let mut reader = self.reader.by_ref().take(wanted as u64);
        match reader.read_to_end(&mut self.window) {
            Ok(count) if count == wanted => Ok(Fill::Full),
            Ok(_) => {
                self.has_ended = true;
                Ok(Fill::Ended)
            }
            Err(error) if is_stall(&error) => Ok(Fill::Stalled),
            Err(error) => Err(error.into()),
        }
    }

    /// Hands over the window, and keeps a copy of its bytes from `keep` on.
    pub fn take_window(&mut self, keep: usize) -> Result<Vec<u8>, GridError> {
        let mut next = Vec::new();
        reserve(&mut next, self.window.len())?;
        next.extend_from_slice(&self.window[keep..]);
        Ok(std::mem::replace(&mut self.window, next))
    }
}

pub(super) fn is_stall(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Stall>())
}

fn reserve(buffer: &mut Vec<u8>, more: usize) -> Result<(), Limit> {
    let bytes = buffer.len().saturating_add(more);
    buffer
        .try_reserve(more)
        .map_err(|_| Limit::LineMemory { bytes })
}

pub(super) struct Counted<R> {
    pub reader: R,
    pub count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.count.fetch_add(length as u64, Relaxed);
        Ok(length)
    }
}
