//! Which transient nodes a walk is sure to pass: those on every path from its start to a closed component.
//!
//! They are its ancestors in the dominator tree of the reversed graph, whose root is all the closed components
//! together. The method is Lengauer and Tarjan's, with Georgiadis's last step.

use ctd_core::lent::Buckets;
use ctd_core::{Node, Pair};

use super::digraph::Digraph;

const NONE: u32 = u32::MAX;

/// The dominator tree, as the stretch of a preorder that each node's subtree takes.
#[derive(Debug)]
pub(crate) struct Gates {
    /// Each node's number in a search from the root, which is 0.
    numbers: Vec<u32>,
    firsts: Vec<u32>,
    sizes: Vec<u32>,
}

/// The search tree, linked up from its last node back.
struct Forest {
    ancestors: Vec<u32>,
    /// The least semidominator on the path that `ancestors` skips.
    least: Vec<u32>,
    path: Vec<usize>,
}

impl Gates {
    pub fn new(graph: &Digraph) -> Self {
        let (nodes, numbers, parents) = search_back(graph);
        let count = parents.len();
        let mut forest =
            Forest { ancestors: parents.clone(), least: (0..count as u32).collect(), path: Vec::new() };
        let mut semidominators = vec![0; count];
        for number in (1..count).rev() {
            let heads = graph.heads(nodes[number]).map(|head| numbers[head as usize]);
            semidominators[number] =
                heads.map(|head| forest.least_above(head, number as u32)).fold(NONE, u32::min);
            forest.least[number] = semidominators[number];
        }
        let mut dominators = parents;
        for number in 1..count {
            while dominators[number] > semidominators[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }

        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|number| sizes[dominators[number] as usize] += sizes[number]);
        let (mut firsts, mut next) = (vec![0; count], vec![1; count]);
        for number in 1..count {
            let above = dominators[number] as usize;
            firsts[number] = next[above];
            next[above] += sizes[number];
            next[number] = firsts[number] + 1;
        }
        Self { numbers, firsts, sizes }
    }

    /// Whether every walk from `u` passes the transient node `v`.
    pub fn must_pass(&self, pair: Pair) -> bool {
        let [u, v] = pair.map(|node| self.numbers[node as usize] as usize);
        (self.firsts[v]..self.firsts[v] + self.sizes[v]).contains(&self.firsts[u])
    }
}

/// Searches depth-first against the arcs. Returns each number's node, each node's number and each number's parent.
fn search_back(graph: &Digraph) -> (Vec<Node>, Vec<u32>, Vec<u32>) {
    let (components, root) = (graph.components(), graph.node_count() as Node);
    let name = |node: Node| if components.is_recurrent(node) { root } else { node };
    let tails = Buckets::new(root as usize + 1, || {
        graph.arcs().iter().filter(|&&[u, _]| name(u) != root).map(|&[u, v]| (name(v), u))
    });
    let (mut nodes, mut numbers, mut parents) = (vec![root], vec![0; root as usize], vec![0]);
    let mut path = vec![(0, tails.get(root as usize).iter())];
    while let Some((number, unseen)) = path.last_mut() {
        let Some(&tail) = unseen.find(|&&tail| numbers[tail as usize] == 0) else {
            path.pop();
            continue;
        };
        numbers[tail as usize] = nodes.len() as u32;
        nodes.push(tail);
        parents.push(*number);
        path.push((numbers[tail as usize], tails.get(tail as usize).iter()));
    }
    (nodes, numbers, parents)
}

impl Forest {
    /// The least semidominator from `number` up to its last ancestor that comes after `limit`; itself if it does not.
    fn least_above(&mut self, number: u32, limit: u32) -> u32 {
        let mut top = number as usize;
        while self.ancestors[top] > limit {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            self.least[below] = self.least[below].min(self.least[top]);
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[number as usize]
    }
}
