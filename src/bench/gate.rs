//! Decides whether one build is slower than another.

use anyhow::bail;
use serde::Serialize;

use super::statistics::{self, Ratio};
use super::{Machine, Measurement, Report, Workload};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Faster,
    Same,
    Slower,
    Inconclusive,
}

#[derive(Serialize)]
pub struct Comparison {
    pub workload: String,
    pub threads: usize,
    /// This build's time over the other's.
    pub ratio: Ratio,
    pub verdict: Verdict,
}

impl Comparison {
    pub fn of<'a>(comparisons: &'a [Self], result: &Measurement) -> Option<&'a Self> {
        comparisons
            .iter()
            .find(|each| each.workload == result.workload && each.threads == result.threads)
    }
}

impl Verdict {
    /// The whole interval must lie beyond the tolerance, or within it. `tolerance` is a fraction.
    pub fn of(ratio: Ratio, tolerance: f64) -> Self {
        let (slow, fast) = (1.0 + tolerance, 1.0 / (1.0 + tolerance));
        match ratio.interval {
            Some((low, _)) if low > slow => Self::Slower,
            Some((_, high)) if high < fast => Self::Faster,
            Some((low, high)) if low >= fast && high <= slow => Self::Same,
            _ => Self::Inconclusive,
        }
    }
}

/// Refuses a baseline that a run here could not be held against, before any time is spent.
pub fn admit(
    baseline: &Report,
    machine: &Machine,
    workloads: &[Workload],
    threads: &[usize],
) -> anyhow::Result<()> {
    if let Some((name, here, there)) = machine.difference(&baseline.machine) {
        bail!(
            "it is from another kind of machine: its {name} is {there:?}, and here it is {here:?}; use --against or --compare"
        );
    }
    let mut shared = workloads
        .iter()
        .flat_map(|workload| {
            threads.iter().filter_map(move |&threads| {
                Some((workload, baseline.find(&workload.to_string(), threads)?))
            })
        })
        .peekable();
    if shared.peek().is_none() {
        bail!("there is nothing to compare: it has none of these workloads at these thread counts");
    }
    match shared.find(|(workload, old)| old.version != workload.version()) {
        Some((workload, old)) => bail!(
            "it has workload version {} of {workload}, and this build has {}; record a new baseline",
            old.version,
            workload.version()
        ),
        None => Ok(()),
    }
}

/// Compares the results that both reports have, in the same version.
pub fn judge(new: &Report, old: &Report, is_paired: bool, tolerance: f64) -> Vec<Comparison> {
    let compare = |new: &Measurement| {
        let old = old
            .find(&new.workload, new.threads)
            .filter(|old| old.version == new.version)?;
        let ratio = match (new.in_yardsticks(), old.in_yardsticks()) {
            _ if is_paired => statistics::paired_ratio(&new.seconds, &old.seconds),
            // The machine may have been busier for all of one run, which its own samples cannot show.
            (Some(new), Some(old)) => statistics::ratio(&new, &old),
            _ => statistics::ratio(&new.seconds, &old.seconds),
        };
        Some(Comparison {
            workload: new.workload.clone(),
            threads: new.threads,
            ratio,
            verdict: Verdict::of(ratio, tolerance),
        })
    };
    new.results.iter().filter_map(compare).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: [f64; 10] = [1.00, 1.01, 0.99, 1.02, 1.00, 0.98, 1.01, 1.03, 0.99, 1.00];

    fn verdict(new: [f64; 10], old: [f64; 10]) -> Verdict {
        Verdict::of(statistics::ratio(&new, &old), 0.1)
    }

    #[test]
    fn clear_changes_and_none() {
        assert_eq!(
            verdict(QUIET.map(|time| time * 1.3), QUIET),
            Verdict::Slower
        );
        assert_eq!(
            verdict(QUIET.map(|time| time * 0.7), QUIET),
            Verdict::Faster
        );
        assert_eq!(verdict(QUIET.map(|time| time * 1.04), QUIET), Verdict::Same);
    }

    #[test]
    fn a_change_at_the_tolerance_or_lost_in_noise_is_inconclusive() {
        assert_eq!(
            verdict(QUIET.map(|time| time * 1.11), QUIET),
            Verdict::Inconclusive
        );
        assert_eq!(
            verdict([0.8, 1.9, 1.0, 1.6, 0.9, 1.4, 2.2, 1.0, 1.5, 1.2], QUIET),
            Verdict::Inconclusive
        );
    }

    #[test]
    fn one_wild_sample_changes_nothing() {
        let spoiled = |factor: f64, wild: f64| {
            std::array::from_fn(|index| {
                if index == 4 {
                    wild
                } else {
                    QUIET[index] * factor
                }
            })
        };
        assert_eq!(verdict(spoiled(1.0, 9.0), QUIET), Verdict::Same);
        assert_eq!(verdict(spoiled(1.3, 0.5), QUIET), Verdict::Slower);
    }

    #[test]
    fn the_yardstick_tells_a_slow_machine_from_a_slow_build() {
        let report = |build: f64, machine: f64| {
            let (seconds, yardstick_seconds) = (
                QUIET.map(|time| time * build * machine).into(),
                vec![machine; 10],
            );
            Report::new(
                Machine::default(),
                vec![Measurement {
                    seconds,
                    yardstick_seconds,
                    ..Measurement::default()
                }],
            )
        };
        assert_eq!(
            judge(&report(1.0, 1.3), &report(1.0, 1.0), false, 0.1)[0].verdict,
            Verdict::Same
        );
        assert_eq!(
            judge(&report(1.3, 1.0), &report(1.0, 1.3), false, 0.1)[0].verdict,
            Verdict::Slower
        );
    }

    #[test]
    fn pairing_cancels_drift() {
        let drifting: [f64; 10] = std::array::from_fn(|index| 1.0 + 0.1 * index as f64);
        let slower = std::array::from_fn(|index| drifting[index] * QUIET[index] * 1.3);
        assert_eq!(verdict(slower, drifting), Verdict::Inconclusive);
        assert_eq!(
            Verdict::of(statistics::paired_ratio(&slower, &drifting), 0.1),
            Verdict::Slower
        );
    }
}
