//! A memory-mapped file that survives being cut short. All of the library's `unsafe` is here.
//!
//! Another process can change a mapped file. The bytes are only ever read as plain integers, with
//! bounds checks, and the scan's result is thrown away if the file's size or time changed.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::Mmap;

/// Pages are released in units of this for each thread, since each release interrupts every core.
const RELEASE_UNIT: usize = 4 << 20;

pub(in crate::grid) struct Map {
    // Declared first, so that the range is forgotten before it is unmapped.
    #[cfg(unix)]
    guard: bus::Guard,
    map: Mmap,
    /// No byte before the first will be read again, and none before the second is resident.
    finished: AtomicUsize,
    released: AtomicUsize,
}

impl Map {
    /// Maps the file, unless the system refuses, as it does under `ulimit -v`.
    pub fn new(file: &File) -> Option<Self> {
        // SAFETY: see the module's comment.
        let map = unsafe { Mmap::map(file) }.ok()?;
        #[cfg(unix)]
        drop(map.advise(memmap2::Advice::Sequential));
        // A cold file is then read in huge pages, which takes far fewer faults.
        #[cfg(target_os = "linux")]
        drop(map.advise(memmap2::Advice::HugePage));
        Some(Self {
            #[cfg(unix)]
            guard: bus::Guard::new(&map)?,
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

    pub fn release_finished(&self, threads: usize) {
        let end = self.finished.load(Relaxed) / (RELEASE_UNIT * threads) * (RELEASE_UNIT * threads);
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
            self.map.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                range.start,
                range.len(),
            )
        });
        #[cfg(not(unix))]
        drop(range);
    }

    /// Whether a page could not be read, so that zeros stood in for the file.
    pub fn faulted(&self) -> bool {
        #[cfg(unix)]
        return self.guard.faulted();
        #[cfg(not(unix))]
        false
    }
}

/// Reading past the end of a truncated file raises SIGBUS. The handler puts zeros in the map's place
/// and notes the fault, so the scan ends normally and reports it.
#[cfg(unix)]
mod bus {
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

    use libc::{c_int, c_void, sigaction, siginfo_t};

    /// Further files are streamed while this many are mapped.
    const MOST_MAPS: usize = 256;

    struct Slot {
        start: AtomicUsize,
        length: AtomicUsize,
        faulted: AtomicBool,
    }

    static SLOTS: [Slot; MOST_MAPS] = [const {
        Slot {
            start: AtomicUsize::new(0),
            length: AtomicUsize::new(0),
            faulted: AtomicBool::new(false),
        }
    }; MOST_MAPS];
    static PREVIOUS: OnceLock<sigaction> = OnceLock::new();

    pub struct Guard(&'static Slot);

    impl Guard {
        pub fn new(bytes: &[u8]) -> Option<Self> {
            PREVIOUS.get_or_init(install);
            let claim = |slot: &&Slot| {
                slot.start
                    .compare_exchange(0, bytes.as_ptr() as usize, SeqCst, SeqCst)
                    .is_ok()
            };
            let slot = SLOTS.iter().find(claim)?;
            slot.faulted.store(false, SeqCst);
            slot.length.store(bytes.len(), SeqCst);
            Some(Self(slot))
        }

        pub fn faulted(&self) -> bool {
            self.0.faulted.load(SeqCst)
        }
    }

    impl Drop for Guard {
        fn drop(&mut self) {
            self.0.length.store(0, SeqCst);
            self.0.start.store(0, SeqCst);
        }
    }

    fn install() -> sigaction {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature of SA_SIGINFO.
        unsafe {
            let (mut action, mut previous): (sigaction, sigaction) = std::mem::zeroed();
            action.sa_sigaction = on_bus_error as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        }
    }

    extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes a valid `info`. The range that is replaced is a live map of ours,
        // since a thread is reading it. Only atomics and plain system calls are used.
        unsafe {
            let address = (*info).si_addr() as usize;
            for slot in &SLOTS {
                let (start, length) = (slot.start.load(SeqCst), slot.length.load(SeqCst));
                if start != 0 && address.wrapping_sub(start) < length {
                    slot.faulted.store(true, SeqCst);
                    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
                    if libc::mmap(start as *mut c_void, length, libc::PROT_READ, flags, -1, 0)
                        != libc::MAP_FAILED
                    {
                        return;
                    }
                }
            }
            // Not ours: the access runs again and faults into the earlier handler.
            sigaction(
                signal,
                PREVIOUS.get().unwrap_or(&std::mem::zeroed()),
                std::ptr::null_mut(),
            );
        }
    }
}
