//! Posing each component's eigenproblem, and choosing its method.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::lobpcg::Outcome;
use super::pencil::{Goal, Modes, Pencil, Request};
use super::shifts::Shifter;
use super::{Eigensolver, Matrix, basis, check_memory, direct, lanczos, light, lobpcg};
use crate::graph::Buckets;
use crate::solver::Solver;
use crate::solver::network::Edge;
use crate::support::memory::MORE_MEMORY;
use crate::support::parallel::cached;
use crate::{Error, Exact, Laplacian, Node, Result, Workload};

/// Components up to this size are solved densely, whatever is asked of them.
const ALWAYS_DENSE: usize = 128;

/// Up to this size, a component whose eigenvalues span too much for iteration is solved densely too.
const LAST_RESORT_DENSE: usize = 1000;

/// Components that need under this many bytes are solved side by side, and the others in turn.
const SIDE_BY_SIDE: u64 = 1 << 24;

/// The share of the usual work that rough vectors take.
const ROUGH_SHARE: f64 = 0.3;

/// A component's eigenpairs, with the graph's node for each row of the vectors.
pub(super) struct Solved {
    pub nodes: Vec<Node>,
    pub modes: Modes,
}

fn is_dense(nodes: usize, count: usize) -> bool {
    nodes <= ALWAYS_DENSE.max((basis::LEAST_BLOCKS + 2) * basis::width(count))
}

fn memory(nodes: usize, count: usize) -> u64 {
    match is_dense(nodes, count) {
        true => direct::memory(nodes),
        false => basis::memory(nodes, count, basis::LEAST_BLOCKS),
    }
}

/// Each node's place in its component's problem, and each component's edges.
struct Layout {
    places: Vec<u32>,
    edges: Buckets<u32>,
}

/// What the components' problems share.
struct Problems<'a> {
    solver: Eigensolver<'a>,
    matrix: Matrix,
    /// The solvers, and how many of the components use them.
    exact: Option<Exact>,
    iterated: usize,
    members: Buckets<Node>,
    layout: OnceLock<Layout>,
}

impl Eigensolver<'_> {
    /// The lowest `count` eigenpairs, or as many as there are, of each of the first `components`
    /// components that has any. The vectors of a normalized Laplacian are those of the random-walk one.
    pub(super) fn solve(
        &self,
        components: usize,
        count: usize,
        matrix: Matrix,
        goal: Goal,
    ) -> Result<Vec<Solved>> {
        self.graph.verify()?;
        let (all, nodes) = (self.graph.components(), self.graph.node_count());
        let sizes = &all.sizes()[..components];
        let sizes = &sizes[..sizes.partition_point(|&size| size > 1 && count > 0)];
        let Some(&largest) = sizes.first() else { return Ok(Vec::new()) };
        matrix.check(self.graph)?;
        let count_for = |size: u32| count.min(size as usize - usize::from(matrix.leak == 0.0));
        let count = count_for(largest);
        let need = |size: u32| memory(size as usize, count_for(size));
        // Vectors are held twice: by component, and then in the graph's order.
        let results = if goal == Goal::Values { 0 } else { 16 * nodes as u64 * count as u64 };
        let working = sizes.iter().map(|&size| need(size)).max().unwrap_or(0);
        check_memory(results.saturating_add(working), self.settings)?;

        let iterated = sizes.partition_point(|&size| matrix.leak == 0.0 && !is_dense(size as usize, count));
        let mut work = Workload::eigenpairs(count);
        if goal == Goal::RoughVectors {
            work.projections *= ROUGH_SHARE;
        }
        let exact = (iterated > 0).then(|| (self.exact)(work)).transpose()?;
        check_memory(results.saturating_add(working), self.settings)?;
        let _results = self.settings.memory.reserve("the eigenvectors", results, MORE_MEMORY)?;
        let problems = Problems {
            solver: *self,
            matrix,
            exact,
            iterated,
            members: all.rosters(),
            layout: OnceLock::new(),
        };
        if iterated < sizes.len() {
            problems.layout();
        }
        let solve = |component: usize| {
            let count = count_for(sizes[component]);
            problems.solve(
                component,
                Request { count, goal, error: self.job.error * matrix.own_share(self.graph, component) },
            )
        };
        let large = sizes.iter().rposition(|&size| need(size) > SIDE_BY_SIDE).map_or(0, |last| last + 1);
        let mut solved: Vec<Solved> = (0..large).map(solve).collect::<Result<_>>()?;
        solved.extend((large..sizes.len()).into_par_iter().map(solve).collect::<Result<Vec<_>>>()?);
        Ok(solved)
    }
}

impl Problems<'_> {
    fn part(&self, component: usize) -> Option<&crate::SolvedPart> {
        self.exact.as_ref()?.parts()[..self.iterated].get(component)
    }

    /// A component's nodes: in its solver's order, if it uses one.
    fn nodes(&self, component: usize) -> &[Node] {
        self.part(component).map_or_else(|| self.members.get(component), |part| part.nodes())
    }

    fn layout(&self) -> &Layout {
        let (graph, components) = (self.solver.graph, self.solver.graph.components());
        let make = || {
            let mut places = vec![0; graph.node_count()];
            for component in 0..components.count() {
                self.nodes(component)
                    .iter()
                    .zip(0..)
                    .for_each(|(&node, place)| places[node as usize] = place);
            }
            let label = |node| if components.count() == 1 { 0 } else { components.of(node) as u32 };
            let edges = Buckets::new(components.count(), || {
                graph
                    .edges()
                    .iter()
                    .zip(0..)
                    .filter(|([u, v], _)| u != v)
                    .map(|(&[u, _], edge)| (label(u), edge))
            });
            Ok(Layout { places, edges })
        };
        cached(&self.layout, make).expect("a layout cannot fail")
    }

    fn solve(&self, component: usize, request: Request) -> Result<Solved> {
        let Eigensolver { graph, settings, job, .. } = self.solver;
        let (nodes, part) = (self.nodes(component), self.part(component));
        // The problem is posed in the solver's scale, where weights are near 1.
        let (by_degree, leak) = (self.matrix.laplacian != Laplacian::Combinatorial, self.matrix.leak);
        let (solver, scale) = match part {
            Some(part) => (Some(part.solver()), part.scale()),
            None if leak > 0.0 => (None, self.matrix.scale(graph, component)),
            None => (None, 1.0),
        };
        let edges = || {
            let Layout { places, edges } = self.layout();
            let edge = |&edge: &u32| Edge {
                ends: graph.edges()[edge as usize].map(|end| places[end as usize]),
                weight: graph.weights()[edge as usize] * scale,
            };
            edges.get(component).par_iter().with_min_len(1 << 14).map(edge).collect()
        };
        let mass =
            |&node: &Node| if by_degree { (graph.degrees()[node as usize] + leak) * scale } else { 1.0 };
        let monitor = &if component == 0 { job.monitor.clone() } else { job.monitor.muted() };
        let edge_count = match graph.components().count() {
            1 => graph.edge_count(),
            _ => self.layout().edges.get(component).len(),
        };
        let masses = nodes.iter().map(mass).collect();
        let pencil = Pencil {
            masses,
            leak: leak * scale,
            edge_count,
            edges: &edges,
            settings: settings.clone(),
            monitor,
        };

        let mut modes = match solver.is_none() && (leak == 0.0 || is_dense(nodes.len(), request.count)) {
            true => direct::solve(&pencil, request)?,
            false => iterate(&pencil, solver, request)?,
        };
        if by_degree && request.goal != Goal::Values {
            light::settle(&pencil, &mut modes, request.vector_error());
        }
        if by_degree {
            modes.vectors.iter_mut().for_each(|entry| *entry *= scale.sqrt());
        } else {
            modes.values.iter_mut().for_each(|value| *value = *value * scale.recip());
        }
        if modes.values.iter().any(|value| !value.value.is_normal()) {
            return Err(Error::Overflow { what: "an eigenvalue or its inverse" });
        }
        Ok(Solved { nodes: if modes.vectors.is_empty() { Vec::new() } else { nodes.to_vec() }, modes })
    }
}

/// Tries the methods from the fastest to the surest, until one meets the error allowed.
fn iterate(pencil: &Pencil<'_>, solver: Option<&Solver>, request: Request) -> Result<Modes> {
    let mut shifter = Shifter::new(pencil, solver, request);
    let mut found = search(pencil, solver, request, &mut shifter);
    // A shifted factor keeps fewer digits than that of L, so patience may succeed where it has failed.
    if matches!(found, Err(Error::Inaccurate { .. })) && shifter.was_used() {
        shifter.give_up();
        found = search(pencil, solver, request, &mut shifter);
    }
    let nodes = pencil.masses.len();
    let may_be_dense = nodes <= LAST_RESORT_DENSE && direct::memory(nodes) <= pencil.settings.memory.spare();
    match found {
        Err(Error::Inaccurate { .. }) if may_be_dense => direct::solve(pencil, request),
        found => found,
    }
}

fn search(
    pencil: &Pencil<'_>,
    solver: Option<&Solver>,
    request: Request,
    shifter: &mut Shifter<'_>,
) -> Result<Modes> {
    let mut lowest = None;
    if solver.is_none_or(|solver| solver.iterative().is_some()) {
        match lobpcg::solve(pencil, solver.and_then(Solver::iterative), request, shifter)? {
            Outcome::Done(modes) => return Ok(modes),
            Outcome::Slow(estimate) => lowest = Some(estimate),
            Outcome::Failed => {}
        }
    }
    lanczos::solve(pencil, solver, request, shifter, lowest)
}
