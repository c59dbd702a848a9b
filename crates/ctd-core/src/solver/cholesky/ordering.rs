//! An elimination order with little fill: trees and chains, then the rest, then grounds.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use super::dissection;
use crate::graph::Buckets;
use crate::solver::Network;
use crate::solver::peel::Peeled;
use crate::{Error, Result};

/// With more than one pair in this many joined, the factor is dense in any order.
const DENSE_ONE_IN: usize = 12;

/// The network's nodes in the order of elimination.
pub(super) fn order(network: &Network, peeled: &Peeled) -> Result<Vec<u32>> {
    let nodes = peeled.rest.len();
    let mut is_ground = vec![false; network.len()];
    network.grounds.iter().for_each(|&ground| is_ground[ground as usize] = true);
    let mut order = peeled.order.clone();
    let by_degree = || {
        let ends = || peeled.edges.iter().map(|edge| edge.ends);
        minimum_degree(&Buckets::new(nodes, || ends().map(|[a, b]| (a.max(b), a.min(b)))))
    };
    let places = match 2 * peeled.edges.len() * DENSE_ONE_IN < nodes * nodes {
        true => dissection::of_lattice(nodes, &peeled.edges).unwrap_or_else(by_degree)?,
        false => (0..nodes as u32).collect(),
    };
    order.extend(places.iter().map(|&place| peeled.rest[place as usize]).filter(|&u| !is_ground[u as usize]));
    order.extend(&network.grounds);
    Ok(order)
}

/// The approximate minimum degree order, from each node's earlier neighbours.
pub(super) fn minimum_degree(upper: &Buckets<u32>) -> Result<Vec<u32>> {
    let nodes = upper.starts.len() - 1;
    let mut order = vec![0; nodes];
    let pattern =
        SymbolicSparseColMatRef::new_unsorted_checked(nodes, nodes, &upper.starts, None, &upper.items);
    let mut scratch = MemBuffer::new(amd::order_maybe_unsorted_scratch::<u32>(nodes, upper.items.len()));
    let stack = MemStack::new(&mut scratch);
    match amd::order_maybe_unsorted(&mut order, &mut vec![0; nodes], pattern, amd::Control::default(), stack)
    {
        Ok(_) => Ok(order),
        Err(_) => {
            Err(Error::TooMany { what: "edges to order", count: upper.items.len() as u64, limit: 1 << 29 })
        }
    }
}
