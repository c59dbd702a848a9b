//! A plain reference: every flow by itself, from Kirchhoff's laws and Gaussian elimination, in fractions or floats.

use std::marker::PhantomData;

use ctd_core::flows::{Boundary, Per};
use ctd_core::{Graph, Node};
use num_traits::{FromPrimitive, Signed, ToPrimitive};

pub trait Number: Signed + Clone + PartialOrd + FromPrimitive + ToPrimitive {}

impl<T: Signed + Clone + PartialOrd + FromPrimitive + ToPrimitive> Number for T {}

pub struct Kirchhoff<'a, T> {
    graph: &'a Graph,
    number: PhantomData<T>,
}

/// One flow: each node's potential, and the node that stands for it where it is short-circuited.
pub struct Flow<T> {
    pub potentials: Vec<T>,
    leaders: Vec<usize>,
    grounds: Vec<(Node, f64)>,
}

fn exactly<T: Number>(value: f64) -> T {
    T::from_f64(value).unwrap()
}

impl<'a, T: Number> Kirchhoff<'a, T> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, number: PhantomData }
    }

    fn edges(&self) -> impl Iterator<Item = ([usize; 2], T)> {
        self.graph
            .edges()
            .iter()
            .zip(self.graph.weights())
            .map(|(ends, &w)| (ends.map(|end| end as usize), exactly(w)))
    }

    /// Whether each node can reach one of `exits`, with `sets` short-circuited.
    pub fn reaches(&self, sets: &[&[Node]], exits: &[Node]) -> Vec<bool> {
        let components = self.graph.components();
        let mut is_reached = vec![false; components.count()];
        exits.iter().for_each(|&exit| is_reached[components.of(exit)] = true);
        for set in sets.iter().cycle().take(sets.len().pow(2)) {
            if set.iter().any(|&node| is_reached[components.of(node)]) {
                set.iter().for_each(|&node| is_reached[components.of(node)] = true);
            }
        }
        self.graph.nodes().map(|node| is_reached[components.of(node)]).collect()
    }

    /// The flow of `currents` with `sets` short-circuited. Nodes that cannot reach the boundary stay at zero.
    pub fn solve(&self, sets: &[&[Node]], boundary: &Boundary, currents: &[(Node, f64)]) -> Flow<T> {
        let n = self.graph.node_count();
        let mut leaders: Vec<usize> = (0..n).collect();
        sets.iter().for_each(|set| set.iter().for_each(|&node| leaders[node as usize] = set[0] as usize));
        let mut rows = vec![vec![T::zero(); n + 1]; n];
        let mut add = |i: usize, j: usize, value: T| rows[i][j] = rows[i][j].clone() + value;
        for ([u, v], weight) in self.edges().filter(|&([u, v], _)| leaders[u] != leaders[v]) {
            for [a, b] in [[u, v], [v, u]] {
                add(leaders[a], leaders[a], weight.clone());
                add(leaders[a], leaders[b], -weight.clone());
            }
        }
        boundary.grounds.iter().for_each(|&(node, leak)| add(node as usize, node as usize, exactly(leak)));
        currents.iter().for_each(|&(node, amount)| add(leaders[node as usize], n, exactly(amount)));
        let exits: Vec<Node> = boundary.fixed.iter().chain(&boundary.grounds).map(|exit| exit.0).collect();
        let is_reached = self.reaches(sets, &exits);
        let idle = (0..n).filter(|&node| !is_reached[node] || leaders[node] != node).map(|node| (node, 0.0));
        for (node, potential) in
            idle.chain(boundary.fixed.iter().map(|&(node, value)| (leaders[node as usize], value)))
        {
            rows[node].fill(T::zero());
            (rows[node][node], rows[node][n]) = (T::one(), exactly(potential));
        }
        for k in 0..n {
            let pivot: Vec<(usize, T)> = rows[k]
                .iter()
                .enumerate()
                .filter(|entry| !entry.1.is_zero())
                .map(|(j, entry)| (j, entry.clone() / rows[k][k].clone()))
                .collect();
            for row in rows[k + 1..].iter_mut().filter(|row| !row[k].is_zero()) {
                let factor = row[k].clone();
                pivot
                    .iter()
                    .for_each(|(j, entry)| row[*j] = row[*j].clone() - factor.clone() * entry.clone());
            }
        }
        let mut x = vec![T::zero(); n];
        for k in (0..n).rev() {
            let rest =
                (k + 1..n).fold(rows[k][n].clone(), |rest, j| rest - rows[k][j].clone() * x[j].clone());
            x[k] = rest / rows[k][k].clone();
        }
        Flow {
            potentials: leaders.iter().map(|&leader| x[leader].clone()).collect(),
            leaders,
            grounds: boundary.grounds.clone(),
        }
    }

    /// A unit into each of `sources` that can reach `sinks`, which are at zero. All of `sets` are short-circuited.
    pub fn unit_flow(&self, sets: &[&[Node]], sources: &[&[Node]], sinks: &[&[Node]]) -> Flow<T> {
        let boundary =
            Boundary { fixed: sinks.iter().map(|set| (set[0], 0.0)).collect(), grounds: Vec::new() };
        self.solve(sets, &boundary, &sources.iter().map(|set| (set[0], 1.0)).collect::<Vec<_>>())
    }

    /// The columns `current`, `max_current` and, for edges, `flow`.
    pub fn map(&self, flows: &[Flow<T>], per: Per) -> Vec<Vec<f64>> {
        let length = if per == Per::Node { self.graph.node_count() } else { self.graph.edge_count() };
        let mut columns = vec![vec![0f64; length]; 3];
        for flow in flows {
            let x = &flow.potentials;
            let mut currents: Vec<f64> = self
                .edges()
                .map(|([u, v], w)| (w * (x[u].clone() - x[v].clone())).to_f64().unwrap())
                .collect();
            if per == Per::Node {
                let mut sums = vec![[0f64; 2]; length];
                let mut leave = |node: usize, current: f64| {
                    sums[flow.leaders[node]][usize::from(current > 0.0)] += current.abs()
                };
                for (([u, v], _), &current) in self.edges().zip(&currents) {
                    leave(u, current);
                    leave(v, -current);
                }
                flow.grounds.iter().for_each(|&(node, leak)| {
                    leave(node as usize, leak * x[node as usize].to_f64().unwrap())
                });
                currents = flow.leaders.iter().map(|&leader| sums[leader][0].max(sums[leader][1])).collect();
            }
            for (i, current) in currents.into_iter().enumerate() {
                columns[0][i] += current.abs();
                columns[1][i] = columns[1][i].max(current.abs());
                columns[2][i] += current;
            }
        }
        columns.truncate(per.measures().len());
        columns
    }
}
