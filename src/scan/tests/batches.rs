//! Parts, boards and folders of every size agree with the oracle, in shards too.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::ops::ControlFlow;

use super::oracle::{self, Found, Rows};
use super::{grids, with_tiny_sizes};
use crate::grid::Labels;
use crate::random::Random;
use crate::scan::{Detail, Event, Goal, Position, Summary};
use crate::testing::{engines, for_seeds};
use crate::{Input, ReadOptions, Rules, Scan, Shard, Values};

/// What is known of a grid after the shards so far.
#[derive(Default)]
struct Outcome {
    summary: Summary,
    matches: Vec<Found>,
}

pub fn keeping_labels() -> ReadOptions {
    ReadOptions {
        labels: Some(Labels::Keep),
        ..ReadOptions::default()
    }
}

pub fn some_grid(random: &mut Random) -> Rows {
    let (rows, columns) = random.pick(&[(40, 8), (90, 5), (20, 70), (9, 300), (1, 9), (5, 5)]);
    grids::grid(random, rows, columns, 6)
}

/// Cuts the rows into runs of any length, some of them empty.
pub fn cut<'g>(
    random: &mut Random,
    mut rows: &'g [Vec<Option<i64>>],
) -> Vec<&'g [Vec<Option<i64>>]> {
    let longest = random.pick(&[1, 2, 7, 100]);
    let mut runs = Vec::new();
    while !rows.is_empty() || random.one_in(3) {
        let length = random.below(longest + 1).min(rows.len());
        runs.extend(rows.split_off(..length));
    }
    runs
}

/// The outcomes in the order of the batch, each with its name.
fn scan_in_shards<'a>(
    scan: Scan<'a>,
    shards: u32,
    goal: Goal,
    input: &impl Fn() -> Input<'a>,
) -> Vec<(String, Outcome)> {
    let mut outcomes = BTreeMap::<_, Outcome>::new();
    for index in 0..shards {
        let mut order_in_shard = Vec::new();
        let shard = scan.shard(Shard::new(index, shards).unwrap(), 0);
        let failure = shard.each([input()], goal, |event| {
            match event {
                Event::Matches(name, batch) => {
                    let outcome = outcomes
                        .entry((name.part, name.board, name.suffix.to_owned()))
                        .or_default();
                    outcome.matches.extend(batch.iter().map(|found| {
                        let Position { order, row, column } = outcome.summary.place(found.position);
                        (
                            row,
                            column,
                            order,
                            found.sum,
                            found.square.unwrap().cells().to_vec(),
                        )
                    }));
                }
                Event::Done {
                    name,
                    summary,
                    grids,
                } => {
                    for step in 0..grids {
                        let board = name.board.map(|board| board + step);
                        order_in_shard.push((name.part, board));
                        outcomes
                            .entry((name.part, board, name.suffix.to_owned()))
                            .or_default()
                            .summary
                            .append(summary.clone());
                    }
                }
                Event::Failed(name, error) => {
                    return ControlFlow::Break(format!("{name}: {error}"));
                }
                Event::Pause => {}
            }
            ControlFlow::Continue(())
        });
        assert_eq!(failure.unwrap(), None);
        assert!(order_in_shard.is_sorted());
    }
    let named = |((_, board, suffix), outcome): ((u64, Option<u64>, String), _)| {
        (
            suffix + &board.map_or(String::new(), |board| format!("[{board}]")),
            outcome,
        )
    };
    outcomes.into_iter().map(named).collect()
}

/// The input must hold these grids, under these names.
pub fn holds<'a>(random: &mut Random, input: impl Fn() -> Input<'a>, grids: &[(String, Rows)]) {
    let orders = random.pick(&[(3, 3), (1, 4), (2, usize::MAX)]);
    let orders = orders.0..=orders.1;
    let rules = Rules {
        values: random.pick(&[Values::Normal, Values::Any]),
        ..Rules::default()
    };
    let engine = &engines()[random.below(engines().len())];
    let scan = with_tiny_sizes(
        Scan::new(engine).orders(orders.clone()).rules(rules),
        random,
    );
    let wanted: Vec<_> = grids
        .iter()
        .map(|(_, grid)| oracle::matches(grid, orders.clone(), rules))
        .collect();

    for goal in [Goal::Count, Goal::Largest, Goal::List(Detail::Cells)] {
        let outcomes = scan_in_shards(scan, random.pick(&[1, 1, 2, 7]), goal, &input);
        assert_eq!(outcomes.len(), grids.len());
        for (((name, mut outcome), (wanted_name, grid)), wanted) in
            outcomes.into_iter().zip(grids).zip(&wanted)
        {
            let Summary {
                rows,
                columns,
                missing,
                largest,
                ..
            } = outcome.summary;
            let wanted_missing = grid.iter().flatten().filter(|cell| cell.is_none()).count();
            let wanted_largest = wanted.iter().rev().max_by_key(|found| found.2);
            assert_eq!(&name, wanted_name);
            assert_eq!(
                (rows as usize, columns as usize, missing as usize),
                (grid.len(), grid[0].len(), wanted_missing)
            );
            assert_eq!(
                largest,
                wanted_largest.map(|&(row, column, order, ..)| Position { order, row, column })
            );
            match goal {
                Goal::Count => assert_eq!(outcome.summary.count(), wanted.len() as u64),
                Goal::List(_) => assert!(outcome.matches == *wanted, "{name} lists other matches"),
                Goal::Largest => {
                    outcome.summary.keep_largest();
                    let is_largest =
                        |found: &&Found| Some(found.2) == largest.map(|first| first.order);
                    assert_eq!(
                        outcome.summary.count(),
                        wanted.iter().filter(is_largest).count() as u64
                    );
                }
            }
        }
    }
}

pub fn csv(rows: &[Vec<Option<i64>>], separator: &str) -> String {
    let spell = |cell: &Option<i64>| cell.map_or("NA".to_owned(), |value| value.to_string());
    let line = |row: &Vec<_>| row.iter().map(spell).collect::<Vec<_>>().join(separator) + "\n";
    rows.iter().map(line).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn parts_of_any_size_are_one_grid() {
    for_seeds(120, |random| {
        let grid = some_grid(random);
        let header = (0..grid[0].len())
            .map(|column| format!("c{column}"))
            .collect::<Vec<_>>()
            .join(",")
            + "\n";
        let style = random.below(4);
        // Parts in different formats are each detected alone, where a last empty field may be a trailing separator.
        let has_last_cells = grid.iter().all(|row| row[row.len() - 1].is_some());
        let folder = tempfile::tempdir().unwrap();
        for (index, rows) in cut(random, &grid).into_iter().enumerate() {
            let mut bytes = match style {
                0 if !rows.is_empty() && has_last_cells => {
                    // An index that starts again in each part would be kept as cells.
                    let mut files =
                        std::iter::repeat_with(|| grids::file(random, &rows.to_vec()).0);
                    files.find(|file| !file.starts_with(b",c0")).unwrap()
                }
                1 => (header.clone() + &csv(rows, ",")).into_bytes(),
                2 if index == 0 => (header.clone() + &csv(rows, ",")).into_bytes(),
                _ => csv(rows, ",").trim_end().into(),
            };
            if random.one_in(5) {
                bytes = gzip(&bytes);
            }
            fs::write(folder.path().join(format!("part.{index}")), bytes).unwrap();
        }
        holds(
            random,
            || Input::path(folder.path()).with(keeping_labels()),
            &[(String::new(), grid)],
        );
    });
}

fn boards(random: &mut Random) -> Vec<(String, Rows)> {
    let (rows, columns) = random.pick(&[(1, 4), (3, 3), (4, 5), (9, 9), (30, 4), (5, 80)]);
    let count = random.pick(&[2, 3, 40]);
    // Cut from one tall grid, so that some squares lie across two boards.
    let tall = grids::grid(random, count * rows, columns, 6);
    let named = |(index, board): (usize, &[_])| (format!("[{index}]"), board.to_vec());
    tall.chunks(rows).enumerate().map(named).collect()
}

#[test]
fn no_square_crosses_the_boards_of_a_stack() {
    for_seeds(120, |random| {
        let boards = boards(random);
        let Some(mut bytes) = grids::stack(
            random,
            &boards.iter().map(|(_, board)| board).collect::<Vec<_>>(),
        ) else {
            return;
        };
        if random.one_in(4) {
            bytes = gzip(&bytes);
        }
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&bytes).unwrap();
        holds(random, || Input::path(file.path()).mapped(), &boards);
    });
}

#[test]
fn boards_in_text_are_parted_by_blank_lines_or_their_shapes() {
    for_seeds(60, |random| {
        let boards = boards(random);
        let separator = random.pick(&[" ", ",", "\t"]);
        let style = random.below(3);
        let spell = |(name, board): &(String, Rows)| match style {
            0 => csv(board, separator) + "\n",
            1 => format!(
                "{} {}\n{}",
                board.len(),
                board[0].len(),
                csv(board, separator)
            ),
            _ => format!("# board {name}\n{}\n\n", csv(board, separator)),
        };
        let text: String = boards.iter().map(spell).collect();
        let options = ReadOptions {
            boards: true,
            ..keeping_labels()
        };
        holds(
            random,
            || Input::bytes(text.as_bytes()).with(options.clone()),
            &boards,
        );
    });
}

#[test]
fn a_folder_is_read_in_natural_order() {
    for_seeds(20, |random| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("more")).unwrap();
        fs::write(folder.path().join(".hidden"), "x").unwrap();
        let mut files = Vec::new();
        for index in 0..1 + random.below(24) {
            let grid = some_grid(random);
            let name = format!("/{}grid-{index}", if index < 14 { "" } else { "more/" });
            fs::write(folder.path().join(&name[1..]), grids::file(random, &grid).0).unwrap();
            files.push((name, grid));
        }
        holds(
            random,
            || Input::path(folder.path()).with(keeping_labels()),
            &files,
        );
    });
}
