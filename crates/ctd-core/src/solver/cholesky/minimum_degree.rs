//! Approximate minimum degree (Amestoy, Davis and Duff), by faer.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use crate::graph::Buckets;
use crate::{Error, Result};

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
