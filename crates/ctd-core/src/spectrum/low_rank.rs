//! L⁺ ≈ ZZᵀ, where Z = UΛ^-½ has each component's lowest eigenvectors.
//!
//! What is left out is positive semidefinite, so every distance is underestimated, and on
//! well-connected graphs grossly. A sample of exact resistances shows by how much. A few pairs may
//! hold nearly all of that error, such as those within one of many loosely joined pieces, so the sample
//! favours the pairs that look worst, and weighs them the less.

use rayon::prelude::*;

use super::Eigensolver;
use crate::{
    Array, Error, Estimate, Graph, Job, Laplacian, Mass, Node, Pair, Pseudoinverse, Result, Workload,
};

/// Pairs in the sample, which gives the shortfall to about a tenth of itself, and the error of each.
const SAMPLE: usize = 128;
const SAMPLE_ERROR: f64 = 1e-4;

/// The random pairs that the sample is chosen from.
const POOL: usize = 1 << 16;

/// A pair of the sample, and the share of all pairs that it stands for.
struct Sampled {
    pair: Pair,
    share: f64,
}

/// The low-rank L⁺. Clones share their storage.
#[derive(Clone, Debug)]
pub struct LowRank {
    graph: Graph,
    rank: usize,
    rows: Array<f64>,
    shortfall: f64,
}

impl LowRank {
    /// Finds `rank` eigenvectors of each component, or all where there are fewer.
    pub fn new(solver: &Eigensolver<'_>, rank: usize) -> Result<Self> {
        let (graph, sizes) = (solver.graph, solver.graph.components().sizes());
        let rank = rank.min(sizes.first().map_or(0, |&size| size as usize - 1));
        let spectra = solver.eigenpairs(rank, Laplacian::Combinatorial)?;
        let rows = spectra.scaled(graph, |_, value| value.sqrt().recip()).coordinates;
        let mut low_rank = Self::from_rows(graph.clone(), rank, rows.into(), solver.job.error)?;

        let sample = low_rank.sample(solver.settings.seed);
        if !sample.is_empty() {
            let job = &Job { error: SAMPLE_ERROR, monitor: solver.job.monitor.clone() };
            let pairs: Vec<Pair> = sample.iter().map(|sampled| sampled.pair).collect();
            let exact = (solver.exact)(Workload::pairs(SAMPLE))?.resistances(&pairs, job)?;
            let mut mean = 0.0;
            for (Sampled { pair, share }, exact) in sample.into_iter().zip(exact) {
                mean += share * (1.0 - low_rank.resistance(pair) / exact.value).powi(2);
            }
            low_rank.shortfall = mean.sqrt().clamp(SAMPLE_ERROR, 1.0);
        }
        Ok(low_rank)
    }

    /// Puts one together again from its [`rank`](Self::rank), [`rows`](Self::rows) and [`shortfall`](Self::shortfall).
    pub fn from_rows(graph: Graph, rank: usize, rows: Array<f64>, shortfall: f64) -> Result<Self> {
        if graph.node_count().checked_mul(rank) != Some(rows.len()) {
            let (count, nodes) = (rows.len(), graph.node_count());
            return Err(Error::Invalid(format!("{count} numbers are not {rank} for each of {nodes} nodes")));
        }
        Ok(Self { graph, rank, rows, shortfall })
    }

    /// The columns of Z.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// Z, with a row for each node.
    pub fn rows(&self) -> &Array<f64> {
        &self.rows
    }

    /// The share of R that it misses, as a root mean square over random pairs.
    pub fn shortfall(&self) -> f64 {
        self.shortfall
    }

    /// Pairs from the components that have more eigenvectors than were kept: one from each stratum of a
    /// random pool. The strata are narrowest where the degrees foretell most beside the resistance found.
    fn sample(&self, seed: u64) -> Vec<Sampled> {
        let pool = self.graph.components().random_pairs(POOL, self.rank + 1, seed);
        if pool.is_empty() {
            return Vec::new();
        }
        let local =
            |pair: Pair| pair.iter().map(|&node| self.graph.degrees()[node as usize].recip()).sum::<f64>();
        let mut pool: Vec<(f64, Pair)> =
            pool.into_iter().map(|pair| (self.resistance(pair) / local(pair), pair)).collect();
        pool.sort_by(|a, b| a.0.total_cmp(&b.0));
        let border = |stratum: usize| (stratum as f64 / SAMPLE as f64).powi(2);
        let middle = |stratum: usize| {
            let (start, end) = (border(stratum), border(stratum + 1));
            Sampled { pair: pool[(start.midpoint(end) * pool.len() as f64) as usize].1, share: end - start }
        };
        (0..SAMPLE).map(middle).collect()
    }

    fn row(&self, node: Node) -> &[f64] {
        &self.rows[node as usize * self.rank..][..self.rank]
    }

    fn resistance(&self, [u, v]: Pair) -> f64 {
        crate::squared_distance::<_, 8>(self.row(u), self.row(v))
    }

    /// The error of a squared length, which is the share 1 − `shortfall` of the true one.
    fn error(&self, square: f64) -> f64 {
        square * self.shortfall / (1.0 - self.shortfall).max(f64::EPSILON)
    }

    fn estimate(&self, square: f64) -> Estimate {
        Estimate { value: square, error: self.error(square) }
    }
}

fn each<T: Sync>(
    items: &[T],
    job: &Job,
    value: impl Fn(&T) -> Estimate + Sync + Send,
) -> Result<Vec<Estimate>> {
    job.monitor.check()?;
    Ok(items.par_iter().with_min_len(1 << 12).map(value).collect())
}

impl Pseudoinverse for LowRank {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        each(pairs, job, |&pair| self.estimate(self.resistance(pair)))
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        let (components, rank) = (self.graph.components(), self.rank);
        let mut centres = vec![0.0; components.count() * rank];
        // The rows' plain mean is zero already.
        if mass != Mass::Uniform {
            let (weight, totals) = (mass.of(&self.graph)?, mass.totals(&self.graph)?);
            for node in self.graph.nodes().filter(|&node| weight(node) > 0.0) {
                let (component, row) = (components.of(node), self.row(node));
                let share = weight(node) / totals[component];
                centres[component * rank..].iter_mut().zip(row).for_each(|(centre, x)| *centre += share * x);
            }
        }
        each(nodes, job, |&node| {
            self.estimate(crate::squared_distance::<_, 8>(
                self.row(node),
                &centres[components.of(node) * rank..][..rank],
            ))
        })
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let dot = |u: Node, v: Node| self.row(u).iter().zip(self.row(v)).map(|(a, b)| a * b).sum::<f64>();
        each(pairs, job, |&[u, v]| Estimate {
            value: dot(u, v),
            error: self.error(dot(u, u).sqrt() * dot(v, v).sqrt()),
        })
    }

    fn passages(&self, _pairs: &[Pair], _mass: Mass, _job: &Job) -> Result<Vec<Estimate>> {
        Err(Error::Invalid(
            "hitting times and costs need solves: a low-rank form can make them negative".into(),
        ))
    }
}
