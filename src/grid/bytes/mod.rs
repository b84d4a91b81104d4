//! The bytes of an input: all at once from a map or from memory, or a window on a stream.

mod blob;
mod boxes;
#[cfg(unix)]
mod bus;
mod decompress;
mod frames;
mod map;
#[cfg(unix)]
mod pipe;
mod store;
mod stream;
mod watch;

#[cfg(any(feature = "parquet", feature = "sheets"))]
pub(super) use blob::BlobReader;
pub(super) use blob::{Blob, Mapping};
pub(super) use decompress::{Compression, decompress};
pub(super) use store::{Bytes, History, Store};
pub(super) use stream::{Fill, Reader, Stream};
