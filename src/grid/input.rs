//! What a caller hands to a scan: where the grid is, and how to read it.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use super::bytes::{Bytes, Mapping};
use super::cells::{Integer, Kind};
use super::error::{GridError, Invalid};
use super::formats::{self, Memory};
use super::options::ReadOptions;
use super::source::Source;
use crate::engine::Progress;

/// A grid to read. The content decides the format.
pub struct Input<'a> {
    origin: Origin<'a>,
    options: ReadOptions,
    mapping: Mapping,
}

enum Origin<'a> {
    Path(PathBuf),
    Stdin,
    Stream(Box<dyn Read + Send + 'a>),
    Bytes(&'a [u8]),
    Cells {
        kind: Kind,
        bytes: &'a [u8],
        width: usize,
    },
}

impl<'a> Input<'a> {
    fn new(origin: Origin<'a>) -> Self {
        Self {
            origin,
            options: ReadOptions::default(),
            mapping: Mapping::Allowed,
        }
    }

    /// A file, which is memory-mapped if it is large and can be, and read otherwise.
    ///
    /// On Unix the first map installs a SIGBUS handler, so that a file cut short under the map is an
    /// error and not a crash. It passes every other SIGBUS to the handler that was there before.
    /// [`Input::unmapped`] avoids both the map and the handler.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::Path(path.into()))
    }

    /// Standard input, which is mapped if it is a file.
    pub fn stdin() -> Self {
        Self::new(Origin::Stdin)
    }

    /// Any stream, read in bounded memory.
    ///
    /// A job that ends early still waits for a `read` that has begun. A pipe that is opened by
    /// [`Input::path`] or [`Input::stdin`] never holds a job up in this way.
    pub fn reader(reader: impl Read + Send + 'a) -> Self {
        Self::new(Origin::Stream(Box::new(reader)))
    }

    /// The content of a file, in memory.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::new(Origin::Bytes(bytes))
    }

    /// Rows of `width` cells, scanned in place. They take no [`ReadOptions`].
    pub fn cells<T: Integer>(cells: &'a [T], width: usize) -> Self {
        Self::new(Origin::Cells {
            kind: T::KIND,
            bytes: bytemuck::cast_slice(cells),
            width,
        })
    }

    /// Says what the content alone cannot.
    pub fn with(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Reads a file as a stream, and never maps it. That is slower, and shards cannot split a large one.
    pub fn unmapped(self) -> Self {
        Self {
            mapping: Mapping::Forbidden,
            ..self
        }
    }

    /// Maps a file however small it is.
    #[cfg(test)]
    pub(crate) fn mapped(self) -> Self {
        Self {
            mapping: Mapping::Forced,
            ..self
        }
    }

    /// Opens the grid. A wait for a pipe ends when `progress` is cancelled.
    pub(crate) fn open(self, progress: &'a Progress) -> Result<Box<dyn Source + 'a>, GridError> {
        if let Origin::Cells { kind, bytes, width } = self.origin
            && self.options == ReadOptions::default()
        {
            return Ok(Box::new(Memory::new(kind, bytes, width)?));
        }
        let (mut bytes, options) = self.into_bytes()?;
        bytes.cancel_with(progress);
        formats::open(bytes, &options)
    }

    pub(super) fn into_bytes(self) -> Result<(Bytes<'a>, ReadOptions), GridError> {
        let bytes = match self.origin {
            Origin::Path(path) => Bytes::file(File::open(path)?, self.mapping)?,
            Origin::Stdin => Bytes::stdin(self.mapping)?,
            Origin::Stream(reader) => Bytes::stream(reader),
            Origin::Bytes(bytes) => Bytes::slice(bytes),
            Origin::Cells { .. } => return Err(Invalid::OptionsOnSlice.into()),
        };
        Ok((bytes, self.options))
    }
}
