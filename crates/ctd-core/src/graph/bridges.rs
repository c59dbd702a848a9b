//! The edges whose loss would split a component, by one depth-first search (Tarjan).

use super::{Buckets, Graph, Node};

/// A node on the search's path.
struct Visit {
    node: Node,
    /// The edge that led to it.
    edge: u32,
    /// Its next entry in the rows.
    next: u32,
    /// The earliest arrival that its subtree has an edge to.
    earliest: u32,
}

const UNSEEN: u32 = u32::MAX;

impl Graph {
    /// For each of [`edges`](Self::edges), the nodes on one side of it if it is a bridge, and otherwise 0.
    pub fn bridges(&self) -> Vec<u32> {
        let rows = Buckets::both_ways(self.node_count(), self.edges());
        let (mut sides, mut arrivals) = (vec![0; self.edge_count()], vec![UNSEEN; self.node_count()]);
        let (mut path, mut clock) = (Vec::new(), 0);
        for root in self.nodes() {
            let mut entering = (arrivals[root as usize] == UNSEEN).then_some((root, UNSEEN));
            loop {
                if let Some((node, edge)) = entering.take() {
                    arrivals[node as usize] = clock;
                    path.push(Visit { node, edge, next: rows.starts[node as usize], earliest: clock });
                    clock += 1;
                }
                let Some(visit) = path.last_mut() else { break };
                if visit.next < rows.starts[visit.node as usize + 1] {
                    let (neighbour, edge) = rows.items[visit.next as usize];
                    visit.next += 1;
                    match arrivals[neighbour as usize] {
                        UNSEEN => entering = Some((neighbour, edge)),
                        arrival if edge != visit.edge => visit.earliest = visit.earliest.min(arrival),
                        _ => {}
                    }
                    continue;
                }
                let (edge, earliest, arrival) = (visit.edge, visit.earliest, arrivals[visit.node as usize]);
                path.pop();
                if let Some(parent) = path.last_mut() {
                    parent.earliest = parent.earliest.min(earliest);
                    // Every node that has arrived since is in its subtree.
                    sides[edge as usize] = if earliest == arrival { clock - arrival } else { 0 };
                }
            }
        }
        sides
    }
}
