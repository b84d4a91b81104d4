//! Turns indices into the cells that they stand for.

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

use crate::grid::cells::{CellBuffer, Integer, Kind, with_type};
use crate::grid::error::GridError;

pub(super) const MOST_ENTRIES: usize = 256;
/// One instruction looks up a whole vector of indices in a table of this many bytes.
const VECTOR: usize = 16;

pub(super) struct Dictionary {
    length: usize,
    /// Padded, so that any byte is an index that needs no check.
    entries: CellBuffer,
}

impl Dictionary {
    pub fn new(mut entries: CellBuffer) -> Result<Self, GridError> {
        let length = entries.len();
        (length..MOST_ENTRIES).try_for_each(|_| entries.push(Some(0)))?;
        Ok(Self { length, entries })
    }

    /// Appends a cell for each index, to cells that all came from here. Returns false if one is past the end.
    pub fn look_up(
        &self,
        level: Level,
        indices: &[u8],
        out: &mut CellBuffer,
    ) -> Result<bool, GridError> {
        let greatest = dispatch!(level, _ => indices.iter().copied().fold(0, u8::max));
        if !indices.is_empty() && usize::from(greatest) >= self.length {
            return Ok(false);
        }
        let entries = self.entries.rows(1);
        if entries.missing().is_some() {
            out.flag()?;
        }
        match self.entries.kind() {
            Kind::U8 => self.copy_bytes(
                level,
                entries.cells(),
                indices,
                out.spare(indices.len())?.cells,
            ),
            kind => {
                with_type!(kind, T => copy_entries::<T>(entries.cells(), indices, out.spare(indices.len())?.cells))
            }
        }
        if let Some(flags) = entries.missing() {
            with_type!(self.entries.kind(), T => {
                self.copy_bytes(level, flags.cells(), indices, out.spare::<T>(indices.len())?.missing);
            });
        }
        out.commit(indices.len());
        Ok(true)
    }

    fn copy_bytes(&self, level: Level, entries: &[u8], indices: &[u8], out: &mut [u8]) {
        let in_vectors = if self.length <= VECTOR {
            indices.len() / VECTOR * VECTOR
        } else {
            0
        };
        dispatch!(level, simd => {
            let table = u8x16::from_slice(simd, &entries[..VECTOR]);
            for (indices, out) in indices[..in_vectors].chunks_exact(VECTOR).zip(out.chunks_exact_mut(VECTOR)) {
                table.swizzle_dyn_within_blocks(u8x16::from_slice(simd, indices)).store_slice(out);
            }
        });
        copy_entries(entries, &indices[in_vectors..], &mut out[in_vectors..]);
    }
}

fn copy_entries<T: Integer>(entries: &[T], indices: &[u8], out: &mut [T]) {
    let entries = &entries[..MOST_ENTRIES];
    for (cell, &index) in out.iter_mut().zip(indices) {
        *cell = entries[usize::from(index)];
    }
}
