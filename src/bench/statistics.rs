//! Rank statistics, which a few samples spoiled by a noisy neighbour do not move.

/// The normal quantile that leaves 1% on each side.
const Z: f64 = 2.326;
/// With fewer samples on a side, even a clean split could be chance.
const LEAST_SAMPLES: usize = 3;

/// How many times as long one thing takes as another, with a confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Ratio {
    pub estimate: f64,
    /// Absent if there are too few samples.
    pub interval: Option<(f64, f64)>,
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// `values` is not empty.
pub fn median(values: &[f64]) -> f64 {
    let values = sorted(values.iter().copied());
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub fn range(values: &[f64]) -> (f64, f64) {
    values
        .iter()
        .fold((f64::INFINITY, 0.0), |(least, greatest), &value| {
            (least.min(value), greatest.max(value))
        })
}

/// The median distance from the median, scaled to match a normal standard deviation.
pub fn spread(values: &[f64]) -> f64 {
    let middle = median(values);
    1.4826
        * median(
            &values
                .iter()
                .map(|value| (value - middle).abs())
                .collect::<Vec<_>>(),
        )
}

/// For samples from separate runs: the Hodges–Lehmann estimate over all pairs, with the Mann–Whitney interval.
pub fn ratio(new: &[f64], old: &[f64]) -> Ratio {
    let (m, n) = (new.len() as f64, old.len() as f64);
    let ratios = sorted(
        new.iter()
            .flat_map(|new| old.iter().map(move |old| new / old)),
    );
    trimmed(
        &ratios,
        (m * n * (m + n + 1.0) / 12.0).sqrt(),
        new.len().min(old.len()),
    )
}

/// For samples taken in turn, so that drift cancels within each pair: the same with Wilcoxon's interval.
pub fn paired_ratio(new: &[f64], old: &[f64]) -> Ratio {
    let ratios: Vec<_> = new.iter().zip(old).map(|(new, old)| new / old).collect();
    let means = sorted(
        ratios
            .iter()
            .enumerate()
            .flat_map(|(index, a)| ratios[index..].iter().map(move |b| (a * b).sqrt())),
    );
    let n = ratios.len() as f64;
    trimmed(
        &means,
        (n * (n + 1.0) * (2.0 * n + 1.0) / 24.0).sqrt(),
        ratios.len(),
    )
}

/// `deviation` is that of the rank statistic, which counts the values on one side of the true ratio.
fn trimmed(values: &[f64], deviation: f64, samples: usize) -> Ratio {
    let dropped = (values.len() as f64 / 2.0 - Z * deviation - 0.5).max(0.0) as usize;
    Ratio {
        estimate: median(values),
        interval: (samples >= LEAST_SAMPLES)
            .then(|| (values[dropped], values[values.len() - 1 - dropped])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_and_spread_ignore_an_outlier() {
        assert_eq!(median(&[4.0, 1.0, 2.0, 900.0]), 3.0);
        assert_eq!(spread(&[9.0, 10.0, 11.0, 10.0, 900.0]), 1.4826);
    }

    #[test]
    fn intervals_match_the_tables() {
        // At 1% on one side, U is 19 for two samples of 10, and T is 5 for 10 pairs. The approximation
        // may only widen the interval, and by one rank at most.
        let new: Vec<_> = (0..10).map(|step| 2f64.powi(10 * step)).collect();
        let old: Vec<_> = (0..10).map(|step| 2f64.powi(-step)).collect();
        let (low, high) = ratio(&new, &old).interval.unwrap();
        assert!(
            [(18.0, 81.0), (19.0, 80.0)].contains(&(low.log2(), high.log2())),
            "{low} {high}"
        );
        let powers: Vec<_> = (0..10)
            .map(|step| 2f64.powi(2 << step).min(1e150))
            .collect();
        let (low, _) = paired_ratio(&powers, &[1.0; 10]).interval.unwrap();
        assert!([6.0, 8.0].contains(&low.log2()), "{low}");
    }

    #[test]
    fn two_samples_give_no_interval() {
        assert_eq!(
            ratio(&[2.0, 2.0], &[1.0; 9]),
            Ratio {
                estimate: 2.0,
                interval: None
            }
        );
    }
}
