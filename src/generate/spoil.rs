//! Changes a cell in each square that chance made, and in a first row or column that looks like labels.

use std::ops::ControlFlow;

use super::error::{BadDump, GenerateError};
use super::field::Field;
use crate::engine::Job;
use crate::grid::{LEAST_RUN, may_be_numbering};
use crate::scan::{Detail, Scan};
use crate::{Input, Rules, Square};

/// Window positions in one task, and the most in one of its rows.
const TILE_WINDOWS: u64 = 1 << 17;
const TILE_COLUMNS: u64 = 1 << 11;

pub(super) fn accidents(job: &Job<'_>, field: &mut Field<'_>) -> Result<(), GenerateError> {
    let (dump, order) = (field.dump, field.dump.order as u64);
    for (row, column) in find(job, field)? {
        if is_accident(field, row, column) {
            spoil(
                field,
                (0..order * order).map(|cell| (row + cell / order, column + cell % order)),
            )?;
        }
    }
    let first_row = (0..1, 0..dump.columns.min(LEAST_RUN as u64));
    let first_column = (0..dump.rows.min(LEAST_RUN as u64), 0..1);
    for (rows, columns) in [first_row, first_column] {
        let mut run = Vec::new();
        field.fill_rectangle(rows.clone(), columns.clone(), &mut run);
        if may_be_numbering(&run) {
            let cells = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
            spoil(field, cells)?;
        }
    }
    Ok(())
}

/// The top left cells of the squares that were not planted.
fn find(job: &Job<'_>, field: &Field<'_>) -> Result<Vec<(u64, u64)>, GenerateError> {
    let (dump, order) = (field.dump, field.dump.order as u64);
    // Any such square has a whole line of random cells, all different and within 1 to n².
    let usable = i128::from(*dump.range.end()).min((order * order).into())
        - i128::from(*dump.range.start()).max(1)
        + 1;
    if order == 1 && dump.range == (1..=1) {
        return Err(BadDump::OnlyOnes.into());
    } else if order == 1 || usable < order.into() || order > dump.rows.min(dump.columns) {
        return Ok(Vec::new());
    }
    let (tops, lefts) = (dump.rows + 1 - order, dump.columns + 1 - order);
    let width = lefts.min(TILE_COLUMNS.max(2 * order));
    let height = (TILE_WINDOWS / width).max(2 * order);
    let across = lefts.div_ceil(width);
    job.expect(Some(tops.div_ceil(height) * across));
    let mut found = Vec::new();
    job.run(
        0..tops.div_ceil(height) * across,
        || (job.engine().single_threaded(), Vec::new()),
        |(alone, cells), tile, outlet| {
            let (top, left) = (tile / across * height, tile % across * width);
            let columns = left..dump.columns.min(left + width + order - 1);
            field.fill_rectangle(
                top..dump.rows.min(top + height + order - 1),
                columns.clone(),
                cells,
            );
            let mut accidents = Vec::new();
            let scanned = Scan::new(alone).orders(dump.order).list(
                Input::cells(cells, (columns.end - left) as usize),
                Detail::Positions,
                |batch| {
                    let corners = batch
                        .iter()
                        .map(|found| (top + found.position.row, left + found.position.column));
                    accidents.extend(corners.filter(|&(row, column)| {
                        field.planted_at(row, column) != Some((row, column))
                    }));
                    ControlFlow::Continue(())
                },
            );
            job.advance(1);
            outlet.emit(scanned.map(|_| accidents), 0)
        },
        |accidents| {
            accidents
                .map(|more| found.extend(more))
                .map_or_else(ControlFlow::Break, ControlFlow::Continue)
        },
    )?
    .map_or(Ok(found), |error| Err(error.into()))
}

fn is_accident(field: &Field<'_>, row: u64, column: u64) -> bool {
    let (order, mut cells) = (field.dump.order as u64, Vec::new());
    if row + order > field.dump.rows
        || column + order > field.dump.columns
        || field.planted_at(row, column) == Some((row, column))
    {
        return false;
    }
    field.fill_rectangle(row..row + order, column..column + order, &mut cells);
    Square::new(&cells).is_some_and(|square| Rules::default().accepts(square))
}

/// Changes one of `cells` that is not planted, to a value in range that completes no square.
fn spoil(
    field: &mut Field<'_>,
    cells: impl Iterator<Item = (u64, u64)>,
) -> Result<(), GenerateError> {
    let dump = field.dump;
    let around = |index: u64| index.saturating_sub(dump.order as u64 - 1)..=index;
    for (row, column) in cells {
        let (index, mut old) = (row * dump.columns + column, [0]);
        field.fill(index, &mut old);
        if field.planted_at(row, column).is_none() {
            for value in dump.range.clone().filter(|&value| value != old[0]).take(16) {
                field.patches.insert(index, value);
                if !around(row).any(|top| around(column).any(|left| is_accident(field, top, left)))
                {
                    return Ok(());
                }
            }
            field.patches.insert(index, old[0]);
        }
    }
    Err(BadDump::Inexact.into())
}
