//! The numbers that are not yet placed.

use std::ops::{Add, Div, Mul, Range, Rem, Sub};

/// An integer type that holds every sum in a search.
pub(super) trait Value:
    Copy
    + Ord
    + Send
    + Sync
    + From<i8>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
    fn narrow(value: i128) -> Self;
}

impl Value for i64 {
    fn narrow(value: i128) -> Self {
        value as Self
    }
}

impl Value for i128 {
    fn narrow(value: i128) -> Self {
        value
    }
}

pub(super) trait Pool: Clone + Send + Sync {
    type Value: Value;
    type Candidates;

    /// `offsets` ascend from 0.
    fn new(offsets: &[i128]) -> Self;
    fn rank(&self, value: Self::Value) -> u16;
    /// Removes a number, if it is there.
    fn take(&mut self, value: Self::Value) -> bool;
    fn put_back(&mut self, value: Self::Value);
    /// Bounds on the sum of `count` of the numbers.
    fn reach(&self, count: usize) -> (Self::Value, Self::Value);
    fn within(&self, least: Self::Value, greatest: Self::Value) -> Self::Candidates;
    /// May drop each candidate x for which `base` + `slope` × x is not in the pool.
    fn require(&self, candidates: &mut Self::Candidates, base: Self::Value, slope: Self::Value);
    fn next(&self, candidates: &mut Self::Candidates) -> Option<Self::Value>;
}

/// Offsets below 64, as a bit set and its mirror image. The numbers whose partner is free too are
/// then one shift and one AND.
#[derive(Clone)]
pub(super) struct Dense {
    all: u64,
    free: u64,
    mirrored: u64,
}

fn shifted(bits: u64, left: i64) -> u64 {
    match left {
        0..64 => bits << left,
        -63..0 => bits >> -left,
        _ => 0,
    }
}

impl Pool for Dense {
    type Value = i64;
    type Candidates = u64;

    fn new(offsets: &[i128]) -> Self {
        let all = offsets.iter().fold(0u64, |all, &offset| all | 1 << offset);
        Self {
            all,
            free: all,
            mirrored: all.reverse_bits(),
        }
    }

    fn rank(&self, value: i64) -> u16 {
        (self.all & ((1 << value) - 1)).count_ones() as u16
    }

    fn take(&mut self, value: i64) -> bool {
        let is_free = (0..64).contains(&value) && self.free >> value & 1 == 1;
        if is_free {
            self.put_back(value);
        }
        is_free
    }

    /// Toggles, so it serves `take` too.
    fn put_back(&mut self, value: i64) {
        self.free ^= 1 << value;
        self.mirrored ^= 1 << (63 - value);
    }

    fn reach(&self, count: usize) -> (i64, i64) {
        let (count, least, greatest) = (
            count as i64,
            i64::from(self.free.trailing_zeros()),
            63 - i64::from(self.mirrored.trailing_zeros()),
        );
        let spread = count * (count - 1) / 2;
        (count * least + spread, count * greatest - spread)
    }

    fn within(&self, least: i64, greatest: i64) -> u64 {
        self.free & shifted(u64::MAX, least.max(0)) & shifted(u64::MAX, greatest.min(63) - 63)
    }

    fn require(&self, candidates: &mut u64, base: i64, slope: i64) {
        match slope {
            1 => *candidates &= shifted(self.free, -base),
            -1 => *candidates &= shifted(self.mirrored, base - 63),
            _ => {}
        }
    }

    fn next(&self, candidates: &mut u64) -> Option<i64> {
        let value = (*candidates != 0).then(|| candidates.trailing_zeros().into());
        *candidates &= candidates.wrapping_sub(1);
        value
    }
}

/// Any offsets, found by binary search.
#[derive(Clone)]
pub(super) struct Sparse {
    offsets: Vec<i128>,
    free: Vec<bool>,
}

impl Pool for Sparse {
    type Value = i128;
    type Candidates = Range<usize>;

    fn new(offsets: &[i128]) -> Self {
        Self {
            offsets: offsets.to_vec(),
            free: vec![true; offsets.len()],
        }
    }

    fn rank(&self, value: i128) -> u16 {
        self.offsets.partition_point(|&offset| offset < value) as u16
    }

    fn take(&mut self, value: i128) -> bool {
        self.offsets
            .binary_search(&value)
            .is_ok_and(|rank| std::mem::take(&mut self.free[rank]))
    }

    fn put_back(&mut self, value: i128) {
        let rank = usize::from(self.rank(value));
        self.free[rank] = true;
    }

    fn reach(&self, count: usize) -> (i128, i128) {
        let free = || {
            self.offsets
                .iter()
                .zip(&self.free)
                .filter(|&(_, &free)| free)
                .map(|(&offset, _)| offset)
        };
        (free().take(count).sum(), free().rev().take(count).sum())
    }

    fn within(&self, least: i128, greatest: i128) -> Range<usize> {
        self.rank(least).into()..self.rank(greatest + 1).into()
    }

    fn require(&self, candidates: &mut Range<usize>, base: i128, slope: i128) {
        let greatest = self.offsets[self.offsets.len() - 1];
        let allowed = match slope {
            1 => self.within(-base, greatest - base),
            -1 => self.within(base - greatest, base),
            _ => return,
        };
        *candidates = candidates.start.max(allowed.start)..candidates.end.min(allowed.end);
    }

    fn next(&self, candidates: &mut Range<usize>) -> Option<i128> {
        candidates
            .find(|&rank| self.free[rank])
            .map(|rank| self.offsets[rank])
    }
}
