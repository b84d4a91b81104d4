//! Finds some squares in a tree too large to exhaust.
//!
//! A fixed plan can spend years below one bad early choice. So an attempt takes the cell with the
//! fewest candidates, tries them in a seeded random order, and gives up when it has found nothing for
//! a while; the next is more patient. Where an attempt stopped describes all that it covered, so later
//! attempts drop the squares that it listed without anyone storing them.

use std::ops::ControlFlow;

use super::cells::equations::{Group, groups};
use super::problem::Problem;
use super::tasks::OnSquares;
use super::{EnumerateError, MAX_ORDER};
use crate::engine::{Job, Outlet, Stopped};
use crate::random::Random;
use crate::square::frenicle_pairs;

/// A set of numbers, by rank.
type Set = u128;
pub(super) const MOST_NUMBERS: usize = Set::BITS as usize;

const CELLS: usize = MAX_ORDER * MAX_ORDER;
const OPEN: u8 = u8::MAX;
/// The nodes that the first attempt may visit without a find, and by how much each adds to that.
const FIRST_PATIENCE: f64 = 2000.0;
const PATIENCE_GROWTH: f64 = 1.1;
/// Unless it is forced, the search ends after this many nodes without a find: 30 to 60 seconds.
const TOTAL_PATIENCE: u64 = 50_000_000;
const SQUARES_PER_PIECE: usize = 256;

/// A choice on the way to where an attempt stopped.
struct Turn {
    cell: usize,
    taken: u8,
    /// The choices that were explored to the end.
    exhausted: Set,
}

enum Piece {
    Squares(Vec<u16>),
    /// The turns from the root, or `None` if the attempt exhausted the tree; and its fruitless nodes.
    End(Option<Vec<Turn>>, u64),
}

pub(super) fn run(
    job: &Job<'_>,
    problem: &Problem,
    force: bool,
    on_squares: &mut OnSquares<'_>,
) -> Result<(), EnumerateError> {
    let Some(groups) = groups(problem) else {
        return Ok(());
    };
    let ascending = if problem.unique {
        frenicle_pairs(problem.order)
    } else {
        Vec::new()
    };
    let patience = std::iter::successors(Some(FIRST_PATIENCE), |patience| {
        Some(patience * PATIENCE_GROWTH)
    });
    let (mut covered, mut is_fruitful, mut fruitless): (Vec<Vec<Turn>>, _, _) =
        (Vec::new(), false, 0);
    job.expect(None);
    let outcome = job.run(
        (0..).zip(patience),
        || (),
        |(), (seed, patience), outlet| {
            let (random, patience, found) = (Random::new(seed), patience as u64, Vec::new());
            let mut attempt = Attempt {
                problem,
                groups: &groups,
                ascending: &ascending,
                outlet,
                random,
                patience,
                is_cautious: seed % 2 == 1,
                barren: 0,
                ranks: [OPEN; CELLS],
                found,
            };
            let mut free = Set::MAX >> (MOST_NUMBERS - problem.numbers.len());
            for &(cell, rank) in &problem.givens {
                (attempt.ranks[cell], free) = (rank as u8, free ^ 1 << rank);
            }
            let turns = attempt.descend(free)?;
            attempt.flush()?;
            outlet.emit(
                Piece::End(
                    turns.map(|turns| turns.into_iter().rev().collect()),
                    attempt.barren,
                ),
                0,
            )
        },
        |piece| match piece {
            Piece::Squares(ranks) => {
                let is_new = |square: &&[u16]| !covered.iter().any(|turns| covers(turns, square));
                let new: Vec<_> = ranks
                    .chunks_exact(problem.cells())
                    .filter(is_new)
                    .flatten()
                    .copied()
                    .collect();
                if new.is_empty() {
                    return ControlFlow::Continue(());
                }
                (is_fruitful, fruitless) = (true, 0);
                on_squares(0, &new).map_break(Ok)
            }
            Piece::End(None, _) => ControlFlow::Break(Ok(())),
            Piece::End(Some(turns), barren) => {
                job.advance(1);
                covered.extend(std::mem::take(&mut is_fruitful).then_some(turns));
                fruitless += barren;
                if fruitless > TOTAL_PATIENCE && !force {
                    ControlFlow::Break(Err(EnumerateError::NoneFound(fruitless)))
                } else {
                    ControlFlow::Continue(())
                }
            }
        },
    )?;
    outcome.unwrap_or(Ok(()))
}

/// Whether the attempt that stopped after `turns` passed this square.
fn covers(turns: &[Turn], square: &[u16]) -> bool {
    let parting = turns
        .iter()
        .find(|turn| square[turn.cell] != u16::from(turn.taken));
    parting.is_some_and(|turn| turn.exhausted >> square[turn.cell] & 1 == 1)
}

struct Attempt<'a> {
    problem: &'a Problem,
    groups: &'a [Group],
    ascending: &'a [(usize, usize)],
    outlet: &'a Outlet<'a, Piece>,
    random: Random,
    patience: u64,
    /// Whether to fill first the lines that need the most extreme numbers, before those are used up.
    is_cautious: bool,
    /// Nodes since the last find.
    barren: u64,
    ranks: [u8; CELLS],
    found: Vec<u16>,
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

fn below(rank: usize) -> Set {
    Set::MAX
        .checked_shr((MOST_NUMBERS - rank) as u32)
        .unwrap_or(0)
}

impl Attempt<'_> {
    fn flush(&mut self) -> Result<(), Stopped> {
        let ranks = std::mem::take(&mut self.found);
        let bytes = 2 * ranks.len();
        if bytes == 0 {
            self.outlet.check()
        } else {
            self.outlet.emit(Piece::Squares(ranks), bytes)
        }
    }

    /// Returns the turns from the deepest up, if patience ran out.
    fn descend(&mut self, free: Set) -> Result<Option<Vec<Turn>>, Stopped> {
        self.barren += 1;
        if self.barren > self.patience {
            return Ok(Some(Vec::new()));
        } else if self.barren.is_multiple_of(1024) {
            self.flush()?;
        }
        let Some(domains) = self.domains(free) else {
            return Ok(None);
        };
        let open = (0..self.problem.cells()).filter(|&cell| self.ranks[cell] == OPEN);
        let Some(cell) = open.min_by_key(|&cell| domains[cell].1) else {
            self.barren = 0;
            self.found.extend(
                self.ranks[..self.problem.cells()]
                    .iter()
                    .map(|&rank| u16::from(rank)),
            );
            return if self.found.len() >= SQUARES_PER_PIECE * self.problem.cells() {
                self.flush().map(|()| None)
            } else {
                Ok(None)
            };
        };
        let mut untried = domains[cell].0;
        while let Some(rank) =
            members(untried).nth(self.random.below(untried.count_ones() as usize))
        {
            self.ranks[cell] = rank as u8;
            if let Some(mut turns) = self.descend(free ^ 1 << rank)? {
                turns.push(Turn {
                    cell,
                    taken: rank as u8,
                    exhausted: domains[cell].0 ^ untried,
                });
                return Ok(Some(turns));
            }
            untried ^= 1 << rank;
        }
        self.ranks[cell] = OPEN;
        Ok(None)
    }

    /// For each open cell, the numbers that its groups still allow and how urgent it is. `None` at a dead end.
    fn domains(&self, free: Set) -> Option<[(Set, u32); CELLS]> {
        let offsets = &self.problem.offsets;
        let (mut lows, mut highs, mut rest) = ([0; MAX_ORDER + 1], [0; MAX_ORDER + 1], free);
        for (count, rank) in members(free).take(self.problem.order).enumerate() {
            let greatest = rest.ilog2() as usize;
            (lows[count + 1], highs[count + 1]) = (
                lows[count] + offsets[rank],
                highs[count] + offsets[greatest],
            );
            rest ^= 1 << greatest;
        }
        let is_consecutive = offsets[offsets.len() - 1] + 1 == offsets.len() as i128;
        let ranks_below = |value: i128| {
            below(if is_consecutive {
                value.clamp(0, offsets.len() as i128) as usize
            } else {
                offsets.partition_point(|&offset| offset < value)
            })
        };
        let (mut domains, mut leeways) = ([(free, 0); CELLS], [128; CELLS]);
        for group in self.groups {
            let placed = group.cells.iter().filter(|&&cell| self.ranks[cell] != OPEN);
            let (open, rest) = placed
                .fold((group.cells.len(), group.sum), |(open, rest), &cell| {
                    (open - 1, rest - offsets[usize::from(self.ranks[cell])])
                });
            if !(lows[open]..=highs[open]).contains(&rest) {
                return None;
            } else if open == 0 {
                continue;
            }
            let mut allowed = free
                & ranks_below(rest - lows[open - 1] + 1)
                & !ranks_below(rest - highs[open - 1]);
            if open == 2 {
                allowed = with_partners(allowed, offsets, rest);
            }
            // How far the sum is from the nearer end of what the open cells can reach, from 0 to 128.
            let leeway = (256.0 * (rest - lows[open]).min(highs[open] - rest) as f32
                / (highs[open] - lows[open] + 1) as f32) as u32;
            for &cell in &group.cells {
                leeways[cell] = leeways[cell].min(leeway);
                domains[cell] = (domains[cell].0 & allowed, domains[cell].1 + open as u32);
            }
        }
        for &(small, large) in self.ascending {
            match (self.ranks[small], self.ranks[large]) {
                (OPEN, OPEN) => {}
                (OPEN, rank) => domains[small].0 &= below(rank.into()),
                (rank, _) => domains[large].0 &= !below(rank.into()),
            }
        }
        // With no numbers to spare, each must fit somewhere.
        let open = domains
            .iter()
            .zip(&self.ranks[..self.problem.cells()])
            .filter(|&(_, &rank)| rank == OPEN);
        if offsets.len() == self.problem.cells()
            && open.fold(0, |placeable, (&(domain, _), _)| placeable | domain) != free
        {
            return None;
        }
        // Among cells with equally few candidates, take the one whose lines are nearest their end.
        for ((domain, urgency), leeway) in
            domains.iter_mut().zip(leeways).take(self.problem.cells())
        {
            let choices = domain.count_ones();
            *urgency |= if self.is_cautious && choices > 4 {
                choices * (leeway + 8)
            } else {
                choices
            } << 16;
        }
        Some(domains)
    }
}

/// The members of `set` that add to `sum` with another.
fn with_partners(mut set: Set, offsets: &[i128], sum: i128) -> Set {
    let mut paired = 0;
    while set.count_ones() > 1 {
        let (low, high) = (set.trailing_zeros() as usize, set.ilog2() as usize);
        let pair = offsets[low] + offsets[high];
        let dropped = Set::from(pair <= sum) << low | Set::from(pair >= sum) << high;
        paired |= if pair == sum { dropped } else { 0 };
        set ^= dropped;
    }
    paired
}
