//! The shape of the factor: its supernodes, and from them its size and cost, before any of it is allocated.

use std::ops::Range;

use super::elimination_tree::{self, ROOT};
use super::ordering;
use crate::graph::Buckets;
use crate::solver::network::Edge;
use crate::solver::peel::Peeled;
use crate::solver::{Network, Prices, invert};
use crate::support::prices::{climbing, drawing, factoring, inverting, labelling, substituting};
use crate::{Array, Result};

/// A supernode takes in the next column while its explicit zeros stay under this share of its entries,
/// plus a few: wider panels make for fewer, faster products.
const ZERO_SHARE: f64 = 0.12;
const FREE_ZEROS: f64 = 12.0;

/// Eliminating and inverting a triangle of width w takes the time of this many times w³ operations.
const TRIANGLE_FLOPS: f64 = 0.8;

/// A pair climbs this many paths: two, which merge near the root.
const PATHS_PER_PAIR: f64 = 1.4;

/// The bytes for each node: beside the factor, with one tile of columns, and while it is made.
const KEPT_NODE_BYTES: usize = 80;
const WORKING_NODE_BYTES: usize = 16;

/// While a front is eliminated, about this many copies of its later rows are held, and one of its own square.
const FRONTS_HELD: usize = 3;

/// The bytes of a factor.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub kept: u64,
    /// Needed besides, while the factor or its table is made.
    pub working: u64,
    pub table: u64,
}

impl Footprint {
    /// The most that making the factor takes.
    pub fn peak(self) -> u64 {
        self.kept + self.working
    }
}

/// Consecutive columns that are stored as one dense panel.
///
/// Its *front* is its own `width` nodes followed by the `below` later nodes that they touch.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Supernode {
    pub first: u32,
    pub width: u32,
    pub below: u32,
    /// A supernode, or [`ROOT`].
    pub parent: u32,
    pub rows_start: u64,
    pub panel_start: u64,
}

impl Supernode {
    /// A root of `width` columns that is stored after `last`.
    pub fn after(last: Option<&Self>, width: u32) -> Self {
        let [first, rows, panels] =
            last.map_or([0; 3], |last| [last.columns().end, last.rows().end, last.panel().end]);
        Self {
            first: first as u32,
            width,
            below: 0,
            parent: ROOT,
            rows_start: rows as u64,
            panel_start: panels as u64,
        }
    }

    pub fn width(&self) -> usize {
        self.width as usize
    }

    pub fn below(&self) -> usize {
        self.below as usize
    }

    pub fn front(&self) -> usize {
        self.width() + self.below()
    }

    pub fn columns(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.width()
    }

    pub fn rows(&self) -> Range<usize> {
        self.rows_start as usize..self.rows_start as usize + self.below()
    }

    pub fn panel(&self) -> Range<usize> {
        self.panel_start as usize..self.panel_start as usize + self.width() * self.front()
    }

    /// Seconds for one current to climb through it.
    pub fn path_seconds(&self) -> f64 {
        climbing::ENTRY * self.panel().len() as f64
            + climbing::ROW * self.front() as f64
            + climbing::SUPERNODE
    }

    /// Seconds to factor it: products, then the assembly of its front, then a fixed overhead.
    pub fn factor_seconds(&self) -> f64 {
        let (width, below) = (self.width as f64, self.below as f64);
        let flops = width * (below * below + 2.0 * width * below + TRIANGLE_FLOPS * width * width);
        factoring::FLOP * flops
            + factoring::FILL_ENTRY * below * below
            + factoring::ENTRY * self.panel().len() as f64
            + factoring::SUPERNODE
    }
}

/// The result of analysis. Nodes are numbered by their position in a postorder of the elimination tree.
pub(crate) struct Symbolic {
    /// The network's node at each position.
    pub order: Vec<u32>,
    /// Each position's later neighbours, with their weights.
    pub(super) edges: Buckets<(u32, f64)>,
    pub(super) supernodes: Vec<Supernode>,
    pub(super) owners: Vec<u32>,
    pub(super) prices: Prices,
    pub(super) footprint: Footprint,
}

/// The supernodes, with the rows of each.
#[derive(Clone)]
pub(super) struct Structure {
    pub supernodes: Array<Supernode>,
    /// The supernode of each position.
    pub owners: Array<u32>,
    /// The positions below each supernode, ascending.
    pub rows: Array<u32>,
    /// Where each of those stands in the parent's front.
    pub places: Array<u32>,
}

impl Symbolic {
    pub fn new(network: &Network, peeled: &Peeled) -> Result<Self> {
        Ok(Self::in_order(&ordering::order(network, peeled)?, &network.edges))
    }

    /// The same by nested dissection, whatever the network.
    pub fn dissected(network: &Network, peeled: &Peeled) -> Result<Self> {
        Ok(Self::in_order(&ordering::dissected(network, peeled)?, &network.edges))
    }

    /// Analyses the elimination of the nodes in this `order`, or in one with the same fill.
    pub(super) fn in_order(order: &[u32], edges: &[Edge]) -> Self {
        let nodes = order.len();
        let mut positions = invert(order);
        let sorted = |positions: &[u32], ends: [u32; 2]| {
            let [a, b] = ends.map(|end| positions[end as usize]);
            (a.min(b), a.max(b))
        };
        let earlier = Buckets::of(nodes, edges, |edge| {
            let (first, second) = sorted(&positions, edge.ends);
            [(second, first)]
        });
        let tree = elimination_tree::parents(&earlier, nodes);
        drop(earlier);
        let places = elimination_tree::postorder(&tree);
        positions.iter_mut().for_each(|position| *position = places[*position as usize]);
        let mut parents = vec![ROOT; nodes];
        for (&place, &parent) in places.iter().zip(&tree).filter(|&(_, &parent)| parent != ROOT) {
            parents[place as usize] = places[parent as usize];
        }

        let edges = Buckets::of(nodes, edges, |edge| {
            let (first, second) = sorted(&positions, edge.ends);
            [(first, (second, edge.weight))]
        });
        let (supernodes, owners) = amalgamate(&parents, &elimination_tree::column_counts(&edges, &parents));
        Self::of(invert(&positions), edges, supernodes, owners)
    }

    pub(super) fn of(
        order: Vec<u32>,
        edges: Buckets<(u32, f64)>,
        supernodes: Vec<Supernode>,
        owners: Vec<u32>,
    ) -> Self {
        Self { prices: prices(&supernodes), footprint: memory(&supernodes), order, edges, supernodes, owners }
    }

    pub fn memory(&self) -> Footprint {
        self.footprint
    }

    pub fn prices(&self) -> Prices {
        self.prices
    }

    /// Lists each supernode's rows: its own edges' and its children's.
    pub(super) fn structure(
        supernodes: Vec<Supernode>,
        owners: Vec<u32>,
        edges: &Buckets<(u32, f64)>,
    ) -> Structure {
        let total = supernodes.last().map_or(0, |last| last.rows().end);
        let (mut rows, mut places) = (Vec::<u32>::with_capacity(total), vec![0; total]);
        // For each position: the last supernode that listed it, and its place in that front.
        let mut seen = vec![(ROOT, 0); owners.len()];
        let mut orphans: Vec<&Supernode> = Vec::new();
        for (supernode, number) in supernodes.iter().zip(0..) {
            let elder = orphans.iter().rposition(|orphan| orphan.parent != number).map_or(0, |last| last + 1);
            supernode.columns().zip(0..).for_each(|(column, place)| seen[column] = (number, place));
            let mut list = |rows: &mut Vec<u32>, row: u32| {
                if std::mem::replace(&mut seen[row as usize].0, number) != number {
                    rows.push(row);
                }
            };
            for entry in orphans[elder..].iter().rev().flat_map(|child| child.rows()) {
                let row = rows[entry];
                list(&mut rows, row);
            }
            supernode
                .columns()
                .flat_map(|column| edges.get(column))
                .for_each(|&(row, _)| list(&mut rows, row));
            let own = &mut rows[supernode.rows()];
            own.sort_unstable();
            own.iter().zip(supernode.width..).for_each(|(&row, place)| seen[row as usize].1 = place);
            for entry in orphans.drain(elder..).flat_map(Supernode::rows) {
                places[entry] = seen[rows[entry] as usize].1;
            }
            orphans.push(supernode);
        }
        Structure {
            supernodes: supernodes.into(),
            owners: owners.into(),
            rows: rows.into(),
            places: places.into(),
        }
    }
}

impl Structure {
    #[inline]
    pub fn owner(&self, position: usize) -> &Supernode {
        &self.supernodes[self.owners[position] as usize]
    }

    /// Where `position`, which must not come before `supernode`, stands in its front.
    #[inline]
    pub fn place(&self, supernode: &Supernode, position: u32) -> Option<usize> {
        match (position - supernode.first) as usize {
            own if own < supernode.width() => Some(own),
            _ => Some(supernode.width() + self.rows[supernode.rows()].binary_search(&position).ok()?),
        }
    }
}

/// Groups chains of columns into supernodes; also returns each column's supernode.
fn amalgamate(parents: &[u32], counts: &[u32]) -> (Vec<Supernode>, Vec<u32>) {
    let (mut supernodes, mut owners) = (Vec::<Supernode>::new(), Vec::with_capacity(parents.len()));
    let mut zeros = 0.0;
    for ((&parent, &count), column) in parents.iter().zip(counts).zip(0..) {
        let more_zeros = |open: &Supernode| f64::from(open.width) * f64::from(count - open.below);
        let fits = |open: &Supernode| {
            zeros + more_zeros(open) <= FREE_ZEROS + ZERO_SHARE * open.panel().len() as f64
        };
        match supernodes.last_mut() {
            Some(open) if open.parent == column && fits(open) => {
                zeros += more_zeros(open);
                (open.width, open.below, open.parent) = (open.width + 1, count - 1, parent);
            }
            closed => {
                let opened = Supernode::after(closed.as_deref(), 1);
                supernodes.push(Supernode { below: count - 1, parent, ..opened });
                zeros = 0.0;
            }
        }
        owners.push(supernodes.len() as u32 - 1);
    }
    for supernode in supernodes.iter_mut().filter(|supernode| supernode.parent != ROOT) {
        supernode.parent = owners[supernode.parent as usize];
    }
    (supernodes, owners)
}

/// Each column's supernode.
pub(super) fn owners(supernodes: &[Supernode]) -> Vec<u32> {
    supernodes
        .iter()
        .zip(0..)
        .flat_map(|(supernode, number)| supernode.columns().map(move |_| number))
        .collect()
}

/// The nodes in each supernode's subtree.
pub(super) fn subtree_sizes(supernodes: &[Supernode]) -> Vec<u32> {
    let mut sizes: Vec<u32> = supernodes.iter().map(|supernode| supernode.width).collect();
    for (number, supernode) in supernodes.iter().enumerate().filter(|(_, own)| own.parent != ROOT) {
        sizes[supernode.parent as usize] += sizes[number];
    }
    sizes
}

/// For each supernode, the sum of `cost` over it and its ancestors.
pub(super) fn path_sums(supernodes: &[Supernode], cost: impl Fn(&Supernode) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; supernodes.len()];
    for (number, supernode) in supernodes.iter().enumerate().rev() {
        sums[number] = cost(supernode) + sums.get(supernode.parent as usize).unwrap_or(&0.0);
    }
    sums
}

pub(super) fn memory(supernodes: &[Supernode]) -> Footprint {
    let last = &supernodes[supernodes.len() - 1];
    let held = |own: &Supernode| FRONTS_HELD * own.below() * own.front() + own.width().pow(2);
    let most_held = supernodes.iter().map(held).max().unwrap_or(0);
    let (nodes, panels) = (last.columns().end, size_of::<f64>() * last.panel().end);
    Footprint {
        kept: (panels + 2 * size_of::<u32>() * last.rows().end + KEPT_NODE_BYTES * nodes) as u64,
        working: (size_of::<f64>() * most_held + WORKING_NODE_BYTES * nodes) as u64,
        table: panels as u64,
    }
}

pub(super) fn prices(supernodes: &[Supernode]) -> Prices {
    let setup: f64 = supernodes.iter().map(Supernode::factor_seconds).sum();
    let last = &supernodes[supernodes.len() - 1];
    let (nodes, entries) = (last.columns().end as f64, last.panel().end as f64);
    // Over the supernodes from a random node to its root: a climb, and a substitution short of the root.
    let (mut climb, mut target, mut root_rows, mut shared) = (0.0, 0.0, 1.0, 0.0);
    for (own, size) in supernodes.iter().zip(subtree_sizes(supernodes)) {
        let share = f64::from(size) / nodes;
        shared += share * share * f64::from(own.width);
        climb += share * own.path_seconds();
        if let Some(parent) = supernodes.get(own.parent as usize) {
            target += share
                * (substituting::ENTRY * own.panel().len() as f64
                    + substituting::NODE * f64::from(own.width));
            root_rows += if parent.parent == ROOT { share * f64::from(own.below) } else { 0.0 };
        }
    }
    // The share of the nodes that lie in the component of a random one.
    let (mut start, mut reach) = (0, 0.0);
    for root in supernodes.iter().filter(|supernode| supernode.parent == ROOT) {
        reach += ((root.columns().end - start) as f64 / nodes).powi(2);
        start = root.columns().end;
    }
    let whole = prices_by_size(setup, climbing::PAIR + PATHS_PER_PAIR * climb, nodes, entries);
    let root = substituting::ROOT_ENTRY * root_rows * f64::from(last.width);
    // The ancestors that two random nodes of one component have in common.
    let shared = shared / reach;
    let labels = shared * (labelling::ENTRY * entries + labelling::NODE * nodes);
    let labelled = labelling::PAIR + labelling::PRODUCT * shared;
    Prices { column: reach * whole.solve, root, target, labels, labelled, ..whole }
}

/// The prices of a connected network's factor, given those of making it and of a pair.
pub(crate) fn prices_by_size(setup: f64, pair: f64, nodes: f64, entries: f64) -> Prices {
    let solve = substituting::ENTRY * entries + substituting::NODE * nodes;
    Prices {
        setup,
        call: 0.0,
        pair,
        labels: f64::INFINITY,
        labelled: 0.0,
        column: solve,
        root: solve,
        target: 0.0,
        solve,
        projection: drawing::ENTRY * entries + drawing::NODE * nodes,
        table: setup * inverting::FLOP / factoring::FLOP,
    }
}
