//! Decides once, from the start of an input, how its cells are laid out.

mod bracketed;
mod delimited;
mod foreign;
mod labels;
mod npy;
mod raster;
mod record;
mod sample;

pub(crate) use labels::LEAST_RUN;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::text::{Dialect, Separator};
use super::{Dtype, GridError, NoData, ReadOptions};

/// How much of an input, and of each of its first lines, is examined.
pub(super) const HEAD_BYTES: usize = 4096;
/// The most cells in a row, and in a grid.
pub(crate) const WIDTH_LIMIT: u64 = 1 << 31;
pub(crate) const CELL_LIMIT: u64 = 1 << 56;

/// What the start of an input showed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Detected {
    /// `delimited`, `digits`, `bracketed`, `flat`, `esri`, `pgm`, `npy`, `raw`, or `cells` for a slice.
    pub format: String,
    /// `gzip` or `zstd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<String>,
    /// What a byte order mark said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// What parts the cells of text. A space stands for any run of blanks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The type of binary cells, in NumPy's spelling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dtype: Option<String>,
    /// Whether the cells are stored column by column.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fortran_order: bool,
    /// Lines above the first row.
    pub skipped_lines: u64,
    /// Fields before the first cell of each line.
    pub label_columns: usize,
}

pub(super) enum Body {
    Text(Dialect),
    Binary(Dtype),
}

pub(super) struct Layout {
    pub body: Body,
    /// The offset of the first row.
    pub start: usize,
    /// Cells in a stored row.
    pub width: usize,
    /// Stored rows, where a header gives them.
    pub rows: Option<u64>,
    /// About how many bytes a row takes, if any row can be found without reading those before it.
    pub row_bytes: Option<usize>,
    pub nodata: Vec<NoData>,
    pub detected: Detected,
}

impl Layout {
    pub fn detect(source: &mut Source<'_>, options: &ReadOptions) -> Result<Self, GridError> {
        let compression = source.decompress()?;
        if source.head(1)?.is_empty() {
            return Err(GridError::invalid("the input is empty"));
        }
        let mut layout = if source.head(npy::MAGIC.len())? == npy::MAGIC {
            npy::detect(source)?
        } else if let Some(dtype) = options.dtype {
            let width = options
                .width
                .ok_or_else(|| GridError::invalid("raw binary needs --width as well as --dtype"))?;
            Self::new("raw", Body::Binary(dtype), 0, width.get() as u64, None)?
        } else {
            let (encoding, start) = source.decode_text()?;
            let mut layout = Self::detect_text(source, start, options)?;
            layout.detected.encoding = encoding.map(str::to_owned);
            layout
        };
        layout.refuse_unused(options)?;
        layout.nodata.extend(options.nodata);
        layout.detected.compression = compression.map(str::to_owned);
        Ok(layout)
    }

    /// Whether the input starts with a header that gives its shape.
    pub fn has_header(head: &[u8]) -> bool {
        head.starts_with(npy::MAGIC) || !matches!(raster::detect(head, 0), Ok(None))
    }

    fn detect_text(
        source: &mut Source<'_>,
        start: usize,
        options: &ReadOptions,
    ) -> Result<Self, GridError> {
        let head = source.peek(start..start + HEAD_BYTES)?;
        if let Some(layout) = raster::detect(head, start)? {
            return Ok(layout);
        }
        foreign::refuse(head)?;
        let mut lines = sample::Lines::new(source, start, options)?;
        match bracketed::detect(&mut lines, options)? {
            Some(layout) => Ok(layout),
            None => delimited::detect(&mut lines, options),
        }
    }

    fn new(
        format: &str,
        body: Body,
        start: usize,
        width: u64,
        rows: Option<u64>,
    ) -> Result<Self, GridError> {
        if width == 0 || rows == Some(0) {
            return Err(GridError::invalid("the grid is empty"));
        }
        if width > WIDTH_LIMIT || rows.unwrap_or(1).saturating_mul(width) > CELL_LIMIT {
            return Err(too_large());
        }
        let mut detected = Detected {
            format: format.to_owned(),
            ..Detected::default()
        };
        let mut row_bytes = None;
        match &body {
            Body::Binary(dtype) => {
                (detected.dtype, row_bytes) =
                    (Some(dtype.to_string()), Some(dtype.size * width as usize))
            }
            Body::Text(dialect) => {
                detected.label_columns = dialect.labels;
                detected.separator = match dialect.separator {
                    Separator::Byte(separator) => Some(separator.into()),
                    Separator::Blanks => Some(' '),
                    Separator::Digits => None,
                };
            }
        }
        Ok(Self {
            body,
            start,
            width: width as usize,
            rows,
            row_bytes,
            nodata: Vec::new(),
            detected,
        })
    }

    /// A flag that would be ignored, or that contradicts the file, is an error.
    fn refuse_unused(&self, options: &ReadOptions) -> Result<(), GridError> {
        let format = &self.detected.format;
        let has_header = matches!(format.as_str(), "npy" | "pgm" | "esri");
        let columns = if self.detected.fortran_order {
            self.rows.unwrap_or(0)
        } else {
            self.width as u64
        };
        let problem = if options
            .width
            .is_some_and(|width| width.get() as u64 != columns)
        {
            format!("--width contradicts this {format} grid, which is {columns} wide")
        } else if options
            .dtype
            .is_some_and(|given| !matches!(self.body, Body::Binary(dtype) if dtype == given))
        {
            "--dtype contradicts the file's header".to_owned()
        } else if options.skip_rows > 0 && (has_header || self.dialect().is_none()) {
            format!("--skip-rows applies to lines of text, not to this {format} grid")
        } else if options.skip_columns > 0 && format != "delimited" {
            format!("--skip-columns applies to delimited text, not to this {format} grid")
        } else {
            return Ok(());
        };
        Err(GridError::Invalid(problem))
    }

    pub fn dialect(&self) -> Option<&Dialect> {
        if let Body::Text(dialect) = &self.body {
            Some(dialect)
        } else {
            None
        }
    }

    /// The first offset from `at` on, which is past the start, at which a row may start, if `bytes` shows one.
    pub fn boundary(&self, bytes: &[u8], at: usize) -> Option<usize> {
        match &self.body {
            Body::Text(dialect) => dialect.next_boundary(bytes, at - 1),
            Body::Binary(dtype) => {
                Some(self.start + (at - self.start).next_multiple_of(dtype.size * self.width))
            }
        }
    }

    /// Holds the whole body against the shape: its `bytes` if it is binary, or else its `cells`.
    pub fn check_size(&self, bytes: Option<u64>, cells: u64) -> Result<(), GridError> {
        let (found, unit, size) = match (&self.body, bytes) {
            (Body::Binary(dtype), Some(bytes)) => (bytes, "bytes", dtype.size as u64),
            _ => (cells, "cells", 1),
        };
        let row = size * self.width as u64;
        let flat = self.dialect().is_none_or(|dialect| dialect.flat);
        let problem = match self.rows {
            Some(rows) if found > rows * row => return Err(self.surplus()),
            Some(rows) if found < rows * row && flat => {
                format!(
                    "cut short: the header promises {} {unit}, and there are {found}",
                    rows * row
                )
            }
            Some(rows) if found < rows * row => {
                format!(
                    "cut short: the header promises {rows} rows, and there are {}",
                    found / row
                )
            }
            _ if found == 0 => "the grid is empty".to_owned(),
            _ if found % row != 0 => {
                format!("{found} {unit} do not make whole rows of {row}; check --width")
            }
            _ => return Ok(()),
        };
        Err(GridError::Invalid(problem))
    }

    pub fn surplus(&self) -> GridError {
        let (rows, width) = (self.rows.unwrap_or(0), self.width as u64);
        let (rows, columns) = if self.detected.fortran_order {
            (width, rows)
        } else {
            (rows, width)
        };
        GridError::Invalid(format!(
            "there is more than the {rows} rows of {columns} that the header gives as the shape"
        ))
    }
}

fn too_large() -> GridError {
    GridError::Limit(format!(
        "the shape is past the limit of {WIDTH_LIMIT} cells in a row and 2^{} in all",
        CELL_LIMIT.ilog2()
    ))
}
