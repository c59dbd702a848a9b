//! Points in space: their exact nearest neighbours, the graph that those make, and k-means.
//!
//! Its two tools for finding near things, [`Smallest`] and [`Screen`], also rank the nodes of a graph.

mod gaussian;
pub mod kmeans;
mod knn;
mod points;
mod screen;
mod smallest;

pub use gaussian::Gaussian;
pub use knn::{KnnGraph, Weighting};
pub use points::{MAX_COORDINATE, Points};
pub use screen::{Bound, Screen};
pub use smallest::{Neighbour, Smallest};
