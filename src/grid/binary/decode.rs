//! Lets the quick conversion and the reference take turns.

use std::ops::Range;

use fearless_simd::Level;

use super::batch::{BATCH, convert_batch};
use super::cell::{Encoding, decode_cell};
use crate::grid::cells::CellBuffer;
use crate::grid::error::Problem;
use crate::grid::fault::Fault;

/// Appends the cells in `range` of `bytes`. A fault's offset is that of the cell.
pub(in crate::grid) fn decode(
    level: Level,
    encoding: &Encoding,
    bytes: &[u8],
    range: Range<usize>,
    out: &mut CellBuffer,
) -> Result<(), Fault> {
    let dtype = encoding.dtype;
    let end = range.end - range.len() % dtype.size;
    for start in (range.start..end).step_by(BATCH * dtype.size) {
        let batch = &bytes[start..end.min(start + BATCH * dtype.size)];
        if convert_batch(level, dtype, &encoding.nodata, batch, out)? {
            continue;
        }
        for (index, cell) in batch.chunks_exact(dtype.size).enumerate() {
            let fault = |bad| Fault::at(start + index * dtype.size, None, Problem::Cell(bad));
            out.push(decode_cell(encoding, cell).map_err(fault)?)?;
        }
    }
    Ok(())
}
