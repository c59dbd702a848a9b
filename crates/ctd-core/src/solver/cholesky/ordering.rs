//! An elimination order with little fill: trees and chains, then approximate minimum degree, then grounds.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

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
    let mut places: Vec<u32> = (0..nodes as u32).collect();
    if 2 * peeled.edges.len() * DENSE_ONE_IN < nodes * nodes {
        minimum_degree(peeled, &mut places)?;
    }
    order.extend(places.iter().map(|&place| peeled.rest[place as usize]).filter(|&u| !is_ground[u as usize]));
    order.extend(&network.grounds);
    Ok(order)
}

fn minimum_degree(peeled: &Peeled, order: &mut [u32]) -> Result<()> {
    let nodes = order.len();
    let upper =
        Buckets::new(nodes, || peeled.edges.iter().map(|edge| edge.ends).map(|[a, b]| (a.max(b), a.min(b))));
    let pattern =
        SymbolicSparseColMatRef::new_unsorted_checked(nodes, nodes, &upper.starts, None, &upper.items);
    let mut scratch = MemBuffer::new(amd::order_maybe_unsorted_scratch::<u32>(nodes, upper.items.len()));
    let stack = MemStack::new(&mut scratch);
    match amd::order_maybe_unsorted(order, &mut vec![0; nodes], pattern, amd::Control::default(), stack) {
        Ok(_) => Ok(()),
        Err(_) => {
            Err(Error::TooMany { what: "edges to order", count: upper.items.len() as u64, limit: 1 << 29 })
        }
    }
}
