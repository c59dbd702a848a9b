//! One component with a solver to itself, for values that depend on a pair's potentials at every node.
//!
//! Potentials here are in the solver's own scale and order.

use std::collections::HashMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Exact, SolvedPart};
use crate::solver::{Ends, Position};
use crate::support::batch::{gather, scatter};
use crate::support::memory::{MORE_MEMORY, Reserved};
use crate::{Error, Estimate, Job, Node, Pair, Result, SolverKind};

/// An error in energy may spread over all nodes, so solves aim this far beyond the error allowed.
pub(crate) const MARGIN: f64 = 1e-4;

/// No solve is asked for less than this.
const BEST: f64 = 1e-13;

/// A ground may move this often, and more often while the solvers made for that have this many nodes in all.
const LEAST_MOVES: usize = 8;
const MOVED_NODES: usize = 20_000_000;

/// Filling and reading a block takes about as long again as solving it.
const COPYING: f64 = 2.0;

/// Columns that one thread solves together, and the entries that make a block worth sharing out.
const LANES: usize = 16;
const BLOCK_ENTRIES: usize = 1 << 18;

pub(crate) struct Piece<'a> {
    exact: &'a Exact,
    solver: Held<'a>,
    /// The root mean square of the potentials' errors, for each unit of a column's error in energy.
    sensitivity: OnceLock<f64>,
}

enum Held<'a> {
    Shared(&'a SolvedPart),
    Own(Box<SolvedPart>, HashMap<Node, Position>),
}

/// Potentials, with a row for each position and a column for each of `errors`, which are in the energy norm.
pub(crate) struct Block {
    pub values: Vec<f64>,
    pub errors: Vec<f64>,
}

/// Reduces the potentials of a unit current between a pair, which it may reorder, to one value that is
/// proportional to them. It is also given a bound on the root mean square of their errors.
pub(crate) type Reading<'a> = dyn Fn(&mut [f64], f64) -> Estimate + Sync + 'a;

/// Answers one component's pairs, given their places in the whole batch.
type Answer<'a> = dyn Fn(&Piece<'_>, &[usize], &Job) -> Result<Vec<Estimate>> + Sync + 'a;

impl Exact {
    /// The component of `node`, which is not isolated. A small one gets a new solver.
    pub(crate) fn piece(&self, node: Node, job: &Job) -> Result<Piece<'_>> {
        let (part, components) = (&self.parts[self.part_of(node)], self.graph.components());
        if part.nodes().len() == components.sizes()[components.of(node)] as usize {
            return Ok(Piece { exact: self, solver: Held::Shared(part), sensitivity: OnceLock::new() });
        }
        self.piece_grounded_at(node, job)
    }

    fn piece_grounded_at(&self, ground: Node, job: &Job) -> Result<Piece<'_>> {
        let part = self.reground_component(ground, job)?;
        let positions = part.nodes().iter().copied().zip((0..).map(Position)).collect();
        Ok(Piece { exact: self, solver: Held::Own(Box::new(part), positions), sensitivity: OnceLock::new() })
    }

    /// Has `answer` answer each component's pairs. Only the largest reports progress.
    pub(crate) fn by_piece(&self, pairs: &[Pair], job: &Job, answer: &Answer<'_>) -> Result<Vec<Estimate>> {
        let component = |&i: &usize| self.graph.components().of(pairs[i][0]);
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.sort_by_key(component);
        let groups: Vec<&[usize]> = order.chunk_by(|a, b| component(a) == component(b)).collect();
        if self.parts.len() > 1 {
            // Built here, or every thread would build its own.
            self.graph.adjacency();
        }
        let ask = |(number, group): (usize, &&[usize])| {
            let job = &super::job_for_part(job, number);
            answer(&self.piece(pairs[group[0]][0], job)?, group, job)
        };
        let found: Vec<Vec<Estimate>> = groups.par_iter().enumerate().map(ask).collect::<Result<_>>()?;
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        groups.iter().zip(found).for_each(|(group, found)| scatter(&mut values, group, found));
        Ok(values)
    }
}

impl Block {
    pub fn width(&self) -> usize {
        self.errors.len()
    }

    pub fn get(&self, position: Position, column: usize) -> f64 {
        self.values[position.index() * self.width() + column]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.values[column..].iter().step_by(self.width()).copied()
    }

    /// Each column's sum of `term` over its values.
    pub fn sums(&self, term: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.width()];
        for row in self.values.chunks_exact(self.width()) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += term(value));
        }
        sums
    }

    /// Subtracts each column's mean.
    pub fn centre(&mut self) {
        let (width, sums) = (self.width(), self.sums(|value| value));
        let means: Vec<f64> = sums.iter().map(|sum| sum / (self.values.len() / width) as f64).collect();
        for row in self.values.chunks_exact_mut(width) {
            row.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
        }
    }
}

impl Piece<'_> {
    pub fn part(&self) -> &SolvedPart {
        match &self.solver {
            Held::Shared(part) => part,
            Held::Own(part, _) => part,
        }
    }

    pub fn len(&self) -> usize {
        self.part().nodes().len()
    }

    pub fn position(&self, node: Node) -> Position {
        match &self.solver {
            Held::Shared(_) => self.exact.positions[node as usize],
            Held::Own(_, positions) => positions[&node],
        }
    }

    pub fn ends(&self, pair: Pair) -> Ends {
        pair.map(|node| self.position(node))
    }

    /// How many of `count` columns to solve at once, and the memory for them.
    pub fn room(&self, count: usize) -> Result<(usize, Reserved)> {
        let busy =
            (LANES * rayon::current_num_threads()).max(BLOCK_ENTRIES / self.len()).next_multiple_of(LANES);
        // The currents, their potentials and those potentials' own. Half of what is spare stays for the solver.
        let (budget, each) = (self.exact.budget(), (3 * size_of::<f64>() * self.len()) as u64);
        let width = (budget.spare() / 2 / each).min(busy.min(count) as u64).max(1);
        Ok((width as usize, budget.reserve("the potentials", width * each, MORE_MEMORY)?))
    }

    /// Announces `count` solves.
    pub fn start(&self, count: usize, job: &Job) -> Result<()> {
        job.monitor.start("solving", count, count as f64 * self.part().solver.prices().solve * COPYING)
    }

    /// G times each of the `width` columns of `currents`, aiming at `job.error`. Each is a step of progress.
    pub fn solve(&self, currents: &[f64], width: usize, job: &Job) -> Result<Block> {
        let mut values = crate::memory::zeros(currents.len())?;
        let solving = job.muted().with_error(job.error.max(BEST));
        let errors = self.part().solver.solve(currents, &mut values, width, &solving)?;
        job.monitor.advance(width)?;
        Ok(Block { values, errors })
    }

    /// The potentials of a unit current between each of `pairs`.
    pub fn solve_between(&self, pairs: &[Ends], job: &Job) -> Result<Block> {
        let mut currents: Vec<f64> = crate::memory::zeros(self.len() * pairs.len())?;
        for (column, [from, to]) in pairs.iter().enumerate() {
            currents[from.index() * pairs.len() + column] += 1.0;
            currents[to.index() * pairs.len() + column] -= 1.0;
        }
        self.solve(&currents, pairs.len(), job)
    }

    /// The columns of G at `sources`.
    pub fn solve_from(&self, sources: &[Position], job: &Job) -> Result<Block> {
        let solver = &self.part().solver;
        self.solve_between(&Vec::from_iter(sources.iter().map(|&node| [node, solver.ground(node)])), job)
    }

    /// The root mean square error of a column's potentials, given its error in energy and the root mean
    /// square `size` that they would have if all its currents were positive.
    pub fn noise(&self, size: f64, column_error: f64) -> f64 {
        let solver = &self.part().solver;
        let sensitivity = self.sensitivity.get_or_init(|| {
            let each = (0..self.len() as u32).map(|node| solver.potential_error(Position(node), 0.0, 1.0));
            (each.map(|own| own * own).sum::<f64>() / self.len() as f64).sqrt()
        });
        solver.potential_error(Position(0), size, 0.0) + sensitivity * column_error
    }

    /// A bound on G_uu for each of `nodes`, which no potential of a unit current at u exceeds.
    fn heights(&self, nodes: &[Position], job: &Job) -> Result<Vec<f64>> {
        Ok(match self.part().solver.iterative() {
            Some(solver) => nodes.iter().map(|&node| solver.height(node)).collect(),
            None => self.part().diagonal(nodes, &job.muted())?.iter().map(|entry| entry.value).collect(),
        })
    }

    /// What `read` makes of each pair's potentials, in the graph's scale, at a solve each.
    pub fn read(&self, pairs: &[Pair], read: &Reading<'_>, job: &Job) -> Result<Vec<Estimate>> {
        let ends: Vec<Ends> = pairs.iter().map(|&pair| self.ends(pair)).collect();
        let (heights, mut values) = (self.heights(ends.as_flattened(), job)?, Vec::new());
        self.start(pairs.len(), job)?;
        let (width, _memory) = self.room(pairs.len())?;
        for (ends, heights) in ends.chunks(width).zip(heights.chunks(2 * width)) {
            let block = self.solve_between(ends, job)?;
            let reduce = |column: usize| {
                let noise = self.noise(heights[2 * column] + heights[2 * column + 1], block.errors[column]);
                read(&mut Vec::from_iter(block.column(column)), noise) * self.part().scale
            };
            values.par_extend((0..ends.len()).into_par_iter().map(reduce));
        }
        Ok(values)
    }

    /// Reads again those of `values` whose relative `error`, given their place, is over `job.error`: as
    /// they are, then with all the digits that iteration can give, then with the ground moved to them.
    pub fn settle(
        &self,
        what: &'static str,
        pairs: &[Pair],
        values: &mut [Estimate],
        error: impl Fn(usize, Estimate) -> f64,
        read: &Reading<'_>,
        job: &Job,
    ) -> Result<()> {
        let aims = match self.part().kind() {
            SolverKind::Cholesky => &[MARGIN][..],
            SolverKind::Cg => &[MARGIN, 0.0],
        };
        let mut open: Vec<usize> = (0..pairs.len()).collect();
        let (mut grounded_for, mut reached) = (None, 0.0);
        for round in 0..=aims.len() + LEAST_MOVES.max(MOVED_NODES / self.len()) {
            open.retain(|&i| error(i, values[i]) > job.error);
            let by_error = |&a: &usize, &b: &usize| error(a, values[a]).total_cmp(&error(b, values[b]));
            let Some(worst) = open.iter().copied().max_by(by_error) else { return Ok(()) };
            reached = error(worst, values[worst]);
            if grounded_for.is_some_and(|pair| open.contains(&pair)) {
                break;
            }
            let found = match aims.get(round) {
                Some(&aim) => self.read(&gather(pairs, &open), read, &job.tightened(aim))?,
                None => {
                    grounded_for = Some(worst);
                    let moved = self.exact.piece_grounded_at(pairs[worst][0], job)?;
                    moved.read(&gather(pairs, &open), read, &job.tightened(0.0))?
                }
            };
            scatter(values, &open, found);
        }
        Err(Error::Inaccurate { what, wanted: job.error, reached })
    }
}
