//! xlsx and ods workbooks. Each sheet is written out as a spreadsheet saves CSV, and then read as that.

use std::fmt::Write;
use std::io::{self, BufReader};
use std::ops::Range;

use calamine::{Data, DataRef, Ods, Reader, SheetType, Xlsx};

use super::guard::guarded;
use crate::grid::bytes::{Blob, BlobReader, Bytes, History};
use crate::grid::content::{Content, Member};
use crate::grid::error::{GridError, Limit};
use crate::grid::limits::SHEET_CELL_LIMIT;

enum Workbook {
    Xlsx(Box<Xlsx<BufReader<BlobReader>>>),
    Ods(Box<Ods<BufReader<BlobReader>>>),
}

/// The cells of a sheet that are filled.
#[derive(Default)]
struct Sheet {
    text: String,
    cells: Vec<Cell>,
}

struct Cell {
    row: u32,
    column: u32,
    text: Range<usize>,
}

pub(super) fn open<'a>(
    file: &Blob,
    format: &'static str,
    history: History,
) -> Result<Content<'a>, GridError> {
    let reader = BufReader::new(file.reader());
    let mut workbook = match format {
        "xlsx" => Workbook::Xlsx(Box::new(guarded(format, || Xlsx::new(reader))?)),
        _ => Workbook::Ods(Box::new(guarded(format, || Ods::new(reader))?)),
    };
    let file = file.clone();
    let members = workbook.sheet_names().into_iter().filter_map(move |name| {
        let csv = guarded(format, || workbook.read(&name)).and_then(Sheet::into_csv);
        let csv = file.verify().and(csv).transpose()?;
        let size = csv.as_ref().map_or(0, Vec::len);
        let content = csv.map(|csv| {
            let mut bytes = Bytes::owned(csv);
            bytes.history = History {
                workbook: Some(format),
                ..history
            };
            Content::Bytes(bytes)
        });
        Some(Member::ready(format!("[{name}]"), size as u64, content))
    });
    Content::of(None, members)
}

impl Workbook {
    /// Without the sheets that are only a chart.
    fn sheet_names(&self) -> Vec<String> {
        let sheets = match self {
            Self::Xlsx(book) => book.sheets_metadata(),
            Self::Ods(book) => book.sheets_metadata(),
        };
        let with_cells = sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet);
        with_cells.map(|sheet| sheet.name.clone()).collect()
    }

    fn read(&mut self, name: &str) -> Result<Sheet, calamine::Error> {
        let mut sheet = Sheet::default();
        match self {
            Self::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(name)?;
                while let Some(cell) = cells.next_cell_with_formula()? {
                    let value = match (cell.value, cell.formula) {
                        // A script that writes a formula leaves its value out, which is not a missing cell.
                        (DataRef::Empty, Some(formula)) => Data::String(format!("={formula}")),
                        (value, _) => value.into(),
                    };
                    sheet.add(cell.pos, &value);
                }
            }
            Self::Ods(book) => {
                let range = book.worksheet_range(name)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    sheet.add((top + row as u32, left + column as u32), value);
                }
            }
        }
        Ok(sheet)
    }
}

impl Sheet {
    fn add(&mut self, (row, column): (u32, u32), value: &Data) {
        let start = self.text.len();
        let written = match value {
            // A date is stored as a count of days, which must not pass for a cell.
            Data::DateTime(date) => {
                let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
                write!(
                    self.text,
                    "{year}-{month:02}-{day:02}T{hour:02}:{minute:02}"
                )
            }
            Data::String(text) => self.text.write_str(&text.replace(char::is_control, " ")),
            other => write!(self.text, "{other}"),
        };
        if written.is_ok() && self.text.len() > start {
            self.cells.push(Cell {
                row,
                column,
                text: start..self.text.len(),
            });
        }
    }

    /// From A1 on, so that an error's line and field are the sheet's row and column. `None` if it is empty.
    fn into_csv(mut self) -> Result<Option<Vec<u8>>, GridError> {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
        let last_column = self.cells.iter().map(|cell| cell.column).max();
        let (Some(last), Some(last_column)) = (self.cells.last(), last_column) else {
            return Ok(None);
        };
        if (u64::from(last.row) + 1).saturating_mul(u64::from(last_column) + 1) > SHEET_CELL_LIMIT {
            return Err(Limit::Sheet.into());
        }
        let mut cells = self.cells.iter().peekable();
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in 0..=last.row {
            let fields = (0..=last_column).map(|column| {
                let cell = cells.next_if(|cell| (cell.row, cell.column) == (row, column));
                cell.map_or("", |cell| &self.text[cell.text.clone()])
            });
            csv.write_record(fields).map_err(io::Error::from)?;
        }
        Ok(Some(csv.into_inner().map_err(|error| error.into_error())?))
    }
}
