//! Recognises a name for a stream that the shell has already opened, such as `/dev/stdout`.
//!
//! Such a stream must be written through its own descriptor. Opening the name again would start at
//! another position in the file, and `{ echo a; loshu … -o /dev/stdout; echo b; } > log` would
//! overwrite one part with another.

use std::fs::File;
use std::io;
use std::path::Path;

use same_file::Handle;

pub enum Stream {
    Stdout,
    Other(File),
}

/// The open stream that `path` names, if any. `handle` is that of the regular file that it leads to.
pub fn named_by(path: &Path, handle: Option<&Handle>) -> io::Result<Option<Stream>> {
    let is = |stream: io::Result<Handle>| handle.is_some() && stream.ok().as_ref() == handle;
    match descriptor_named_by(path) {
        Some(1) => Ok(Some(Stream::Stdout)),
        Some(descriptor) => duplicate(descriptor),
        None if is(Handle::stdout()) => Ok(Some(Stream::Stdout)),
        None if is(Handle::stderr()) => duplicate(2),
        None => Ok(None),
    }
}

/// The number in `/dev/fd/N`, if the path is that or a chain of links to it.
fn descriptor_named_by(path: &Path) -> Option<i32> {
    /// Linux follows no more links than this.
    const MOST_LINKS: usize = 40;
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent()?;
        if folder.canonicalize().ok()? == descriptors {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn duplicate(descriptor: i32) -> io::Result<Option<Stream>> {
    // SAFETY: the descriptor is open, since its name exists, and no other thread closes it meanwhile.
    let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) };
    Ok(Some(Stream::Other(descriptor.try_clone_to_owned()?.into())))
}

#[cfg(not(unix))]
fn duplicate(_: i32) -> io::Result<Option<Stream>> {
    Ok(None)
}
