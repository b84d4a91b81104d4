//! Any bytes under any options: no panic, and one outcome in memory and as a stream, at any
//! instruction set, however the input is cut.
#![no_main]

use std::ops::ControlFlow;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use loshu::grid::{Blocks, Labels, Separator};
use loshu::scan::{Event, Goal};
use loshu::{Engine, Input, ReadOptions, Rules, Scan, SimdLevel, Values};

static ENGINES: LazyLock<Vec<Engine>> = LazyLock::new(|| {
    let engine = |simd| Engine::new().with_threads(1)?.with_simd(simd);
    let engines = SimdLevel::available().into_iter().map(engine);
    engines.collect::<Result<_, _>>().unwrap()
});

/// Most values of a byte choose nothing, so that most inputs have few options.
fn choose<T: Copy>(byte: u8, choices: &[T]) -> Option<T> {
    choices.get(usize::from(byte)).copied()
}

fn options([width, dtype, separator, nodata, labels, rows, columns]: [u8; 7]) -> ReadOptions {
    let separators = [
        Separator::Comma,
        Separator::Semicolon,
        Separator::Bar,
        Separator::Tab,
        Separator::Blanks,
        Separator::Digits,
    ];
    let dtypes = ["u1", ">i2", "<u8", "<f2", ">f4", "<f8", "<f16"];
    let markers = ["-", "*", ".", "#", "x", "0", "-9999", "1e30", "---"];
    ReadOptions {
        width: choose(width, &[1, 2, 3, 7]).and_then(|width: usize| width.try_into().ok()),
        dtype: choose(dtype, &dtypes).map(|dtype| dtype.parse().unwrap()),
        separator: choose(separator, &separators),
        nodata: choose(nodata, &markers).map(|marker| marker.parse().unwrap()),
        labels: choose(labels, &[Labels::Drop, Labels::Keep]),
        boards: rows == 2,
        skip_rows: choose(rows, &[1, 2]).unwrap_or(0),
        skip_columns: choose(columns, &[1, 2]).unwrap_or(0),
    }
}

fn scan(engine: &Engine) -> Scan<'_> {
    let rules = Rules {
        values: Values::Any,
        ..Rules::default()
    };
    Scan::new(engine).orders(1..=3).rules(rules)
}

// The choices come last, so that any file is a seed.
fuzz_target!(|data: &[u8]| read(data));

fn read(data: &[u8]) {
    let Some((bytes, &[cut, ref choices @ ..])) = data.split_last_chunk::<8>() else {
        return;
    };
    let options = options(*choices);
    let outcome = |scan: Scan<'_>, input: Input<'_>| {
        let summary = scan.count(input.with(options.clone()));
        summary.map_err(|error| error.to_string())
    };
    let wanted = outcome(scan(&ENGINES[0]), Input::bytes(bytes));
    let other = scan(&ENGINES[usize::from(cut) % ENGINES.len()]);
    #[cfg(fuzzing)]
    let other = other.cut_into(usize::from(cut / 2) + 1, cut % 2 == 0);
    assert_eq!(outcome(other, Input::bytes(bytes)), wanted);
    // A header's size is held against a whole input before any cell is read, and a stream's after.
    assert_eq!(outcome(other, Input::reader(bytes)).ok(), wanted.ok());

    let batch = [Input::bytes(bytes).with(options.clone())];
    let go_on = |_: Event<'_>| ControlFlow::<()>::Continue(());
    other.each(batch, Goal::Count, go_on).unwrap();

    if let Ok(mut blocks) = Blocks::new(Input::bytes(bytes).with(options)) {
        while let Ok(Some(block)) = blocks.next_block() {
            assert!(loshu::Square::new(block.cells).is_some());
        }
    }
}
