//! Grids as people save them: each gives the clean grid's result, or a message that names the cause.

mod binary;
mod containers;
mod dressed;
mod labels;
mod limits;
mod markers;
mod tables;
mod text;
mod wardrobe;

use std::ops::ControlFlow;

use loshu::grid::Separator;
use loshu::scan::Summary;
use loshu::{Engine, Input, ReadOptions, Scan};

/// Has one square, at row 1 and column 2.
const GRID: [[i64; 5]; 5] = [
    [7, 0, 3, 8, 1],
    [5, 1, 4, 9, 2],
    [0, 6, 3, 5, 7],
    [9, 2, 8, 1, 6],
    [3, 8, 0, 4, 4],
];

/// The grid's lines, each after what `label` makes of its number.
fn rows(label: impl Fn(usize) -> String, separator: &str, cell: impl Fn(i64) -> String) -> String {
    let line = |(index, row): (usize, &[i64; 5])| {
        format!("{}{}\n", label(index), row.map(&cell).join(separator))
    };
    GRID.iter().enumerate().map(line).collect()
}

fn plain(separator: &str) -> String {
    rows(|_| String::new(), separator, |cell| cell.to_string())
}

/// Scans in memory and as a stream, which must agree.
fn scan(bytes: &[u8], options: &ReadOptions) -> Result<(Summary, Vec<(u64, u64)>), String> {
    let engine = Engine::new();
    let [whole, streamed] = [Input::bytes(bytes), Input::reader(bytes)].map(|input| {
        let mut corners = Vec::new();
        let summary = Scan::new(&engine).for_each(input.with(options.clone()), |found| {
            corners.push((found.position.row, found.position.column));
            ControlFlow::Continue(())
        });
        summary
            .map(|summary| (summary.unwrap(), corners))
            .map_err(|error| error.to_string())
    });
    assert_eq!(whole, streamed);
    whole
}

/// Rows, columns, missing cells and the corners of the matches.
#[track_caller]
fn reads_as(
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
    wanted: (u64, u64, u64, &[(u64, u64)]),
) {
    let got = scan(bytes.as_ref(), options);
    let got = got
        .as_ref()
        .map(|(summary, corners)| (summary.rows, summary.columns, summary.missing, &corners[..]));
    let shown = &bytes.as_ref()[..bytes.as_ref().len().min(400)];
    assert_eq!(got, Ok(wanted), "{}", shown.escape_ascii());
}

#[track_caller]
fn is_clean_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) {
    reads_as(bytes, options, (5, 5, 0, &[(1, 2)]));
}

#[track_caller]
fn is_clean(bytes: impl AsRef<[u8]>) {
    is_clean_with(bytes, &ReadOptions::default());
}

#[track_caller]
fn is_refused_with(bytes: impl AsRef<[u8]>, options: &ReadOptions, cause: &str) {
    let outcome = scan(bytes.as_ref(), options);
    let shown = &bytes.as_ref()[..bytes.as_ref().len().min(400)];
    assert!(
        outcome
            .as_ref()
            .is_err_and(|message| message.contains(cause)),
        "{} gave {outcome:?}",
        shown.escape_ascii()
    );
}

#[track_caller]
fn is_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    is_refused_with(bytes, &ReadOptions::default(), cause);
}

fn width(width: usize) -> ReadOptions {
    ReadOptions {
        width: width.try_into().ok(),
        ..ReadOptions::default()
    }
}
