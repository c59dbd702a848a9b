//! How nodes are named.

/// A node's index in its graph, from 0.
pub type Node = u32;

/// A source and a target.
pub type Pair = [Node; 2];
