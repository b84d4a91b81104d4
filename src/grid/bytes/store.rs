//! Opens an input's bytes, and lets detection look at their start.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::boxes::AsciiBoxes;
use super::map::Map;
use super::stream::{Fill, Reader, Stream};
use super::watch::Watch;
use crate::engine::{EngineError, Progress, lock};
use crate::grid::error::{GridError, Invalid};

/// Up to this size, reading a file costs less than mapping it.
const SMALL_FILE: u64 = 128 << 10;
/// The least that a stream is read by while its start is examined.
const LEAST_READ: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grid) enum Mapping {
    Allowed,
    Forbidden,
    /// Even a small file is mapped.
    #[cfg(test)]
    Forced,
}

pub(in crate::grid) struct Bytes<'a> {
    pub store: Store<'a>,
    /// The input's size before any decompression, if it is known.
    pub size: Option<u64>,
    /// Whether this is a plain file that is streamed, though another machine may well map it.
    pub is_unmapped: bool,
    watch: Option<Watch>,
    progress: Option<&'a Progress>,
}

pub(in crate::grid) enum Store<'a> {
    Map(Map),
    Memory(Cow<'a, [u8]>),
    Stream(Mutex<Stream<'a>>),
}

impl<'a> Bytes<'a> {
    fn new(store: Store<'a>, size: Option<u64>) -> Self {
        Self {
            store,
            size,
            is_unmapped: false,
            watch: None,
            progress: None,
        }
    }

    pub fn slice(bytes: &'a [u8]) -> Self {
        Self::new(Store::Memory(bytes.into()), Some(bytes.len() as u64))
    }

    pub fn stream(reader: impl Read + Send + 'a) -> Self {
        Self::new(Store::Stream(Stream::new(reader).into()), None)
    }

    #[cfg(unix)]
    pub fn stdin(mapping: Mapping) -> Result<Self, GridError> {
        use std::os::fd::AsFd;
        Self::file(io::stdin().as_fd().try_clone_to_owned()?.into(), mapping)
    }

    #[cfg(not(unix))]
    pub fn stdin(_: Mapping) -> Result<Self, GridError> {
        Ok(Self::stream(io::stdin()))
    }

    pub fn file(mut file: File, mapping: Mapping) -> Result<Self, GridError> {
        let metadata = file.metadata()?;
        let size = metadata.len();
        if metadata.is_dir() {
            return Err(Invalid::Directory.into());
        }
        #[cfg(unix)]
        if !metadata.is_file() {
            return Ok(Self::stream(super::pipe::Pipe::new(file)));
        }
        // Files under /proc claim to be empty, and the shell may have read part of stdin.
        if size == 0 || file.stream_position()? != 0 {
            return Ok(Self::stream(file));
        }

        let watch = Watch::new(file, &metadata);
        #[cfg(test)]
        if mapping == Mapping::Forced {
            let store = Store::Map(Map::new(&watch.file).expect("the file can be mapped"));
            return Ok(Self {
                watch: Some(watch),
                ..Self::new(store, Some(size))
            });
        }
        if size <= SMALL_FILE {
            let mut bytes = Vec::with_capacity(size as usize);
            (&watch.file).take(size).read_to_end(&mut bytes)?;
            watch.verify()?;
            return Ok(Self::new(Store::Memory(bytes.into()), Some(size)));
        }
        let map = (mapping == Mapping::Allowed).then(|| Map::new(&watch.file));
        let store = match map.flatten() {
            Some(map) => Store::Map(map),
            None => Store::Stream(Stream::new(watch.file.try_clone()?).into()),
        };
        Ok(Self {
            is_unmapped: matches!(store, Store::Stream(_)),
            watch: Some(watch),
            ..Self::new(store, Some(size))
        })
    }

    /// Makes a wait for a stalled pipe end when `progress` is cancelled.
    pub fn cancel_with(&mut self, progress: &'a Progress) {
        self.progress = Some(progress);
    }

    /// All the bytes, unless they are a stream.
    pub fn whole(&self) -> Option<&[u8]> {
        match &self.store {
            Store::Map(map) => Some(map.bytes()),
            Store::Memory(bytes) => Some(bytes),
            Store::Stream(_) => None,
        }
    }

    pub fn map(&self) -> Option<&Map> {
        match &self.store {
            Store::Map(map) => Some(map),
            Store::Memory(_) | Store::Stream(_) => None,
        }
    }

    /// The bytes of `range` that exist.
    pub fn peek(&mut self, range: Range<usize>) -> Result<&[u8], GridError> {
        self.peek_until(range, |_| false)
    }

    /// As [`Self::peek`], but does not wait for a stalled pipe if the bytes so far are enough.
    pub fn peek_until(
        &mut self,
        range: Range<usize>,
        is_enough: impl Fn(&[u8]) -> bool,
    ) -> Result<&[u8], GridError> {
        let within = |bytes: &[u8]| range.start.min(bytes.len())..range.end.min(bytes.len());
        let bytes: &[u8] = match &mut self.store {
            Store::Map(map) => map.bytes(),
            Store::Memory(bytes) => bytes,
            Store::Stream(stream) => {
                let stream = stream.get_mut().unwrap_or_else(PoisonError::into_inner);
                while stream.window.len() < range.end {
                    if self.progress.is_some_and(Progress::is_cancelled) {
                        return Err(EngineError::Cancelled.into());
                    }
                    let fill = stream.fill(range.end.max(stream.window.len() + LEAST_READ))?;
                    if fill != Fill::Stalled || is_enough(&stream.window[within(&stream.window)]) {
                        break;
                    }
                }
                &stream.window
            }
        };
        Ok(&bytes[within(bytes)])
    }

    /// The bytes that a stream has read, before any decompression.
    pub fn consumed(&self) -> Option<u64> {
        match &self.store {
            Store::Stream(stream) => Some(lock(stream).consumed()),
            Store::Map(_) | Store::Memory(_) => None,
        }
    }

    /// Lets go of the first `length` bytes, and returns by how much that moves the offsets of the rest.
    pub fn discard(&mut self, length: usize) -> usize {
        match &self.store {
            Store::Stream(stream) => lock(stream).window.drain(..length).len(),
            Store::Map(map) => {
                map.mark_finished(length);
                map.release_finished(1);
                0
            }
            Store::Memory(_) => 0,
        }
    }

    /// Fails if the bytes read so far may not be those of one version of the file.
    pub fn verify(&self) -> Result<(), GridError> {
        if self.map().is_some_and(Map::has_faulted) {
            return Err(GridError::Changed);
        }
        self.watch.as_ref().map_or(Ok(()), Watch::verify)
    }

    /// Follows a byte order mark. Returns the encoding's name and where the text starts.
    pub fn decode_text(&mut self) -> Result<(Option<&'static str>, usize), GridError> {
        match encoding_rs::Encoding::for_bom(self.peek(0..3)?) {
            None => Ok((None, 0)),
            // UTF-8 needs no decoding, and so stays mapped.
            Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => {
                Ok((Some(encoding.name()), mark))
            }
            Some((encoding, _)) => {
                self.decode(|bytes| Ok(Box::new(encoding_rs_io::DecodeReaderBytes::new(bytes))))?;
                Ok((Some(encoding.name()), 0))
            }
        }
    }

    /// Turns the lines of a boxed table into `|`, `-` and `+`.
    pub fn flatten_boxes(&mut self) -> io::Result<()> {
        self.decode(|text| Ok(Box::new(AsciiBoxes::new(text))))
    }

    /// Becomes the stream of what `decoder` makes of these bytes.
    pub(super) fn decode(
        &mut self,
        decoder: impl FnOnce(Reader<'a>) -> io::Result<Reader<'a>>,
    ) -> io::Result<()> {
        let store = std::mem::replace(&mut self.store, Store::Memory(Cow::default()));
        let encoded = match (store, &self.watch) {
            (Store::Stream(stream), _) => {
                stream.into_inner().unwrap_or_else(PoisonError::into_inner)
            }
            (Store::Memory(bytes), _) => Stream::new(Cursor::new(bytes)),
            (Store::Map(_), Some(watch)) => Stream::new(watch.file.try_clone()?),
            (Store::Map(_), None) => unreachable!("a map comes from a watched file"),
        };
        self.store = Store::Stream(encoded.through(decoder)?.into());
        self.is_unmapped = false;
        Ok(())
    }
}
