//! Data frames and sheets: which of their columns are cells, and how their faults are named.
#![cfg(all(feature = "arrow", feature = "sheets"))]

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use loshu::ReadOptions;
use loshu::grid::Labels;

use crate::{GRID, is_clean, is_clean_with, is_refused};

/// An Arrow stream of the grid, between other columns.
fn frame(before: &[(&str, ArrayRef)], after: &[(&str, ArrayRef)]) -> Vec<u8> {
    let cells = |column: usize| -> (&str, ArrayRef) {
        let cells = Int64Array::from_iter_values(GRID.map(|row| row[column]));
        (["a", "b", "c", "d", "e"][column], Arc::new(cells))
    };
    let grid: Vec<_> = (0..5).map(cells).collect();
    let batch = RecordBatch::try_from_iter([before, &grid, after].concat()).unwrap();
    let mut stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    stream.write(&batch).unwrap();
    stream.into_inner().unwrap()
}

/// An xlsx workbook with an empty sheet, and one that has these rows.
fn workbook(rows: &str) -> Vec<u8> {
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let link = |id: &str, target: &str, kind: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Target="{target}" Type="{kinds}/{kind}"/>"#)
    };
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let sheets = r#"<sheet name="empty" r:id="a"/><sheet name="grid" r:id="b"/>"#;
    let members = [
        (
            "_rels/.rels",
            links(link("w", "xl/workbook.xml", "officeDocument")),
        ),
        (
            "xl/workbook.xml",
            format!("<workbook><sheets>{sheets}</sheets></workbook>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(
                link("a", "worksheets/a.xml", "worksheet")
                    + &link("b", "worksheets/b.xml", "worksheet"),
            ),
        ),
        ("xl/worksheets/a.xml", sheet("")),
        ("xl/worksheets/b.xml", sheet(rows)),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn leading_words_are_labels_and_an_index_is_a_question() {
    let words: ArrayRef = Arc::new(StringArray::from(vec!["x"; 5]));
    let counting: ArrayRef = Arc::new(Int64Array::from_iter_values(10..15));
    let shuffled: ArrayRef = Arc::new(Int64Array::from(vec![3, 1, 4, 0, 2]));
    let dropping = ReadOptions {
        labels: Some(Labels::Drop),
        ..ReadOptions::default()
    };
    is_clean(frame(&[("name", words.clone())], &[]));
    is_clean_with(frame(&[], &[]), &dropping);
    for index in [
        ("n", counting),
        ("id", shuffled.clone()),
        ("Unnamed: 0", shuffled),
    ] {
        let file = frame(&[("name", words.clone()), index], &[]);
        is_refused(&file, "may be labels or cells");
        is_clean_with(&file, &dropping);
    }
    is_refused(frame(&[], &[("note", words)]), "column `note` holds text");
}

#[test]
fn a_bad_cell_of_a_frame_is_named_by_column_and_row() {
    let floats = Float64Array::from(vec![None, Some(1.0), None, Some(4.5), Some(2.0)]);
    is_refused(
        frame(&[], &[("f", Arc::new(floats))]),
        "column `f`, row 3: `4.5`",
    );
}

#[test]
fn a_sheet_is_read_as_its_csv() {
    let row = |(index, cells): (usize, &[i64; 5])| {
        let cells = cells.map(|cell| format!("<c><v>{cell}</v></c>")).concat();
        format!(r#"<row r="{}">{cells}</row>"#, index + 3)
    };
    let title = r#"<row r="1"><c t="inlineStr"><is><t>March, 2nd run</t></is></c></row>"#;
    let rows = title.to_owned() + &GRID.iter().enumerate().map(row).collect::<String>();
    is_clean(workbook(&rows));
    is_refused(
        workbook(&format!(
            r#"{rows}<row r="8"><c r="B8"><f>B7+1</f></c></row>"#
        )),
        "line 8, field 2: `=B7+1`",
    );
    is_refused(
        workbook(r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#),
        "limit",
    );
}
