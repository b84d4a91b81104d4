//! Recognises the formats that are read at any offset, and not from start to end.

use super::registry::refuse_unused;
use super::{stack, zip};
use crate::grid::bytes::{Blob, Bytes, Compression, History, decompress};
use crate::grid::content::Content;
use crate::grid::error::GridError;
use crate::grid::options::ReadOptions;

type Open<'a> = fn(Blob, History, &ReadOptions) -> Result<Content<'a>, GridError>;

/// Takes off compression and containers. Any bytes that are left are text or plain binary cells.
pub(in crate::grid) fn unpack<'a>(
    mut content: Content<'a>,
    options: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    while let Content::Bytes(mut bytes) = content {
        decompress(&mut bytes)?;
        let Some(open) = recognise(&mut bytes, options)? else {
            return stack::open_if_apart(bytes, options);
        };
        let history = bytes.history;
        let blob = bytes.into_blob()?;
        // A file that changes shows all kinds of faults, which are not the cause.
        content =
            open(blob.clone(), history, options).or_else(|error| blob.verify().and(Err(error)))?;
    }
    if let Content::Grid(source) = &content
        && source.shape().detected.parts == 0
    {
        refuse_unused(source.shape(), false, options)?;
    }
    Ok(content)
}

fn recognise<'a>(
    bytes: &mut Bytes<'_>,
    options: &ReadOptions,
) -> Result<Option<Open<'a>>, GridError> {
    Ok(Some(match bytes.peek(0..Compression::SIGNATURE)? {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => zip::open,
        // Raw cells may well start as these do: -1 is the mark of an Arrow stream.
        _ if options.dtype.is_some() => return Ok(None),
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1' | b'E', ..b' ', ..] => super::parquet::open,
        #[cfg(feature = "arrow")]
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, _, _, _, 0, ..] => {
            super::arrow::open
        }
        #[cfg(feature = "tiff")]
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => super::tiff::open,
        _ => return Ok(None),
    }))
}
