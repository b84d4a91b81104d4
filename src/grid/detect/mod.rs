//! Looks at the start of an input. Most of this decides how to read lines of cells, by three rules.
//!
//! 1. **A reading accounts for every field.** `separators` splits the sample by each separator, and
//!    takes the first whose rows have one length and hold only cells after their labels.
//! 2. **Nothing that could be a cell is dropped on a guess.** `titles` skips a line, and `labels` a
//!    column, only if it could not be cells with a marker for the missing ones. Where numbers may be
//!    a header or an index, `numbering` asks. The decoder then holds every later line to the result.
//! 3. **An option always wins.**

mod digits;
mod header;
mod labels;
mod numbering;
mod probe;
mod record;
mod runs;
mod sample;
mod separators;
mod table;
mod titles;
mod token;
mod words;

pub(super) use digits::find_digit_strings;
pub(super) use header::refuse_coordinates;
#[cfg(any(feature = "arrow", feature = "parquet"))]
pub(super) use header::{are_coordinates, is_index_name};
pub(super) use numbering::drop_numbering;
pub(super) use probe::{HEAD_BYTES, Probe};
pub(crate) use runs::{LEAST_RUN, may_be_numbering};
pub(super) use sample::{Line, LineReader, Sample};
pub(super) use separators::choose_table;
pub(super) use table::Table;
pub(super) use words::Words;
