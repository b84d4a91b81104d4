//! Holds every path through the scan against the oracle, with bands and tiles so small that squares straddle them.

mod grids;
mod oracle;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, RangeInclusive};

use proptest::prelude::*;

use self::oracle::{Found, Rows};
use super::{Position, Scan, Sizes, Summary};
use crate::random::Random;
use crate::square::Construction;
use crate::testing::{config, engines};
use crate::{Class, GridError, Input, Rules, Shard, Values};

fn tiny_sizes(random: &mut Random) -> Sizes {
    Sizes {
        task_bytes: random.pick(&[8, 100, 1000, 1 << 20]),
        band_limit: random.pick(&[0, 1 << 25, 1 << 25]),
        block_cells: random.pick(&[1, 500, 1 << 18]),
        panel_cells: random.pick(&[1, 700, 1 << 23]),
        tile_columns: random.pick(&[5, 70, 1 << 17]),
        slack: random.pick(&[1, 30, 1 << 16]),
        large_order: random.pick(&[8, 16, 128]),
        hit_limit: random.pick(&[200, 1 << 17]),
    }
}

/// Lists one shard, with its positions placed after the shards in `whole`.
fn list(scan: Scan<'_>, input: Input<'_>, whole: &mut Summary, found: &mut Vec<Found>) {
    let summary = scan.for_each(input, |each| {
        let Position { order, row, column } = whole.place(each.position);
        found.push((
            row,
            column,
            order,
            each.sum,
            each.square.unwrap().cells().to_vec(),
        ));
        ControlFlow::Continue(())
    });
    whole.append(summary.unwrap().unwrap());
}

fn agrees_with_oracle(
    random: &mut Random,
    grid: &Rows,
    orders: RangeInclusive<usize>,
    mut rules: Rules,
) {
    let mut wanted = oracle::matches(grid, orders.clone(), rules);
    if random.one_in(4) && !wanted.is_empty() {
        rules.sum = Some(wanted[random.below(wanted.len())].3);
        wanted.retain(|found| Some(found.3) == rules.sum);
    }
    let mut by_order = BTreeMap::new();
    wanted
        .iter()
        .for_each(|found| *by_order.entry(found.2).or_insert(0) += 1);
    let largest = wanted
        .iter()
        .rev()
        .max_by_key(|found| found.2)
        .map(|&(row, column, order, ..)| Position { order, row, column });
    let shape = (
        grid.len() as u64,
        grid[0].len() as u64,
        grid.iter().flatten().filter(|cell| cell.is_none()).count() as u64,
    );
    let check = |summary: &Summary, by_order: &BTreeMap<usize, u64>| {
        assert_eq!(
            (
                (summary.rows, summary.columns, summary.missing),
                &summary.by_order,
                summary.largest
            ),
            (shape, by_order, largest)
        );
    };

    for engine in engines() {
        let scan = Scan {
            sizes: tiny_sizes(random),
            ..Scan::new(engine).orders(orders.clone()).rules(rules)
        };
        let (bytes, options) = grids::file(random, grid);
        let (whole, stream) = (
            || Input::bytes(&bytes).with(options.clone()),
            || Input::reader(&bytes[..]).with(options.clone()),
        );

        let counted = scan.with_density().count(whole()).unwrap();
        check(&counted, &by_order);
        let density = counted.density.unwrap();
        let ((height, width), mut bins) = (density.bin_size(), BTreeMap::new());
        wanted.iter().for_each(|found| {
            *bins
                .entry((found.0 / height * height, found.1 / width * width))
                .or_insert(0) += 1
        });
        assert_eq!(
            density
                .bins()
                .map(|(row, column, count)| ((row, column), count))
                .collect::<BTreeMap<_, _>>(),
            bins
        );
        check(
            &scan.largest(stream()).unwrap(),
            &by_order
                .iter()
                .next_back()
                .map(|(&order, &count)| (order, count))
                .into_iter()
                .collect(),
        );

        let (shards, streamed) = (random.pick(&[1, 1, 2, 7]), random.one_in(3));
        let (mut listed, mut counted, mut found) =
            (Summary::default(), Summary::default(), Vec::new());
        for shard in (0..shards).map(|index| scan.shard(Shard::new(index, shards).unwrap(), 1)) {
            list(
                shard,
                if streamed { stream() } else { whole() },
                &mut listed,
                &mut found,
            );
            counted.append(shard.count(whole()).unwrap());
        }
        assert!(
            found == wanted,
            "{} matches were listed, not {}",
            found.len(),
            wanted.len()
        );
        check(&listed, &by_order);
        check(&counted, &by_order);

        if let Some(cells) = grid.iter().flatten().copied().collect::<Option<Vec<_>>>() {
            check(
                &scan.count(Input::cells(&cells, grid[0].len())).unwrap(),
                &by_order,
            );
        }
    }
}

fn every_rule() -> impl Iterator<Item = Rules> {
    [Values::Normal, Values::Distinct, Values::Any]
        .into_iter()
        .flat_map(|values| {
            Class::ALL.map(|class| Rules {
                values,
                class,
                sum: None,
            })
        })
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn one_order_under_every_rule(seed: u64) {
        let mut random = Random::new(seed);
        for rules in every_rule() {
            let order = random.pick(&[1, 2, 3, 3, 3, 4, 4, 5, 8, 16, 17]);
            let (rows, columns) = random.pick(&[(40, 8), (200, 5), (20, 70), (18, 140), (3, 700), (1, 9), (9, 1)]);
            let grid = grids::grid(&mut random, rows, columns, order + 1);
            agrees_with_oracle(&mut random, &grid, order..=order, rules);
        }
    }

    #[test]
    fn ranges_of_orders_under_every_rule(seed: u64) {
        let mut random = Random::new(seed);
        for rules in every_rule() {
            let orders = [3..=8, 1..=usize::MAX, 9..=usize::MAX, 2..=4][random.below(4)].clone();
            let (rows, columns) = random.pick(&[(27, 29), (60, 12), (11, 110)]);
            let grid = grids::grid(&mut random, rows, columns, 26);
            agrees_with_oracle(&mut random, &grid, orders, rules);
        }
    }

    #[test]
    fn the_sieve_loses_no_large_square(seed: u64) {
        let mut random = Random::new(seed);
        let mut grid = grids::grid(&mut random, 70, 290, 66);
        // Every window of a flat background would match, which takes the oracle too long.
        grid.iter_mut().step_by(35).flatten().enumerate().step_by(9).for_each(|(index, cell)| *cell = Some(index as i64));
        let rules = Rules { values: Values::Distinct, class: random.pick(&[Class::Semi, Class::Magic]), sum: None };
        agrees_with_oracle(&mut random, &grid, 24..=66, rules);
    }

    #[test]
    fn the_first_fault_is_reported_however_the_text_is_cut(seed: u64) {
        let mut random = Random::new(seed);
        let (rows, columns, line_end) = (60, random.pick(&[4, 90]), random.pick(&["\n", "\r\n", "\r"]));
        let mut lines: Vec<Vec<String>> = (0..rows).map(|_| (0..columns).map(|_| (2 * random.below(99)).to_string()).collect()).collect();
        let (row, column) = (30 + random.below(15), 1 + random.below(columns - 1));
        match random.below(4) {
            0 => lines[row].truncate(column),
            _ => lines[row][column] = random.pick(&["x", "1.5", "\"4", "4 4", "99999999999999999999"]).to_owned(),
        }
        lines[50][2] = "later".to_owned();
        let body: Vec<_> = lines.iter().map(|line| line.join(",")).collect();
        let text = format!("A title\n# a comment\n{}", body.join("\n\n")).replace('\n', line_end);
        for engine in engines() {
            let scan = Scan { sizes: tiny_sizes(&mut random), ..Scan::new(engine) };
            for input in [Input::bytes(text.as_bytes()), Input::reader(text.as_bytes())] {
                let error = scan.count(input).unwrap_err();
                let super::ScanError::Grid(GridError::Text { line, field, .. }) = error else { panic!("{error}") };
                prop_assert_eq!((line, field), (3 + 2 * row as u64, Some(column + 1)));
            }
        }
    }

    /// Damaged files of every format: no panic, and one outcome however the work is cut.
    #[test]
    fn damage_has_one_outcome(seed: u64) {
        let mut random = Random::new(seed);
        for _ in 0..40 {
            let (rows, columns) = random.pick(&[(4, 4), (30, 6), (5, 60)]);
            let grid = grids::grid(&mut random, rows, columns, 4);
            let (mut bytes, options) = grids::file(&mut random, &grid);
            for _ in 0..=random.below(3) {
                let (at, byte) = (random.below(bytes.len()), random.pick(b"0123456789,,;\t \n\n\r\"#.-+eN[]x\xff"));
                match random.below(8) {
                    0 => bytes.truncate(at + 1),
                    1 | 2 if bytes.len() > 1 => _ = bytes.remove(at),
                    3 | 4 => bytes.insert(at, byte),
                    _ => bytes[at] = byte,
                }
            }
            let outcome = |scan: Scan<'_>| scan.count(Input::bytes(&bytes).with(options.clone())).map_err(|error| error.to_string());
            let wanted = outcome(Scan::new(&engines()[0]));
            // Only lines far longer than a field are ever cut within.
            let sizes = Sizes { slack: 1 << 16, ..tiny_sizes(&mut random) };
            let got = outcome(Scan { sizes, ..Scan::new(random.pick(&engines().iter().collect::<Vec<_>>())) });
            prop_assert_eq!(got, wanted, "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn a_square_is_found_at_every_offset_of_a_vector() {
    for (order, width) in [(3, 200), (4, 200), (3, 70), (5, 70)] {
        let square = Construction::new(order).unwrap();
        for left in 0..=width - order {
            let mut cells = vec![0u8; order * width];
            (0..order * order).for_each(|i| {
                cells[i / order * width + left + i % order] =
                    square.cell(i / order, i % order) as u8
            });
            for engine in engines() {
                let summary = Scan::new(engine)
                    .orders(order)
                    .count(Input::cells(&cells, width))
                    .unwrap();
                assert_eq!(
                    (summary.count(), summary.largest),
                    (
                        1,
                        Some(Position {
                            order,
                            row: 0,
                            column: left as u64
                        })
                    )
                );
            }
        }
    }
}

#[test]
fn a_square_of_order_1000_is_the_largest() {
    let (side, square, mut random) = (1200, Construction::new(1000).unwrap(), Random::new(3));
    let mut cells: Vec<i32> = (0..side * side)
        .map(|_| random.below(1_000_000) as i32)
        .collect();
    (0..1_000_000).for_each(|i| {
        cells[(77 + i / 1000) * side + 131 + i % 1000] = square.cell(i / 1000, i % 1000) as i32
    });
    let scan = Scan::new(engines().last().unwrap())
        .orders(1..)
        .rules(Rules {
            values: Values::Any,
            ..Rules::default()
        });
    assert_eq!(
        scan.largest(Input::cells(&cells, side)).unwrap().largest,
        Some(Position {
            order: 1000,
            row: 77,
            column: 131
        })
    );
}
