//! Grids that take the rarer ways through a scan.

use super::oracle::Rows;
use super::{agrees_with_oracle, every_rule};
use crate::engine::Progress;
use crate::square::Construction;
use crate::testing::{engines, for_seeds};
use crate::{Engine, Input, Rules, Scan, Values};

/// So few windows pass the filter that each is looked up in the text alone.
#[test]
fn squares_are_told_from_those_that_agree_only_modulo_256() {
    for_seeds(12, |random| {
        let order = random.pick(&[3, 4, 7]);
        let square = Construction::new(order).unwrap();
        let noise = |_| (0..900).map(|_| Some(random.next() as i64 >> 40)).collect();
        let mut grid: Rows = (0..40).map(noise).collect();
        for (index, left) in [0, 200, 500, 900 - order].into_iter().enumerate() {
            let top = random.below(41 - order);
            for row in 0..order {
                grid[top + row].splice(left..left + order, square.row(row).map(Some));
            }
            if index % 2 == 1 {
                let cell = &mut grid[top + random.below(order)][left + random.below(order)];
                *cell = cell.map(|value| value + random.pick(&[256, -256, 100_000_000]));
            }
        }
        let rules = Rules {
            values: random.pick(&[Values::Normal, Values::Any]),
            ..Rules::default()
        };
        assert_eq!(agrees_with_oracle(random, &grid, order..=order, rules), 2);
    });
}

/// One test then stands for a whole region of windows, which one changed cell must split.
#[test]
fn tilings_with_flaws_under_every_rule() {
    for_seeds(4, |random| {
        for rules in every_rule() {
            let side = random.pick(&[3, 4, 5]);
            let tile = Construction::new(side).unwrap();
            let step = random.pick(&[0, 0, 2]);
            let cell = |row: usize, column: usize| match step {
                0 => tile.cell(row % side, column % side),
                _ => ((row + step * column) % 5 * 5 + (step * row + column) % 5 + 1) as i64,
            };
            let row = |row| (0..150).map(|column| Some(cell(row, column))).collect();
            let mut grid: Rows = (0..24).map(row).collect();
            for _ in 0..3 {
                grid[random.below(24)][random.below(150)] = Some(7);
            }
            agrees_with_oracle(random, &grid, 3..=10, rules);
        }
    });
}

/// The least steep grid that holds a distinct square must not be ruled out for its gentle slopes.
#[test]
fn a_square_with_nothing_around_it_is_steep_enough() {
    for order in 3..=12 {
        let square = Construction::new(order).unwrap();
        let cells: Vec<_> = (0..order).flat_map(|row| square.row(row)).collect();
        for engine in engines() {
            let scan = Scan::new(engine).orders(1..).rules(Rules {
                values: Values::Distinct,
                ..Rules::default()
            });
            let largest = scan.largest(Input::cells(&cells, order)).unwrap().largest;
            assert_eq!(largest.map(|position| position.order), Some(order));
        }
    }
}

/// On one thread, all the large orders of a checkerboard are one task.
#[test]
fn progress_moves_within_a_task() {
    let side = 4096;
    let cells: Vec<u8> = (0..side * side)
        .map(|cell| ((cell / side + cell) % 2) as u8)
        .collect();
    let engine = Engine::new().with_threads(1).unwrap();
    let progress = Progress::default();
    let any = Rules {
        values: Values::Any,
        ..Rules::default()
    };
    let scan = Scan::new(&engine)
        .orders(128..)
        .rules(any)
        .progress(&progress);
    std::thread::scope(|scope| {
        let scanning = scope.spawn(|| scan.largest(Input::cells(&cells, side)));
        while progress.done() == 0 {
            std::thread::yield_now();
        }
        assert!(progress.done() < progress.total().unwrap());
        progress.cancel();
        assert!(scanning.join().unwrap().is_err());
    });
}
