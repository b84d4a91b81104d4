//! Takes compression off an input.

use std::io::{self, BufReader, Read};

use super::store::Bytes;
use super::stream::{Reader, is_stall};
use crate::grid::error::GridError;

const READ_BUFFER: usize = 128 << 10;

/// Decompresses gzip or zstd, with every member or frame, and names the format.
pub(in crate::grid) fn decompress(
    bytes: &mut Bytes<'_>,
) -> Result<Option<&'static str>, GridError> {
    let name = match bytes.peek(0..4)? {
        [0x1f, 0x8b, 8, _] => "gzip",
        // A frame, or a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => "zstd",
        _ => return Ok(None),
    };
    bytes.decode(|compressed| {
        let compressed = BufReader::with_capacity(READ_BUFFER, compressed);
        let decoder: Reader<'_> = match name {
            "gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            _ => Box::new(zstd::Decoder::with_buffer(compressed)?),
        };
        Ok(Box::new(Named { decoder, name }))
    })?;
    Ok(Some(name))
}

/// Says which decompressor an error came from.
struct Named<'a> {
    decoder: Reader<'a>,
    name: &'static str,
}

impl Read for Named<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.name;
        self.decoder.read(buffer).map_err(|error| {
            let message = match error.kind() {
                _ if error.raw_os_error().is_some() || is_stall(&error) => return error,
                io::ErrorKind::UnexpectedEof => format!("the {name} data is cut short"),
                _ => format!("cannot decompress the {name} data: {error}"),
            };
            io::Error::new(error.kind(), message)
        })
    }
}
