//! The kernels through the library, on one thread, at each instruction set.

use criterion::{Criterion, Throughput};
use loshu::enumerate::Method;
use loshu::generate::{Dump, Encoding};
use loshu::{Engine, Enumerate, Input, Rules, Scan, Shard, SimdLevel, Values};

const ROWS: usize = 1024;
const WIDTH: usize = 4096;

fn engines() -> impl Iterator<Item = (SimdLevel, Engine)> {
    let engine = |simd| {
        (
            simd,
            Engine::new()
                .with_threads(1)
                .unwrap()
                .with_simd(simd)
                .unwrap(),
        )
    };
    SimdLevel::available().into_iter().map(engine)
}

fn dump(range: std::ops::RangeInclusive<i64>, encoding: Encoding) -> Vec<u8> {
    let mut bytes = Vec::new();
    Dump {
        range,
        ..Dump::new(ROWS as u64, WIDTH as u64)
    }
    .write(&Engine::new(), encoding, None, &mut bytes)
    .unwrap();
    bytes
}

/// No order fits, so that only the decoder runs.
fn decoding(criterion: &mut Criterion) {
    let text = |range| String::from_utf8(dump(range, Encoding::Text(b','))).unwrap();
    let (digits, bytes) = (text(1..=9), text(0..=255));
    let texts = [
        ("padded", bytes.replace(',', ".0, ")),
        (
            "scientific",
            digits[..digits.len() / 8].replace(',', ".000000000000000000e+00,"),
        ),
        ("missing", digits.replace(",7,", ",NA,")),
        ("signed", text(-1_000_000..=1_000_000)),
        ("digits", digits),
        ("bytes", bytes),
    ];
    for (name, text) in texts {
        let mut group = criterion.benchmark_group(format!("decode/{name}"));
        group.throughput(Throughput::Bytes(text.len() as u64));
        for (simd, engine) in engines() {
            let scan = Scan::new(&engine).orders(WIDTH + 1);
            group.bench_function(simd.to_string(), |bencher| {
                bencher.iter(|| scan.count(Input::bytes(text.as_bytes())).unwrap())
            });
        }
    }
}

fn searching(criterion: &mut Criterion) {
    let file = dump(1..=16, Encoding::Npy);
    let (random, constant) = (
        &file[file.len() - ROWS * WIDTH..],
        &vec![5; ROWS * WIDTH][..],
    );
    for (name, cells, orders, values) in [
        ("centre-3", random, 3..=3, Values::Normal),
        ("rolling-4", random, 4..=4, Values::Any),
        ("rolling-64", random, 64..=64, Values::Any),
        ("exact-4", constant, 4..=4, Values::Any),
        ("exact-64", constant, 64..=64, Values::Any),
        ("sieve", random, 8..=ROWS, Values::Any),
    ] {
        let mut group = criterion.benchmark_group(format!("search/{name}"));
        group.throughput(Throughput::Elements(cells.len() as u64));
        for (simd, engine) in engines() {
            let scan = Scan::new(&engine).orders(orders.clone()).rules(Rules {
                values,
                ..Rules::default()
            });
            group.bench_function(simd.to_string(), |bencher| {
                bencher.iter(|| scan.count(Input::cells(cells, WIDTH)).unwrap())
            });
        }
    }
}

fn enumerating(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("enumerate");
    for (simd, engine) in engines() {
        let slice = Enumerate::new(&engine, 5)
            .method(Method::Series)
            .shard(Shard::new(0, 100).unwrap());
        group.bench_function(format!("series-5-hundredth/{simd}"), |bencher| {
            bencher.iter(|| slice.count().unwrap())
        });
    }
    let engine = Engine::new().with_threads(1).unwrap();
    group.bench_function("cells-4", |bencher| {
        bencher.iter(|| Enumerate::new(&engine, 4).count().unwrap())
    });
}

fn main() {
    let second = std::time::Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(second / 4)
        .measurement_time(second)
        .configure_from_args();
    decoding(&mut criterion);
    searching(&mut criterion);
    enumerating(&mut criterion);
    criterion.final_summary();
}
