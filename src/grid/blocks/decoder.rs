//! Decodes each square by the rules of any other grid.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use super::batch::BlockBatch;
use crate::engine::{Engine, Job};
use crate::grid::bytes::{Bytes, History};
use crate::grid::cells::{CellBuffer, Cells};
use crate::grid::encoded::Encoded;
use crate::grid::error::{GridError, Limit, Problem};
use crate::grid::formats;
use crate::grid::layout::Layout;
use crate::grid::options::{Labels, ReadOptions};
use crate::grid::paragraphs::Paragraph;
use crate::grid::rows;
use crate::grid::source::Source;
use crate::grid::text::{Dialect, State, TextReader};

/// Squares that are yet to be decoded.
pub(super) enum Squares<'a> {
    Text(Text),
    Grid(Box<dyn Source + 'a>),
    /// Some rows of a stack, which is in memory.
    Boards {
        cells: Arc<CellBuffer>,
        size: Size,
        boards: Range<usize>,
    },
}

/// A copy of some paragraphs.
pub(super) struct Text {
    pub bytes: Vec<u8>,
    pub paragraphs: Vec<Paragraph>,
    pub history: History,
    pub options: Arc<ReadOptions>,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub rows: usize,
    pub columns: usize,
}

pub(super) struct Decoder {
    engine: Engine,
    /// The last square's, which the next one most likely shares.
    layout: Option<Layout>,
    /// The cells of the last square.
    buffer: CellBuffer,
}

impl Decoder {
    pub fn new(engine: &Engine) -> Self {
        Self {
            engine: engine.single_threaded(),
            layout: None,
            buffer: CellBuffer::default(),
        }
    }

    /// Fills `batch` with the squares before the first fault.
    pub fn decode(
        &mut self,
        squares: Squares<'_>,
        batch: &mut BlockBatch,
    ) -> Result<(), GridError> {
        batch.places.clear();
        batch.cells.clear();
        // What a square means must not depend on which thread has read what.
        self.layout = None;
        match squares {
            Squares::Text(text) => self.decode_text(&text, batch),
            Squares::Grid(source) => {
                let size = self.load(source)?;
                accept(self.cells(size), 1, false, batch)
            }
            Squares::Boards {
                cells,
                size,
                mut boards,
            } => boards.try_for_each(|board| {
                let rows = board * size.rows..(board + 1) * size.rows;
                accept(
                    cells.rows(size.columns).crop(rows, 0..size.columns),
                    1,
                    false,
                    batch,
                )
            }),
        }
    }

    fn decode_text(&mut self, text: &Text, batch: &mut BlockBatch) -> Result<(), GridError> {
        for (index, paragraph) in text.paragraphs.iter().enumerate() {
            let bytes = &text.bytes[paragraph.range.clone()];
            let size = self
                .read_text(bytes, text.history, &text.options)
                .map_err(|error| error.below_lines(paragraph.line - 1))?;
            accept(self.cells(size), paragraph.line, paragraph.is_record, batch)?;
            if index == 0 && self.read_all_like_first(text, size) {
                let all = self.buffer.rows(size.columns);
                return text.paragraphs.iter().enumerate().skip(1).try_for_each(
                    |(index, paragraph)| {
                        let rows = index * size.rows..(index + 1) * size.rows;
                        accept(
                            all.crop(rows, 0..size.columns),
                            paragraph.line,
                            paragraph.is_record,
                            batch,
                        )
                    },
                );
            }
        }
        Ok(())
    }

    /// Reads the squares as one tall grid, which is long enough for vector instructions. That is right
    /// if every square has as many lines as the first has rows, and every line turns out to be a row.
    fn read_all_like_first(&mut self, text: &Text, size: Size) -> bool {
        let has_row_per_line = self
            .layout
            .as_ref()
            .and_then(Layout::dialect)
            .is_some_and(Dialect::has_row_per_line);
        let has_as_many_lines = |paragraph: &Paragraph| paragraph.lines == size.rows;
        has_row_per_line
            && text.paragraphs.len() > 1
            && text.paragraphs.iter().all(has_as_many_lines)
            && self
                .read_like_last(&text.bytes, Some(self.engine.level()))
                .is_some_and(|all| {
                    all.rows == size.rows * text.paragraphs.len()
                        && self.cells(all).count_missing() == 0
                })
    }

    /// Reads all the cells of a grid, and hands them over.
    pub fn take_cells(
        &mut self,
        source: Box<dyn Source + '_>,
    ) -> Result<(CellBuffer, Size), GridError> {
        let size = self.load(source)?;
        Ok((std::mem::take(&mut self.buffer), size))
    }

    pub fn read_text(
        &mut self,
        text: &[u8],
        history: History,
        options: &ReadOptions,
    ) -> Result<Size, GridError> {
        let is_likely = |decoder: &Self, size: Size| {
            (size.rows == size.columns || size.rows == 1)
                && decoder.cells(size).count_missing() == 0
        };
        if let Some(size) = self
            .read_like_last(text, None)
            .filter(|&size| is_likely(self, size))
        {
            return Ok(size);
        }
        // Whether a first row or column that counts up is labels shows in which reading is square.
        match self.read_anew(text, history, options, Labels::Keep) {
            Ok(size) if is_likely(self, size) => Ok(size),
            _ => self.read_anew(text, history, options, Labels::Drop),
        }
    }

    fn cells(&self, size: Size) -> Cells<'_> {
        self.buffer
            .rows(size.columns)
            .crop(0..size.rows, 0..size.columns)
    }

    fn read_anew(
        &mut self,
        text: &[u8],
        history: History,
        options: &ReadOptions,
        labels: Labels,
    ) -> Result<Size, GridError> {
        let options = ReadOptions {
            labels: options.labels.or(Some(labels)),
            ..options.clone()
        };
        let mut bytes = Bytes::slice(text);
        bytes.history = history;
        let layout = formats::detect(&mut bytes, &options)?;
        self.layout = Some(layout.clone());
        self.load(Box::new(Encoded::new(bytes, layout)?))
    }

    /// Reads a text that is laid out just as the last was. That skips detection, which takes far longer
    /// than decoding a small grid.
    fn read_like_last(&mut self, text: &[u8], level: Option<Level>) -> Option<Size> {
        let layout = self.layout.as_ref()?;
        let dialect = layout.dialect()?;
        let (opening, body) = text.split_at_checked(layout.start)?;
        let is_plain = dialect.labels == 0
            && dialect.nodata.integers().next().is_none()
            && opening.iter().all(|byte| b"[{(".contains(byte));
        if !is_plain {
            return None;
        }
        let columns = layout.shape.width;
        self.buffer.clear();
        let mut reader = TextReader::new(dialect, columns, State::default());
        reader
            .read(level, body, true, usize::MAX, &mut self.buffer)
            .ok()?;
        let rows = self.buffer.len() / columns;
        (rows * columns == self.buffer.len()).then_some(Size { rows, columns })
    }

    fn load(&mut self, source: Box<dyn Source + '_>) -> Result<Size, GridError> {
        let shape = source.shape().clone();
        let job = Job::new(&self.engine, self.engine.progress());
        let totals = rows::load(source, &job, &mut self.buffer)?;
        let (rows, columns) = shape.orient(totals.rows as usize, shape.width);
        Ok(Size { rows, columns })
    }
}

/// Adds the cells to the batch if they make a square. In a record, one row may hold it all.
fn accept(
    cells: Cells<'_>,
    line: u64,
    is_record: bool,
    batch: &mut BlockBatch,
) -> Result<(), GridError> {
    let Cells { rows, columns, .. } = cells;
    let is_flat_square = is_record && rows == 1 && columns.isqrt().pow(2) == columns;
    if rows != columns && !is_flat_square {
        return Err(Problem::NotSquare { rows, columns }.on_line(line));
    }
    if cells.count_missing() > 0 {
        return Err(Problem::MissingCell.on_line(line));
    }
    let first = batch.cells.len();
    let bytes = (first + rows * columns).saturating_mul(size_of::<i64>());
    batch
        .cells
        .try_reserve(rows * columns)
        .map_err(|_| Limit::CellMemory { bytes })?;
    cells.copy_into(&mut batch.cells);
    batch.places.push((line, first..batch.cells.len()));
    Ok(())
}
