//! Decompresses the frames of a mapped zstd file on several threads.
//!
//! The file is still read as one stream. Between their tasks, workers decompress the frames that come
//! next, so the reader mostly finds them ready and only copies them.

use std::collections::VecDeque;
use std::io::{self, BufReader, Cursor, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use zstd::zstd_safe::find_frame_compressed_size;

use super::blob::Blob;
use super::map::Map;
use super::stream::{Counted, Reader};
use crate::engine::lock;

/// Smaller frames are taken several at a time.
const LEAST_BATCH: usize = 128 << 10;
/// The end of a larger frame is not looked for. The reader decompresses it, and all after it, itself.
const LARGEST_FRAME: usize = 16 << 20;
/// The most that is decompressed ahead of one batch. The reader does the rest.
const MOST_AHEAD: u64 = 8 << 20;

pub(super) struct Frames {
    file: Blob,
    map: Arc<Map>,
    queue: Mutex<Queue>,
    is_ready: Condvar,
    consumed: Arc<AtomicU64>,
}

#[derive(Default)]
struct Queue {
    /// The offset of the first frame that no thread has taken.
    next: usize,
    /// Whether the frames from there on cannot be told apart.
    is_exhausted: bool,
    /// The batches that have been taken and not yet read, in order.
    batches: VecDeque<Batch>,
}

struct Batch {
    range: Range<usize>,
    /// `None` while a thread is at work on it.
    output: Option<io::Result<Reader<'static>>>,
}

impl Frames {
    /// `None` if the first frame is the only one, or is too large.
    pub fn new(file: Blob, map: Arc<Map>) -> Option<Arc<Self>> {
        frame_length(map.bytes()).filter(|&length| length < map.bytes().len())?;
        Some(Arc::new(Self {
            file,
            map,
            queue: Mutex::default(),
            is_ready: Condvar::new(),
            consumed: Arc::default(),
        }))
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    pub fn consumed(&self) -> Arc<AtomicU64> {
        Arc::clone(&self.consumed)
    }

    pub fn reader(self: Arc<Self>) -> impl Read + Send + 'static {
        FrameReader {
            frames: self,
            batch: Box::new(io::empty()),
            is_last: false,
        }
    }

    /// Decompresses batches until there is one in hand for each thread.
    pub fn decompress_ahead(&self, threads: usize) {
        self.map.release_finished(threads);
        let mut queue = lock(&self.queue);
        while threads > 1 && queue.batches.len() < threads && !queue.is_exhausted {
            queue = self.decompress_next(queue);
        }
    }

    /// Takes the next batch, and decompresses it without holding the lock.
    fn decompress_next<'f>(&'f self, mut queue: MutexGuard<'f, Queue>) -> MutexGuard<'f, Queue> {
        let mut range = queue.next..queue.next;
        while range.len() < LEAST_BATCH
            && let Some(length) = frame_length(&self.map.bytes()[range.end..])
        {
            range.end += length;
        }
        queue.next = range.end;
        queue.is_exhausted = range.len() < LEAST_BATCH;
        if range.is_empty() {
            return queue;
        }
        queue.batches.push_back(Batch {
            range: range.clone(),
            output: None,
        });
        drop(queue);

        let output = self.decompress(range.clone());
        let mut queue = lock(&self.queue);
        if let Some(batch) = queue.batches.iter_mut().find(|batch| batch.range == range) {
            batch.output = Some(output);
        }
        self.is_ready.notify_all();
        queue
    }

    fn decompress(&self, range: Range<usize>) -> io::Result<Reader<'static>> {
        let frames = Cursor::new(MapRange(Arc::clone(&self.map), range));
        let mut decoder = zstd::Decoder::with_buffer(frames)?;
        let mut start = Vec::with_capacity(MOST_AHEAD as usize);
        let outcome = decoder.by_ref().take(MOST_AHEAD).read_to_end(&mut start);
        let start = Cursor::new(start);
        Ok(match outcome? as u64 {
            MOST_AHEAD => Box::new(start.chain(decoder)),
            _ => Box::new(start),
        })
    }

    /// The next batch's output, and whether it is the rest of the file.
    fn take(&self) -> io::Result<(Reader<'static>, bool)> {
        let mut queue = lock(&self.queue);
        loop {
            if let Some(Batch {
                range,
                output: Some(output),
            }) = queue.batches.pop_front_if(|batch| batch.output.is_some())
            {
                self.map.mark_finished(range.start);
                self.consumed.fetch_add(range.len() as u64, Relaxed);
                return Ok((output?, false));
            }
            queue = match (queue.batches.len(), queue.is_exhausted) {
                (0, true) => return Ok((self.rest(queue.next as u64)?, true)),
                // Working on the batch after the one that is under way beats waiting for it.
                (0 | 1, false) => self.decompress_next(queue),
                _ => self
                    .is_ready
                    .wait(queue)
                    .unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    fn rest(&self, start: u64) -> io::Result<Reader<'static>> {
        let rest = self
            .file
            .part(start..self.file.len())
            .map_err(io::Error::other)?;
        if rest.len() == 0 {
            return Ok(Box::new(io::empty()));
        }
        let counted = Counted {
            reader: rest.reader(),
            count: self.consumed(),
        };
        Ok(Box::new(zstd::Decoder::with_buffer(
            BufReader::with_capacity(LEAST_BATCH, counted),
        )?))
    }
}

fn frame_length(bytes: &[u8]) -> Option<usize> {
    find_frame_compressed_size(&bytes[..bytes.len().min(LARGEST_FRAME)]).ok()
}

struct MapRange(Arc<Map>, Range<usize>);

impl AsRef<[u8]> for MapRange {
    fn as_ref(&self) -> &[u8] {
        &self.0.bytes()[self.1.clone()]
    }
}

struct FrameReader {
    frames: Arc<Frames>,
    batch: Reader<'static>,
    is_last: bool,
}

impl Read for FrameReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.batch.read(buffer)?;
            if length > 0 || buffer.is_empty() || self.is_last {
                return Ok(length);
            }
            (self.batch, self.is_last) = self.frames.take()?;
        }
    }
}
