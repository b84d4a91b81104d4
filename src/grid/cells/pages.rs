//! Working memory for cells, which is refused with an error where there is not enough.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::engine::available_memory;
use crate::grid::error::{GridError, Limit};

/// Allocations from this size up are held against the free memory, since overcommit would grant
/// them and kill the process later.
const CHECKED_BYTES: usize = 128 << 20;

/// Page-aligned memory that starts as zeros and costs nothing until it is touched.
#[derive(Default)]
pub(crate) struct Pages(Option<MmapMut>);

impl Pages {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.0
            .as_deref()
            .unwrap_or(bytemuck::cast_slice::<u64, u8>(&[]))
    }

    /// All the memory, grown to at least `length` items. The first `keep` items survive.
    #[inline(always)]
    pub fn reserve<T: Pod>(&mut self, length: usize, keep: usize) -> Result<&mut [T], GridError> {
        if self.0.is_none() || self.bytes().len() / size_of::<T>() < length {
            self.grow(length.saturating_mul(size_of::<T>()), keep * size_of::<T>())?;
        }
        Ok(self
            .0
            .as_deref_mut()
            .map_or(&mut [], bytemuck::cast_slice_mut))
    }

    /// Moves the bytes of `range` to the start.
    pub fn shift(&mut self, range: std::ops::Range<usize>) {
        if let Some(bytes) = &mut self.0 {
            bytes.copy_within(range, 0);
        }
    }

    #[cold]
    fn grow(&mut self, bytes: usize, keep: usize) -> Result<(), GridError> {
        let allocate = |size: usize| {
            let size = size.clamp(1, usize::MAX / 2).next_multiple_of(1 << 16);
            let fits =
                size < CHECKED_BYTES || available_memory().is_none_or(|free| size as u64 <= free);
            fits.then(|| MmapMut::map_anon(size).ok()).flatten()
        };
        let held = self.bytes().len();
        let mut pages = allocate(bytes.max(2 * held))
            .or_else(|| allocate(bytes.max(held + held / 8)))
            .ok_or(Limit::CellMemory { bytes })?;
        #[cfg(target_os = "linux")]
        if pages.len() >= 4 << 20 {
            drop(pages.advise(memmap2::Advice::HugePage));
        }
        let keep = keep.min(self.bytes().len());
        pages[..keep].copy_from_slice(&self.bytes()[..keep]);
        self.0 = Some(pages);
        Ok(())
    }
}
