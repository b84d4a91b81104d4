//! Tells row labels and numbered headers from cells, and asks where it cannot.

use super::record::{Record, Token, counts_up, most_common};
use super::sample::Lines;
use crate::grid::text::{Dialect, Separator, unquote};
use crate::grid::{GridError, Labels, ReadOptions};

/// A shorter run counts up by chance too often to ask about.
pub(crate) const LEAST_RUN: usize = 4;

/// How many leading columns hold text in most rows, or number the rows before such a column.
pub(super) fn count_text_columns(records: &[Record<'_>], separator: Separator) -> usize {
    let rows = || {
        records
            .iter()
            .filter(|record| record.count(record.lead(), Token::is_number) > 0)
    };
    let count = most_common(rows().map(Record::lead)).unwrap_or(0);
    let is_title = |record: &&Record<'_>| record.lead() != count && !record.tokens[0].is_number();
    let rows: Vec<_> = rows().skip_while(is_title).collect();
    let dialect = Dialect::lines(separator);
    let is_label = |column: usize| {
        let tokens = || {
            rows.iter()
                .filter_map(|record| record.tokens.get(column).copied())
        };
        // Cells that another separator would have split are a fault, not a label.
        let holds_cells = |record: &&Record<'_>| {
            let field = dialect
                .fields(&record.line.prefix)
                .nth(column)
                .unwrap_or_default();
            record.tokens.get(column) == Some(&Token::Garbled)
                && field.iter().any(|byte| b",;|".contains(byte))
                && !field.starts_with(b"[")
        };
        let is_text = tokens().filter(|token| token.is_text()).count()
            > 3 * tokens().filter(|token| token.is_number()).count();
        // In a lone line, text after a number is a slip.
        (is_text && !rows.iter().any(holds_cells))
            || (rows.len() > 1 && (counts_up(tokens()) || !tokens().any(Token::is_filled)))
    };
    if (0..count).all(is_label) { count } else { 0 }
}

/// Adds numbered columns to the dialect's labels, and returns the first row after any numbered header.
pub(super) fn resolve(
    lines: &mut Lines<'_, '_>,
    records: &[Record<'_>],
    mut first: usize,
    text_columns: usize,
    dialect: &mut Dialect,
    options: &ReadOptions,
) -> Result<usize, GridError> {
    // The rows end where a header with an empty corner comes again, which the decoder then reports.
    let has_corner = |record: &&Record<'_>| {
        record
            .tokens
            .first()
            .is_some_and(|token| !token.is_number())
    };
    let is_repeat = |record: &Record<'_>| {
        records[first.saturating_sub(1)..=first]
            .iter()
            .filter(has_corner)
            .any(|top| top.line.prefix == record.line.prefix)
    };
    let end = records[first + 1..]
        .iter()
        .skip(1)
        .position(is_repeat)
        .map_or(records.len(), |place| first + 2 + place);
    let mut table = Table {
        lines,
        records: &records[..end],
        dialect: dialect.clone(),
        text_columns,
        options,
    };

    let mut header = table.text_header(first)?;
    if header.is_none_or(|header| header.tokens.len() < records[first].tokens.len())
        && table.is_numbered_header(first)?
    {
        (header, first) = (Some(&records[first]), first + 1);
    }
    let mut labels = header.map_or(Ok(text_columns), |header| table.labels_under(header, first))?;
    if let Some(header) = header.filter(|header| labels > 0 && has_corner(header)) {
        dialect.header = Some(table.lines.whole(header.line)?.to_vec());
    }
    if labels == 0 && dialect.separator == Separator::Byte(b'|') {
        // The bar that starts each row of a Markdown table.
        labels = usize::from(!table.column(first, 0).any(Token::is_filled));
    } else if labels == 0
        && table.may_ask()
        && records[first].tokens.len() > 1
        && table.is_long_run(first)
        && !counts_up(table.column(first, 1))
    {
        labels = usize::from(table.ask(first, "the first column counts up by one from here")?);
    }
    dialect.labels = options.skip_columns + labels;
    Ok(first)
}

struct Table<'t, 's, 'a> {
    lines: &'t mut Lines<'s, 'a>,
    records: &'t [Record<'t>],
    dialect: Dialect,
    text_columns: usize,
    options: &'t ReadOptions,
}

impl<'t> Table<'t, '_, '_> {
    /// The line above the first row, if it names every column, or all but the first.
    fn text_header(&mut self, first: usize) -> Result<Option<&'t Record<'t>>, GridError> {
        let (Some(above), row) = (self.records[..first].last(), &self.records[first]) else {
            return Ok(None);
        };
        let inner = above
            .tokens
            .iter()
            .skip(self.text_columns.max(1))
            .rev()
            .skip(1);
        let is_named = self.unnamed(above) > 0 || inner.copied().all(Token::is_filled);
        let has_names = above.count(0, Token::is_filled) > usize::from(row.tokens.len() > 2);
        Ok((is_named
            && has_names
            && matches!(
                self.fields(row)?.checked_sub(self.fields(above)?),
                Some(0 | 1)
            ))
        .then_some(above))
    }

    /// Whether what looks like the first row is a header of numbers.
    fn is_numbered_header(&mut self, first: usize) -> Result<bool, GridError> {
        let [top, next, ..] = &self.records[first..] else {
            return Ok(false);
        };
        let unnamed = self.unnamed(top);
        if self.text_columns > 0 || counts_up(self.column(first + 1, 0)) {
            let has_corner =
                unnamed > 0 && (self.text_columns > 0 || self.row_counts_up(top, unnamed, 1)?);
            if has_corner
                || (self.row_counts_up(top, 0, 2)? && self.fields(top)? + 1 == self.fields(next)?)
            {
                return Ok(true);
            } else if self.may_ask() && unnamed > 0 && self.is_long_run(first + 1) {
                return self.ask(
                    first,
                    "this row has an empty corner above a column that counts up by one",
                );
            }
        }
        // A corner of text, or an empty one, is not part of the run.
        let from = self.text_columns.max(unnamed).max(top.lead().min(1));
        Ok(self.may_ask()
            && self.row_counts_up(top, from, LEAST_RUN)?
            && !self.row_counts_up(next, from, 1)?
            && self.ask(first, "this row counts up by one")?)
    }

    /// How many columns are labels, by what the header says of them.
    fn labels_under(&mut self, header: &Record<'_>, first: usize) -> Result<usize, GridError> {
        let (row, mut labels) = (&self.records[first], self.text_columns);
        if self.fields(header)? < self.fields(row)? {
            let from_start = matches!(row.tokens[..], [Token::Integer(0 | 1), ..])
                || header.line.prefix.starts_with(b"\"");
            return Ok(labels.max(usize::from(
                from_start && self.names_columns(header) && counts_up(self.column(first, 0)),
            )));
        }
        // Numbers without a name that do not count up may be a filtered or shuffled index.
        while labels < self.unnamed(header)
            && (counts_up(self.column(first, labels))
                || !self.column(first, labels).any(Token::is_filled)
                || self.ask(
                    first,
                    "a leading column has no name and does not count up by one",
                )?)
        {
            labels += 1;
        }
        Ok(labels)
    }

    /// Whether a line names columns. Unlike a title, it is quoted, numbered, indented or without spaces.
    fn names_columns(&self, header: &Record<'_>) -> bool {
        let all = |test: fn(&[u8]) -> bool| self.names(header).all(test);
        let by_spacing = match self.dialect.separator {
            Separator::Blanks => header.line.prefix.starts_with(b"  "),
            _ => {
                !header.line.prefix.contains(&b' ')
                    && header.tokens.iter().all(|token| token.is_text())
            }
        };
        by_spacing
            || all(|name| name.starts_with(b"\""))
            || all(|name| name.len() == 1 || name.last().is_some_and(u8::is_ascii_digit))
    }

    /// How many leading cells of a header are empty or `Unnamed: 0`, if all the others have a name.
    fn unnamed(&self, header: &Record<'_>) -> usize {
        let count = self
            .names(header)
            .map(unquote)
            .take_while(|name| name.is_empty() || name.starts_with(b"Unnamed: "))
            .count();
        let rest = &header.tokens[count..];
        let named = rest
            .strip_suffix(&[Token::Empty])
            .filter(|named| named.len() > 1)
            .unwrap_or(rest);
        if named.is_empty() || named.contains(&Token::Empty) {
            0
        } else {
            count
        }
    }

    /// Whether all of a line counts up from field `from` on, over at least `least` cells.
    fn row_counts_up(
        &mut self,
        record: &Record<'_>,
        from: usize,
        least: usize,
    ) -> Result<bool, GridError> {
        let sampled = || {
            record
                .tokens
                .iter()
                .copied()
                .skip(from)
                .take_while(|token| token.is_filled())
        };
        if sampled().count() < least || !counts_up(sampled()) {
            return Ok(false);
        }
        let mut tokens = self
            .dialect
            .fields(self.lines.whole(record.line)?)
            .skip(self.options.skip_columns + from)
            .map(Token::of);
        Ok(
            counts_up(tokens.by_ref().take_while(|token| token.is_filled()))
                && !tokens.any(Token::is_filled),
        )
    }

    /// One column of the rows from `first` on, without rows of bare separators.
    fn column(&self, first: usize, column: usize) -> impl Iterator<Item = Token> + use<'t> {
        let rows = self.records[first..]
            .iter()
            .filter(|record| record.count(0, Token::is_filled) > 0);
        rows.map(move |record| record.tokens.get(column).copied().unwrap_or(Token::Empty))
    }

    fn is_long_run(&self, first: usize) -> bool {
        self.column(first, 0).count() >= LEAST_RUN && counts_up(self.column(first, 0))
    }

    /// Data frames write these separators. With any other, a run is cells.
    fn may_ask(&self) -> bool {
        matches!(self.dialect.separator, Separator::Byte(b',' | b';' | b'\t'))
    }

    fn ask(&self, row: usize, finding: &str) -> Result<bool, GridError> {
        let question = || {
            format!(
                "{finding}, so it may be labels or cells; say which with --labels drop or --labels keep"
            )
        };
        Ok(self
            .options
            .labels
            .ok_or_else(|| GridError::on_line(self.records[row].line.number, question()))?
            == Labels::Drop)
    }

    fn fields(&mut self, record: &Record<'_>) -> Result<usize, GridError> {
        Ok(self.dialect.count_fields(self.lines.whole(record.line)?))
    }

    fn names<'r>(&'r self, record: &'r Record<'_>) -> impl Iterator<Item = &'r [u8]> {
        self.dialect
            .fields(&record.line.prefix)
            .skip(self.options.skip_columns)
            .take(record.tokens.len())
    }
}
