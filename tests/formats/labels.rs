use loshu::ReadOptions;
use loshu::grid::Labels;

use crate::*;

fn table(header: &str, separator: &str, label: impl Fn(usize) -> String) -> String {
    format!(
        "{header}{}",
        rows(
            |row| label(row) + separator,
            separator,
            |cell| cell.to_string()
        )
    )
}

fn answer(labels: Labels) -> ReadOptions {
    ReadOptions {
        labels: Some(labels),
        ..ReadOptions::default()
    }
}

#[test]
fn index_columns_are_dropped() {
    for text in [
        table(",0,1,2,3,4\n", ",", |row| row.to_string()),
        table("A title\n,a,b,c,d,e\n", ",", |row| (row + 100).to_string()),
        table("\t0\t1\t2\t3\t4\n", "\t", |row| row.to_string()),
        table("Unnamed: 0,0,1,2,3,4\n", ",", |row| row.to_string()),
        table(",Unnamed: 0,a,b,c,d,e\n", ",", |row| format!("{row},{row}")),
        table("\"\";\"V1\";\"V2\";\"V3\";\"V4\";\"V5\"\n", ";", |row| {
            format!("\"{}\"", row + 1)
        }),
        table("\"V1\" \"V2\" \"V3\" \"V4\" \"V5\"\n", " ", |row| {
            format!("\"{}\"", row + 1)
        }),
        table("V1,V2,V3,V4,V5\n", ",", |row| (row + 1).to_string()),
        table("   0  1  2  3  4\n", "  ", |row| row.to_string()),
        table("     [,1] [,2] [,3] [,4] [,5]\n", "    ", |row| {
            format!("[{},]", row + 1)
        }),
    ] {
        is_clean(&text);
        is_clean_with(&text, &answer(Labels::Keep));
    }
}

#[test]
fn text_columns_are_dropped() {
    for header in [
        "",
        "name,a,b,c,d,e\n",
        ",0,1,2,3,4\n",
        ",2019,2021,2022,2025,2026\n",
        "Run 7\n",
    ] {
        is_clean(table(header, ",", |row| format!("row {row}")));
        is_clean(table(header, ",", |row| format!("\"Smith, {row}\"")));
        is_clean(table(header, ",", |row| format!("2026-03-0{row}")));
    }
    is_clean(table(",site,kind,a,b,c,d,e\n", ",", |row| {
        format!("{row},north,x")
    }));
    is_clean(table("", " ", |row| {
        ["a", "b", "NA", "d", "e"][row].to_owned()
    }));
    is_clean_with(
        table("", ",", |row| (row * row).to_string()),
        &ReadOptions {
            skip_columns: 1,
            ..ReadOptions::default()
        },
    );
}

#[test]
fn a_title_never_costs_a_column() {
    for title in [
        "Lo Shu",
        "Lo, Shu",
        "Sensor dump, March 2026",
        ",My title,",
        "Title,,",
    ] {
        for separator in [" ", ","] {
            let grid = "1 9 2\n2 5 7\n3 1 6\n".replace(' ', separator);
            reads_as(
                format!("{title}\n{grid}"),
                &ReadOptions::default(),
                (3, 3, 0, &[]),
            );
        }
    }
}

#[test]
fn a_run_that_may_be_labels_is_a_question() {
    let numbered = |header| table(header, ",", |row| (row + 1).to_string());
    for (text, kept) in [
        (
            format!("0,1,2,3,4\n{}", plain(",")),
            (6, 5, 0, &[(2, 2)][..]),
        ),
        (
            format!("A title\n1;2;3;4;5\n{}", plain(";")),
            (6, 5, 0, &[(2, 2)]),
        ),
        (format!("0 1 2 3 4\n{}", plain(" ")), (6, 5, 0, &[(2, 2)])),
        (
            table("country,1990,2000,2010,2020,2024\n", ",", |row| {
                format!("r{row}")
            }),
            (6, 5, 0, &[(2, 2)]),
        ),
        (
            table("", " ", |row| format!("Row {}", row + 1)),
            (5, 6, 0, &[(1, 3)]),
        ),
        (
            table("id,a,b,c,d,e\n", ",", |row| (row * row).to_string()),
            (5, 6, 0, &[(1, 3)]),
        ),
        (numbered(""), (5, 6, 0, &[(1, 3)])),
        (numbered("id,a,b,c,d,e\n"), (5, 6, 0, &[(1, 3)])),
        (numbered("0,1,2,3,4,5\n"), (6, 6, 0, &[(2, 3)])),
        (
            table(",a,b,c,d,e\n", ",", |row| (row * row).to_string()),
            (5, 6, 0, &[(1, 3)]),
        ),
        (
            table(",0,1,2,3,4\n", ",", |row| (row * row).to_string()),
            (6, 6, 1, &[(2, 3)]),
        ),
    ] {
        is_refused(&text, "may be labels or cells");
        is_clean_with(&text, &answer(Labels::Drop));
        reads_as(&text, &answer(Labels::Keep), kept);
    }
    is_clean_with(plain(","), &answer(Labels::Drop));
}

#[test]
fn other_runs_are_cells() {
    let none = ReadOptions::default();
    reads_as("1,2,3,4\n5,6,7,8\n9,10,11,12\n", &none, (3, 4, 0, &[]));
    reads_as("1,2,3\n4,9,2\n7,7,7\n", &none, (3, 3, 0, &[]));
    reads_as(
        format!("1 2 3 4 5\n{}", plain(" ")),
        &none,
        (6, 5, 0, &[(2, 2)]),
    );
    reads_as(
        format!("a,b,c,d,e\n0,1,2,3,4\n{}", plain(",")),
        &none,
        (6, 5, 0, &[(2, 2)]),
    );
}

#[test]
fn a_numbered_header_may_not_repeat() {
    let part = table(",0,1,2,3,4\n", ",", |row| row.to_string());
    is_refused(part.repeat(2), "line 7: the header is repeated");
    let more: String = (5..104).map(|row| format!("{row},1,1,2,3,5\n")).collect();
    is_refused(
        format!("{part}{more}{part}"),
        "line 106: the header is repeated",
    );
}
