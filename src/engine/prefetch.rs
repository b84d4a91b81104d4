//! Asks for memory ahead of a sequential read. The CPU's own prefetcher stops at every page's end.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::machine::Engine;

/// Far enough to hide a trip to memory, near enough to stay in the first cache.
const DISTANCE: usize = 4096;

impl Engine {
    /// Loads every byte once on this thread, as the kernels do, and returns their XOR. That is the
    /// least that a scan can cost.
    pub fn read_through(&self, bytes: &[u8]) -> u8 {
        let (lines, rest) = bytes.as_chunks::<64>();
        let sum = dispatch!(self.level(), simd => {
            let mut sum = u8x64::splat(simd, 0);
            for line in lines {
                prefetch(simd, line, 0);
                sum ^= u8x64::load_array_ref(simd, line);
            }
            sum.to_array()
        });
        sum.iter().chain(rest).fold(0, |sum, byte| sum ^ byte)
    }
}

/// Starts to load the cache line some way past `bytes[at]`, which need not exist.
#[inline(always)]
pub(crate) fn prefetch(simd: impl Simd, bytes: &[u8], at: usize) {
    let address = bytes.as_ptr().wrapping_add(at + DISTANCE);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        fetch(sse2, address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, address);
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn fetch(_sse2: Sse2, address: *const u8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
);
