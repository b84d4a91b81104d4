//! Finds the pages of a file, and what their tags say.

use std::collections::HashSet;
use std::io::BufReader;

use tiff::decoder::{Decoder, IfdDecoder};
use tiff::tags::{ByteOrder, Tag};

use super::chunk::FORMAT;
use super::chunk::{Codec, Coding};
use super::page::Page;
use super::predictor::Predictor;
use crate::grid::binary::Encoding;
use crate::grid::bytes::{Blob, History};
use crate::grid::content::{Content, Member};
use crate::grid::dtype::Dtype;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats::guard::{damaged, guarded};
use crate::grid::missing::NoData;
use crate::grid::options::ReadOptions;
use crate::grid::shape::Shape;

/// Bits of the tag `NewSubfileType`.
const OVERVIEW: u64 = 1;
const MASK: u64 = 4;

const REWRITE_IT: &str = "rewrite it with gdal_translate -co COMPRESS=DEFLATE";

struct Tags<'d>(IfdDecoder<'d>);

pub(in crate::grid::formats) fn open<'a>(
    file: Blob,
    history: History,
    options: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    let mut decoder = guarded(FORMAT, || Decoder::new(BufReader::new(file.reader())))?;
    let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let mut members = Vec::new();
    let mut seen = HashSet::new();
    let mut next = decoder.ifd_pointer();
    while let Some(pointer) = next {
        if !seen.insert(pointer) {
            return Err(damaged(FORMAT, "its pages form a loop"));
        }
        let directory = guarded(FORMAT, || decoder.read_directory(pointer))?;
        next = directory.next();
        let mut tags = Tags(decoder.read_directory_tags(&directory));
        let role = tags.number(Tag::NewSubfileType, 0)?;
        if role & MASK != 0 {
            return Err(unsupported(
                "a mask",
                "turn that into a nodata value, as gdalwarp -dstnodata does",
            ));
        }
        if role & OVERVIEW == 0 {
            let page = tags
                .page(&file, is_big_endian, options)
                .map(|page| page.into_grid(history));
            let size = page.as_ref().ok().and_then(Content::size);
            members.push(Member::ready(
                format!("[{}]", members.len()),
                size.unwrap_or(0),
                page,
            ));
        }
    }
    Content::of(Some(file.len()), members.into_iter())
}

fn unsupported(feature: impl Into<String>, advice: &'static str) -> GridError {
    Invalid::Unsupported {
        format: FORMAT,
        feature: feature.into(),
        advice,
    }
    .into()
}

impl Tags<'_> {
    fn numbers(&mut self, tag: Tag) -> Result<Vec<u64>, GridError> {
        guarded(FORMAT, || self.0.find_tag_unsigned_vec(tag)).map(Option::unwrap_or_default)
    }

    fn number(&mut self, tag: Tag, default: u64) -> Result<u64, GridError> {
        Ok(self.numbers(tag)?.first().copied().unwrap_or(default))
    }

    fn page(
        &mut self,
        file: &Blob,
        is_big_endian: bool,
        options: &ReadOptions,
    ) -> Result<Page, GridError> {
        let bands = self.number(Tag::SamplesPerPixel, 1)?;
        if bands != 1 {
            let feature = format!("{bands} bands, as a colour image does");
            return Err(unsupported(
                feature,
                "take one of them with gdal_translate -b 1",
            ));
        }
        let width = self.number(Tag::ImageWidth, 0)?;
        let height = self.number(Tag::ImageLength, 0)?;
        let shape = Shape::new("tiff", width, Some(height))?;
        let (chunk_width, chunk_height, offsets, lengths) = match self.number(Tag::TileWidth, 0)? {
            0 => (
                width,
                self.number(Tag::RowsPerStrip, height)?.min(height),
                Tag::StripOffsets,
                Tag::StripByteCounts,
            ),
            tile_width => (
                tile_width,
                self.number(Tag::TileLength, 0)?,
                Tag::TileOffsets,
                Tag::TileByteCounts,
            ),
        };
        Shape::new("tiff", chunk_width, Some(chunk_height))?;
        let offsets = self.numbers(offsets)?;
        let lengths = self.numbers(lengths)?;
        let count = width.div_ceil(chunk_width) * height.div_ceil(chunk_height);
        if offsets.len() as u64 != count || lengths.len() as u64 != count {
            return Err(damaged(
                FORMAT,
                format!("it lists {} of its {count} strips or tiles", offsets.len()),
            ));
        }
        let chunks = offsets
            .into_iter()
            .zip(lengths)
            .map(|(offset, length)| file.part_at(offset, length));
        let chunks = chunks.collect::<Result<_, _>>()?;

        let coding = self.coding(chunk_width as usize, chunk_height as usize, is_big_endian)?;
        let own_nodata = self.nodata()?;
        let nodata = own_nodata
            .clone()
            .unwrap_or_default()
            .and(options.nodata.clone().unwrap_or_default());
        Ok(Page {
            shape,
            file: file.clone(),
            chunks,
            encoding: Encoding::new(coding.dtype, &nodata, &[]),
            coding,
            has_nodata: own_nodata.is_some(),
        })
    }

    fn coding(
        &mut self,
        width: usize,
        height: usize,
        is_big_endian: bool,
    ) -> Result<Coding, GridError> {
        let bits = self.number(Tag::BitsPerSample, 1)? as usize;
        let family = match (self.number(Tag::SampleFormat, 1)?, bits) {
            (1, 1..=32 | 64) => 'u',
            (2, 8 | 16 | 32 | 64) => 'i',
            (3, 16 | 32 | 64) => 'f',
            _ => {
                return Err(unsupported(
                    format!("a rare type of {bits}-bit cell"),
                    "rewrite it with gdal_translate -ot Int32",
                ));
            }
        };
        let dtype = Dtype::native(family, bits.div_ceil(8).next_power_of_two());
        let codec = match self.number(Tag::Compression, 1)? {
            1 => Codec::Plain,
            5 => Codec::Lzw,
            8 | 32946 => Codec::Zlib,
            32773 => Codec::PackBits,
            #[cfg(feature = "xz")]
            34925 => Codec::Xz,
            50000 => Codec::Zstd,
            other => {
                return Err(unsupported(
                    format!("compression number {other}"),
                    REWRITE_IT,
                ));
            }
        };
        let is_packed = bits != 8 * dtype.size;
        let predictor = match self.number(Tag::Predictor, 1)? {
            // libtiff has a predictor only as a part of the other codecs.
            _ if matches!(codec, Codec::Plain | Codec::PackBits) => Predictor::None,
            1 => Predictor::None,
            2 if !is_packed => Predictor::Horizontal,
            3 if family == 'f' => Predictor::FloatingPoint,
            other => return Err(unsupported(format!("predictor number {other}"), REWRITE_IT)),
        };
        if self.number(Tag::FillOrder, 1)? != 1 || bits == 24 {
            return Err(unsupported("a rare order of bits", REWRITE_IT));
        }
        Ok(Coding {
            width,
            height,
            bits,
            dtype,
            is_big_endian,
            codec,
            predictor,
        })
    }

    fn nodata(&mut self) -> Result<Option<NoData>, GridError> {
        let text = guarded(FORMAT, || {
            self.0
                .find_tag(Tag::GdalNodata)?
                .map(|tag| tag.into_string())
                .transpose()
        })?;
        Ok(text.map(|text| NoData::spelt(text.trim().as_bytes())))
    }
}
