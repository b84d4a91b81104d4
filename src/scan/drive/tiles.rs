//! The way for cells that are already in memory: a slice, a mapped binary file, or a panel.

use std::ops::Range;

use super::Outcome;
use crate::grid::{Extent, View};
use crate::scan::collector::Collector;
use crate::scan::search::Band;
use crate::scan::worker::{Goal, Job, Piece, Worker, conclude};

/// Up to this order, a listing of very wide rows takes one row at a time, to keep matches in order.
const ROW_BY_ROW_ORDER: usize = 16;

struct Tile {
    tops: Range<usize>,
    lefts: Range<usize>,
    /// Every `step`th of these, from the greatest.
    orders: Range<usize>,
    step: usize,
    /// Whether no later tile starts in these rows.
    ends_rows: bool,
}

/// Where the cells lie in the input, if progress is to be counted and pages released here.
#[derive(Clone, Copy)]
pub(in crate::scan) struct Backing<'a> {
    pub view: Option<View<'a>>,
    pub offset: usize,
}

pub(in crate::scan) fn drive(
    job: &Job<'_>,
    band: Band<'_>,
    backing: Option<Backing<'_>>,
    collector: &mut Collector<'_>,
) -> Outcome {
    let row_bytes = band.grid.columns * band.grid.cell_size();
    let orders = job.orders.start..job.orders.end.min(band.grid.rows + 1).max(job.orders.start);
    job.engine.run(
        plan(job, band, orders),
        || Worker::new(job),
        |worker, tile, outlet| {
            let part = band.part(tile.tops.clone(), tile.lefts, tile.orders.end.max(2) - 1);
            backing
                .and_then(|backing| backing.view)
                .inspect(|&view| job.tidy(view));
            let finished = backing.filter(|_| tile.ends_rows).map(|backing| {
                (
                    backing.offset + tile.tops.end * row_bytes,
                    tile.tops.len() * row_bytes,
                )
            });
            let (end, bytes) = finished.unwrap_or_default();
            let weight = bytes.min(4 * job.sizes.task_bytes) / 4;
            let done = Piece::Done {
                extent: Extent::default(),
                end,
                progress: bytes as u64,
            };
            conclude(
                outlet,
                worker
                    .scan(part, tile.orders, tile.step, outlet)
                    .map(|()| done),
                weight,
            )
        },
        |piece| collector.fold(backing.and_then(|backing| backing.view), piece),
    )
}

fn plan<'a>(
    job: &'a Job<'_>,
    band: Band<'_>,
    orders: Range<usize>,
) -> impl Iterator<Item = Tile> + Send + 'a {
    let (sizes, tops, width) = (job.sizes, band.tops, band.grid.columns);
    let listing = matches!(job.goal, Goal::List(_));
    // A listing needs all orders of a window together. Otherwise the large ones are dealt out.
    let split = if listing
        || orders
            .end
            .saturating_sub(sizes.large_order.max(orders.start))
            < 2
    {
        orders.end
    } else {
        sizes.large_order.max(orders.start)
    };
    let (small, large) = (orders.start..split, split..orders.end);
    let greatest = small.end.max(2) - 1;

    let row_by_row = listing && width > sizes.tile_columns && greatest <= ROW_BY_ROW_ORDER;
    let columns = if listing && !row_by_row {
        width
    } else {
        width.min(sizes.tile_columns.max(8 * greatest))
    };
    let least_rows = (sizes.task_bytes / band.grid.cell_size() / columns).max(1);
    // Tall tiles repeat fewer rows, but every thread needs one.
    let tall = if greatest < sizes.large_order {
        sizes.block_rows(greatest, columns)
    } else {
        (tops / job.engine.threads()).clamp(greatest / 2, 8 * greatest)
    };
    let rows = if row_by_row { 1 } else { least_rows.max(tall) };
    let stage = if large.is_empty() {
        rows
    } else {
        (2 * large.end).next_multiple_of(rows)
    };
    let stripes = if large.is_empty() {
        0
    } else {
        job.engine.threads().min(large.len())
    };

    let count = tops.div_ceil(stage) * stripes + tops.div_ceil(rows) * width.div_ceil(columns);
    let stages = (0..tops).step_by(stage).flat_map(move |first| {
        let (end, small, large) = (tops.min(first + stage), small.clone(), large.clone());
        let stripe = move |index| Tile {
            tops: first..end,
            lefts: 0..width,
            orders: large.start..large.end - index,
            step: stripes,
            ends_rows: false,
        };
        let corners = (first..end)
            .step_by(rows)
            .flat_map(move |top| (0..width).step_by(columns).map(move |left| (top, left)));
        let tile = move |(top, left)| Tile {
            tops: top..end.min(top + rows),
            lefts: left..left + columns,
            orders: small.clone(),
            step: 1,
            ends_rows: left + columns >= width,
        };
        (0..stripes).map(stripe).chain(corners.map(tile))
    });
    // The bound tells the runner when one thread is enough.
    stages.take(count)
}
