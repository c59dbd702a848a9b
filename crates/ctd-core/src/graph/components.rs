//! Connected components by union–find, in near-linear time.

use std::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Buckets, Node, Pair};
use crate::support::store::ensure;
use crate::{Array, Result};

/// One edge in this many is joined first: about one for each node of a sparse graph.
const SAMPLE_STEP: usize = 4;

/// The components of a graph, numbered from 0, largest first; equal sizes go by their first node.
#[derive(Clone, Debug)]
pub struct Components {
    labels: Array<u32>,
    sizes: Array<u32>,
    volumes: Array<f64>,
}

impl Components {
    pub(super) fn new(labels: Array<u32>, sizes: Vec<u32>, degrees: &[f64]) -> Self {
        let mut components = Self { labels, sizes: sizes.into(), volumes: Vec::new().into() };
        components.volumes = components.sums(degrees.iter().copied()).into();
        components
    }

    /// Takes saved labels, if they are numbered as they should be.
    pub(super) fn from_labels(labels: Array<u32>, degrees: &[f64]) -> Result<Self> {
        let count = labels.iter().max().map_or(0, |&last| last as usize + 1);
        ensure(count <= labels.len(), "graph.components")?;
        let mut sizes = vec![0; count];
        labels.chunk_by(|a, b| a == b).for_each(|run| sizes[run[0] as usize] += run.len() as u32);
        ensure(sizes.is_sorted_by(|a, b| a >= b), "graph.components")?;
        Ok(Self::new(labels, sizes, degrees))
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

    /// Whether a walk can get from one end of `pair` to the other.
    #[inline]
    pub fn connect(&self, [u, v]: Pair) -> bool {
        self.count() == 1 || self.of(u) == self.of(v)
    }

    /// Each node's component.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each component's number of nodes.
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    /// Each component's sum of degrees.
    pub fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    /// The mean degree in `component`.
    pub fn mean_degree(&self, component: usize) -> f64 {
        self.volumes[component] / f64::from(self.sizes[component])
    }

    /// Each component's sum of `values`, which has one for each node.
    pub fn sums(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let (mut sums, mut values) = (vec![0.0; self.count()], values.into_iter());
        for run in self.labels.chunk_by(|a, b| a == b) {
            sums[run[0] as usize] += values.by_ref().take(run.len()).sum::<f64>();
        }
        sums
    }

    /// Each component's first node with the largest of `values`, which has one for each node.
    pub fn largest_by(&self, values: impl IntoIterator<Item = f64>) -> Vec<Node> {
        let mut largest = vec![(f64::NEG_INFINITY, 0); self.count()];
        for ((&label, value), node) in self.labels.iter().zip(values).zip(0..) {
            if value > largest[label as usize].0 {
                largest[label as usize] = (value, node);
            }
        }
        largest.into_iter().map(|(_, node)| node).collect()
    }

    /// All nodes, component after component, ascending within each.
    pub fn members(&self) -> Vec<Node> {
        self.rosters().items
    }

    /// Each component's nodes, ascending.
    pub(crate) fn rosters(&self) -> Buckets<Node> {
        Buckets::new(self.count(), || self.labels.iter().copied().zip(0..))
    }

    /// Random pairs of different nodes, each within one component of over `size` nodes; none if there is no such.
    pub fn random_pairs(&self, count: usize, size: usize, seed: u64) -> Vec<Pair> {
        let (rosters, mut random) = (self.rosters(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let eligible = rosters.starts[self.sizes.partition_point(|&own| own as usize > size.max(1))] as usize;
        let draw = |_| {
            let place = random.random_range(0..eligible);
            let own = rosters.range(self.of(rosters.items[place]));
            let other = random.random_range(own.start..own.end - 1);
            [place, other + usize::from(other >= place)].map(|place| rosters.items[place])
        };
        (0..if eligible == 0 { 0 } else { count }).map(draw).collect()
    }
}

/// Each node's component, and each component's size.
pub(super) fn label(nodes: usize, ends: &[Pair]) -> (Vec<u32>, Vec<u32>) {
    // The root of a set is its first node, so a parent always precedes its child.
    let mut parent: Vec<u32> = (0..nodes as u32).collect();
    // A sample of the edges joins most nodes, and then most others are seen at a glance to join nothing.
    for step in [SAMPLE_STEP, 1] {
        for &[u, v] in ends.iter().step_by(step) {
            if parent[u as usize] != parent[v as usize] {
                let (a, b) = (find_root(&mut parent, u), find_root(&mut parent, v));
                parent[a.max(b) as usize] = a.min(b);
            }
        }
        (0..nodes).for_each(|u| parent[u] = parent[parent[u] as usize]);
    }
    let mut sizes: Vec<u32> = Vec::new();
    let mut labels = parent;
    for u in 0..nodes {
        let above = labels[u] as usize;
        labels[u] = if above == u { sizes.len() as u32 } else { labels[above] };
        if above == u {
            sizes.push(0);
        }
        sizes[labels[u] as usize] += 1;
    }

    let mut by_size: Vec<u32> = (0..sizes.len() as u32).collect();
    by_size.sort_by_key(|&label| Reverse(sizes[label as usize]));
    let mut rank = vec![0; sizes.len()];
    for (place, &label) in by_size.iter().enumerate() {
        rank[label as usize] = place as u32;
    }
    labels.iter_mut().for_each(|label| *label = rank[*label as usize]);
    (labels, by_size.iter().map(|&label| sizes[label as usize]).collect())
}

/// The root above `node`, halving the path on the way.
pub(crate) fn find_root(parent: &mut [u32], mut node: u32) -> u32 {
    while parent[node as usize] != node {
        parent[node as usize] = parent[parent[node as usize] as usize];
        node = parent[node as usize];
    }
    node
}
