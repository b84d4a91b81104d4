use std::io::Write;

use loshu::ReadOptions;

use crate::*;

fn npy(descr: &str, fortran: &str, shape: &str, cells: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        cells,
    ]
    .concat()
}

pub fn cells<const SIZE: usize>(encode: impl Fn(i64) -> [u8; SIZE]) -> Vec<u8> {
    GRID.into_iter().flatten().flat_map(encode).collect()
}

pub fn square(descr: &str, cells: &[u8]) -> Vec<u8> {
    npy(&format!("'{descr}'"), "False", "(5, 5)", cells)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[cfg(feature = "xz")]
fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 1).unwrap()
}

#[test]
fn zstd_frames_are_read_in_order_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..400_000)
        .map(|_| format!("{},0,0,0,0\n", random.u32(..)))
        .collect();
    let text = [&noise[..], &plain(",")].repeat(2).concat();
    let frames: Vec<_> = text.as_bytes().chunks(70_001).flat_map(zstd).collect();
    let count = |bytes: &[u8], threads| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        let engine = loshu::Engine::new().with_threads(threads).unwrap();
        let summary = loshu::Scan::new(&engine).count(loshu::Input::path(file.path()));
        summary.map(|summary| (summary.rows, summary.count(), summary.largest.unwrap().row))
    };
    for threads in [1, 2, 5] {
        assert_eq!(count(&frames, threads).unwrap(), (800_010, 2, 400_001));
        let error = count(&frames[..frames.len() - 9], threads).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}

#[test]
fn rare_float_types() {
    let half = |cell: i64| {
        if cell == 0 {
            0
        } else {
            (((cell as f32).to_bits() >> 13) - (112 << 10)) as u16
        }
    };
    is_clean(square("<f2", &cells(|cell| half(cell).to_le_bytes())));
    let x87 = |cell: i64| {
        if cell == 0 {
            0
        } else {
            u128::from(16383 + cell.ilog2()) << 64 | (cell as u128) << (63 - cell.ilog2())
        }
    };
    is_clean(square(
        "<f16",
        &cells(|cell| (x87(cell) | 0xdead << 100).to_le_bytes()),
    ));
    // Zeros whose padding would be 32 and 1/128 as quadruple floats.
    let padded_zeros =
        cells(|cell| (if cell == 3 { 0x3ff8u128 } else { 0x4004 } << 112).to_le_bytes());
    reads_as(
        square("<f16", &padded_zeros),
        &ReadOptions::default(),
        (5, 5, 0, &[]),
    );
    is_refused(
        square("<f16", &cells(|_| (0x4001u128 << 112).to_le_bytes())),
        "not in x86 format",
    );
}

#[test]
fn cells_that_are_not_64_bit_integers() {
    let with_six = |six: f64| {
        square(
            "<f8",
            &cells(|cell| if cell == 6 { six } else { cell as f64 }.to_le_bytes()),
        )
    };
    reads_as(with_six(f64::NAN), &ReadOptions::default(), (5, 5, 2, &[]));
    reads_as(
        with_six(-(2f64.powi(63))),
        &ReadOptions::default(),
        (5, 5, 0, &[]),
    );
    is_refused(with_six(6.5), "[2, 1]: `6.5` is not a whole number");
    is_refused(with_six(2f64.powi(63)), "outside the range");
    is_refused(with_six(f64::INFINITY), "outside the range");
    is_refused(
        square("<u8", &cells(|cell| (-cell).to_le_bytes())),
        "[0, 0]",
    );
}

#[test]
fn bad_npy_headers() {
    let bytes = cells(|cell| [cell as u8]);
    is_refused(square("|u1", &bytes[..24]), "cut short");
    is_refused(
        square("|u1", &[&bytes[..], &[1]].concat()),
        "more than the 5 rows",
    );
    is_refused(&square("|u1", &bytes)[..30], "header is cut short");
    is_refused(npy("'|u1'", "False", "(25,)", &bytes), "is 1-dimensional");
    is_refused(npy("'|u1'", "False", "(0, 5)", &[]), "empty");
    is_refused(
        npy("'|u1'", "False", "(99999999999, 99999999999)", &bytes),
        "limit",
    );
    is_refused(
        npy("'|u1'", "False", "(999999999, 9999999)", &bytes),
        "cut short",
    );
    is_refused(
        npy(&"[".repeat(500), "False", "(5, 5)", &bytes),
        "plain array",
    );
    is_refused(
        npy("[('a', '<i4')]", "False", "(5, 5)", &bytes),
        "plain array",
    );
    is_refused(square("<c8", &bytes), "plain array");
    is_refused(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "limit");
    is_refused_with(
        square("|u1", &bytes),
        &width(4),
        "width that was given contradicts",
    );
}

#[test]
fn raw_cells_and_binary_pgm() {
    let raw = |dtype: &str| ReadOptions {
        dtype: dtype.parse().ok(),
        ..width(5)
    };
    is_clean_with(cells(|cell| [cell as u8]), &raw("u1"));
    is_clean_with(cells(|cell| (cell as i32).to_be_bytes()), &raw(">i4"));
    is_refused_with(
        &cells(i64::to_le_bytes)[1..],
        &raw("<i8"),
        "do not make whole rows",
    );
    is_refused(cells(i64::to_le_bytes), "binary data");
    is_clean([b"P5 5 5 255\n", &cells(|cell| [cell as u8])[..], b"\n"].concat());
    is_refused(
        [b"P5 5 5 255\r\n", &cells(|_| [b'\n'])[..]].concat(),
        "more than the 5 rows",
    );
    is_refused("P3 1 1 255 7 7 7", "colour");
    is_clean([b"P5 5 5 255\n", &cells(|cell| [cell as u8])[..]].concat());
    is_clean(
        [
            b"P5\n5 5\n65535\n",
            &cells(|cell| (cell as u16).to_be_bytes())[..],
        ]
        .concat(),
    );
}

#[test]
fn compression_with_many_members() {
    for compress in [
        gzip,
        zstd,
        bzip2,
        #[cfg(feature = "xz")]
        xz,
    ] {
        for bytes in [
            plain(",").into_bytes(),
            square("<i8", &cells(i64::to_le_bytes)),
        ] {
            let whole = [compress(&bytes[..17]), compress(&bytes[17..])].concat();
            is_clean(&whole);
            is_refused(&whole[..whole.len() - 3], "cut short");
        }
        is_refused(compress(b""), "empty");
        is_refused(
            compress(&compress(plain(",").as_bytes())),
            "inside compressed data",
        );
    }
}

#[test]
fn other_formats_are_refused_by_name() {
    for (start, name) in [
        (&b"\x89HDF\r\n\x1a\n"[..], "HDF5"),
        (b"CDF\x01\0\0\0\0", "in its own shape"),
        (b"FEA1\0\0\0\0", "Feather"),
        (
            b"%%MatrixMarket matrix array integer general\n1 1\n4\n",
            "MatrixMarket",
        ),
        (
            b"# name: m\n# type: int32 matrix\n# ndims: 2\n 1 1\n 4\n",
            "Octave",
        ),
        (b"{\"grid\": [[4, 9, 2]]}", "JSON object"),
        (b"[\n {\"a\": 4}]", "JSON object"),
    ] {
        is_refused(start, name);
    }
}
