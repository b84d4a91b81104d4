//! Tells row labels and numbered headers from cells, and asks where it cannot.

use super::delimited::{Record, Token, most_common};
use super::sample::Lines;
use crate::grid::text::{Dialect, Separator, split_digits, unquote};
use crate::grid::{GridError, Labels, ReadOptions};

/// A shorter run counts up by chance too often to ask about.
const LEAST_RUN: usize = 4;

/// How many leading columns hold text in most rows, or number the rows before such a column.
pub(super) fn count_text_columns(records: &[Record], separator: Separator) -> usize {
    let lead =
        |record: &Record| record.tokens.iter().rposition(|token| token.is_text()).map_or(0, |last| last + 1);
    let rows: Vec<_> = records
        .iter()
        .filter(|record| record.tokens[lead(record)..].iter().any(|token| token.is_number()))
        .collect();
    let count = most_common(rows.iter().map(|record| lead(record))).unwrap_or(0);
    let rows: Vec<_> = rows.into_iter().skip_while(|record| lead(record) != count).collect();
    let dialect = Dialect::new(separator, crate::grid::text::Rows::Lines);
    let is_label = |column: usize| {
        let tokens = || rows.iter().filter_map(|record| record.tokens.get(column).copied());
        // Cells that another separator would have split are a fault, not a label.
        let holds_cells = |record: &&Record| {
            let field = dialect.fields(&record.line.prefix).nth(column).unwrap_or_default();
            record.tokens.get(column) == Some(&Token::Garbled)
                && field.iter().any(|byte| b",;|".contains(byte))
                && !field.starts_with(b"[")
        };
        let texts = tokens().filter(|token| token.is_text()).count();
        let is_text = texts > 0
            && texts > 3 * tokens().filter(|token| token.is_number()).count()
            && !rows.iter().any(holds_cells);
        is_text || counts_up(tokens()) || tokens().all(|token| token == Token::Empty)
    };
    // In a lone line, text after a number is a slip.
    if (0..count).all(is_label)
        && (rows.len() > 1 || rows.iter().all(|row| row.tokens[..count].iter().all(|token| token.is_text())))
    {
        count
    } else {
        0
    }
}

/// Whether there are integers only, each one more than the last.
fn counts_up(mut tokens: impl Iterator<Item = Token>) -> bool {
    let Some(Token::Integer(first)) = tokens.next() else { return false };
    tokens.zip(1..).all(|(token, step)| first.checked_add(step).map(Token::Integer) == Some(token))
}

struct Table<'t, 's, 'a> {
    lines: &'t mut Lines<'s, 'a>,
    dialect: Dialect,
    /// Columns that `--skip-columns` took off every record.
    skipped: usize,
}

impl Table<'_, '_, '_> {
    fn fields(&mut self, record: &Record) -> Result<usize, GridError> {
        Ok(self.dialect.count_fields(self.lines.whole(record.index)?))
    }

    fn names<'r>(&'r self, record: &'r Record) -> impl Iterator<Item = &'r [u8]> {
        self.dialect.fields(&record.line.prefix).skip(self.skipped).take(record.tokens.len())
    }

    /// Whether all of a line counts up from field `from` on, over at least `least` cells.
    fn row_counts_up(&mut self, record: &Record, from: usize, least: usize) -> Result<bool, GridError> {
        let filled = || record.tokens.iter().copied().skip(from).take_while(|&token| token != Token::Empty);
        if filled().count() < least || !counts_up(filled()) {
            return Ok(false);
        }
        let fields = self.dialect.fields(self.lines.whole(record.index)?).skip(self.skipped + from);
        let mut tokens = fields.map(Token::of).peekable();
        Ok(counts_up(std::iter::from_fn(|| tokens.next_if(|&token| token != Token::Empty)))
            && tokens.all(|token| token == Token::Empty))
    }

    /// How many leading cells of a header are empty or `Unnamed: 0`, if all the others have a name.
    fn unnamed(&self, header: &Record) -> usize {
        let is_unnamed = |name: &&[u8]| unquote(name).is_empty() || unquote(name).starts_with(b"Unnamed: ");
        let count = self.names(header).take_while(is_unnamed).count();
        let rest = &header.tokens[count..];
        let named = rest.strip_suffix(&[Token::Empty]).filter(|named| named.len() > 1).unwrap_or(rest);
        if named.is_empty() || named.contains(&Token::Empty) { 0 } else { count }
    }

    /// Whether a line names columns. Unlike a title, it is quoted, numbered, indented or without spaces.
    fn names_columns(&self, header: &Record) -> bool {
        let all = |test: &dyn Fn(&[u8]) -> bool| self.names(header).all(test);
        let numbered = |name: &[u8]| name.last().is_some_and(u8::is_ascii_digit) || name.len() == 1;
        let spaced = self.dialect.separator == Separator::Blanks;
        all(&|name| name.starts_with(b"\""))
            || all(&numbered)
            || (spaced && header.line.prefix.starts_with(b"  "))
            || (!spaced
                && !header.line.prefix.contains(&b' ')
                && all(&|name| split_digits(name).0.is_empty() && !name.is_empty()))
    }
}

/// Adds numbered columns to the dialect's labels, and returns the first row after any numbered header.
pub(super) fn resolve(
    lines: &mut Lines<'_, '_>,
    records: &[Record],
    mut first: usize,
    text_columns: usize,
    dialect: &mut Dialect,
    options: &ReadOptions,
) -> Result<usize, GridError> {
    let mut table = Table { lines, dialect: dialect.clone(), skipped: options.skip_columns };
    let column = |from: usize, column: usize| {
        let rows =
            records[from..].iter().filter(|record| record.tokens.iter().any(|&token| token != Token::Empty));
        rows.map(move |record| record.tokens.get(column).copied().unwrap_or(Token::Empty))
    };
    let is_labels = |record: &Record, what: &str| match options.labels {
        Some(answer) => Ok(answer == Labels::Drop),
        None => Err(GridError::on_line(
            record.line.number,
            format!("{what}, so it may be labels or cells; say which with --labels drop or --labels keep"),
        )),
    };
    let asks = matches!(dialect.separator, Separator::Byte(b',' | b';' | b'\t'));

    // The line above the first row is a header if it is as wide, or one short.
    let mut header = None;
    if let Some(above) = first.checked_sub(1).map(|above| &records[above])
        && (above.tokens.iter().skip(text_columns.max(1)).rev().skip(1).all(|&token| token != Token::Empty)
            || table.unnamed(above) > 0)
        && above.tokens.iter().filter(|&&token| token != Token::Empty).count()
            > usize::from(records[first].tokens.len() > 2)
        && (0..=1).contains(&(table.fields(&records[first])? as i64 - table.fields(above)? as i64))
    {
        header = Some(above);
    }
    let is_named = header.is_some_and(|header| header.tokens.len() >= records[first].tokens.len());
    if let Some(next) = records.get(first + 1).filter(|_| !is_named) {
        let top = &records[first];
        let unnamed = table.unnamed(top);
        let indexed = text_columns > 0 || counts_up(column(first + 1, 0));
        let is_header =
            if unnamed > 0 && indexed && (text_columns > 0 || table.row_counts_up(top, unnamed, 1)?) {
                true
            } else if indexed
                && table.row_counts_up(top, 0, 2)?
                && table.fields(top)? + 1 == table.fields(next)?
            {
                true
            } else if asks && unnamed > 0 && indexed && column(first + 1, 0).count() >= LEAST_RUN {
                is_labels(top, "this row has an empty corner above a column that counts up by one")?
            } else {
                // A corner of text, or an empty one, is not part of the run.
                let from = text_columns
                    .max(unnamed)
                    .max(usize::from(top.tokens.first().is_some_and(|token| token.is_text())));
                let suspect = asks
                    && table.row_counts_up(top, from, LEAST_RUN)?
                    && !table.row_counts_up(next, from, 1)?;
                suspect && is_labels(top, "this row counts up by one")?
            };
        if is_header {
            (header, first) = (Some(top), first + 1);
        }
    }

    let row = &records[first];
    let mut labels = text_columns;
    if let Some(header) = header {
        let unnamed = table.unnamed(header);
        if table.fields(header)? < table.fields(row)? {
            let from_start = matches!(row.tokens[..], [Token::Integer(0 | 1), ..])
                || header.line.prefix.starts_with(b"\"");
            labels += usize::from(
                labels == 0 && from_start && table.names_columns(header) && counts_up(column(first, 0)),
            );
        } else {
            while labels < unnamed
                && (counts_up(column(first, labels))
                    || is_labels_under(row, column(first, labels), &is_labels)?)
            {
                labels += 1;
            }
        }
        if labels > 0 && !matches!(header.tokens[..], [Token::Integer(_), ..]) {
            dialect.header = Some(table.lines.whole(header.index)?.to_vec());
        }
    }
    let is_numbered = |index| counts_up(column(first, index));
    if asks
        && labels == 0
        && column(first, 0).count() >= LEAST_RUN
        && row.tokens.len() > 1
        && is_numbered(0)
        && !is_numbered(1)
    {
        labels = usize::from(is_labels(row, "the first column counts up by one from here")?);
    }
    // The bar that starts each row of a Markdown table.
    if dialect.separator == Separator::Byte(b'|')
        && labels == 0
        && column(first, 0).all(|token| token == Token::Empty)
    {
        labels = 1;
    }
    dialect.labels = options.skip_columns + labels;
    Ok(first)
}

/// Numbers under an unnamed header cell that do not count up may be a filtered or shuffled index.
fn is_labels_under(
    row: &Record,
    mut column: impl Iterator<Item = Token>,
    ask: &impl Fn(&Record, &str) -> Result<bool, GridError>,
) -> Result<bool, GridError> {
    if column.all(|token| token == Token::Empty) {
        Ok(true)
    } else {
        ask(row, "a leading column has no name and does not count up by one")
    }
}
