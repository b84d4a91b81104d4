//! Formats that are recognised only to be refused by name, with the way to convert them.

use memchr::memmem;

use crate::grid::bytes::Compression;
use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid};
use crate::grid::layout::Layout;
use crate::grid::text::is_line_end;

/// A reshape to two dimensions would make squares across boards, and a fill value would pass for a cell.
const SAVE_NPY: &str = "write the array with numpy.save, in its own shape, and name any fill value as the nodata marker";

pub(in crate::grid) const ZARR: Invalid = Invalid::Foreign {
    format: "a Zarr store",
    advice: SAVE_NPY,
};

/// A format's first bytes, its name, and what to do.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (
        b"\xd0\xcf\x11\xe0",
        "an xls workbook, or one with a password",
        "save it as xlsx, without one",
    ),
    (
        b"%%MatrixMarket",
        "a MatrixMarket file",
        "read it with scipy.io.mmread and write the dense array with numpy.save",
    ),
    (b"\x04\x22\x4d\x18", "lz4 data", "pipe `lz4 -dc` in"),
    (
        b"7z\xbc\xaf",
        "a 7z archive",
        "extract it, and scan the folder",
    ),
    #[cfg(not(feature = "xz"))]
    (b"\xfd7zXZ", "xz data", "pipe `xz -dc` in"),
    (b"\x89HDF", "an HDF5 or NetCDF-4 file", SAVE_NPY),
    (b"CDF\x01", "a NetCDF file", SAVE_NPY),
    (b"CDF\x02", "a NetCDF file", SAVE_NPY),
    (b"CDF\x05", "a NetCDF file", SAVE_NPY),
    (b"SIMPLE  =  ", "a FITS file", SAVE_NPY),
    (
        b"FEA1\0",
        "a Feather file of version 1",
        "write it again with pyarrow.feather.write_feather",
    ),
    (b"Obj\x01", "an Avro file", "write the table as Parquet"),
    (b"ORC\x0a", "an ORC file", "write the table as Parquet"),
    (
        b"SQLite format 3\0",
        "a SQLite database",
        "write the table as Parquet, with its rows in order",
    ),
    (
        b"MATLAB 5.0 MAT",
        "a MATLAB file",
        "load it with scipy.io.loadmat, put the index of any boards first, and write the array with numpy.save",
    ),
    (
        b"MATLAB 7.3 MAT",
        "a MATLAB file",
        "write each matrix with writematrix",
    ),
    (b"\x80\x04\x95", "a Python pickle", SAVE_NPY),
    (b"\x80\x05\x95", "a Python pickle", SAVE_NPY),
    (b"\x89PNG", "a PNG image", "convert it to TIFF or PGM"),
    #[cfg(not(feature = "parquet"))]
    (b"PAR1\x15", "a Parquet file", NOT_BUILT),
    #[cfg(not(feature = "arrow"))]
    (b"ARROW1", "an Arrow file", NOT_BUILT),
    #[cfg(not(feature = "tiff"))]
    (b"II*\0", "a TIFF image", NOT_BUILT),
    #[cfg(not(feature = "tiff"))]
    (b"MM\0*", "a TIFF image", NOT_BUILT),
];

#[cfg(not(all(
    feature = "arrow",
    feature = "parquet",
    feature = "sheets",
    feature = "tiff"
)))]
pub(super) const NOT_BUILT: &str = "this build leaves out the cargo feature that reads it";

/// Never describes an input. It fails if the input is in a format that is known not to be read.
pub(super) fn refuse(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let head = probe.head()?;
    if let Some((format, advice)) = identify(head) {
        return Err(Invalid::Foreign { format, advice }.into());
    }
    if is_binary(head) {
        return Err(Invalid::Binary.into());
    }
    Ok(None)
}

/// Whether there is a control character, other than those of text: it may have a form feed, a Ctrl-Z or
/// a terminal's escape code.
pub(in crate::grid) fn is_binary(head: &[u8]) -> bool {
    let is_foreign = |byte: u8| {
        (byte < b'\t') | ((byte > b'\r') & (byte < b' ') & (byte != 0x1a) & (byte != 0x1b))
    };
    head.iter().fold(false, |any, &byte| any | is_foreign(byte))
}

/// The format's name, and what to do.
fn identify(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let holds = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let signed = SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature));
    Some(if let Some(&(_, format, advice)) = signed {
        (format, advice)
    } else if Compression::of(head).is_some() {
        (
            "compressed data inside compressed data",
            "decompress it once",
        )
    } else if head.get(257..262) == Some(b"ustar") {
        ("a tar archive", "extract it, and scan the folder")
    } else if holds("# type: ")
        && ["\n# ndims: ", "sparse matrix", "diagonal matrix"]
            .into_iter()
            .any(holds)
    {
        (
            "an Octave file that is not stored row by row",
            "write the matrix with dlmwrite",
        )
    } else if holds(" *") && head.split(|&byte| is_line_end(byte)).any(is_scale_factor) {
        (
            "a MATLAB display, whose scale factor leaves the cells rounded",
            "write the matrix with writematrix",
        )
    } else if starts_json_object(head) {
        (
            "a JSON object",
            "write only the list of rows, as `jq .grid` or pandas' to_json(orient='values') does",
        )
    } else {
        return None;
    })
}

/// `1.0e+03 *`
fn is_scale_factor(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.starts_with(b"1.0e") && line.ends_with(b" *") && line.len() <= "1.0e+003 *".len()
}

/// Whether the text starts an object, or a list of objects.
pub(in crate::grid) fn starts_json_object(head: &[u8]) -> bool {
    let marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let mut marks = marks.skip_while(|&&byte| byte == b'[');
    marks.next() == Some(&b'{')
        && matches!(marks.next(), Some(b'"' | b'\''))
        && head.contains(&b':')
}
