//! Adding up the currents of flows, at each node or edge.
//!
//! A node's current is the greater of what flows in and out: ½ (Σ |f| + |Σ f|) over its edges and its leak.

use rayon::prelude::*;

use super::potentials::Potentials;
use super::tile::{LANES, Row, View, absolute, greatest};
use super::wiring::Wiring;
use crate::graph::Adjacency;
use crate::share::{Columns, Join, Sums};
use crate::{Error, Graph, InstructionSet, Job, Node, Result};

/// Nodes or edges in one task, and how far ahead their rows are fetched.
const TASK: usize = 1 << 13;
const AHEAD: usize = 8;

crate::words! {
    /// Where currents are measured.
    pub enum Per {
        /// At each node.
        Node = "node",
        /// At each edge.
        Edge = "edge",
    }
}

crate::words! {
    /// How the currents of several flows are combined.
    pub enum CurrentMeasure {
        /// The sum of their absolute values.
        Current = "current",
        /// The greatest of those.
        MaxCurrent = "max_current",
        /// An edge's sum with signs, from its source to its target.
        Flow = "flow",
    }
}

impl Per {
    /// The measures that it has.
    pub fn measures(self) -> &'static [CurrentMeasure] {
        match self {
            Self::Node => &[CurrentMeasure::Current, CurrentMeasure::MaxCurrent],
            Self::Edge => CurrentMeasure::ALL,
        }
    }
}

/// Which currents are wanted. Each is within the job's error of the largest `current` or `max_current`.
#[derive(Clone, Copy, Debug)]
pub struct CurrentMap<'a> {
    /// What has a row.
    pub per: Per,
    /// What has a column.
    pub measures: &'a [CurrentMeasure],
}

impl CurrentMap<'_> {
    /// Fails on a measure that its rows do not have.
    pub fn check(&self) -> Result<()> {
        match self.measures.iter().find(|measure| !self.per.measures().contains(measure)) {
            Some(measure) => Err(Error::Invalid(format!("{measure} is a measure of edges, not of nodes"))),
            None => Ok(()),
        }
    }
}

/// The measures of one node or edge.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
struct Totals {
    current: f64,
    max_current: f64,
    flow: f64,
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, currents: Row) {
        let sizes = absolute(currents);
        self.current += sizes.0.iter().sum::<f64>();
        self.max_current = self.max_current.max(greatest(sizes));
        self.flow += currents.0.iter().sum::<f64>();
    }
}

/// A set that is short-circuited in some of a tile's flows, where each member shows the set's current.
pub(super) struct Shorted<'a> {
    pub members: &'a [Node],
    pub currents: [Option<f64>; LANES],
}

/// The totals so far.
pub(super) struct Tally<'a> {
    graph: &'a Graph,
    map: CurrentMap<'a>,
    simd: InstructionSet,
    totals: Vec<Totals>,
}

impl<'a> Tally<'a> {
    pub fn new(graph: &'a Graph, map: CurrentMap<'a>, simd: InstructionSet) -> Result<Self> {
        map.check()?;
        let rows = if map.per == Per::Node { graph.node_count() } else { graph.edge_count() };
        Ok(Self { graph, map, simd, totals: crate::memory::zeros(rows)? })
    }

    /// The error allowed in each of `flows` flows, if they send at least `busiest` units through one of `sites`.
    pub fn allowance(
        &self,
        sites: impl Iterator<Item = &'a [Node]>,
        busiest: usize,
        flows: usize,
        job: &Job,
    ) -> f64 {
        let mut outlets = 1;
        if self.map.per == Per::Edge {
            let mut degrees = vec![0u32; self.graph.node_count()];
            self.graph.edges().as_flattened().iter().for_each(|&end| degrees[end as usize] += 1);
            let edges = |members: &[Node]| members.iter().map(|&node| degrees[node as usize] as usize).sum();
            outlets = sites.map(edges).fold(1, usize::max);
        }
        job.error * busiest as f64 / (flows.max(1) * outlets) as f64
    }

    /// Adds the flows of a tile, each multiplied by its entry of `scales`.
    pub fn add(&mut self, wiring: &Wiring, tile: View<'_>, scales: Row, shorted: &[Shorted<'_>]) {
        match self.map.per {
            Per::Node => self.add_at_nodes(wiring, tile, scales, shorted),
            Per::Edge => self.add_at_edges(wiring, tile, scales),
        }
    }

    /// Adds all flows of `potentials` as they are.
    pub fn add_all(&mut self, potentials: &Potentials<'_>) {
        for tile in potentials.views() {
            self.add(potentials.wiring, tile, Row::splat(1.0), &[]);
        }
    }

    fn add_at_edges(&mut self, wiring: &Wiring, tile: View<'_>, scales: Row) {
        let (edges, weights, simd) = (self.graph.edges(), self.graph.weights(), self.simd);
        self.totals.par_chunks_mut(TASK).enumerate().for_each(|(task, totals)| {
            simd.run(
                #[inline(always)]
                || {
                    for (edge, total) in (task * TASK..).zip(totals) {
                        edges
                            .get(edge + AHEAD)
                            .into_iter()
                            .flatten()
                            .for_each(|&end| tile.fetch(wiring.row(end)));
                        let [u, v] = edges[edge];
                        total.add(tile.fall(wiring.row(u), wiring.row(v)) * weights[edge] * scales);
                    }
                },
            );
        });
    }

    fn add_at_nodes(&mut self, wiring: &Wiring, tile: View<'_>, scales: Row, shorted: &[Shorted<'_>]) {
        let (adjacency, simd, nodes) = (self.graph.adjacency(), self.simd, self.totals.len());
        let mut members: Vec<(Node, &Shorted<'_>)> =
            shorted.iter().flat_map(|set| set.members.iter().map(move |&node| (node, set))).collect();
        members.sort_by_key(|&(node, _)| node);
        self.totals.par_chunks_mut(TASK).enumerate().for_each(|(task, totals)| {
            let mut next = members.partition_point(|&(node, _)| (node as usize) < task * TASK);
            simd.run(
                #[inline(always)]
                || {
                    for (node, total) in ((task * TASK) as Node..).zip(totals) {
                        let coming = (node as usize + AHEAD).min(nodes - 1) as Node;
                        for &neighbour in adjacency.neighbours(coming).iter().take(2 * AHEAD) {
                            tile.fetch(wiring.row(neighbour));
                        }
                        let mut currents = through(wiring, adjacency, tile, &[node]);
                        while let Some((_, set)) = members.get(next).filter(|member| member.0 == node) {
                            currents = Row::from_fn(|lane| set.currents[lane].unwrap_or(currents.0[lane]));
                            next += 1;
                        }
                        total.add(currents * scales);
                    }
                },
            );
        });
    }

    /// Adds `times` the flows between every two of `sites`, which lie in one component and have a column each.
    pub fn add_pairwise(
        &mut self,
        potentials: &Potentials<'_>,
        sites: &[Node],
        times: f64,
        job: &Job,
    ) -> Result<()> {
        if self.map.per == Per::Edge {
            return potentials.spreads(&mut self.totals, &job.monitor, |total, weight, spread| {
                total.current += times * weight * spread.sum;
                total.max_current = total.max_current.max(weight * spread.most);
                total.flow += times * weight * spread.net;
            });
        }
        if self.map.measures.contains(&CurrentMeasure::Current) {
            for (ends, sum) in self.graph.edges().iter().zip(potentials.pair_sums(&job.monitor)?) {
                ends.iter().for_each(|&end| self.totals[end as usize].current += times * sum / 2.0);
            }
        }
        if self.map.measures.contains(&CurrentMeasure::MaxCurrent) {
            potentials.diameters(&mut self.totals, &job.monitor, |total, most| {
                total.max_current = total.max_current.max(most);
            })?;
        }
        // So far a pair's ends have half of its unit.
        let mut sorted = sites.to_vec();
        sorted.sort_unstable();
        for same in sorted.chunk_by(|a, b| a == b).filter(|same| same.len() < sites.len()) {
            let total = &mut self.totals[same[0] as usize];
            total.current += times * (same.len() * (sites.len() - same.len())) as f64 / 2.0;
            total.max_current = total.max_current.max(1.0);
        }
        Ok(())
    }

    /// The greatest current of any one flow.
    pub fn largest(&self) -> f64 {
        self.totals.iter().fold(0.0, |most, total| total.max_current.max(most))
    }

    /// A column for each measure.
    pub fn finish(self) -> Result<Vec<Vec<f64>>> {
        if self.totals.iter().any(|total| !total.current.is_finite()) {
            return Err(Error::Overflow { what: "a current" });
        }
        let column = |&measure: &CurrentMeasure| {
            let value = |total: &Totals| match measure {
                CurrentMeasure::Current => total.current.max(0.0),
                CurrentMeasure::MaxCurrent => total.max_current,
                CurrentMeasure::Flow => total.flow,
            };
            self.totals.iter().map(value).collect()
        };
        Ok(self.map.measures.iter().map(column).collect())
    }
}

impl Sums for Tally<'_> {
    fn joins(&self) -> Vec<Join> {
        vec![Join::Add, Join::Greatest, Join::Add]
    }

    fn clear(&mut self) {
        self.totals.fill(Totals::default());
    }

    fn to_columns(&self) -> Columns {
        let column = |value: fn(&Totals) -> f64| self.totals.iter().map(value).collect();
        vec![column(|own| own.current), column(|own| own.max_current), column(|own| own.flow)]
    }

    fn absorb(&mut self, columns: &[Vec<f64>]) {
        for (row, total) in self.totals.iter_mut().enumerate() {
            total.current += columns[0][row];
            total.max_current = total.max_current.max(columns[1][row]);
            total.flow += columns[2][row];
        }
    }
}

/// The current of a node, or of `members` that share a row, in each flow of a tile.
#[inline(always)]
pub(super) fn through(wiring: &Wiring, adjacency: &Adjacency, tile: View<'_>, members: &[Node]) -> Row {
    let (mut gross, mut net) = (Row::zero(), Row::zero());
    for &node in members {
        let row = wiring.row(node);
        for (neighbour, weight) in adjacency.row(node) {
            let current = tile.fall(row, wiring.row(neighbour)) * weight;
            gross += absolute(current);
            net += current;
        }
        if !wiring.leaks.is_empty() {
            let current = tile.fall(row, wiring.earth()) * wiring.leak(node);
            gross += absolute(current);
            net += current;
        }
    }
    (gross + absolute(net)) * 0.5
}
