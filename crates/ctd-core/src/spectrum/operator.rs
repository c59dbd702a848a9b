//! The sparse passes of LOBPCG, on strips of `N` vectors.

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::block::{Block, task_rows};
use super::kernel::Scalar;
use super::pencil::Pencil;
use crate::graph::Buckets;
use crate::support::simd::{InstructionSet, Lanes, prefetch};

/// How many entries ahead to prefetch: about a trip to memory.
const AHEAD: usize = 64;

/// Rows that are summed in a strip's own precision.
const RUN: usize = 64;

/// L by rows, and M.
pub(super) struct Operator<T, const N: usize> {
    rows: Buckets<(u32, T)>,
    pub masses: Vec<T>,
    pub total_mass: f64,
    leak: T,
    simd: InstructionSet,
}

impl<T: Scalar, const N: usize> Operator<T, N> {
    pub fn new(pencil: &Pencil<'_>) -> Self {
        let edges = (pencil.edges)();
        let rows = Buckets::of(pencil.masses.len(), &edges, |edge| {
            let ([u, v], weight) = (edge.ends, T::of(edge.weight));
            [(u, (v, weight)), (v, (u, weight))]
        });
        let masses = pencil.masses.iter().map(|&mass| T::of(mass)).collect();
        Self {
            rows,
            masses,
            total_mass: pencil.masses.iter().sum(),
            leak: T::of(pencil.leak),
            simd: pencil.settings.simd,
        }
    }

    /// `out` ← (L − `shift` · M) x, from differences along the edges.
    pub fn apply(&self, x: &Block<T>, shift: Lanes<T, N>, out: &mut Block<T>) {
        let (x, entries): (&[Lanes<T, N>], _) = (cast_slice(&x.values), self.rows.items.as_slice());
        out.in_tasks(|first, out| {
            self.simd.run(
                #[inline(always)]
                || {
                    for (node, out) in (first..).zip(cast_slice_mut::<T, Lanes<T, N>>(out)) {
                        let (own, range) = (x[node], self.rows.range(node));
                        let coming = &entries[(range.start + AHEAD).min(entries.len() - range.len())..];
                        let mut sum = own * self.leak;
                        for (&(neighbour, weight), &(coming, _)) in entries[range].iter().zip(coming) {
                            prefetch(x, coming as usize);
                            sum += (own - x[neighbour as usize]) * weight;
                        }
                        *out = sum - own * shift * self.masses[node];
                    }
                },
            );
        });
    }

    /// The Rayleigh quotients xᵀLx / xᵀMx, summed in f64 from terms that are all positive.
    pub fn quotients(&self, x: &Block<T>) -> Lanes<f64, N> {
        let x: &[Lanes<T, N>] = cast_slice(&x.values);
        let energy = self.sum(
            #[inline(always)]
            |node| {
                let mut sum = x[node].cast::<f64>() * x[node].cast() * self.leak.get();
                for &(neighbour, weight) in self.rows.get(node).iter().filter(|entry| entry.0 as usize > node)
                {
                    let drop = x[node].cast::<f64>() - x[neighbour as usize].cast();
                    sum += drop * drop * weight.get();
                }
                sum
            },
        );
        let square = self.sum(
            #[inline(always)]
            |node| x[node].cast::<f64>() * x[node].cast() * self.masses[node].get(),
        );
        energy.zip(square, |energy, square| energy / square)
    }

    /// Replaces each residual r by M⁻¹r times its `scale`, and returns r's product with that.
    pub fn divide_by_masses(&self, block: &mut Block<T>, scale: Lanes<T, N>) -> Lanes<f64, N> {
        self.update(block, [], |row, [], inverse_mass| row * scale * inverse_mass);
        let x: &[Lanes<T, N>] = cast_slice(&block.values);
        let squares = self.sum(
            #[inline(always)]
            |node| x[node] * x[node] * self.masses[node],
        );
        squares.zip(scale.cast(), |square, scale| square / scale)
    }

    /// Replaces each entry of `block` by `rule` of it, the same entry of each of `others`, and one over its mass.
    #[inline(always)]
    pub fn update<const K: usize>(
        &self,
        block: &mut Block<T>,
        others: [&Block<T>; K],
        rule: impl Fn(Lanes<T, N>, [Lanes<T, N>; K], T) -> Lanes<T, N> + Sync,
    ) {
        let others: [&[Lanes<T, N>]; K] = others.map(|other| cast_slice(&other.values));
        block.in_tasks(|first, rows| {
            for (node, row) in (first..).zip(cast_slice_mut::<T, Lanes<T, N>>(rows)) {
                *row = rule(*row, others.map(|other| other[node]), T::of(self.masses[node].get().recip()));
            }
        });
    }

    /// Subtracts each vector's mean by mass, if the constant is an eigenvector.
    pub fn centre(&self, block: &mut Block<T>) {
        if self.leak.get() > 0.0 {
            return;
        }
        let x: &[Lanes<T, N>] = cast_slice(&block.values);
        let total = self.sum(
            #[inline(always)]
            |node| x[node] * self.masses[node],
        );
        let mean = (total * self.total_mass.recip()).cast();
        block.in_tasks(|_, rows| {
            cast_slice_mut::<T, Lanes<T, N>>(rows).iter_mut().for_each(|row| *row -= mean)
        });
    }

    /// The sum of `term` over the nodes.
    #[inline(always)]
    fn sum<S: Scalar>(&self, term: impl Fn(usize) -> Lanes<S, N> + Sync) -> Lanes<f64, N> {
        let (nodes, length) = (self.masses.len(), task_rows(self.masses.len()));
        let task = |task: usize| {
            self.simd.run(
                #[inline(always)]
                || {
                    let (mut sum, end) = (Lanes::zero(), nodes.min((task + 1) * length));
                    for first in (task * length..end).step_by(RUN) {
                        let mut partial = Lanes::zero();
                        for node in first..end.min(first + RUN) {
                            partial += term(node);
                        }
                        sum += partial.widen();
                    }
                    sum
                },
            )
        };
        let sums: Vec<Lanes<f64, N>> = (0..nodes.div_ceil(length)).into_par_iter().map(task).collect();
        sums.into_iter().fold(Lanes::zero(), |total, sum| total + sum)
    }
}
