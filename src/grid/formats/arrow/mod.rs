//! Arrow IPC, as a file or as a stream. Feather is such a file.

mod arrays;
mod file;
mod messages;

pub(super) use file::open;
