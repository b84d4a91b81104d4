//! Moves the chosen bytes of a word together, in order.
//!
//! ```text
//! bytes    a b c d e f g h
//! chosen   0 1 0 0 1 0 0 1
//! out      b e h ? ? ? ? ?
//! ```
//!
//! AVX-512 has an instruction for this. Elsewhere a table gives the shuffle for each eight choices,
//! and each store starts where the chosen bytes of the last one end.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64, u16x32, u64x2, u64x8};

use super::mask::{BLOCK, EVEN_BITS, Mask, WORD};
use super::residues::Word;

/// Room for a cell at every byte of a word, and for a store of eight bytes that starts after the last.
pub(super) const WORD_ROOM: usize = WORD + 8;
/// The same for a block.
pub(super) type Room<T> = [T; BLOCK + WORD_ROOM];

/// For each choice among eight bytes, where those bytes are. A shuffle loads two entries and uses the
/// first, hence the spare one.
type Table = [u64; 257];

static AMONG_EIGHT: Table = table([0, 1, 2, 3, 4, 5, 6, 7], [0, 1, 2, 3, 4, 5, 6, 7]);
/// Among the second bytes of eight pairs, for a choice in the order of [`fold_pairs`].
static AMONG_SECONDS: Table = table([0, 2, 4, 6, 1, 3, 5, 7], [1, 3, 5, 7, 9, 11, 13, 15]);

/// Each shuffle takes `sources[i]` if its choice has bit `bits[i]`.
const fn table(bits: [u8; 8], sources: [u8; 8]) -> Table {
    let mut table = [0; 257];
    let mut choice = 0;
    while choice < 256 {
        let mut place = 8;
        while place > 0 {
            place -= 1;
            if choice >> bits[place] & 1 == 1 {
                table[choice] = table[choice] << 8 | sources[place] as u64;
            }
        }
        choice += 1;
    }
    table
}

#[inline(always)]
fn pick<S: Simd>(table: &Table, choice: u8, source: u8x16<S>) -> [u8; 8] {
    let picks = u64x2::from_slice(source.simd, &table[usize::from(choice)..][..2]);
    let picked = source.swizzle_dyn_within_blocks(picks.to_bytes());
    picked.bitcast::<u64x2<S>>()[0].to_le_bytes()
}

/// How many bits of `word` come before `bit`.
#[inline(always)]
fn count_before(word: u64, bit: usize) -> usize {
    (word & !(u64::MAX << bit)).count_ones() as usize
}

/// The room for a word's cells, after `count` of its block.
#[inline(always)]
pub(super) fn after(count: usize, room: &mut Room<u8>) -> &mut [u8; WORD_ROOM] {
    room[count % BLOCK..]
        .first_chunk_mut()
        .expect("a room has that much to spare")
}

/// Packs the residues at `lasts`, and a 0 for each missing cell if there may be any.
#[inline(always)]
pub(super) fn cells<S: Simd>(
    word: Word<S>,
    lasts: u64,
    missing: Option<u64>,
    out: &mut [u8; WORD_ROOM],
) -> usize {
    let Some(missing) = missing else {
        return last_digits(word, lasts, out);
    };
    let simd = word.residues.simd;
    let cells = mask8x64::from_bitmask(simd, missing).select(u8x64::splat(simd, 0), word.residues);
    any(cells, lasts | missing, out)
}

/// Packs any choice of bytes, and returns how many they are.
#[inline(always)]
fn any<S: Simd>(bytes: u8x64<S>, chosen: u64, out: &mut [u8; WORD_ROOM]) -> usize {
    let simd = bytes.simd;
    if S::u8s::LEN == WORD {
        let packed = bytes.compress(mask8x64::from_bitmask(simd, chosen));
        packed.store_slice(&mut out[..WORD]);
    } else {
        for (index, eight) in bytes
            .bitcast::<u64x8<S>>()
            .to_array()
            .into_iter()
            .enumerate()
        {
            let source = u64x2::load_array(simd, [eight, 0]).to_bytes();
            let picked = pick(&AMONG_EIGHT, (chosen >> (8 * index)) as u8, source);
            out[count_before(chosen, 8 * index)..][..8].copy_from_slice(&picked);
        }
    }
    chosen.count_ones() as usize
}

/// As [`any`], for the residues at `lasts`, each of which is a digit with no digit after it.
///
/// A pair of bytes then holds at most one of them, so half as many shuffles do. If the second byte
/// of a pair is no digit, it takes a copy of the first, and only second bytes are picked:
///
/// ```text
/// text       1 2 | , 7 | , 3 | 5 ,
/// residues   . a | . b | . . | c .
/// copied     . a | . b | . . | . c
/// ```
#[inline(always)]
pub(super) fn last_digits<S: Simd>(word: Word<S>, lasts: u64, out: &mut [u8; WORD_ROOM]) -> usize {
    if S::u8s::LEN == WORD {
        return any(word.residues, lasts, out);
    }
    let firsts_as_seconds = (word.residues.bitcast::<u16x32<S>>() << 8).bitcast();
    let copied = word.is_no_digit.select(firsts_as_seconds, word.residues);
    let choices = fold_pairs(lasts);
    for (index, sixteen) in copied.as_slice().as_chunks::<16>().0.iter().enumerate() {
        let source = u8x16::load_array_ref(copied.simd, sixteen);
        let picked = pick(&AMONG_SECONDS, (choices >> (16 * index)) as u8, source);
        out[count_before(lasts, 16 * index)..][..8].copy_from_slice(&picked);
    }
    lasts.count_ones() as usize
}

/// Says in the first byte of every sixteen bits which of their eight pairs have a bit set. It is
/// cheapest to leave the answers interleaved: pairs 0, 4, 1, 5, 2, 6, 3, 7.
///
/// ```text
/// bits     01 00 00 10 | 00 01 00 00
/// pairs    10 00 00 10 | 00 10 00 00
/// result   10 01 00 10
/// ```
#[inline(always)]
fn fold_pairs(bits: u64) -> u64 {
    let pairs = (bits | bits >> 1) & EVEN_BITS;
    pairs | pairs >> 7
}

/// Writes a byte for each bit of `cells`: 1 if it is `flagged`, and otherwise 0.
#[inline(always)]
pub(super) fn flags<S: Simd>(simd: S, flagged: Mask<S>, cells: Mask<S>, out: &mut Room<u8>) {
    let mut count = 0;
    for (flagged, cells) in flagged.words().into_iter().zip(cells.words()) {
        let is_flagged = mask8x64::from_bitmask(simd, flagged);
        let flags = is_flagged.select(u8x64::splat(simd, 1), u8x64::splat(simd, 0));
        count += any(flags, cells, after(count, out));
    }
}
