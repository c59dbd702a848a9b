//! The extra columns that correlated errors call for.
//!
//! Standard errors give the *expected* mean square error. The one realised is a weighted sum of χ²
//! terms, one for each eigenvalue of the errors' covariance C. It has ν = (tr C)² / tr C² degrees of
//! freedom: thousands for random pairs of an expander, a few on a path, one for a single pair or a trace.

/// The covariance is judged from this many queries in this many columns.
pub(crate) const SAMPLED_QUERIES: usize = 512;
pub(crate) const SAMPLED_COLUMNS: usize = 128;

/// The realised root-mean-square error may exceed the one asked for by this factor.
const TOLERATED: f64 = 1.2;

/// χ² with one degree of freedom exceeds this less than once in a thousand times.
const RARE: f64 = 11.0;

/// One query from each of at `most` so many stretches of `count`, at uneven steps, since lists often have a period.
pub(crate) fn sample(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let stretches = count.min(most);
    (0..stretches).map(move |i| {
        let (start, end) = (i * count / stretches, (i + 1) * count / stretches);
        let golden = (i as f64 * 0.618_033_988_749_895).fract();
        start + (golden * (end - start) as f64) as usize
    })
}

/// The factor on the columns that makes a realised error beyond the tolerated one rare.
///
/// `variances` has every query's, and `deviations` a row of centred columns for each sampled query.
pub(crate) fn factor(variances: impl ExactSizeIterator<Item = f64>, deviations: &[Vec<f64>]) -> f64 {
    let count = variances.len() as f64;
    let (trace, own) = variances.fold((0.0, 0.0), |(sum, squares), v| (sum + v, squares + v * v));
    if trace * trace == 0.0 {
        return 1.0;
    }
    let concentration = (own / (trace * trace) + mutual(deviations) * (1.0 - 1.0 / count)).min(1.0);
    // The worst case for a given ν is one eigenvalue with the share 1/√ν, and the rest spread thin.
    ((1.0 + (RARE - 1.0) * concentration.sqrt()) / (TOLERATED * TOLERATED)).max(1.0)
}

/// The mean of C_ij² over different queries, relative to the squared mean of C_ii.
///
/// The product of two independent columns has the variance tr C², so the noise of few columns cancels.
fn mutual(deviations: &[Vec<f64>]) -> f64 {
    let [first, _, ..] = deviations else { return 0.0 };
    let (rows, columns) = (deviations.len() as f64, first.len());
    let couples = (columns * (columns - 1) / 2) as f64;
    let (mut products, mut trace, mut own) = (vec![0.0; columns * columns], 0.0, 0.0);
    for row in deviations {
        for (j, products) in products.chunks_exact_mut(columns).enumerate() {
            products.iter_mut().zip(&row[..j]).for_each(|(product, other)| *product += row[j] * other);
        }
        let power = |exponent| row.iter().map(|deviation| deviation.powi(exponent)).sum::<f64>();
        trace += power(2) / columns as f64;
        own += (power(2).powi(2) - power(4)) / 2.0 / couples;
    }
    let mean = products.iter().sum::<f64>() / couples;
    let all = products.iter().map(|product| product * product).sum::<f64>() / couples - mean * mean;
    // `max` also turns the 0/0 of a sample without errors into 0.
    ((all - own) / (trace * trace) * rows / (rows - 1.0)).max(0.0)
}
