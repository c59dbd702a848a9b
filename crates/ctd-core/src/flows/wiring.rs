//! A graph as its solvers see it: each node has a *row*, which holds its potential.
//!
//! The solvers' rows come first. Then come the *earth*, which is at zero, and the *terminals*, whose potentials
//! are given. Nodes that are joined share a row, and so do the nodes of a terminal.

use std::ops::Range;
use std::sync::Arc;

use super::tile::Row;
use crate::graph::Buckets;
use crate::solver::{Network, Position};
use crate::{Exact, Graph, Node, Pair, Pseudoinverse, Result, SolvedPart};

/// What becomes of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Free,
    /// Short-circuited with all others that name the same node, which is one of them.
    Joined(Node),
    /// Part of this terminal.
    Held(u32),
}

pub(super) struct Wiring {
    pub graph: Graph,
    pub parts: Arc<[SolvedPart]>,
    /// The first row of each solver, and then the earth's.
    starts: Vec<usize>,
    rows: Vec<u32>,
    /// Each row's conductance to all other rows.
    pub degrees: Vec<f64>,
    /// Conductances to the earth, by ascending node.
    pub leaks: Vec<(Node, f64)>,
    /// For each terminal, its edges to the solvers' rows.
    pub ties: Buckets<(u32, f64)>,
}

impl Wiring {
    /// The graph of `exact` as it is, on its solvers.
    pub fn of_exact(exact: &Exact) -> Self {
        Self::new(exact.graph(), exact.shared_parts(), &[], &[])
    }

    /// `graph` with a role for each node, on a solver that `prepare` makes. Free nodes from which no terminal
    /// or leak can be reached share the earth's row.
    pub fn with_roles(
        graph: &Graph,
        roles: &[Role],
        leaks: &[(Node, f64)],
        prepare: impl FnOnce(Network) -> Result<SolvedPart>,
    ) -> Result<Self> {
        graph.verify()?;
        let parts = network(graph, roles, leaks)?.map(prepare).transpose()?;
        Ok(Self::new(graph, parts.into_iter().collect(), roles, leaks))
    }

    fn new(graph: &Graph, parts: Arc<[SolvedPart]>, roles: &[Role], leaks: &[(Node, f64)]) -> Self {
        let earth: usize = parts.iter().map(|part| part.nodes().len()).sum();
        // The last entry takes the solver's ground, where that is no node of the graph.
        let (mut starts, mut rows) = (vec![0], vec![earth as u32; graph.node_count() + 1]);
        for part in parts.iter() {
            let start = starts[starts.len() - 1];
            part.nodes().iter().zip(start as u32..).for_each(|(&node, row)| rows[node as usize] = row);
            starts.push(start + part.nodes().len());
        }
        let mut terminals = 0;
        for (node, &role) in roles.iter().enumerate() {
            match role {
                Role::Free => {}
                Role::Joined(leader) => rows[node] = rows[leader as usize],
                Role::Held(terminal) => {
                    rows[node] = earth as u32 + 1 + terminal;
                    terminals = terminals.max(terminal as usize + 1);
                }
            }
        }

        let (mut degrees, mut ties) = (vec![0.0; earth + 1 + terminals], Vec::new());
        for (ends, &weight) in graph.edges().iter().zip(graph.weights()) {
            let [a, b] = ends.map(|end| rows[end as usize]);
            if a != b {
                degrees[a as usize] += weight;
                degrees[b as usize] += weight;
            }
            if a.max(b) as usize > earth && (a.min(b) as usize) < earth {
                ties.push((a.max(b) - earth as u32 - 1, (a.min(b), weight)));
            }
        }
        leaks.iter().for_each(|&(node, leak)| degrees[rows[node as usize] as usize] += leak);
        let ties = Buckets::new(terminals, || ties.iter().copied());
        Self { graph: graph.clone(), parts, starts, rows, degrees, leaks: leaks.to_vec(), ties }
    }

    #[inline(always)]
    pub fn row(&self, node: Node) -> usize {
        self.rows[node as usize] as usize
    }

    pub fn row_count(&self) -> usize {
        self.degrees.len()
    }

    pub fn tile_bytes(&self) -> u64 {
        (self.row_count() * size_of::<Row>()) as u64
    }

    /// The rows of one solver.
    pub fn rows_of(&self, part: usize) -> Range<usize> {
        self.starts[part]..self.starts[part + 1]
    }

    pub fn earth(&self) -> usize {
        self.starts[self.parts.len()]
    }

    pub fn terminal(&self, terminal: u32) -> usize {
        self.earth() + 1 + terminal as usize
    }

    /// The solver that has `row`, if any, and its position there.
    #[inline]
    pub fn locate(&self, row: usize) -> Option<(usize, Position)> {
        let part = self.starts.partition_point(|&start| start <= row) - 1;
        (part < self.parts.len()).then(|| (part, Position((row - self.starts[part]) as u32)))
    }

    /// The conductance from `node` to the earth.
    pub fn leak(&self, node: Node) -> f64 {
        self.leaks.binary_search_by_key(&node, |leak| leak.0).map_or(0.0, |found| self.leaks[found].1)
    }
}

/// The free nodes around one ground, which stands for the earth and all terminals; `None` if none is tied to it.
fn network(graph: &Graph, roles: &[Role], leaks: &[(Node, f64)]) -> Result<Option<Network>> {
    let ground = graph.node_count() as Node;
    let stand_in = |node: Node| match roles[node as usize] {
        Role::Free => node,
        Role::Joined(leader) => leader,
        Role::Held(_) => ground,
    };
    let (mut ends, mut weights) =
        (Vec::with_capacity(graph.edge_count()), Vec::with_capacity(graph.edge_count()));
    let mut moved: Vec<(Pair, f64)> =
        leaks.iter().map(|&(node, leak)| ([stand_in(node), ground], leak)).collect();
    for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
        if roles[u as usize] == Role::Free && roles[v as usize] == Role::Free {
            ends.push([u, v]);
            weights.push(weight);
        } else if stand_in(u) != stand_in(v) {
            moved.push(([stand_in(u).min(stand_in(v)), stand_in(u).max(stand_in(v))], weight));
        }
    }
    moved.retain(|&([u, v], _)| u != v);
    // A network has one edge for a pair.
    moved.sort_by_key(|&(pair, _)| pair);
    let mut ties = Vec::new();
    for same in moved.chunk_by(|a, b| a.0 == b.0) {
        let ([lower, upper], weight) = (same[0].0, same.iter().map(|&(_, weight)| weight).sum());
        if upper == ground {
            ties.push((lower, weight));
        } else {
            ends.push([lower, upper]);
            weights.push(weight);
        }
    }
    (!ties.is_empty())
        .then(|| Network::tied_to_ground(graph.node_count(), &ends, &weights, &ties))
        .transpose()
}
