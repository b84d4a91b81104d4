//! However a grid is dressed, it is read right, or a question is asked that the file cannot answer.
//!
//! `DRESSED_CASES=100000 cargo test --test formats dressed` is a longer run.

use std::ops::ControlFlow;

use fastrand::Rng;
use loshu::grid::{Labels, Problem, Separator};
use loshu::scan::ScanError;
use loshu::{Engine, GridError, Input, ReadOptions, Rules, Scan, Values};

use crate::wardrobe::{Grid, Header, Label, Outfit, Style, random_grid};

/// Every cell that is there is a square of order 1.
fn read(engine: &Engine, text: &str, options: &ReadOptions) -> Result<Grid, ScanError> {
    let rules = Rules {
        values: Values::Any,
        ..Rules::default()
    };
    let input = Input::bytes(text.as_bytes()).with(options.clone());
    let mut cells = Vec::new();
    let summary = Scan::new(engine)
        .orders(1)
        .rules(rules)
        .for_each(input, |found| {
            cells.push((found.position, found.sum as i64));
            ControlFlow::Continue(())
        })?;
    let summary = summary.unwrap();
    let mut grid = vec![vec![None; summary.columns as usize]; summary.rows as usize];
    for (position, value) in cells {
        grid[position.row as usize][position.column as usize] = Some(value);
    }
    Ok(grid)
}

fn column(grid: &Grid, index: usize) -> Vec<Option<i64>> {
    grid.iter().map(|row| row[index]).collect()
}

fn is_all_missing(cells: &[Option<i64>]) -> bool {
    cells.iter().all(Option::is_none)
}

fn counts_up(cells: &[Option<i64>]) -> bool {
    cells
        .windows(2)
        .all(|pair| pair[0].is_some() && pair[0].map(|value| value + 1) == pair[1])
}

/// Whether the grid's own first row or column is like a header or an index.
fn looks_numbered(grid: &Grid) -> bool {
    let first_column = column(grid, 0);
    let skipped_corner = usize::from(grid[0][0].is_none());
    counts_up(&grid[0][skipped_corner..]) || counts_up(&first_column[skipped_corner..])
}

fn has_numbering(outfit: &Outfit) -> bool {
    outfit.header == Header::Numbers
        || outfit.label == Label::Index
        || (outfit.label == Label::Spaced && outfit.has_blanks())
}

/// Whether the text is also, byte for byte, another grid in a form that the manual describes.
fn is_another_file(grid: &Grid, outfit: &Outfit) -> bool {
    let (first_row, last_row) = (&grid[0], &grid[grid.len() - 1]);
    let is_bare = outfit.marker.is_empty() && outfit.label == Label::None;
    let has_bare_edge_row = is_bare && (is_all_missing(first_row) || is_all_missing(last_row));
    let has_trailing_separator =
        outfit.marker.is_empty() && is_all_missing(&column(grid, first_row.len() - 1));
    let is_word = outfit.marker.chars().any(char::is_alphabetic) && outfit.needs_nodata();
    let has_label_column = is_word && is_all_missing(&column(grid, 0));
    // One answer cannot drop the numbering and keep cells that look like it.
    let needs_two_answers = has_numbering(outfit) && looks_numbered(grid);
    let is_empty_frame = is_bare && grid[0][0].is_none() && looks_numbered(grid);
    let has_row_as_title = outfit.has_blanks()
        && (outfit.marker == "x" || outfit.label != Label::None)
        && outfit.titles.contains(&"Größe: 5 x 5");
    let has_borders = is_bare && outfit.trailing_separator && is_all_missing(&column(grid, 0));
    has_bare_edge_row
        || has_borders
        || has_row_as_title
        || has_trailing_separator
        || has_label_column
        || needs_two_answers
        || is_empty_frame
}

/// Gives the answer that the question asks for. Returns false if the file left no room for it.
fn answer(problem: &Problem, grid: &Grid, outfit: &Outfit, options: &mut ReadOptions) -> bool {
    match problem {
        // Where a column is mostly one word, a title with as many words as a row may be labels and cells.
        Problem::FirstRowCell(_)
            if outfit.has_blanks() && outfit.needs_nodata() && options.nodata.is_none() =>
        {
            options.nodata = outfit.marker.parse().ok();
            true
        }
        Problem::Cell(bad) | Problem::FirstRowCell(bad) if bad.text != outfit.marker => false,
        Problem::Cell(_) | Problem::FirstRowCell(_) | Problem::NumberAmongLabels(_) => {
            outfit.needs_nodata()
                && options
                    .nodata
                    .replace(outfit.marker.parse().unwrap())
                    .is_none()
        }
        Problem::MaybeLabels(_) if has_numbering(outfit) => {
            options.labels.replace(Labels::Drop).is_none()
        }
        Problem::MaybeLabels(_) => {
            let may_be_title = is_all_missing(&grid[0]) && outfit.marker.is_empty();
            let may_be_header = outfit.label == Label::Towns && grid[0].is_sorted();
            let may_end_label = outfit.label == Label::OneWord && outfit.has_blanks();
            let is_unclear = looks_numbered(grid) || may_be_title || may_be_header || may_end_label;
            is_unclear && options.labels.replace(Labels::Keep).is_none()
        }
        Problem::MaybeAlignment => {
            let has_empty_column =
                (0..grid[0].len()).any(|index| is_all_missing(&column(grid, index)));
            let is_tsv = outfit.style == Style::Separated("\t");
            is_tsv && has_empty_column && options.separator.replace(Separator::Tab).is_none()
        }
        _ => false,
    }
}

/// The number of questions that it took to read the grid.
fn try_on(engine: &Engine, grid: &Grid, outfit: &Outfit) -> Result<usize, String> {
    let text = outfit.dress(grid);
    let mut options = ReadOptions::default();
    // In `New York x 4 9` nothing shows where the label ends.
    if outfit.label == Label::Towns && outfit.has_blanks() && outfit.needs_nodata() {
        options.nodata = outfit.marker.parse().ok();
    }
    for questions in 0.. {
        let failure = match read(engine, &text, &options) {
            Ok(read) if read == *grid => return Ok(questions),
            Ok(read) => format!("MISREAD as {} by {}", read.len(), read[0].len()),
            Err(ScanError::Grid(GridError::Text { problem, .. }))
                if answer(&problem, grid, outfit, &mut options) =>
            {
                continue;
            }
            Err(error) => format!("refused: {error}"),
        };
        let shown: Vec<_> = text
            .split_terminator(outfit.line_end)
            .take(9)
            .map(|line| format!("{line:.90}"))
            .collect();
        let (rows, columns) = (grid.len(), grid[0].len());
        return Err(format!(
            "{rows} by {columns} {failure}, with {options:?}\n{}",
            shown.join("\n")
        ));
    }
    unreachable!("each question is answered once")
}

#[test]
fn no_dressed_grid_is_misread() {
    let cases = std::env::var("DRESSED_CASES").map_or(3000, |cases| cases.parse().unwrap());
    let engine = Engine::new();
    let mut random = Rng::with_seed(1);
    let mut failures = Vec::new();
    let mut asked = 0;
    let dressings =
        std::iter::repeat_with(|| (random_grid(&mut random), Outfit::random(&mut random)));
    for (grid, outfit) in dressings
        .filter(|(grid, outfit)| !is_another_file(grid, outfit))
        .take(cases)
    {
        match try_on(&engine, &grid, &outfit) {
            Ok(questions) => asked += usize::from(questions > 0),
            Err(failure) => failures.push(failure),
        }
    }
    println!("{cases} grids, of which {asked} raised a question");
    failures.sort_by_key(|failure| !failure.contains("MISREAD"));
    let shown = failures[..failures.len().min(25)].join("\n\n");
    assert!(
        failures.is_empty(),
        "{} failures, such as\n{shown}",
        failures.len()
    );
}
