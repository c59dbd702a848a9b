//! The factor of a chain: two sides on the supernodes of its symmetrised pattern.
//!
//! A = I − P, without its ground, is F D Bᵀ. F has the shares of the arcs into each node, and B of those out of it.

use std::ops::Range;

use rayon::prelude::*;

use super::substitution::{Row, Substitution};
use super::{Cholesky, Symbolic, numeric, paths, selected_inverse};
use crate::graph::Buckets;
use crate::solver::{Prices, invert};
use crate::support::store::{Sections, Store, ensure};
use crate::{Array, Job, Pair, Result, Settings};

/// One of the two triangles of an [`Lu`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// B: where the walk goes from each node.
    Out,
    /// F: where it comes from.
    In,
}

/// Takes a supernode's positions, the vectors that reach it, and a row of their entries for each position.
type Visit<'a> = dyn FnMut(Range<usize>, &[u32], &[f64]) + 'a;

/// A factor that subtracts nothing. Its last position is the ground.
pub struct Lu {
    /// The side of the arcs out, which has the structure of both.
    out: Cholesky,
    inward: Array<f64>,
}

/// A chain's arcs, each at the earlier of its two positions.
pub struct Entries(Buckets<(u8, u32, f64)>);

impl Entries {
    /// `arcs` lists the ends and the chance of each arc out of some nodes. The nodes are eliminated in this `order`.
    pub fn new<I: Iterator<Item = (Pair, f64)>>(
        order: &[u32],
        arcs: impl Fn(Range<usize>) -> I + Sync,
    ) -> Self {
        let positions = invert(order);
        let entry = |(ends, chance): (Pair, f64)| {
            let [from, to] = ends.map(|end| positions[end as usize]);
            (from.min(to), (if from < to { Side::Out } else { Side::In } as u8, from.max(to), chance))
        };
        Self(Buckets::of_ranges(order.len(), order.len(), |nodes| arcs(nodes).map(entry)))
    }
}

/// The shape of a factor that is still to be made.
pub struct Analysis(pub(crate) Symbolic);

impl Lu {
    /// Factors the chain whose arcs are the `entries` that are listed. Those must lie on the pattern.
    pub fn new(
        analysis: Analysis,
        entries: impl FnOnce() -> Entries + Send,
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let Symbolic { edges, supernodes, owners, prices, .. } = analysis.0;
        let (structure, Entries(entries)) =
            rayon::join(move || Symbolic::structure(supernodes, owners, &edges), entries);
        let later =
            |position| entries.get(position).iter().map(|&(side, row, chance)| (side.into(), row, chance));
        let [out, inward] =
            numeric::factor_sides(&structure, later, 2.0 * prices.setup, &job.monitor)?.map(Array::holding);
        Ok(Self { out: Cholesky::assemble(structure, out, prices, settings), inward })
    }

    fn panels(&self, side: Side) -> &[f64] {
        if side == Side::Out { &self.out.panels } else { &self.inward }
    }

    /// The prices of one side, as if it were a Cholesky factor.
    pub fn side_prices(&self) -> Prices {
        self.out.prices
    }

    /// The bytes that it keeps.
    pub fn bytes(&self) -> u64 {
        self.out.footprint.kept + self.out.footprint.table
    }

    /// The bytes that [`diagonal`](Self::diagonal) takes for a while.
    pub fn diagonal_bytes(&self) -> u64 {
        2 * (self.out.footprint.table + self.out.footprint.working)
    }

    /// The most positions on a path to the root.
    pub fn depth(&self) -> usize {
        self.out.depth as usize
    }

    /// The relative error of a sum of positive terms.
    pub fn rounding(&self) -> f64 {
        self.out.rounding()
    }

    /// 1/D at each position; 0 at the ground, and where a pivot has underflowed.
    pub fn inverse_pivots(&self) -> Vec<f64> {
        self.diagonal_of(&self.out.panels)
    }

    /// The diagonal of A⁻¹, by selected inversion.
    pub fn diagonal(&self, job: &Job) -> Result<Vec<f64>> {
        let (sides, seconds) =
            ([Side::Out, Side::In].map(|side| self.panels(side)), 2.0 * self.out.prices.table);
        let [inverse, _] = selected_inverse::invert(&self.out.structure, sides, seconds, &job.monitor)?;
        Ok(self.diagonal_of(&inverse))
    }

    fn diagonal_of(&self, panels: &[f64]) -> Vec<f64> {
        let entry = |position: usize| {
            let supernode = self.out.structure.owner(position);
            panels[supernode.panel().start + (position - supernode.first as usize) * (supernode.front() + 1)]
        };
        (0..self.out.len()).into_par_iter().with_min_len(1 << 14).map(entry).collect()
    }

    /// x ← D⁻¹F⁻¹x, or the same with B.
    pub fn forward(&self, side: Side, tile: &mut [Row]) {
        let (structure, panels) = (&self.out.structure, self.panels(side));
        self.out.simd.run(
            #[inline(always)]
            || {
                for supernode in structure.supernodes.iter() {
                    Substitution::new(structure, panels, supernode).forward(tile);
                }
            },
        );
    }

    /// x ← F⁻ᵀx, or the same with B.
    pub fn backward(&self, side: Side, tile: &mut [Row]) {
        let (structure, panels) = (&self.out.structure, self.panels(side));
        self.out.simd.run(
            #[inline(always)]
            || {
                for supernode in structure.supernodes.iter().rev() {
                    Substitution::new(structure, panels, supernode).backward(tile);
                }
            },
        );
    }

    /// Follows `count` sparse vectors up the tree from their `ends`: a position, a vector's number and an amount.
    ///
    /// `visit` gets their entries under F⁻¹ or B⁻¹. Its calls depend on the ends, but not on the amounts or the side.
    pub fn climb(&self, side: Side, ends: Vec<(u32, u32, f64)>, count: usize, visit: &mut Visit<'_>) {
        self.out.simd.run(
            #[inline(always)]
            || {
                let (structure, panels) = (&self.out.structure, self.panels(side));
                paths::climb(structure, panels, ends, count, &|_| true, |supernode, vectors, passed| {
                    visit(supernode.columns(), vectors, passed)
                })
            },
        );
    }

    /// Adds sections whose names start with `name`.
    pub fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        self.out.save(name, sections);
        sections.add(format!("{name}.inward"), &self.inward);
    }

    /// Reads the factor of `nodes` nodes that was saved under `name`.
    pub fn load(name: &str, nodes: usize, store: &dyn Store, settings: &Settings) -> Result<Self> {
        let (out, inward) =
            (Cholesky::load(name, nodes, store, settings)?, store.array(&format!("{name}.inward"))?);
        ensure(inward.len() == out.panels.len() && out.grounds.len() == 1, name)?;
        Ok(Self { out, inward })
    }
}
