//! Resistances from a dense inverse, for graphs so small that ordering a sparse factor takes longer.
//!
//! With one node of each component grounded, G = L⁻¹ comes from sums and products of positive numbers
//! alone, so each entry has a small relative error. Only G_uu + G_vv − 2G_uv can cancel.

use std::ops::RangeInclusive;

use ctd_core::{Job, Mass, Pseudoinverse};

use crate::{Error, Estimate, Graph, Node, Pair, Result};

/// Past this the cubic time tells, and the sparse solver is as quick.
const MOST_NODES: usize = 200;

/// Within these, nothing that matters can overflow or underflow.
const WEIGHTS: RangeInclusive<f64> = 1e-50..=1e50;

pub(super) struct Dense<'a> {
    graph: &'a Graph,
    /// G, row after row.
    inverse: Vec<f64>,
}

/// y ← y + a·x
fn add_multiple(y: &mut [f64], a: f64, x: &[f64]) {
    if a > 0.0 {
        y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
    }
}

impl<'a> Dense<'a> {
    pub fn suits(graph: &Graph) -> bool {
        graph.node_count() <= MOST_NODES && graph.weights().iter().all(|weight| WEIGHTS.contains(weight))
    }

    pub fn new(graph: &'a Graph) -> Self {
        let n = graph.node_count();
        // Row k holds the weights from k to earlier nodes, and then the chances of a step to each.
        let mut steps = vec![0.0; n * n];
        for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
            steps[u.max(v) as usize * n + u.min(v) as usize] = weight;
        }
        let mut pivots = vec![0.0; n];
        for k in (0..n).rev() {
            let (earlier, own) = steps.split_at_mut(k * n);
            let pivot: f64 = own[..k].iter().sum();
            // Eliminating k joins its neighbours: w_ij ← w_ij + w_ki w_kj / pivot.
            for i in (0..k).rev().filter(|_| pivot > 0.0) {
                own[i] /= pivot;
                add_multiple(&mut earlier[i * n..][..i], own[i], &own[..i]);
            }
            pivots[k] = pivot;
        }

        // G_kj = Σ_i p_ki G_ij + [j = k] / pivot. A component's first node has no pivot, and is its ground.
        let mut inverse = vec![0.0; n * n];
        for k in (0..n).filter(|&k| pivots[k] > 0.0) {
            let ((earlier, own), chances) = (inverse.split_at_mut(k * n), &steps[k * n..][..k]);
            for (row, &chance) in earlier.chunks_exact(n).zip(chances) {
                add_multiple(&mut own[..k], chance, row);
            }
            own[k] = pivots[k].recip() + own.iter().zip(chances).map(|(g, chance)| g * chance).sum::<f64>();
            earlier.chunks_exact_mut(n).zip(&*own).for_each(|(row, &entry)| row[k] = entry);
        }
        Self { graph, inverse }
    }
}

fn only_resistances() -> Result<Vec<Estimate>> {
    Err(Error::Invalid("a dense inverse gives only resistances".into()))
}

impl Pseudoinverse for Dense<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let n = self.graph.node_count();
        let rounding = 4.0 * n as f64 * f64::EPSILON;
        let entry = |u: Node, v: Node| Estimate::rounded(self.inverse[u as usize * n + v as usize], rounding);
        let found: Vec<_> =
            pairs.iter().map(|&[u, v]| entry(u, u) + entry(v, v) - entry(u, v) * 2.0).collect();
        match found.iter().map(|found| found.relative_error()).fold(0.0, f64::max) {
            reached if reached <= job.error => Ok(found),
            reached => Err(Error::Inaccurate { what: "a resistance", wanted: job.error, reached }),
        }
    }

    fn diagonal(&self, _: &[Node], _: Mass, _: &Job) -> Result<Vec<Estimate>> {
        only_resistances()
    }

    fn entries(&self, _: &[Pair], _: &Job) -> Result<Vec<Estimate>> {
        only_resistances()
    }

    fn passages(&self, _: &[Pair], _: Mass, _: &Job) -> Result<Vec<Estimate>> {
        only_resistances()
    }
}
