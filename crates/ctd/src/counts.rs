//! What can be said of a graph without solving anything.

use crate::Graph;

/// The graph's counts by name, and its volume over all components.
pub fn counts(graph: &Graph) -> [(&'static str, f64); 7] {
    let components = graph.components();
    [
        ("nodes", graph.node_count() as f64),
        ("edges", graph.edge_count() as f64),
        ("components", components.count() as f64),
        ("volume", components.volumes().iter().sum()),
        ("largest_component", components.sizes().first().copied().unwrap_or(0).into()),
        ("isolated_nodes", graph.degrees().iter().filter(|&&degree| degree == 0.0).count() as f64),
        ("loops", graph.edges().iter().filter(|[u, v]| u == v).count() as f64),
    ]
}
