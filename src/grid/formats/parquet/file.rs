//! A Parquet file as a data frame.

use std::ops::Range;

use fearless_simd::Level;
use parquet::basic::Type;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
    ParquetStatisticsPolicy::SkipAll,
};

use super::general::{Conversion, GeneralReader};
use super::indexed::IndexedReader;
use super::pages::{self, FORMAT};
use super::schema::{self, Meaning};
use crate::grid::binary::Encoding;
use crate::grid::bytes::{Blob, History};
use crate::grid::content::Content;
use crate::grid::error::{GridError, Invalid};
use crate::grid::formats::frame::{self, Frame, Group, GroupReader, Values};
use crate::grid::formats::guard::{damaged, guarded};
use crate::grid::formats::slab::SlabFault;
use crate::grid::missing::NoData;
use crate::grid::options::ReadOptions;

/// Memory for the open columns of one thread.
const STRIP_BYTES: u64 = 32 << 20;
/// An open column holds a page and a dictionary, of about 1 MiB each at most.
const OPEN_COLUMN_BYTES: u64 = 2 << 20;
const STRIP_COLUMNS: Range<u64> = 16..64;

struct Parquet {
    blob: Blob,
    metadata: ParquetMetaData,
    nodata: NoData,
}

/// One column of one row group.
struct OpenColumn<'f> {
    file: &'f Parquet,
    chunk: &'f ColumnChunkMetaData,
    rows: usize,
    conversion: Conversion<'f>,
    /// Until a page comes that it does not take.
    indexed: Option<IndexedReader>,
    general: Option<GeneralReader<'f>>,
}

pub(in crate::grid::formats) fn open<'a>(
    blob: Blob,
    history: History,
    options: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    if blob.part_at(0, 4)?.to_vec()? == b"PARE" {
        let feature = "encryption".to_owned();
        return Err(Invalid::Unsupported {
            format: FORMAT,
            feature,
            advice: "write it again without",
        }
        .into());
    }
    let without_statistics = ParquetMetaDataOptions::new()
        .with_column_stats_policy(SkipAll)
        .with_encoding_stats_policy(SkipAll)
        .with_size_stats_policy(SkipAll);
    let reader = ParquetMetaDataReader::new().with_metadata_options(Some(without_statistics));
    let metadata = guarded(FORMAT, || {
        reader.parse_and_finish(&pages::File {
            blob: blob.clone(),
            page_limit: u64::MAX,
        })
    })?;
    check_rows(&metadata)?;

    let about = metadata.file_metadata();
    let columns = schema::columns(about.schema_descr());
    let mut pairs = about.key_value_metadata().into_iter().flatten();
    let pandas = pairs
        .find(|pair| pair.key == "pandas")
        .and_then(|pair| pair.value.clone());
    let file = Parquet {
        blob,
        metadata,
        nodata: options.nodata.clone().unwrap_or_default(),
    };
    frame::open(
        file,
        "parquet",
        columns,
        pandas.as_deref(),
        history,
        options,
    )
}

/// The footer has no checksum, but it counts the rows three times.
fn check_rows(metadata: &ParquetMetaData) -> Result<(), GridError> {
    let mut rows = 0i128;
    for group in metadata.row_groups() {
        let has_every_row = |chunk: &ColumnChunkMetaData| {
            chunk.column_descr().max_rep_level() > 0 || chunk.num_values() == group.num_rows()
        };
        if group.num_rows() < 0 || !group.columns().iter().all(has_every_row) {
            return Err(damaged(FORMAT, "its columns differ in length"));
        }
        rows += i128::from(group.num_rows());
    }
    if rows != i128::from(metadata.file_metadata().num_rows()) {
        return Err(damaged(FORMAT, "its row groups do not add up to its rows"));
    }
    Ok(())
}

impl Frame for Parquet {
    fn groups(&self) -> Vec<Group> {
        let groups = self.metadata.row_groups().iter();
        groups
            .map(|group| Group {
                rows: group.num_rows() as usize,
                bytes: group
                    .columns()
                    .iter()
                    .map(|chunk| chunk.compressed_size().unsigned_abs().min(self.blob.len()))
                    .sum(),
            })
            .collect()
    }

    fn strip_columns(&self) -> usize {
        let chunks = self
            .metadata
            .row_groups()
            .iter()
            .flat_map(|group| group.columns());
        let largest = chunks
            .map(|chunk| chunk.uncompressed_size().unsigned_abs())
            .max();
        let columns = STRIP_BYTES / largest.unwrap_or(0).clamp(1, OPEN_COLUMN_BYTES);
        columns.clamp(STRIP_COLUMNS.start, STRIP_COLUMNS.end) as usize
    }

    fn open(
        &self,
        group: usize,
        columns: &[usize],
        level: Level,
    ) -> Result<Box<dyn GroupReader + '_>, GridError> {
        let group = self.metadata.row_group(group);
        let open = |&column: &usize| {
            OpenColumn::new(self, group.column(column), group.num_rows() as usize, level)
        };
        Ok(Box::new(
            columns.iter().map(open).collect::<Result<Vec<_>, _>>()?,
        ))
    }

    fn verify(&self) -> Result<(), GridError> {
        self.blob.verify()
    }
}

impl<'f> OpenColumn<'f> {
    fn new(
        file: &'f Parquet,
        chunk: &'f ColumnChunkMetaData,
        rows: usize,
        level: Level,
    ) -> Result<Self, GridError> {
        let leaf = chunk.column_descr();
        let meaning = schema::meaning(leaf).map_err(|kind| damaged(FORMAT, kind))?;
        let is_flat = leaf.max_rep_level() == 0 && leaf.max_def_level() <= 1;
        let encoding = match meaning {
            Meaning::Binary(dtype) if is_flat && leaf.physical_type() != Type::BOOLEAN => {
                Some(Encoding::new(dtype, &file.nodata, &[]))
            }
            _ => None,
        };
        let indexed = match rows {
            0 => None,
            _ => IndexedReader::new(
                pages::open(&file.blob, chunk, rows)?,
                rows,
                encoding.as_ref(),
                leaf.max_def_level() == 1,
                level,
            )?,
        };
        let conversion = Conversion {
            meaning,
            nodata: &file.nodata,
            level,
        };
        Ok(Self {
            file,
            chunk,
            rows,
            conversion,
            indexed,
            general: None,
        })
    }
}

impl GroupReader for Vec<OpenColumn<'_>> {
    fn read(
        &mut self,
        place: usize,
        rows: Range<usize>,
        values: &mut Values,
    ) -> Result<(), SlabFault> {
        let column = &mut self[place];
        if let Some(indexed) = &mut column.indexed {
            if indexed.read(rows.len(), values)? {
                return Ok(());
            }
            column.indexed = None;
            values.clear();
        }
        let general = match &mut column.general {
            Some(general) => general,
            None => {
                let pages = pages::open(&column.file.blob, column.chunk, column.rows)?;

                column.general.insert(GeneralReader::new(
                    pages,
                    column.chunk,
                    column.conversion,
                    rows.start,
                )?)
            }
        };
        general.read(rows.len(), values)
    }
}
