//! An elimination order with little fill: trees and chains, then the rest, then grounds.

use super::dissection;
use super::minimum_degree::minimum_degree;
use crate::Result;
use crate::graph::Buckets;
use crate::solver::Network;
use crate::solver::network::Edge;
use crate::solver::peel::Peeled;

/// With more than one pair in this many joined, the factor is dense in any order.
const DENSE_ONE_IN: usize = 12;

/// The network's nodes in an order of elimination that is quick to find.
pub(super) fn order(network: &Network, peeled: &Peeled) -> Result<Vec<u32>> {
    let nodes = peeled.rest.len();
    let by_degree = || {
        minimum_degree(&Buckets::of(nodes, &peeled.edges, |&Edge { ends: [a, b], .. }| {
            [(a.max(b), a.min(b))]
        }))
    };
    let places = match 2 * peeled.edges.len() * DENSE_ONE_IN < nodes * nodes {
        true => dissection::of_lattice(nodes, &peeled.edges).unwrap_or_else(by_degree)?,
        false => (0..nodes as u32).collect(),
    };
    Ok(complete(network, peeled, &places))
}

/// An order that takes several times as long to find, and on meshes has far less fill.
pub(super) fn dissected(network: &Network, peeled: &Peeled) -> Result<Vec<u32>> {
    Ok(complete(network, peeled, &dissection::of_mesh(peeled.rest.len(), &peeled.edges)?))
}

/// The whole order, given that of the `places` in what peeling leaves.
fn complete(network: &Network, peeled: &Peeled, places: &[u32]) -> Vec<u32> {
    let mut is_ground = vec![false; network.len()];
    network.grounds.iter().for_each(|&ground| is_ground[ground as usize] = true);
    let mut order = peeled.order.clone();
    order.extend(places.iter().map(|&place| peeled.rest[place as usize]).filter(|&u| !is_ground[u as usize]));
    order.extend(&network.grounds);
    order
}
