//! The arguments of the commands that rest on eigenvectors.

use std::path::PathBuf;

use clap::Args;
use ctd::{EmbeddingKind, Laplacian};

use super::Common;
use super::values::{count, one_of};

/// The smallest eigenvalues of a Laplacian, zeros included
#[derive(Args)]
#[command(after_help = "Examples:
  ctd spectrum edges.csv -k 10
  ctd spectrum edges.csv -k 30 --laplacian normalized --plot spectrum.svg")]
pub struct Spectrum {
    /// How many eigenvalues
    #[arg(short, value_parser = count(u32::MAX.into()))]
    pub k: usize,
    /// Which Laplacian
    #[arg(long, value_name = "KIND", default_value = "combinatorial", value_parser = one_of!(Laplacian))]
    pub laplacian: Laplacian,
    /// Draw the eigenvalues
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

/// Coordinates for every node
#[derive(Args)]
#[command(mut_arg("dim", |dim| dim.required(true).help("How many coordinates").help_heading(None)))]
#[command(after_help = "Examples:
  ctd embed edges.csv --dim 16 -o coordinates.npy
  ctd embed edges.csv --dim 1 --kind eigenmap    (the Fiedler vector)
  ctd embed edges.csv --dim 2 --plot map.svg")]
pub struct Embed {
    /// Squared distances in commute and sketch estimate commute times [default: commute]
    #[arg(long, value_parser = one_of!(EmbeddingKind))]
    pub kind: Option<EmbeddingKind>,
    /// Which Laplacian, for an eigenmap [default: combinatorial, or normalized with --regularize]
    #[arg(long, value_name = "KIND", value_parser = one_of!(Laplacian))]
    pub laplacian: Option<Laplacian>,
    /// Add T to every degree, for an eigenmap; the mean degree suits a network
    #[arg(long, value_name = "T", default_value_t, allow_negative_numbers = true)]
    pub regularize: f64,
    /// Draw the largest component by its first two coordinates
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

/// Spectral clustering of a graph, of points or of an image
#[derive(Args)]
#[command(after_help = "Examples:
  ctd cluster edges.csv -k 5
  ctd cluster points.csv --knn 10 -k 3 --plot clusters.svg
  ctd cluster photo.png -k 4 -o segments.png")]
pub struct Cluster {
    /// How many clusters
    #[arg(short, value_parser = count(u32::MAX.into()))]
    pub k: usize,
    /// Which Laplacian
    #[arg(long, value_name = "KIND", default_value_t = ctd::Cluster::DEFAULT_LAPLACIAN, value_parser = one_of!(Laplacian))]
    pub laplacian: Laplacian,
    /// Add T to every degree; 0 is the textbook method [default: the mean degree on a network, else 0]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub regularize: Option<f64>,
    /// Draw the nodes, coloured by cluster
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}
