//! Decodes Parquet's mix of repeated and bit-packed runs, for values of up to 8 bits.
//!
//! A run starts with a number n. If n is even, one value follows, which stands for n/2. If it is odd,
//! n/2 groups of 8 values follow, with the first in the lowest bits.

use bytes::{Buf, Bytes};
use fearless_simd::{Level, dispatch};

const GROUP: usize = 8;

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
    let (groups, _) = values.as_chunks_mut::<GROUP>();
    // Each group is loaded as 8 bytes, which the last few do not have.
    let in_full = bytes
        .len()
        .checked_sub(GROUP)
        .map_or(0, |spare| spare / bits.max(1) + 1)
        .min(groups.len());
    for (index, group) in groups[..in_full].iter_mut().enumerate() {
        group.copy_from_slice(&bytes[index * bits..][..GROUP]);
    }
    for (index, group) in groups.iter_mut().enumerate().skip(in_full) {
        let rest = bytes.get(index * bits..).unwrap_or_default();
        group
            .iter_mut()
            .zip(rest)
            .for_each(|(to, &from)| *to = from);
    }
    dispatch!(level, _ => for group in groups {
        *group = spread(u64::from_le_bytes(*group), bits).to_le_bytes();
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
