//! How far estimates are from the truth, in value and in order.

/// The sizes of the relative errors of some estimates, and how well they keep the order.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Errors {
    /// The median.
    pub median: f64,
    /// The root mean square.
    pub rms: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest.
    pub worst: f64,
    /// Spearman's correlation with the truth; none if either is constant.
    pub rank_correlation: Option<f64>,
}

impl Errors {
    /// Compares two lists of the same length, which is not zero.
    pub fn new(estimates: &[f64], truth: &[f64]) -> Self {
        let mut sizes: Vec<f64> =
            estimates.iter().zip(truth).map(|(estimate, truth)| (estimate / truth - 1.0).abs()).collect();
        sizes.sort_by(f64::total_cmp);
        let quantile = |share: f64| sizes[(share * sizes.len() as f64).ceil() as usize - 1];
        Self {
            median: quantile(0.5),
            rms: (sizes.iter().map(|size| size * size).sum::<f64>() / sizes.len() as f64).sqrt(),
            p99: quantile(0.99),
            worst: quantile(1.0),
            rank_correlation: correlation(&ranks(estimates), &ranks(truth)),
        }
    }
}

/// Values this close are ties: exact answers are only so accurate.
const TIE: f64 = 2e-6;

fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// Each value's place in order, less the mean place. Ties share theirs.
fn ranks(values: &[f64]) -> Vec<f64> {
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in ascending(values).chunk_by(|&a, &b| values[b] <= values[a] * (1.0 + TIE)) {
        let rank = before as f64 + (tied.len() as f64 - values.len() as f64) / 2.0;
        tied.iter().for_each(|&i| ranks[i] = rank);
        before += tied.len();
    }
    ranks
}

fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).filter(|value| value.is_finite())
}

/// The share of the `k` least estimates that are among the `k` least in truth, or tie with them.
pub fn recall(estimates: &[f64], truth: &[f64], k: usize) -> f64 {
    let k = k.min(truth.len());
    let limit = truth[ascending(truth)[k - 1]] * (1.0 + TIE);
    ascending(estimates)[..k].iter().filter(|&&i| truth[i] <= limit).count() as f64 / k as f64
}

#[cfg(test)]
mod tests {
    use super::{Errors, recall};

    #[test]
    fn errors_match_a_worked_example() {
        let errors = Errors::new(&[1.0, 3.0, 2.25, 4.0], &[1.0, 2.0, 3.0, 4.0]);
        assert_eq!((errors.median, errors.p99, errors.worst), (0.0, 0.5, 0.5));
        assert_eq!((errors.rms, errors.rank_correlation), ((0.3125f64 / 4.0).sqrt(), Some(0.8)));
        assert_eq!(Errors::new(&[1.0, 2.0], &[3.0, 3.0]).rank_correlation, None);
    }

    #[test]
    fn recall_forgives_ties() {
        assert_eq!(recall(&[1.0, 9.0, 2.0, 3.0], &[1.0, 2.0, 2.0, 5.0], 2), 1.0);
        assert_eq!(recall(&[1.0, 9.0, 3.0, 2.0], &[1.0, 2.0, 2.0, 5.0], 2), 0.5);
    }
}
