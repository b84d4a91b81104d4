//! Times every task of a job on one thread, and replays the runner's schedule on many simulated cores.
//!
//! The replay keeps what is serial: the set-up, the one cursor, and the fold. It knows nothing of
//! memory bandwidth, which bounds a real scan long before the schedule does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use loshu::engine::TaskTime;
use loshu::generate::{Dump, Encoding};
use loshu::{Engine, Enumerate, Input, Scan};

const CORES: [u32; 3] = [16, 64, 256];
/// Each task's time is its least of this many runs, which drops the pauses of a shared machine.
const RUNS: usize = 5;

/// When the last fold ends.
fn replay(tasks: &[TaskTime], cores: u32) -> Duration {
    let mut idle_from = BinaryHeap::from(vec![Reverse(Duration::ZERO); cores as usize]);
    let (mut cursor_free, mut fold_free) = (Duration::ZERO, Duration::ZERO);
    for task in tasks {
        cursor_free = cursor_free.max(idle_from.pop().unwrap().0) + task.pull;
        fold_free = fold_free.max(cursor_free + task.work) + task.fold;
        idle_from.push(Reverse(cursor_free + task.work + task.fold));
    }
    fold_free
}

fn report(name: &str, job: impl Fn(&Engine)) {
    let engine = Engine::new().timing_tasks();
    let run = |_| {
        let start = Instant::now();
        job(&engine);
        let (end, tasks) = (Instant::now(), engine.take_task_times());
        (
            (tasks[0].start - start) + (end - tasks[tasks.len() - 1].start),
            tasks,
        )
    };
    let least = |(a, b): (TaskTime, TaskTime)| TaskTime {
        pull: a.pull.min(b.pull),
        work: a.work.min(b.work),
        fold: a.fold.min(b.fold),
        ..a
    };
    let (outside, tasks) = (0..RUNS)
        .map(run)
        .reduce(|a, b| (a.0.min(b.0), a.1.into_iter().zip(b.1).map(least).collect()))
        .unwrap();
    let total = outside + replay(&tasks, 1);
    let serial = total - tasks.iter().map(|task| task.work).sum::<Duration>();
    let busy = CORES.map(|cores| {
        format!(
            "{:.1}%",
            100.0 * total.div_duration_f64((outside + replay(&tasks, cores)) * cores)
        )
    });
    println!(
        "| {name} | {total:.2?} | {} | {:.3}% | {} |",
        tasks.len() - 1,
        100.0 * serial.div_duration_f64(total),
        busy.join(" | ")
    );
}

fn main() {
    println!(
        "| Job | One thread | Tasks | Serial | Busy at 16 | at 64 | at 256 |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    report("`enumerate 5`", |engine| {
        _ = Enumerate::new(engine, 5).count().unwrap()
    });
    report("`enumerate 4 --numbers 1..60 --sum 122`", |engine| {
        _ = Enumerate::new(engine, 4)
            .numbers(1..=60)
            .sum(122)
            .count()
            .unwrap()
    });
    for (name, rows, encoding) in [
        ("`scan` of 4 GiB of CSV", 1 << 18, Encoding::Text(b',')),
        ("`scan` of a 4 GiB `.npy`", 1 << 19, Encoding::Npy),
    ] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        Dump {
            planted: 1000,
            ..Dump::new(rows, 8192)
        }
        .write(&Engine::new(), encoding, None, &mut file)
        .unwrap();
        report(name, |engine| {
            assert_eq!(
                Scan::new(engine)
                    .count(Input::path(file.path()))
                    .unwrap()
                    .count(),
                1000
            )
        });
    }
}
