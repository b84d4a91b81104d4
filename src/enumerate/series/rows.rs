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
    columns: Box<columns::Scratch>,
}

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            unused: [List::EMPTY; _],
            crossing: [const { [List::EMPTY; _] }; _],
            columns: columns::Scratch::new(),
        })
    }

    /// Fills the lists for the first row.
    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, series: &Series, task: Task) {
        let Self {
            unused: [unused, spare, _],
            crossing: [groups, ..],
            ..
        } = self;
        unused.filter::<S, false>(simd, &series.rows, task.first);
        spare.filter::<S, true>(simd, &series.columns, task.first);
        let others = (0..Set::BITS)
            .map(|rank| 1 << rank)
            .filter(|number| task.first & !series.anchor & number != 0);
        for (group, number) in groups
            .iter_mut()
            .zip([series.anchor].into_iter().chain(others))
        {
            group.filter::<S, true>(simd, spare, number);
        }
        let (anchored, mut len) = (&mut groups[0], 0);
        for at in 0..anchored.len {
            anchored.sets[len] = anchored.sets[at];
            len += usize::from(series.takes(task, anchored.sets[at]));
        }
        anchored.len = len;
    }
}

impl List {
    const EMPTY: Self = Self {
        sets: [0; CAPACITY],
        len: 0,
    };

    pub fn boxed(sets: impl Iterator<Item = Set>) -> Box<Self> {
        let mut list = Box::new(Self::EMPTY);
        list.len = list
            .sets
            .iter_mut()
            .zip(sets)
            .map(|(slot, set)| *slot = set)
            .count();
        list
    }

    pub fn as_slice(&self) -> &[Set] {
        &self.sets[..self.len]
    }

    /// The sets, and after them spare ones, so that whole chunks can be loaded.
    #[inline(always)]
    pub fn padded(&self) -> (&[Set; CAPACITY], usize) {
        (&self.sets, self.len)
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
                sets.compress(keep)
                    .store_slice(&mut self.sets[len..len + lanes]);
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
    scratch.prepare(simd, series, task);
    let Scratch {
        unused,
        crossing,
        columns,
    } = scratch;
    let (order, mut rows) = (
        series.order,
        [
            task.first,
            unused[0].sets[usize::from(task.seconds.0)],
            0,
            0,
            0,
        ],
    );
    // `placed` rows stand, and `next[k]` is the next candidate for row k among `unused[k - 1]`.
    let (mut placed, mut next, mut used) = (
        2,
        [usize::from(task.seconds.0) + 1; MOST_ORDER],
        rows[0] | rows[1],
    );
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
            if placed == 1 && next[1] == usize::from(task.seconds.1) {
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
