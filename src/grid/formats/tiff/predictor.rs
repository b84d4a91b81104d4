//! Undoes what a writer does to a row so that it compresses better.

use crate::grid::cells::Lane;

#[derive(Clone, Copy)]
pub(super) enum Predictor {
    None,
    /// Each cell is stored less the one before it: 400, 402, 401 as 400, 2, -1.
    Horizontal,
    /// The highest bytes of all the cells come first, and so on down. Each byte is stored less the one before it.
    FloatingPoint,
}

impl Predictor {
    /// Leaves the row's cells, of `size` bytes each, in the machine's byte order. `spare` is as long as the row.
    pub fn undo(self, row: &mut [u8], size: usize, is_swapped: bool, spare: &mut [u8]) {
        if let Self::FloatingPoint = self {
            return interleave_bytes(row, size, spare);
        }
        if is_swapped {
            row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        match (self, size) {
            (Self::Horizontal, 1) => accumulate::<u8>(row),
            (Self::Horizontal, 2) => accumulate::<u16>(row),
            (Self::Horizontal, 4) => accumulate::<u32>(row),
            (Self::Horizontal, _) => accumulate::<u64>(row),
            _ => {}
        }
    }
}

fn accumulate<L: Lane>(row: &mut [u8]) {
    let mut sum = L::default();
    for cell in bytemuck::cast_slice_mut::<u8, L>(row) {
        sum = sum.plus(*cell);
        *cell = sum;
    }
}

fn interleave_bytes(row: &mut [u8], size: usize, spare: &mut [u8]) {
    accumulate::<u8>(row);
    let planes = &mut spare[..row.len()];
    planes.copy_from_slice(row);
    for (rank, plane) in planes.chunks_exact(row.len() / size).enumerate() {
        let place = if cfg!(target_endian = "big") {
            rank
        } else {
            size - 1 - rank
        };
        for (cell, &byte) in row.chunks_exact_mut(size).zip(plane) {
            cell[place] = byte;
        }
    }
}
