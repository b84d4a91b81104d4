//! Bytes that any thread can read at any offset: a range of a file, or of memory.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use super::map::Map;
use super::watch::Watch;
use crate::grid::error::{GridError, Invalid};

/// Up to this size, reading a file costs less than mapping it.
const SMALL_FILE: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grid) enum Mapping {
    Allowed,
    Forbidden,
    /// Even a small file is mapped.
    #[cfg(test)]
    Forced,
}

#[derive(Clone)]
pub(in crate::grid) struct Blob {
    storage: Arc<Storage>,
    range: Range<u64>,
}

enum Storage {
    File(Watch, Mapping),
    Memory(Vec<u8>),
}

impl Blob {
    pub(super) fn file(watch: Watch, mapping: Mapping) -> Self {
        Self {
            range: 0..watch.length,
            storage: Storage::File(watch, mapping).into(),
        }
    }

    pub(super) fn memory(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len() as u64,
            storage: Storage::Memory(bytes).into(),
        }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// A range that the file itself names. It is held against the file's length, so that nothing is
    /// allocated for a size that a damaged header makes up.
    pub fn part(&self, range: Range<u64>) -> Result<Self, Invalid> {
        if range.start > range.end || range.end > self.len() {
            return Err(Invalid::PastTheEnd);
        }
        Ok(Self {
            storage: Arc::clone(&self.storage),
            range: self.range.start + range.start..self.range.start + range.end,
        })
    }

    /// As [`Self::part`], from a start and a length.
    pub fn part_at(&self, start: u64, length: u64) -> Result<Self, Invalid> {
        self.part(start..start.checked_add(length).ok_or(Invalid::PastTheEnd)?)
    }

    pub fn reader(&self) -> BlobReader {
        BlobReader {
            blob: self.clone(),
            position: 0,
        }
    }

    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.len() as usize)?;
        bytes.resize(self.len() as usize, 0);
        self.reader().read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether it is best read whole.
    pub(super) fn is_small(&self) -> bool {
        match *self.storage {
            #[cfg(test)]
            Storage::File(_, Mapping::Forced) => self.len() == 0,
            Storage::File(..) => self.len() <= SMALL_FILE,
            Storage::Memory(_) => true,
        }
    }

    /// A map of it, unless it is small, or may not or cannot be mapped.
    pub fn map(&self) -> Option<Map> {
        match &*self.storage {
            Storage::File(watch, mapping) if *mapping != Mapping::Forbidden && !self.is_small() => {
                Map::new(&watch.file, self.range.clone())
            }
            _ => None,
        }
    }

    /// Fails if the file has changed.
    pub fn verify(&self) -> Result<(), GridError> {
        match &*self.storage {
            Storage::File(watch, _) => watch.verify(),
            Storage::Memory(_) => Ok(()),
        }
    }
}

pub(in crate::grid) struct BlobReader {
    blob: Blob,
    position: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self
            .blob
            .len()
            .saturating_sub(self.position)
            .min(buffer.len() as u64);
        if wanted == 0 {
            return Ok(0);
        }
        let buffer = &mut buffer[..wanted as usize];
        let offset = self.blob.range.start + self.position;
        let length = match &*self.blob.storage {
            #[cfg(unix)]
            Storage::File(watch, _) => {
                std::os::unix::fs::FileExt::read_at(&watch.file, buffer, offset)?
            }
            #[cfg(windows)]
            Storage::File(watch, _) => {
                std::os::windows::fs::FileExt::seek_read(&watch.file, buffer, offset)?
            }
            Storage::Memory(bytes) => (&bytes[offset as usize..]).read(buffer)?,
        };
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.blob.len().checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
