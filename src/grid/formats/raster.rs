//! ESRI and GRASS ASCII rasters: lines of a key and a value, in any order, and then the cells.

use std::collections::HashMap;

use crate::grid::detect::{Probe, Words};
use crate::grid::dtype::Dtype;
use crate::grid::error::GridError;
use crate::grid::layout::Layout;
use crate::grid::missing::NoData;
use crate::grid::shape::Shape;

/// The keys of one kind of raster.
struct Keys {
    format: &'static str,
    name: &'static str,
    columns: &'static str,
    rows: &'static str,
    nodata: &'static str,
    /// A cell that is missing whatever the header says.
    null: Option<&'static str>,
    /// Keys that do not bear on the cells.
    others: &'static [&'static str],
    /// The fewest keys that make a header.
    least: usize,
}

const ESRI: Keys = Keys {
    format: "esri",
    name: "ESRI",
    columns: "ncols",
    rows: "nrows",
    nodata: "nodata_value",
    null: None,
    others: &[
        "xllcorner",
        "yllcorner",
        "xllcenter",
        "yllcenter",
        "cellsize",
        "dx",
        "dy",
        "byteorder",
    ],
    least: 2,
};

const GRASS: Keys = Keys {
    format: "grass",
    name: "GRASS",
    columns: "cols:",
    rows: "rows:",
    nodata: "null:",
    null: Some("*"),
    others: &[
        "north:", "south:", "east:", "west:", "type:", "proj:", "zone:", MULTIPLIER,
    ],
    least: 3,
};

const MULTIPLIER: &str = "multiplier:";

pub(super) fn recognise(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    match read(probe, &ESRI)? {
        None => read(probe, &GRASS),
        layout => Ok(layout),
    }
}

fn read(probe: &mut Probe<'_, '_>, keys: &Keys) -> Result<Option<Layout>, GridError> {
    let head = probe.head()?;
    let mut words = Words::new(head, keys.name);
    let own_keys = [keys.columns, keys.rows, keys.nodata];
    let mut values = HashMap::new();
    while let Some(key) = words.key(own_keys.iter().chain(keys.others).copied()) {
        values.insert(key, words.next());
    }
    // Alone, a key such as `rows: 3` is a title.
    let has_size = values.contains_key(keys.columns) || values.contains_key(keys.rows);
    if !has_size || values.len() < keys.least {
        return Ok(None);
    }
    let size = |key| match values.get(key) {
        Some(&value) => words.size(value),
        None => Err(words.damaged(&format!("lacks `{key}`"))),
    };
    let shape = Shape::new(keys.format, size(keys.columns)?, Some(size(keys.rows)?))?;
    let value = |key| {
        values
            .get(key)
            .copied()
            .flatten()
            .map(String::from_utf8_lossy)
    };
    if value(MULTIPLIER).is_some_and(|factor| factor.parse() != Ok(1.0)) {
        return Err(words.damaged("scales the cells by a multiplier; export them unscaled"));
    }

    // The header may have a decimal comma.
    let marker = value(keys.nodata).map(|marker| marker.replace(',', "."));
    let mut nodata = marker
        .map(|marker| NoData::spelt(marker.as_bytes()))
        .unwrap_or_default();
    let header = words.offset();
    // GDAL writes a point in the first cell of a float32 raster, and leaves the marker unrounded.
    let is_float = head[header..].iter().any(|byte| b".eE".contains(byte));
    if is_float {
        nodata = nodata.rounded_to(Dtype::FLOAT32).and(nodata);
    }
    if let Some(null) = keys.null {
        nodata = nodata.and(NoData::spelt(null.as_bytes()));
    }

    probe.wrapped_layout(shape, nodata, header).map(Some)
}
