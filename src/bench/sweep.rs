//! Times workloads at several thread counts.
//!
//! Each round takes one sample of every pairing, so that a slow spell falls on all of them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use loshu::{Engine, SimdLevel};

use super::workload::{Prepared, side_by_side};
use super::{Machine, Measurement, Report, Workload, statistics};

/// Samples that every pairing gets, however slow it is.
const LEAST_SAMPLES: usize = 3;
/// The yardstick and the read bandwidth each get this share of a sample's time.
const SIDE_SHARE: u32 = 6;

pub struct Sweep {
    pub workloads: Vec<Workload>,
    pub threads: Vec<usize>,
    /// The time for each workload at each thread count.
    pub time: Duration,
    /// How many samples that time is split into.
    pub rounds: usize,
    /// Whether every pairing takes every round, even past its time, as a gate needs.
    pub thorough: bool,
    pub simd: SimdLevel,
}

struct Pairing<'a> {
    prepared: &'a Prepared,
    threads: usize,
    spent: Duration,
    cpu_seconds: Option<f64>,
    seconds: Vec<f64>,
    read_rates: Vec<f64>,
    yardstick: Vec<f64>,
}

impl Sweep {
    pub fn run(&self, mut on_round: impl FnMut()) -> anyhow::Result<Report> {
        let (machine, most) = (
            Machine::this(self.simd),
            self.threads.iter().copied().max().unwrap_or(1),
        );
        let prepared = self
            .workloads
            .iter()
            .map(|&workload| Prepared::new(workload, &machine, most))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let mut pairings: Vec<_> = prepared
            .iter()
            .flat_map(|prepared| {
                self.threads
                    .iter()
                    .map(move |&threads| Pairing::new(prepared, threads))
            })
            .collect();
        let slice = self.time / self.rounds as u32;

        // The warm-up brings every core up to speed, and touches the data.
        Pairing::new(&Prepared::new(Workload::Order4, &machine, most)?, most)
            .sample(self.simd, slice)?;
        for scan in prepared
            .iter()
            .filter(|prepared| !prepared.data().is_empty())
        {
            Pairing::new(scan, most).sample(self.simd, Duration::ZERO)?;
        }
        for round in 0..self.rounds {
            for pairing in &mut pairings {
                // A unit longer than a slice sits out rounds, but keeps its samples spread over the run.
                let is_owed = pairing.seconds.len() * self.rounds <= round * LEAST_SAMPLES;
                if self.thorough || is_owed || pairing.spent < slice * (round as u32 + 1) {
                    pairing.sample(self.simd, slice)?;
                }
            }
            on_round();
        }
        Ok(Report::new(
            machine,
            pairings.into_iter().map(Pairing::finish).collect(),
        ))
    }
}

impl<'a> Pairing<'a> {
    fn new(prepared: &'a Prepared, threads: usize) -> Self {
        Self {
            prepared,
            threads,
            spent: Duration::ZERO,
            cpu_seconds: Some(0.0),
            seconds: Vec::new(),
            read_rates: Vec::new(),
            yardstick: Vec::new(),
        }
    }

    fn sample(&mut self, simd: SimdLevel, slice: Duration) -> anyhow::Result<()> {
        let Self {
            prepared, threads, ..
        } = *self;
        let lanes = threads.div_ceil(prepared.workload.most_threads());
        let (start, cpu_start) = (Instant::now(), cpu_seconds());
        let rates = side_by_side(lanes, |lane| {
            let engine = Engine::new()
                .with_threads((threads + lane) / lanes)?
                .with_simd(simd)?;
            runs_per_second(start, slice, || prepared.run(&engine))
        })?;
        self.spent += start.elapsed();
        self.cpu_seconds = self
            .cpu_seconds
            .zip(cpu_start.zip(cpu_seconds()))
            .map(|(total, (start, end))| total + end - start);
        self.seconds
            .push(1.0 / (rates.iter().sum::<f64>() * prepared.units as f64));

        let start = Instant::now();
        let rates = side_by_side(threads, |_| {
            runs_per_second(start, slice / SIDE_SHARE, yardstick)
        })?;
        self.yardstick.push(1.0 / rates.iter().sum::<f64>());
        if !prepared.data().is_empty() {
            let (start, share) = (Instant::now(), prepared.data().len() / threads);
            let rates = side_by_side(threads, |lane| {
                let (engine, bytes) = (
                    Engine::new().with_simd(simd)?,
                    &prepared.data()[lane * share..][..share],
                );
                runs_per_second(start, slice / SIDE_SHARE, || {
                    black_box(engine.read_through(black_box(bytes)));
                    Ok(())
                })
            })?;
            self.read_rates
                .push(rates.iter().sum::<f64>() * share as f64);
        }
        Ok(())
    }

    fn finish(self) -> Measurement {
        let (
            Prepared {
                workload, units, ..
            },
            data,
        ) = (self.prepared, self.prepared.data());
        Measurement {
            workload: workload.to_string(),
            version: workload.version(),
            threads: self.threads,
            answer: workload.answer(),
            bytes: Some(data.len() as u64 / units).filter(|&bytes| bytes > 0),
            read_bytes_per_second: (!data.is_empty()).then(|| statistics::median(&self.read_rates)),
            cpus_used: self
                .cpu_seconds
                .map(|seconds| seconds / self.spent.as_secs_f64()),
            seconds: self.seconds,
            yardstick_seconds: self.yardstick,
        }
    }
}

/// Work that no change to loshu touches, so its time shows only how fast the machine is just now.
fn yardstick() -> anyhow::Result<()> {
    fn queens(columns: u8, falling: u8, rising: u8) -> u32 {
        let (mut free, mut count) = (!(columns | falling | rising), u32::from(columns == u8::MAX));
        while free != 0 {
            let queen = free & free.wrapping_neg();
            count += queens(
                columns | queen,
                (falling | queen) << 1,
                (rising | queen) >> 1,
            );
            free ^= queen;
        }
        count
    }
    anyhow::ensure!(
        queens(black_box(0), 0, 0) == 92,
        "the eight queens came out wrong; suspect this machine's CPU"
    );
    Ok(())
}

/// Repeats `run` at least once, until `slice` has passed since `start`.
fn runs_per_second(
    start: Instant,
    slice: Duration,
    run: impl Fn() -> anyhow::Result<()>,
) -> anyhow::Result<f64> {
    let mut runs = 0.0;
    while runs == 0.0 || start.elapsed() < slice {
        run()?;
        runs += 1.0;
    }
    Ok(runs / start.elapsed().as_secs_f64())
}

/// The CPU time of all the process's threads.
fn cpu_seconds() -> Option<f64> {
    #[cfg(unix)]
    return Duration::try_from(rustix::time::clock_gettime(
        rustix::time::ClockId::ProcessCPUTime,
    ))
    .ok()
    .map(|time| time.as_secs_f64());
    #[cfg(not(unix))]
    None
}
