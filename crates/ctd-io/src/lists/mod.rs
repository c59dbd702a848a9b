//! Files that name nodes of a graph: lists of pairs, nodes, sets, sites, currents, boundaries and edges.

mod boundary;
mod currents;
mod edges;
mod file;
mod groups;
mod id_rows;
mod nodes;
mod pairs;
mod sets;
mod sites;
mod strokes;

pub use boundary::{NodeValues, read_fixed, read_grounds};
pub use currents::{Currents, read_currents};
pub(crate) use edges::{read_additions, read_removals};
pub(crate) use nodes::read_names;
pub use nodes::{NodeList, read_nodes};
pub use pairs::{PairBatch, PairReader};
pub(crate) use sets::read_sets;
pub(crate) use sites::{Locate, read_sites};
