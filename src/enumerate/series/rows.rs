//! Partitions the numbers into rows, and narrows the possible columns with each.

use fearless_simd::{Simd, prelude::*};

use super::columns::{self, GROUPS};
use super::{MOST_ORDER, Series, Set, Task};
use crate::engine::Stopped;
use crate::enumerate::batch::Yield;

/// No 25 numbers have more series than 1 to 25 do, which is 1,394. A vector's worth is spare.
const CAPACITY: usize = 1394 + 2 * columns::CHUNK;

pub(super) struct List {
    sets: [Set; CAPACITY],
    len: usize,
}

pub(super) struct Scratch {
    /// With k + 1 rows placed: the series that could be another row, and the possible columns, grouped
    /// by the number that they take from the first row. The last column follows from the others.
    unused: [List; MOST_ORDER - 2],
    crossing: [[List; GROUPS]; MOST_ORDER - 1],
    /// The task whose first row those lists are for.
    prepared: Option<(Set, bool)>,
    columns: Box<columns::Scratch>,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        const EMPTY: List = List { sets: [0; CAPACITY], len: 0 };
        Box::new(Self {
            unused: [EMPTY; _],
            crossing: [const { [EMPTY; _] }; _],
            prepared: None,
            columns: columns::Scratch::new(),
        })
    }

    fn prepare(&mut self, series: &Series, task: Task) {
        let first = task.rows[0];
        self.unused[0].fill(series.rows.iter().copied().filter(|row| row & first == 0));
        let others =
            (0..Set::BITS).map(|rank| 1 << rank).filter(|number| first & !series.anchor & number != 0);
        let mut numbers = [series.anchor].into_iter().chain(others).take(series.order - 1);
        for group in &mut self.crossing[0] {
            match numbers.next() {
                Some(number) => group.fill(series.columns.iter().copied().filter(|&column| {
                    column & first == number && (number != series.anchor || series.takes(task, column))
                })),
                None => group.len = 0,
            }
        }
    }
}

impl List {
    /// The sets, and after them spare ones, so that whole chunks can be loaded.
    #[inline(always)]
    pub fn padded(&self) -> (&[Set; CAPACITY], usize) {
        (&self.sets, self.len)
    }

    fn fill(&mut self, sets: impl Iterator<Item = Set>) {
        self.len = self.sets.iter_mut().zip(sets).map(|(slot, set)| *slot = set).count();
    }

    /// Becomes the sets of `from` that share no number with `line`, or exactly one.
    #[inline(always)]
    fn filter<S: Simd, const CROSSING: bool>(&mut self, simd: S, from: &Self, line: Set) {
        let lanes = S::u32s::LEN;
        let index = S::u32s::from_fn(simd, |lane| lane as u32);
        let (mut at, mut len) = (0, 0);
        // The vectors go in pairs, which makes the loop's length easier to predict.
        while at < from.len {
            for _ in 0..2 {
                let sets = S::u32s::from_slice(simd, &from.sets[at..at + lanes]);
                let common = sets & line;
                let keep = if CROSSING {
                    (common & (common - 1)).simd_eq(0) & common.simd_ne(0)
                } else {
                    common.simd_eq(0)
                };
                let keep = keep & (index + at as u32).simd_lt(from.len as u32);
                sets.compress(keep).store_slice(&mut self.sets[len..len + lanes]);
                (at, len) = (at + lanes, len + keep.to_bitmask().count_ones() as usize);
            }
        }
        self.len = len;
    }
}

/// Counts or lists the squares of one task.
#[inline(always)]
pub(super) fn search<S: Simd>(
    simd: S,
    series: &Series,
    task: Task,
    scratch: &mut Scratch,
    out: &mut Yield<'_>,
) -> Result<u128, Stopped> {
    if scratch.prepared.replace((task.rows[0], task.tie)) != Some((task.rows[0], task.tie)) {
        scratch.prepare(series, task);
    }
    let Scratch { unused, crossing, columns, .. } = scratch;
    let order = series.order;
    let mut rows = [task.rows[0], task.rows[1], 0, 0, 0];
    // `placed` rows stand, and `next[k]` is the next candidate for row k among `unused[k - 1]`.
    let (mut placed, mut next, mut used) = (2, [0; MOST_ORDER], rows[0] | rows[1]);
    let mut count = 0;
    loop {
        let row = rows[placed - 1];
        let is_last = placed == order - 1;
        if !is_last && let [.., from, to] = &mut unused[..placed] {
            to.filter::<S, false>(simd, from, row);
        }
        let mut is_alive = is_last || unused[placed - 1].len > 0;
        if let [.., from, to] = &mut crossing[..placed] {
            for (from, to) in from.iter().zip(to).take(order - 1) {
                if is_alive {
                    to.filter::<S, true>(simd, from, row);
                    is_alive = to.len > 0;
                }
            }
        }
        rows[placed] = series.all ^ used;
        if is_alive && is_last && series.speller.allows(0, rows[placed]) {
            count += columns::search(
                simd,
                series,
                (&rows, series.is_doubled(task)),
                &crossing[placed - 1],
                columns,
                out,
            )?;
        }
        if is_alive && !is_last {
            next[placed] = 0;
        } else {
            (placed, used) = (placed - 1, used ^ row);
        }
        // Each row holds the least number left, and the lists are ordered by their least member.
        loop {
            if placed < 2 {
                return Ok(count.into());
            }
            let list = &unused[placed - 1];
            if next[placed] < list.len && list.sets[next[placed]] & !used & (used + 1) != 0 {
                rows[placed] = list.sets[next[placed]];
                next[placed] += 1;
                (used, placed) = (used | rows[placed], placed + 1);
                break;
            }
            (placed, used) = (placed - 1, used ^ rows[placed - 1]);
        }
    }
}
