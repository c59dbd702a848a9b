//! The exact eliminations and the preconditioner in an index file.

use super::operator::{CHUNK, Operator};
use super::reduction::Reduction;
use super::stages::Stages;
use super::{ConjugateGradients, Extent};
use crate::solver::columns::Eliminations;
use crate::support::simd::Real;
use crate::support::store::{Sections, Store, ensure};
use crate::{Result, Settings};

impl ConjugateGradients {
    /// Adds sections whose names start with `name`.
    pub fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        let Reduction { peeled, operator, .. } = &self.reduction;
        sections.add_copy(format!("{name}.extent"), &[self.extent]);
        sections.add(format!("{name}.ends"), &operator.ends);
        sections.add(format!("{name}.weights"), &operator.weights);
        sections.add(format!("{name}.edge_chunks"), &operator.edge_chunks);
        sections.add(format!("{name}.star_chunks"), &operator.star_chunks);
        peeled.save(&format!("{name}.peeled"), sections);
        operator.stars.save(&format!("{name}.stars"), sections);
        self.quick.factor.save(&format!("{name}.core"), sections);
        sections.add(format!("{name}.stages"), &self.quick.stages.0);
    }

    /// Reads the solver for `nodes` nodes that was saved under `name`.
    pub fn load(name: &str, nodes: usize, store: &dyn Store, settings: &Settings) -> Result<Self> {
        let [extent]: [Extent; 1] = store.numbers(&format!("{name}.extent"))?;
        let operator = || -> Result<_> {
            Ok(Operator {
                ends: store.array(&format!("{name}.ends"))?,
                weights: store.array(&format!("{name}.weights"))?.to_vec(),
                edge_chunks: store.array(&format!("{name}.edge_chunks"))?,
                star_chunks: store.array(&format!("{name}.star_chunks"))?,
                stars: Eliminations::load(&format!("{name}.stars"), store)?,
            })
        };
        let (operator, factor) = rayon::join(operator, || Eliminations::load(&format!("{name}.core"), store));
        let (operator, factor, peeled) =
            (operator?, factor?, Eliminations::load(&format!("{name}.peeled"), store)?);
        let (core_start, core_size) = (peeled.len() + operator.stars.len(), factor.len());
        ensure(core_size > 0 && core_start + core_size == nodes && extent.nodes as usize == nodes, name)?;
        let (fits, descends) = rayon::join(
            || operator.lies_within(core_size),
            || factor.passes_on(core_size - 1, |column| column + 1..core_size),
        );
        ensure(fits && descends && peeled.passes_on(peeled.len(), |column| column + 1..nodes), name)?;
        let stages = match format!("{name}.stages") {
            section if store.has(&section) => Stages(store.array(&section)?.to_vec()),
            _ => Stages::whole(core_size),
        };
        ensure(stages.fit(core_size, |column| &factor.parents[factor.range(column)]), name)?;
        Ok(Self::assemble(
            Reduction { peeled, operator, core_start, core_size },
            factor,
            stages,
            extent,
            settings,
        ))
    }
}

impl<T: Real> Eliminations<T> {
    fn save<'a>(&'a self, name: &str, sections: &mut Sections<'a>) {
        sections.add(format!("{name}.starts"), &self.starts);
        sections.add(format!("{name}.parents"), &self.parents);
        sections.add(format!("{name}.shares"), &self.shares);
        sections.add(format!("{name}.pivots"), &self.pivots);
    }

    fn load(name: &str, store: &dyn Store) -> Result<Self> {
        let own = Self {
            starts: store.array(&format!("{name}.starts"))?.to_vec(),
            parents: store.array(&format!("{name}.parents"))?.to_vec(),
            shares: store.array(&format!("{name}.shares"))?.to_vec(),
            pivots: store.array(&format!("{name}.pivots"))?.to_vec(),
        };
        ensure(
            are_starts(&own.starts, own.len(), own.parents.len()) && own.shares.len() == own.parents.len(),
            name,
        )?;
        Ok(own)
    }

    /// Whether the first `count` columns and no others have parents, each among those `allowed` to it.
    fn passes_on(&self, count: usize, allowed: impl Fn(usize) -> std::ops::Range<usize>) -> bool {
        (0..self.len()).all(|column| {
            let (parents, allowed) = (&self.parents[self.range(column)], allowed(column));
            parents.is_empty() == (column >= count)
                && parents.iter().all(|&parent| allowed.contains(&(parent as usize)))
        })
    }
}

impl Operator<f64> {
    fn lies_within(&self, nodes: usize) -> bool {
        let chunks = nodes.div_ceil(CHUNK);
        self.weights.len() == self.ends.len()
            && are_starts(&self.edge_chunks, chunks, self.ends.len())
            && are_starts(&self.star_chunks, chunks, self.stars.len())
            && self.ends.as_flattened().iter().max().is_none_or(|&end| (end as usize) < nodes)
            && self.stars.passes_on(self.stars.len(), |_| 0..nodes)
    }
}

/// Whether `starts` cuts so many `items` into so many `groups`.
fn are_starts(starts: &[u32], groups: usize, items: usize) -> bool {
    starts.len() == groups + 1 && starts[0] == 0 && starts[groups] as usize == items && starts.is_sorted()
}
