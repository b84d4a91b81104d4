//! Decodes a *chunk*, which is a strip or a tile, some rows at a time.

use std::io::{self, BufRead, BufReader, Read};

use super::predictor::Predictor;
use crate::grid::bytes::Blob;
use crate::grid::cells::Pages;
use crate::grid::dtype::Dtype;
use crate::grid::error::GridError;
use crate::grid::formats::guard::damaged;

pub(super) const FORMAT: &str = "TIFF";
const READ_BUFFER: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    Plain,
    Lzw,
    PackBits,
    #[cfg(feature = "xz")]
    Xz,
    Zlib,
    Zstd,
}

/// How every chunk of a page is stored.
pub(super) struct Coding {
    /// A tile at the edge of the page is padded to this size.
    pub width: usize,
    pub height: usize,
    /// In a stored cell.
    pub bits: usize,
    /// That of a decoded cell.
    pub dtype: Dtype,
    pub is_big_endian: bool,
    pub codec: Codec,
    pub predictor: Predictor,
}

impl Coding {
    /// The bytes in a row of a chunk, after decompression.
    pub fn row_bytes(&self) -> usize {
        (self.width * self.bits).div_ceil(8)
    }
}

pub(super) struct ChunkReader<'c> {
    coding: &'c Coding,
    bytes: Box<dyn Read>,
}

impl<'c> ChunkReader<'c> {
    pub fn new(coding: &'c Coding, chunk: &Blob) -> io::Result<Self> {
        let buffered =
            || BufReader::with_capacity(chunk.len().min(READ_BUFFER) as usize, chunk.reader());
        let bytes: Box<dyn Read> = match coding.codec {
            Codec::Plain => Box::new(chunk.reader()),
            Codec::Lzw => Box::new(Lzw::new(buffered())),
            Codec::PackBits => Box::new(PackBits {
                packed: buffered(),
                run: Default::default(),
            }),
            #[cfg(feature = "xz")]
            Codec::Xz => crate::grid::bytes::Compression::Xz.decoder(Box::new(chunk.reader()))?,
            Codec::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(buffered())),
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(buffered())?.single_frame()),
        };
        Ok(Self { coding, bytes })
    }

    /// The next rows, as cells of the machine's byte order.
    pub fn read<'p>(&mut self, rows: usize, pages: &'p mut Pages) -> Result<&'p [u8], GridError> {
        let coding = self.coding;
        let decoded_row = coding.width * coding.dtype.size;
        let memory = pages.reserve::<u8>(rows * (decoded_row + coding.row_bytes()), 0)?;
        let (cells, spare) = memory.split_at_mut(rows * decoded_row);
        let mut fill = |bytes: &mut [u8]| {
            self.bytes
                .read_exact(bytes)
                .map_err(|error| damaged(FORMAT, error))
        };
        if coding.bits == 8 * coding.dtype.size {
            fill(cells)?;
            let is_swapped = coding.is_big_endian != cfg!(target_endian = "big");
            for row in cells.chunks_exact_mut(decoded_row) {
                coding
                    .predictor
                    .undo(row, coding.dtype.size, is_swapped, spare);
            }
        } else {
            let packed = &mut spare[..rows * coding.row_bytes()];
            fill(packed)?;
            for (packed, row) in packed
                .chunks_exact(coding.row_bytes())
                .zip(cells.chunks_exact_mut(decoded_row))
            {
                unpack_bits(packed, coding.bits, row, coding.dtype.size);
            }
        }
        Ok(cells)
    }

    /// Reads on past any padding, since the checksum comes after it.
    pub fn finish(self) -> Result<(), GridError> {
        if matches!(
            self.coding.codec,
            Codec::Plain | Codec::Lzw | Codec::PackBits
        ) {
            return Ok(());
        }
        let most = self.coding.height as u64 * self.coding.row_bytes() as u64;
        io::copy(&mut self.bytes.take(most), &mut io::sink())
            .map_err(|error| damaged(FORMAT, error))?;
        Ok(())
    }
}

/// Cells of any number of bits, with the highest bit first: of 4 bits, 0x49 is 4 and then 9.
fn unpack_bits(packed: &[u8], bits: usize, cells: &mut [u8], size: usize) {
    let mut bytes = packed.iter();
    let mut held = 0u64;
    let mut held_bits = 0;
    for cell in cells.chunks_exact_mut(size) {
        while held_bits < bits {
            held = held << 8 | bytes.next().map_or(0, |&byte| u64::from(byte));
            held_bits += 8;
        }
        held_bits -= bits;
        let value = held >> held_bits & ((1 << bits) - 1);
        cell.copy_from_slice(&value.to_le_bytes()[..size]);
        if cfg!(target_endian = "big") {
            cell.reverse();
        }
    }
}

struct Lzw<R> {
    packed: R,
    decoder: weezl::decode::Decoder,
}

impl<R> Lzw<R> {
    fn new(packed: R) -> Self {
        let configuration =
            weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
        // Some writers leave out the code that ends the data.
        Self {
            packed,
            decoder: configuration.with_yield_on_full_buffer(true).build(),
        }
    }
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.decode_bytes(self.packed.fill_buf()?, buffer);
            self.packed.consume(step.consumed_in);
            let status = step.status.map_err(io::Error::other)?;
            if step.consumed_out > 0 || !matches!(status, weezl::LzwStatus::Ok) {
                return Ok(step.consumed_out);
            }
        }
    }
}

/// A count n from 0 up is followed by n + 1 bytes, and one below 0 by a byte that stands for 1 − n.
struct PackBits<R> {
    packed: R,
    run: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for PackBits<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.run.fill_buf()?.is_empty() {
            let mut byte = [0];
            self.packed.read_exact(&mut byte)?;
            self.run.set_position(0);
            let run = self.run.get_mut();
            run.clear();
            match byte[0] as i8 {
                i8::MIN => {}
                count @ 0.. => {
                    run.resize(count as usize + 1, 0);
                    self.packed.read_exact(run)?;
                }
                count => {
                    self.packed.read_exact(&mut byte)?;
                    run.resize(usize::from(count.unsigned_abs()) + 1, byte[0]);
                }
            }
        }
        self.run.read(buffer)
    }
}
