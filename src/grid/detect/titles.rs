//! Tells the lines above the data from its first row.
//!
//! A line is skipped only if it could not be a row. One that could is left to the decoder, which
//! reads it or names its fault. Above rows of three cells:
//!
//! | Line | | Why |
//! |---|---|---|
//! | `a,b,c` | title | It has several words, and a file has one marker |
//! | `Run 7` | title | It has another length, and is not mostly numbers |
//! | `Year,2026,` | title | A spreadsheet pads a title like this |
//! | `x,x,x` or `x,4,x` | row | `x` may mark a missing cell |
//! | `4;9;2` | row | It is cells, though with another separator |
//! | `4,9` or `4,9,x,2` | row | It is mostly numbers, so it may be mistyped |

use super::record::Record;
use super::token::{Token, are_alike, count};
use crate::grid::missing::NoData;
use crate::grid::text::is_rule;

/// A shorter word before numbers is more likely a slip or a marker than a title.
const SHORTEST_TITLE: usize = 3;

/// What the rows of a table look like.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Fields in a row, after the skipped ones.
    pub length: usize,
    /// How many of those are labels.
    pub labels: usize,
}

impl Form {
    fn width(self) -> usize {
        self.length.saturating_sub(self.labels)
    }

    pub fn is_length_of(self, record: &Record<'_>) -> bool {
        record.length.is_none_or(|length| length == self.length)
    }

    /// `above` is the line before the record.
    pub fn could_be_row(self, record: &Record<'_>, above: Option<&Record<'_>>) -> bool {
        if !record.is_rule
            && !self.is_length_of(record)
            && has_other_separator(record, self.width())
        {
            true
        } else if record.is_void || self.is_decoration(record, above) {
            false
        } else if self.is_length_of(record) {
            self.could_be_cells(record)
        } else {
            self.could_be_mistyped(record)
        }
    }

    /// Whether the record is a label with nothing after it: a padded title, or a row of missing cells.
    pub fn is_only_a_label(self, record: &Record<'_>) -> bool {
        let has_label = self.labels > 0 || record.has_skipped_word;
        let has_cells = record.line.is_cut || count(record.from(self.labels), Token::is_filled) > 0;
        has_label && !has_cells && !record.is_void && self.is_length_of(record)
    }

    /// `-----` is a rule. `--- --- ---` may be a row of markers, unless it underlines a header.
    fn is_decoration(self, record: &Record<'_>, above: Option<&Record<'_>>) -> bool {
        let text = record.line.text.trim_ascii();
        let is_one_sign = text.len() > 2 && text.iter().all(|&byte| byte == text[0]);
        let is_signs = count(&record.tokens, Token::is_value) == 0 && record.lead() == 0;
        let may_be_markers = self.length > 1
            && self.is_length_of(record)
            && above.is_none_or(|above| above.lead() == 0);
        is_signs && (is_rule(text) || is_one_sign) && !may_be_markers
    }

    /// For a record that is as long as a row.
    fn could_be_cells(self, record: &Record<'_>) -> bool {
        let cells = record.from(self.labels);
        let Some(first_word) = cells.iter().position(|token| token.is_word()) else {
            return !self.is_only_a_label(record);
        };
        if is_mostly_values(cells, cells.len()) {
            return true;
        }
        let texts = cells
            .iter()
            .copied()
            .filter(|&token| token.is_word() || token == Token::Marker);
        if texts.clone().count() > 1 {
            return are_alike(texts);
        }
        let word = record.text(self.labels + first_word);
        if count(cells, Token::is_value) == 0 {
            return is_number_with_a_slip(word);
        }
        let comes_first = count(&cells[..first_word], Token::is_filled) == 0;
        let is_padded_title = comes_first && record.ends_empty && word.len() >= SHORTEST_TITLE;
        !is_padded_title
    }

    /// For a record of another length.
    fn could_be_mistyped(self, record: &Record<'_>) -> bool {
        let tokens = &record.tokens;
        if record.lead() == 0 && !record.has_skipped_word {
            return record.has_cells();
        }
        // The label may have a separator in it.
        let cells_after_words = record
            .length
            .map(|length| length.saturating_sub(record.lead()));
        let has_longer_label = self.labels > 0
            && record.lead() > self.labels
            && cells_after_words == Some(self.width())
            && self.width() > 1
            && record.has_cells();
        let width = if record.line.is_cut {
            tokens.len()
        } else {
            self.width()
        };
        has_longer_label || is_mostly_values(tokens, width)
    }
}

/// Whether the line is cells and nothing else, as `| 4 | 9 | 2 |` is above rows with commas.
fn has_other_separator(record: &Record<'_>, width: usize) -> bool {
    let fields = record
        .line
        .text
        .split(|byte| b",;|\t ".contains(byte))
        .filter(|field| !field.is_empty());
    let mut tokens: Vec<_> = fields
        .map(|field| Token::of(field, &NoData::default()))
        .collect();
    if record.line.is_cut {
        tokens.pop();
    }
    tokens.len() > 1
        && tokens.iter().all(|token| token.is_value())
        && is_mostly_values(&tokens, width)
}

/// Whether most of the filled tokens are values, and they make at least half a row of `width`.
fn is_mostly_values(tokens: &[Token], width: usize) -> bool {
    let values = count(tokens, Token::is_value);
    2 * values > count(tokens, Token::is_filled) && 2 * values >= width
}

/// `4x`, but not `2026-03-01`.
fn is_number_with_a_slip(word: &[u8]) -> bool {
    let others = word.iter().filter(|byte| !byte.is_ascii_digit()).count();
    word.first().is_some_and(u8::is_ascii_digit) && others == 1
}
