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

/// The bit after each one of `word`, in a row of words where `before` comes just before it.
#[inline(always)]
pub(crate) fn following(word: u64, before: u64) -> u64 {
    word << 1 | before >> 63
}
