//! Chooses how the cells of a file become bands.

use std::ops::Range;

use fearless_simd::Level;

use super::chunks::{Chunks, Turn};
use super::cutter::{Cutter, Cutting};
use super::decoder::Decoder;
use super::gather::Gatherer;
use super::ledger::Ledger;
use super::replay::Replay;
use crate::engine::Shard;
use crate::grid::bytes::Bytes;
use crate::grid::cells::{Band, CellBuffer, Cells, Originals};
use crate::grid::error::{GridError, Limit};
use crate::grid::extent::{Extent, Totals};
use crate::grid::layout::Layout;
use crate::grid::shape::Shape;
use crate::grid::source::{Bands, Interrupt, Receipt, Request, Source, Task, Visit};
use crate::grid::text::State;

pub(in crate::grid) struct Encoded<'a> {
    chunks: Chunks<'a>,
    ledger: Ledger,
    /// Chosen at the first stage.
    way: Option<Way>,
}

enum Way {
    /// Binary integers that need no decoding are one band, where they lie.
    InPlace,
    /// The usual way. Each task decodes some rows and their overlap, so no task waits for another.
    Tasks(Cutter),
    /// The rows cannot be found without decoding, or are too long, or the overlap is too large.
    Panels(Box<Gatherer>),
}

impl<'a> Encoded<'a> {
    pub fn new(bytes: Bytes<'a>, layout: Layout) -> Result<Self, GridError> {
        let chunks = Chunks::new(bytes, layout);
        if let (Some(range), Some(_)) = (chunks.range(), chunks.layout.dtype()) {
            chunks.layout.check_size(range.len() as u64)?;
        }
        Ok(Self {
            chunks,
            ledger: Ledger::default(),
            way: None,
        })
    }

    fn choose_way(&self, request: &Request<'_>) -> Way {
        if self.in_place().is_some() {
            return Way::InPlace;
        }
        match self.task_bytes(request) {
            Some(size) => Way::Tasks(Cutter {
                cutting: Cutting::Rows {
                    overlap: request.overlap,
                },
                size,
            }),
            None => Way::Panels(Box::new(Gatherer::new(&self.chunks, request))),
        }
    }

    fn in_place(&self) -> Option<Band<'_>> {
        let layout = &self.chunks.layout;
        let dtype = layout.dtype()?;
        let range = self.chunks.range()?;
        let bytes = &self.chunks.whole()?[range.start..];
        let is_aligned = bytes.as_ptr().addr().is_multiple_of(dtype.size);
        if !is_aligned || dtype.is_swapped() || layout.nodata().integers().next().is_some() {
            return None;
        }
        let cells = Cells::new(dtype.kind()?, bytes, None, layout.shape.width);
        Some(Band::new(
            cells,
            range.len() / dtype.size / layout.shape.width,
            0,
        ))
    }

    /// The input that one task should take, unless its rows are too long or cannot be found.
    fn task_bytes(&self, request: &Request<'_>) -> Option<usize> {
        let sizes = request.sizes;
        // The overlap is decoded twice. It should be at most an eighth, and is best a fiftieth.
        let least = self
            .chunks
            .layout
            .row_bytes?
            .checked_mul(8 * request.overlap + 1)?;
        if least > sizes.task_limit {
            return None;
        }
        let best = match self.shape().detected.compression {
            // Decompression is the serial part, and runs faster into a buffer that stays in cache.
            Some(_) => sizes.task_bytes / 4,
            None => (6 * least).clamp(sizes.task_bytes, 4 * sizes.task_bytes),
        };
        Some(best.max(least))
    }

    fn task<'s>(
        &'s self,
        request: &'s Request<'_>,
        chunk: impl FnOnce() -> Turn<'s> + Send + 's,
    ) -> Task<'s> {
        Box::new(move |cells, visit| self.decode(request, chunk(), cells, visit))
    }

    /// Decodes a chunk a band at a time, so that the cells are still in cache when they are visited.
    fn decode(
        &self,
        request: &Request<'_>,
        turn: Turn<'_>,
        cells: &mut CellBuffer,
        visit: &mut Visit<'_>,
    ) -> Result<Receipt, Interrupt> {
        let Some(chunk) = turn? else {
            return Ok(Receipt::default());
        };
        let layout = &self.chunks.layout;
        let width = layout.shape.width;
        let enough = (request.band_rows(width) + request.overlap) * width;
        let locate = |fault| self.chunks.locate(&chunk, fault);
        let mut decoder = Decoder::new(layout, request.job.level(), &chunk, State::default());
        if request.accepts_residues {
            decoder.keep_residues();
        }
        let mut decoded = Extent::default();
        let mut first_row = 0;
        cells.clear();
        loop {
            let is_last = decoder.fill(chunk.own, enough, cells).map_err(locate)?;
            let mut tops = cells.len() / width;
            decoded.cells = (first_row * width + cells.len()) as u64;
            decoded.skipped_lines = decoder.skipped_lines();
            if is_last {
                decoder
                    .fill(chunk.bytes.len(), usize::MAX, cells)
                    .map_err(locate)?;
            } else {
                tops -= request.overlap;
            }
            let rows = cells.rows(width);
            let band = Band::new(rows, tops, first_row);
            match decoder.wrapping() {
                Some(wrapping) if wrapping.has_wrapped => {
                    let replay = Replay {
                        chunks: &self.chunks,
                        chunk: &chunk,
                        wrapping,
                    };
                    visit(band.of_residues(&replay, first_row * width))?;
                }
                _ => visit(band)?,
            }
            decoded.missing += rows.crop(0..tops, 0..width).count_missing();
            if is_last {
                return Ok(Receipt {
                    extent: chunk.extent(layout.dialect(), decoded),
                    work: chunk.work,
                });
            }
            first_row += tops;
            cells.drain(tops * width);
        }
    }
}

impl Originals for Encoded<'_> {
    fn fetch(
        &self,
        level: Level,
        cells: Range<usize>,
        scratch: &mut CellBuffer,
        out: &mut CellBuffer,
    ) -> Result<usize, GridError> {
        let Some(Way::Panels(gatherer)) = &self.way else {
            unreachable!("a task's bands have a replay of their own");
        };
        gatherer
            .passages
            .fetch(&self.chunks, level, cells, scratch, out)
    }
}

impl Source for Encoded<'_> {
    fn shape(&self) -> &Shape {
        &self.chunks.layout.shape
    }

    fn size(&self) -> Option<u64> {
        let range = self.chunks.range();
        range
            .map(|range| range.len() as u64)
            .or(self.chunks.bytes.size)
    }

    fn split(&mut self, shard: Shard) -> Result<bool, GridError> {
        let layout = &self.chunks.layout;
        // A shard of a text cannot tell how many rows the others have, to check a header's count.
        let is_counted_text = layout.dialect().is_some() && layout.shape.rows.is_some();
        if layout.row_bytes.is_none() || is_counted_text {
            return Ok(false);
        }
        if self.chunks.bytes.is_unmapped {
            return Err(Limit::Unmapped.into());
        }
        let is_split = self.chunks.split(shard);
        self.chunks.layout.skip_boards_before(self.chunks.start);
        Ok(is_split)
    }

    fn advance(&mut self, request: &Request<'_>) -> Result<bool, GridError> {
        let is_first = self.way.is_none();
        if is_first {
            self.way = Some(self.choose_way(request));
        }
        match &mut self.way {
            Some(Way::Panels(gatherer)) => gatherer.refill(&self.chunks, &self.ledger, request),
            _ => Ok(is_first),
        }
    }

    fn bands<'s>(&'s self, request: &'s Request<'_>) -> Bands<'s> {
        let chunks = &self.chunks;
        match (&self.way, chunks.range()) {
            (Some(Way::Panels(gatherer)), _) => gatherer.bands(self),
            (&Some(Way::Tasks(cutter)), Some(range)) => {
                let task =
                    move |number| self.task(request, move || chunks.numbered(cutter, number));
                Bands::Encoded(Box::new((0..range.len().div_ceil(cutter.size)).map(task)))
            }
            (&Some(Way::Tasks(cutter)), None) => {
                let task = move |turn| self.task(request, move || turn);
                Bands::Encoded(Box::new(chunks.in_turn(cutter).map(task)))
            }
            (Some(Way::InPlace) | None, _) => {
                Bands::in_place(self.in_place().expect("`advance` chose this way"))
            }
        }
    }

    fn record(&self, receipt: Receipt, request: &Request<'_>) -> Result<(), GridError> {
        match self.way {
            // These rows were recorded as they were gathered.
            Some(Way::Panels(_)) => Ok(()),
            _ => self.ledger.record(receipt, &self.chunks, request),
        }
    }

    fn assist(&self, request: &Request<'_>) {
        self.ledger.assist(&self.chunks, request);
    }

    fn verify(&self) -> Result<(), GridError> {
        self.chunks.bytes.verify()
    }

    fn finish(self: Box<Self>) -> Result<Totals, GridError> {
        self.verify()?;
        self.ledger.close(&self.chunks)
    }
}
