//! Decides where a chunk ends. A map and a stream are cut alike, unless the stream stalls.

use crate::grid::bytes::Fill;
use crate::grid::error::GridError;
use crate::grid::layout::{Body, Layout};
use crate::grid::limits::OVERRUN_LIMIT;

#[derive(Clone, Copy, Debug)]
pub(super) enum Cutting {
    /// Whole rows, with this many rows of the next chunk after them.
    Rows { overlap: usize },
    /// Whole cells. A chunk ends with a row if one ends within `slack` bytes of its target.
    Cells { slack: usize },
}

#[derive(Clone, Copy)]
pub(super) struct Cutter {
    pub cutting: Cutting,
    /// About how many bytes a chunk has.
    pub size: usize,
}

/// The input from the start of a chunk on.
pub(super) trait Supply {
    /// The first `length` bytes, or fewer and why.
    fn view(&mut self, length: usize) -> Result<(&[u8], Fill), GridError>;
}

/// Offsets from the start of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// The chunk's own bytes should end at about here.
    pub target: usize,
    /// They must end here, at the latest, if this is the end of a shard.
    pub stop: Option<usize>,
}

pub(super) struct Cut {
    /// Where the chunk's own bytes end.
    pub own: usize,
    /// Where its overlap ends.
    pub end: usize,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// More of the input follows.
    Cut,
    Input,
    /// No end was found within the limit. The text is decoded all the same, as it may hold a fault that says more.
    Overrun,
}

impl Cutter {
    /// Looks ever further past the target. There is no cut if the input stalls with too little.
    pub fn cut(
        self,
        layout: &Layout,
        supply: &mut impl Supply,
        goal: Goal,
    ) -> Result<Option<Cut>, GridError> {
        let mut reach = self.size / 16 + 1;
        loop {
            let (bytes, fill) = supply.view(goal.target + reach)?;
            let own = self.own_end(layout, bytes, goal);
            let cut = own.and_then(|own| self.with_overlap(layout, bytes, own));
            let take_all = |own: Option<usize>, ending| Cut {
                own: own.unwrap_or(bytes.len()),
                end: bytes.len(),
                ending,
            };
            return Ok(match (cut, fill) {
                (Some(cut), _) if cut.end < bytes.len() => Some(cut),
                (_, Fill::Ended) => Some(take_all(own, Ending::Input)),
                (_, Fill::Stalled) => self.cut_early(layout, bytes),
                _ if reach >= OVERRUN_LIMIT => Some(take_all(None, Ending::Overrun)),
                _ => {
                    reach = (2 * reach).min(OVERRUN_LIMIT);
                    continue;
                }
            });
        }
    }

    /// Cuts about half of what a stalled pipe has delivered, so that its matches need not wait for more.
    fn cut_early(self, layout: &Layout, bytes: &[u8]) -> Option<Cut> {
        let Cutting::Rows { .. } = self.cutting else {
            return None;
        };
        let halves = (1..usize::BITS).map(|halvings| bytes.len() >> halvings);
        halves.take_while(|&target| target > 0).find_map(|target| {
            let own = self.own_end(layout, bytes, Goal { target, stop: None })?;
            self.with_overlap(layout, bytes, own)
        })
    }

    /// The end of the chunk's own bytes, if `bytes` shows it.
    fn own_end(self, layout: &Layout, bytes: &[u8], Goal { target, stop }: Goal) -> Option<usize> {
        let whole_units =
            |unit| Some(target.next_multiple_of(unit)).filter(|&end| end <= bytes.len());
        let end = match (&layout.body, self.cutting) {
            (Body::Text(dialect), Cutting::Rows { .. }) => {
                dialect.next_boundary(bytes, target - 1..bytes.len())
            }
            (Body::Text(dialect), Cutting::Cells { slack }) => {
                dialect.cut_near(bytes, target, slack)
            }
            (Body::Binary(encoding), Cutting::Rows { .. }) => {
                whole_units(encoding.dtype.size * layout.shape.width)
            }
            (Body::Binary(encoding), Cutting::Cells { .. }) => whole_units(encoding.dtype.size),
        };
        stop.filter(|&stop| stop <= end.unwrap_or(bytes.len()))
            .or(end)
    }

    /// The cut for a chunk whose own bytes end at `own`, if `bytes` shows all its overlap.
    fn with_overlap(self, layout: &Layout, bytes: &[u8], own: usize) -> Option<Cut> {
        let end = match (&layout.body, self.cutting) {
            (_, Cutting::Cells { .. }) => own,
            // Otherwise every chunk of a long run of blank lines would read to the end of the run.
            (Body::Text(dialect), _) if dialect.next_row(&bytes[..own], 0).is_none() => own,
            (Body::Text(dialect), Cutting::Rows { overlap }) => {
                dialect.skip_rows(bytes, own, overlap)?
            }
            (Body::Binary(encoding), Cutting::Rows { overlap }) => {
                own + overlap * encoding.dtype.size * layout.shape.width
            }
        };
        let ending = Ending::Cut;
        (end <= bytes.len()).then_some(Cut { own, end, ending })
    }
}
