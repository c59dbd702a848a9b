//! Potentials and currents from given currents, conductances to ground and fixed potentials: (L + Γ)x = c.
//!
//! A component with no ground and no fixed node *floats*. One of its nodes is held at zero, and its mean is taken off.

use super::circuit::{Circuit, Found};
use super::potentials::Drive;
use super::settle::{Scale, settle};
use super::tally::{CurrentMap, Tally};
use super::wiring::Role;
use crate::exact::check_balance;
use crate::{Error, Graph, Job, Node, Result, Settings};

/// Taking off a mean may double an error, and halve the largest potential.
const FLOATING_MARGIN: f64 = 0.25;

/// How often the largest current may prove smaller than it seemed, and the flow be refined for that.
const MOST_TRIES: usize = 4;

/// Where current can leave a graph.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Boundary {
    /// Nodes that keep a potential, each listed once.
    pub fixed: Vec<(Node, f64)>,
    /// Conductances to ground. Those of one node add.
    pub grounds: Vec<(Node, f64)>,
}

/// A boundary with its currents, ready to solve.
struct Problem {
    circuit: Circuit,
    /// Fixed node i is terminal i.
    drives: Vec<Drive>,
    /// Whether each component floats.
    floats: Vec<bool>,
}

impl Boundary {
    /// Whether it has no node.
    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.grounds.is_empty()
    }

    /// The potentials for each column of `currents`. Both have a row of `width` values for each node.
    ///
    /// Each is within `job.error` of the largest in its column. In a component with no ground and no fixed node the
    /// currents must sum to zero, and so do the potentials.
    pub fn potentials(
        &self,
        graph: &Graph,
        currents: &[f64],
        width: usize,
        settings: &Settings,
        job: &Job,
    ) -> Result<Found<Vec<f64>>> {
        let Problem { circuit, drives, floats } = self.pose(graph, currents, width, settings, job)?;
        let margin = if floats.contains(&true) { FLOATING_MARGIN } else { 1.0 };
        let mut potentials = settle(&circuit, &drives, Scale::Largest, &job.tightened(margin))?;
        let components = graph.components();
        for column in (0..width).filter(|_| floats.contains(&true)) {
            let sums = components.sums(potentials.iter().skip(column).step_by(width).copied());
            for (potential, &own) in
                potentials.iter_mut().skip(column).step_by(width).zip(components.labels())
            {
                if floats[own as usize] {
                    *potential -= sums[own as usize] / f64::from(components.sizes()[own as usize]);
                }
            }
        }
        Ok(circuit.found(potentials))
    }

    /// A column for each measure of `map`, in the one flow that has a value of `currents` entering each node.
    pub fn currents(
        &self,
        graph: &Graph,
        currents: &[f64],
        map: CurrentMap<'_>,
        settings: &Settings,
        job: &Job,
    ) -> Result<Found<Vec<Vec<f64>>>> {
        let mut tally = Tally::new(graph, map, settings.simd)?;
        let Problem { circuit, mut drives, .. } = self.pose(graph, currents, 1, settings, job)?;
        // Without a ground only differences count, and equal potentials should drive exactly nothing.
        let components = graph.components();
        let mut bases = vec![None; components.count()];
        circuit.wiring.leaks.iter().for_each(|&(node, _)| bases[components.of(node)] = Some(0.0));
        for (held, &(node, potential)) in drives[0].held.iter_mut().zip(&self.fixed) {
            held.1 -= *bases[components.of(node)].get_or_insert(potential);
        }
        // All that enters may leave through the grounds, and the edges then carry only rounding.
        let noise = f64::EPSILON * currents.iter().fold(0.0, |most: f64, current| most.max(current.abs()));
        let mut potentials = circuit.rough_flows(&drives, job)?;
        for _ in 0..MOST_TRIES {
            tally.add_all(&potentials);
            let error = potentials.current_error(0);
            if error <= noise.max(job.error * tally.largest()) {
                return Ok(circuit.found(tally.finish()?));
            }
            potentials.refine(&drives, &[job.error * tally.largest().max(error) / 2.0], job)?;
            tally = Tally::new(graph, map, settings.simd)?;
        }
        Err(Error::Inaccurate { what: "a current", wanted: job.error, reached: f64::INFINITY })
    }

    fn pose(
        &self,
        graph: &Graph,
        currents: &[f64],
        width: usize,
        settings: &Settings,
        job: &Job,
    ) -> Result<Problem> {
        let (nodes, components) = (graph.node_count(), graph.components());
        if Some(currents.len()) != nodes.checked_mul(width) {
            let count = currents.len();
            return Err(Error::Invalid(format!(
                "expected {width} currents for each of {nodes} nodes, got {count} in all"
            )));
        }
        let (mut roles, leaks) = (self.roles(graph)?, self.leaks(graph)?);
        let mut floats = vec![true; components.count()];
        self.fixed.iter().chain(&leaks).for_each(|&(node, _)| floats[components.of(node)] = false);

        let mut drives = Vec::new();
        for column in 0..width {
            check_balance(graph, currents, width, column, |component| floats[component])?;
            let values = || currents.iter().skip(column).step_by(width).copied();
            // L⁺ ignores what rounding leaves of a floating component's sum.
            let sums = components.sums(values());
            let balanced = |(node, current): (Node, f64)| match components.of(node) {
                own if floats[own] => (node, current - sums[own] / f64::from(components.sizes()[own])),
                _ => (node, current),
            };
            let currents = (0..).zip(values()).map(balanced).filter(|&(_, current)| current != 0.0).collect();
            drives
                .push(Drive { currents, held: (0..).zip(self.fixed.iter().map(|fixed| fixed.1)).collect() });
        }
        let sizes =
            || currents.chunks(width.max(1)).map(|row| row.iter().map(|current| current.abs()).sum::<f64>());
        let (totals, anchors) = (components.sums(sizes()), components.largest_by(sizes()));
        for component in 0..components.count() {
            floats[component] &= totals[component] > 0.0;
            if floats[component] {
                roles[anchors[component] as usize] = Role::Held(self.fixed.len() as u32);
            }
        }
        Ok(Problem {
            circuit: Circuit::with_roles(graph, &roles, &leaks, width, settings, job)?,
            drives,
            floats,
        })
    }

    fn roles(&self, graph: &Graph) -> Result<Vec<Role>> {
        let mut roles = vec![Role::Free; graph.node_count()];
        for (&(node, potential), terminal) in self.fixed.iter().zip(0..) {
            graph.check_nodes(&[node])?;
            if !potential.is_finite() {
                return Err(Error::Invalid(format!(
                    "a fixed potential is {potential}, but all must be finite"
                )));
            }
            if std::mem::replace(&mut roles[node as usize], Role::Held(terminal)) != Role::Free {
                return Err(Error::Invalid(format!("node {node} is fixed twice")));
            }
        }
        Ok(roles)
    }

    /// The positive conductance to ground of each node that has one, ascending.
    fn leaks(&self, graph: &Graph) -> Result<Vec<(Node, f64)>> {
        let mut grounds = self.grounds.clone();
        grounds.sort_by_key(|&(node, _)| node);
        let mut leaks = Vec::new();
        for same in grounds.chunk_by(|a, b| a.0 == b.0) {
            graph.check_nodes(&[same[0].0])?;
            let leak: f64 = same.iter().map(|&(_, conductance)| conductance).sum();
            if let Some(value) =
                same.iter().map(|own| own.1).chain([leak]).find(|value| !(0.0..f64::INFINITY).contains(value))
            {
                return Err(Error::Invalid(format!(
                    "a conductance to ground is {value}, but all must be finite and not negative"
                )));
            }
            leaks.extend((leak > 0.0).then_some((same[0].0, leak)));
        }
        Ok(leaks)
    }
}
