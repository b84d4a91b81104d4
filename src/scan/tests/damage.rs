//! Bad input has one outcome, however the work is cut.

use super::{grids, with_tiny_sizes};
use crate::random::Random;
use crate::scan::ScanError;
use crate::testing::{engines, for_seeds};
use crate::{GridError, Input, Scan};

#[test]
fn the_first_fault_is_reported_however_the_text_is_cut() {
    for_seeds(12, |random| {
        let columns = random.pick(&[4, 90]);
        let mut even_number = || (2 * random.below(99)).to_string();
        let mut lines: Vec<Vec<String>> = (0..60)
            .map(|_| (0..columns).map(|_| even_number()).collect())
            .collect();
        let row = 30 + random.below(15);
        let column = 1 + random.below(columns - 1);
        let bad_cells = ["x", "1.5", "\"4", "4 4", "99999999999999999999"];
        match random.below(4) {
            0 => lines[row].truncate(column),
            _ => lines[row][column] = random.pick(&bad_cells).to_owned(),
        }
        lines[50][2] = "later".to_owned();
        let body: Vec<_> = lines.iter().map(|line| line.join(",")).collect();
        let text = format!("A title\n# a comment\n{}", body.join("\n\n"));
        let text = text.replace('\n', random.pick(&["\n", "\r\n", "\r"]));

        for engine in engines() {
            let scan = with_tiny_sizes(Scan::new(engine), random);
            for input in [
                Input::bytes(text.as_bytes()),
                Input::reader(text.as_bytes()),
            ] {
                let error = scan.count(input).unwrap_err();
                let ScanError::Grid(GridError::Text { line, field, .. }) = error else {
                    panic!("{error}")
                };
                assert_eq!((line, field), (3 + 2 * row as u64, Some(column + 1)));
            }
        }
    });
}

fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len());
    let byte = random.pick(b"0123456789,,;|\t \n\n\r\"#.-+eN[]x\xff\x1a");
    match random.below(8) {
        0 => bytes.truncate(at + 1),
        1 | 2 if bytes.len() > 1 => drop(bytes.remove(at)),
        3 | 4 => bytes.insert(at, byte),
        _ => bytes[at] = byte,
    }
}

#[test]
fn damage_has_one_outcome() {
    for_seeds(500, |random| {
        let (rows, columns) = random.pick(&[(4, 4), (30, 6), (5, 60)]);
        let grid = grids::grid(random, rows, columns, 4);
        let (mut bytes, options) = grids::file(random, &grid);
        for _ in 0..=random.below(3) {
            damage(&mut bytes, random);
        }
        let outcome = |scan: Scan<'_>| {
            let summary = scan.count(Input::bytes(&bytes).with(options.clone()));
            summary.map_err(|error| error.to_string())
        };
        let engine = &engines()[random.below(engines().len())];
        let mut cut_small = with_tiny_sizes(Scan::new(engine), random);
        // Only lines far longer than a field are ever cut within.
        cut_small.question.sizes.reading.slack = 1 << 16;
        let wanted = outcome(Scan::new(&engines()[0]));
        assert_eq!(outcome(cut_small), wanted, "{}", bytes.escape_ascii());
    });
}

#[test]
fn a_bad_cell_wins_over_surplus_rows_however_the_text_is_cut() {
    let text = format!("1 3\n{}4 x 2\n", "4 9 2\n".repeat(90));
    for_seeds(20, |random| {
        let scan = with_tiny_sizes(Scan::new(&engines()[0]), random);
        let error = scan.count(Input::bytes(text.as_bytes())).unwrap_err();
        assert!(error.to_string().starts_with("line 92, field 2"), "{error}");
    });
}
