//! How much memory the process can still have.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The bytes that the machine, or the container if it is smaller, can spare. Caches count as spare.
pub fn available_memory() -> Option<u64> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| {
        limits.total_memory.saturating_sub(limits.rss)
    });
    (system.total_memory() > 0).then(|| system.available_memory().min(container))
}
