//! The search for cells that pass the byte filter too often: a constant cost for each window, at any order.

use super::bits;
use super::candidates::Candidates;
use super::hits::{Halt, Hits, Sink};
use super::query::Query;
use super::stricter::Stricter;
use super::sums::Sums;
use crate::grid::{Lane, Pages};

/// A band with fewer windows in a row is transposed, which keeps its matches and fills the vectors.
const NARROW: usize = 48;

#[derive(Default)]
pub(super) struct Scratch {
    transposed: Pages,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    lanes: Pages,
    candidates: Candidates,
    stricter: Stricter,
}

/// The query's band has true values, which `range` bounds.
pub(super) fn search(
    query: Query<'_>,
    (least, greatest): (i64, i64),
    scratch: &mut Scratch,
    sink: &mut dyn Sink,
) -> Result<(), Halt> {
    // Two sums of n cells differ by at most n times the range. In lanes that hold that much, wrapping
    // sums are equal only if the true ones are. Lanes also count to n+1, hence the 2.
    let most_difference = u128::from(greatest.abs_diff(least).max(2)) * query.order as u128;
    let search_in_lanes = match most_difference.ilog2() {
        0..16 => search_in::<u16>,
        16..32 => search_in::<u32>,
        32..64 => search_in::<u64>,
        _ => search_in::<u128>,
    };
    let band = query.band;
    if band.lefts >= NARROW || band.tops <= band.lefts {
        return search_in_lanes(query, &mut scratch.buffers, sink);
    }
    let cells = band
        .cells
        .transposed(query.level, &mut scratch.transposed)?;
    let query = Query {
        band: band.transposed(cells),
        ..query
    };
    search_in_lanes(query, &mut scratch.buffers, &mut Transposed(sink))
}

/// Turns the hits in a transposed band back.
struct Transposed<'a>(&'a mut dyn Sink);

impl Sink for Transposed<'_> {
    fn wants(&mut self, order: usize) -> Result<bool, Halt> {
        self.0.wants(order)
    }

    fn take(&mut self, hits: Hits) -> Result<(), Halt> {
        self.0.take(Hits {
            row: hits.column,
            column: hits.row,
            vertical: true,
            ..hits
        })
    }
}

fn search_in<L: Lane>(
    query: Query<'_>,
    buffers: &mut Buffers,
    sink: &mut dyn Sink,
) -> Result<(), Halt> {
    let Buffers {
        lanes,
        candidates,
        stricter,
    } = buffers;
    let mut sums = Sums::<L>::new(query, lanes)?;
    let is_stricter = Stricter::is_needed(query);
    stricter.forget();
    for row in 0..query.order - 1 {
        sums.add_row(row);
    }
    for top in 0..query.band.tops {
        // Another thread may have found a larger square meanwhile.
        if !sink.wants(query.order)? {
            break;
        }
        sums.add_row(top + query.order - 1);
        candidates.reset(query.band.lefts, query.band.cells.columns);
        let any_match = match is_stricter {
            true => stricter.test(top, query, &mut sums, candidates),
            false => sums.test_diagonals(top, candidates) && sums.test_lines(top, candidates),
        };
        if any_match {
            for (left, mask) in bits::occupied(&candidates.words, query.band.lefts) {
                sink.take(query.hits(top, left, mask))?;
            }
        }
        sums.remove_row(top);
    }
    Ok(())
}
