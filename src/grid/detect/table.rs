//! The sample as one separator would read it: where its rows start, and what they look like.

use std::collections::BTreeMap;

use super::labels::find_text_labels;
use super::record::{Record, Splitter};
use super::runs::Run;
use super::sample::{Line, MOST_ROWS};
use super::titles::Form;
use super::token::{Token, are_alike, count, has_separator};
use crate::grid::options::Separator;
use crate::grid::text::Dialect;

pub(in crate::grid) struct Table<'s> {
    /// Its labels are the skipped fields, and `form` counts the rest.
    dialect: Dialect,
    pub(super) records: Vec<Record<'s>>,
    pub(super) form: Form,
    /// The labels that are one repeated word.
    pub(super) doubtful_labels: Vec<usize>,
    /// The index of the first row.
    pub(super) first: usize,
    /// A header that would pass for a row if it came again.
    pub(super) numeric_header: Option<&'s Line>,
    /// A line above the rows that gives their shape.
    pub shape_line: Option<&'s Line>,
}

impl<'s> Table<'s> {
    /// `input` reaches the last known end of the `lines`, of which there is at least one.
    pub(super) fn new(lines: &'s [Line], input: &[u8], dialect: Dialect) -> Self {
        let mut splitter = Splitter::new(&dialect);
        let mut records: Vec<_> = lines
            .iter()
            .map(|line| splitter.split(line, input))
            .collect();
        find_marker_word(&mut records);
        let length = usual_length(&records);
        let mut table = Self {
            dialect,
            records,
            form: Form { length, labels: 0 },
            doubtful_labels: Vec::new(),
            first: 0,
            numeric_header: None,
            shape_line: None,
        };
        // The labels and the first row depend on each other. The second round no longer sees the titles.
        for _ in 0..2 {
            table.find_labels();
            table.find_first_row();
        }
        table
    }

    fn find_labels(&mut self) {
        // The first round has yet to find the first row, and takes the lines that end in cells.
        let is_usual = |row: &&Record<'_>| {
            row.length == Some(self.form.length)
                && (row.has_cells()
                    || row.tokens.iter().any(|token| token.is_value()) && self.form.labels > 0)
        };
        let labels = find_text_labels(&self.rows().filter(is_usual).collect::<Vec<_>>());
        self.form.labels = labels.count;
        self.doubtful_labels = labels.doubtful;
    }

    fn find_first_row(&mut self) {
        let records = &self.records;
        let could_be_row = |&index: &usize| {
            let above = index.checked_sub(1).map(|above| &records[above]);
            self.form.could_be_row(&records[index], above)
        };
        let mut rows = (0..records.len()).filter(could_be_row);
        // With no row at all, the decoder names the first thing below a header that is not a cell.
        let last_resort = || {
            (0..records.len())
                .filter(|&index| !records[index].is_void)
                .take(2)
                .last()
        };
        let top = rows.next().or_else(last_resort).unwrap_or(records.len());
        self.first = top;
        self.shape_line = None;
        if let Some(next) = rows.next()
            && records[top].line.as_shape().is_some()
            && !self.has_row_length(&records[top])
        {
            self.first = next;
            self.shape_line = Some(records[top].line);
        }
    }

    /// The lines from the first row on, without rules and bare separators. They end where a header
    /// comes again, which the decoder reports.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Record<'s>> + Clone {
        let is_header = |record: &Record<'_>| {
            self.numeric_header
                .is_some_and(|header| header.text == record.line.text)
        };
        let rows = self.records[self.first..]
            .iter()
            .filter(|record| !record.is_void);
        rows.take_while(move |record| !is_header(record))
    }

    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = Token> + Clone {
        self.rows()
            .map(move |row| row.tokens.get(index).copied().unwrap_or(Token::Empty))
    }

    /// Whether the reading accounts for every field: the rows have one length, and hold only cells.
    pub(super) fn fits(&self) -> bool {
        let mut rows = self.rows().peekable();
        // A numbered header may lack its corner, or have a name there.
        rows.next_if(|top| Run::of(top.from(1).iter().copied()).is_some_and(|run| run.length > 1));
        self.has_cells() && rows.all(|row| self.has_only_cells(row) && self.has_row_length(row))
    }

    /// Whether a row holds only cells after its labels, if one word among them is a marker.
    pub(super) fn has_only_cells(&self, row: &Record<'_>) -> bool {
        let cells = row.from(self.form.labels);
        let words = cells
            .iter()
            .enumerate()
            .filter(|(_, token)| token.is_word());
        let is_one_word = |(index, _)| !has_separator(row.text(self.form.labels + index));
        !cells.contains(&Token::Joined)
            && are_alike(words.clone().map(|(_, &word)| word))
            && words.take(1).all(is_one_word)
    }

    /// A row may differ from the others by a separator at its end.
    pub(super) fn has_row_length(&self, row: &Record<'_>) -> bool {
        let usual = self.form.length;
        row.length.is_none_or(|length| {
            length == usual
                || (length == usual + 1 && row.ends_empty)
                || (length + 1 == usual && self.rows_end_empty())
        })
    }

    /// Whether the rows of the usual length all end with a separator.
    pub(super) fn rows_end_empty(&self) -> bool {
        let mut rows = self
            .rows()
            .filter(|row| row.length == Some(self.form.length));
        rows.all(|row| row.ends_empty)
    }

    /// Whether any line has something that may be a cell.
    pub fn has_cells(&self) -> bool {
        self.rows().any(Record::has_cells)
    }

    pub fn first_row(&self) -> Option<&'s Line> {
        self.records.get(self.first).map(|record| record.line)
    }

    /// How many of the sampled lines lie above the first row.
    pub fn lines_above(&self) -> usize {
        self.first
    }

    /// The fields of the first row, if it is a long one without labels. Counting those again is slow.
    pub fn counted_fields(&self) -> Option<usize> {
        let row = self.records.get(self.first)?;
        row.length
            .filter(|_| row.line.is_cut && self.dialect.labels + self.form.labels == 0)
    }

    /// The nearest line above the first row that is not a rule or bare separators.
    pub(super) fn above(&self) -> Option<&Record<'s>> {
        let has_names = |record: &&Record<'_>| {
            !record.is_void
                && record
                    .tokens
                    .iter()
                    .any(|token| token.is_word() || token.is_value())
        };
        let above = self.records[..self.first].iter().rfind(has_names)?;
        let is_shape = self
            .shape_line
            .is_some_and(|line| line.start == above.line.start);
        (!is_shape).then_some(above)
    }

    /// Whether the line above the first row gives a name to the last of its fields.
    pub fn names_last_field(&self) -> bool {
        let length = self.records.get(self.first).and_then(|row| row.length);
        self.above()
            .is_some_and(|above| above.length == length && !above.ends_empty)
    }

    /// The dialect that reads the table, apart from a trailing separator.
    pub fn dialect(&self) -> Dialect {
        let mut dialect = self.dialect.clone();
        let skipped = dialect.labels;
        dialect.labels += self.form.labels;
        dialect
            .doubtful_labels
            .extend(self.doubtful_labels.iter().map(|label| skipped + label));
        dialect
    }

    pub fn numeric_header(&self) -> Option<&'s Line> {
        self.numeric_header
    }

    pub(super) fn separator(&self) -> Separator {
        self.dialect.separator
    }

    /// The fields of a row, the skipped ones included.
    pub(super) fn fields(&self) -> usize {
        self.dialect.labels + self.form.length
    }
}

/// Takes for a marker a word that ends several lines of numbers, as `x` does in `4,9,x`. It can be no
/// label there, and would hide the cells before it.
fn find_marker_word(records: &mut [Record<'_>]) {
    let last_word = |record: &Record<'_>| {
        let tokens = record.trimmed();
        let last = *tokens.last().filter(|last| last.is_word())?;
        let others = tokens
            .iter()
            .filter(|&&token| token.is_word() && token != last);
        let is_all_one_word = tokens.len() > 1 && are_alike(tokens.iter().copied());
        let has_numbers =
            is_all_one_word || count(tokens, Token::is_value) > others.count().saturating_sub(1);
        (has_numbers && !has_separator(record.text(tokens.len() - 1))).then_some(last)
    };
    let last_words: Vec<_> = records
        .iter()
        .rev()
        .take(MOST_ROWS)
        .filter_map(last_word)
        .collect();
    let is_repeated = |&&word: &&Token| count(&last_words, |other| other == word) > 1;
    let Some(&marker) = last_words.iter().find(is_repeated) else {
        return;
    };
    for token in records.iter_mut().flat_map(|record| &mut record.tokens) {
        if *token == marker {
            *token = Token::Marker;
        }
    }
}

/// The length of the lines that hold the most cells between them.
fn usual_length(records: &[Record<'_>]) -> usize {
    let with_cells = || records.iter().filter(|record| record.has_cells());
    // Many settings such as `gain,5` may come before a few rows.
    let has_rows = with_cells()
        .filter(|record| record.line.is_row_like)
        .count()
        > 2;
    let mut cells_by_length = BTreeMap::new();
    for (place, record) in with_cells().enumerate() {
        if let Some(length) = record
            .length
            .filter(|_| record.line.is_row_like || !has_rows)
        {
            let (cells, last_place) = cells_by_length.entry(length).or_insert((0, 0));
            *cells += length.saturating_sub(count(&record.tokens, |token| !token.is_value()));
            // The later wins a tie, since rows follow titles.
            *last_place = place;
        }
    }
    let usual = cells_by_length
        .into_iter()
        .max_by_key(|&(_, weight)| weight);
    let last = || records.last().map_or(0, |last| last.tokens.len());
    usual.map_or_else(last, |(length, _)| length).max(1)
}
