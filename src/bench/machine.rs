//! What a report says about the machine that made it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use loshu::{Engine, SimdLevel};
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// What is unknown is `null`. The last three come from Linux only.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub cpu: String,
    pub arch: String,
    pub os: String,
    pub simd: String,
    /// The CPUs that the process may use.
    pub threads: usize,
    pub memory_bytes: u64,
    /// Which CPUs, as `taskset` writes them.
    pub affinity: Option<String>,
    pub numa_nodes: Option<usize>,
    /// All the last-level caches together.
    pub cache_bytes: Option<u64>,
}

impl Machine {
    pub fn this(simd: SimdLevel) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        Self {
            cpu: system
                .cpus()
                .first()
                .map(|cpu| cpu.brand().trim())
                .filter(|brand| !brand.is_empty())
                .unwrap_or("unknown")
                .to_owned(),
            arch: std::env::consts::ARCH.to_owned(),
            os: std::env::consts::OS.to_owned(),
            simd: simd.to_string(),
            threads: Engine::new().threads(),
            memory_bytes: system.total_memory(),
            affinity: status
                .lines()
                .find_map(|line| line.strip_prefix("Cpus_allowed_list:"))
                .map(|list| list.trim().to_owned()),
            numa_nodes: Some(numbered(Path::new("/sys/devices/system/node"), "node").count())
                .filter(|&count| count > 0),
            cache_bytes: last_level_cache_bytes(),
        }
    }

    /// The first way in which `other` is a different kind of machine: its name, and the two values.
    pub fn difference(&self, other: &Self) -> Option<(&'static str, String, String)> {
        let traits = |machine: &Self| {
            [
                machine.cpu.clone(),
                machine.arch.clone(),
                machine.os.clone(),
                machine.simd.clone(),
                machine.threads.to_string(),
            ]
        };
        let pairs = ["cpu", "arch", "os", "simd", "threads"]
            .into_iter()
            .zip(traits(self).into_iter().zip(traits(other)));
        pairs
            .map(|(name, (mine, theirs))| (name, mine, theirs))
            .find(|(_, mine, theirs)| mine != theirs)
    }
}

/// The entries of a folder that are `prefix` and a number.
fn numbered(folder: &Path, prefix: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let is_numbered = |entry: &fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .and_then(|name| name.strip_prefix(prefix)?.parse::<u32>().ok())
            .is_some()
    };
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_numbered);
    entries
        .map(|entry| entry.path())
        .collect::<Vec<_>>()
        .into_iter()
}

fn last_level_cache_bytes() -> Option<u64> {
    let describe = |cache: PathBuf| {
        let read = |name: &str| Some(fs::read_to_string(cache.join(name)).ok()?.trim().to_owned());
        Some((
            (read("level")?, read("shared_cpu_list")?),
            read("size")?.strip_suffix('K')?.parse::<u64>().ok()? << 10,
        ))
    };
    let cpus = numbered(Path::new("/sys/devices/system/cpu"), "cpu");
    let caches: BTreeMap<_, _> = cpus
        .flat_map(|cpu| numbered(&cpu.join("cache"), "index"))
        .filter_map(describe)
        .collect();
    let (last_level, _) = caches.keys().next_back()?;
    Some(
        caches
            .iter()
            .filter(|((level, _), _)| level == last_level)
            .map(|(_, bytes)| bytes)
            .sum(),
    )
}
