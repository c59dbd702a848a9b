//! The recurrence  x(u) = g_u + Σ_k p_uk x(k)  with x given on some nodes, one strong component at a time.
//!
//! Each block comes after all that it leads to, so only the large ones need a solver, and a deep order costs nothing.
//! No term is negative. A block's values are therefore no further off than those that it leads to, plus its own error.

use ctd_core::lent::Buckets;
use ctd_core::memory::{MORE_MEMORY, Reserved, zeros};
use ctd_core::{Error, Estimate, Job, Node, Result, SolverKind, Workload};

use crate::accuracy::rounding;
use crate::graph::{Digraph, Search, each};
use crate::solver::dense::{Dense, SMALL};
use crate::solver::{Chain, Plan, Scale, Solver};
use crate::toll::Toll;
use crate::workshop::Workshop;

/// The bytes for each node, beside its values.
const NODE_BYTES: u64 = 48;

/// The columns that a large block solves at a time, and the bytes of each for a node.
const COLUMNS: usize = 16;
const COLUMN_BYTES: usize = 40;

/// Room for systems on one graph, each of which takes time only for the nodes that it has.
pub(crate) struct Sweep<'a> {
    workshop: &'a Workshop,
    pub search: Search<'a>,
    /// One more than each node's place in the present block, and 0 outside it.
    places: Vec<u32>,
    /// A row of `width` for each node.
    pub values: Vec<f64>,
    width: usize,
    /// The most that each node's values are off, by the `scale`.
    errors: Vec<f64>,
    scale: Scale,
    _reserved: Reserved,
}

impl<'a> Sweep<'a> {
    pub fn new(workshop: &'a Workshop, width: usize, scale: Scale) -> Result<Self> {
        let nodes = workshop.graph.node_count();
        let _reserved =
            workshop.settings.memory.reserve("the solver", NODE_BYTES * nodes as u64, MORE_MEMORY)?;
        let (places, values, errors) = (zeros(nodes)?, zeros(nodes.saturating_mul(width))?, zeros(nodes)?);
        Ok(Self {
            workshop,
            search: workshop.graph.search(),
            places,
            values,
            width,
            errors,
            scale,
            _reserved,
        })
    }

    fn graph(&self) -> &'a Digraph {
        &self.workshop.graph
    }

    /// Gives a node its value in one `column`.
    pub fn set(&mut self, node: Node, column: usize, value: Estimate) {
        self.values[node as usize * self.width + column] = value.value;
        self.errors[node as usize] = self.scale.error_of(value);
    }

    /// The toll from each of `sources` to the first of `targets`, which ascend. It is infinite if a walk may never arrive.
    pub fn passages(
        &mut self,
        sources: &[Node],
        targets: &[Node],
        toll: Toll,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let is_target = |node: Node| targets.binary_search(&node).is_ok();
        let mut blocks = self.search.components(sources.iter().copied(), is_target);
        let lost = self.graph().lost(&blocks);
        if !lost.is_empty() {
            blocks = self
                .search
                .components(sources.iter().copied().filter(|node| !lost.contains(node)), is_target);
        }
        targets.iter().for_each(|&target| self.set(target, 0, Estimate::exact(0.0)));
        self.solve(&blocks, toll.on(self.graph())?, toll.noun(), job)?;
        let read = |source: &Node| {
            if lost.contains(source) { Estimate::exact(f64::INFINITY) } else { self.get(*source) }
        };
        Ok(sources.iter().map(read).collect())
    }

    /// A node's first value, where errors count relative to the values.
    pub fn get(&self, node: Node) -> Estimate {
        Estimate::rounded(self.values[node as usize * self.width], self.errors[node as usize])
    }

    /// Finds the values on `blocks`, given those of the other nodes that they lead to and the `toll` at each.
    pub fn solve(
        &mut self,
        blocks: &Buckets<Node>,
        toll: impl Fn(Node) -> f64,
        what: &'static str,
        job: &Job,
    ) -> Result<()> {
        let largest = each(blocks).map(<[Node]>::len).max().unwrap_or(0);
        let own = job.tightened(0.5 / each(blocks).filter(|block| block.len() > SMALL).count().max(1) as f64);
        let (mut dense, mut members, mut column) = (Dense::default(), Vec::new(), Vec::new());
        for (number, block) in each(blocks).enumerate() {
            if number % (1 << 14) == 0 {
                job.monitor.check()?;
            }
            block.clone_into(&mut members);
            members.sort_unstable();
            members.iter().zip(1..).for_each(|(&node, place)| self.places[node as usize] = place);
            let exits = members
                .iter()
                .flat_map(|&node| self.graph().heads(node))
                .filter(|&head| self.place(head).is_none());
            let inherited = exits.map(|head| self.errors[head as usize]).fold(0.0, f64::max);
            members.iter().for_each(|&node| self.errors[node as usize] = inherited);
            let solved = if members.len() <= SMALL {
                self.solve_small(&members, &toll, &mut dense, &mut column);
                Ok(())
            } else {
                self.solve_large(
                    &members,
                    &toll,
                    what,
                    &if members.len() == largest { own.clone() } else { own.muted() },
                )
            };
            members.iter().for_each(|&node| self.places[node as usize] = 0);
            // The user knows only the whole error, of which this block had a part.
            solved.map_err(|error| match error {
                Error::Inaccurate { reached, .. } => {
                    Error::Inaccurate { what, wanted: job.error, reached: reached * (job.error / own.error) }
                }
                other => other,
            })?;
        }
        let (rounding, mut reached) = (rounding(blocks.items.len()), 0.0f64);
        for node in blocks.items.iter().map(|&node| node as usize) {
            if !self.values[node * self.width..][..self.width].iter().all(|value| value.is_finite()) {
                return Err(Error::Overflow { what });
            }
            self.errors[node] += rounding;
            reached = reached.max(self.errors[node]);
        }
        if reached <= job.error {
            Ok(())
        } else {
            Err(Error::Inaccurate { what, wanted: job.error, reached })
        }
    }

    #[inline]
    fn place(&self, node: Node) -> Option<u32> {
        self.places[node as usize].checked_sub(1)
    }

    /// Writes one `column` of the block's right-hand side to `out`, and returns whether any of it is positive.
    /// If none is, that column's values are zero, even on a block that no arc leaves.
    fn load(
        &mut self,
        members: &[Node],
        column: usize,
        toll: impl Fn(Node) -> f64,
        out: &mut Vec<f64>,
    ) -> bool {
        let amount = |&node: &Node| {
            let exits = self.graph().moves(node).filter(|&(head, _)| self.place(head).is_none());
            toll(node)
                + exits
                    .map(|(head, chance)| chance * self.values[head as usize * self.width + column])
                    .sum::<f64>()
        };
        out.clear();
        out.extend(members.iter().map(amount));
        members.iter().for_each(|&node| self.values[node as usize * self.width + column] = 0.0);
        out.iter().any(|&amount| amount != 0.0)
    }

    /// Takes one `column` of a block whose right-hand side is not zero, so that no value is.
    fn store(&mut self, members: &[Node], column: usize, values: impl Iterator<Item = f64>) {
        for (&node, value) in members.iter().zip(values) {
            let is_lost = self.scale == Scale::One && value < f64::MIN_POSITIVE;
            self.values[node as usize * self.width + column] =
                if is_lost { f64::MIN_POSITIVE } else { value };
        }
    }

    fn solve_small(
        &mut self,
        members: &[Node],
        toll: impl Fn(Node) -> f64,
        dense: &mut Dense,
        amounts: &mut Vec<f64>,
    ) {
        let mut is_factored = false;
        for column in 0..self.width {
            if self.load(members, column, &toll, amounts) {
                if !std::mem::replace(&mut is_factored, true) {
                    dense.factor(self.graph(), members, |node| self.place(node));
                }
                dense.solve(amounts);
                self.store(members, column, amounts.iter().copied());
            }
        }
    }

    fn solve_large(
        &mut self,
        members: &[Node],
        toll: impl Fn(Node) -> f64,
        what: &'static str,
        job: &Job,
    ) -> Result<()> {
        let (workshop, mut amounts) = (self.workshop, Vec::new());
        let columns: Vec<usize> =
            (0..self.width).filter(|&column| self.load(members, column, &toll, &mut amounts)).collect();
        if columns.is_empty() {
            return Ok(());
        }
        let bytes = (COLUMN_BYTES * COLUMNS.min(columns.len()) * members.len()) as u64;
        let _reserved = workshop.settings.memory.reserve("the solver", bytes, MORE_MEMORY)?;
        let (graph, settings, work) = (self.graph(), &workshop.settings, Workload::solves(columns.len()));
        settings.memory.check("the solver", Chain::working_bytes(graph, members), MORE_MEMORY)?;
        let solve = |sweep: &mut Self, solver: Solver| {
            let mut errors = vec![0.0f64; members.len()];
            for columns in columns.chunks(COLUMNS) {
                let mut sides = vec![Vec::new(); columns.len()];
                columns
                    .iter()
                    .zip(&mut sides)
                    .for_each(|(&column, side)| _ = sweep.load(members, column, &toll, side));
                for (&column, found) in columns.iter().zip(solver.solve(sides, sweep.scale, job)?) {
                    if solver.kind() == SolverKind::Cholesky && found.iter().any(|own| !own.value.is_finite())
                    {
                        return Err(Error::Overflow { what });
                    }
                    sweep.store(members, column, found.iter().map(|own| own.value));
                    errors
                        .iter_mut()
                        .zip(found)
                        .for_each(|(error, own)| *error = error.max(sweep.scale.error_of(own)));
                }
                let reached = errors.iter().copied().fold(0.0, f64::max);
                if solver.kind() == SolverKind::Cg && reached > job.error {
                    return Err(Error::Inaccurate { what, wanted: job.error, reached });
                }
            }
            members.iter().zip(errors).for_each(|(&node, error)| sweep.errors[node as usize] += error);
            Ok(())
        };
        let chain = |sweep: &Self| Chain::open(graph, members, |node| sweep.place(node));
        let solver = workshop.build(Plan::new(chain(self), &[work], settings, job)?, &|| chain(self), job);
        match solver.and_then(|solver| solve(self, solver)) {
            Err(failure @ Error::Inaccurate { .. }) => {
                let factor = workshop.factor_instead(&|| chain(self), work, job)?;
                solve(self, factor.ok_or(failure)?)
            }
            solved => solved,
        }
    }
}
