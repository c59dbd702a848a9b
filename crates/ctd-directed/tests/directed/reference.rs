//! The definitions, by plain elimination of one state after another, in fractions or in floats.

use ctd_core::Node;
use ctd_directed::Digraph;
use num_rational::BigRational;
use num_traits::{Num, ToPrimitive};

pub trait Number: Num + Clone + ToPrimitive {
    fn of(value: f64) -> Self;
}

impl Number for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

impl Number for BigRational {
    fn of(value: f64) -> Self {
        Self::from_float(value).unwrap()
    }
}

/// Which nodes lead to one of `goals` without first passing one of `stops`.
fn leading_to(graph: &Digraph, goals: &[Node], stops: &[Node]) -> Vec<bool> {
    let mut leads: Vec<bool> = graph.nodes().map(|u| goals.contains(&u)).collect();
    loop {
        let before = leads.clone();
        for &[u, v] in graph.arcs() {
            leads[u as usize] |= leads[v as usize] && !stops.contains(&u);
        }
        if leads == before {
            return leads;
        }
    }
}

/// Solves d_u x_u = Σ w_uv (`reward` of the arc + x_v) on the `free` nodes, with x = 0 on the others.
fn solve<T: Number>(graph: &Digraph, free: &[bool], reward: impl Fn(usize) -> f64) -> Vec<f64> {
    let n = graph.node_count();
    // After the free nodes' columns come the weight that leaves them, and the right-hand side.
    let mut rows = vec![vec![T::zero(); n + 2]; n];
    for (arc, (&[u, v], &weight)) in graph.arcs().iter().zip(graph.weights()).enumerate() {
        let (row, column) = (&mut rows[u as usize], if free[v as usize] { v as usize } else { n });
        row[column] = row[column].clone() + T::of(weight);
        row[n + 1] = row[n + 1].clone() + T::of(weight) * T::of(reward(arc));
    }
    let order: Vec<usize> = (0..n).filter(|&u| free[u]).collect();
    for (done, &k) in order.iter().enumerate() {
        let pivot = rows[k][k + 1..=n].iter().cloned().fold(T::zero(), T::add);
        rows[k] = rows[k].iter().map(|weight| weight.clone() / pivot.clone()).collect();
        let shares = rows[k].clone();
        for &u in &order[done + 1..] {
            let entering = rows[u][k].clone();
            if !entering.is_zero() {
                (k + 1..n + 2)
                    .for_each(|v| rows[u][v] = rows[u][v].clone() + entering.clone() * shares[v].clone());
            }
        }
    }
    let mut x = vec![T::zero(); n];
    for &k in order.iter().rev() {
        x[k] = (k + 1..n).fold(rows[k][n + 1].clone(), |sum, v| sum + rows[k][v].clone() * x[v].clone());
    }
    x.iter().map(|value| value.to_f64().unwrap()).collect()
}

/// Every node's time, or cost, to the first of `targets`.
pub fn passages<T: Number>(graph: &Digraph, targets: &[Node], is_cost: bool) -> Vec<f64> {
    let arrives = leading_to(graph, targets, &[]);
    let is_lost =
        leading_to(graph, &Vec::from_iter(graph.nodes().filter(|&u| !arrives[u as usize])), targets);
    let free: Vec<bool> = graph.nodes().map(|u| !is_lost[u as usize] && !targets.contains(&u)).collect();
    let found = solve::<T>(graph, &free, |arc| if is_cost { graph.step_costs().unwrap()[arc] } else { 1.0 });
    found
        .into_iter()
        .zip(is_lost)
        .map(|(value, is_lost)| if is_lost { f64::INFINITY } else { value })
        .collect()
}

/// The time, or cost, until a walk from `node` is back there.
pub fn return_to<T: Number>(graph: &Digraph, node: Node, is_cost: bool) -> f64 {
    let (back, degree) = (passages::<T>(graph, &[node], is_cost), graph.degrees()[node as usize]);
    let step = |arc: usize| if is_cost { graph.step_costs().unwrap()[arc] } else { 1.0 };
    let own = graph.arcs().iter().enumerate().filter(|(_, arc)| arc[0] == node);
    let total: f64 =
        own.map(|(arc, &[_, v])| graph.weights()[arc] / degree * (step(arc) + back[v as usize])).sum();
    if degree > 0.0 { total } else { f64::INFINITY }
}

pub fn stationary<T: Number>(graph: &Digraph, node: Node) -> f64 {
    if graph.degrees()[node as usize] > 0.0 { return_to::<T>(graph, node, false).recip() } else { 1.0 }
}

/// Every node's chance of reaching `wanted` before any other of `stops`, which include it.
pub fn chances<T: Number>(graph: &Digraph, wanted: &[Node], stops: &[Node]) -> Vec<f64> {
    let arrives = leading_to(graph, wanted, stops);
    let free: Vec<bool> = graph.nodes().map(|u| arrives[u as usize] && !stops.contains(&u)).collect();
    let mut found = solve::<T>(graph, &free, |arc| f64::from(wanted.contains(&graph.arcs()[arc][1])));
    wanted.iter().for_each(|&node| found[node as usize] = 1.0);
    found
}
