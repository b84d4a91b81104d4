//! Each limit that docs/formats.md states, from both sides.

use crate::*;

#[test]
fn lines_above_the_data() {
    for title in ["title\n", "gain,5\n", "Run 7\n", ",,,,\n"] {
        is_clean(title.repeat(10_000) + &plain(","));
        is_refused(title.repeat(10_001) + &plain(","), "first 10000 lines");
    }
    for blank in ["\n", "#\n"] {
        is_clean(blank.repeat(1 << 20) + &plain(","));
        is_refused(
            blank.repeat((1 << 20) + 1) + &plain(","),
            "blank or comment lines",
        );
    }
}

#[test]
fn a_field() {
    let with_field = |length: usize| {
        let zeros = "0".repeat(length - 1);
        [
            plain(",").replace("5,1,4", &format!("5,{zeros}1,4")),
            format!(
                "{}{zeros}4",
                plain(",").trim_end().strip_suffix('4').unwrap()
            ),
        ]
    };
    with_field(32 << 10).into_iter().for_each(is_clean);
    for text in with_field((32 << 10) + 1) {
        is_refused(text, "longer than the limit of 32768 bytes");
    }
}

#[test]
fn the_labels_of_a_row() {
    let labelled = |length| {
        rows(
            |row| format!("{}{row},", "a".repeat(length)),
            ",",
            |cell| cell.to_string(),
        )
    };
    is_clean(labelled(4000));
    is_refused(labelled(4096), "is not an integer");
    let options = ReadOptions {
        separator: Some(Separator::Comma),
        skip_columns: 1,
        ..ReadOptions::default()
    };
    is_clean_with(labelled(20_000), &options);
}

#[test]
fn a_row_of_bare_separators() {
    let with_fields = |fields: usize| format!("{}{}\n", plain(","), ",".repeat(fields - 1));
    is_clean(with_fields(5 + 64));
    is_refused(with_fields(5 + 65), "line 6");
    is_clean(format!("{}\n{}", ",".repeat(9000), plain(",")));
}

#[test]
fn blank_lines_inside_the_grid() {
    for (line, blank) in [(1, "\n"), (3, "\r\n"), (3, "# a\n")] {
        let mut lines: Vec<_> = plain(",")
            .split_inclusive('\n')
            .map(str::to_owned)
            .collect();
        lines.insert(line, blank.repeat(3_000_000));
        let (summary, corners) = scan(lines.concat().as_bytes(), &ReadOptions::default()).unwrap();
        assert_eq!((summary.rows, summary.skipped_inside), (5, 3_000_000));
        assert_eq!(corners, [(1, 2)]);
    }
}

#[test]
fn a_last_column_that_starts_empty() {
    let late_cells = |rows: usize| "7,0,3,8,\n".repeat(rows) + &plain(",");
    let none = ReadOptions::default();
    reads_as(
        late_cells(400_000),
        &none,
        (400_005, 5, 400_000, &[(400_001, 2)]),
    );
    is_refused(
        late_cells(500_000),
        "line 500001, field 5: the first rows have 4 cells",
    );
    reads_as(
        late_cells(500_000),
        &width(5),
        (500_005, 5, 500_000, &[(500_001, 2)]),
    );
}
