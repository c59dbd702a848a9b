//! The memory that an index holds between queries.

use ctd_approx::Sketch;

use crate::plan::approximation::Sketching;
use crate::{AnyGraph, Index};

impl Index {
    /// About the bytes that it holds now: the graph, its solvers with their tables, and any approximation.
    pub fn bytes(&self) -> u64 {
        let reserved = self.memory().limit() - self.memory().spare();
        let arcs = if let AnyGraph::Directed(graph) = self.graph() { graph.bytes() } else { 0 };
        if self.chains().is_some() {
            return arcs + reserved;
        }
        let graph = self.undirected();
        let sketch = self.approximation.sketching().and_then(Sketching::kept).filter(|kept| kept.is_read());
        let sketch = sketch.map_or(0, |kept| Sketch::bytes(graph, kept.summary().dim as usize));
        let low_rank = self.approximation.low_rank().map_or(0, |low_rank| size_of_val(low_rank.rows()));
        let cycles = self.cycles.get().map_or(0, |cycles| {
            size_of_val(&*cycles.places) + size_of_val(&*cycles.pairs) + size_of_val(&*cycles.weights)
        });
        arcs + graph.bytes() + reserved + sketch + (low_rank + cycles) as u64
    }
}
