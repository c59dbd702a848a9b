//! From rows of edges to a graph: the one place that knows the rules for weights, costs and repeats.

use super::{Buckets, Graph, MAX_EDGES, MAX_NODES, Pair, check_range, sorted};
use crate::{Error, Result};

/// Two directions this close are equal: a matrix that is symmetric up to rounding is symmetric.
const SAME_WEIGHT: f64 = 1e-10;

/// Nodes whose rows are fetched together; a few hundred rows stay in the nearest cache.
const LOOKAHEAD: usize = 32;

crate::words! {
    /// How all rows of one pair, in either direction, combine into its edge.
    pub enum Duplicates {
        /// Their weights add.
        Sum = "sum",
        /// The largest weight counts.
        Max = "max",
        /// Their mean weight counts.
        Mean = "mean",
    }
}

/// Edges as they were listed, repeats and all.
///
/// A row of weight zero is no edge. Without weights, all rows of a pair are one edge. With weights,
/// rows in one direction add, and two directions of equal weight are one edge; unequal directions
/// are an error unless `duplicates` says what to do.
///
/// A row's cost applies both ways unless the other direction has a row of its own. Rows in one
/// direction take the mean of their costs by weight.
#[derive(Clone, Debug, Default)]
pub struct EdgeRows {
    /// The two ends of each row.
    pub ends: Vec<Pair>,
    /// Each row's conductance; 1 if absent.
    pub weights: Option<Vec<f64>>,
    /// The cost of a step from each row's first end to its second.
    pub costs: Option<Vec<f64>>,
    /// The cost of the step back, where it differs from `costs`.
    pub back_costs: Option<Vec<f64>>,
    /// The number of nodes; by default one more than the largest in `ends`.
    pub nodes: Option<usize>,
    /// How repeats combine, in place of the default rules.
    pub duplicates: Option<Duplicates>,
}

/// What became of the rows that are not edges of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    /// Rows that joined an earlier row of the same pair.
    pub repeats: usize,
    /// Rows of weight zero.
    pub zeros: usize,
}

/// The rows of a pair that run in one direction.
#[derive(Clone, Copy, Default)]
struct Direction {
    rows: usize,
    sum: f64,
    max: f64,
    /// The mean cost of a step this way, and the weight of the rows that it is the mean of.
    cost: f64,
    cost_weight: f64,
}

impl Direction {
    fn add_cost(&mut self, cost: f64, weight: f64) {
        self.cost_weight += weight;
        self.cost += (cost - self.cost) * (weight / self.cost_weight);
    }
}

impl EdgeRows {
    /// Builds the graph, and counts the rows that were merged or dropped.
    pub fn build(mut self) -> Result<(Graph, Merged)> {
        let nodes = self.validate()?;
        let weighted = self.weights.is_some();
        let mut weights = self.weights.take().unwrap_or_else(|| vec![1.0; self.ends.len()]);
        let mut costs = self.costs.as_ref().map(|_| vec![0.0; nodes]);

        let is_plain = costs.is_none() && !weights.contains(&0.0);
        let are_alike = |row: usize, image: usize| are_equal(weights[row], weights[image]);
        let merged = if is_plain && sorted::are_triangle(&self.ends) {
            Merged::default()
        } else if is_plain
            && self.duplicates.is_none()
            && let Some(key) = sorted::symmetric_key(nodes, &self.ends, are_alike)
        {
            let mut repeats = 0;
            for (weight, pair) in weights.iter_mut().zip(&self.ends) {
                let is_image = pair[key] > pair[1 - key];
                (*weight, repeats) = (*weight * f64::from(!is_image), repeats + usize::from(is_image));
            }
            Merged { repeats, zeros: 0 }
        } else {
            self.merge(nodes, weighted, &mut weights, &mut costs)?
        };
        if merged != Merged::default() {
            // Without a branch, since half of the rows may go, at random.
            let mut kept = 0;
            for row in 0..weights.len() {
                (self.ends[kept], weights[kept]) = (self.ends[row], weights[row]);
                kept += usize::from(weights[row] > 0.0);
            }
            self.ends.truncate(kept);
            weights.truncate(kept);
        }
        self.ends.shrink_to_fit();
        weights.shrink_to_fit();
        Ok((Graph::from_distinct(nodes, self.ends, weights, costs)?, merged))
    }

    /// Leaves each pair's weight on its first row and zero on the others, and books the costs.
    fn merge(
        &self,
        nodes: usize,
        weighted: bool,
        weights: &mut [f64],
        costs: &mut Option<Vec<f64>>,
    ) -> Result<Merged> {
        let mut by_lower_end = Buckets::new(nodes, || {
            let rows = self.ends.iter().zip(&*weights).zip(0u32..).filter(|((_, weight), _)| **weight > 0.0);
            rows.map(|((&[u, v], _), row)| (u.min(v), (u.max(v), row)))
        });
        by_lower_end.sort_each_by_key(|&(upper, row)| u64::from(upper) << 32 | u64::from(row));
        let mut merged = Merged { repeats: 0, zeros: weights.len() - by_lower_end.items.len() };
        for lower in 0..nodes {
            if lower % LOOKAHEAD == 0 && merged.repeats > lower {
                // Repeats are the rule here. Loading their rows in one loop lets the cache misses overlap.
                let [first, end] =
                    [lower, nodes.min(lower + LOOKAHEAD)].map(|node| by_lower_end.starts[node] as usize);
                let load = |&(_, row): &(u32, u32)| {
                    weights[row as usize].to_bits() ^ u64::from(self.ends[row as usize][0])
                };
                std::hint::black_box(
                    by_lower_end.items[first..end].iter().map(load).fold(0, u64::wrapping_add),
                );
            }
            for rows in by_lower_end.get(lower).chunk_by(|a, b| a.0 == b.0) {
                if rows.len() > 1 || costs.is_some() {
                    self.combine(rows, weighted, weights, costs.as_deref_mut())?;
                    merged.repeats += rows.len() - 1;
                }
            }
        }
        Ok(merged)
    }

    /// Checks every row, and returns the number of nodes.
    fn validate(&self) -> Result<usize> {
        let rows = self.ends.len();
        let named = self.ends.as_flattened();
        let nodes = self.nodes.unwrap_or_else(|| named.iter().max().map_or(0, |&last| last as usize + 1));
        for (what, count, limit) in [("nodes", nodes, MAX_NODES), ("edges", rows, MAX_EDGES)] {
            if count > limit {
                return Err(Error::TooMany { what, count: count as u64, limit: limit as u64 });
            }
        }
        check_range(named, nodes)?;
        if self.back_costs.is_some() && self.costs.is_none() {
            return Err(Error::Invalid("costs for the way back need costs for the way there".into()));
        }
        for (what, column) in
            [("weights", &self.weights), ("costs", &self.costs), ("costs", &self.back_costs)]
        {
            let Some(column) = column else { continue };
            if column.len() != rows {
                return Err(Error::Invalid(format!("there are {rows} edges but {} {what}", column.len())));
            }
            if let Some(row) = column.iter().position(|value| !(0.0..f64::INFINITY).contains(value)) {
                let value = column[row];
                return Err(if what == "weights" {
                    Error::BadWeight { row, value }
                } else {
                    Error::BadCost { row, value }
                });
            }
        }
        Ok(nodes)
    }

    /// Gives the first of one pair's `rows` the edge's weight and the others zero, and books its costs.
    fn combine(
        &self,
        rows: &[(u32, u32)],
        weighted: bool,
        weights: &mut [f64],
        costs: Option<&mut [f64]>,
    ) -> Result<()> {
        let first = rows[0].1 as usize;
        let [from, to] = self.ends[first];
        let mut directions = [Direction::default(); 2];
        for row in rows.iter().map(|&(_, row)| row as usize) {
            let weight = std::mem::take(&mut weights[row]);
            let way = usize::from(self.ends[row][0] != from);
            let direction = &mut directions[way];
            direction.rows += 1;
            direction.sum += weight;
            direction.max = direction.max.max(weight);
            if let Some(costs) = &self.costs {
                direction.add_cost(costs[row], weight);
            }
            if let Some(costs) = &self.back_costs {
                directions[1 - way].add_cost(costs[row], weight);
            }
        }

        let [forward, backward] = directions;
        let weight = match self.duplicates {
            Some(Duplicates::Sum) => forward.sum + backward.sum,
            Some(Duplicates::Max) => forward.max.max(backward.max),
            Some(Duplicates::Mean) => (forward.sum + backward.sum) / rows.len() as f64,
            None if !weighted => 1.0,
            None if backward.rows == 0 || are_equal(forward.sum, backward.sum) => forward.sum,
            None => {
                return Err(Error::UnequalDirections {
                    from,
                    to,
                    forward: forward.sum,
                    backward: backward.sum,
                });
            }
        };
        weights[first] = weight;
        if let Some(costs) = costs {
            costs[from as usize] += weight * forward.cost;
            if from != to {
                costs[to as usize] +=
                    weight * if backward.cost_weight > 0.0 { backward.cost } else { forward.cost };
            }
        }
        Ok(())
    }
}

fn are_equal(forward: f64, backward: f64) -> bool {
    (forward - backward).abs() <= SAME_WEIGHT * forward
}
