//! Takes compression off an input.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use super::frames::Frames;
use super::store::Bytes;
use super::stream::{Reader, Stream, is_stall};
use crate::grid::error::GridError;

const READ_BUFFER: usize = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(in crate::grid) enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    #[cfg(feature = "xz")]
    Xz,
}

impl Compression {
    /// How many bytes [`Self::of`] needs.
    pub const SIGNATURE: usize = 10;

    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            // A frame, or a skippable frame.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            // Then a block, which starts with the digits of pi, or the end of the stream.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => Some(Self::Bzip2),
            #[cfg(feature = "xz")]
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// Reads every member, frame or stream of `compressed`.
    pub fn decoder(self, compressed: Reader<'_>) -> io::Result<Reader<'_>> {
        let compressed = BufReader::with_capacity(READ_BUFFER, compressed);
        Ok(self.name_errors(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(compressed)?),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(compressed)),
            #[cfg(feature = "xz")]
            Self::Xz => {
                use liblzma::stream::{CONCATENATED, Stream};
                let stream =
                    Stream::new_stream_decoder(crate::grid::limits::XZ_MEMORY_LIMIT, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(compressed, stream))
            }
        }))
    }

    fn name_errors(self, decoder: Reader<'_>) -> Reader<'_> {
        Box::new(Named {
            decoder,
            name: self.into(),
        })
    }
}

/// Decompresses the bytes if they are compressed, unless that has been done.
pub(in crate::grid) fn decompress(bytes: &mut Bytes<'_>) -> Result<(), GridError> {
    if std::mem::replace(&mut bytes.history.is_decompressed, true) {
        return Ok(());
    }
    let Some(compression) = Compression::of(bytes.peek(0..Compression::SIGNATURE)?) else {
        return Ok(());
    };
    bytes.history.compression = Some(compression.into());
    let mapped = bytes
        .mapped_file()
        .filter(|_| compression == Compression::Zstd);
    match mapped.and_then(|(file, map)| Frames::new(file, map)) {
        Some(frames) => {
            let reader = compression.name_errors(Box::new(Arc::clone(&frames).reader()));
            bytes.become_stream(Stream::counted_by(reader, frames.consumed()));
            bytes.frames = Some(frames);
        }
        None => bytes.decode(|compressed| compression.decoder(compressed))?,
    }
    Ok(())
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
