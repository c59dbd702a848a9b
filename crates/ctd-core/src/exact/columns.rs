//! Whole columns of L⁺, read where the solver leaves them and never stored.
//!
//! Nothing here is certified: each entry comes with a bound on its error, for the reader to judge.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::part::ENTRY_MARGIN;
use super::prospect::SMALL_COMPONENT;
use super::{Exact, SolvedPart};
use crate::solver::{Inspection, Position};
use crate::support::simd::prefetch;
use crate::{Error, Estimate, Job, Mass, Node, Result};

/// Targets are scattered over a tile, so its rows are fetched this many targets ahead.
const AHEAD: usize = 12;

/// From this error up, Gμ is found no better than the columns, in place of once for every query.
const ROUGH: f64 = 1e-3;

/// The inner products ⟨e_u − μ, e_v − μ⟩ of any u with a fixed list of targets v in its component.
pub struct ColumnReader<'a> {
    exact: &'a Exact,
    part: &'a SolvedPart,
    /// Gμ at each position, and μᵀGμ.
    loaded: Cow<'a, [Estimate]>,
    centre: Estimate,
    targets: Vec<Probe>,
}

/// What turns a potential at one node into an inner product.
#[derive(Clone, Copy)]
struct Probe {
    position: Position,
    loaded: Estimate,
    /// The potential's error for each unit of its column's.
    sensitivity: f64,
}

impl Exact {
    /// Components of more nodes than this have a solver to themselves, and so have a [`ColumnReader`].
    pub const SMALL_COMPONENT: usize = SMALL_COMPONENT as usize;

    /// Prepares to read columns at each list of `targets`, which must lie in one component that is not small.
    pub fn columns(&self, targets: &[&[Node]], mass: Mass, job: &Job) -> Result<Vec<ColumnReader<'_>>> {
        let totals = mass.totals(&self.graph)?;
        let prepare = |&targets: &&[Node]| {
            let part = self.own_part(targets)?;
            let share = self.shares(mass, &totals)?;
            let loaded = match job.error >= ROUGH {
                true => Cow::Owned(part.load_with(&share, &job.tightened(ENTRY_MARGIN))?),
                false => Cow::Borrowed(self.loaded(part, mass, &totals, job)?),
            };
            let centre = part.nodes().iter().zip(&*loaded).map(|(&node, &mean)| mean * share(node)).sum();
            let columns = ColumnReader { exact: self, part, loaded, centre, targets: Vec::new() };
            Ok(ColumnReader { targets: targets.iter().map(|&node| columns.probe(node)).collect(), ..columns })
        };
        targets.par_iter().map(prepare).collect()
    }

    /// The part that is exactly the component of `nodes`.
    fn own_part(&self, nodes: &[Node]) -> Result<&SolvedPart> {
        self.graph.check_nodes(nodes)?;
        let components = self.graph.components();
        let is_large = |node| components.sizes()[components.of(node)] > SMALL_COMPONENT;
        match nodes.first() {
            Some(&u) if is_large(u) && nodes.iter().all(|&v| components.connect([u, v])) => {
                Ok(&self.parts[self.part_of(u)])
            }
            _ => Err(Error::Invalid("columns are read within one large component".into())),
        }
    }
}

impl ColumnReader<'_> {
    fn probe(&self, node: Node) -> Probe {
        let position = self.exact.positions[node as usize];
        let sensitivity = self.part.solver.potential_error(position, 0.0, 1.0);
        Probe { position, loaded: self.loaded[position.index()], sensitivity }
    }

    /// Folds over the column of each of `sources`, at a solve and a step of progress each.
    ///
    /// `start` gets the source and its product with itself. `visit` then gets each target's place in
    /// the list, in order, and the product with that target.
    pub fn fold<S: Send>(
        &self,
        sources: &[Node],
        job: &Job,
        start: impl Fn(Node, Estimate) -> S + Sync,
        visit: impl Fn(&mut S, usize, Estimate) + Sync,
    ) -> Result<Vec<S>> {
        if !std::ptr::eq(self.exact.own_part(sources)?, self.part) {
            return Err(Error::Invalid("a source is not in the component of the targets".into()));
        }
        let probes: Vec<Probe> = sources.iter().map(|&source| self.probe(source)).collect();
        let rounding = self.part.solver.potential_error(probes[0].position, 1.0, 0.0);
        let folded = Mutex::new((Vec::from_iter(sources.iter().map(|_| None)), Ok(())));

        let inspect = |columns: &[usize], tile: &[f64], lanes: usize, errors: &[f64]| {
            let shifts: Vec<Estimate> = columns.iter().map(|&i| self.centre - probes[i].loaded).collect();
            // G_uv − (Gμ)_u − (Gμ)_v + μᵀGμ
            let product = |lane: usize, probe: &Probe| {
                let value = tile[probe.position.index() * lanes + lane];
                let error = rounding * value.abs() + probe.sensitivity * errors[lane];
                (Estimate { value, error } + shifts[lane] - probe.loaded) * self.part.scale
            };
            let mut states: Vec<S> = (columns.iter().enumerate())
                .map(|(lane, &i)| start(sources[i], product(lane, &probes[i])))
                .collect();
            for (place, probe) in self.targets.iter().enumerate() {
                if let Some(coming) = self.targets.get(place + AHEAD) {
                    prefetch(tile, coming.position.index() * lanes);
                }
                for (lane, state) in states.iter_mut().enumerate() {
                    visit(state, place, product(lane, probe));
                }
            }
            let (all, outcome) = &mut *folded.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new = |(&i, state): (&usize, S)| usize::from(all[i].replace(state).is_none());
            let new = columns.iter().zip(states).map(is_new).sum();
            *outcome = outcome.clone().and(job.monitor.advance(new));
        };

        let sources: Vec<_> = probes.iter().map(|probe| vec![(probe.position, 1.0)]).collect();
        let solving = job.muted().tightened(ENTRY_MARGIN);
        let targets: Vec<Position> = self.targets.iter().map(|probe| probe.position).collect();
        self.part.solver.inspect(
            &Inspection { sources: &sources, targets: Some(&targets), inspect: &inspect },
            &solving,
        )?;
        let (all, outcome) = folded.into_inner().unwrap_or_else(PoisonError::into_inner);
        outcome.map(|()| all.into_iter().map(|state| state.expect("every column is shown")).collect())
    }
}
