//! The bytes of an input: all at once from a map or from memory, or a window on a stream.

mod boxes;
#[cfg(unix)]
mod bus;
mod decompress;
mod map;
#[cfg(unix)]
mod pipe;
mod store;
mod stream;
mod watch;

pub(super) use decompress::decompress;
pub(super) use store::{Bytes, Mapping, Store};
pub(super) use stream::{Fill, Stream};
