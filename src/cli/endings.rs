//! What the name of an output file promises about its format.

use std::path::Path;

use anyhow::bail;

use super::options::Format;

/// Any other ending, such as `.txt` or `.log`, promises nothing.
const FORMATS_NOT_WRITTEN: &[&str] = &[
    "arrow", "arrows", "bz2", "feather", "gif", "gz", "h5", "hdf5", "htm", "html", "jpeg", "jpg",
    "mat", "nc", "npy", "npz", "ods", "parquet", "pdf", "pkl", "png", "sqlite", "tif", "tiff",
    "tsv", "webp", "xls", "xlsx", "xml", "xz", "yaml", "yml", "zip", "zst",
];

/// The format that the name of a file of results asks for, if any.
pub fn format_of_results(path: Option<&Path>) -> anyhow::Result<Option<Format>> {
    match ending(path).as_str() {
        "csv" => Ok(Some(Format::Csv)),
        "json" | "jsonl" | "ndjson" => Ok(Some(Format::Json)),
        other if other == "svg" || FORMATS_NOT_WRITTEN.contains(&other) => {
            bail!(
                "results cannot be written as .{other}; end the name in .txt, .csv, .json or .jsonl"
            )
        }
        _ => Ok(None),
    }
}

pub fn check_plot(path: &Path) -> anyhow::Result<()> {
    match ending(Some(path)).as_str() {
        other
            if matches!(other, "csv" | "json" | "jsonl")
                || FORMATS_NOT_WRITTEN.contains(&other) =>
        {
            bail!("a plot cannot be written as .{other}; end the name in .svg")
        }
        _ => Ok(()),
    }
}

fn ending(path: Option<&Path>) -> String {
    path.and_then(Path::extension)
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
