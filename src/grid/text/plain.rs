//! The commonest text: numbers that are each followed by one separator or a line end. They may have
//! spaces and a sign before them, and a fraction of zeros after them.
//!
//! Such text is checked, converted and packed in one pass, 64 bytes at a time. That is about twice as
//! fast as blocks are. Masks here are single words, and what runs over the end of one is carried on.
//!
//! ```text
//! text        12, -7.00,5⏎
//! digits      110001000010
//! fractions   000000111000
//! closers     001000000101     each must be a separator or a line end
//! padding     000110000000     each must be a space or a sign
//! ```

use fearless_simd::{prelude::*, u8x64};

use super::mask::{WORD, through_first};
use super::numbers::MOST_DIGITS;
use super::pack::{self, WORD_ROOM};
use super::residues::{self, Kernel, Length, with_digits};
use super::rows::{Cursor, RowRules};
use super::style::Style;
use crate::bits::Carry;
use crate::engine::{apart, prefetch};

/// The most bytes in one run. A bookmark can be left only between two.
pub(super) const RUN: usize = 32 * WORD;
/// The most cells that a run may write.
pub(super) const ROOM: usize = RUN / 2 + WORD_ROOM;

/// Bit 63 for each digit. Looking that up takes fewer steps than working it out.
static AS_LAST_BIT: [u64; 256] = {
    let mut table = [0; 256];
    let mut digit = b'0';
    while digit <= b'9' {
        table[digit as usize] = 1 << 63;
        digit += 1;
    }
    table
};

pub(super) struct Run<'a> {
    /// From the start of the run.
    pub text: &'a [u8],
    pub cells: &'a mut [u8; ROOM],
    /// The run stops at anything that this has not seen.
    pub style: &'a Style,
    pub rules: &'a RowRules<'a>,
    /// Whether each number must be its own residue.
    pub is_exact: bool,
    /// Fields of the first row that came before.
    pub field: usize,
}

impl Run<'_> {
    /// Where a point may group thousands, `1.000` is for the blocks to doubt.
    #[inline(always)]
    fn has_fractions(&self) -> bool {
        self.style.marks.has(b'.') && !self.rules.dialect.dot_groups()
    }

    /// Writes residues up to the first word that is not plain. The cursor counts from the start of the run.
    #[inline(always)]
    pub fn read<S: Simd>(self, simd: S) -> Option<Cursor> {
        if !self.is_exact || self.style.is_exact() {
            return self.read_residues(simd);
        }
        if self.style.longest > Length::Three || self.style.has_signs {
            return None;
        }
        let text = self.text;
        let end = self.read_residues(simd)?;
        let mut over_255 = 0;
        for at in (0..end.at).step_by(WORD) {
            over_255 |= residues::over_255(simd, text[at..].first_chunk()?);
        }
        (over_255 == 0).then_some(end)
    }

    #[inline(always)]
    fn read_residues<S: Simd>(self, simd: S) -> Option<Cursor> {
        let is_padded = self.style.has_spaces || self.has_fractions();
        with_digits!(self.style.longest, DIGITS => match (self.style.has_signs, is_padded) {
            (false, false) => apart(simd, #[inline(always)] || self.read_as::<S, DIGITS, false, false>(simd)),
            (false, true) => apart(simd, #[inline(always)] || self.read_as::<S, DIGITS, false, true>(simd)),
            (true, false) => apart(simd, #[inline(always)] || self.read_as::<S, DIGITS, true, false>(simd)),
            (true, true) => apart(simd, #[inline(always)] || self.read_as::<S, DIGITS, true, true>(simd)),
        })
    }

    #[inline(always)]
    fn read_as<S: Simd, const DIGITS: usize, const SIGNED: bool, const PADDED: bool>(
        self,
        simd: S,
    ) -> Option<Cursor> {
        let has_fractions = PADDED && self.has_fractions();
        let Self {
            text,
            cells,
            rules,
            field,
            ..
        } = self;
        let separator = rules.dialect.usual_separator();
        // The byte after each word is looked at too.
        let end = text.len().saturating_sub(WORD).min(RUN);
        let text = text.get(..end + WORD)?;
        // Numbers with as many digits as the greatest integer need a check of their range.
        let most_digits = if DIGITS == 8 {
            MOST_DIGITS - 1
        } else {
            DIGITS as u32
        };
        let mut kernel = Kernel::<S, DIGITS>::new(simd);
        let mut carries = Carries::default();
        // Those of the last word that was taken.
        let mut last_closers = 0u64;
        let mut last_lasts = 0;
        let mut at = 0;
        let mut count = 0;
        // The number that the present row's first field would have among the run's cells.
        let mut row_start = field.wrapping_neg();

        while at < end {
            let view = &text[at..at + WORD + 1];
            prefetch(simd, view, 0);
            let bytes = u8x64::from_slice(simd, &view[..WORD]);
            let mut word = kernel.advance(bytes);
            let mut digits = !word.is_no_digit.to_bitmask();
            let mut fractions = 0;
            let mut faults = 0;
            if has_fractions {
                let points = find(bytes, b'.');
                fractions = carries.fractions(points, find(bytes, b'0'));
                digits &= !fractions;
                faults |= carries.misplaced(points, digits, fractions);
            }
            if carries.has_overlong(digits, most_digits) {
                break;
            }
            let numbers = digits | fractions;
            let closers = carries.after_numbers.shift(numbers) & !numbers;
            let lasts = digits & !(digits >> 1 | AS_LAST_BIT[usize::from(view[WORD])]);

            let mut strangers = !(numbers | closers);
            if PADDED {
                strangers &= !find(bytes, b' ');
            }
            if SIGNED {
                let signs = find(bytes, b'-') & strangers;
                strangers &= !signs;
                faults |= carries.after_signs.shift(signs) & !digits;
                word.negate(carries.negatives(signs, digits));
            }
            let row_ends = closers & !find(bytes, separator);
            if faults | strangers | row_ends != 0 {
                if faults != 0 || !are_line_ends(bytes, row_ends, strangers) {
                    break;
                }
                let Some(next) = end_rows(rules, row_ends, lasts, count, row_start) else {
                    break;
                };
                row_start = next;
            }
            let out = cells[count % (RUN / 2)..]
                .first_chunk_mut()
                .expect("the room covers a run");
            count += pack::last_digits(word, lasts, out);
            at += WORD;
            last_closers = closers;
            last_lasts = lasts;
        }

        // A field that is not closed yet is left to be read again.
        let open_bytes = (last_closers != 0).then(|| last_closers.leading_zeros() as usize)?;
        let count = count - usize::from(last_lasts > last_closers);
        let field = count.wrapping_sub(row_start);
        (field <= rules.limit).then_some(Cursor {
            at: at - open_bytes,
            field,
            count,
        })
    }
}

/// What one word passes on to the next.
#[derive(Default)]
struct Carries {
    after_numbers: Carry,
    after_digits: Carry,
    after_fractions: Carry,
    after_signs: Carry,
    is_in_fraction: bool,
    is_in_negative: bool,
    /// How many digits the word ended with.
    digits: u32,
}

impl Carries {
    /// Each point and the zeros after it. One addition finds them, as its carry clears them.
    ///
    /// ```text
    /// text        10.00,5.,
    /// run         011110010     points and zeros
    /// + points    010001001
    /// fractions   001110010
    /// ```
    #[inline(always)]
    fn fractions(&mut self, points: u64, zeros: u64) -> u64 {
        let run = points | zeros;
        let sum;
        (sum, self.is_in_fraction) = run.carrying_add(points, self.is_in_fraction);
        run & !sum
    }

    /// Points that follow no digit, and digits other than 0 in a fraction.
    #[inline(always)]
    fn misplaced(&mut self, points: u64, digits: u64, fractions: u64) -> u64 {
        points & !self.after_digits.shift(digits) | digits & self.after_fractions.shift(fractions)
    }

    /// Each negative number, with its sign and the byte after it. The carry from a sign flips just those.
    #[inline(always)]
    fn negatives(&mut self, signs: u64, digits: u64) -> u64 {
        let run = signs | digits;
        let sum;
        (sum, self.is_in_negative) = run.carrying_add(signs, self.is_in_negative);
        run ^ sum
    }

    /// Whether a number has more than `most` digits.
    ///
    /// ```text
    /// digits      1111101110
    /// runs of 2   0111100110     each step doubles the length, up to one more than `most`
    /// runs of 4   0001100000
    /// ```
    #[inline(always)]
    fn has_overlong(&mut self, digits: u64, most: u32) -> bool {
        let mut runs = digits;
        let mut length = 1;
        while length <= most {
            let step = length.min(most + 1 - length);
            runs &= runs << step;
            length += step;
        }
        let across_words = self.digits + digits.trailing_ones();
        self.digits = digits.leading_ones();
        across_words > most || runs != 0
    }
}

#[inline(always)]
fn find<S: Simd>(bytes: u8x64<S>, byte: u8) -> u64 {
    bytes.simd_eq(byte).to_bitmask()
}

/// Whether each of `row_ends` is an LF or a CR, and each of `strangers` is the LF after such a CR.
#[inline(always)]
fn are_line_ends<S: Simd>(bytes: u8x64<S>, row_ends: u64, strangers: u64) -> bool {
    let line_feeds = find(bytes, b'\n');
    let other_ends = row_ends & !line_feeds;
    if other_ends == 0 && strangers == 0 {
        return true;
    }
    let returns = find(bytes, b'\r') & row_ends;
    let are_all_returns = other_ends & !returns == 0;
    let completing_crlf = line_feeds & returns << 1;
    are_all_returns && strangers & !completing_crlf == 0
}

/// Checks the length of each row that ends in a word after `count` cells. Returns where the next starts.
///
/// ```text
/// text       7,5⏎3,8,1⏎4,     rows have 3 fields, and the first had 1 before this word
/// lasts      101010101010
/// row ends   000100000100     2 cells are due before the first, and 5 before the second
/// ```
#[inline(always)]
fn end_rows(
    rules: &RowRules<'_>,
    mut row_ends: u64,
    lasts: u64,
    count: usize,
    row_start: usize,
) -> Option<usize> {
    let fields_before = count.wrapping_sub(row_start);
    if !rules.has_bare_lines() {
        return None;
    }
    if rules.may_wrap_after(fields_before) {
        let through_last_end = u64::MAX >> row_ends.leading_zeros();
        return Some(count + (lasts & through_last_end).count_ones() as usize);
    }
    let mut due = rules.fields.wrapping_sub(fields_before);
    while row_ends != 0 {
        if (lasts & through_first(row_ends)).count_ones() as usize != due {
            return None;
        }
        due += rules.fields;
        row_ends &= row_ends - 1;
    }
    Some(count + due - rules.fields)
}
