//! Takes compression and UTF-16 off a source.

use std::io::{self, BufReader, Cursor, Read};

use super::{Source, Store, Stream, Whole};
use crate::grid::GridError;

type Bytes<'a> = Box<dyn Read + Send + 'a>;

const READ_BUFFER: usize = 128 << 10;

impl<'a> Source<'a> {
    /// Decompresses gzip or zstd, with every member or frame, and names the format.
    pub(in crate::grid) fn decompress(&mut self) -> Result<Option<&'static str>, GridError> {
        let name = match self.head(4)? {
            [0x1f, 0x8b, 8, _] => "gzip",
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => "zstd",
            _ => return Ok(None),
        };
        self.wrap(|compressed| {
            let compressed = BufReader::with_capacity(READ_BUFFER, compressed);
            Ok(match name {
                "gzip" => Box::new(Named(
                    flate2::bufread::MultiGzDecoder::new(compressed),
                    name,
                )),
                _ => Box::new(Named(zstd::Decoder::with_buffer(compressed)?, name)),
            })
        })?;
        Ok(Some(name))
    }

    /// Follows a byte order mark. Returns the encoding's name and where the text starts.
    pub(in crate::grid) fn decode_text(
        &mut self,
    ) -> Result<(Option<&'static str>, usize), GridError> {
        match encoding_rs::Encoding::for_bom(self.head(3)?) {
            None => Ok((None, 0)),
            // UTF-8 needs no decoding, and so stays mapped.
            Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => {
                Ok((Some(encoding.name()), mark))
            }
            Some((encoding, _)) => {
                self.wrap(|bytes| Ok(Box::new(encoding_rs_io::DecodeReaderBytes::new(bytes))))?;
                Ok((Some(encoding.name()), 0))
            }
        }
    }

    fn wrap(&mut self, decoder: impl FnOnce(Bytes<'a>) -> io::Result<Bytes<'a>>) -> io::Result<()> {
        let inner = match (
            std::mem::replace(&mut self.store, Store::Whole(Whole::Slice(&[]))),
            &self.watch.file,
        ) {
            (Store::Stream(stream), _) => stream,
            (Store::Whole(Whole::Slice(bytes)), _) => Stream::counting(bytes),
            (Store::Whole(Whole::Map(_)), Some((file, _))) => Stream::counting(file.try_clone()?),
            (Store::Whole(Whole::Map(_)), None) => unreachable!("a map comes from a watched file"),
        };
        let reader = decoder(Box::new(Cursor::new(inner.window).chain(inner.reader)))?;
        self.store = Store::Stream(Stream {
            reader,
            window: Vec::new(),
            ended: false,
            consumed: inner.consumed,
        });
        self.watch.unmapped = false;
        Ok(())
    }
}

/// Says which decompressor an error came from.
struct Named<R>(R, &'static str);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), format!("the {} data is cut short", self.1))
            }
            kind => io::Error::new(
                kind,
                format!("cannot decompress the {} data: {error}", self.1),
            ),
        })
    }
}
