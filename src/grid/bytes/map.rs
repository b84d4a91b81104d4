//! A memory-mapped file that survives being cut short.
//!
//! Another process can change a mapped file. The bytes are only ever read as plain integers, with
//! bounds checks, and nothing that was read is delivered before the file is seen to be unchanged.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, MmapOptions};

/// Pages are released in units of this for each thread, since each release interrupts every core.
const RELEASE_UNIT: usize = 4 << 20;

pub(in crate::grid) struct Map {
    // Declared first, so that the range is forgotten before it is unmapped.
    #[cfg(unix)]
    guard: super::bus::Guard,
    map: Mmap,
    /// No byte before this will be read again.
    finished: AtomicUsize,
    /// No byte before this is resident.
    released: AtomicUsize,
}

impl Map {
    /// Maps a range of the file, unless the system refuses, as it does under `ulimit -v`.
    pub fn new(file: &File, range: Range<u64>) -> Option<Self> {
        let length = usize::try_from(range.end - range.start).ok()?;
        // SAFETY: see the module's comment.
        let map = unsafe { MmapOptions::new().offset(range.start).len(length).map(file) }.ok()?;
        #[cfg(unix)]
        drop(map.advise(memmap2::Advice::Sequential));
        // A cold file is then read in huge pages, which takes far fewer faults.
        #[cfg(target_os = "linux")]
        drop(map.advise(memmap2::Advice::HugePage));
        Some(Self {
            #[cfg(unix)]
            guard: super::bus::Guard::new(&map)?,
            map,
            finished: 0.into(),
            released: 0.into(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn mark_finished(&self, end: usize) {
        self.finished.fetch_max(end, Relaxed);
    }

    /// Whether enough is finished for a release to be worth asking how many threads there are.
    pub fn has_much_finished(&self) -> bool {
        self.finished.load(Relaxed) >= RELEASE_UNIT
    }

    /// Drops finished pages from memory, once there are enough. Any of the `threads` may call this.
    pub fn release_finished(&self, threads: usize) {
        let unit = RELEASE_UNIT * threads;
        let end = self.finished.load(Relaxed) / unit * unit;
        let start = self.released.fetch_max(end, Relaxed);
        if start < end {
            self.release(start..end);
        }
    }

    /// Drops pages from the resident set. They can still be read.
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        // SAFETY: the map is shared and read-only, so a released page reads the same afterwards.
        drop(unsafe {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            self.map
                .unchecked_advise_range(advice, range.start, range.len())
        });
        #[cfg(not(unix))]
        drop(range);
    }

    /// Whether a page could not be read, so that zeros stood in for the file.
    pub fn has_faulted(&self) -> bool {
        #[cfg(unix)]
        return self.guard.has_faulted();
        #[cfg(not(unix))]
        false
    }
}
