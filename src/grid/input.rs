//! What a caller hands to a scan: where the grid is, and how to read it.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::source::Source;
use super::{Dtype, Grid, GridError, Integer, Reader};

/// A grid to read. The content decides the format.
pub struct Input<'a> {
    origin: Origin<'a>,
    options: ReadOptions,
}

enum Origin<'a> {
    Path(PathBuf),
    Stdin,
    Stream(Box<dyn Read + Send + 'a>),
    Bytes(&'a [u8]),
    Cells(Result<Grid<'a>, GridError>),
}

/// An [`Input`] whose layout is known.
pub(crate) enum Opened<'a> {
    Cells(Grid<'a>),
    Encoded(Box<Reader<'a>>),
}

impl<'a> Input<'a> {
    fn new(origin: Origin<'a>) -> Self {
        Self {
            origin,
            options: ReadOptions::default(),
        }
    }

    /// A file, which is memory-mapped where it can be, and streamed otherwise.
    ///
    /// On Unix the first map installs a SIGBUS handler, so that a file cut short under the map is an
    /// error and not a crash. Faults elsewhere go to the handler that was there before.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::Path(path.into()))
    }

    /// Standard input, which is mapped if it is a file.
    pub fn stdin() -> Self {
        Self::new(Origin::Stdin)
    }

    /// Any stream, read in bounded memory.
    pub fn reader(reader: impl Read + Send + 'a) -> Self {
        Self::new(Origin::Stream(Box::new(reader)))
    }

    /// The content of a file, in memory.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::new(Origin::Bytes(bytes))
    }

    /// Rows of `width` cells, scanned in place. They take no [`ReadOptions`].
    pub fn cells<T: Integer>(cells: &'a [T], width: usize) -> Self {
        let grid = if width > 0 && cells.len().is_multiple_of(width) {
            Ok(Grid::new(T::KIND, bytemuck::cast_slice(cells), None, width))
        } else {
            Err(GridError::Invalid(format!(
                "{} cells do not make whole rows of {width}",
                cells.len()
            )))
        };
        Self::new(Origin::Cells(grid))
    }

    /// Says what the content alone cannot.
    pub fn with(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    pub(crate) fn open(self) -> Result<Opened<'a>, GridError> {
        match self.origin {
            Origin::Cells(grid) if self.options == ReadOptions::default() => {
                grid.map(Opened::Cells)
            }
            _ => self.into_source().and_then(|(source, options)| {
                Ok(Opened::Encoded(Box::new(Reader::new(source, &options)?)))
            }),
        }
    }

    pub(super) fn into_source(self) -> Result<(Source<'a>, ReadOptions), GridError> {
        let source = match self.origin {
            Origin::Path(path) => Source::file(File::open(path)?)?,
            Origin::Stdin => Source::stdin()?,
            Origin::Stream(reader) => Source::stream(reader),
            Origin::Bytes(bytes) => Source::slice(bytes),
            Origin::Cells(_) => {
                return Err(GridError::invalid(
                    "a slice of cells can only be scanned, with no read options",
                ));
            }
        };
        Ok((source, self.options))
    }
}

/// What the content of a file cannot say for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// Cells in a row, for raw binary and flat text.
    pub width: Option<NonZeroUsize>,
    /// The type of raw binary cells.
    pub dtype: Option<Dtype>,
    /// A value that stands for a missing cell.
    pub nodata: Option<NoData>,
    /// What to do with a first row or column that may be labels. Without it, that is an error.
    pub labels: Option<Labels>,
    /// Lines of text to ignore at the top.
    pub skip_rows: usize,
    /// Fields of delimited text to ignore at the start of every line.
    pub skip_columns: usize,
}

/// The answer for a first row or column that counts up by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Labels {
    /// It is labels.
    Drop,
    /// It is cells.
    Keep,
}

/// A value that stands for a missing cell: an integer, or a float such as `-3.4028235e38`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoData {
    pub(super) integer: Option<i64>,
    pub(super) float: f64,
}

impl NoData {
    /// The value as a float of `size` bytes holds it.
    pub(super) fn rounded_to(self, size: usize) -> f64 {
        if size == 4 {
            f64::from(self.float as f32)
        } else {
            self.float
        }
    }
}

impl From<i64> for NoData {
    fn from(value: i64) -> Self {
        Self {
            integer: Some(value),
            float: value as f64,
        }
    }
}

impl std::fmt::Display for NoData {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.integer {
            Some(integer) => write!(f, "{integer}"),
            None => write!(f, "{:e}", self.float),
        }
    }
}

impl FromStr for NoData {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let not_a_number = |_| {
            GridError::Invalid(format!(
                "{} is not a number",
                super::error::excerpt(text.as_bytes())
            ))
        };
        let float = text.parse().map_err(not_a_number)?;
        Ok(Self {
            integer: super::text::parse_cell(text.as_bytes(), false)
                .ok()
                .flatten(),
            float,
        })
    }
}
