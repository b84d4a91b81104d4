//! Survives the SIGBUS that reading past the end of a truncated map raises.
//!
//! The handler notes the fault and puts zeros in the map's place, so the reading thread carries on
//! until it next verifies the file. Any other SIGBUS goes to the handler that was there before.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use libc::{c_int, c_void, sigaction, siginfo_t};

/// Further files are streamed while this many are mapped.
const MOST_MAPS: usize = 256;

type Handler = extern "C" fn(c_int);
type InfoHandler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// One map's range of addresses. A free slot starts at 0.
struct Slot {
    start: AtomicUsize,
    length: AtomicUsize,
    has_faulted: AtomicBool,
}

static SLOTS: [Slot; MOST_MAPS] = [const {
    Slot {
        start: AtomicUsize::new(0),
        length: AtomicUsize::new(0),
        has_faulted: AtomicBool::new(false),
    }
}; MOST_MAPS];
static PREVIOUS: OnceLock<sigaction> = OnceLock::new();

/// Keeps a map's range known to the handler.
pub(super) struct Guard(&'static Slot);

impl Guard {
    pub fn new(map: &[u8]) -> Option<Self> {
        PREVIOUS.get_or_init(install);
        // A map of part of a file begins at the page before its first byte.
        let lead = map.as_ptr() as usize % rustix::param::page_size();
        let start = map.as_ptr() as usize - lead;
        let claim = |slot: &&Slot| {
            slot.start
                .compare_exchange(0, start, SeqCst, SeqCst)
                .is_ok()
        };
        let slot = SLOTS.iter().find(claim)?;
        slot.has_faulted.store(false, SeqCst);
        slot.length.store(lead + map.len(), SeqCst);
        Some(Self(slot))
    }

    pub fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.length.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

/// Installs the handler, and returns the one that was there.
fn install() -> sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature of SA_SIGINFO.
    unsafe {
        let mut action: sigaction = std::mem::zeroed();
        let mut previous: sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as InfoHandler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    }
}

/// Only atomics and plain system calls may be used from here on.
extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`.
    let (code, address) = unsafe { ((*info).si_code, (*info).si_addr() as usize) };
    // A signal that a process sent has no address.
    let is_fault = matches!(code, libc::BUS_ADRALN | libc::BUS_ADRERR | libc::BUS_OBJERR);
    if !(is_fault && fill_with_zeros(address)) {
        pass_on(signal, info, context, is_fault);
    }
}

/// Replaces the map that holds `address`, if it is one of ours.
fn fill_with_zeros(address: usize) -> bool {
    SLOTS.iter().any(|slot| {
        let start = slot.start.load(SeqCst);
        let length = slot.length.load(SeqCst);
        if start == 0 || address.wrapping_sub(start) >= length {
            return false;
        }
        slot.has_faulted.store(true, SeqCst);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: the range is a live map of ours, since a thread is reading it.
        let zeros =
            unsafe { libc::mmap(start as *mut c_void, length, libc::PROT_READ, flags, -1, 0) };
        zeros != libc::MAP_FAILED
    })
}

/// Does what would have happened without our handler, which stays installed.
fn pass_on(signal: c_int, info: *mut siginfo_t, context: *mut c_void, is_fault: bool) {
    let previous = PREVIOUS.get();
    let handler = previous.map_or(libc::SIG_DFL, |action| action.sa_sigaction);
    let takes_info = previous.is_some_and(|action| action.sa_flags & libc::SA_SIGINFO != 0);
    // SAFETY: the handler is a function with the signature that its flags declare.
    unsafe {
        match handler {
            libc::SIG_IGN if !is_fault => {}
            // A fault cannot be ignored. The signal arrives, and ends the process, on return.
            libc::SIG_IGN | libc::SIG_DFL => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            _ if takes_info => {
                std::mem::transmute::<usize, InfoHandler>(handler)(signal, info, context);
            }
            _ => std::mem::transmute::<usize, Handler>(handler)(signal),
        }
    }
}
