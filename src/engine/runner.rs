//! Runs a list of independent tasks on every thread, and folds their output in task order.
//!
//! Workers pull tasks from one cursor, so tasks start in order. Output waits in a queue until every
//! earlier task is done. Whichever worker finds output ready folds it, so no thread is woken just
//! for that. A worker that is too far ahead sleeps, which bounds memory however slow the fold is.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::timing::Phase;
use super::{Engine, EngineError, Progress};

/// Output that may wait to be folded, for each thread.
const BACKLOG_BYTES: usize = 4 << 20;

/// The job is over, so the task should return.
#[derive(Debug)]
pub(crate) struct Stopped;

impl Engine {
    /// Runs `work` on each task, with one `scratch` for each thread, and passes what it emits to
    /// `fold` in task order. Returns the value that `fold` broke with, if it did.
    ///
    /// `tasks` is advanced by one thread at a time, so it may read a stream.
    pub(crate) fn run<Task: Send, Scratch, Piece: Send, Break: Send>(
        &self,
        tasks: impl Iterator<Item = Task> + Send,
        scratch: impl Fn() -> Scratch + Sync,
        work: impl Fn(&mut Scratch, Task, &Outlet<'_, Piece>) -> Result<(), Stopped> + Sync,
        mut fold: impl FnMut(Piece) -> ControlFlow<Break> + Send,
    ) -> Result<Option<Break>, EngineError> {
        let most_tasks = tasks.size_hint().1.unwrap_or(usize::MAX);
        let workers = if most_tasks > 1 {
            self.threads().min(most_tasks)
        } else {
            1
        };
        let cursor = Mutex::new(tasks.fuse().enumerate());
        let mut outcome = None;
        let mut fold = |piece| {
            self.stopwatch
                .time(Phase::Fold, || fold(piece))
                .map_break(|value| outcome = Some(value))
        };
        let queue = Queue {
            backlog: Mutex::new(Backlog {
                first: 0,
                slots: VecDeque::new(),
                bytes: 0,
                folding: false,
            }),
            limit: workers * BACKLOG_BYTES,
            room: Condvar::new(),
            fold: Mutex::new(&mut fold),
            stopped: AtomicBool::new(false),
            progress: &self.progress,
        };
        let worker = || {
            let _guard = StopOnPanic(&queue);
            let mut scratch = scratch();
            let next = || {
                let mut cursor = lock(&cursor);
                if queue.is_stopped() {
                    None
                } else {
                    self.stopwatch.time(Phase::Pull, || cursor.next())
                }
            };
            while let Some((number, task)) = next() {
                let outlet = Outlet {
                    queue: &queue,
                    number,
                };
                let run =
                    || work(&mut scratch, task, &outlet).and_then(|()| queue.push(number, None));
                if self.stopwatch.time(Phase::Work, run).is_err() {
                    queue.stop();
                }
            }
        };
        self.on_threads(workers, &worker)?;
        if outcome.is_none() && self.progress.is_cancelled() {
            Err(EngineError::Cancelled)
        } else {
            Ok(outcome)
        }
    }

    /// Makes `count` pieces of output on every thread, and writes them in order. Progress counts pieces.
    pub fn write_in_order(
        &self,
        count: u64,
        make: impl Fn(u64) -> io::Result<Vec<u8>> + Sync,
        out: &mut (impl Write + Send),
    ) -> Result<io::Result<()>, EngineError> {
        self.progress.start(Some(count));
        let work = |(): &mut (), index, outlet: &Outlet<'_, _>| {
            let bytes = make(index);
            let size = bytes.as_ref().map_or(0, Vec::capacity);
            outlet.emit(bytes, size)
        };
        let failure = self.run(
            0..count,
            || (),
            work,
            |bytes| {
                self.progress.advance(1);
                bytes
                    .and_then(|bytes| out.write_all(&bytes))
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        )?;
        Ok(failure.map_or(Ok(()), Err))
    }

    fn on_threads(&self, workers: usize, worker: &(dyn Fn() + Sync)) -> Result<(), EngineError> {
        if workers == 1 {
            worker();
            return Ok(());
        }
        self.helpers()?.in_place_scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| worker()));
            worker();
        });
        Ok(())
    }
}

/// Where one task sends its output.
pub(crate) struct Outlet<'a, Piece> {
    queue: &'a dyn Intake<Piece>,
    number: usize,
}

impl<Piece> Outlet<'_, Piece> {
    /// Queues a piece that holds about `bytes` of heap memory. Blocks while the backlog is full.
    pub(crate) fn emit(&self, piece: Piece, bytes: usize) -> Result<(), Stopped> {
        self.queue
            .push(self.number, Some((piece, bytes + size_of::<Piece>())))
    }

    /// Fails once the job is over. A long task that emits nothing calls this now and then.
    pub(crate) fn check(&self) -> Result<(), Stopped> {
        if self.queue.is_stopped() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }
}

/// Hides the queue's lifetimes from [`Outlet`].
trait Intake<Piece> {
    /// Adds a piece and its size to a task's output. `None` ends the task.
    fn push(&self, number: usize, piece: Option<(Piece, usize)>) -> Result<(), Stopped>;
    fn is_stopped(&self) -> bool;
}

struct Queue<'a, Piece> {
    backlog: Mutex<Backlog<Piece>>,
    limit: usize,
    room: Condvar,
    fold: Mutex<&'a mut (dyn FnMut(Piece) -> ControlFlow<()> + Send)>,
    stopped: AtomicBool,
    progress: &'a Progress,
}

struct Backlog<Piece> {
    /// The number of the task in `slots[0]`.
    first: usize,
    slots: VecDeque<Slot<Piece>>,
    bytes: usize,
    folding: bool,
}

struct Slot<Piece> {
    pieces: VecDeque<(Piece, usize)>,
    done: bool,
}

impl<Piece> Backlog<Piece> {
    fn take_ready(&mut self) -> Option<(Piece, usize)> {
        loop {
            let slot = self.slots.front_mut()?;
            if !slot.pieces.is_empty() || !slot.done {
                return slot.pieces.pop_front();
            }
            self.slots.pop_front();
            self.first += 1;
        }
    }
}

impl<Piece> Intake<Piece> for Queue<'_, Piece> {
    fn push(&self, number: usize, piece: Option<(Piece, usize)>) -> Result<(), Stopped> {
        let mut backlog = lock(&self.backlog);
        let index = number - backlog.first;
        if backlog.slots.len() <= index {
            backlog.slots.resize_with(index + 1, || Slot {
                pieces: VecDeque::new(),
                done: false,
            });
        }
        backlog.bytes += piece.as_ref().map_or(0, |&(_, bytes)| bytes);
        match piece {
            Some(piece) => backlog.slots[index].pieces.push_back(piece),
            None => backlog.slots[index].done = true,
        }
        if !backlog.folding {
            backlog = self.fold_ready(backlog);
        }
        // The first task never waits for later ones, which are waiting for it.
        let must_wait = |backlog: &mut Backlog<Piece>| {
            backlog.bytes > self.limit
                && (backlog.folding || number > backlog.first)
                && !self.is_stopped()
        };
        drop(self.room.wait_while(backlog, must_wait));
        if self.is_stopped() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed) || self.progress.is_cancelled()
    }
}

impl<Piece> Queue<'_, Piece> {
    fn fold_ready<'a>(
        &'a self,
        mut backlog: MutexGuard<'a, Backlog<Piece>>,
    ) -> MutexGuard<'a, Backlog<Piece>> {
        backlog.folding = true;
        while !self.is_stopped()
            && let Some((piece, bytes)) = backlog.take_ready()
        {
            drop(backlog);
            if lock(&self.fold)(piece).is_break() {
                self.stop();
            }
            backlog = lock(&self.backlog);
            if backlog.bytes > self.limit {
                self.room.notify_all();
            }
            backlog.bytes -= bytes;
        }
        backlog.folding = false;
        if backlog.bytes > self.limit {
            self.room.notify_all();
        }
        backlog
    }

    fn stop(&self) {
        self.stopped.store(true, Relaxed);
        // Taking the lock orders this after any worker's last look at the flag.
        drop(lock(&self.backlog));
        self.room.notify_all();
    }
}

/// Wakes the other workers if a callback panics, so that the panic surfaces and nothing hangs.
struct StopOnPanic<'a, 'b, Piece>(&'a Queue<'b, Piece>);

impl<Piece> Drop for StopOnPanic<'_, '_, Piece> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    fn engine(threads: usize) -> Engine {
        Engine::new().with_threads(threads).unwrap()
    }

    #[test]
    fn output_is_in_task_order_and_the_backlog_is_bounded() {
        for threads in [1, 2, 7] {
            let (emitted, mut seen) = (AtomicUsize::new(0), Vec::new());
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
            assert_eq!(
                engine(threads).run(0..500, || (), work, fold).unwrap(),
                None
            );
            let wanted: Vec<_> = (0..500)
                .flat_map(|task| (0..task % 9).map(move |piece| (task, piece)))
                .collect();
            assert_eq!(seen, wanted);
        }
    }

    fn endless(
        engine: &Engine,
        fold: impl FnMut(u64) -> ControlFlow<u64> + Send,
    ) -> Result<Option<u64>, EngineError> {
        engine.run(
            0u64..,
            || (),
            |(), task, outlet| outlet.emit(task, BACKLOG_BYTES),
            fold,
        )
    }

    #[test]
    fn the_first_break_ends_an_endless_job() {
        let fold = |task| {
            if task >= 40 {
                ControlFlow::Break(task)
            } else {
                ControlFlow::Continue(())
            }
        };
        assert_eq!(endless(&engine(5), fold).unwrap(), Some(40));
    }

    #[test]
    fn cancelling_is_an_error() {
        let engine = engine(3);
        let fold = |_| {
            engine.progress().cancel();
            ControlFlow::Continue(())
        };
        assert!(matches!(
            endless(&engine, fold),
            Err(EngineError::Cancelled)
        ));
    }

    #[test]
    #[should_panic(expected = "from the callback")]
    fn a_panic_in_the_fold_surfaces() {
        endless(&engine(4), |_| panic!("from the callback")).unwrap();
    }
}
