//! Finds the files in a folder, and tells whether they are the parts of one grid.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::bytes::{Bytes, Compression, Mapping};
use super::content::{Content, Cost, Member};
use super::error::{GridError, Invalid};
use super::formats::ZARR;
use super::join::{Part, Several, join};
use super::name::file_name;
use super::options::ReadOptions;

/// Spark and Hadoop leave this file beside the parts of a dump.
const SUCCESS: &str = "_SUCCESS";
/// Whether a smaller file is compressed does not matter to the schedule.
const LEAST_SNIFFED: u64 = 1 << 20;

/// The files that are read of a folder: all below it, in natural order, so that `part.9` comes before
/// `part.10`. Names that start with `.` or `_` are left out.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let files = walk(folder).filter(|entry| entry.as_ref().map_or(true, is_file));
    files.map(|entry| Ok(entry?.into_path())).collect()
}

/// Whether a file is named as the part of a dump is: `part-00007.csv` or `part.7`, but not `particles.csv`.
pub fn is_named_as_part(path: &Path) -> bool {
    let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
    name.strip_prefix(b"part")
        .is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic))
}

fn walk(folder: &Path) -> walkdir::FilterEntry<walkdir::IntoIter, fn(&DirEntry) -> bool> {
    let is_wanted: fn(&DirEntry) -> bool =
        |entry| entry.depth() == 0 || !is_hidden(entry.file_name().as_encoded_bytes());
    WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|a, b| alphanumeric_sort::compare_os_str(a.file_name(), b.file_name()))
        .into_iter()
        .filter_entry(is_wanted)
}

fn is_hidden(name: &[u8]) -> bool {
    matches!(name.first(), Some(b'.' | b'_'))
}

/// A pipe or a device in a folder is no grid, and might never end.
fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_file()
}

fn holds_parts(folder: &Path) -> io::Result<bool> {
    if folder.join(SUCCESS).exists() {
        return Ok(true);
    }
    let mut has_parts = false;
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if is_hidden(path.file_name().unwrap_or_default().as_encoded_bytes()) {
            continue;
        }
        if !is_named_as_part(&path) || path.is_dir() {
            return Ok(false);
        }
        has_parts = true;
    }
    Ok(has_parts)
}

/// A folder's grids. It, or any folder below it, is one grid if it holds the parts of a dump.
pub(super) fn open_folder<'a>(
    folder: &Path,
    mapping: Mapping,
    options: &Arc<ReadOptions>,
) -> Result<Content<'a>, GridError> {
    let mut members = Vec::new();
    let mut entries = walk(folder);
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let suffix = suffix_of(error.path().unwrap_or(folder), folder);
                members.push(Member::ready(suffix, 0, Err(io::Error::from(error).into())));
                continue;
            }
        };
        if is_file(&entry) {
            members.push(member_of(folder, entry.into_path(), mapping));
        } else if entry.file_type().is_dir() && is_one_grid(entry.path(), options) {
            let suffix = suffix_of(entry.path(), folder);
            let member = joined_member(suffix, entry.path(), mapping, options);
            if entry.depth() == 0 {
                return (member.open)();
            }
            members.push(member);
            entries.skip_current_dir();
        }
    }
    if members.is_empty() {
        return Err(Invalid::EmptyFolder.into());
    }
    Ok(Content::Several(members.into()))
}

fn member_of<'a>(folder: &Path, file: PathBuf, mapping: Mapping) -> Member<'a> {
    let size = file_size(&file);
    file_member(suffix_of(&file, folder), file, size, mapping)
}

fn file_size(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}

fn suffix_of(path: &Path, folder: &Path) -> String {
    let below = file_name(path.strip_prefix(folder).unwrap_or(path));
    format!("{}{below}", std::path::MAIN_SEPARATOR)
}

/// Every file below a folder, as a part of one grid.
pub(super) fn parts_in(folder: &Path, mapping: Mapping) -> Result<Vec<Part>, GridError> {
    if let Some(foreign) = foreign_store(folder) {
        return Err(foreign.into());
    }
    let files = files_in(folder)?;
    if files.is_empty() {
        return Err(Invalid::EmptyFolder.into());
    }
    Ok(files
        .into_iter()
        .map(|path| file_part(path, mapping))
        .collect())
}

pub(super) fn file_part(path: PathBuf, mapping: Mapping) -> Part {
    let size = file_size(&path);
    let cost = cost_of(&path, size);
    Part {
        name: file_name(&path),
        size: size.unwrap_or(0),
        is_splittable: !cost.is_serial && mapping != Mapping::Forbidden,
        open: Box::new(move || Bytes::file(File::open(&path)?, mapping)),
    }
}

/// Whether a folder's files are not grids of their own.
fn is_one_grid(folder: &Path, options: &ReadOptions) -> bool {
    // The walk itself reports a folder that cannot be read.
    foreign_store(folder).is_some() || (!options.boards && holds_parts(folder).unwrap_or(false))
}

fn joined_member<'a>(
    suffix: String,
    folder: &Path,
    mapping: Mapping,
    options: &Arc<ReadOptions>,
) -> Member<'a> {
    let parts = parts_in(folder, mapping);
    let size = parts.iter().flatten().map(|part| part.size).sum();
    let folder = folder.to_owned();
    let options = Arc::clone(options);
    Member::new(suffix, Cost::of_size(size), move || {
        match join(parts?, options, Several::Refuse) {
            // The parts of a dump of boards are not rows.
            Err(GridError::Part { error, .. })
                if matches!(*error, GridError::Invalid(Invalid::SeveralGrids)) =>
            {
                files_apart(&folder, mapping)
            }
            outcome => outcome,
        }
    })
}

fn files_apart<'a>(folder: &Path, mapping: Mapping) -> Result<Content<'a>, GridError> {
    let member = |file| member_of(folder, file, mapping);
    let members: Vec<_> = files_in(folder)?.into_iter().map(member).collect();
    Ok(Content::Several(members.into()))
}

/// The refusal of a folder whose files make sense only to another program.
fn foreign_store(folder: &Path) -> Option<Invalid> {
    let has = |name: &str| folder.join(name).exists();
    if has(".zarray") || has("zarr.json") {
        return Some(ZARR);
    }
    has("_delta_log").then_some(Invalid::Foreign {
        format: "a Delta table, whose folder also keeps rows that were deleted",
        advice: "write the table as Parquet, with its rows in order",
    })
}

pub(super) fn file_member<'a>(
    suffix: String,
    path: PathBuf,
    size: Option<u64>,
    mapping: Mapping,
) -> Member<'a> {
    Member::new(suffix, cost_of(&path, size), move || {
        Ok(Content::Bytes(Bytes::file(File::open(path)?, mapping)?))
    })
}

fn cost_of(path: &Path, size: Option<u64>) -> Cost {
    let is_compressed = || {
        let mut head = [0; Compression::SIGNATURE];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut head));
        read.is_ok() && Compression::of(&head).is_some()
    };
    Cost {
        size,
        is_serial: size.is_some_and(|size| size >= LEAST_SNIFFED) && is_compressed(),
    }
}
