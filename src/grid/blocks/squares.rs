//! Decodes each square of an input by the rules of any other grid.

use std::collections::VecDeque;
use std::ops::Range;

use super::paragraphs::{Paragraph, Paragraphs};
use super::whole::{Size, WholeReader};
use crate::grid::bytes::Bytes;
use crate::grid::error::{GridError, Invalid, Problem};
use crate::grid::formats::declares_its_shape;
use crate::grid::input::Input;
use crate::grid::options::{Labels, ReadOptions};
use crate::grid::text::count_lines;

/// Squares are decoded this many cells ahead, so that one look at the file vouches for them all.
const BATCH_CELLS: usize = 16 << 10;

/// One square grid among those of an input.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// The cells, row by row.
    pub cells: &'a [i64],
}

/// The square grids of an input: those that blank lines part, one for each line of a CSV listing or
/// each `"cells"` key of JSON, or the only one of a binary file. A missing cell, or any other shape,
/// is an error.
///
/// ```
/// let mut blocks = loshu::grid::Blocks::new(loshu::Input::bytes(b"1 2\n3 4\n\n5\n"))?;
/// assert_eq!(blocks.next_block()?.map(|block| block.cells), Some(&[1, 2, 3, 4][..]));
/// assert_eq!(blocks.next_block()?.map(|block| block.line), Some(4));
/// assert!(blocks.next_block()?.is_none());
/// # Ok::<(), loshu::GridError>(())
/// ```
pub struct Blocks<'a> {
    unread: Unread<'a>,
    size: Option<u64>,
    decoder: Decoder,
    /// The line of each square that is decoded and not yet handed out, and where its cells are.
    ready: VecDeque<(u64, Range<usize>)>,
}

enum Unread<'a> {
    /// One grid, whose header or options give its shape.
    Single(Bytes<'a>),
    Text {
        paragraphs: Paragraphs<'a>,
        is_at_start: bool,
    },
    /// The fault that comes after the squares that are ready.
    Fault(GridError),
    Nothing,
}

struct Decoder {
    options: ReadOptions,
    reader: WholeReader,
    cells: Vec<i64>,
}

impl<'a> Blocks<'a> {
    /// Opens an input.
    pub fn new(input: Input<'a>) -> Result<Self, GridError> {
        let (mut bytes, options) = input.into_bytes()?;
        let size = bytes.size;
        let unread = match declares_its_shape(&mut bytes, &options)? {
            true => Unread::Single(bytes),
            false => Unread::Text {
                paragraphs: Paragraphs::new(bytes)?,
                is_at_start: true,
            },
        };
        let decoder = Decoder {
            options,
            reader: WholeReader::new(),
            cells: Vec::new(),
        };
        Ok(Self {
            unread,
            size,
            decoder,
            ready: VecDeque::new(),
        })
    }

    /// The bytes of the input that have been read, and how many there are, if that is known.
    pub fn position(&self) -> (u64, Option<u64>) {
        let read = match &self.unread {
            Unread::Single(_) => 0,
            Unread::Text { paragraphs, .. } => {
                paragraphs.bytes.consumed().unwrap_or(paragraphs.at as u64)
            }
            Unread::Fault(_) | Unread::Nothing => self.size.unwrap_or(0),
        };
        (read, self.size)
    }

    /// The next grid. An input with none is an error.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, GridError> {
        while self.ready.is_empty() {
            self.decoder.cells.clear();
            match std::mem::replace(&mut self.unread, Unread::Nothing) {
                Unread::Nothing => break,
                Unread::Fault(error) => return Err(error),
                Unread::Single(bytes) => {
                    let Decoder {
                        options,
                        reader,
                        cells,
                    } = &mut self.decoder;
                    let size = reader.read(bytes, options, cells)?;
                    accept(size, false).map_err(|problem| problem.on_line(1))?;
                    self.ready.push_back((1, 0..cells.len()));
                }
                Unread::Text {
                    paragraphs,
                    is_at_start,
                } => self.decode_batch(paragraphs, is_at_start)?,
            }
        }
        Ok(self.ready.pop_front().map(|(line, cells)| Block {
            line,
            cells: &self.decoder.cells[cells],
        }))
    }

    fn decode_batch(
        &mut self,
        mut paragraphs: Paragraphs<'a>,
        is_at_start: bool,
    ) -> Result<(), GridError> {
        let mut batch = VecDeque::new();
        let has_more = loop {
            let first = self.decoder.cells.len();
            match self.decoder.read_next(&mut paragraphs) {
                Ok(Some(line)) => batch.push_back((line, first..self.decoder.cells.len())),
                Ok(None) if is_at_start && batch.is_empty() => break Err(Invalid::Empty.into()),
                Ok(None) => break Ok(false),
                Err(error) => break Err(error),
            }
            if self.decoder.cells.len() >= BATCH_CELLS {
                break Ok(true);
            }
        };
        paragraphs.bytes.verify()?;
        self.ready = batch;
        self.unread = match has_more {
            Ok(true) => Unread::Text {
                paragraphs,
                is_at_start: false,
            },
            Ok(false) => Unread::Nothing,
            Err(error) => Unread::Fault(error),
        };
        Ok(())
    }
}

impl Decoder {
    /// Appends the cells of the next square, and returns its line.
    fn read_next(&mut self, paragraphs: &mut Paragraphs<'_>) -> Result<Option<u64>, GridError> {
        let Some(mut paragraph) = paragraphs.next()? else {
            return Ok(None);
        };
        let text = paragraphs.bytes.peek(paragraph.range.clone())?;
        let is_title = count_lines(text, text.len()) == 1 && text[0].is_ascii_alphabetic();
        if is_title && !paragraph.is_record {
            paragraphs.extend(&mut paragraph)?;
        }

        let first = self.cells.len();
        let mut size = self.read(paragraphs, &paragraph)?;
        // A lone row may be the first of a square that is double-spaced.
        if size.rows == 1 && size.columns > 1 && !paragraph.is_record {
            let mut rows = 1;
            while rows < size.columns && paragraphs.extend(&mut paragraph)? {
                rows += 1;
            }
            self.cells.truncate(first);
            size = self.read(paragraphs, &paragraph)?;
        }
        accept(size, paragraph.is_record).map_err(|problem| problem.on_line(paragraph.line))?;
        Ok(Some(paragraph.line))
    }

    fn read(
        &mut self,
        paragraphs: &mut Paragraphs<'_>,
        paragraph: &Paragraph,
    ) -> Result<Size, GridError> {
        let text = paragraphs.bytes.peek(paragraph.range.clone())?;
        self.read_text(text).map_err(|mut error| {
            if let GridError::Text { line, .. } = &mut error {
                *line += paragraph.line - 1;
            }
            error
        })
    }

    fn read_text(&mut self, text: &[u8]) -> Result<Size, GridError> {
        let may_be_square = |size: Size| size.rows == size.columns || size.rows == 1;
        if let Some(size) = self
            .reader
            .read_like_last(text, may_be_square, &mut self.cells)
        {
            return Ok(size);
        }
        // Whether a first row or column that counts up is labels shows in which reading is square.
        let first = self.cells.len();
        match self.read_with(text, Labels::Keep) {
            Ok(size) if may_be_square(size) && !size.has_missing => Ok(size),
            _ => {
                self.cells.truncate(first);
                self.read_with(text, Labels::Drop)
            }
        }
    }

    fn read_with(&mut self, text: &[u8], labels: Labels) -> Result<Size, GridError> {
        let options = ReadOptions {
            labels: self.options.labels.or(Some(labels)),
            ..self.options.clone()
        };
        self.reader
            .read(Bytes::slice(text), &options, &mut self.cells)
    }
}

/// Fails unless the cells make a square. In a record, one row may hold it all.
fn accept(
    Size {
        rows,
        columns,
        has_missing,
    }: Size,
    is_record: bool,
) -> Result<(), Problem> {
    let is_flat_square = is_record && rows == 1 && columns.isqrt().pow(2) == columns;
    if rows != columns && !is_flat_square {
        Err(Problem::NotSquare { rows, columns })
    } else if has_missing {
        Err(Problem::MissingCell)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_within(limit: u64, text: &str) -> Result<usize, GridError> {
        let mut blocks = Blocks::new(Input::bytes(text.as_bytes()))?;
        if let Unread::Text { paragraphs, .. } = &mut blocks.unread {
            paragraphs.limit = limit;
        }
        let mut count = 0;
        while blocks.next_block()?.is_some() {
            count += 1;
        }
        Ok(count)
    }

    #[test]
    fn the_limit_is_on_one_square_and_not_on_the_file() {
        let padding = " ".repeat(400);
        for square in [
            format!("1 2{padding}\n3 4\n\n"),
            format!("{{\"cells\":[[1,2],{padding}[3,4]]}}\n"),
        ] {
            assert_eq!(count_within(500, &square.repeat(100)).unwrap(), 100);
            let refused = count_within(300, &square);
            assert!(matches!(refused, Err(GridError::Limit(_))), "{refused:?}");
        }
    }
}
