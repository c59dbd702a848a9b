//! The eigenpairs of a small component from its dense matrix, in cubic time.
//!
//! The usual method is off by a share of the largest eigenvalue. Where that would swamp the smallest,
//! Jacobi rotations of a factor made without subtraction find each to full relative accuracy
//! (Demmel and Veselić, *Jacobi's method is more accurate than QR*).

use faer::Mat;

use super::pencil::{Goal, Modes, Pencil, Request};
use super::small;
use crate::support::prices::eigenvalues;
use crate::{Estimate, Monitor, Result};

/// Jacobi's method converges quadratically, and is usually done in under ten sweeps.
const MOST_SWEEPS: usize = 60;

/// The bytes needed for a component of `nodes` nodes.
pub(super) fn memory(nodes: usize) -> u64 {
    (nodes as u64).saturating_pow(2).saturating_mul(56)
}

pub(super) fn solve(pencil: &Pencil<'_>, request: Request) -> Result<Modes> {
    // The earth is one more node, too heavy to move. Its eigenvalue takes the place of the zero.
    let (own, mut masses) = (pencil.masses.len(), pencil.masses.clone());
    masses.extend((pencil.leak > 0.0).then_some(f64::INFINITY));
    let nodes = masses.len();
    pencil.monitor.start("finding eigenvalues", 1, eigenvalues::DENSE * (nodes as f64).powi(3))?;
    let roots: Vec<f64> = masses.iter().map(|mass| mass.sqrt()).collect();
    let mut weights =
        Mat::from_fn(nodes, nodes, |u, v| if (u == own) != (v == own) { pencil.leak } else { 0.0 });
    for edge in (pencil.edges)() {
        let [u, v] = edge.ends.map(|end| end as usize);
        (weights[(u, v)], weights[(v, u)]) = (edge.weight, edge.weight);
    }
    // −M^-½ L M^-½, whose largest eigenvalues are the ones wanted.
    let negated = Mat::from_fn(nodes, nodes, |u, v| match u == v {
        true => -weights.col(u).sum() / masses[u],
        false => weights[(u, v)] / roots[u] / roots[v],
    });
    let rounding = f64::EPSILON * (8.0 + nodes as f64);
    let usual = small::eigen(negated.as_ref()).and_then(|(values, vectors)| {
        let error = rounding * -values[nodes - 1];
        let pair = |i: usize| (Estimate { value: -values[i], error }, vectors.col_as_slice(i).to_vec());
        let share = error / -values[1];
        (request.excess(share, share) <= 1.0).then(|| (1..=request.count).map(pair).collect())
    });
    let pairs: Vec<(Estimate, Vec<f64>)> = match usual {
        Some(pairs) => pairs,
        None => {
            let mut columns = factor(weights, &masses);
            if !rotate(&mut columns, rounding, pencil.monitor)? {
                return Err(request.failure(f64::INFINITY));
            }
            columns.sort_by(|a, b| a.length.total_cmp(&b.length));
            let pair =
                |column: Column| (Estimate::rounded(column.length.powi(2), rounding), column.direction);
            columns.into_iter().take(request.count).map(pair).collect()
        }
    };
    pencil.monitor.advance(1)?;
    let rows = if request.goal == Goal::Values { 0 } else { own };
    let row =
        |node: usize| pairs.iter().map(move |(_, vector)| vector[node]).zip(std::iter::repeat(roots[node]));
    Ok(Modes {
        values: pairs.iter().map(|&(value, _)| value).collect(),
        vectors: (0..rows).flat_map(row).map(|(entry, root)| entry / root).collect(),
    })
}

/// A vector whose length is kept apart, so that no product underflows.
struct Column {
    length: f64,
    direction: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Column {
    fn normalise(&mut self) {
        let norm = dot(&self.direction, &self.direction).sqrt();
        self.direction.iter_mut().for_each(|entry| *entry /= norm);
        self.length *= norm;
    }
}

/// The n − 1 columns of B, where BBᵀ = M^-½ L M^-½. Taking the largest pivot first keeps their
/// directions far from dependent, and each pivot is the sum of the weights that are left.
fn factor(mut weights: Mat<f64>, masses: &[f64]) -> Vec<Column> {
    let nodes = masses.len();
    let eliminate = |_| {
        let rate = |node: usize| weights.col(node).sum() / masses[node];
        let (largest, node) =
            (0..nodes).map(|u| (rate(u), u)).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a });
        let star = weights.col_as_slice(node).to_vec();
        let pivot: f64 = star.iter().sum();
        for v in (0..nodes).filter(|&v| star[v] > 0.0) {
            for u in (0..nodes).filter(|&u| u != v) {
                weights[(u, v)] += star[u].min(star[v]) * (star[u].max(star[v]) / pivot);
            }
            (weights[(node, v)], weights[(v, node)]) = (0.0, 0.0);
        }
        let entry = |u: usize| {
            if u == node { 1.0 } else { -star[u] / pivot * (masses[node].sqrt() / masses[u].sqrt()) }
        };
        let mut column = Column { length: largest.sqrt(), direction: (0..nodes).map(entry).collect() };
        column.normalise();
        column
    };
    (1..nodes).map(eliminate).collect()
}

/// Rotates pairs of columns until all are orthogonal to within `slack`, and returns whether they are.
fn rotate(columns: &mut [Column], slack: f64, monitor: &Monitor) -> Result<bool> {
    for _ in 0..MOST_SWEEPS {
        let mut is_done = true;
        for last in 1..columns.len() {
            monitor.check()?;
            let (earlier, rest) = columns.split_at_mut(last);
            for other in earlier {
                let cosine = dot(&other.direction, &rest[0].direction);
                if cosine.abs() <= slack {
                    continue;
                }
                is_done = false;
                let own = &mut rest[0];
                let (long, short) = if own.length > other.length { (own, other) } else { (other, own) };
                // The tangent of the angle, over the ratio of the lengths.
                let ratio = short.length / long.length;
                let half = (1.0 - ratio * ratio) / 2.0;
                let turn = cosine / (half + half.hypot(ratio * cosine));
                for (a, b) in long.direction.iter_mut().zip(&mut short.direction) {
                    (*a, *b) = (*a + turn * ratio * ratio * *b, *b - turn * *a);
                }
                for column in [long, short] {
                    column.length /= (turn * ratio).hypot(1.0);
                    column.normalise();
                }
            }
        }
        if is_done {
            return Ok(true);
        }
    }
    Ok(false)
}
