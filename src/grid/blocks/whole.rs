//! Reads grids that are wanted whole, one after another, such as the squares of a listing.

use crate::engine::{Engine, Job};
use crate::grid::bytes::Bytes;
use crate::grid::cells::{Band, CellBuffer, Cells, Pages};
use crate::grid::encoded::Encoded;
use crate::grid::error::{GridError, Limit};
use crate::grid::formats;
use crate::grid::layout::Layout;
use crate::grid::options::ReadOptions;
use crate::grid::source::{Bands, Interrupt, Receipt, Request, Sizes, Source};
use crate::grid::text::{State, TextReader};

/// About how many cells are decoded at a time.
const BAND_CELLS: usize = 64 << 10;

pub(super) struct WholeReader {
    engine: Engine,
    /// The last grid's, which the next one most likely shares.
    layout: Option<Layout>,
    buffer: CellBuffer,
}

/// What was read of one grid.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub rows: usize,
    pub columns: usize,
    pub has_missing: bool,
}

impl WholeReader {
    pub fn new() -> Self {
        Self {
            engine: Engine::new().single_threaded(),
            layout: None,
            buffer: CellBuffer::default(),
        }
    }

    /// Appends a grid's cells to `out`, row by row.
    pub fn read(
        &mut self,
        mut bytes: Bytes<'_>,
        options: &ReadOptions,
        out: &mut Vec<i64>,
    ) -> Result<Size, GridError> {
        let layout = formats::detect(&mut bytes, options)?;
        self.layout = Some(layout.clone());
        let mut source = Box::new(Encoded::new(bytes, layout)?);
        let shape = source.shape().clone();
        let first = out.len();
        let outcome = self.copy(&mut *source, out);
        source.verify()?;
        outcome?;
        let totals = source.finish()?;
        out.truncate(first + totals.rows as usize * shape.width);
        if shape.is_transposed() {
            transpose(out, first, shape.width)?;
        }
        let (rows, columns) = shape.orient(totals.rows as usize, shape.width);
        let has_missing = totals.missing > 0;
        Ok(Size {
            rows,
            columns,
            has_missing,
        })
    }

    /// As [`Self::read`], if the text is laid out just as the last grid was and `is_wanted` likes its
    /// size. That skips detection, which takes far longer than decoding a small grid.
    pub fn read_like_last(
        &mut self,
        text: &[u8],
        is_wanted: impl Fn(Size) -> bool,
        out: &mut Vec<i64>,
    ) -> Option<Size> {
        let layout = self.layout.as_ref()?;
        let dialect = layout.dialect()?;
        let (opening, body) = text.split_at_checked(layout.start)?;
        let is_plain = dialect.labels == 0
            && dialect.nodata.integers().next().is_none()
            && opening.iter().all(|byte| b"[{(".contains(byte));
        if !is_plain {
            return None;
        }
        self.buffer.clear();
        let mut reader = TextReader::new(dialect, layout.shape.width, State::default());
        reader
            .read(None, body, true, usize::MAX, &mut self.buffer)
            .ok()?;
        let cells = self.buffer.rows(layout.shape.width);
        let size = Size {
            rows: cells.rows,
            columns: cells.columns,
            has_missing: false,
        };
        let is_whole = cells.rows * cells.columns == self.buffer.len() && cells.missing().is_none();
        (is_whole && is_wanted(size) && append(cells, out).is_ok()).then_some(size)
    }

    fn copy(&mut self, source: &mut dyn Source, out: &mut Vec<i64>) -> Result<(), GridError> {
        let job = Job::new(&self.engine, self.engine.progress());
        let request = Request {
            job: &job,
            overlap: 0,
            band_rows: BAND_CELLS.div_ceil(source.shape().width),
            sizes: Sizes::default(),
        };
        let mut copy_band =
            |band: Band<'_>| append(band.part(0..band.tops, 0..band.lefts, 1).cells, out);
        while source.advance(&request)? {
            match source.bands(&request) {
                Bands::Decoded(band) => {
                    copy_band(band)?;
                    source.record(Receipt::for_rows(band, band.tops), &request)?;
                }
                Bands::Encoded(tasks) => {
                    for task in tasks {
                        match task(&mut self.buffer, &mut |band| Ok(copy_band(band)?)) {
                            Ok(receipt) => source.record(receipt, &request)?,
                            Err(Interrupt::Failed(error)) => return Err(error),
                            Err(Interrupt::Stopped) => break,
                        }
                        source.release(&request);
                    }
                }
            }
        }
        Ok(())
    }
}

fn append(cells: Cells<'_>, out: &mut Vec<i64>) -> Result<(), GridError> {
    let count = cells.rows * cells.columns;
    let bytes = (out.len() + count).saturating_mul(size_of::<i64>());
    out.try_reserve(count)
        .map_err(|_| Limit::CellMemory { bytes })?;
    cells.copy_into(out);
    Ok(())
}

/// Exchanges the rows and the columns of the grid that starts at `cells[first]`.
fn transpose(cells: &mut Vec<i64>, first: usize, width: usize) -> Result<(), GridError> {
    let mut pages = Pages::default();
    let transposed = Cells::of(&cells[first..], width).transposed(&mut pages)?;
    cells.truncate(first);
    transposed.copy_into(cells);
    Ok(())
}
