//! Rasters whose header gives the shape: PGM and ESRI ASCII grids.

use super::{Body, Layout};
use crate::grid::error::excerpt;
use crate::grid::text::{Dialect, Separator, count_lines, find_line_end};
use crate::grid::{Dtype, GridError, NoData};

const ESRI_KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "byteorder",
];

/// `head` is the input from `offset` on.
pub(super) fn detect(head: &[u8], offset: usize) -> Result<Option<Layout>, GridError> {
    let mut words = Words { head, at: 0 };
    let layout = match words.clone().next() {
        Some(b"P2" | b"P5")
            if words
                .clone()
                .skip(1)
                .take(3)
                .filter(|word| word[0].is_ascii_digit())
                .count()
                == 3 =>
        {
            pgm(&mut words)?
        }
        Some(word)
            if word.eq_ignore_ascii_case(b"ncols") || word.eq_ignore_ascii_case(b"nrows") =>
        {
            esri(&mut words)?
        }
        _ => return Ok(None),
    };
    Ok(Some(Layout {
        start: offset + layout.start,
        ..layout
    }))
}

fn pgm(words: &mut Words<'_>) -> Result<Layout, GridError> {
    let is_text = words.next() == Some(b"P2");
    let (width, rows, greatest) = (
        count(words.next())?,
        count(words.next())?,
        count(words.next())?,
    );
    if is_text {
        return wrapped_text("pgm", words, width, rows);
    }
    let size = if greatest < 256 { 1 } else { 2 };
    let dtype = Dtype {
        family: 'u',
        size,
        big_endian: size > 1,
    };
    // Exactly one blank follows the header, since a cell may look like one.
    Layout::new(
        "pgm",
        Body::Binary(dtype),
        words.head.len().min(words.at + 1),
        width,
        Some(rows),
    )
}

fn esri(words: &mut Words<'_>) -> Result<Layout, GridError> {
    let (mut width, mut rows, mut nodata) = (None, None, None);
    let key_of = |word: &[u8]| {
        ESRI_KEYS
            .into_iter()
            .find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
    };
    while let Some(key) = words.clone().next().and_then(key_of) {
        let value = words.nth(1);
        match key {
            "ncols" => width = Some(count(value)?),
            "nrows" => rows = Some(count(value)?),
            // A word such as `null` is a missing cell anyway.
            "nodata_value" => {
                nodata = String::from_utf8_lossy(value.unwrap_or_default())
                    .replace(',', ".")
                    .parse::<NoData>()
                    .ok()
            }
            _ => {}
        }
    }
    let (width, rows) = width
        .zip(rows)
        .ok_or_else(|| GridError::invalid("the ESRI header needs both ncols and nrows"))?;
    let mut layout = wrapped_text("esri", words, width, rows)?;
    layout.nodata.extend(nodata);
    Ok(layout)
}

fn wrapped_text(
    format: &str,
    words: &Words<'_>,
    width: u64,
    rows: u64,
) -> Result<Layout, GridError> {
    let body = Body::Text(Dialect::lines(Separator::Blanks).flattened());
    let mut layout = Layout::new(format, body, words.at, width, Some(rows))?;
    layout.detected.skipped_lines = count_lines(words.head, words.at) + 1;
    Ok(layout)
}

fn count(word: Option<&[u8]>) -> Result<u64, GridError> {
    let word = word.ok_or_else(|| GridError::invalid("the header is cut short"))?;
    String::from_utf8_lossy(word).parse().map_err(|_| {
        if word.iter().all(u8::is_ascii_digit) {
            super::too_large()
        } else {
            GridError::Invalid(format!("the header has {} for a size", excerpt(word)))
        }
    })
}

/// The words of a header, without its comments.
#[derive(Clone)]
struct Words<'a> {
    head: &'a [u8],
    at: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let mut rest = self.head[self.at..].trim_ascii_start();
        while rest.first()? == &b'#' {
            rest = rest[find_line_end(rest)?..].trim_ascii_start();
        }
        let length = rest
            .iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(rest.len());
        self.at = self.head.len() - rest.len() + length;
        Some(&rest[..length])
    }
}
