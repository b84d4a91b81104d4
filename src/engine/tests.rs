use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::queue::BACKLOG_BYTES;
use super::{Engine, EngineError, Job, Outlet, Progress};

fn engine(threads: usize) -> Engine {
    Engine::new().with_threads(threads).unwrap()
}

/// A job whose tasks fill the backlog, so that its helpers sleep while `fold` runs.
fn endless(
    engine: &Engine,
    progress: &Progress,
    fold: impl FnMut(u64) -> ControlFlow<u64> + Send,
) -> Result<Option<u64>, EngineError> {
    let job = Job::new(engine, progress);
    job.expect(None);
    let work = |(): &mut (), task, outlet: &Outlet<'_, _>| {
        job.advance(1);
        outlet.emit(task, BACKLOG_BYTES)
    };
    job.run(0u64.., || (), work, fold)
}

fn until(last: u64) -> impl FnMut(u64) -> ControlFlow<u64> {
    move |task| match task {
        _ if task == last => ControlFlow::Break(task),
        _ => ControlFlow::Continue(()),
    }
}

#[test]
fn output_is_in_task_order_and_the_backlog_is_bounded() {
    for threads in [1, 2, 7] {
        let emitted = AtomicUsize::new(0);
        let mut seen = Vec::new();
        let work = |(): &mut (), task: usize, outlet: &Outlet<'_, _>| {
            (0..task % 9).try_for_each(|piece| {
                emitted.fetch_add(1, Relaxed);
                outlet.emit((task, piece), BACKLOG_BYTES / 2)
            })
        };
        let fold = |piece| {
            seen.push(piece);
            assert!(emitted.load(Relaxed) - seen.len() <= 4 * threads + 1);
            std::thread::yield_now();
            ControlFlow::<()>::Continue(())
        };
        let engine = engine(threads);
        let job = Job::new(&engine, engine.progress());
        assert_eq!(job.run(0..500, || (), work, fold).unwrap(), None);
        let wanted: Vec<_> = (0..500)
            .flat_map(|task| (0..task % 9).map(move |piece| (task, piece)))
            .collect();
        assert_eq!(seen, wanted);
    }
}

#[test]
fn the_first_break_ends_an_endless_job() {
    let outcome = endless(&engine(5), &Progress::default(), until(40));
    assert_eq!(outcome.unwrap(), Some(40));
}

#[test]
fn cancelling_ends_one_job_and_not_the_next() {
    let engine = engine(3);
    let progress = engine.progress();
    let cancel = |_| {
        progress.cancel();
        ControlFlow::Continue(())
    };
    let outcome = endless(&engine, progress, cancel);
    assert!(matches!(outcome, Err(EngineError::Cancelled)));
    assert_eq!(endless(&engine, progress, until(9)).unwrap(), Some(9));
}

#[test]
fn cancelling_an_inner_job_leaves_the_outer_one_running() {
    let engine = engine(3);
    let outcome = endless(&engine, engine.progress(), |task| {
        let inner = Progress::default();
        inner.cancel();
        assert!(endless(&engine, &inner, until(9)).is_err());
        until(5)(task)
    });
    assert_eq!(outcome.unwrap(), Some(5));
}

#[test]
fn a_job_inside_a_callback_ends_and_leaves_the_outer_progress_alone() {
    for threads in [1, 2, 5] {
        let engine = engine(threads);
        let progress = engine.progress();
        let outcome = endless(&engine, progress, |task| {
            assert_eq!(endless(&engine, progress, until(9)).unwrap(), Some(9));
            assert!((task + 1..=task + 3 * threads as u64).contains(&progress.done()));
            until(200)(task)
        });
        assert_eq!(outcome.unwrap(), Some(200));
    }
}

#[test]
#[should_panic(expected = "from the callback")]
fn a_panic_in_the_fold_surfaces() {
    let panic = |_| panic!("from the callback");
    endless(&engine(4), &Progress::default(), panic).unwrap();
}
