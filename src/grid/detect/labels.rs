//! Finds the leading columns of text.

use super::record::Record;
use super::runs::Run;
use super::token::{Token, are_alike, count};

/// A column of labels has over this many words for each number.
const WORDS_PER_NUMBER: usize = 3;

#[derive(Default)]
pub(super) struct TextLabels {
    /// How many leading columns are labels.
    pub count: usize,
    /// Those that are one repeated word, which would be a marker if the column later held a number.
    pub doubtful: Vec<usize>,
}

/// `rows` have one length, and end in cells. Columns before the text may be empty, or count up.
pub(super) fn find_text_labels(rows: &[&Record<'_>]) -> TextLabels {
    let rows = match rows {
        [top, below @ ..] if Run::of(top.trimmed().iter().copied()).is_some() => below,
        _ => rows,
    };
    let mut labels = TextLabels::default();
    for index in 0..rows.iter().map(|row| row.lead()).max().unwrap_or(0) {
        let column: Vec<_> = rows
            .iter()
            .filter_map(|row| row.tokens.get(index))
            .copied()
            .collect();
        let words = count(&column, Token::is_word);
        let numbers = count(&column, Token::is_number);
        let is_one_word = are_alike(column.iter().copied().filter(|token| token.is_word()));
        let is_elsewhere = |word: &Token| rows.iter().any(|row| row.from(index + 1).contains(word));
        let could_be_cells = is_one_word
            && (count(&column, Token::is_filled) > words
                || column
                    .iter()
                    .find(|token| token.is_word())
                    .is_some_and(is_elsewhere));
        if words > WORDS_PER_NUMBER * numbers && !could_be_cells {
            labels.count = index + 1;
            labels.doubtful.extend(is_one_word.then_some(index));
        } else if !holds_no_data(&column) {
            break;
        }
    }
    labels
}

/// Whether a column is empty, or is an index, perhaps under a name.
fn holds_no_data(column: &[Token]) -> bool {
    let below_name = column
        .iter()
        .copied()
        .skip_while(|token| !token.is_number());
    count(column, Token::is_filled) == 0 || Run::of(below_name).is_some_and(|run| run.length > 1)
}

/// Whether two labels are made by one pattern, as `Row 1` and `Row 12` are, or `a` and `b`.
pub(super) fn have_one_pattern(first: &[u8], second: &[u8]) -> bool {
    let pattern = |label: &[u8]| -> Vec<u8> {
        label
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_digit())
            .collect()
    };
    pattern(first) == pattern(second) || (first.len() == 1 && second.len() == 1)
}
