//! A row of yes-or-no answers, 64 to a word.

/// Keeps the bits that start a run of `length` ones, and says whether there are any.
/// Doubling takes log₂ `length` passes, and far fewer once nothing is left.
#[inline(always)]
pub(super) fn keep_runs(words: &mut [u64], spare: &mut Vec<u64>, length: usize) -> bool {
    let mut any = words.iter().fold(0, |any, word| any | word);
    let mut run = 1;
    while run < length && any != 0 {
        let shift = run.min(length - run);
        spare.clear();
        spare.extend_from_slice(words.get(shift / 64..).unwrap_or_default());
        spare.resize(words.len() + 1, 0);
        any = 0;
        for ((word, low), high) in words.iter_mut().zip(spare.iter()).zip(&spare[1..]) {
            *word &= low >> (shift % 64) | (high << 1) << (63 - shift % 64);
            any |= *word;
        }
        run += shift;
    }
    any != 0
}

/// Keeps the bits that `other` has too, and says whether there are any.
#[inline(always)]
pub(super) fn intersect(words: &mut [u64], other: &[u64]) -> bool {
    let mut any = 0;
    for (word, other) in words.iter_mut().zip(other) {
        *word &= other;
        any |= *word;
    }
    any != 0
}

/// The words that have a bit set below `count`, each with the position of its bit 0.
#[inline(always)]
pub(super) fn occupied(words: &[u64], count: usize) -> impl Iterator<Item = (usize, u64)> {
    let (words, mut next) = (&words[..words.len().min(count.div_ceil(64))], 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            // Most words are empty, so they are passed eight at a time.
            let empty = words[next..]
                .as_chunks::<8>()
                .0
                .iter()
                .take_while(|group| group.iter().fold(0, |any, word| any | word) == 0);
            next += 8 * empty.count();
            let index = next + words[next..].iter().position(|&word| word != 0)?;
            next = index + 1;
            Some((
                64 * index,
                words[index] & (u64::MAX >> (64 * next).saturating_sub(count)),
            ))
            .filter(|&(_, word)| word != 0)
        },
    )
}
