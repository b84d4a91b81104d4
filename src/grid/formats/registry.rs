//! Tries the formats in turn.

use super::{delimited, foreign, nested, npy, pgm, raster, raw};
use crate::grid::bytes::{Bytes, decompress};
use crate::grid::detect::Probe;
use crate::grid::encoded::Encoded;
use crate::grid::error::{GridError, Invalid, ReadOption};
use crate::grid::layout::Layout;
use crate::grid::options::ReadOptions;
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
    let layout = describe(bytes, options);
    if layout.is_err() {
        bytes.verify()?;
    }
    layout
}

/// Whether the input is one grid whose header, or the options, give its shape.
pub(in crate::grid) fn declares_its_shape(
    bytes: &mut Bytes<'_>,
    options: &ReadOptions,
) -> Result<bool, GridError> {
    decompress(bytes)?;
    if options.dtype.is_some() || options.width.is_some() || options.skip_rows > 0 {
        return Ok(true);
    }
    let probe = &mut Probe::new(bytes, options);
    if npy::recognise(probe)?.is_some() {
        return Ok(true);
    }
    probe.decode_text()?;
    Ok(first_of(&[pgm::recognise, raster::recognise], probe)?.is_some())
}

fn describe(bytes: &mut Bytes<'_>, options: &ReadOptions) -> Result<Layout, GridError> {
    let compression = decompress(bytes)?;
    if bytes.peek(0..1)?.is_empty() {
        return Err(Invalid::Empty.into());
    }
    let probe = &mut Probe::new(bytes, options);
    let mut layout = match first_of(BINARY_FORMATS, probe)? {
        Some(layout) => layout,
        None => describe_text(probe)?,
    };
    refuse_unused(&layout, options)?;
    layout.shape.detected.compression = compression.map(str::to_owned);
    Ok(layout)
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
fn refuse_unused(layout: &Layout, options: &ReadOptions) -> Result<(), Invalid> {
    let shape = &layout.shape;
    let format = shape.detected.format.clone();
    let (_, columns) = shape.orient(shape.rows.unwrap_or(0), shape.width as u64);
    if options
        .width
        .is_some_and(|width| width.get() as u64 != columns)
    {
        return Err(Invalid::WrongWidth { format, columns });
    }
    let is_binary = layout.dtype().is_some();
    let option = if options.dtype.is_some() && options.dtype != layout.dtype() {
        ReadOption::Dtype
    } else if options.separator.is_some() && is_binary {
        ReadOption::Separator
    } else if options.skip_rows > 0 && is_binary {
        ReadOption::SkipRows
    } else if options.skip_columns > 0 && format != "delimited" {
        ReadOption::SkipColumns
    } else {
        return Ok(());
    };
    Err(Invalid::Unsuited { option, format })
}
