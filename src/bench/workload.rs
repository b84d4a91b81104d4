//! The fixed units of work, and how each is checked.

use std::sync::Mutex;
use std::thread;

use anyhow::{Context, ensure};
use loshu::enumerate::Method;
use loshu::generate::{Dump, Encoding};
use loshu::{Engine, Enumerate, Input, Scan};
use memmap2::MmapMut;

use super::Machine;

const WIDTH: usize = 8192;
const PLANTED: u64 = 100;
/// Scan data is this many times the last-level caches, and at least this much, where memory allows.
const CACHE_MULTIPLE: u64 = 8;
const LEAST_BYTES: u64 = 256 << 20;
const BYTES_PER_THREAD: u64 = 32 << 20;
/// Each of the two scans may take this share of the free memory.
const MEMORY_SHARE: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Workload {
    /// Scan 1024 × 8192 digits of CSV for order 3
    #[value(alias = "text-scan")]
    ScanText,
    /// Scan 2048 × 8192 bytes for order 4
    #[value(alias = "binary-scan")]
    ScanBinary,
    /// Count the 7040 squares of order 4 by the cell search
    Order4,
    /// Count the 2,202,441,792 squares of order 5 by series
    Order5,
}

impl Workload {
    /// Raised whenever the unit of work changes, which makes older times incomparable.
    pub fn version(self) -> u32 {
        1
    }

    /// The answer for one unit. The counts are published ones, and only check what is computed.
    pub fn answer(self) -> u64 {
        match self {
            Self::ScanText | Self::ScanBinary => PLANTED,
            Self::Order4 => 7040,
            Self::Order5 => 2_202_441_792,
        }
    }

    /// The most threads that one run keeps busy. More threads run several side by side.
    pub(super) fn most_threads(self) -> usize {
        match self {
            Self::ScanText | Self::ScanBinary => usize::MAX,
            Self::Order4 => 1,
            Self::Order5 => 32,
        }
    }
}

/// A workload with its data.
pub(super) struct Prepared {
    pub workload: Workload,
    /// Copies of the unit's grid, one below the other. No square spans two.
    data: Option<MmapMut>,
    /// How many units one run does.
    pub units: u64,
}

impl Prepared {
    pub fn new(workload: Workload, machine: &Machine, threads: usize) -> anyhow::Result<Self> {
        let (rows, range, order, encoding) = match workload {
            Workload::ScanText => (1024, 1..=9, 3, Encoding::Text(b',')),
            Workload::ScanBinary => (2048, 1..=16, 4, Encoding::Npy),
            Workload::Order4 | Workload::Order5 => {
                return Ok(Self {
                    workload,
                    data: None,
                    units: 1,
                });
            }
        };
        let mut file = Vec::new();
        Dump {
            range,
            order,
            planted: PLANTED,
            ..Dump::new(rows, WIDTH as u64)
        }
        .write(
            &Engine::new().with_threads(threads)?,
            encoding,
            None,
            &mut file,
        )?;
        let unit = &file[file.len() % WIDTH..];
        let wanted = (CACHE_MULTIPLE * machine.cache_bytes.unwrap_or(0))
            .max(LEAST_BYTES)
            .max(BYTES_PER_THREAD * threads as u64);
        let units = (wanted
            .min(loshu::engine::available_memory().map_or(u64::MAX, |free| free / MEMORY_SHARE))
            / unit.len() as u64)
            .max(1);
        let mut data = MmapMut::map_anon(units as usize * unit.len())
            .context("cannot get memory for the scan workloads")?;
        // As the page cache holds a large file.
        #[cfg(target_os = "linux")]
        drop(data.advise(memmap2::Advice::HugePage));
        // The threads that write pages first decide which NUMA nodes hold them.
        let copies = Mutex::new(data.chunks_exact_mut(unit.len()));
        side_by_side(threads, |_| {
            while let Some(copy) = copies.lock().ok().and_then(|mut copies| copies.next()) {
                copy.copy_from_slice(unit);
            }
            Ok(())
        })?;
        Ok(Self {
            workload,
            data: Some(data),
            units,
        })
    }

    /// What a scan reads.
    pub fn data(&self) -> &[u8] {
        self.data.as_deref().unwrap_or_default()
    }

    /// Does [`Self::units`] of work, and fails if the answer is wrong.
    pub fn run(&self, engine: &Engine) -> anyhow::Result<()> {
        let answer = match self.workload {
            Workload::ScanText => Scan::new(engine)
                .count(Input::bytes(self.data()))?
                .count()
                .into(),
            Workload::ScanBinary => Scan::new(engine)
                .orders(4)
                .count(Input::cells(self.data(), WIDTH))?
                .count()
                .into(),
            Workload::Order4 => Enumerate::new(engine, 4).method(Method::Cells).count()?,
            Workload::Order5 => Enumerate::new(engine, 5).method(Method::Series).count()?,
        };
        let wanted = u128::from(self.workload.answer() * self.units);
        ensure!(
            answer == wanted,
            "{} counted {answer}, not {wanted}, so there is no score; suspect this machine's memory or CPU",
            self.workload
        );
        Ok(())
    }
}

/// Runs `lanes` copies of `work` at once, the first on this thread.
pub(super) fn side_by_side<T: Send>(
    lanes: usize,
    work: impl Fn(usize) -> anyhow::Result<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |lane| thread::Builder::new().spawn_scoped(scope, move || work(lane));
        let others = (1..lanes)
            .map(spawn)
            .collect::<Result<Vec<_>, _>>()
            .context("cannot start the threads; ask for fewer with --threads")?;
        let join = |other: thread::ScopedJoinHandle<'_, _>| {
            other
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        [work(0)]
            .into_iter()
            .chain(others.into_iter().map(join))
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flipped_bit_is_an_error_and_not_a_score() {
        let mut prepared = Prepared::new(Workload::ScanBinary, &Machine::default(), 1).unwrap();
        prepared.run(&Engine::new()).unwrap();
        let corner = Scan::new(&Engine::new())
            .orders(4)
            .count(Input::cells(prepared.data(), WIDTH))
            .unwrap()
            .largest
            .unwrap();
        prepared.data.as_mut().unwrap()[corner.row as usize * WIDTH + corner.column as usize] ^= 1;
        assert!(
            prepared
                .run(&Engine::new())
                .unwrap_err()
                .to_string()
                .contains("no score")
        );
    }
}
