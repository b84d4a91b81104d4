//! Words and numbers that stand for missing cells.

use crate::binary::{cells, square};
use crate::*;

fn nodata(marker: &str) -> ReadOptions {
    ReadOptions {
        nodata: marker.parse().ok(),
        ..ReadOptions::default()
    }
}

/// The grid with its three zeros missing.
const WITH_GAPS: (u64, u64, u64, &[(u64, u64)]) = (5, 5, 3, &[(1, 2)]);

#[test]
fn a_marker_is_never_a_title_or_a_label() {
    for marker in ["-", "*", ".", "?", "\\N", "--", "missing", "#"] {
        let top_row = format!("{}\n{}", [marker; 5].join(","), plain(","));
        let left_column = rows(|_| format!("{marker},"), ",", |cell| cell.to_string());
        if marker != "#" {
            is_refused(&top_row, "line 1, field 1");
            is_refused(&left_column, "line 1, field 1");
        }
        reads_as(&top_row, &nodata(marker), (6, 5, 5, &[(2, 2)]));
        reads_as(&left_column, &nodata(marker), (5, 6, 5, &[(1, 3)]));
    }
}

#[test]
fn a_column_of_one_word_is_labels_only_if_it_never_holds_a_number() {
    let start = "void,1,7,3,1\n".repeat(500);
    reads_as(&start, &ReadOptions::default(), (500, 4, 0, &[]));
    is_refused(
        format!("{start}{}", plain(",")),
        "line 501, field 1: `7` is a number",
    );
    reads_as(
        format!("{start}{}", plain(",")),
        &nodata("void"),
        (505, 5, 500, &[(501, 2)]),
    );
}

#[test]
fn a_number_is_compared_in_the_type_of_the_cells() {
    let or = |cell: i64, marker: f64| if cell == 0 { marker } else { cell as f64 };
    for marker in [
        "-99999999",
        "16777217",
        "1e15",
        "-3.4028235e38",
        "0.1",
        "-inf",
    ] {
        let value: f64 = marker.parse().unwrap();
        let singles = square("<f4", &cells(|cell| (or(cell, value) as f32).to_le_bytes()));
        let doubles = square("<f8", &cells(|cell| or(cell, value).to_le_bytes()));
        reads_as(singles, &nodata(marker), WITH_GAPS);
        reads_as(doubles, &nodata(marker), WITH_GAPS);
    }
    let halves = cells(|cell| half::f16::from_f64(or(cell, -9999.0)).to_le_bytes());
    reads_as(square("<f2", &halves), &nodata("-9999"), WITH_GAPS);
    let doubles = square("<f8", &cells(|cell| or(cell, -1e8).to_le_bytes()));
    is_clean_with(doubles, &nodata("-99999999"));

    let greatest = nodata(&u64::MAX.to_string());
    for (marker, is_missing) in [(u64::MAX, true), (u64::MAX - 1, false)] {
        let spell = |cell: i64| if cell == 0 { marker } else { cell as u64 };
        let text = rows(|_| String::new(), ",", |cell| spell(cell).to_string());
        for file in [
            square("<u8", &cells(|cell| spell(cell).to_le_bytes())),
            text.into_bytes(),
        ] {
            match is_missing {
                true => reads_as(file, &greatest, WITH_GAPS),
                false => is_refused_with(file, &greatest, "outside the range"),
            }
        }
    }
}

#[test]
fn rasters_name_their_own_markers() {
    let none = ReadOptions::default();
    let grass = "north: 5\nsouth: 0\neast: 5\nwest: 0\nrows:5\ncols: 5\n";
    reads_as(
        format!("{grass}{}", plain(" ").replace('0', "*")),
        &none,
        WITH_GAPS,
    );
    reads_as(
        format!("{grass}null: -1\n{}", plain(" ").replace('0', "-1")),
        &none,
        WITH_GAPS,
    );
    is_refused(format!("{grass}{}", &plain(" ")[10..]), "cut short");
    is_refused(
        format!("{grass}multiplier: 2\n{}", plain(" ")),
        "multiplier",
    );
    is_clean(format!("rows: 5\n{}", plain(",")));

    let esri = |cell: &str| {
        let header = "cellsize 1\nncols 5\nnrows 5\nNODATA_value -2147483647\n";
        format!("{header}{}", plain(" ").replace('0', cell))
    };
    reads_as(esri("-2147483648.0"), &none, WITH_GAPS);
    reads_as(esri("-2147483647"), &none, WITH_GAPS);
    is_clean(esri("-2147483648"));
}

#[test]
fn digit_strings_may_have_a_marker() {
    let options = ReadOptions {
        separator: Some(Separator::Digits),
        ..nodata(".")
    };
    reads_as(
        format!("Puzzle 1\n{}", plain("").replace('0', ".")),
        &options,
        WITH_GAPS,
    );
    is_refused(format!("7??81\n{}", plain("")), "line 1");
}
