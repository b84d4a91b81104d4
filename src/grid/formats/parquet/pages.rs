//! Gives the `parquet` crate its bytes, after checking the sizes that it would allocate.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};

use super::hybrid::take_varint;
use crate::grid::bytes::{Blob, BlobReader};
use crate::grid::cells::can_spare;
use crate::grid::error::GridError;
use crate::grid::formats::guard::guarded;

pub(super) const FORMAT: &str = "Parquet";
/// Enough for the header of a page, with its statistics.
const HEADER_BYTES: usize = 128;
/// In Thrift, the next field as a 32-bit integer.
const NEXT_INTEGER: u8 = 0x15;

pub(super) type Pages = SerializedPageReader<File>;

pub(super) struct File {
    pub blob: Blob,
    /// The most that a page may decompress to.
    pub page_limit: u64,
}

/// The pages of one column in one row group.
pub(super) fn open(
    blob: &Blob,
    chunk: &ColumnChunkMetaData,
    rows: usize,
) -> Result<Pages, GridError> {
    let file = File {
        blob: blob.clone(),
        page_limit: chunk.uncompressed_size().unsigned_abs(),
    };
    guarded(FORMAT, || Pages::new(Arc::new(file), chunk, rows, None))
}

/// A page's header starts with its type, and then with twice its size after decompression.
fn declared_size(mut header: &[u8]) -> Option<u64> {
    header = header.strip_prefix(&[NEXT_INTEGER])?;
    take_varint(&mut header)?;
    header = header.strip_prefix(&[NEXT_INTEGER])?;
    Some(take_varint(&mut header)? / 2)
}

/// Checks a header when it is first read. The crate also asks for readers of other places, and never reads those.
pub(super) struct HeaderReader {
    bytes: BufReader<BlobReader>,
    page_limit: Option<u64>,
}

impl Read for HeaderReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(limit) = self.page_limit.take()
            && let Some(size) = declared_size(self.bytes.fill_buf()?)
            && (size > limit || !can_spare(size))
        {
            return Err(io::Error::other(format!("a page claims {size} bytes")));
        }
        self.bytes.read(buffer)
    }
}

impl Length for File {
    fn len(&self) -> u64 {
        self.blob.len()
    }
}

impl ChunkReader for File {
    type T = HeaderReader;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let rest = self.blob.part(start..self.len()).map_err(external)?;
        let bytes = BufReader::with_capacity(HEADER_BYTES, rest.reader());
        Ok(HeaderReader {
            bytes,
            page_limit: Some(self.page_limit),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes> {
        Ok(self
            .blob
            .part_at(start, length as u64)
            .map_err(external)?
            .to_vec()?
            .into())
    }
}

fn external<E>(_: E) -> ParquetError {
    ParquetError::EOF("it points past its own end".to_owned())
}
