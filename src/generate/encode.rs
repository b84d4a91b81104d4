//! The bytes of a dump. Each task's cells are encoded, and compressed, on their own.

use std::io::{self, Write};
use std::ops::Range;

use super::Dump;
use super::field::Field;

/// Cells made at a time, to stay in cache.
const PIECE: usize = 4096;
/// Ranges up to this size have their cells' text looked up.
const TABLE_LIMIT: u64 = 1 << 12;

/// How cells are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A line for each row, with this byte between cells.
    Text(u8),
    /// NumPy's format, in the narrowest integer type that holds the cells.
    Npy,
}

/// What goes around the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Many gzip members.
    Gzip,
    /// Many zstd frames.
    Zstd,
}

pub(super) struct Encoder<'a> {
    dump: &'a Dump,
    encoding: Encoding,
    least: i64,
    cell_size: usize,
    /// For small ranges: each value's text and a separator, with their length in the last byte.
    spellings: Vec<[u8; 8]>,
}

impl<'a> Encoder<'a> {
    pub fn new(dump: &'a Dump, encoding: Encoding) -> Self {
        let (mut least, mut greatest) = dump.range.clone().into_inner();
        if dump.planted > 0 {
            (least, greatest) = (least.min(1), greatest.max((dump.order * dump.order) as i64));
        }
        let fits = |&size: &usize| {
            if least < 0 {
                matches!(
                    (least >> (8 * size - 1), greatest >> (8 * size - 1)),
                    (-1, -1 | 0)
                )
            } else {
                greatest >> (8 * size) == 0
            }
        };
        let mut spellings = Vec::new();
        if let Encoding::Text(separator) = encoding
            && greatest.abs_diff(least) < TABLE_LIMIT
            && least > -100_000
            && greatest < 1_000_000
        {
            spellings.extend((least..=greatest).map(|value| {
                let (text, mut entry) = (value.to_string(), [separator; 8]);
                entry[..text.len()].copy_from_slice(text.as_bytes());
                entry[7] = text.len() as u8 + 1;
                entry
            }));
        }
        Self {
            dump,
            encoding,
            least,
            cell_size: [1, 2, 4].into_iter().find(fits).unwrap_or(8),
            spellings,
        }
    }

    pub fn encode(
        &self,
        field: &Field<'_>,
        cells: Range<u64>,
        compression: Option<Compression>,
    ) -> io::Result<Vec<u8>> {
        let mut bytes = if cells.start == 0 && self.encoding == Encoding::Npy {
            self.npy_header()
        } else {
            Vec::new()
        };
        // The longest cell has a sign, 19 digits and a separator.
        let (mut piece, mut spelt) = ([0; PIECE], vec![0; 21 * PIECE]);
        for start in cells.clone().step_by(PIECE) {
            let piece = &mut piece[..PIECE.min((cells.end - start) as usize)];
            field.fill(start, piece);
            let length = match self.encoding {
                Encoding::Text(separator) => self.write_text(piece, start, separator, &mut spelt),
                Encoding::Npy => self.write_binary(piece, &mut spelt),
            };
            if start == cells.start {
                bytes.reserve(
                    (length + length / 16) * (cells.end - start).div_ceil(PIECE as u64) as usize,
                );
            }
            bytes.extend_from_slice(&spelt[..length]);
        }
        match compression {
            None => Ok(bytes),
            Some(Compression::Zstd) => {
                let mut compressor = zstd::bulk::Compressor::new(1)?;
                compressor.include_checksum(true)?;
                compressor.compress(&bytes)
            }
            Some(Compression::Gzip) => {
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2));
                encoder.write_all(&bytes)?;
                encoder.finish()
            }
        }
    }

    fn write_text(&self, mut cells: &[i64], start: u64, separator: u8, out: &mut [u8]) -> usize {
        let (mut length, mut left_in_row) = (0, self.dump.columns - start % self.dump.columns);
        while let Some(row) = cells
            .split_off(..left_in_row.min(cells.len() as u64) as usize)
            .filter(|row| !row.is_empty())
        {
            for &cell in row {
                if let Some(entry) = self.spellings.get(cell.wrapping_sub(self.least) as usize) {
                    out[length..length + 8].copy_from_slice(entry);
                    length += usize::from(entry[7]);
                } else {
                    let mut digits = itoa::Buffer::new();
                    let text = digits.format(cell).as_bytes();
                    out[length..length + text.len()].copy_from_slice(text);
                    out[length + text.len()] = separator;
                    length += text.len() + 1;
                }
            }
            if row.len() as u64 == left_in_row {
                out[length - 1] = b'\n';
            }
            left_in_row = self.dump.columns;
        }
        length
    }

    fn write_binary(&self, cells: &[i64], out: &mut [u8]) -> usize {
        fn write<const SIZE: usize>(cells: &[i64], out: &mut [u8]) {
            out.as_chunks_mut::<SIZE>()
                .0
                .iter_mut()
                .zip(cells)
                .for_each(|(bytes, cell)| bytes.copy_from_slice(&cell.to_le_bytes()[..SIZE]));
        }
        [write::<1>, write::<2>, write::<4>, write::<8>][self.cell_size.ilog2() as usize](
            cells, out,
        );
        cells.len() * self.cell_size
    }

    /// Version 1.0, padded so that the cells are aligned to 64 bytes.
    fn npy_header(&self) -> Vec<u8> {
        let (order, family) = (
            if self.cell_size == 1 { '|' } else { '<' },
            if self.least < 0 || self.cell_size == 8 {
                'i'
            } else {
                'u'
            },
        );
        let Dump { rows, columns, .. } = self.dump;
        let fields = format!(
            "{{'descr': '{order}{family}{}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}",
            self.cell_size
        );
        [
            b"\x93NUMPY\x01\x00\x76\x00",
            format!("{fields:117}\n").as_bytes(),
        ]
        .concat()
    }
}
