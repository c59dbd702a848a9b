//! Distances in edges, whatever their weights.

use super::{Graph, Node};

impl Graph {
    /// The fewest edges from `source`, which must be in the graph, to each node; `u32::MAX` if there is no way.
    pub fn hops(&self, source: Node) -> Vec<u32> {
        let (adjacency, mut hops) = (self.adjacency(), vec![u32::MAX; self.node_count()]);
        hops[source as usize] = 0;
        let (mut queue, mut head) = (vec![source], 0);
        while let Some(&node) = queue.get(head) {
            head += 1;
            for &neighbour in adjacency.neighbours(node) {
                if hops[neighbour as usize] == u32::MAX {
                    hops[neighbour as usize] = hops[node as usize] + 1;
                    queue.push(neighbour);
                }
            }
        }
        hops
    }

    /// Whether the n nodes of the largest component lie, on average, within log₂ n edges of the one with most
    /// neighbours. Social networks do, some three times over; roads, meshes and images do not.
    pub fn is_small_world(&self) -> bool {
        let members = self.nodes().filter(|&node| self.components().of(node) == 0);
        let Some(hub) = members.max_by_key(|&node| self.adjacency().neighbours(node).len()) else {
            return false;
        };
        let total: u64 = self.hops(hub).into_iter().filter(|&hops| hops != u32::MAX).map(u64::from).sum();
        let nodes = f64::from(self.components().sizes()[0]);
        total as f64 <= nodes * nodes.log2()
    }
}
