//! Λ as the flows f_uv = π_u p_uv along the arcs, and its products.

use ctd_core::lent::{Lanes, Real};
use ctd_core::{InstructionSet, prefetch};
use rayon::prelude::*;

use crate::solver::rows::{ROWS_PER_TASK, Rows};
use crate::solver::shares::sum;

/// How many arcs and rows ahead to prefetch: about a trip to memory.
const AHEAD: usize = 48;
const ROWS_AHEAD: usize = 16;

/// Rows whose terms are summed in the vectors' own precision.
const CHUNK: usize = 256;

/// Λ or its transpose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The flows under shares that may still be rough.
pub(super) struct Flows {
    /// By the node that they leave, and by the one that they enter.
    pub out: Rows,
    inward: Rows,
    /// What leaves each node, and by how much that exceeds what enters it.
    pub through: Vec<f64>,
    pub excess: Vec<f64>,
    pub simd: InstructionSet,
}

impl Flows {
    /// Takes the chances by both ends, and `weights` that stand for π.
    pub fn new(out: &Rows, inward: &Rows, weights: &[f64], simd: InstructionSet) -> Self {
        let (out, inward) = (out.scaled(|from, _| weights[from]), inward.scaled(|_, from| weights[from]));
        let excess =
            |node| sum(out.row(node).map(|(_, flow)| flow).chain(inward.row(node).map(|(_, flow)| -flow)));
        let excess = (0..out.len()).into_par_iter().with_min_len(ROWS_PER_TASK).map(excess).collect();
        Self { through: out.sums(), excess, out, inward, simd }
    }

    pub fn len(&self) -> usize {
        self.through.len()
    }

    /// The largest excess, as a share of its node's flow.
    pub fn imbalance(&self) -> f64 {
        worst(self.excess.iter().zip(&self.through).map(|(excess, through)| excess.abs() / through))
    }

    /// One row of Λx or Λᵀx, in the precision `X` and on differences of potentials. If `GROSS`, also the sum of its
    /// terms' sizes.
    #[inline(always)]
    pub fn row<T: Real, X: Real, const N: usize, const GROSS: bool>(
        &self,
        direction: Direction,
        x: &[Lanes<T, N>],
    ) -> impl Fn(usize) -> [Lanes<X, N>; 2] {
        let rows = if direction == Direction::Forward { &self.out } else { &self.inward };
        let (starts, heads, flows, excess) = (&*rows.starts, &*rows.heads, &*rows.weights, &*self.excess);
        #[inline(always)]
        move |node| {
            let own = x[node].cast::<X>();
            let mut net =
                if direction == Direction::Backward { own * X::of(excess[node]) } else { Lanes::zero() };
            let mut gross = if GROSS { size(net) } else { Lanes::zero() };
            let range = starts[node] as usize..starts[node + 1] as usize;
            let coming = &heads[(range.start + AHEAD).min(heads.len() - range.len())..][..range.len()];
            for ((&head, &flow), &coming) in heads[range.clone()].iter().zip(&flows[range]).zip(coming) {
                prefetch(x, coming as usize);
                let term = (own - x[head as usize].cast()) * X::of(flow);
                net += term;
                if GROSS {
                    gross += size(term);
                }
            }
            [net, gross]
        }
    }

    /// `out` ← Λx or Λᵀx. Returns its products with x and with `other`.
    pub fn multiply<T: Real, const N: usize>(
        &self,
        direction: Direction,
        x: &[Lanes<T, N>],
        other: &[Lanes<T, N>],
        out: &mut [Lanes<T, N>],
    ) -> [Lanes<f64, N>; 2] {
        let row = self.row::<T, T, N, false>(direction, x);
        self.sum_over(
            out,
            #[inline(always)]
            |first, out| {
                let (mut energy, mut overlap) = (Lanes::zero(), Lanes::zero());
                for (node, out) in (first..).zip(out) {
                    // The scattered reads crowd out the processor's own prefetching.
                    prefetch(other, node + ROWS_AHEAD);
                    prefetch(x, node + ROWS_AHEAD);
                    let [net, _] = row(node);
                    *out = net;
                    energy += net * x[node];
                    overlap += net * other[node];
                }
                [energy.widen(), overlap.widen()]
            },
        )
    }

    /// Sums `work(first row, rows)` over chunks of `out`, in parallel and in a fixed order.
    #[inline(always)]
    pub fn sum_over<I: Send, const N: usize, const SUMS: usize>(
        &self,
        out: &mut [I],
        work: impl Fn(usize, &mut [I]) -> [Lanes<f64, N>; SUMS] + Sync,
    ) -> [Lanes<f64, N>; SUMS] {
        let add =
            |all: [Lanes<f64, N>; SUMS], own: [Lanes<f64, N>; SUMS]| std::array::from_fn(|i| all[i] + own[i]);
        let task = |(task, out): (usize, &mut [I])| {
            self.simd.run(
                #[inline(always)]
                || {
                    let mut totals = [Lanes::zero(); SUMS];
                    for (chunk, out) in out.chunks_mut(CHUNK).enumerate() {
                        totals = add(totals, work(task * ROWS_PER_TASK + chunk * CHUNK, out));
                    }
                    totals
                },
            )
        };
        let totals: Vec<_> = out.par_chunks_mut(ROWS_PER_TASK).enumerate().map(task).collect();
        totals.into_iter().fold([Lanes::zero(); SUMS], add)
    }
}

#[inline(always)]
pub(super) fn size<T: Real, const N: usize>(x: Lanes<T, N>) -> Lanes<T, N> {
    x.zip(Lanes::zero() - x, |plus, minus| if plus > minus { plus } else { minus })
}

/// The greatest of `values`; infinite if any is not a number.
pub(super) fn worst(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |worst, value| if value.is_nan() { f64::INFINITY } else { worst.max(value) })
}
