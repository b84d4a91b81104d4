//! Reads any column of numbers, or of lists of them, through the `parquet` crate.

use fearless_simd::Level;
use parquet::basic::Type;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::pages::FORMAT;
use super::pages::Pages;
use super::schema::Meaning;
use crate::grid::binary::Encoding;
use crate::grid::cells::CellBuffer;
use crate::grid::error::GridError;
use crate::grid::formats::frame::{Values, push_decimal};
use crate::grid::formats::guard::{damaged, guarded};
use crate::grid::formats::slab::{self, SlabFault};
use crate::grid::missing::NoData;

pub(super) struct GeneralReader<'f> {
    reader: ColumnReader,
    leaf: ColumnDescPtr,
    conversion: Conversion<'f>,
}

#[derive(Clone, Copy)]
pub(super) struct Conversion<'f> {
    pub meaning: Meaning,
    pub nodata: &'f NoData,
    pub level: Level,
}

/// Evaluates `$body` with the reader of whichever type the column is stored in.
macro_rules! with_reader {
    ($any:expr, $reader:ident => $body:expr) => {
        match $any {
            ColumnReader::BoolColumnReader($reader) => $body,
            ColumnReader::Int32ColumnReader($reader) => $body,
            ColumnReader::Int64ColumnReader($reader) => $body,
            ColumnReader::Int96ColumnReader($reader) => $body,
            ColumnReader::FloatColumnReader($reader) => $body,
            ColumnReader::DoubleColumnReader($reader) => $body,
            ColumnReader::ByteArrayColumnReader($reader) => $body,
            ColumnReader::FixedLenByteArrayColumnReader($reader) => $body,
        }
    };
}

impl<'f> GeneralReader<'f> {
    /// Starts at the row `top`.
    pub fn new(
        pages: Pages,
        chunk: &ColumnChunkMetaData,
        conversion: Conversion<'f>,
        top: usize,
    ) -> Result<Self, GridError> {
        let leaf = chunk.column_descr_ptr();
        let stored_as = if has_only_narrow_deltas(chunk) {
            widened(&leaf)?
        } else {
            leaf.clone()
        };
        let mut reader = get_column_reader(stored_as, Box::new(pages));
        let skipped = guarded(
            FORMAT,
            || with_reader!(&mut reader, typed => typed.skip_records(top)),
        )?;
        expect_rows(skipped, top)?;
        Ok(Self {
            reader,
            leaf,
            conversion,
        })
    }

    pub fn read(&mut self, rows: usize, values: &mut Values) -> Result<(), SlabFault> {
        if let (ColumnReader::Int64ColumnReader(widened), Type::INT32) =
            (&mut self.reader, self.leaf.physical_type())
        {
            let stored = read_stored(widened, &self.leaf, rows, values)?;
            let stored: Vec<_> = stored.into_iter().map(|number| number as i32).collect();
            return self
                .conversion
                .convert(&self.leaf, &stored, &mut values.numbers);
        }
        with_reader!(&mut self.reader, typed => {
            let stored = read_stored(typed, &self.leaf, rows, values)?;
            self.conversion.convert(&self.leaf, &stored, &mut values.numbers)
        })
    }
}

/// DuckDB writes the differences between 32-bit numbers in up to 33 bits, which the crate refuses. As
/// differences between 64-bit numbers, anyone's come out right in the low 32 bits.
fn has_only_narrow_deltas(chunk: &ColumnChunkMetaData) -> bool {
    use parquet::basic::Encoding::{DELTA_BINARY_PACKED, RLE};
    let of_values = chunk.encodings().filter(|&encoding| encoding != RLE);
    chunk.column_type() == Type::INT32 && of_values.eq([DELTA_BINARY_PACKED])
}

fn widened(leaf: &ColumnDescriptor) -> Result<ColumnDescPtr, GridError> {
    let wide = guarded(FORMAT, || {
        parquet::schema::types::Type::primitive_type_builder(leaf.name(), Type::INT64).build()
    })?;
    Ok(ColumnDescriptor::new(
        wide.into(),
        leaf.max_def_level(),
        leaf.max_rep_level(),
        leaf.path().clone(),
    )
    .into())
}

fn expect_rows(found: usize, rows: usize) -> Result<(), GridError> {
    if found == rows {
        Ok(())
    } else {
        Err(damaged(
            FORMAT,
            "a column has fewer rows than its row group",
        ))
    }
}

/// Returns the values that are not null, and notes the nulls and the lists in `values`.
///
/// Each entry has two *levels*. Its repetition level is 0 where a row starts. Its definition level
/// counts how far down it is not null: to the list, to an element of it, or to the number itself.
fn read_stored<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    leaf: &ColumnDescPtr,
    rows: usize,
    values: &mut Values,
) -> Result<Vec<T::T>, GridError> {
    let mut stored = Vec::with_capacity(rows);
    let mut definitions = Vec::new();
    let mut repetitions = Vec::new();
    let (found, ..) = guarded(FORMAT, || {
        reader.read_records(
            rows,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut stored,
        )
    })?;
    expect_rows(found, rows)?;

    let element = leaf.repeated_ancestor_def_level();
    if stored.len() < definitions.len() {
        let entries = definitions.iter().filter(|&&level| level >= element);
        values
            .present
            .extend(entries.map(|&level| level == leaf.max_def_level()));
    }
    let mut start = 0;
    for list in repetitions.chunk_by(|_, &next| next > 0) {
        values.lengths.push(match element - definitions[start] {
            ..=0 => Some(list.len()),
            1 => Some(0),
            _ => None,
        });
        start += list.len();
    }
    if leaf.max_rep_level() > 0 {
        expect_rows(values.lengths.len(), rows)?;
        let elements: usize = values.lengths.iter().flatten().sum();
        expect_rows(values.present.len().max(stored.len()), elements)?;
    }
    Ok(stored)
}

impl Conversion<'_> {
    fn convert<V: AsBytes + parquet::data_type::SliceAsBytes>(
        self,
        leaf: &ColumnDescPtr,
        stored: &[V],
        out: &mut CellBuffer,
    ) -> Result<(), SlabFault> {
        use Type::{DOUBLE, FLOAT, INT32, INT64};
        let is_word = matches!(leaf.physical_type(), INT32 | INT64 | FLOAT | DOUBLE);
        match self.meaning {
            Meaning::Binary(dtype) => {
                let encoding = Encoding::new(dtype, self.nodata, &[]);
                if is_word {
                    return slab::decode(self.level, &encoding, V::slice_as_bytes(stored), out);
                }
                let bytes: Vec<u8> = stored.iter().flat_map(V::as_bytes).copied().collect();
                expect_rows(bytes.len(), stored.len() * dtype.size)?;
                slab::decode(self.level, &encoding, &bytes, out)
            }
            Meaning::Decimal { scale } => stored.iter().try_for_each(|value| {
                let is_low_byte_first = is_word && cfg!(target_endian = "little");
                let digits = signed_number(value.as_bytes(), is_low_byte_first);
                push_decimal(digits, scale, self.nodata, out)
            }),
        }
    }
}

/// Two's complement of any length. A number that does not fit is far out of a cell's range in any case.
fn signed_number(bytes: &[u8], is_low_byte_first: bool) -> i128 {
    let push = |number: Option<i128>, &byte: &u8| match number {
        None => Some((byte as i8).into()),
        Some(number) => Some(number.saturating_mul(256).saturating_add(byte.into())),
    };
    let number = if is_low_byte_first {
        bytes.iter().rfold(None, push)
    } else {
        bytes.iter().fold(None, push)
    };
    number.unwrap_or(0)
}
