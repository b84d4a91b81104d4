//! Squares on their way to the caller.

use crate::engine::{Job, Outlet, Stopped};

/// Cells in a full batch.
const BATCH_CELLS: usize = 64 << 10;

/// Consecutive squares of a listing, each cell as its rank among the sorted numbers.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub(super) task: u64,
    pub(super) cells: usize,
    pub(super) ranks: &'a [u16],
    pub(super) numbers: &'a [i64],
}

impl<'a> Batch<'a> {
    /// The task that found these. The shards of a listing interleave in this order.
    pub fn task(&self) -> u64 {
        self.task
    }

    /// The numbers, ascending.
    pub fn numbers(&self) -> &'a [i64] {
        self.numbers
    }

    /// Each square, row by row, as indices into [`Batch::numbers`].
    pub fn ranks(&self) -> std::slice::ChunksExact<'a, u16> {
        self.ranks.chunks_exact(self.cells)
    }

    /// Calls `visit` with the cells of each square, until it fails or breaks.
    pub fn try_for_each<E>(
        &self,
        mut visit: impl FnMut(crate::Square<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut cells = vec![0; self.cells];
        self.ranks().try_for_each(|ranks| {
            cells
                .iter_mut()
                .zip(ranks)
                .for_each(|(cell, &rank)| *cell = self.numbers[usize::from(rank)]);
            crate::Square::new(&cells).map_or(Ok(()), &mut visit)
        })
    }
}

/// What a task sends to the fold.
pub(super) enum Piece {
    Squares {
        task: u64,
        ranks: Vec<u16>,
    },
    /// The task is done, and counted this many squares that it did not list.
    Done(u128),
}

/// Where one task puts its squares.
pub(super) struct Yield<'a> {
    outlet: &'a Outlet<'a, Piece>,
    task: u64,
    ranks: Vec<u16>,
    /// Counts for the task's weight by its end. A long task advances it on the way.
    pub progress: Job<'a>,
}

impl<'a> Yield<'a> {
    pub fn new(outlet: &'a Outlet<'a, Piece>, task: usize, progress: Job<'a>) -> Self {
        Self {
            outlet,
            progress,
            task: task as u64,
            ranks: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, ranks: impl Iterator<Item = u16>) -> Result<(), Stopped> {
        self.ranks.extend(ranks);
        if self.ranks.len() >= BATCH_CELLS {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Passes on what there is. A long task calls this now and then, and so learns when to stop.
    pub fn flush(&mut self) -> Result<(), Stopped> {
        if self.ranks.is_empty() {
            return self.outlet.check();
        }
        let room = Vec::with_capacity(self.ranks.len() + 64);
        let ranks = std::mem::replace(&mut self.ranks, room);
        let bytes = 2 * ranks.capacity();
        self.outlet.emit(
            Piece::Squares {
                task: self.task,
                ranks,
            },
            bytes,
        )
    }
}
