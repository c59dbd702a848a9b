//! First-passage times and costs:  h(u → v) = (Gm)_u − (Gm)_v + (Σm)(G_vv − G_uv).
//!
//! A short passage is a small difference of large terms. It is then found again with the ground at v,
//! where h = Gm and nothing cancels, on just the nodes that a walk can visit before it reaches v.
//! Iteration says little of nodes that barely hang on, so those are solved for last, from their neighbours.

use std::collections::HashMap;

use super::{Exact, SolvedPart, certify};
use crate::solver::Ends;
use crate::support::batch::{distinct, gather, scatter};
use crate::support::parallel::map_with;
use crate::{Estimate, Job, Mass, Node, Pair, Result, SolverKind};

/// An iterative solve is repeated this much more accurately before a new solver is built for it.
const SECOND_TRY: f64 = 1e-3;

impl Exact {
    pub(super) fn first_passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        let totals = mass.totals(&self.graph)?;
        let failures = |values: &[Estimate]| {
            (0..values.len()).filter(|&i| values[i].relative_error() > job.error).collect::<Vec<_>>()
        };
        let mut values = self.by_part(pairs, job, &|part, pairs, job| {
            let mut values = self.by_differences(part, pairs, mass, &totals, job)?;
            let failed = failures(&values);
            if part.kind() == SolverKind::Cg && !failed.is_empty() {
                let again = self.by_differences(
                    part,
                    &gather(pairs, &failed),
                    mass,
                    &totals,
                    &job.tightened(SECOND_TRY),
                )?;
                scatter(&mut values, &failed, again);
            }
            Ok(values)
        })?;

        let mut failed = failures(&values);
        failed.sort_by_key(|&i| pairs[i][1]);
        let groups: Vec<&[usize]> = failed.chunk_by(|&a, &b| pairs[a][1] == pairs[b][1]).collect();
        if !groups.is_empty() {
            self.graph.adjacency();
        }
        let redo = |(): &mut (), number: usize| {
            let group = groups[number];
            let sources: Vec<Node> = group.iter().map(|&i| pairs[i][0]).collect();
            certify("a hitting time or cost", self.grounded_at(&sources, pairs[group[0]][1], mass, job)?, job)
        };
        // Each worker makes a solver that may be as large as those that are reserved for.
        let workers = self.budget().workers(groups.len(), self.budget().limit() - self.budget().spare());
        let found = map_with(groups.len(), &workers, || Ok(()), redo)?;
        groups.iter().zip(found).for_each(|(group, found)| scatter(&mut values, group, found));
        Ok(values)
    }

    fn by_differences(
        &self,
        part: &SolvedPart,
        pairs: &[Ends],
        mass: Mass,
        totals: &[f64],
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let (loaded, entries) =
            rayon::join(|| self.loaded(part, mass, totals, job), || part.entries(pairs, job));
        let (loaded, entries) = (loaded?, entries?);
        let (targets, slots) = distinct(pairs.iter().map(|pair| pair[1]), part.nodes().len());
        let diagonal = part.diagonal(&targets, job)?;
        let passage = |(&[u, v], entry): (&Ends, Estimate)| {
            let total = totals[self.graph.components().of(part.nodes()[v.index()])];
            (loaded[u.index()] - loaded[v.index()] + diagonal[slots[v.index()] as usize] - entry)
                * (total * part.scale)
        };
        Ok(pairs.iter().zip(entries).map(passage).collect())
    }

    fn grounded_at(&self, sources: &[Node], target: Node, mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        let (part, weight) = (self.regrounded(sources, target, job)?, mass.of(&self.graph)?);
        let passages =
            part.loaded(0, |node| if node == target { 0.0 } else { weight(node) * part.scale }, job)?;
        let mut by_node: HashMap<Node, Estimate> =
            part.nodes().iter().copied().zip(passages.iter().copied()).collect();
        by_node.insert(target, Estimate::exact(0.0));
        let passage = |node: Node| by_node[&node];
        let is_known = |node: Node| passage(node).relative_error() <= job.error / 2.0;
        let loose: Vec<Node> = sources.iter().copied().filter(|&source| !is_known(source)).collect();
        if part.kind() == SolverKind::Cg && !loose.is_empty() {
            let fringe = self.enclosed(&loose, target, is_known, job)?;
            // Σ w (h_u − h_k) = m_u, with the known neighbours moved to the right. All terms are positive.
            let load = |node: Node| {
                let known = self.graph.adjacency().row(node).filter(|&(other, _)| is_known(other));
                let pull: f64 = known.map(|(other, w)| passage(other).value * (w * fringe.scale)).sum();
                pull + weight(node) * fringe.scale
            };
            let values = fringe.loaded(0, |node| if node == target { 0.0 } else { load(node) }, job)?;
            // The error of a mean of known passages is at most the share allowed to each of those.
            let widened =
                values.iter().map(|&own| own + Estimate { value: 0.0, error: own.value * job.error / 2.0 });
            by_node.extend(fringe.nodes().iter().copied().zip(widened));
        }
        Ok(sources.iter().map(|source| by_node[source]).collect())
    }
}
