//! Decodes Parquet's mix of repeated and bit-packed runs, for values of up to 8 bits.
//!
//! A run starts with a number n. If n is even, one value follows, which stands for n/2. If it is odd,
//! n/2 groups of 8 values follow, with the first in the lowest bits.

use bytes::{Buf, Bytes};
use fearless_simd::{Level, dispatch, prelude::*, u8x16};

const GROUP: usize = 8;
const PAIR: usize = 2 * GROUP;

pub(super) struct Hybrid {
    bytes: Bytes,
    bits: usize,
    run: Run,
    /// Values that are decoded. Whole groups are, so a few may be left over for the next call.
    values: Vec<u8>,
    taken: usize,
}

enum Run {
    Repeated { value: u8, left: usize },
    Packed { groups_left: usize },
}

impl Hybrid {
    pub fn new(bytes: Bytes, bits: u8) -> Self {
        Self {
            bytes,
            bits: bits.into(),
            run: Run::Packed { groups_left: 0 },
            values: Vec::new(),
            taken: 0,
        }
    }

    /// Passes over the next `count` values if they are one run of this value.
    pub fn skip_run_of(&mut self, wanted: u8, count: usize) -> bool {
        if self.taken < self.values.len() || self.open_run().is_none() {
            return false;
        }
        match &mut self.run {
            Run::Repeated { value, left } if *value == wanted && *left >= count => *left -= count,
            _ => return false,
        }
        true
    }

    /// The next `count` values, unless the bytes end first.
    pub fn take(&mut self, level: Level, count: usize) -> Option<&[u8]> {
        self.values.drain(..self.taken);
        while let Some(wanted @ 1..) = count.checked_sub(self.values.len()) {
            self.open_run()?;
            let start = self.values.len();
            match &mut self.run {
                Run::Repeated { value, left } => {
                    let repeats = wanted.min(*left);
                    *left -= repeats;
                    self.values.resize(start + repeats, *value);
                }
                Run::Packed { groups_left } => {
                    let groups = wanted.div_ceil(GROUP).min(*groups_left);
                    *groups_left -= groups;
                    // Some writers leave out the padding of the last group.
                    let length = (groups * self.bits).min(self.bytes.len());
                    if length * 8 < wanted.min(groups * GROUP) * self.bits {
                        return None;
                    }
                    self.values.resize(start + groups * GROUP, 0);
                    unpack(level, &self.bytes, self.bits, &mut self.values[start..]);
                    self.bytes.advance(length);
                }
            }
        }
        self.taken = count;
        Some(&self.values[..count])
    }

    fn open_run(&mut self) -> Option<()> {
        while let Run::Repeated { left: 0, .. } | Run::Packed { groups_left: 0 } = self.run {
            let header = take_varint(&mut self.bytes)?;
            let length = usize::try_from(header / 2).ok()?;
            self.run = match (header % 2, self.bits) {
                (1, _) => Run::Packed {
                    groups_left: length,
                },
                (_, 0) => Run::Repeated {
                    value: 0,
                    left: length,
                },
                _ => Run::Repeated {
                    value: self.bytes.try_get_u8().ok()?,
                    left: length,
                },
            };
        }
        Some(())
    }
}

/// Seven bits a byte, from the lowest. The top bit says that more follow.
pub(super) fn take_varint(bytes: &mut impl Buf) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = bytes.try_get_u8().ok()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Fills `values` from the start of `bytes`. A group takes `bits` bytes.
fn unpack(level: Level, bytes: &[u8], bits: usize, values: &mut [u8]) {
    // Two groups are loaded as 16 bytes, which the last few do not have.
    let pairs = bytes
        .len()
        .checked_sub(PAIR)
        .map_or(0, |spare| spare / (2 * bits).max(1) + 1);
    let pairs = pairs.min(values.len() / PAIR);
    for (index, group) in values.chunks_exact_mut(GROUP).enumerate().skip(2 * pairs) {
        let rest = bytes.get(index * bits..).unwrap_or_default();
        group
            .iter_mut()
            .zip(rest)
            .for_each(|(to, &from)| *to = from);
    }
    // With 3 bits, the groups start at bytes 0 and 3: 0 1 2 3 4 5 6 7, 3 4 5 6 7 8 9 10.
    let order = std::array::from_fn(|place| (place / GROUP * bits + place % GROUP) as u8);
    dispatch!(level, simd => {
        let order = u8x16::load_array(simd, order);
        for (index, pair) in values[..pairs * PAIR].chunks_exact_mut(PAIR).enumerate() {
            let packed = u8x16::from_slice(simd, &bytes[index * 2 * bits..][..PAIR]);
            packed.swizzle_dyn_within_blocks(order).store_slice(pair);
        }
        for group in values.as_chunks_mut::<GROUP>().0 {
            *group = spread(u64::from_le_bytes(*group), bits).to_le_bytes();
        }
    });
}

/// Moves eight values of `bits` bits into a byte each, by halves. With 4 bits, a letter for each:
///
/// ```text
/// ........hgfedcba  ->  ....hgfe....dcba  ->  ..hg..fe..dc..ba  ->  .h.g.f.e.d.c.b.a
/// ```
#[inline(always)]
fn spread(word: u64, bits: usize) -> u64 {
    let halve = |word: u64, kept_bits: usize, distance: usize, each_part: u64| {
        let mask = ((1 << kept_bits) - 1) * each_part;
        word & mask | (word >> kept_bits & mask) << distance
    };
    let fours = halve(word, 4 * bits, 32, 1);
    let pairs = halve(fours, 2 * bits, 16, 0x0000_0001_0000_0001);
    halve(pairs, bits, 8, 0x0001_0001_0001_0001)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{engines, for_seeds};

    #[test]
    fn runs_of_every_width_come_back_in_any_steps() {
        for_seeds(100, |random| {
            let bits = random.below(9);
            let mut values = Vec::new();
            let mut bytes = Vec::new();
            for _ in 0..6 {
                let length = 1 + random.below(40);
                if random.one_in(2) {
                    let value = random.below(1 << bits) as u8;
                    bytes.push(2 * length as u8);
                    bytes.extend((bits > 0).then_some(value));
                    values.extend(vec![value; length]);
                    continue;
                }
                bytes.push(2 * length as u8 + 1);
                for _ in 0..length {
                    let group = [(); GROUP].map(|()| random.below(1 << bits) as u8);
                    let word = group
                        .iter()
                        .rfold(0, |word, &value| word << bits | u64::from(value));
                    bytes.extend(&word.to_le_bytes()[..bits]);
                    values.extend(group);
                }
            }
            for engine in engines() {
                let mut hybrid = Hybrid::new(bytes.clone().into(), bits as u8);
                for wanted in values.chunks(random.pick(&[1, 13, 200])) {
                    assert_eq!(hybrid.take(engine.level(), wanted.len()), Some(wanted));
                }
                assert_eq!(hybrid.take(engine.level(), 1), None);
            }
        });
    }
}
