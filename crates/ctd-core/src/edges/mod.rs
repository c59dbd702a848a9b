//! Which edges and nodes matter, and which edges to add.
//!
//! Each formula is written once here, for exact values and for sampled ones.

mod augment;
mod betweenness;
mod criticality;
mod curvature;
mod cycles;

pub use augment::{Addition, best_additions, with_additions};
pub use betweenness::{
    betweenness, betweenness_from, betweenness_of_nodes, betweenness_work, exact_betweenness,
};
pub use criticality::{criticality, criticality_from, slack, slacks};
pub use curvature::{Curvature, curvature};
pub use cycles::{Bridge, Cycles};
