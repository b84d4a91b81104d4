//! Opens an input's bytes, and lets detection look at their start.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::blob::{Blob, Mapping};
use super::boxes::AsciiBoxes;
use super::frames::Frames;
use super::map::Map;
use super::stream::{Fill, Reader, Stream};
use super::watch::Watch;
use crate::engine::{EngineError, Progress, lock};
use crate::grid::error::{GridError, Limit};

/// A stream is copied to a file this many bytes at a time.
const SPOOL_STEP: usize = 1 << 20;
/// The least that a stream is read by while its start is examined.
const LEAST_READ: usize = 64 << 10;

pub(in crate::grid) struct Bytes<'a> {
    pub store: Store<'a>,
    /// The input's size before any decompression, if it is known.
    pub size: Option<u64>,
    /// Whether this is a plain file that is streamed, though another machine may well map it.
    pub is_unmapped: bool,
    pub history: History,
    /// The file that is being read, unless all of it has been read and verified.
    file: Option<Blob>,
    /// Whether the bytes are no longer those of the file.
    is_decoded: bool,
    progress: Option<&'a Progress>,
    /// The frames of a zstd file, which other threads can decompress ahead.
    pub(super) frames: Option<Arc<Frames>>,
}

/// What the bytes came out of.
#[derive(Clone, Copy, Default)]
pub(in crate::grid) struct History {
    pub compression: Option<&'static str>,
    /// Whether they have been examined for compression, which is taken off only once.
    pub is_decompressed: bool,
    /// How many archives are around them.
    pub archives: usize,
    /// The format of the workbook, if they are one of its sheets written as CSV.
    pub workbook: Option<&'static str>,
    /// The lines above them, if they are one board of a text.
    pub lines_before: u64,
}

pub(in crate::grid) enum Store<'a> {
    Map(Arc<Map>),
    Memory(Cow<'a, [u8]>),
    Stream(Mutex<Stream<'a>>),
}

impl<'a> Bytes<'a> {
    fn new(store: Store<'a>, size: Option<u64>) -> Self {
        Self {
            store,
            size,
            is_unmapped: false,
            history: History::default(),
            file: None,
            is_decoded: false,
            progress: None,
            frames: None,
        }
    }

    pub fn slice(bytes: &'a [u8]) -> Self {
        Self::new(Store::Memory(bytes.into()), Some(bytes.len() as u64))
    }

    pub fn owned(bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        Self::new(Store::Memory(bytes.into()), Some(size))
    }

    pub fn stream(reader: impl Read + Send + 'a) -> Self {
        Self::new(Store::Stream(Stream::new(reader).into()), None)
    }

    #[cfg(unix)]
    pub fn stdin(mapping: Mapping) -> Result<Self, GridError> {
        use std::os::fd::AsFd;
        let mut file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        // The shell may have read part of it.
        if file.stream_position().is_ok_and(|position| position > 0) {
            return Ok(Self::stream(file));
        }
        Self::file(file, mapping)
    }

    #[cfg(not(unix))]
    pub fn stdin(_: Mapping) -> Result<Self, GridError> {
        Ok(Self::stream(io::stdin()))
    }

    pub fn file(file: File, mapping: Mapping) -> Result<Self, GridError> {
        let metadata = file.metadata()?;
        #[cfg(unix)]
        if !metadata.is_file() {
            return Ok(Self::stream(super::pipe::Pipe::new(file)));
        }
        // Files under /proc claim to be empty.
        if metadata.len() == 0 {
            return Ok(Self::stream(file));
        }
        Self::of(Blob::file(Watch::new(file, &metadata), mapping))
    }

    /// Reads a blob if it is small, and otherwise maps it, or streams it if it cannot be mapped.
    pub fn of(blob: Blob) -> Result<Self, GridError> {
        if blob.is_small() {
            let bytes = blob.to_vec();
            blob.verify()?;
            return Ok(Self::owned(bytes?));
        }
        let store = match blob.map() {
            Some(map) => Store::Map(map.into()),
            None => Store::Stream(Stream::new(blob.reader()).into()),
        };
        let size = blob.len();
        Ok(Self {
            is_unmapped: matches!(store, Store::Stream(_)),
            file: Some(blob),
            ..Self::new(store, Some(size))
        })
    }

    /// As [`Self::of`], but reads all of a blob that cannot be mapped.
    pub fn all_of(blob: Blob) -> Result<Self, GridError> {
        let bytes = Self::of(blob.clone())?;
        if bytes.whole().is_some() {
            return Ok(bytes);
        }
        let bytes = blob.to_vec()?;
        blob.verify()?;
        Ok(Self::owned(bytes))
    }

    /// The bytes in a form that can be read at any offset. A stream is spooled to a temporary file.
    pub fn into_blob(mut self) -> Result<Blob, GridError> {
        if let Some(file) = self.file.take_if(|_| !self.is_decoded) {
            return Ok(file);
        }
        if let Store::Memory(bytes) = self.store {
            return Ok(Blob::memory(bytes.into_owned()));
        }
        let mut spool = tempfile::tempfile().map_err(Limit::Spool)?;
        loop {
            let bytes = self.peek(0..SPOOL_STEP)?;
            let length = bytes.len();
            spool.write_all(bytes).map_err(Limit::Spool)?;
            self.discard(length);
            if length < SPOOL_STEP {
                break;
            }
        }
        self.verify()?;
        let metadata = spool.metadata()?;
        Ok(Blob::file(Watch::new(spool, &metadata), Mapping::Allowed))
    }

    /// Some of the bytes as an input of their own, which shares the file if it can.
    pub fn part<'b>(&mut self, range: Range<usize>) -> Result<Bytes<'b>, GridError> {
        let mut part = match self
            .file
            .as_ref()
            .filter(|_| self.map().is_some() && range.len() > SPOOL_STEP)
        {
            Some(file) => Bytes::of(file.part(range.start as u64..range.end as u64)?)?,
            None => Bytes::owned(self.peek(range)?.to_vec()),
        };
        part.history = self.history;
        Ok(part)
    }

    /// Lets an idle thread do work that the reader would otherwise have to do in turn.
    pub fn assist(&self, threads: impl FnOnce() -> usize) {
        if let Some(frames) = &self.frames {
            frames.decompress_ahead(threads());
        }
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

    pub fn map(&self) -> Option<&Arc<Map>> {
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
        let frames_map = self.frames.as_deref().map(Frames::map);
        if self
            .map()
            .map(Arc::as_ref)
            .or(frames_map)
            .is_some_and(Map::has_faulted)
        {
            return Err(GridError::Changed);
        }
        self.file.as_ref().map_or(Ok(()), Blob::verify)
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
    pub fn decode(
        &mut self,
        decoder: impl FnOnce(Reader<'a>) -> io::Result<Reader<'a>>,
    ) -> io::Result<()> {
        let store = std::mem::replace(&mut self.store, Store::Memory(Cow::default()));
        let encoded = match (store, &self.file) {
            (Store::Stream(stream), _) => {
                stream.into_inner().unwrap_or_else(PoisonError::into_inner)
            }
            (Store::Memory(bytes), _) => Stream::new(Cursor::new(bytes)),
            (Store::Map(_), Some(file)) => Stream::new(file.reader()),
            (Store::Map(_), None) => unreachable!("a map comes from a watched file"),
        };
        self.become_stream(encoded.through(decoder)?);
        Ok(())
    }

    pub(super) fn become_stream(&mut self, stream: Stream<'a>) {
        self.store = Store::Stream(stream.into());
        self.is_unmapped = false;
        self.is_decoded = true;
    }

    /// The file and its map, if the bytes are mapped.
    pub(super) fn mapped_file(&self) -> Option<(Blob, Arc<Map>)> {
        self.file.clone().zip(self.map().cloned())
    }
}
