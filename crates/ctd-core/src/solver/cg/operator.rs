//! The Laplacian that is left for iteration: plain edges, and *stars*.
//!
//! A star is a node that was eliminated exactly, with its clique left implicit. It needs no place in
//! the vectors, since its potential is always the mean of its neighbours'.

use std::ops::Range;

use crate::Array;
use crate::graph::Buckets;
use crate::solver::columns::Eliminations;
use crate::solver::network::Edge;
use crate::support::parallel::mapped;
use crate::support::simd::{InstructionSet, Lanes, Real, prefetch};

/// Nodes in one step of a sweep: their neighbours should still be in the cache when the step ends.
pub(super) const CHUNK: usize = 256;

/// How many entries ahead to prefetch: about a trip to memory.
pub(super) const AHEAD: usize = 48;

/// Edges and stars, grouped by the chunk of their earliest node.
pub(super) struct Operator<T> {
    pub ends: Array<[u32; 2]>,
    pub weights: Vec<T>,
    pub edge_chunks: Array<u32>,
    pub stars: Eliminations<T>,
    pub star_chunks: Array<u32>,
}

impl Operator<f64> {
    /// Also returns the order in which it keeps the stars.
    pub fn new(nodes: usize, edges: &[Edge], stars: &Eliminations<f64>) -> (Self, Vec<u32>) {
        let chunks = nodes.div_ceil(CHUNK);
        let chunk = |node: u32| node / CHUNK as u32;
        let edges = Buckets::of(chunks, edges, |&Edge { ends: [a, b], weight }| {
            [(chunk(a.min(b)), Edge { ends: [a.min(b), a.max(b)], weight })]
        });
        let earliest = |star: usize| stars.parents[stars.range(star)].iter().copied().min().unwrap_or(0);
        let mut order = Buckets::of_ranges(chunks, stars.len(), |stars| {
            stars.map(|star| (chunk(earliest(star)), star as u32))
        });
        // Stars of one size in a row make the loops over them predictable.
        order.sort_each_by_key(|&star| (stars.range(star as usize).len(), star));
        let operator = Self {
            ends: mapped(&edges.items, |edge| edge.ends).into(),
            weights: mapped(&edges.items, |edge| edge.weight),
            edge_chunks: edges.starts.into(),
            stars: stars.reordered(&order.items, |leaf| leaf),
            star_chunks: order.starts.into(),
        };
        (operator, order.items)
    }

    /// Each node's conductance to its neighbours, the stars among them.
    pub fn degrees(&self, nodes: usize) -> Vec<f64> {
        let mut degrees = vec![0.0; nodes];
        for (ends, weight) in self.ends.iter().zip(&self.weights) {
            ends.iter().for_each(|&end| degrees[end as usize] += weight);
        }
        for (star, pivot) in self.stars.pivots.iter().enumerate() {
            self.stars.column(star).for_each(|(leaf, share)| degrees[leaf] += share * pivot);
        }
        degrees
    }

    pub fn rounded<T: Real>(&self) -> Operator<T> {
        let round = |values: &[f64]| mapped(values, |value| T::of(value.min(T::LARGEST)));
        Operator {
            ends: self.ends.clone(),
            weights: round(&self.weights),
            edge_chunks: self.edge_chunks.clone(),
            stars: Eliminations {
                starts: self.stars.starts.clone(),
                parents: self.stars.parents.clone(),
                shares: round(&self.stars.shares),
                pivots: self.stars.pivots.iter().map(|pivot| pivot.min(T::LARGEST)).collect(),
            },
            star_chunks: self.star_chunks.clone(),
        }
    }
}

impl<T: Real> Operator<T> {
    /// Cuts the chunks into so many runs of about equal work.
    pub fn runs(&self, count: usize) -> Vec<Range<usize>> {
        let work_before = |chunk: usize| {
            self.edge_chunks[chunk] as usize + self.stars.starts[self.star_chunks[chunk] as usize] as usize
        };
        let chunks = self.edge_chunks.len() - 1;
        let cut = |run: usize| {
            (0..chunks)
                .find(|&chunk| work_before(chunk) * count > work_before(chunks) * run)
                .unwrap_or(chunks)
        };
        (0..count).map(|run| if run == 0 { 0 } else { cut(run) }..cut(run + 1)).collect()
    }

    /// [`apply`](Self::apply) for a run of `chunks`.
    #[inline(always)]
    pub fn apply_run<X: Real, const N: usize>(
        &self,
        chunks: Range<usize>,
        x: &[Lanes<X, N>],
        mut out: Option<&mut [Lanes<X, N>]>,
        simd: InstructionSet,
    ) -> Lanes<f64, N> {
        simd.run(
            #[inline(always)]
            || {
                let mut energy = Lanes::zero();
                for chunk in chunks.rev() {
                    energy += self.apply(chunk, x, out.as_deref_mut()).widen();
                }
                energy
            },
        )
    }

    /// Adds one chunk's part of Lx to `out`, if there is one, and returns its part of xᵀLx.
    ///
    /// It touches no node before the chunk. The arithmetic is in `T`, on differences of potentials.
    #[inline(always)]
    pub fn apply<X: Real, const N: usize>(
        &self,
        chunk: usize,
        x: &[Lanes<X, N>],
        out: Option<&mut [Lanes<X, N>]>,
    ) -> Lanes<T, N> {
        let mut out = out.map(|out| &mut out[..x.len()]);
        let mut energy = Lanes::zero();
        let all_ends = &*self.ends;
        let edges = self.edge_chunks[chunk] as usize..self.edge_chunks[chunk + 1] as usize;
        for ((edge, &[a, b]), &weight) in
            edges.clone().zip(&all_ends[edges.clone()]).zip(&self.weights[edges]).rev()
        {
            let [_, coming] = all_ends[edge.saturating_sub(AHEAD)];
            prefetch(x, coming as usize);
            let drop = x[a as usize].cast::<T>() - x[b as usize].cast();
            let flow = drop * weight;
            energy += flow * drop;
            if let Some(out) = &mut out {
                prefetch(out, coming as usize);
                out[a as usize] += flow.cast();
                out[b as usize] -= flow.cast();
            }
        }

        let stars = &self.stars;
        for star in (self.star_chunks[chunk] as usize..self.star_chunks[chunk + 1] as usize).rev() {
            let base = x[stars.parents[stars.range(star).start] as usize].cast::<T>();
            let mut centre = Lanes::zero();
            for ((leaf, share), coming) in stars.column_and_coming(star, -(AHEAD as isize)) {
                prefetch(x, coming);
                out.iter().for_each(|out| prefetch(out, coming));
                centre += (x[leaf].cast() - base) * share;
            }
            let total = T::of(stars.pivots[star]);
            for (leaf, share) in stars.column(star) {
                let drop = x[leaf].cast() - base - centre;
                let flow = drop * (share * total);
                energy += flow * drop;
                if let Some(out) = &mut out {
                    out[leaf] += flow.cast();
                }
            }
        }
        energy
    }
}
