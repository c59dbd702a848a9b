//! One solver with its nodes, and the cheapest way to get a batch of values out of it.
//!
//! Values here are in the solver's own scale.

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::choice::Choice;
use crate::solver::cg::ConjugateGradients;
use crate::solver::cholesky::Cholesky;
use crate::solver::{Ends, Position, Solver};
use crate::support::batch::{distinct, gather, scatter};
use crate::support::memory::{MORE_MEMORY, Reserved};
use crate::support::parallel::cached;
use crate::support::store::{Sections, Store, ensure};
use crate::{Array, Estimate, Job, Node, Result, Settings, SolverKind};

/// Values that will be subtracted from one another are found this much more accurately. Entries on
/// the diagonal come from a quadratic form, which f32 takes only so far.
const DIAGONAL_MARGIN: f64 = 1.0 / 64.0;
pub(super) const ENTRY_MARGIN: f64 = 1.0 / 512.0;

/// A solve that is made once and serves every query aims at this error.
const BEST: f64 = 1e-13;

/// One large component, or all the small ones, with a prepared solver.
pub struct SolvedPart {
    pub(super) solver: Solver,
    nodes: Array<Node>,
    /// True potentials are the solver's times this.
    pub(super) scale: f64,
    /// G_uu as far as it has been found by solves.
    diagonal: Mutex<Vec<Estimate>>,
    /// The lengths of G's centred columns, as far as they have been found.
    pub(super) lengths: Mutex<Vec<Length>>,
    /// G times each kind of mass.
    loaded: [OnceLock<Vec<Estimate>>; 3],
    _reserved: Reserved,
}

/// The length of a column, and the error that its solve aimed at.
#[derive(Clone, Copy)]
pub(super) struct Length {
    pub length: Estimate,
    pub aim: f64,
}

impl SolvedPart {
    /// Builds the solver of `choice`, for which its peak is `reserved`.
    pub(super) fn new(
        choice: Choice,
        mut reserved: Reserved,
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let kept = choice.kept;
        let (solver, nodes, scale) = choice.build(settings, job)?;
        reserved.shrink_to(kept);
        Ok(Self::assemble(solver, nodes.into(), scale, reserved))
    }

    fn assemble(solver: Solver, nodes: Array<Node>, scale: f64, _reserved: Reserved) -> Self {
        Self {
            solver,
            nodes,
            scale,
            diagonal: Mutex::default(),
            lengths: Mutex::default(),
            loaded: Default::default(),
            _reserved,
        }
    }

    /// The bytes that making its table would take.
    pub(super) fn pending_memory(&self) -> u64 {
        self.solver.factor().map_or(0, Cholesky::pending_memory)
    }

    /// Adds its solver as part `number`.
    pub(super) fn save<'a>(&'a self, number: usize, sections: &mut Sections<'a>) {
        let name = section(self.kind(), number);
        sections.add(format!("{name}.nodes"), &self.nodes);
        sections.add_copy(format!("{name}.scale"), &[self.scale]);
        match &self.solver {
            Solver::Direct(factor) => factor.save(&name, sections),
            Solver::Iterative(solver) => solver.save(&name, sections),
        }
    }

    /// Reads part `number`, if it was saved with a solver that `settings` allows. `is_its_own` checks its list of nodes.
    pub(super) fn load(
        number: usize,
        store: &dyn Store,
        settings: &Settings,
        is_its_own: impl Fn(&[Node]) -> bool,
    ) -> Result<Option<Self>> {
        let serves = |&&kind: &&SolverKind| {
            settings.solver.is_none_or(|asked| asked == kind) && is_saved(store, kind, number)
        };
        let Some(&kind) = SolverKind::ALL.iter().find(serves) else { return Ok(None) };
        let name = section(kind, number);
        let (nodes, [scale]) =
            (store.array(&format!("{name}.nodes"))?, store.numbers(&format!("{name}.scale"))?);
        ensure(is_its_own(&nodes), &name)?;
        let (bytes, solver) = match kind {
            SolverKind::Cholesky => {
                let factor = Cholesky::load(&name, nodes.len(), store, settings)?;
                (factor.footprint().kept, Solver::Direct(factor.into()))
            }
            SolverKind::Cg => {
                let solver = ConjugateGradients::load(&name, nodes.len(), store, settings)?;
                (solver.extent().memory(), Solver::Iterative(solver.into()))
            }
        };
        let reserved = settings.memory.reserve("the saved solver", bytes, MORE_MEMORY)?;
        Ok(Some(Self::assemble(solver, nodes, scale, reserved)))
    }

    /// The graph's node at each of the solver's positions.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Which solver it has.
    pub fn kind(&self) -> SolverKind {
        self.solver.kind()
    }

    /// Its solver, which sees the weights multiplied by [`scale`](Self::scale).
    pub(crate) fn solver(&self) -> &Solver {
        &self.solver
    }

    pub(crate) fn scale(&self) -> f64 {
        self.scale
    }

    /// G·mass at each position, where `mass` is not negative. It is kept under the number `slot`.
    pub(super) fn loaded(&self, slot: usize, mass: impl Fn(Node) -> f64, job: &Job) -> Result<&[Estimate]> {
        Ok(cached(&self.loaded[slot], || self.load_with(mass, &job.with_error(BEST)))?)
    }

    /// The same to `job.error`, and not kept.
    pub(super) fn load_with(&self, mass: impl Fn(Node) -> f64, job: &Job) -> Result<Vec<Estimate>> {
        let currents: Vec<f64> = self.nodes.iter().map(|&node| mass(node)).collect();
        let mut potentials = vec![0.0; currents.len()];
        let error = self.solver.solve(&currents, &mut potentials, 1, &job.muted())?[0];
        let estimate = |(&value, node)| Estimate {
            value,
            error: self.solver.potential_error(Position(node), value, error),
        };
        Ok(potentials.iter().zip(0..).map(estimate).collect())
    }

    /// The factor, if its table is cheaper than `count` solves.
    fn table_for(&self, count: usize) -> Option<&Cholesky> {
        self.solver.factor().filter(|factor| factor.prices().table <= count as f64 * factor.prices().pair)
    }

    /// G_uu for each of `nodes`, accurate enough to subtract.
    pub(super) fn diagonal(&self, nodes: &[Position], job: &Job) -> Result<Vec<Estimate>> {
        let job = &job.tightened(DIAGONAL_MARGIN);
        let missing = self.missing_diagonal(nodes.iter().copied(), job);
        if let Some(factor) = self.table_for(missing.len()) {
            return factor.table(&nodes.iter().map(|&node| [node; 2]).collect::<Vec<_>>(), job);
        }
        let to_ground: Vec<Ends> = missing.iter().map(|&node| [node, self.solver.ground(node)]).collect();
        let found = self.solver.resistances(&to_ground, job)?;
        let known = self.remember(missing.into_iter().zip(found));
        Ok(nodes.iter().map(|node| known[node.index()]).collect())
    }

    /// Those of `nodes` whose diagonal entry would have to be solved for, each once.
    fn missing_diagonal(&self, nodes: impl Iterator<Item = Position>, job: &Job) -> Vec<Position> {
        if self.table_for(0).is_some() {
            return Vec::new();
        }
        let known = self.remember([]);
        let mut listed = vec![false; known.len()];
        let is_missing = |node: &Position| {
            !std::mem::replace(&mut listed[node.index()], true)
                && known[node.index()].relative_error() > job.error
        };
        nodes.filter(is_missing).collect()
    }

    fn remember(
        &self,
        found: impl IntoIterator<Item = (Position, Estimate)>,
    ) -> std::sync::MutexGuard<'_, Vec<Estimate>> {
        let mut known = self.diagonal.lock().unwrap_or_else(PoisonError::into_inner);
        known.resize(self.nodes.len(), Estimate::UNKNOWN);
        for (node, entry) in found {
            if entry.error < known[node.index()].error {
                known[node.index()] = entry;
            }
        }
        known
    }

    /// Fills in the `entries` of those `open` pairs that the table has, if they are enough to pay for it.
    /// Returns them, and leaves the others open.
    fn take_tabulated(
        &self,
        pairs: &[Ends],
        open: &mut Vec<usize>,
        entries: &mut [Estimate],
        job: &Job,
    ) -> Result<Vec<usize>> {
        let Some(factor) = self.table_for(open.len()) else { return Ok(Vec::new()) };
        let (inside, outside): (Vec<_>, _) =
            open.par_iter().with_min_len(1 << 12).partition(|&&i| factor.tabulates(pairs[i]));
        if self.table_for(inside.len()).is_none() {
            return Ok(Vec::new());
        }
        scatter(entries, &inside, factor.table(&gather(pairs, &inside), job)?);
        *open = outside;
        Ok(inside)
    }

    /// G_uv for each pair, accurate enough to subtract.
    pub(super) fn entries(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let mut entries = vec![Estimate::UNKNOWN; pairs.len()];
        let mut open: Vec<usize> = (0..pairs.len()).collect();
        self.take_tabulated(pairs, &mut open, &mut entries, job)?;
        let by_hub = group_by_hub(pairs, &open, self.nodes.len());
        // A column read at a few nodes takes little more than their paths.
        let prices = self.solver.prices();
        let by_columns = (hubs(&by_hub) * prices.column).min(open.len() as f64 * prices.pair);
        match self.solver.factor().filter(|_| prices.by_labels(open.len() as f64) < by_columns) {
            Some(factor) => {
                scatter(&mut entries, &open, factor.entries_by_labels(&gather(pairs, &open), job)?)
            }
            None => self.solve_columns(&by_hub, &mut entries, job)?,
        }
        Ok(entries)
    }

    /// Fills in the entries of pairs that are grouped by their first end, and remembers those ends' diagonal.
    fn solve_columns(&self, by_hub: &[(Ends, u32)], entries: &mut [Estimate], job: &Job) -> Result<()> {
        let runs = || by_hub.chunk_by(|a, b| a.0[0] == b.0[0]);
        let wanted: Vec<Ends> =
            runs().flat_map(|run| run.iter().map(|&(pair, _)| pair).chain([[run[0].0[0]; 2]])).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let mut found = self.solver.entries(&wanted, &job.tightened(ENTRY_MARGIN))?.into_iter();
        let hubs = runs().filter_map(|run| {
            run.iter().zip(&mut found).for_each(|(&(_, i), entry)| entries[i as usize] = entry);
            Some((run[0].0[0], found.next()?))
        });
        drop(self.remember(hubs));
        Ok(())
    }

    /// The resistance of each pair. Pairs share work as G_uu + G_vv − 2G_uv where that is cheaper,
    /// and those that lose too many digits that way are solved by themselves.
    pub(super) fn resistances(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        let mut open: Vec<usize> = (0..pairs.len()).collect();
        let mut shared = self.take_tabulated(pairs, &mut open, &mut values, job)?;
        let by_hub = self.worth_sharing(pairs, &open, job);
        let prices = self.solver.prices();
        let otherwise = hubs(&by_hub) * prices.column + (open.len() - by_hub.len()) as f64 * prices.pair;
        match self.solver.factor().filter(|_| prices.table + prices.by_labels(open.len() as f64) < otherwise)
        {
            Some(factor) => {
                scatter(&mut values, &open, factor.entries_by_labels(&gather(pairs, &open), job)?);
                shared.extend(open);
            }
            None => {
                self.solve_columns(&by_hub, &mut values, job)?;
                shared.extend(by_hub.into_iter().map(|(_, i)| i as usize));
            }
        }
        if !shared.is_empty() {
            let (nodes, slots) = distinct(shared.iter().flat_map(|&i| pairs[i]), self.nodes.len());
            let diagonal = self.diagonal(&nodes, job)?;
            for i in shared {
                let [u, v] = pairs[i].map(|end| diagonal[slots[end.index()] as usize]);
                values[i] = u + v - values[i] * 2.0;
            }
        }

        let failed = (0..pairs.len()).filter(|&i| values[i].relative_error() > job.error);
        let mut alone: Vec<(Ends, usize)> =
            failed.map(|i| ([pairs[i][0].min(pairs[i][1]), pairs[i][0].max(pairs[i][1])], i)).collect();
        alone.par_sort_unstable();
        let repeats = || alone.chunk_by(|a, b| a.0 == b.0);
        if !alone.is_empty() {
            let found = self.solver.resistances(&repeats().map(|same| same[0].0).collect::<Vec<_>>(), job)?;
            repeats().zip(found).for_each(|(same, value)| same.iter().for_each(|&(_, i)| values[i] = value));
        }
        Ok(values)
    }

    /// Those of the `open` pairs that are cheaper to get from a column, grouped by the column's node.
    fn worth_sharing(&self, pairs: &[Ends], open: &[usize], job: &Job) -> Vec<(Ends, u32)> {
        let prices = self.solver.prices();
        if open.len() as f64 * prices.pair <= prices.column {
            return Vec::new();
        }
        let by_hub = group_by_hub(pairs, open, self.nodes.len());
        let (mut chosen, mut saved, mut is_hub) = (Vec::new(), 0.0, vec![false; self.nodes.len()]);
        for run in by_hub.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let saving = run.chunk_by(|a, b| a.0 == b.0).count() as f64 * prices.pair - prices.column;
            if saving > 0.0 {
                chosen.extend_from_slice(run);
                saved += saving;
                is_hub[run[0].0[0].index()] = true;
            }
        }
        if chosen.is_empty() {
            return chosen;
        }
        let others = chosen.iter().map(|(pair, _)| pair[1]).filter(|node| !is_hub[node.index()]);
        let missing = self.missing_diagonal(others, &job.tightened(DIAGONAL_MARGIN));
        if saved <= prices.table.min(missing.len() as f64 * prices.pair) {
            chosen.clear();
        }
        chosen
    }
}

pub(super) fn is_saved(store: &dyn Store, kind: SolverKind, number: usize) -> bool {
    store.has(&format!("{}.nodes", section(kind, number)))
}

/// What the sections of part `number` are called, before their last dot.
fn section(kind: SolverKind, number: usize) -> String {
    match kind {
        SolverKind::Cholesky => format!("factor.{number}"),
        SolverKind::Cg => format!("preconditioner.{number}"),
    }
}

/// The columns that pairs take, which are grouped by their first end.
fn hubs(by_hub: &[(Ends, u32)]) -> f64 {
    by_hub.chunk_by(|a, b| a.0[0] == b.0[0]).count() as f64
}

/// Turns each of the `chosen` pairs so that its more frequent end comes first, and sorts them.
pub(super) fn group_by_hub(pairs: &[Ends], chosen: &[usize], nodes: usize) -> Vec<(Ends, u32)> {
    if chosen.is_empty() {
        return Vec::new();
    }
    let mut counts = vec![0u32; nodes];
    chosen.iter().flat_map(|&i| pairs[i]).for_each(|end| counts[end.index()] += 1);
    let turn = |&i: &usize| {
        let [u, v] = pairs[i];
        // A lone pair takes its target's column, which has the diagonal entry that a hitting time needs.
        let leads = counts[u.index()] > 1 && (counts[u.index()], u) >= (counts[v.index()], v);
        (if leads { [u, v] } else { [v, u] }, i as u32)
    };
    let mut turned: Vec<(Ends, u32)> = chosen.iter().map(turn).collect();
    turned.par_sort_unstable_by_key(|&([hub, other], _)| u64::from(hub.0) << 32 | u64::from(other.0));
    turned
}
