//! Zip archives, which `.npz` files and workbooks also are.
//!
//! The `zip` crate reads the directory. Each member is then a range of the file, so that any thread can
//! read it, and one that is stored as it is can be mapped.

use std::io::{self, BufReader, Read};

use flate2::Crc;
use zip::{CompressionMethod, ZipArchive};

use super::guard::{damaged, guarded};
use crate::grid::bytes::{Blob, Bytes, History, Reader};
use crate::grid::content::{Content, Cost, Member};
use crate::grid::error::{GridError, Invalid, Limit};
use crate::grid::limits::ARCHIVE_DEPTH_LIMIT;
use crate::grid::options::ReadOptions;

const FORMAT: &str = "zip";
const READ_BUFFER: usize = 128 << 10;
const UNZIP_IT: &str = "unzip it, and scan the folder";

struct File {
    name: String,
    stored: Blob,
    method: CompressionMethod,
    is_encrypted: bool,
    size: u64,
    crc32: u32,
}

pub(super) fn open<'a>(
    archive: Blob,
    history: History,
    _: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    if history.archives >= ARCHIVE_DEPTH_LIMIT {
        return Err(Limit::ArchiveDepth.into());
    }
    let files = list(&archive)?;
    if let Some(format) = workbook_format(&files)? {
        #[cfg(feature = "sheets")]
        return super::sheet::open(&archive, format, history);
        #[cfg(not(feature = "sheets"))]
        return Err(Invalid::Foreign {
            format,
            advice: super::foreign::NOT_BUILT,
        }
        .into());
    }
    let history = History {
        archives: history.archives + 1,
        is_decompressed: false,
        ..history
    };
    let members = files
        .into_iter()
        .filter(File::may_be_grid)
        .map(move |file| {
            let suffix = format!("[{}]", file.name.strip_suffix(".npy").unwrap_or(&file.name));
            let cost = Cost {
                size: Some(file.stored.len()),
                is_serial: file.method != CompressionMethod::STORE,
            };
            Member::new(suffix, cost, move || file.open(history).map(Content::Bytes))
        });
    Content::of(Some(archive.len()), members)
}

fn list(archive: &Blob) -> Result<Vec<File>, GridError> {
    let mut directory = guarded(FORMAT, || {
        ZipArchive::new(BufReader::with_capacity(512, archive.reader()))
    })?;
    let mut files = Vec::new();
    let mut stored_bytes = 0;
    for index in 0..directory.len() {
        let file = guarded(FORMAT, || directory.by_index_raw(index))?;
        let stored = archive.part_at(
            file.data_start().unwrap_or(u64::MAX),
            file.compressed_size(),
        )?;
        stored_bytes += stored.len();
        if stored_bytes > archive.len() {
            return Err(damaged(FORMAT, "its members overlap"));
        }
        if file.is_file() {
            files.push(File {
                name: guarded(FORMAT, || file.name())?.into_owned(),
                stored,
                method: file.compression(),
                is_encrypted: file.encrypted(),
                size: file.size(),
                crc32: file.crc32(),
            });
        }
    }
    Ok(files)
}

/// `xlsx` or `ods`, if the archive is a workbook. Fails if it is another format that is built on zip.
fn workbook_format(files: &[File]) -> Result<Option<&'static str>, Invalid> {
    let has = |name: &str| files.iter().any(|file| file.name == name);
    let has_anywhere = |name: &str| {
        files
            .iter()
            .any(|file| file.name.rsplit('/').next() == Some(name))
    };
    let (format, advice) = if has("xl/workbook.xml") {
        return Ok(Some("xlsx"));
    } else if has("mimetype") && has("content.xml") {
        return Ok(Some("ods"));
    } else if has("[Content_Types].xml") {
        (
            "an Office document, but no xlsx workbook",
            "save the sheet as xlsx or CSV",
        )
    } else if has("indptr.npy") || (has("format.npy") && has("data.npy") && has("shape.npy")) {
        (
            "a sparse SciPy matrix",
            "save scipy.sparse.load_npz(file).toarray() with numpy.save",
        )
    } else if has_anywhere(".zarray") || has_anywhere("zarr.json") {
        return Err(super::foreign::ZARR);
    } else if has_anywhere("data.pkl") {
        (
            "a PyTorch file",
            "load it, and save tensor.numpy() with numpy.save",
        )
    } else {
        return Ok(None);
    };
    Err(Invalid::Foreign { format, advice })
}

impl File {
    /// As in a folder, names that start with `.` or `_` are left out. An array may have any name.
    fn may_be_grid(&self) -> bool {
        let is_array = self.name.ends_with(".npy") && !self.name.contains('/');
        let is_hidden = |name: &str| name.starts_with(['.', '_']) && !matches!(name, "." | "..");
        is_array || !self.name.split('/').any(is_hidden)
    }

    fn open<'a>(self, mut history: History) -> Result<Bytes<'a>, GridError> {
        let unsupported = |feature| Invalid::Unsupported {
            format: FORMAT,
            feature,
            advice: UNZIP_IT,
        };
        if self.is_encrypted {
            return Err(unsupported("a password".to_owned()).into());
        }
        let mut bytes = Bytes::of(self.stored.clone())?;
        match self.method {
            CompressionMethod::STORE => {
                let stored = BufReader::with_capacity(READ_BUFFER, self.stored.reader());
                io::copy(&mut self.checked(Box::new(stored)), &mut io::sink())?;
            }
            CompressionMethod::DEFLATE => {
                history.compression = Some("deflate");
                bytes.decode(|stored| {
                    let stored = BufReader::with_capacity(
                        READ_BUFFER.min(self.stored.len() as usize),
                        stored,
                    );
                    Ok(self.checked(Box::new(flate2::bufread::DeflateDecoder::new(stored))))
                })?;
            }
            // These have a signature and a checksum of their own.
            CompressionMethod::BZIP2 | CompressionMethod::ZSTD | CompressionMethod::XZ => {}
            _ => return Err(unsupported("a rare kind of compression".to_owned()).into()),
        }
        bytes.history = history;
        Ok(bytes)
    }

    fn checked<'a>(&self, reader: Reader<'a>) -> Reader<'a> {
        Box::new(Checked {
            reader,
            left: self.size,
            crc: Crc::new(),
            expected_crc: self.crc32,
        })
    }
}

/// Holds a member's bytes against the size and the checksum in the directory.
struct Checked<'a> {
    reader: Reader<'a>,
    left: u64,
    crc: Crc,
    expected_crc: u32,
}

impl Read for Checked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let fault = |detail: &dyn std::fmt::Display| io::Error::other(damaged(FORMAT, detail));
        let length = self.reader.read(buffer).map_err(|error| fault(&error))?;
        self.crc.update(&buffer[..length]);
        self.left = self
            .left
            .checked_sub(length as u64)
            .ok_or_else(|| fault(&"a member is too long"))?;
        let has_ended = length == 0 && !buffer.is_empty();
        if has_ended && (self.left > 0 || self.crc.sum() != self.expected_crc) {
            return Err(fault(&"a member does not match its checksum"));
        }
        Ok(length)
    }
}
