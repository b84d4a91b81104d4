//! Tries the formats in turn.

use super::{delimited, foreign, nested, npy, pgm, raster, raw};
use crate::grid::bytes::{Bytes, History};
use crate::grid::detect::Probe;
use crate::grid::encoded::Encoded;
use crate::grid::error::{GridError, Invalid, ReadOption};
use crate::grid::layout::Layout;
use crate::grid::options::{ReadOptions, Separator};
use crate::grid::shape::Shape;
use crate::grid::source::Source;

/// Describes the input if it is in this format. An error means that it is, and cannot be read.
type Recognise = fn(&mut Probe<'_, '_>) -> Result<Option<Layout>, GridError>;

/// These see the input's bytes.
const BINARY_FORMATS: &[Recognise] = &[npy::recognise, raw::recognise];

/// These see its text, after a byte order mark and any lines to skip. The last takes whatever is left.
const TEXT_FORMATS: &[Recognise] = &[
    pgm::recognise,
    raster::recognise,
    foreign::refuse,
    nested::recognise,
    delimited::recognise,
];

pub(in crate::grid) fn open<'a>(
    mut bytes: Bytes<'a>,
    options: &ReadOptions,
) -> Result<Box<dyn Source + 'a>, GridError> {
    let layout = detect(&mut bytes, options)?;
    Ok(Box::new(Encoded::new(bytes, layout)?))
}

pub(in crate::grid) fn detect(
    bytes: &mut Bytes<'_>,
    options: &ReadOptions,
) -> Result<Layout, GridError> {
    describe(bytes, options).or_else(|error| {
        bytes.verify()?;
        Err(error.below_lines(bytes.history.lines_before))
    })
}

/// Whether the input is binary, or is text whose header gives its shape.
pub(in crate::grid) fn is_one_grid_by_format(
    bytes: &mut Bytes<'_>,
    options: &ReadOptions,
) -> Result<bool, GridError> {
    let probe = &mut Probe::new(bytes, options);
    if first_of(BINARY_FORMATS, probe)?.is_some() {
        return Ok(true);
    }
    probe.decode_text()?;
    Ok(foreign::is_binary(probe.head()?)
        || first_of(&[pgm::recognise, raster::recognise], probe)?.is_some())
}

fn describe(bytes: &mut Bytes<'_>, options: &ReadOptions) -> Result<Layout, GridError> {
    if bytes.peek(0..1)?.is_empty() {
        return Err(Invalid::Empty.into());
    }
    let History {
        compression,
        workbook,
        ..
    } = bytes.history;
    let mut layout = match workbook {
        Some(format) => describe_sheet(bytes, format, options)?,
        None => describe_file(&mut Probe::new(bytes, options))?,
    };
    refuse_unused(&layout.shape, layout.dialect().is_some(), options)?;
    layout.shape.detected.compression = compression.map(str::to_owned);
    Ok(layout)
}

fn describe_sheet(
    csv: &mut Bytes<'_>,
    format: &str,
    options: &ReadOptions,
) -> Result<Layout, GridError> {
    let options = ReadOptions {
        separator: options.separator.or(Some(Separator::Comma)),
        ..options.clone()
    };
    let probe = &mut Probe::new(csv, &options);
    probe.skip_lines(options.skip_rows)?;
    let mut layout = delimited::recognise(probe)?.ok_or(Invalid::Empty)?;
    format.clone_into(&mut layout.shape.detected.format);
    layout.shape.detected.separator = None;
    Ok(layout)
}

fn describe_file(probe: &mut Probe<'_, '_>) -> Result<Layout, GridError> {
    match first_of(BINARY_FORMATS, probe)? {
        Some(layout) => Ok(layout),
        None => describe_text(probe),
    }
}

fn describe_text(probe: &mut Probe<'_, '_>) -> Result<Layout, GridError> {
    let encoding = probe.decode_text()?;
    probe.skip_lines(probe.options.skip_rows)?;
    let mut layout = first_of(TEXT_FORMATS, probe)?.ok_or(Invalid::Empty)?;
    layout.shape.detected.encoding = encoding.map(str::to_owned);
    Ok(layout)
}

fn first_of(formats: &[Recognise], probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let mut outcomes = formats.iter().map(|recognise| recognise(probe));
    outcomes.find_map(Result::transpose).transpose()
}

/// An option that would be ignored, or that contradicts the file, is an error.
pub(super) fn refuse_unused(
    shape: &Shape,
    is_text: bool,
    options: &ReadOptions,
) -> Result<(), Invalid> {
    let format = &shape.detected.format;
    let columns = shape.columns();
    if options.width.is_some_and(|width| width.get() != columns) {
        return Err(Invalid::WrongWidth {
            format: format.clone(),
            columns: columns as u64,
        });
    }
    let has_labels = matches!(
        format.as_str(),
        "delimited" | "xlsx" | "ods" | "parquet" | "arrow"
    );
    let option = if options
        .dtype
        .is_some_and(|dtype| Some(dtype.to_string()) != shape.detected.dtype)
    {
        ReadOption::Dtype
    } else if options.separator.is_some() && !is_text {
        ReadOption::Separator
    } else if options.skip_rows > 0 && !is_text {
        ReadOption::SkipRows
    } else if options.skip_columns > 0 && !has_labels {
        ReadOption::SkipColumns
    } else {
        return Ok(());
    };
    Err(Invalid::Unsuited {
        option,
        format: format.clone(),
    })
}
