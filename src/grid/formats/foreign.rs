//! Formats that are recognised only to be refused by name, with the way to convert them.

use memchr::memmem;

use crate::grid::detect::Probe;
use crate::grid::error::{GridError, Invalid};
use crate::grid::layout::Layout;
use crate::grid::text::is_line_end;

const SAVE_NPY: &str = "load it and write the array with numpy.save";

/// A format's first bytes, its name, and what to do.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (
        b"PK\x03\x04",
        "a zip archive",
        "unzip it, or pipe `unzip -p` in",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an xls workbook",
        "save the sheet as CSV",
    ),
    (
        b"%%MatrixMarket",
        "a MatrixMarket file",
        "read it with scipy.io.mmread and write the dense array with numpy.save",
    ),
    (b"BZh9", "bzip2 data", "pipe `bzip2 -dc` in"),
    (b"\xfd7zXZ", "xz data", "pipe `xz -dc` in"),
    (b"\x04\x22\x4d\x18", "lz4 data", "pipe `lz4 -dc` in"),
    (b"7z\xbc\xaf", "a 7z archive", "extract it"),
    (
        b"\x1f\x8b\x08",
        "gzip data inside compressed data",
        "decompress it once",
    ),
    (
        b"\x28\xb5\x2f\xfd",
        "zstd data inside compressed data",
        "decompress it once",
    ),
    (b"PAR1\x15", "a Parquet file", SAVE_NPY),
    (b"ARROW1", "an Arrow file", SAVE_NPY),
    (b"\x89HDF", "an HDF5 file", SAVE_NPY),
    (
        b"MATLAB 5.0 MAT",
        "a MATLAB file",
        "write the matrix with writematrix",
    ),
    (b"\x80\x04\x95", "a Python pickle", SAVE_NPY),
    (b"\x80\x05\x95", "a Python pickle", SAVE_NPY),
    (b"\x89PNG", "a PNG image", "convert it to PGM"),
    (
        b"II*\0",
        "a TIFF image",
        "convert it with gdal_translate -of AAIGrid",
    ),
    (
        b"MM\0*",
        "a TIFF image",
        "convert it with gdal_translate -of AAIGrid",
    ),
];

/// Never describes an input. It fails if the input is in a format that is known not to be read.
pub(super) fn refuse(probe: &mut Probe<'_, '_>) -> Result<Option<Layout>, GridError> {
    let head = probe.head()?;
    if let Some((format, advice)) = identify(head) {
        return Err(Invalid::Foreign { format, advice }.into());
    }
    // Text may have a form feed, a Ctrl-Z or a terminal's escape code.
    let is_binary = |&byte: &u8| byte < b' ' && !b"\t\n\x0b\x0c\r\x1a\x1b".contains(&byte);
    if head.iter().fold(false, |any, byte| any | is_binary(byte)) {
        return Err(Invalid::Binary.into());
    }
    Ok(None)
}

/// The format's name, and what to do.
fn identify(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let holds = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let is_zip = head.starts_with(b"PK\x03\x04");
    let signed = SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature));
    Some(if is_zip && holds(".npy") {
        ("an npz archive", "unzip it and scan the .npy files in it")
    } else if is_zip
        && ["[Content_Types].xml", "xl/", "opendocument"]
            .into_iter()
            .any(holds)
    {
        (
            "an xlsx or ods workbook (a zip archive)",
            "save the sheet as CSV",
        )
    } else if let Some(&(_, format, advice)) = signed {
        (format, advice)
    } else if head.get(257..262) == Some(b"ustar") {
        ("a tar archive", "extract it")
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
