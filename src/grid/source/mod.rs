//! The bytes of an input: all at once from a map or a slice, or a window on a stream.

mod map;
mod unwrap;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use self::map::Map;
use super::GridError;

/// The least that a stream is read by while its start is examined.
const LEAST_READ: usize = 64 << 10;

pub(super) struct Source<'a> {
    pub store: Store<'a>,
    pub watch: Watch,
}

pub(super) enum Store<'a> {
    Whole(Whole<'a>),
    Stream(Stream<'a>),
}

pub(super) enum Whole<'a> {
    Map(Map),
    Slice(&'a [u8]),
}

pub(super) struct Stream<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// Bytes that are read and not yet taken.
    pub window: Vec<u8>,
    pub ended: bool,
    /// Bytes read from the input itself, before any decompression.
    pub consumed: Arc<AtomicU64>,
}

/// The size of an input, and the means to tell whether it changed.
#[derive(Default)]
pub(super) struct Watch {
    pub size: Option<u64>,
    file: Option<(File, Option<SystemTime>)>,
    /// A file that other machines may well map, though this one could not.
    pub unmapped: bool,
}

impl<'a> Source<'a> {
    pub fn slice(bytes: &'a [u8]) -> Self {
        Self {
            store: Store::Whole(Whole::Slice(bytes)),
            watch: Watch {
                size: Some(bytes.len() as u64),
                ..Watch::default()
            },
        }
    }

    pub fn stream(reader: impl Read + Send + 'a) -> Self {
        Self {
            store: Store::Stream(Stream::counting(reader)),
            watch: Watch::default(),
        }
    }

    pub fn stdin() -> Result<Self, GridError> {
        #[cfg(unix)]
        return Self::file(
            std::os::fd::AsFd::as_fd(&io::stdin())
                .try_clone_to_owned()?
                .into(),
        );
        #[cfg(not(unix))]
        Ok(Self::stream(io::stdin()))
    }

    pub fn file(mut file: File) -> Result<Self, GridError> {
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(GridError::invalid("is a directory; name the files in it"));
        }
        // A larger pipe halves the hand-overs between the writer and the reader.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        // Files under /proc claim to be empty, and the shell may have read part of stdin.
        if !metadata.is_file() || metadata.len() == 0 || file.stream_position()? != 0 {
            return Ok(Self::stream(file));
        }
        let store = match Map::new(&file) {
            Some(map) => Store::Whole(Whole::Map(map)),
            None => Store::Stream(Stream::counting(file.try_clone()?)),
        };
        let unmapped = matches!(store, Store::Stream(_));
        Ok(Self {
            store,
            watch: Watch {
                size: Some(metadata.len()),
                file: Some((file, metadata.modified().ok())),
                unmapped,
            },
        })
    }

    /// The first `length` bytes, or all of them if there are fewer.
    pub fn head(&mut self, length: usize) -> Result<&[u8], GridError> {
        let bytes = match &mut self.store {
            Store::Whole(whole) => whole.bytes(),
            Store::Stream(stream) => {
                if stream.window.len() < length {
                    stream.fill(length.max(stream.window.len() + LEAST_READ))?;
                }
                &stream.window
            }
        };
        Ok(&bytes[..length.min(bytes.len())])
    }

    /// The bytes of `range` that exist.
    pub fn peek(&mut self, range: Range<usize>) -> Result<&[u8], GridError> {
        Ok(self.head(range.end)?.get(range.start..).unwrap_or_default())
    }

    /// The bytes that a stream has read, before any decompression.
    pub fn consumed(&self) -> Option<u64> {
        if let Store::Stream(stream) = &self.store {
            Some(stream.consumed.load(Relaxed))
        } else {
            None
        }
    }

    /// Lets go of the first `length` bytes, and returns by how much that moves the offsets of the rest.
    pub fn discard(&mut self, length: usize) -> usize {
        match &mut self.store {
            Store::Whole(_) => 0,
            Store::Stream(stream) => stream.window.drain(..length).len(),
        }
    }

    /// Fails if the bytes that were read may not be those of one version of the file.
    pub fn verify(&self) -> Result<(), GridError> {
        self.watch.verify(match &self.store {
            Store::Whole(whole) => Some(whole),
            Store::Stream(_) => None,
        })
    }
}

impl Watch {
    pub fn verify(&self, whole: Option<&Whole<'_>>) -> Result<(), GridError> {
        let Some((file, modified)) = &self.file else {
            return Ok(());
        };
        let now = file.metadata()?;
        let faulted = matches!(whole, Some(Whole::Map(map)) if map.faulted());
        if faulted || Some(now.len()) != self.size || now.modified().ok() != *modified {
            Err(GridError::Changed)
        } else {
            Ok(())
        }
    }
}

impl Whole<'_> {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Map(map) => map.bytes(),
            Self::Slice(bytes) => bytes,
        }
    }
}

impl<'a> Stream<'a> {
    fn counting(reader: impl Read + Send + 'a) -> Self {
        let consumed = Arc::default();
        Self {
            reader: Box::new(Counted(reader, Arc::clone(&consumed))),
            window: Vec::new(),
            ended: false,
            consumed,
        }
    }

    /// Reads until the window holds `length` bytes or the stream ends.
    pub fn fill(&mut self, length: usize) -> Result<(), GridError> {
        let wanted = length.saturating_sub(self.window.len());
        if self.ended || wanted == 0 {
            return Ok(());
        }
        reserve(&mut self.window, wanted)?;
        self.ended = self
            .reader
            .by_ref()
            .take(wanted as u64)
            .read_to_end(&mut self.window)?
            < wanted;
        Ok(())
    }

    /// Hands over the window, and keeps a copy of its bytes from `keep` on.
    pub fn take_window(&mut self, keep: usize) -> Result<Vec<u8>, GridError> {
        let mut next = Vec::new();
        reserve(&mut next, self.window.len())?;
        next.extend_from_slice(&self.window[keep..]);
        Ok(std::mem::replace(&mut self.window, next))
    }
}

fn reserve(bytes: &mut Vec<u8>, more: usize) -> Result<(), GridError> {
    let size = (bytes.len() + more).div_ceil(1 << 20);
    bytes.try_reserve(more).map_err(|_| {
        GridError::Limit(format!(
            "cannot get {size} MiB of memory to hold a few lines of the input"
        ))
    })
}

struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}
