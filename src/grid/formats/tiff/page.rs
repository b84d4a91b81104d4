//! A page as a chain, whose segments are its strips or its rows of tiles.

use std::ops::Range;

use super::chunk::{ChunkReader, Codec, Coding};
use crate::grid::binary::Encoding;
use crate::grid::bytes::{Blob, History};
use crate::grid::chain::{Chain, Reading, Scratch, Segments};
use crate::grid::content::Content;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats::slab;
use crate::grid::rows::RowSink;
use crate::grid::shape::Shape;
use crate::grid::source::Interrupt;

/// Tiles that are decoded side by side. Each holds a decompressor's memory.
const TILES_ACROSS: usize = 64;
/// A strip that is not compressed has a segment for about this many bytes. Many programs write only one.
const PLAIN_SEGMENT_BYTES: usize = if cfg!(test) { 64 } else { 1 << 20 };

pub(super) struct Page {
    pub shape: Shape,
    pub file: Blob,
    /// Row by row.
    pub chunks: Vec<Blob>,
    pub coding: Coding,
    pub encoding: Encoding,
    /// GDAL leaves a chunk out of a sparse file if it is all nodata, or all 0 where there is no such value.
    pub has_nodata: bool,
}

impl Page {
    pub fn into_grid<'a>(self, history: History) -> Content<'a> {
        let mut shape = self.shape.clone();
        shape.detected.dtype = Some(self.coding.dtype.to_string());
        shape.detected.compression = history.compression.map(str::to_owned);
        Content::Grid(Box::new(Chain::new(shape, self)))
    }

    fn chunks_across(&self) -> usize {
        self.shape.width.div_ceil(self.coding.width)
    }

    /// The rows in a segment, and the segments in a row of chunks.
    fn cutting(&self) -> (usize, usize) {
        let Coding { codec, height, .. } = self.coding;
        let row_bytes = self.coding.row_bytes();
        // A file that lacks the bytes must not be trusted for the number of segments.
        let is_all_there = self.shape.rows.unwrap_or(0) <= self.file.len() / row_bytes as u64;
        let has_plain_strips = codec == Codec::Plain
            && self.shape.width == self.coding.width
            && Some(height as u64) <= self.shape.rows;
        if !(has_plain_strips && is_all_there) {
            return (height, 1);
        }
        let rows = PLAIN_SEGMENT_BYTES.div_ceil(row_bytes).min(height);
        (rows, height.div_ceil(rows))
    }

    /// The chunks that a segment lies in, and its rows within them.
    fn place(&self, segment: usize) -> (&[Blob], Range<usize>) {
        let (rows, segments_in_chunk) = self.cutting();
        let chunk_row = segment / segments_in_chunk;
        let rows_left = self.shape.rows.unwrap_or(0) as usize - chunk_row * self.coding.height;
        let end = rows_left.min(self.coding.height);
        let top = segment % segments_in_chunk * rows;
        let chunks = &self.chunks[chunk_row * self.chunks_across()..][..self.chunks_across()];
        (chunks, top.min(end)..end.min(top + rows))
    }

    /// `None` for a chunk that is left out.
    fn open(&self, chunk: &Blob, top: usize) -> Result<Option<ChunkReader<'_>>, GridError> {
        if chunk.len() == 0 {
            return Ok(None);
        }
        let from_top = chunk.part((top * self.coding.row_bytes()) as u64..chunk.len())?;
        Ok(Some(ChunkReader::new(&self.coding, &from_top)?))
    }

    /// Where in a slab of `columns` its chunk number `index` goes, and how many of the chunk's own columns
    /// come before that. With tiles 16 wide and the columns 20..40, the first has 0..12 and skips 4.
    fn span(&self, index: usize, columns: &Range<usize>) -> (Range<usize>, usize) {
        let width = self.coding.width;
        let left = (columns.start / width + index) * width;
        let start = left.max(columns.start);
        let end = (left + width).min(columns.end);
        (start - columns.start..end - columns.start, start - left)
    }

    /// Decodes the next `rows` of the readers, which cover `columns`, into `scratch.cells`.
    fn read_slab(
        &self,
        readers: &mut [Option<ChunkReader<'_>>],
        rows: Range<usize>,
        reading: &Reading<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), GridError> {
        let size = self.coding.dtype.size;
        let columns = &reading.columns;
        let slab_bytes = rows.len() * columns.len() * size;
        let slab = &mut scratch.assembled.reserve::<u8>(slab_bytes, 0)?[..slab_bytes];
        for (index, reader) in readers.iter_mut().enumerate() {
            let (span, skipped) = self.span(index, columns);
            let targets = slab
                .chunks_exact_mut(columns.len() * size)
                .map(|row| &mut row[span.start * size..span.end * size]);
            let Some(reader) = reader else {
                targets.for_each(|target| target.fill(0));
                continue;
            };
            let cells = reader.read(rows.len(), &mut scratch.decompressed)?;
            for (target, row) in targets.zip(cells.chunks_exact(self.coding.width * size)) {
                target.copy_from_slice(&row[skipped * size..][..target.len()]);
            }
        }

        scratch.cells.clear();
        slab::decode(
            reading.job.level(),
            &self.encoding,
            slab,
            &mut scratch.cells,
        )
        .map_err(|fault| {
            fault.locate(|index, bad| {
                let row = (rows.start + index / columns.len()) as u64;
                let column = (columns.start + index % columns.len()) as u64;
                Invalid::Cell { row, column, bad }
            })
        })?;
        for index in (0..readers.len()).filter(|&index| readers[index].is_none() && self.has_nodata)
        {
            scratch
                .cells
                .blank_out_columns(columns.len(), self.span(index, columns).0)?;
        }
        Ok(())
    }
}

impl Segments for Page {
    fn sizes(&self) -> Vec<u64> {
        let (_, segments_in_chunk) = self.cutting();
        let size =
            |chunks: &[Blob]| chunks.iter().map(Blob::len).sum::<u64>() / segments_in_chunk as u64;
        let sizes = self.chunks.chunks(self.chunks_across()).map(size);
        sizes
            .flat_map(|size| std::iter::repeat_n(size, segments_in_chunk))
            .collect()
    }

    fn strip_columns(&self) -> Option<usize> {
        Some(TILES_ACROSS * self.coding.width)
    }

    fn read(
        &self,
        segment: usize,
        reading: &Reading<'_>,
        sink: &mut dyn RowSink,
    ) -> Result<u64, Interrupt> {
        let (chunks, rows) = self.place(segment);
        let chunk_top = segment / self.cutting().1 * self.coding.height;
        let across = reading.columns.start / self.coding.width
            ..reading.columns.end.div_ceil(self.coding.width);
        let slab_bytes = 2 * reading.sizes.task_bytes;
        let slab_rows =
            slab_bytes.div_ceil(across.len() * self.coding.width * self.coding.dtype.size);
        let readers = chunks[across]
            .iter()
            .filter(|_| !rows.is_empty())
            .map(|chunk| self.open(chunk, rows.start));
        let mut readers = readers.collect::<Result<Vec<_>, _>>()?;

        let scratch = &mut *reading.scratch.borrow_mut();
        let mut top = rows.start;
        while top < rows.end {
            let bottom = rows.end.min(top + slab_rows.min(sink.wanted()));
            self.read_slab(
                &mut readers,
                chunk_top + top..chunk_top + bottom,
                reading,
                scratch,
            )?;
            if bottom == rows.end {
                readers
                    .drain(..)
                    .flatten()
                    .try_for_each(ChunkReader::finish)?;
            }
            sink.push(scratch.cells.rows(reading.columns.len()))?;
            sink.deliver()?;
            top = bottom;
        }
        Ok(0)
    }

    fn verify(&self) -> Result<(), GridError> {
        self.file.verify()
    }
}
