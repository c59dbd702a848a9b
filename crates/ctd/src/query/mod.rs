//! The questions, a file or folder each. Each holds its options, its defaults and its notes.

mod absorb;
mod answers;
mod arcs;
mod augment;
mod cluster;
mod currents;
mod distances;
mod edges;
mod embed;
mod info;
mod matrix;
mod nearest;
mod nodes;
mod pairs;
mod solve;
mod sparsify;
mod spectrum;
mod walk;

pub use absorb::Absorb;
pub use answers::Answers;
pub use augment::{Augment, Augmented};
pub use cluster::{Cluster, Clusters};
pub use currents::{Currents, Flows};
pub use distances::Distances;
pub use edges::{EdgeMeasure, Edges};
pub use embed::{Embed, EmbeddingKind};
pub use info::{GraphMeasure, Info, counts};
pub use matrix::DistanceMatrix;
pub use nearest::{Nearest, Ranked, Ranking};
pub use nodes::Nodes;
pub use pairs::Pairs;
pub use solve::Solve;
pub use sparsify::Sparsify;
pub use spectrum::Spectrum;
pub use walk::{Visits, Walk};
