//! Working memory for cells, which is refused with an error where there is not enough.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::engine::available_memory;
use crate::grid::error::{GridError, Limit};

/// Allocations from this size up are held against the free memory, since overcommit would grant
/// them and kill the process later.
const CHECKED_BYTES: u64 = 128 << 20;

/// Less memory than this comes from the heap. A map costs system calls, and unmapping it interrupts
/// every core, which would take longer than a small grid does.
const LEAST_MAP: usize = 64 << 10;
/// From this size, huge pages save more in faults than they cost in clearing.
#[cfg(target_os = "linux")]
const LEAST_HUGE: usize = 4 << 20;

/// Memory that starts as zeros, and is aligned for any integer. Large amounts cost nothing until they are touched.
pub(crate) enum Pages {
    Heap(Vec<u128>),
    Map(MmapMut),
}

impl Default for Pages {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Pages {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(words) => bytemuck::cast_slice(words),
            Self::Map(map) => map,
        }
    }

    #[inline(always)]
    fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(words) => bytemuck::cast_slice_mut(words),
            Self::Map(map) => map,
        }
    }

    /// All the memory, grown to at least `length` items. The first `keep` items survive.
    #[inline(always)]
    pub fn reserve<T: Pod>(&mut self, length: usize, keep: usize) -> Result<&mut [T], GridError> {
        if self.bytes().len() / size_of::<T>() < length {
            self.grow(length.saturating_mul(size_of::<T>()), keep * size_of::<T>())?;
        }
        Ok(bytemuck::cast_slice_mut(self.bytes_mut()))
    }

    /// Moves the bytes of `range` to the start.
    pub fn shift(&mut self, range: std::ops::Range<usize>) {
        self.bytes_mut().copy_within(range, 0);
    }

    #[cold]
    fn grow(&mut self, bytes: usize, keep: usize) -> Result<(), GridError> {
        let held = self.bytes().len();
        let mut pages = Self::allocate(bytes.max(2 * held))
            .or_else(|| Self::allocate(bytes.max(held + held / 8)))
            .ok_or(Limit::CellMemory { bytes })?;
        let keep = keep.min(held);
        pages.bytes_mut()[..keep].copy_from_slice(&self.bytes()[..keep]);
        *self = pages;
        Ok(())
    }

    fn allocate(bytes: usize) -> Option<Self> {
        if bytes < LEAST_MAP {
            return Some(Self::Heap(vec![0; bytes.div_ceil(size_of::<u128>())]));
        }
        let bytes = bytes.min(usize::MAX / 2).next_multiple_of(LEAST_MAP);
        let map = can_spare(bytes as u64)
            .then(|| MmapMut::map_anon(bytes))?
            .ok()?;
        #[cfg(target_os = "linux")]
        if bytes >= LEAST_HUGE {
            drop(map.advise(memmap2::Advice::HugePage));
        }
        Some(Self::Map(map))
    }
}

/// Whether this much memory may be asked for.
pub(in crate::grid) fn can_spare(bytes: u64) -> bool {
    bytes < CHECKED_BYTES || available_memory().is_none_or(|free| bytes <= free)
}
