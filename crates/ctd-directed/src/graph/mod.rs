//! The weighted directed graph, and all that follows from its arcs without a solver.

mod arrival;
mod components;
mod digraph;
mod dominators;
mod giant;
mod listed;
mod reversible;
mod search;
mod stored;

pub use arrival::Obstacle;
pub(crate) use arrival::each;
pub use components::StrongComponents;
pub use digraph::Digraph;
pub(crate) use dominators::Gates;
pub use reversible::Reversible;
pub(crate) use search::Search;
