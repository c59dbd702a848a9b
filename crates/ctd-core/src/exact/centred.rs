//! From the grounded inverse G to L⁺:  ⟨e_u − μ, e_v − μ⟩ = G_uv − (Gμ)_u − (Gμ)_v + μᵀGμ.
//!
//! This cancels badly when the ground is far from the bulk of the mass μ. Values that lose too many
//! digits are found again with the ground moved to one of their own nodes.

use std::collections::HashMap;

use super::{Exact, SolvedPart};
use crate::solver::{Ends, Position};
use crate::support::batch::{distinct, gather};
use crate::{Error, Estimate, Job, Mass, Node, Pair, Result};

/// How often a ground may move. One move, into the bulk, is the rule.
const MOST_MOVES: usize = 8;

impl Exact {
    /// ⟨e_u − μ, e_v − μ⟩ for each pair of one component, whose ends may be the same.
    pub(super) fn centred(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        let totals = mass.totals(&self.graph)?;
        self.by_part(pairs, job, &|part, pairs, job| {
            let (mut values, mut errors) = self.centre(part, pairs, mass, &totals, job)?;
            let nodes = |i: usize| pairs[i].map(|end| part.nodes()[end.index()]);
            let component = |i: usize| self.graph.components().of(nodes(i)[0]);
            let mut failed: Vec<usize> = (0..pairs.len()).filter(|&i| errors[i] > job.error).collect();
            failed.sort_by_key(|&i| component(i));
            for group in failed.chunk_by(|&a, &b| component(a) == component(b)) {
                let mut open = group.to_vec();
                for _ in 0..MOST_MOVES {
                    let Some(&worst) = open.iter().max_by(|&&a, &&b| errors[a].total_cmp(&errors[b])) else {
                        break;
                    };
                    let moved = self.reground_component(nodes(worst)[0], job)?;
                    let positions: HashMap<_, _> =
                        moved.nodes().iter().copied().zip((0..).map(Position)).collect();
                    let ends: Vec<Ends> =
                        open.iter().map(|&i| nodes(i).map(|node| positions[&node])).collect();
                    let (found, reached) = self.centre(&moved, &ends, mass, &totals, job)?;
                    open.iter()
                        .zip(found)
                        .zip(reached)
                        .for_each(|((&i, value), error)| (values[i], errors[i]) = (value, error));
                    open.retain(|&i| errors[i] > job.error);
                }
                if let Some(reached) = gather(&errors, &open).into_iter().reduce(f64::max) {
                    return Err(Error::Inaccurate {
                        what: "an entry of the pseudoinverse",
                        wanted: job.error,
                        reached,
                    });
                }
            }
            Ok(values)
        })
    }

    /// μ: each node's share of its component's mass.
    pub(super) fn shares(&self, mass: Mass, totals: &[f64]) -> Result<impl Fn(Node) -> f64> {
        let weight = mass.of(&self.graph)?;
        Ok(
            move |node| {
                if weight(node) > 0.0 { weight(node) / totals[self.graph.components().of(node)] } else { 0.0 }
            },
        )
    }

    /// Gμ at each position of `part`.
    pub(super) fn loaded<'a>(
        &self,
        part: &'a SolvedPart,
        mass: Mass,
        totals: &[f64],
        job: &Job,
    ) -> Result<&'a [Estimate]> {
        part.loaded(mass as usize, self.shares(mass, totals)?, job)
    }

    /// The values on one part, and each one's error relative to the geometric mean of its ends' own.
    fn centre(
        &self,
        part: &SolvedPart,
        pairs: &[Ends],
        mass: Mass,
        totals: &[f64],
        job: &Job,
    ) -> Result<(Vec<Estimate>, Vec<f64>)> {
        let component = |node| self.graph.components().of(node);
        let apart: Vec<Ends> = pairs.iter().copied().filter(|[u, v]| u != v).collect();
        let (loaded, entries) =
            rayon::join(|| self.loaded(part, mass, totals, job), || part.entries(&apart, job));
        let (share, loaded, mut entries) = (self.shares(mass, totals)?, loaded?, entries?.into_iter());
        let first = part.nodes().iter().map(|&node| component(node)).min().unwrap_or(0);
        let mut centres: Vec<Estimate> = Vec::new();
        for (&node, &potential) in part.nodes().iter().zip(loaded) {
            let slot = component(node) - first;
            centres.resize(centres.len().max(slot + 1), Estimate::default());
            centres[slot] = centres[slot] + potential * share(node);
        }
        let centre = |[u, v]: Ends, entry: Estimate| {
            let constant = centres[component(part.nodes()[u.index()]) - first];
            (entry - loaded[u.index()] - loaded[v.index()] + constant) * part.scale
        };

        // The energy of e_u − μ is at least (1 − μ_u)²/d_u, which often spares solving for it.
        let floor = |end: Position| {
            let node = part.nodes()[end.index()];
            (1.0 - share(node)) / self.graph.degrees()[node as usize].sqrt()
        };
        let presume = |&[u, v]: &Ends| {
            let entry = if u == v { None } else { entries.next() };
            let value = centre([u, v], entry.unwrap_or(Estimate::UNKNOWN));
            (value, value.error_beside(floor(u) * floor(v)))
        };
        let presumed: Vec<(Estimate, f64)> = pairs.iter().map(presume).collect();
        let doubtful = pairs.iter().zip(&presumed).filter(|(_, (_, error))| *error > job.error);
        let (nodes, slots) = distinct(doubtful.flat_map(|(&pair, _)| pair), part.nodes().len());
        let diagonal = if nodes.is_empty() { Vec::new() } else { part.diagonal(&nodes, job)? };
        let own = |node: Position| centre([node; 2], diagonal[slots[node.index()] as usize]);
        let judge = |(&[u, v], (value, error)): (&Ends, (Estimate, f64))| {
            if error <= job.error {
                return (value, error);
            }
            let value = if u == v { own(u) } else { value };
            let least = |node| (own(node).value - own(node).error).max(0.0).sqrt();
            (value, value.error_beside(least(u) * least(v)))
        };
        Ok(pairs.iter().zip(presumed).map(judge).unzip())
    }
}
