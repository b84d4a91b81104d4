//! Cuts inputs into *parcels*: some squares of one file, which any thread can decode.

use std::sync::Arc;

use super::decoder::{Decoder, Size, Squares, Text};
use crate::engine::{Engine, Progress};
use crate::grid::cells::CellBuffer;
use crate::grid::content::{Content, Member};
use crate::grid::entry::Entry;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats;
use crate::grid::name::Place;
use crate::grid::options::ReadOptions;
use crate::grid::paragraphs::{Paragraph, Paragraphs};
use crate::grid::source::Source;

/// A parcel is full at about this many bytes of text, or cells.
const PARCEL_SIZE: usize = 64 << 10;

pub(super) struct Parcel<'a> {
    pub place: Arc<Place>,
    /// Whether each square is a board of a stack.
    pub are_boards: bool,
    /// The squares of the file that come before these.
    pub blocks_before: u64,
    pub squares: Result<Squares<'a>, GridError>,
}

pub(super) struct Parcels<'a> {
    /// What is open, from the list of inputs down to the file that is being cut.
    open: Vec<Open<'a>>,
    /// For the text that has to be decoded to be cut.
    decoder: Decoder,
    progress: Option<&'a Progress>,
    files: u64,
    /// The bytes of the files that are finished.
    finished_bytes: u64,
}

enum Open<'a> {
    Entries(Box<dyn Iterator<Item = (Place, Entry<'a>)> + Send + 'a>),
    File(Box<File<'a>>),
}

struct File<'a> {
    place: Arc<Place>,
    size: u64,
    blocks_before: u64,
    rest: Rest<'a>,
}

enum Rest<'a> {
    Text(Box<Paragraphs<'a>>, Arc<ReadOptions>),
    Grid(Box<dyn Source + 'a>),
    Boards {
        cells: Arc<CellBuffer>,
        size: Size,
        count: usize,
    },
    Fault(GridError),
    Nothing,
}

impl<'a> Parcels<'a> {
    /// A wait for a pipe ends when `progress` is cancelled.
    pub fn new(engine: &Engine, inputs: Vec<Entry<'a>>, progress: Option<&'a Progress>) -> Self {
        let inputs = inputs
            .into_iter()
            .enumerate()
            .map(|(input, entry)| (Place::of_input(input), entry));
        Self {
            open: vec![Open::Entries(Box::new(inputs))],
            decoder: Decoder::new(engine),
            progress,
            files: 0,
            finished_bytes: 0,
        }
    }

    /// The bytes of the inputs that have been cut.
    pub fn position(&self) -> u64 {
        let in_file = match self.open.last() {
            Some(Open::File(file)) => match &file.rest {
                Rest::Text(text, _) => text.bytes.consumed().unwrap_or(text.at as u64),
                _ => file.size,
            },
            _ => 0,
        };
        self.finished_bytes + in_file
    }

    fn open(&mut self, mut place: Place, entry: Entry<'a>) -> Open<'a> {
        let size = entry.cost().size.unwrap_or(0);
        let options = entry.options();
        let rest = match entry.unpack(self.progress) {
            Ok(Content::Several(several)) => {
                let name = move |member: Member<'a>| {
                    (
                        place.within(&member.suffix),
                        Entry::new(member, Arc::clone(&options)),
                    )
                };
                return Open::Entries(Box::new(several.members.map(name)));
            }
            content => content
                .and_then(|content| self.start(content, options))
                .unwrap_or_else(Rest::Fault),
        };
        place.part = self.files;
        self.files += 1;
        Open::File(Box::new(File {
            place: place.into(),
            size,
            blocks_before: 0,
            rest,
        }))
    }

    fn start(
        &mut self,
        content: Content<'a>,
        options: Arc<ReadOptions>,
    ) -> Result<Rest<'a>, GridError> {
        let source = match content {
            Content::Bytes(mut bytes) => {
                if options.boards && !formats::is_one_grid_by_format(&mut bytes, &options)? {
                    let paragraphs = Paragraphs::of_boards(bytes, options.skip_rows)?;
                    let options = ReadOptions {
                        skip_rows: 0,
                        ..ReadOptions::clone(&options)
                    };
                    return Ok(Rest::Text(paragraphs.into(), options.into()));
                }
                let is_one_grid = options.width.is_some() || options.skip_rows > 0;
                if !is_one_grid && !formats::is_one_grid_by_format(&mut bytes, &options)? {
                    return Ok(Rest::Text(Paragraphs::new(bytes)?.into(), options));
                }
                formats::open(bytes, &options)?
            }
            Content::Grid(source) => source,
            Content::Several(_) => return Err(Invalid::SeveralGrids.into()),
        };
        let Some(stack) = source.shape().stack else {
            return Ok(Rest::Grid(source));
        };
        let (cells, whole) = self.decoder.take_cells(source)?;
        Ok(Rest::Boards {
            cells: cells.into(),
            size: Size {
                rows: stack.rows,
                ..whole
            },
            count: whole.rows / stack.rows,
        })
    }
}

impl<'a> Iterator for Parcels<'a> {
    type Item = Parcel<'a>;

    fn next(&mut self) -> Option<Parcel<'a>> {
        loop {
            match self.open.last_mut()? {
                Open::Entries(entries) => {
                    if let Some((place, entry)) = entries.next() {
                        let opened = self.open(place, entry);
                        self.open.push(opened);
                        continue;
                    }
                }
                Open::File(file) => match file.cut(&mut self.decoder) {
                    None => self.finished_bytes += file.size,
                    parcel => return parcel,
                },
            }
            self.open.pop();
        }
    }
}

impl<'a> File<'a> {
    fn cut(&mut self, decoder: &mut Decoder) -> Option<Parcel<'a>> {
        let blocks_before = self.blocks_before;
        let are_boards = matches!(self.rest, Rest::Boards { .. });
        let squares = match std::mem::replace(&mut self.rest, Rest::Nothing) {
            Rest::Nothing => return None,
            Rest::Fault(error) => Err(error),
            Rest::Grid(source) => Ok(Squares::Grid(source)),
            Rest::Text(paragraphs, options) => self
                .cut_text(paragraphs, options, decoder)
                .map(Squares::Text),
            Rest::Boards { cells, size, count } => {
                let first = blocks_before as usize;
                let boards =
                    first..count.min(first + PARCEL_SIZE.div_ceil(size.rows * size.columns));
                self.blocks_before = boards.end as u64;
                if boards.end < count {
                    self.rest = Rest::Boards {
                        cells: Arc::clone(&cells),
                        size,
                        count,
                    };
                }
                Ok(Squares::Boards {
                    cells,
                    size,
                    boards,
                })
            }
        };
        Some(Parcel {
            place: Arc::clone(&self.place),
            are_boards,
            blocks_before,
            squares,
        })
    }

    fn cut_text(
        &mut self,
        mut paragraphs: Box<Paragraphs<'a>>,
        options: Arc<ReadOptions>,
        decoder: &mut Decoder,
    ) -> Result<Text, GridError> {
        let mut text = Text {
            bytes: Vec::new(),
            paragraphs: Vec::new(),
            history: paragraphs.bytes.history,
            options,
        };
        let mut has_more = Ok(true);
        while text.bytes.len() < PARCEL_SIZE && matches!(has_more, Ok(true)) {
            has_more = copy_square(&mut paragraphs, decoder, &mut text);
        }
        paragraphs.bytes.verify()?;
        self.blocks_before += text.paragraphs.len() as u64;
        self.rest = match has_more {
            Ok(true) => Rest::Text(paragraphs, Arc::clone(&text.options)),
            Ok(false) if self.blocks_before == 0 => Rest::Fault(Invalid::Empty.into()),
            Ok(false) => Rest::Nothing,
            Err(error) => Rest::Fault(error),
        };
        Ok(text)
    }
}

/// Adds the next square to `text`, if there is one.
fn copy_square(
    paragraphs: &mut Paragraphs<'_>,
    decoder: &mut Decoder,
    text: &mut Text,
) -> Result<bool, GridError> {
    let Some(mut paragraph) = paragraphs.next()? else {
        return Ok(false);
    };
    let bytes = paragraphs.bytes.peek(paragraph.range.clone())?;
    // A lone row, perhaps under a title, may be the first of a square that is double-spaced.
    let starts_with_cell = matches!(bytes.trim_ascii_start().first(), Some(b'0'..=b'9' | b'-'));
    let most_lines = if starts_with_cell { 1 } else { 3 };
    if !paragraph.is_record
        && paragraph.lines <= most_lines
        && let Ok(Size { rows: 1, columns }) = decoder.read_text(bytes, text.history, &text.options)
    {
        let mut rows = 1;
        while rows < columns && paragraphs.extend(&mut paragraph)? {
            rows += 1;
        }
    }
    let start = text.bytes.len();
    text.bytes
        .extend_from_slice(paragraphs.bytes.peek(paragraph.range.clone())?);
    text.paragraphs.push(Paragraph {
        range: start..text.bytes.len(),
        ..paragraph
    });
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::bytes::Bytes;

    fn count_within(limit: u64, text: &str) -> Result<usize, GridError> {
        let mut paragraphs = Paragraphs::new(Bytes::slice(text.as_bytes()))?;
        paragraphs.limit = limit;
        let mut count = 0;
        while paragraphs.next()?.is_some() {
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
