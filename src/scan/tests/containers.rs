//! Row groups, record batches and tiles of every size agree with the oracle, and damage to them is an error.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use parquet::data_type::Int64Type;
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;

use super::batches::{cut, holds, keeping_labels, some_grid};
use super::oracle::Rows;
use crate::random::Random;
use crate::testing::{engines, for_seeds};
use crate::{Input, Scan};

/// Takes the rows, and their width.
type Writer = fn(&mut Random, &Rows, usize) -> Vec<u8>;

const WRITERS: [Writer; 3] = [parquet, arrow, tiff];
const TIFF_NODATA: i64 = -77_777;

fn parquet(random: &mut Random, grid: &Rows, width: usize) -> Vec<u8> {
    let columns: String = (0..width)
        .map(|column| format!("optional int64 c{column};"))
        .collect();
    let schema =
        parquet::schema::parser::parse_message_type(&format!("message grid {{ {columns} }}"))
            .unwrap();
    let properties = WriterProperties::builder()
        .set_writer_version(random.pick(&[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]))
        .set_dictionary_page_size_limit(random.pick(&[40, 1 << 20, 1 << 20]))
        .set_data_page_row_count_limit(random.pick(&[1, 9, 1000]))
        .set_write_batch_size(random.pick(&[1, 1000]));
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into()).unwrap();
    for rows in cut(random, grid) {
        let mut group = file.next_row_group().unwrap();
        for column in 0..width {
            let numbers: Vec<_> = rows.iter().filter_map(|row| row[column]).collect();
            let levels: Vec<_> = rows
                .iter()
                .map(|row| row[column].is_some().into())
                .collect();
            let mut writer = group.next_column().unwrap().unwrap();
            writer
                .typed::<Int64Type>()
                .write_batch(&numbers, Some(&levels), None)
                .unwrap();
            writer.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn arrow(random: &mut Random, grid: &Rows, width: usize) -> Vec<u8> {
    let batch = |rows: &[Vec<Option<i64>>]| {
        let column = |column: usize| {
            let cells: ArrayRef =
                Arc::new(Int64Array::from_iter(rows.iter().map(|row| row[column])));
            (format!("c{column}"), cells, true)
        };
        RecordBatch::try_from_iter_with_nullable((0..width).map(column)).unwrap()
    };
    let schema = batch(&[]).schema();
    let mut batches = cut(random, grid).into_iter().map(batch);
    if random.one_in(2) {
        let mut file = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &schema).unwrap();
        batches.try_for_each(|batch| file.write(&batch)).unwrap();
        file.into_inner().unwrap()
    } else {
        let mut stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &schema).unwrap();
        batches.try_for_each(|batch| stream.write(&batch)).unwrap();
        stream.into_inner().unwrap()
    }
}

/// The header, the tags, any values that do not fit in their tag, and then the chunks.
fn tiff(random: &mut Random, grid: &Rows, columns: usize) -> Vec<u8> {
    let rows = grid.len();
    let is_tiled = random.one_in(2);
    let is_deflated = random.one_in(2);
    let width = if is_tiled {
        random.pick(&[1, 3, 16])
    } else {
        columns
    };
    let height = random.pick(&[1, 2, 16, rows]);
    let mut chunks = Vec::new();
    for top in (0..rows).step_by(height) {
        for left in (0..columns).step_by(width) {
            let bottom = if is_tiled {
                top + height
            } else {
                rows.min(top + height)
            };
            let cell = |row: usize, column: usize| {
                grid.get(row)
                    .and_then(|row| *row.get(column)?)
                    .unwrap_or(TIFF_NODATA)
            };
            let cells = (top..bottom)
                .flat_map(|row| (left..left + width).map(move |column| cell(row, column)));
            let bytes: Vec<u8> = cells.flat_map(i64::to_le_bytes).collect();
            let mut deflated =
                flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            deflated.write_all(&bytes).unwrap();
            chunks.push(if is_deflated {
                deflated.finish().unwrap()
            } else {
                bytes
            });
        }
    }

    let lengths: Vec<_> = chunks.iter().map(Vec::len).collect();
    let first_chunk = 400 + 8 * chunks.len();
    let offsets = lengths
        .iter()
        .scan(first_chunk, |at, length| {
            Some(std::mem::replace(at, *at + length))
        })
        .collect();
    let mut tags = vec![
        (256, vec![columns]),
        (257, vec![rows]),
        (258, vec![64]),
        (259, vec![if is_deflated { 8 } else { 1 }]),
        (262, vec![1]),
        (339, vec![2]),
    ];
    tags.extend(match is_tiled {
        true => vec![
            (322, vec![width]),
            (323, vec![height]),
            (324, offsets),
            (325, lengths),
        ],
        false => vec![(273, offsets), (278, vec![height]), (279, lengths)],
    });
    tags.sort();
    let mut values = format!("{TIFF_NODATA}\0").into_bytes();
    let first_value = 14 + 12 * (tags.len() + 1);
    let mut file = [
        &b"II*\0\x08\0\0\0"[..],
        &(tags.len() as u16 + 1).to_le_bytes(),
    ]
    .concat();
    let mut add_tag = |tag: u32, kind: u32, count: usize, value: usize| {
        file.extend(
            [kind << 16 | tag, count as u32, value as u32]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
    };
    let nodata_length = values.len();
    for (tag, numbers) in tags {
        let place = first_value + values.len();
        add_tag(
            tag,
            4,
            numbers.len(),
            if numbers.len() == 1 {
                numbers[0]
            } else {
                place
            },
        );
        values.extend(
            numbers
                .into_iter()
                .flat_map(|number| (number as u32).to_le_bytes()),
        );
    }
    add_tag(42113, 2, nodata_length, first_value);
    file.extend([0; 4].into_iter().chain(values));
    file.resize(first_chunk, 0);
    [file, chunks.concat()].concat()
}

#[test]
fn any_cut_into_groups_or_tiles_is_one_grid() {
    for_seeds(60, |random| {
        for write in WRITERS {
            let grid = some_grid(random);
            let bytes = write(random, &grid, grid[0].len());
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(&bytes).unwrap();
            let way = random.below(2);
            let input = || match way {
                0 => Input::path(file.path()).mapped(),
                _ => Input::reader(&bytes[..]),
            };
            holds(
                random,
                || input().with(keeping_labels()),
                &[(String::new(), grid)],
            );
        }
    });
}

#[test]
fn parts_in_these_formats_are_one_grid() {
    for_seeds(20, |random| {
        let (rows, columns) = random.pick(&[(12, 6), (6, 140)]);
        let grid = super::grids::grid(random, rows, columns, 4);
        let folder = tempfile::tempdir().unwrap();
        for (index, rows) in cut(random, &grid).into_iter().enumerate() {
            // The first part is one that is read in strips, and others follow its lead.
            let bytes = match random.below(4) {
                _ if index == 0 || rows.is_empty() => parquet(random, &rows.to_vec(), columns),
                0 => super::batches::csv(rows, ",").into_bytes(),
                _ => random.pick(&WRITERS)(random, &rows.to_vec(), columns),
            };
            std::fs::write(folder.path().join(format!("part-{index}")), bytes).unwrap();
        }
        holds(
            random,
            || Input::path(folder.path()).with(keeping_labels()),
            &[(String::new(), grid)],
        );
    });
}

#[test]
fn a_cut_file_is_an_error_and_no_damage_is_a_panic() {
    let scan = Scan::new(&engines()[0]);
    let count = |bytes: &[u8]| scan.count(Input::bytes(bytes).with(keeping_labels()));
    for_seeds(30, |random| {
        for write in WRITERS {
            let grid = super::grids::grid(random, 12, 6, 4);
            let whole = write(random, &grid, grid[0].len());
            assert_eq!(count(&whole).unwrap().rows, 12);
            for _ in 0..20 {
                let length = 10 + random.below(whole.len() - 10);
                assert!(
                    count(&whole[..length]).is_err(),
                    "{length} bytes of {}",
                    whole.escape_ascii()
                );
                let mut damaged = whole.clone();
                damaged[random.below(whole.len())] = random.pick(&[0, 1, 0x7f, 0x80, 0xff]);
                drop(count(&damaged));
            }
        }
    });
}
