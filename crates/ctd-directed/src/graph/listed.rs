//! From rows of arcs to a graph.

use ctd_core::graph::Merged;
use ctd_core::{Duplicates, EdgeRows, Error, Node, Result};

use super::digraph::{Digraph, rows_of};

impl Digraph {
    /// Builds a graph from `(u, v, weight)`; its nodes are 0 up to the largest named. Repeats of an arc add.
    pub fn from_arcs(arcs: impl IntoIterator<Item = (Node, Node, f64)>) -> Result<Self> {
        let (ends, weights) = arcs.into_iter().map(|(u, v, weight)| ([u, v], weight)).unzip();
        Ok(Self::from_rows(EdgeRows { ends, weights: Some(weights), ..EdgeRows::default() })?.0)
    }

    /// Builds a graph with an arc for each row, and counts the rows that were merged or dropped.
    ///
    /// A row of weight zero is no arc. Unless `duplicates` says otherwise, repeats add if there are weights, and
    /// count once if not. Their costs take the mean by weight.
    pub fn from_rows(listed: EdgeRows) -> Result<(Self, Merged)> {
        let nodes = listed.validate()?;
        let EdgeRows { mut ends, weights, mut costs, back_costs, duplicates, .. } = listed;
        if back_costs.is_some() {
            return Err(Error::Invalid(
                "an arc has no way back to give a cost to; list that as an arc".into(),
            ));
        }
        let rule = duplicates.unwrap_or(if weights.is_some() { Duplicates::Sum } else { Duplicates::Max });
        let mut weights = weights.unwrap_or_else(|| vec![1.0; ends.len()]);
        let mut merged =
            Merged { zeros: weights.iter().filter(|&&weight| weight == 0.0).count(), ..Merged::default() };
        let mut rows = rows_of(nodes, &ends);
        for node in 0..nodes {
            for same in rows.get(node).chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
                let repeats = same.iter().map(|&(_, row)| row as usize);
                merged.repeats += combine(repeats, rule, &mut weights, costs.as_deref_mut());
            }
        }
        merged.added = if rule == Duplicates::Sum { merged.repeats } else { 0 };
        if merged.repeats + merged.zeros > 0 {
            keep_positive(&mut ends, &weights);
            costs.iter_mut().for_each(|costs| keep_positive(costs, &weights));
            weights.retain(|&weight| weight > 0.0);
            rows = rows_of(nodes, &ends);
        }
        ends.shrink_to_fit();
        weights.shrink_to_fit();
        Ok((Self::from_distinct(rows, ends.into(), weights.into(), costs.map(Into::into))?, merged))
    }
}

/// Leaves one arc's weight and cost on the first of its `rows`, and zero on the others. Returns how many joined it.
fn combine(
    rows: impl Iterator<Item = usize>,
    rule: Duplicates,
    weights: &mut [f64],
    costs: Option<&mut [f64]>,
) -> usize {
    let (mut first, mut count, mut sum, mut most, mut cost) = (None, 0, 0.0, 0.0, 0.0);
    for row in rows {
        let weight = std::mem::take(&mut weights[row]);
        if weight > 0.0 {
            (first, count, sum, most) = (first.or(Some(row)), count + 1, sum + weight, weight.max(most));
            cost += costs.as_ref().map_or(0.0, |costs| (costs[row] - cost) * (weight / sum));
        }
    }
    let Some(first) = first else { return 0 };
    weights[first] = match rule {
        Duplicates::Max => most,
        Duplicates::Mean => sum / count as f64,
        _ => sum,
    };
    if let Some(costs) = costs {
        costs[first] = cost;
    }
    count - 1
}

fn keep_positive<T>(items: &mut Vec<T>, weights: &[f64]) {
    let mut weights = weights.iter();
    items.retain(|_| weights.next().is_some_and(|&weight| weight > 0.0));
}
