//! Lists of sets of nodes, and what follows from their members alone.

use std::collections::BTreeMap;

use super::wiring::Role;
use crate::graph::Buckets;
use crate::{Error, Graph, Node, Pair, Result};

/// Sets of nodes, numbered from 0. A single node is a set of one.
#[derive(Clone, Debug)]
pub struct Sets(Buckets<Node>);

impl Sets {
    /// Takes the members of each set, in any order and with any repeats. An empty set is an error.
    pub fn new<S: AsRef<[Node]>>(sets: impl IntoIterator<Item = S>) -> Result<Self> {
        let (mut all, mut members) = (Buckets { starts: vec![0], items: Vec::new() }, Vec::new());
        for (number, set) in sets.into_iter().enumerate() {
            set.as_ref().clone_into(&mut members);
            if members.is_empty() {
                return Err(Error::Invalid(format!("set {number} is empty")));
            }
            members.sort_unstable();
            members.dedup();
            all.items.extend_from_slice(&members);
            all.starts.push(all.items.len() as u32);
        }
        Ok(Self(all))
    }

    /// The number of sets.
    pub fn len(&self) -> usize {
        self.0.starts.len() - 1
    }

    /// Whether there is no set.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The members of one set, ascending.
    pub fn members(&self, set: usize) -> &[Node] {
        self.0.get(set)
    }

    /// The members of each set.
    pub fn iter(&self) -> impl Iterator<Item = &[Node]> + Clone {
        (0..self.len()).map(|set| self.members(set))
    }

    pub(super) fn ends(&self, pair: Pair) -> [&[Node]; 2] {
        pair.map(|set| self.members(set as usize))
    }

    /// The two nodes of a pair of sets, unless one has several.
    pub(super) fn nodes(&self, pair: Pair) -> Option<Pair> {
        if let [&[u], &[v]] = self.ends(pair) { Some([u, v]) } else { None }
    }

    /// Fails unless all members are nodes of `graph`, and there is a set of each of `numbers`.
    pub fn check(&self, graph: &Graph, numbers: &[u32]) -> Result<()> {
        match numbers.iter().find(|&&set| set as usize >= self.len()) {
            Some(set) => {
                Err(Error::Invalid(format!("set {set} is out of range: there are {} sets", self.len())))
            }
            None => graph.check_nodes(&self.0.items),
        }
    }

    /// Each set as the terminal of its number. Sets that overlap are an error.
    pub(super) fn as_terminals(&self, graph: &Graph) -> Result<Vec<Role>> {
        self.check(graph, &[])?;
        let mut roles = vec![Role::Free; graph.node_count()];
        for (members, set) in self.iter().zip(0..) {
            for &node in members {
                if let Role::Held(other) = std::mem::replace(&mut roles[node as usize], Role::Held(set)) {
                    return Err(Error::Invalid(format!(
                        "node {node} is in sets {other} and {set}, which must not overlap"
                    )));
                }
            }
        }
        Ok(roles)
    }

    pub(super) fn overlap(&self, pair: Pair) -> bool {
        let [a, b] = self.ends(pair);
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        few.iter().any(|node| many.binary_search(node).is_ok())
    }

    /// Whether no walk leads from one set of `pair` to the other.
    pub fn are_apart(&self, graph: &Graph, pair: Pair) -> bool {
        !self.carry_current(graph, pair) && !self.overlap(pair)
    }

    /// Whether a current can run from one set of `pair` to the other.
    pub(super) fn carry_current(&self, graph: &Graph, pair: Pair) -> bool {
        if let Some([u, v]) = self.nodes(pair) {
            return u != v && graph.components().connect([u, v]);
        }
        let [sources, targets] = self.ends(pair).map(|members| by_component(graph, members));
        !self.overlap(pair) && sources.keys().any(|component| targets.contains_key(component))
    }
}

/// Those of `nodes` that lie in each component.
pub(super) fn by_component(graph: &Graph, nodes: &[Node]) -> BTreeMap<usize, Vec<Node>> {
    let mut groups = BTreeMap::<usize, Vec<Node>>::new();
    nodes.iter().for_each(|&node| groups.entry(graph.components().of(node)).or_default().push(node));
    groups
}

/// The distinct ends of `pairs`, ascending.
pub(super) fn ends_of(pairs: impl IntoIterator<Item = Pair>) -> Vec<u32> {
    let mut ends: Vec<u32> = pairs.into_iter().flatten().collect();
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// The places of `pairs` in batches, each of whose ends have a total `size` within `limit` if any two have.
///
/// Ends are put in groups of half the limit, and a batch is the pairs between two groups.
pub(super) fn batches(pairs: &[Pair], size: impl Fn(u32) -> usize, limit: usize) -> Vec<Vec<usize>> {
    let ends = ends_of(pairs.iter().copied());
    let is_one_batch = ends.iter().map(|&end| size(end)).sum::<usize>() <= limit;
    let (mut groups, mut group, mut filled) = (Vec::new(), 0, 0);
    for &end in &ends {
        if !is_one_batch && filled + size(end) > limit / 2 {
            (group, filled) = (group + 1, 0);
        }
        filled += size(end);
        groups.push(group);
    }
    let mut batches = BTreeMap::<[usize; 2], Vec<usize>>::new();
    for (place, pair) in pairs.iter().enumerate() {
        let [a, b] = pair.map(|end| groups[ends.partition_point(|&other| other < end)]);
        batches.entry([a.min(b), a.max(b)]).or_default().push(place);
    }
    batches.into_values().collect()
}
