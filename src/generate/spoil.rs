//! Changes a cell in each square that chance made, and in a first row or column that looks like labels.

use std::ops::ControlFlow;

use super::GenerateError;
use super::field::Field;
use crate::engine::Engine;
use crate::grid::LEAST_RUN;
use crate::scan::{Detail, Scan};
use crate::{Input, Rules, Square};

/// Window positions in one task, and the most in one of its rows.
const TILE_WINDOWS: u64 = 1 << 17;
const TILE_COLUMNS: u64 = 1 << 11;

pub(super) fn accidents(engine: &Engine, field: &mut Field<'_>) -> Result<(), GenerateError> {
    let (dump, order) = (field.dump, field.dump.order as u64);
    for (row, column) in find(engine, field)? {
        if is_accident(field, row, column) {
            spoil(
                field,
                (0..order * order).map(|cell| (row + cell / order, column + cell % order)),
            )?;
        }
    }
    for (rows, columns) in [(0..1, 0..LEAST_RUN as u64), (0..LEAST_RUN as u64, 0..1)] {
        let mut run = Vec::new();
        if rows.end <= dump.rows && columns.end <= dump.columns {
            field.fill_rectangle(rows.clone(), columns.clone(), &mut run);
        }
        if !run.is_empty()
            && run
                .windows(2)
                .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        {
            spoil(
                field,
                rows.flat_map(|row| columns.clone().map(move |column| (row, column))),
            )?;
        }
    }
    Ok(())
}

/// The top left cells of the squares that were not planted.
fn find(engine: &Engine, field: &Field<'_>) -> Result<Vec<(u64, u64)>, GenerateError> {
    let (dump, order) = (field.dump, field.dump.order as u64);
    // Any such square has a whole line of random cells, all different and within 1 to n².
    let usable = i128::from(*dump.range.end()).min((order * order).into())
        - i128::from(*dump.range.start()).max(1)
        + 1;
    if order == 1 && dump.range == (1..=1) {
        return Err(GenerateError::Request(
            "every 1 is a square of order 1; widen --range".to_owned(),
        ));
    } else if order == 1 || usable < order.into() || order > dump.rows.min(dump.columns) {
        return Ok(Vec::new());
    }
    let (tops, lefts) = (dump.rows + 1 - order, dump.columns + 1 - order);
    let width = lefts.min(TILE_COLUMNS.max(2 * order));
    let height = (TILE_WINDOWS / width).max(2 * order);
    let across = lefts.div_ceil(width);
    engine
        .progress()
        .start(Some(tops.div_ceil(height) * across));
    let mut found = Vec::new();
    engine
        .run(
            0..tops.div_ceil(height) * across,
            || (engine.single_threaded(), Vec::new()),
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
                engine.progress().advance(1);
                outlet.emit(scanned.map(|_| accidents), 0)
            },
            |accidents| {
                accidents
                    .map(|more| found.extend(more))
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        )?
        .map_or(Ok(found), |error| {
            Err(GenerateError::Request(error.to_string()))
        })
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
    Err(GenerateError::Request(
        "cannot keep the count exact with this --range and --seed; change either".to_owned(),
    ))
}
