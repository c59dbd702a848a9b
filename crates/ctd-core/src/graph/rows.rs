//! From rows of edges to a graph: checks them, and finds the rows of each pair.

use super::repeats::{Combined, Merged, Precision};
use super::{Buckets, EdgeRows, Graph, MAX_EDGES, MAX_NODES, Pair, check_range, sorted};
use crate::{Error, Result};

/// Nodes whose rows are fetched together; a few hundred rows stay in the nearest cache.
const LOOKAHEAD: usize = 32;

impl EdgeRows {
    /// Builds the graph, and counts the rows that were merged or dropped.
    pub fn build(self) -> Result<(Graph, Merged)> {
        let (graph, merged) = self.merge(Precision::Double)?;
        merged.uneven.map_or(Ok((graph, merged)), |uneven| Err(uneven.into()))
    }

    /// As [`build`](Self::build), but a pair may be [uneven](Merged::uneven), and weights are compared
    /// in their own `precision`.
    pub fn merge(mut self, precision: Precision) -> Result<(Graph, Merged)> {
        let nodes = self.validate()?;
        let weighted = self.weights.is_some();
        let mut weights = self.weights.take().unwrap_or_else(|| vec![1.0; self.ends.len()]);
        let mut costs = self.costs.as_ref().map(|_| vec![[0.0; 2]; self.ends.len()]);

        let is_plain = costs.is_none() && !weights.contains(&0.0);
        let are_alike = |row: usize, image: usize| precision.are_equal(weights[row], weights[image]);
        let merged = if is_plain && sorted::are_triangle(&self.ends) {
            Merged { one_way: self.ends.iter().find(|[u, v]| u != v).copied(), ..Merged::default() }
        } else if is_plain
            && self.duplicates.is_none()
            && let Some(key) = sorted::symmetric_key(nodes, &self.ends, are_alike)
        {
            let mut repeats = 0;
            for (weight, pair) in weights.iter_mut().zip(&self.ends) {
                let is_image = pair[key] > pair[1 - key];
                (*weight, repeats) = (*weight * f64::from(!is_image), repeats + usize::from(is_image));
            }
            Merged { repeats, two_way: repeats, ..Merged::default() }
        } else {
            self.merge_pairs(nodes, weighted, precision, &mut weights, costs.as_deref_mut())?
        };
        if merged.repeats + merged.zeros > 0 {
            if let Some(costs) = &mut costs {
                let mut weights = weights.iter();
                costs.retain(|_| weights.next().is_some_and(|&weight| weight > 0.0));
            }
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
        let by_node = costs.as_ref().map(|costs| weighted_costs(nodes, &self.ends, &weights, costs));
        let graph = Graph::from_distinct(nodes, self.ends, weights, by_node)?;
        Ok((Graph { step_costs: costs.map(Into::into), ..graph }, merged))
    }

    /// Leaves each pair's weight and costs on its first row, and a weight of zero on the others.
    fn merge_pairs(
        &self,
        nodes: usize,
        weighted: bool,
        precision: Precision,
        weights: &mut [f64],
        mut costs: Option<&mut [[f64; 2]]>,
    ) -> Result<Merged> {
        let mut by_lower_end = Buckets::of_ranges(nodes, weights.len(), |rows| {
            let rows = self.ends[rows.clone()].iter().zip(&weights[rows.clone()]).zip(rows.start as u32..);
            rows.filter(|((_, weight), _)| **weight > 0.0)
                .map(|((&[u, v], _), row)| (u.min(v), (u.max(v), row)))
        });
        by_lower_end.sort_each_by_key(|&(upper, row)| u64::from(upper) << 32 | u64::from(row));
        let mut merged = Merged { zeros: weights.len() - by_lower_end.items.len(), ..Merged::default() };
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
                let (upper, first) = (rows[0].0 as usize, rows[0].1 as usize);
                let mut is_two_way = false;
                if rows.len() > 1 || costs.is_some() {
                    let rows = rows.iter().map(|&(_, row)| row as usize);
                    let edge = Combined::of(self, rows.clone(), weights, weighted, precision)?;
                    merged.repeats += rows.len() - 1;
                    merged.added += edge.added;
                    merged.uneven = merged.uneven.or(edge.uneven);
                    is_two_way = edge.is_two_way;
                    rows.for_each(|row| weights[row] = 0.0);
                    weights[first] = edge.weight;
                    if let Some(costs) = &mut costs {
                        costs[first] = edge.costs;
                    }
                }
                merged.two_way += usize::from(is_two_way);
                if merged.one_way.is_none() && !is_two_way && lower != upper {
                    merged.one_way = Some(self.ends[first]);
                }
            }
        }
        Ok(merged)
    }

    /// Checks every row, and returns the number of nodes.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<usize> {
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
}

/// g_u = Σ_v w_uv c_uv; a loop counts once.
fn weighted_costs(nodes: usize, ends: &[Pair], weights: &[f64], costs: &[[f64; 2]]) -> Vec<f64> {
    let mut sums = vec![0.0; nodes];
    for ((&[u, v], weight), [there, back]) in ends.iter().zip(weights).zip(costs) {
        sums[u as usize] += weight * there;
        if u != v {
            sums[v as usize] += weight * back;
        }
    }
    sums
}
