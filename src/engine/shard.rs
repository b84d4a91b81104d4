//! One part of a job that is split between machines.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// Part `index` of `count`. The parts of a job cover it exactly once, on any mix of machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

/// A shard that is not `I/N` with I below N.
#[derive(Debug, thiserror::Error)]
#[error("a shard is I/N with I from 0 to N-1, such as 0/8")]
pub struct ShardError;

impl Shard {
    /// The whole job.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Part `index`, from 0, of `count`.
    pub fn new(index: u32, count: u32) -> Result<Self, ShardError> {
        if index < count {
            Ok(Self { index, count })
        } else {
            Err(ShardError)
        }
    }

    /// Which part this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts the job has.
    pub fn count(self) -> u32 {
        self.count
    }

    /// This shard's contiguous share of `0..length`.
    pub(crate) fn share(self, length: usize) -> Range<usize> {
        let edge =
            |index: u32| (length as u128 * u128::from(index) / u128::from(self.count)) as usize;
        edge(self.index)..edge(self.index + 1)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let number = |text: &str| text.trim().parse().map_err(|_| ShardError);
        let (index, count) = text.split_once('/').ok_or(ShardError)?;
        Self::new(number(index)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
