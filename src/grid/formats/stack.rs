//! Takes the boards of a three-dimensional `.npy` apart, where they are best not read as one tall grid.

use std::sync::Arc;

use super::npy;
use super::registry::refuse_unused;
use crate::grid::bytes::{Blob, Bytes};
use crate::grid::content::{Content, Cost, Member, Members};
use crate::grid::detect::Probe;
use crate::grid::encoded::Encoded;
use crate::grid::error::GridError;
use crate::grid::layout::Layout;
use crate::grid::options::ReadOptions;

/// A board of this size is worth a scan of its own, which skips the windows that reach into the next.
const LARGE_BOARD: usize = 1 << 20;

/// Where the cells of the boards are.
enum Cells {
    /// One board follows another.
    InTurn(Blob),
    /// In Fortran order the board's index changes fastest, so each board is spread over the whole file.
    Interleaved(Bytes<'static>),
}

struct Boards {
    cells: Cells,
    count: u64,
    cell_bytes: usize,
    board_bytes: usize,
    /// That of each board.
    layout: Layout,
}

/// Gives the bytes back, unless they are such a stack.
pub(super) fn open_if_apart<'a>(
    mut bytes: Bytes<'a>,
    options: &ReadOptions,
) -> Result<Content<'a>, GridError> {
    let Some(whole) = npy::recognise_stack(&mut Probe::new(&mut bytes, options))? else {
        return Ok(Content::Bytes(bytes));
    };
    let (Some(stack), Some(dtype), Some(rows)) =
        (whole.shape.stack, whole.dtype(), whole.shape.rows)
    else {
        return Ok(Content::Bytes(bytes));
    };
    let board_bytes = stack.rows * whole.shape.width * dtype.size;
    let is_interleaved = whole.shape.is_transposed();
    if !is_interleaved && (board_bytes < LARGE_BOARD || bytes.map().is_none()) {
        return Ok(Content::Bytes(bytes));
    }

    let mut layout = whole.clone();
    layout.start = 0;
    layout.shape.stack = None;
    layout.shape.rows = Some(stack.rows as u64);
    layout.shape.detected.compression = bytes.history.compression.map(str::to_owned);
    refuse_unused(&layout.shape, false, options)?;
    let file = bytes.into_blob()?;
    let body = file.part(whole.start as u64..file.len())?;
    whole.check_size(body.len())?;
    let size = Some(body.len());
    let boards = Arc::new(Boards {
        cells: if is_interleaved {
            Cells::Interleaved(Bytes::all_of(body)?)
        } else {
            Cells::InTurn(body)
        },
        count: rows / stack.rows as u64,
        cell_bytes: dtype.size,
        board_bytes,
        layout,
    });
    let members = (0..boards.count).map(move |index| {
        let boards = Arc::clone(&boards);
        Member::new(
            format!("[{index}]"),
            Cost::of_size(board_bytes as u64),
            move || boards.open(index),
        )
    });
    Ok(Content::Several(Members {
        size,
        members: Box::new(members),
    }))
}

impl Boards {
    fn open<'a>(&self, index: u64) -> Result<Content<'a>, GridError> {
        let length = self.board_bytes as u64;
        let bytes = match &self.cells {
            Cells::InTurn(body) => Bytes::of(body.part_at(index * length, length)?)?,
            Cells::Interleaved(body) => {
                let cells = body
                    .whole()
                    .unwrap_or_default()
                    .chunks_exact(self.cell_bytes);
                let own_cells = cells.skip(index as usize).step_by(self.count as usize);
                let board = own_cells.flatten().copied().collect();
                body.verify()?;
                Bytes::owned(board)
            }
        };
        Ok(Content::Grid(Box::new(Encoded::new(
            bytes,
            self.layout.clone(),
        )?)))
    }
}
