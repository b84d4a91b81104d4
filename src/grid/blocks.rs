//! Reads an input of many small grids, such as a listing of squares, each by the usual rules.

use std::ops::Range;

use fearless_simd::Level;
use memchr::memmem;

use super::layout::{HEAD_BYTES, Layout};
use super::source::Source;
use super::text::{State, TextReader, count_lines, find_line_end};
use super::{
    CellBuffer, Cutting, Extent, GridError, Input, Labels, Loose, Pages, ReadOptions, Reader,
    Stitcher,
};

/// How a CSV listing starts, and where a line of a JSON listing has its square.
const CSV_LISTING: &[u8] = b"r0c0";
const JSON_CELLS: &[u8] = b"\"cells\":";
/// The most text in one grid: room for the largest constructed square.
const BLOCK_LIMIT: u64 = 5 << 30;
const CHUNK_BYTES: usize = 1 << 20;

/// One square grid among those of an input.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// The cells, row by row.
    pub cells: &'a [i64],
}

/// The square grids of an input: those that blank lines part, one for each line of a CSV or JSON
/// listing, or the only one of a binary file. A missing cell, or any other shape, is an error.
///
/// ```
/// let mut blocks = loshu::grid::Blocks::new(loshu::Input::bytes(b"1 2\n3 4\n\n5\n"))?;
/// assert_eq!(blocks.next_block()?.map(|block| block.cells), Some(&[1, 2, 3, 4][..]));
/// assert_eq!(blocks.next_block()?.map(|block| block.line), Some(4));
/// assert!(blocks.next_block()?.is_none());
/// # Ok::<(), loshu::GridError>(())
/// ```
pub struct Blocks<'a> {
    source: Source<'a>,
    /// Whether the source is one grid whose header or options give its shape.
    is_single: bool,
    is_csv_listing: bool,
    /// The offset of the next line, and its number.
    at: usize,
    line: u64,
    count: u64,
    decoder: BlockDecoder,
}

struct BlockDecoder {
    options: ReadOptions,
    /// The last block's, which the next one most likely shares.
    layout: Option<Layout>,
    buffer: CellBuffer,
    cells: Vec<i64>,
}

impl<'a> Blocks<'a> {
    /// Opens an input.
    pub fn new(input: Input<'a>) -> Result<Self, GridError> {
        let (mut source, options) = input.into_source()?;
        source.decompress()?;
        let is_single = options.dtype.is_some()
            || options.width.is_some()
            || options.skip_rows > 0
            || Layout::has_header(source.head(HEAD_BYTES)?);
        let at = if is_single {
            0
        } else {
            source.decode_text()?.1
        };
        let is_csv_listing = source.peek(at..at + CSV_LISTING.len())? == CSV_LISTING;
        let decoder = BlockDecoder {
            options,
            layout: None,
            buffer: CellBuffer::default(),
            cells: Vec::new(),
        };
        let mut blocks = Self {
            source,
            is_single,
            is_csv_listing,
            at,
            line: 1,
            count: 0,
            decoder,
        };
        if is_csv_listing {
            blocks.take_line()?;
        }
        Ok(blocks)
    }

    /// The bytes of the input that have been read, and how many there are, if that is known.
    pub fn position(&self) -> (u64, Option<u64>) {
        (
            self.source.consumed().unwrap_or(self.at as u64),
            self.source.watch.size,
        )
    }

    /// The next grid. An input with none is an error.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, GridError> {
        let line = if std::mem::take(&mut self.is_single) {
            let source = std::mem::replace(&mut self.source, Source::slice(&[]));
            let shape = self.decoder.read(source, None)?;
            self.decoder.accept(shape, false).map(|()| Some(1))?
        } else {
            let line = self.read_text();
            if !matches!(line, Ok(Some(_))) {
                self.source.verify()?;
            }
            line?
        };
        if line.is_none() && self.count == 0 {
            return Err(GridError::invalid("the input is empty"));
        }
        self.count += 1;
        Ok(line.map(|line| Block {
            line,
            cells: &self.decoder.cells,
        }))
    }

    /// The next line with its end, or `None` at the end of the input.
    fn take_line(&mut self) -> Result<Option<Range<usize>>, GridError> {
        let (start, mut end, mut step) = (self.at, self.at, 256);
        loop {
            let bytes = self.source.peek(end..end + step + 1)?;
            if let Some(at) = find_line_end(&bytes[..step.min(bytes.len())]) {
                end += at
                    + if bytes[at..].starts_with(b"\r\n") {
                        2
                    } else {
                        1
                    };
                break;
            }
            end += step.min(bytes.len());
            if bytes.len() <= step {
                break;
            } else if end as u64 > BLOCK_LIMIT {
                return Err(too_long());
            }
            step = (2 * step).min(CHUNK_BYTES);
        }
        (self.at, self.line) = (end, self.line + 1);
        Ok((end > start).then_some(start..end))
    }

    /// The next run of lines that are not blank, without leading comments, and its line.
    fn take_paragraph(
        &mut self,
        may_discard: bool,
    ) -> Result<Option<(Range<usize>, u64)>, GridError> {
        let mut paragraph: Option<(Range<usize>, u64)> = None;
        loop {
            if paragraph.is_none() && may_discard && self.at > CHUNK_BYTES {
                self.at -= self.source.discard(self.at);
            }
            let Some(line) = self.take_line()? else {
                return Ok(paragraph);
            };
            let text = self.source.peek(line.clone())?.trim_ascii_start();
            let is_blank = text.iter().all(|byte| b",; \t\r\n".contains(byte));
            let is_alone = self.is_csv_listing || text.starts_with(b"{\"");
            match &mut paragraph {
                None if is_blank || text.starts_with(b"# ") => {}
                None if is_alone => return Ok(Some((line, self.line - 1))),
                None => paragraph = Some((line, self.line - 1)),
                Some(_) if is_blank => return Ok(paragraph),
                Some((range, _)) if range.len() as u64 > BLOCK_LIMIT => return Err(too_long()),
                Some((range, _)) => range.end = line.end,
            }
        }
    }

    /// Decodes the next grid, and returns its line.
    fn read_text(&mut self) -> Result<Option<u64>, GridError> {
        let Some((mut range, line)) = self.take_paragraph(true)? else {
            return Ok(None);
        };
        // A title may stand apart, and rows may be double-spaced.
        let text = self.source.peek(range.clone())?;
        if count_lines(text, text.len()) == 1 && text.first().is_some_and(u8::is_ascii_alphabetic) {
            self.extend(&mut range, 1)?;
        }
        let mut shape = self.read_range(range.clone(), line)?;
        if let (1, columns @ 2..) = shape
            && !self.is_csv_listing
        {
            self.extend(&mut range, columns - 1)?;
            shape = self.read_range(range, line)?;
        }
        let accepted = self.decoder.accept(shape, self.is_csv_listing);
        accepted
            .map(|()| Some(line))
            .map_err(|error| GridError::on_line(line, error.to_string()))
    }

    fn extend(&mut self, range: &mut Range<usize>, paragraphs: usize) -> Result<(), GridError> {
        for _ in 0..paragraphs {
            let Some((next, _)) = self.take_paragraph(false)? else {
                break;
            };
            range.end = next.end;
        }
        Ok(())
    }

    fn read_range(
        &mut self,
        range: Range<usize>,
        first_line: u64,
    ) -> Result<(usize, usize), GridError> {
        let mut text = self.source.peek(range)?;
        if text.trim_ascii_start().starts_with(b"{\"")
            && let Some(cells) =
                memmem::find(text, JSON_CELLS).map(|key| &text[key + JSON_CELLS.len()..])
        {
            text = &cells[..memmem::find(cells, b"]]").map_or(cells.len(), |end| end + 2)];
        }
        self.decoder.read_text(text).map_err(|error| match error {
            GridError::Text {
                line,
                field,
                problem,
            } => GridError::Text {
                line: first_line + line - 1,
                field,
                problem,
            },
            other => other,
        })
    }
}

fn too_long() -> GridError {
    GridError::Limit(format!(
        "one square's text is longer than the limit of {} GiB",
        BLOCK_LIMIT >> 30
    ))
}

impl BlockDecoder {
    /// Decodes one grid of text, and returns its rows and columns.
    fn read_text(&mut self, text: &[u8]) -> Result<(usize, usize), GridError> {
        if let Some(layout) = &self.layout
            && let Some(dialect) = layout
                .dialect()
                .filter(|dialect| dialect.labels == 0 && layout.nodata.is_empty())
            && let Some(body) = text.get(layout.start..).filter(|_| {
                text[..layout.start]
                    .iter()
                    .all(|byte| b"[{(".contains(byte))
            })
        {
            self.buffer.clear();
            let mut reader = TextReader::new(dialect, layout.width, &[], State::default());
            let rows = reader
                .read(None, (body, true), usize::MAX, &mut self.buffer)
                .map(|()| self.buffer.len() / layout.width);
            if let Ok(rows) = rows
                && (rows == layout.width || rows == 1)
            {
                return Ok((rows, layout.width));
            }
        }
        // Whether a first row or column that counts up is labels shows in which reading is square.
        let kept = self.read(Source::slice(text), Some(Labels::Keep))?;
        if kept.0 == kept.1 || kept.0 == 1 {
            Ok(kept)
        } else {
            self.read(Source::slice(text), Some(Labels::Drop))
        }
    }

    fn read(
        &mut self,
        source: Source<'_>,
        labels: Option<Labels>,
    ) -> Result<(usize, usize), GridError> {
        let mut reader = Reader::new(
            source,
            &ReadOptions {
                labels: self.options.labels.or(labels),
                ..self.options.clone()
            },
        )?;
        let (view, chunks) = reader.chunks(
            Cutting::Cells {
                slack: CHUNK_BYTES / 16,
            },
            CHUNK_BYTES,
        );
        let (mut stitcher, mut extent, mut spare, level) = (
            Stitcher::default(),
            Extent::default(),
            CellBuffer::default(),
            Level::new(),
        );
        self.buffer.clear();
        for chunk in chunks.filter_map(|ticket| ticket.redeem().transpose()) {
            let mut loose = Loose::decode(view, level, chunk?, spare);
            view.extend(&mut extent, stitcher.settle(view, level, &mut loose)?)?;
            view.mark_finished(loose.chunk.end());
            view.release_finished(1);
            self.buffer.append(&mut loose.cells)?;
            spare = loose.cells;
        }
        let width = view.width();
        reader.verify()?;
        let rows = reader.finish(extent)?.0 as usize;
        self.layout = Some(reader.into_layout());
        Ok((rows, width))
    }

    /// Takes the decoded cells, if they make a square. In a listing, one row holds it all.
    fn accept(&mut self, (rows, columns): (usize, usize), is_flat: bool) -> Result<(), GridError> {
        let mut grid = self.buffer.grid(columns).crop(0..rows, 0..columns);
        if if is_flat {
            columns.isqrt().pow(2) != columns
        } else {
            rows != columns
        } {
            let problem = format!(
                "{rows} × {columns} cells are not a square; put a blank line between squares, or use `loshu scan`"
            );
            return Err(GridError::Invalid(problem));
        } else if grid.count_missing() > 0 {
            return Err(GridError::invalid(
                "the square has a missing cell; `loshu enumerate --given-file` completes one",
            ));
        }
        let mut pages = Pages::default();
        if self
            .layout
            .as_ref()
            .is_some_and(|layout| layout.detected.fortran_order)
        {
            grid = grid.transposed(&mut pages)?;
        }
        self.cells.clear();
        self.cells.try_reserve(rows * columns).map_err(|_| {
            GridError::Limit(format!("cannot get memory for a square of order {rows}"))
        })?;
        grid.copy_into(&mut self.cells);
        Ok(())
    }
}
