//! Works on the squares of many inputs with every thread.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::BlockBatch;
use super::decoder::Decoder;
use super::parcels::Parcels;
use crate::engine::{Engine, EngineError, Job};
use crate::grid::error::GridError;
use crate::grid::input::Input;
use crate::grid::name::{GridName, Place};

/// What [`map_blocks`] hands over, in the order of the inputs.
#[derive(Debug)]
pub enum BlockEvent<'a, T> {
    /// What was made of a batch.
    Mapped(T),
    /// The rest of this file cannot be read. The next one follows.
    Failed(GridName<'a>, GridError),
}

/// Calls `map` on batches of the inputs' [`Blocks`](super::Blocks), on any thread, and `fold` on the
/// results in order, until it breaks. If the name has a board, it is that of the batch's first block.
///
/// ```
/// use std::ops::ControlFlow;
/// use loshu::grid::{BlockEvent, map_blocks};
/// use loshu::{Engine, Input};
///
/// let mut total = 0;
/// let inputs = [Input::bytes(b"1 2\n3 4\n\n5\n"), Input::bytes(b"6\n")];
/// let add_up = |_: loshu::grid::GridName<'_>, batch: &loshu::grid::BlockBatch| {
///     batch.iter().flat_map(|block| block.cells).sum::<i64>()
/// };
/// map_blocks(&Engine::new(), inputs, add_up, |event| match event {
///     BlockEvent::Mapped(sum) => ControlFlow::Continue(total += sum),
///     BlockEvent::Failed(_, error) => ControlFlow::Break(error),
/// })?;
/// assert_eq!(total, 21);
/// # Ok::<(), loshu::engine::EngineError>(())
/// ```
pub fn map_blocks<'a, T: Send, Break: Send>(
    engine: &'a Engine,
    inputs: impl IntoIterator<Item = Input<'a>>,
    map: impl Fn(GridName<'_>, &BlockBatch) -> T + Sync,
    mut fold: impl FnMut(BlockEvent<'_, T>) -> ControlFlow<Break> + Send,
) -> Result<Option<Break>, EngineError> {
    let job = Job::new(engine, engine.progress());
    let entries = Input::into_entries(inputs, &job)?;
    job.expect(entries.iter().map(|entry| entry.cost().size).sum());
    let mut parcels = Parcels::new(engine, entries, Some(engine.progress()));
    let mut position = 0;
    let parcels = std::iter::from_fn(|| {
        let parcel = parcels.next();
        job.advance(parcels.position().saturating_sub(position));
        position = position.max(parcels.position());
        parcel
    });

    let mut failed_file = None;
    job.run(
        parcels,
        || (Decoder::new(engine), BlockBatch::default()),
        |(decoder, batch), parcel, outlet| {
            batch.blocks_before = parcel.blocks_before;
            batch.places.clear();
            let outcome = parcel
                .squares
                .and_then(|squares| decoder.decode(squares, batch));
            let first_board = parcel.are_boards.then_some(parcel.blocks_before);
            let mapped =
                (!batch.places.is_empty()).then(|| map(parcel.place.name(first_board), batch));
            let fault = outcome.err().map(|error| {
                (
                    first_board.map(|first| first + batch.places.len() as u64),
                    error,
                )
            });
            // What is made of a batch is taken to be as large as the batch.
            outlet.emit(
                (Arc::clone(&parcel.place), mapped, fault),
                size_of_val(&batch.cells[..]),
            )
        },
        |(place, mapped, fault): (Arc<Place>, _, _)| {
            if failed_file == Some(place.part) {
                return ControlFlow::Continue(());
            }
            if let Some(mapped) = mapped {
                fold(BlockEvent::Mapped(mapped))?;
            }
            if let Some((board, error)) = fault {
                failed_file = Some(place.part);
                fold(BlockEvent::Failed(place.name(board), error))?;
            }
            ControlFlow::Continue(())
        },
    )
}
