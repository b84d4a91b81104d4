//! A sampled line as one separator splits it.

use std::io::{Cursor, SeekFrom};

use csv::ByteRecord;

use super::sample::Line;
use super::token::Token;
use crate::grid::options::Separator;
use crate::grid::spelling::unquote;
use crate::grid::text::Dialect;

pub(super) struct Record<'s> {
    pub line: &'s Line,
    /// The examined fields, after the skipped ones.
    pub tokens: Vec<Token>,
    /// How many fields follow the skipped ones in the whole line. `None` if its end is not known.
    pub length: Option<usize>,
    /// Whether the decoder will not take it as a row with cells: a rule, or bare separators.
    pub is_void: bool,
    pub is_rule: bool,
    /// Whether the whole line ends with a separator.
    pub ends_empty: bool,
    pub has_skipped_word: bool,
    texts: ByteRecord,
    /// The index in `texts` of the first token.
    first_text: usize,
}

/// Splits lines by one dialect, whose labels are the fields to skip.
pub(super) struct Splitter<'d> {
    dialect: &'d Dialect,
    /// Takes as long to build as a small file takes to scan, so it waits for the first quote.
    reader: Option<csv::Reader<Cursor<Vec<u8>>>>,
}

impl<'d> Splitter<'d> {
    pub fn new(dialect: &'d Dialect) -> Self {
        Self {
            dialect,
            reader: None,
        }
    }

    /// `input` reaches the end of the line, if that is known.
    pub fn split<'s>(&mut self, line: &'s Line, input: &[u8]) -> Record<'s> {
        let dialect = self.dialect;
        let mut texts = self.fields(&line.text);
        if line.is_cut && texts.len() > 1 {
            // The last may be only part of a field.
            texts.truncate(texts.len() - 1);
        }
        let first_text = dialect.labels.min(texts.len());
        let token = |text| Token::of(text, &dialect.nodata);
        let whole = line.whole(input);
        let fields = match line.end {
            Some(_) if line.is_cut => Some(dialect.count_fields(whole)),
            None if line.is_cut => None,
            _ => Some(texts.len()),
        };
        let is_rule = !dialect.starts_row(whole);
        let mut record = Record {
            line,
            tokens: texts.iter().skip(first_text).map(token).collect(),
            length: fields.map(|fields| fields.saturating_sub(dialect.labels)),
            is_rule,
            is_void: is_rule || (fields.is_some() && dialect.is_bare(whole)),
            ends_empty: fields.is_some() && dialect.ends_with_separator(whole),
            has_skipped_word: texts.iter().take(first_text).map(token).any(Token::is_word),
            texts,
            first_text,
        };
        if dialect.has_wordy_label {
            record.join_leading_words();
        }
        record
    }

    /// Each line is read on its own, so that a quote that is not closed cannot swallow the next.
    fn fields(&mut self, line: &[u8]) -> ByteRecord {
        let text = self.unpadded(line);
        let delimiter = self.dialect.separator.byte().unwrap_or(b' ');
        let mut fields = ByteRecord::with_capacity(text.len(), text.len() / 2);
        if !text.is_empty() && !text.contains(&b'"') {
            fields.extend(text.split(|&byte| byte == delimiter));
            return fields;
        }
        let reader = self.reader.get_or_insert_with(|| {
            csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(Cursor::default())
        });
        *reader.get_mut().get_mut() = text;
        let rewound = reader.seek_raw(SeekFrom::Start(0), csv::Position::new());
        let read = rewound.and_then(|()| reader.read_byte_record(&mut fields));
        read.expect("a flexible reader of memory cannot fail");
        fields
    }

    /// The line without the blanks before each field, which would hide a quote from the `csv` crate.
    fn unpadded(&self, line: &[u8]) -> Vec<u8> {
        let has_runs = self.dialect.separator == Separator::Blanks;
        let delimiter = self.dialect.separator.byte().unwrap_or(b' ');
        let mut text = Vec::with_capacity(line.len());
        for &byte in if has_runs {
            line.trim_ascii_end()
        } else {
            line
        } {
            if !self.dialect.is_blank(byte) {
                text.push(byte);
            } else if text.last().is_some_and(|&last| last != delimiter) {
                text.push(b' ');
            }
        }
        text
    }
}

impl Record<'_> {
    /// The text of a token.
    pub fn text(&self, index: usize) -> &[u8] {
        unquote(self.texts.get(self.first_text + index).unwrap_or_default())
    }

    /// The first field with text, skipped or not.
    pub fn first_name(&self) -> &[u8] {
        self.texts
            .iter()
            .map(unquote)
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    }

    /// The tokens from `index` on.
    pub fn from(&self, index: usize) -> &[Token] {
        self.tokens.get(index..).unwrap_or_default()
    }

    /// The tokens without the empty one after a last separator.
    pub fn trimmed(&self) -> &[Token] {
        match &self.tokens[..] {
            [filled @ .., Token::Empty] if self.ends_empty && !self.line.is_cut => filled,
            tokens => tokens,
        }
    }

    /// How many fields there are up to the last word.
    pub fn lead(&self) -> usize {
        let last_word = self.tokens.iter().rposition(|token| token.is_word());
        last_word.map_or(0, |last| last + 1)
    }

    /// Whether something that may be a cell follows the last word.
    pub fn has_cells(&self) -> bool {
        let after_words = self.from(self.lead());
        let may_have_more = self.line.is_cut && (self.tokens.is_empty() || !after_words.is_empty());
        !self.is_void && (may_have_more || after_words.iter().any(|token| token.is_filled()))
    }

    /// Makes one token of the words before the cells: `New York 4 9 2` then has four.
    fn join_leading_words(&mut self) {
        let words = self
            .tokens
            .iter()
            .take_while(|token| token.is_word())
            .count();
        if words > 1 && words == self.lead() && self.has_cells() {
            let texts: Vec<_> = (0..words).map(|index| self.text(index)).collect();
            let label = Token::word(texts);
            self.tokens.splice(..words, [label]);
            self.first_text += words - 1;
            self.length = self.length.map(|length| length.saturating_sub(words - 1));
        }
    }
}
