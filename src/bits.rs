//! Sets of small numbers, one to a bit.

/// The positions of the set bits, from the lowest.
#[inline(always)]
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
            mask &= mask.wrapping_sub(1);
            position
        },
    )
}

/// Shifts a row of words by one bit, a word at a time. It holds the bit that left the last one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Carry(u64);

impl Carry {
    /// The bit after each one of `word`.
    #[inline(always)]
    pub fn shift(&mut self, word: u64) -> u64 {
        let shifted = word << 1 | self.0;
        self.0 = word >> 63;
        shifted
    }
}
