//! Hands out the squares of one input in turn.

use super::batch::{Block, BlockBatch};
use super::decoder::Decoder;
use super::parcels::Parcels;
use crate::engine::Engine;
use crate::grid::error::GridError;
use crate::grid::input::Input;

/// The square grids of an input: those that blank lines part, one for each line of a CSV listing or
/// each `"cells"` key of JSON, or the grids of a binary file or a folder. A missing cell, or any other
/// shape, is an error. [`map_blocks`](super::map_blocks) reads them on every thread.
///
/// ```
/// let mut blocks = loshu::grid::Blocks::new(loshu::Input::bytes(b"1 2\n3 4\n\n5\n"))?;
/// assert_eq!(blocks.next_block()?.map(|block| block.cells), Some(&[1, 2, 3, 4][..]));
/// assert_eq!(blocks.next_block()?.map(|block| block.line), Some(4));
/// assert!(blocks.next_block()?.is_none());
/// # Ok::<(), loshu::GridError>(())
/// ```
pub struct Blocks<'a> {
    parcels: Parcels<'a>,
    size: Option<u64>,
    decoder: Decoder,
    batch: BlockBatch,
    /// How many blocks of the batch have been handed out.
    taken: usize,
    /// What comes after the batch, once that is known: a fault, or the end.
    ending: Option<Result<(), GridError>>,
}

impl<'a> Blocks<'a> {
    /// Opens an input.
    pub fn new(input: Input<'a>) -> Result<Self, GridError> {
        let engine = Engine::new();
        let entry = input.into_entry();
        let size = entry.cost().size;
        let mut parcels = Parcels::new(&engine, vec![entry], None);
        let mut decoder = Decoder::new(&engine);
        let mut batch = BlockBatch::default();
        let first = parcels.next().map(|parcel| parcel.squares).transpose()?;
        let fault = first.and_then(|squares| decoder.decode(squares, &mut batch).err());
        Ok(Self {
            parcels,
            size,
            decoder,
            batch,
            taken: 0,
            ending: fault.map(Err),
        })
    }

    /// The bytes of the input that have been read, and how many there are, if that is known.
    pub fn position(&self) -> (u64, Option<u64>) {
        (self.parcels.position(), self.size)
    }

    /// The next grid. An input with none is an error.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, GridError> {
        while self.taken == self.batch.places.len() {
            if let Some(ending) = &mut self.ending {
                return std::mem::replace(ending, Ok(())).map(|()| None);
            }
            self.batch.places.clear();
            self.taken = 0;
            self.ending = match self.parcels.next() {
                Some(parcel) => parcel
                    .squares
                    .and_then(|squares| self.decoder.decode(squares, &mut self.batch))
                    .err()
                    .map(Err),
                None => Some(Ok(())),
            };
        }
        self.taken += 1;
        Ok(Some(self.batch.block(self.taken - 1)))
    }
}
