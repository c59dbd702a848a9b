//! Edges as they were listed, and the rules for their repeats.

use super::Pair;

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
