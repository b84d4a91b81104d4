//! Reads a pipe without ever blocking for long, so that a job can end while the writer is silent.

use std::fs::File;
use std::io::{self, Read};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::stream::Stall;

/// Too short for a person to notice, and too long for a busy writer to pause.
const PATIENCE: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 20_000_000,
};

pub(super) struct Pipe(File);

impl Pipe {
    pub fn new(file: File) -> Self {
        // A larger pipe halves the hand-overs between the writer and the reader.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        Self(file)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut watched = [PollFd::new(&self.0, PollFlags::IN)];
        if poll(&mut watched, Some(&PATIENCE))? == 0 {
            return Err(io::Error::new(io::ErrorKind::WouldBlock, Stall));
        }
        self.0.read(buffer)
    }
}
