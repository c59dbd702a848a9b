//! The strong components of a graph, and where walks from them end.

use std::cmp::Reverse;

use ctd_core::lent::Buckets;
use ctd_core::{Node, Pair};

use super::giant::strong_components;
use super::search::ArcRows;

/// The fate of a component that leads to more than one closed one.
const UNDECIDED: u32 = u32::MAX;

/// The strong components, numbered from 0, largest first; equal sizes go by their first node.
#[derive(Clone, Debug)]
pub struct StrongComponents {
    labels: Vec<u32>,
    sizes: Vec<u32>,
    /// For each component, the one closed component that it leads to, which may be itself.
    fates: Vec<u32>,
    members: Buckets<Node>,
    /// Each node's place among the members of its component.
    places: Vec<u32>,
}

impl StrongComponents {
    pub(super) fn new(rows: &ArcRows, ends: &[Pair]) -> Self {
        let nodes = rows.starts.len() - 1;
        let found = strong_components(rows, ends);
        let count = found.starts.len() - 1;
        let mut by_size: Vec<usize> = (0..count).collect();
        by_size
            .sort_by_cached_key(|&own| (Reverse(found.get(own).len()), found.get(own).iter().min().copied()));
        let mut labels = vec![0; nodes];
        for (&own, label) in by_size.iter().zip(0..).skip(1) {
            found.get(own).iter().for_each(|&node| labels[node as usize] = label);
        }

        let mut fates: Vec<u32> = (0..count as u32).collect();
        // The first to be found leads to no other.
        for members in (1..count).map(|own| found.get(own)) {
            let own = labels[members[0] as usize];
            let heads = members.iter().flat_map(|&node| rows.get(node as usize));
            let others = heads.map(|&(head, _)| labels[head as usize]).filter(|&other| other != own);
            let agreed = |one: u32, other: u32| if one == other { one } else { UNDECIDED };
            fates[own as usize] = others.map(|other| fates[other as usize]).reduce(agreed).unwrap_or(own);
        }
        let (members, mut places) = (Buckets::new(count, || labels.iter().copied().zip(0..)), vec![0; nodes]);
        for own in 0..count {
            members.get(own).iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        }
        Self {
            sizes: by_size.iter().map(|&own| found.get(own).len() as u32).collect(),
            members,
            places,
            labels,
            fates,
        }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The component of `node`.
    #[inline]
    pub fn of(&self, node: Node) -> usize {
        self.labels[node as usize] as usize
    }

    /// Each node's component.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each component's number of nodes.
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    /// Whether no arc leaves `component`.
    #[inline]
    pub fn is_closed(&self, component: usize) -> bool {
        self.fates[component] as usize == component
    }

    /// How many are closed.
    pub fn closed_count(&self) -> usize {
        self.closed().count()
    }

    /// Those that are closed, largest first.
    pub(crate) fn closed(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&component| self.is_closed(component))
    }

    /// Whether `node` is in a closed component.
    #[inline]
    pub(crate) fn is_recurrent(&self, node: Node) -> bool {
        self.is_closed(self.of(node))
    }

    /// Whether every walk from `node` ends up in the closed `component`.
    pub(crate) fn ends_in(&self, node: Node, component: usize) -> bool {
        self.fates[self.of(node)] as usize == component
    }

    /// Where `node` stands among the [`members`](Self::members) of its component.
    #[inline]
    pub(crate) fn place(&self, node: Node) -> u32 {
        self.places[node as usize]
    }

    /// The nodes of `component`, ascending.
    pub(crate) fn members(&self, component: usize) -> &[Node] {
        self.members.get(component)
    }
}
