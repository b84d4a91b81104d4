use loshu::ReadOptions;

use crate::*;

fn spelt(separator: &str, cell: impl Fn(i64) -> String) -> String {
    rows(|_| String::new(), separator, cell)
}

#[test]
fn separators_padding_and_line_ends() {
    for separator in [
        ",", ";", "\t", "|", " ", ", ", " ; ", "   ", ",\t", " | ", " \t",
    ] {
        for end in [
            "\n",
            "\r\n",
            "\r",
            "\r\r\n",
            "\n\n",
            " \n",
            "\n# a, 1\n",
            " # 1, 2\n",
            &format!("{separator}\n"),
        ] {
            is_clean(plain(separator).replace('\n', end));
        }
        is_clean(plain(separator).trim_end());
        is_clean(spelt(separator, |cell| format!("\"{cell}\"")));
    }
    is_clean(rows(|_| "| ".to_owned(), " | ", |cell| cell.to_string()).replace('\n', " |\n"));
    is_clean(plain(",").replacen('\n', ",\n", 1));
}

#[test]
fn byte_order_marks() {
    let text = format!("\u{feff}{}", plain("\t"));
    is_clean(&text);
    is_clean(
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    is_clean(
        text.encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
    is_refused(
        plain(",")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
        "byte order mark",
    );
}

#[test]
fn integers_spelt_as_floats() {
    for ending in [".0", ".", ".000", "e+00", ".000000000000000000e+00"] {
        is_clean(spelt(",", |cell| format!("+{cell}{ending}")));
    }
    for separator in [";", "\t", " ", "|"] {
        is_clean(spelt(separator, |cell| format!("{cell},0")));
    }
    is_refused(
        plain("\t").replace('6', "1,000"),
        "line 3, field 2: `1,000` has a mark that may group",
    );
    is_refused(
        plain(";").replace('7', "1.000"),
        "line 1, field 1: `1.000` has a mark that may group",
    );
    is_refused(spelt(";", |cell| format!("1 00{cell}")), "may group");
    is_refused(
        spelt(",", |cell| format!("{cell}.5")),
        "line 1, field 1: `7.5` is not a whole number",
    );
    is_refused(
        plain(",").replace('6', "1e19"),
        "line 3, field 2: `1e19` is outside",
    );
}

#[test]
fn missing_cells_are_never_zero() {
    for word in ["", "NA", "n/a", "#N/A", "<NA>", "NaN", "None", "NULL"] {
        reads_as(
            plain(",").replace('0', word),
            &ReadOptions::default(),
            (5, 5, 3, &[(1, 2)]),
        );
        reads_as(
            plain("\t").replace('7', word),
            &ReadOptions::default(),
            (5, 5, 2, &[]),
        );
    }
    let nodata = |text: &str| ReadOptions {
        nodata: text.parse().ok(),
        ..ReadOptions::default()
    };
    reads_as(
        plain(",").replace('0', "-9999"),
        &nodata("-9999"),
        (5, 5, 3, &[(1, 2)]),
    );
    reads_as(
        plain(" ").replace('0', "-3.4028235e+38"),
        &nodata("-3.4028234663852886e38"),
        (5, 5, 3, &[(1, 2)]),
    );
    reads_as(plain(","), &nodata("5"), (5, 5, 2, &[]));
    for error in ["#DIV/0!", "#NAME?", "####"] {
        is_refused(
            plain(",").replacen("\n9", &format!("\n{error}"), 1),
            "line 4, field 1",
        );
        is_refused(plain(";").replacen('7', error, 1), "line 1, field 1");
    }
}

#[test]
fn rows_of_bare_separators() {
    is_clean(format!(",,,,\n,,\n{},,,,\n\n,,\n,,,,,,,", plain(",")));
    reads_as(
        plain(",").replacen("\n0", "\n,,,,\n0", 1),
        &ReadOptions::default(),
        (6, 5, 5, &[]),
    );
    is_refused(",,\n,,\n", "empty");
}

#[test]
fn titles_and_headers() {
    let titles = [
        "Lo Shu",
        "Run 7",
        "Sensor dump, March 2026",
        "2026-03-01",
        "Year,2026,,,",
        "sep=,",
        "a,b,c,d,e",
        "Grid [3] (2 of 9)",
        "Größe: 5 x 5",
        "\"a, b\"",
        "-----",
    ];
    for title in titles {
        is_clean(format!("{title}\n{}", plain(",")));
        is_clean(format!("{title}\n\nc0 c1 c2 c3 c4\n{}", plain(" ")));
    }
    is_clean([b"Gr\xf6\xdfe\n", plain(";").as_bytes()].concat());
    is_clean_with(
        format!("1,2,x,4,9\n{}", plain(",")),
        &ReadOptions {
            skip_rows: 1,
            ..ReadOptions::default()
        },
    );
}

#[test]
fn a_mistyped_first_row_is_no_title() {
    for row in [
        "7,O,3,8,1",
        "l,0,3,8,1",
        "7,0,3,8,1x",
        "7,0 3,8,1",
        "7;0;3;8;1",
        "7,0,3,8",
        "7,0,3,8,1,1",
        "7,0,three,8,1",
    ] {
        let outcome = scan(
            plain(",").replacen("7,0,3,8,1", row, 1).as_bytes(),
            &ReadOptions::default(),
        );
        assert!(
            outcome.as_ref().is_err_and(
                |message| message.starts_with("line 1") || message.starts_with("line 2")
            ),
            "{row}: {outcome:?}"
        );
    }
    is_refused("4 9 z\n3 5 7\n8 1 6\n", "line 1, field 3");
    is_refused("4,9,2\nx,5,7\n", "line 2, field 1");
    is_refused("4,l,2\n", "line 1, field 2");
    is_refused("a,b,c\nd,e,f\n", "is not an integer");
    is_refused(
        format!("a,b,c,d,e\n{0}a,b,c,d,e\n{0}", plain(",")),
        "line 7, field 1",
    );
}

#[test]
fn a_shape_line_is_checked() {
    for body in [plain(" "), plain(","), plain("")] {
        is_clean(format!("5 5\n{body}"));
        is_clean(format!("5\n{body}"));
        is_refused(format!("6 5\n{body}"), "promises 6 rows");
        is_refused(format!("4 5\n{body}"), "more than the 4 rows");
        is_refused(format!("6 7\n{body}"), "line 1");
    }
    is_refused(
        format!("# type: matrix\n# rows: 5\n{0}\n# rows: 5\n{0}", plain(" ")),
        "more than the 5 rows",
    );
}

#[test]
fn ragged_and_empty_input() {
    is_refused(
        plain(",").replace("8,1,6", "8,1"),
        "line 4, field 5: ragged row: it has 4 cells",
    );
    is_refused(
        plain(" ").replace("8 1 6", "8 1 6 6"),
        "line 4, field 6: ragged row",
    );
    is_refused(
        plain(",").replace("8,1,6", "8,\"1,6"),
        "line 4, field 4: `\"1,6` has a quote that is not closed",
    );
    is_refused(plain(",").replace("8,1,6", "8,\"1\"3,6"), "line 4, field 4");
    for empty in ["", "\n \n", "# nothing\n", "\u{feff}", "[]", "[[]]"] {
        is_refused(empty, "empty");
    }
}

#[test]
fn nested_lists() {
    let nested = |separator: &str, joint: &str| {
        plain("_")
            .trim_end()
            .replace('\n', joint)
            .replace('_', separator)
    };
    for text in [
        format!("[[{}]]", nested(",", "],[")),
        format!(
            "[\n  [\n    {}\n  ]\n]\n",
            nested(",\n    ", "\n  ],\n  [\n    ")
        ),
        format!("[[{}]]\n", nested(" ", "]\n [")),
        format!(
            "array([[{}]], shape=(5, 5), dtype=int32)\n",
            nested(", ", "],\n       [")
        ),
        format!(
            "// data\nstatic const int grid[5][5] = {{\n  {{{},}},\n}};\n",
            nested(", ", "},\n  {")
        ),
        format!("(({}))", nested(", ", "), (")),
        format!("grid = [({})]", nested(", ", "), (")),
        format!("[{}]\n", nested(", ", "]\n[")),
    ] {
        is_clean(&text);
        is_refused(
            &text[..text.rfind("4,").or(text.rfind("4 ")).unwrap() + 2],
            "ends before its brackets close",
        );
    }
    is_refused(
        format!("[[{}]", nested(",", "],[")),
        "ends before its brackets close",
    );
    is_refused(
        format!("[[{0}]]\n[[{0}]]", nested(",", "],[")),
        "line 2: more follows",
    );
    is_refused("[[1, 2, ..., 4],\n [1, 2, ..., 4]]", "`...`");
    is_refused("[[1 2]\n ...\n [1 2]]", "`...`");
    is_refused("[[1, 2], [3]]", "ragged");
    is_refused(
        "[[1, \"2], [3, 4\"]]",
        "`\"2` has a quote that is not closed",
    );
    is_refused("[[1,,2], [3,4,5]]", "null");
    is_refused("[[[1, 2]]]", "two dimensions");
    is_refused("[".repeat(1 << 20), "two dimensions");
}

#[test]
fn digit_strings() {
    is_clean(plain(""));
    is_clean(format!("Digits\r\n{}", plain("").replace('\n', " \r\n")));
    reads_as("492\n35\n8160\n", &ReadOptions::default(), (3, 1, 0, &[]));
    is_refused(
        format!("{0}\n{0}1\n", "7".repeat(30)),
        "line 2, field 31: ragged",
    );
    is_refused(plain("").replace("92816", "928l6"), "line 4");
}

#[test]
fn flat_text() {
    let cells = |separator: &str| plain(separator).trim_end().replace('\n', separator);
    for text in [
        cells(","),
        cells("\n"),
        cells(""),
        cells(", ").replacen(" 9,", "\n9,", 2),
        plain(" "),
        format!("[{}]", cells(", ")),
    ] {
        is_clean_with(text, &width(5));
    }
    is_refused_with(
        cells(","),
        &width(4),
        "25 cells do not make whole rows of 4",
    );
    is_refused_with(
        plain(",").replace("8,1,6\n3,", "8,1\n6,3,"),
        &width(5),
        "ragged",
    );
}

#[test]
fn rasters() {
    let wrapped = plain(" ").replace('\n', " ").replace(" 9 ", "\n9 ");
    is_clean(format!("P2\n# made by hand\n5 5\n255\n{wrapped}"));
    let esri = |body: &str| {
        format!(
            "NCOLS 5\nNROWS 5\nXLLCENTER 0.5\nYLLCENTER 0.5\nCELLSIZE 1\nNODATA_value -9999.0\n{body}"
        )
    };
    is_clean(esri(&wrapped));
    reads_as(
        esri(&wrapped.replace('0', "-9999")),
        &ReadOptions::default(),
        (5, 5, 3, &[(1, 2)]),
    );
    is_refused(esri(&wrapped[4..]), "promises 25 cells, and there are 23");
    is_refused(esri(&wrapped.replace('6', "x")), "line 8, field 4");
    is_refused("ncols 99999999999\nnrows 99999999999\n1", "limit");
}

#[test]
fn enormous_rows() {
    let padding = ",0".repeat(1_200_000);
    let text = plain(",").replace('\n', &format!("{padding}\r\n"));
    reads_as(&text, &ReadOptions::default(), (5, 1_200_005, 0, &[(1, 2)]));
    is_refused(
        format!("{}x\n", &text[..text.len() - 3]),
        "line 5, field 1200005",
    );
    is_refused(
        format!("{}1,{}\n", plain(","), "1".repeat(1 << 20)),
        "line 6, field 2: the field is longer than the limit",
    );
}
