//! A reversible chain is the walk on an undirected graph with the weights y_u w_uv = y_v w_vu.
//!
//! A breadth-first tree gives y, and the other arcs must agree with it. Every time, share and chance is a ratio of
//! sums over forests, whose terms take one arc from each node. So if the arcs out of u change by the share δ_u, no
//! answer changes by more than 2 Σ δ_u.

use ctd_core::{EdgeRows, Graph, Job, Node};

use super::digraph::Digraph;

/// The share of the error allowed that the forgiven rounding may take.
const ERROR_SHARE: f64 = 0.25;

/// The factors y stay within this of 1, which leaves the undirected solvers their range.
const WIDEST_FACTOR: f64 = 1e100;

/// An undirected graph that stands for a directed one.
#[derive(Clone, Debug)]
pub struct Reversible {
    /// The same nodes, walk and costs. Its degrees are not those of the arcs.
    pub graph: Graph,
    /// The most that the difference between the two moves an answer, relative to it.
    pub error: f64,
}

impl Digraph {
    /// The undirected graph with the same walk, if there is one to within a small part of `error`.
    pub fn reversible(&self, error: f64) -> Option<Reversible> {
        let allowed = ERROR_SHARE * error.min(Job::DEFAULT_ERROR);
        if self.components().closed_count() < self.components().count() {
            return None;
        }
        let (factors, error) = self.balancing_factors(allowed)?;
        let mut rows = EdgeRows { nodes: Some(self.node_count()), ..EdgeRows::default() };
        let (mut weights, mut costs, mut back_costs) = (Vec::new(), Vec::new(), Vec::new());
        for (arc, &[u, v]) in self.arcs().iter().enumerate() {
            let back = self.find([v, u])?;
            if arc <= back {
                rows.ends.push([u, v]);
                weights.push(
                    Some(factors[u as usize] * self.weights()[arc]).filter(|weight| weight.is_normal())?,
                );
                costs.extend(self.step_costs().map(|costs| costs[arc]));
                back_costs.extend(self.step_costs().map(|costs| costs[back]));
            }
        }
        (rows.costs, rows.back_costs) = self.step_costs().map(|_| (costs, back_costs)).unzip();
        let graph = Graph::from_rows(EdgeRows { weights: Some(weights), ..rows }).ok()?;
        Some(Reversible { graph, error })
    }

    /// y, and the error of taking the arcs to agree with it, unless that is more than is `allowed`.
    fn balancing_factors(&self, allowed: f64) -> Option<(Vec<f64>, f64)> {
        let (mut factors, mut error) = (vec![0.0; self.node_count()], 0.0);
        let (mut queue, mut done) = (Vec::<Node>::new(), 0);
        for root in self.nodes() {
            if factors[root as usize] == 0.0 {
                factors[root as usize] = 1.0;
                queue.push(root);
            }
            while let Some(&u) = queue.get(done) {
                let mut worst: f64 = 0.0;
                for (v, weight) in self.row(u) {
                    let balancing = factors[u as usize] * (weight / self.weights()[self.find([v, u])?]);
                    if !(WIDEST_FACTOR.recip()..WIDEST_FACTOR).contains(&balancing) {
                        return None;
                    }
                    if factors[v as usize] == 0.0 {
                        factors[v as usize] = balancing;
                        queue.push(v);
                    }
                    // Unless nothing is scaled, the weights are rounded once more.
                    let rounding =
                        if [u, v].map(|end| factors[end as usize]) == [1.0; 2] { 0.0 } else { f64::EPSILON };
                    worst = worst.max((balancing / factors[v as usize] - 1.0).abs() + rounding);
                }
                error += 2.0 * worst;
                if error > allowed {
                    return None;
                }
                done += 1;
            }
        }
        Some((factors, error))
    }
}
