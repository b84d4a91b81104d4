//! Formats that are recognised only to be refused by name, with the way to convert them.

use memchr::memmem;

use crate::grid::GridError;

const SAVE_NPY: &str = "load it and write the array with numpy.save";

/// A format's first bytes, its name, and what to do.
const SIGNATURES: [(&[u8], &str, &str); 20] = [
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
    (b"P3\n", "a colour PPM image", "convert it with ppmtopgm"),
    (b"P6\n", "a colour PPM image", "convert it with ppmtopgm"),
];

pub(super) fn refuse(head: &[u8]) -> Result<(), GridError> {
    let holds = |text: &[u8]| memmem::find(head, text).is_some();
    let is_zip = head.starts_with(SIGNATURES[0].0);
    let (name, advice) = if is_zip && holds(b".npy") {
        ("an npz archive", "unzip it and scan the .npy files in it")
    } else if is_zip && (holds(b"[Content_Types].xml") || holds(b"xl/") || holds(b"opendocument")) {
        (
            "an xlsx or ods workbook (a zip archive)",
            "save the sheet as CSV",
        )
    } else if let Some(&(_, name, advice)) = SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature))
    {
        (name, advice)
    } else if head.get(257..262) == Some(b"ustar") {
        ("a tar archive", "extract it")
    } else if holds(b"# type: ")
        && (holds(b"\n# ndims: ") || holds(b"sparse matrix") || holds(b"diagonal matrix"))
    {
        (
            "an Octave file that is not stored row by row",
            "write the matrix with dlmwrite",
        )
    } else if is_json_object(head) {
        (
            "a JSON object",
            "write only the list of rows, as `jq .grid` or pandas' to_json(orient='values') does",
        )
    } else if head
        .iter()
        .any(|&byte| byte < b' ' && !b"\t\n\x0b\x0c\r\x1a\x1b".contains(&byte))
    {
        (
            "binary data",
            "for raw cells give --dtype and --width; UTF-16 text needs a byte order mark",
        )
    } else {
        return Ok(());
    };
    Err(GridError::Invalid(format!("this is {name}; {advice}")))
}

fn is_json_object(head: &[u8]) -> bool {
    let mut marks = head
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .skip_while(|&&byte| byte == b'[');
    marks.next() == Some(&b'{')
        && matches!(marks.next(), Some(b'"' | b'\''))
        && head.contains(&b':')
}
