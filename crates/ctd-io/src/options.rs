//! How to read a graph, in the command line's words.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use ctd_core::{Duplicates, Monitor};

ctd_core::words! {
    /// The formats that a graph can be read from.
    pub enum Format {
        /// Delimited text: an edge a row or, with `knn`, a point a row.
        EdgeList = "edgelist",
        /// Matrix Market.
        MatrixMarket = "mtx",
        /// A SciPy sparse matrix.
        Npz = "npz",
        /// METIS adjacency lists.
        Metis = "metis",
        /// DIMACS and PACE.
        Dimacs = "dimacs",
        /// A Parquet file, or a folder of them.
        Parquet = "parquet",
        /// A NumPy array of points.
        Npy = "npy",
        /// An ESRI ASCII raster.
        Raster = "asc",
        /// A PNG image.
        Image = "png",
    }
}

ctd_core::words! {
    /// What the weights in a file mean.
    pub enum Weights {
        /// They are conductances.
        Conductance = "conductance",
        /// They are resistances, and so are inverted.
        Resistance = "resistance",
        /// They are ignored.
        None = "none",
    }
}

ctd_core::words! {
    /// Which cells of a grid are joined.
    pub enum Neighbours {
        /// Those that share a side.
        Four = "4",
        /// Those that share a side or a corner.
        Eight = "8",
    }
}

ctd_core::words! {
    /// What is averaged over the two cells of a raster's edge.
    pub enum Average {
        /// Their conductances.
        Conductance = "conductance",
        /// Their resistances.
        Resistance = "resistance",
    }
}

/// A column of a table: its name in the header or, failing that, its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnName(pub String);

impl From<&str> for ColumnName {
    fn from(name: &str) -> Self {
        Self(name.trim().into())
    }
}

impl FromStr for ColumnName {
    type Err = std::convert::Infallible;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(name.into())
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How to read a graph. The default works everything out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format, in place of the extension's.
    pub format: Option<Format>,
    /// Whether a table's first row is a header.
    pub header: Option<bool>,
    /// The two columns of ids or, with `knn`, the columns of coordinates.
    pub columns: Option<Vec<ColumnName>>,
    /// What the weights mean.
    pub weights: Option<Weights>,
    /// The column of weights.
    pub weight_column: Option<ColumnName>,
    /// The column of costs.
    pub cost_column: Option<ColumnName>,
    /// How all rows of a pair combine.
    pub duplicates: Option<Duplicates>,
    /// A list that fixes the set of nodes and their order.
    pub nodes: Option<PathBuf>,
    /// Makes the two columns separate sets of nodes, `L:id` and `R:id`.
    pub bipartite: bool,
    /// Keeps only the largest component.
    pub largest_component: bool,
    /// Reads points, and joins each to this many nearest.
    pub knn: Option<usize>,
    /// The width of the Gaussian weights of points and pixels.
    pub sigma: Option<f64>,
    /// Rows of `id x y` that name cells of a grid.
    pub sites: Option<PathBuf>,
    /// Which cells of a grid are joined.
    pub neighbours: Option<Neighbours>,
    /// What is averaged along a raster's edge.
    pub average: Option<Average>,
    /// Reads users on the left and items on the right, and ignores ratings unless weights are asked for.
    pub ratings: bool,
    /// The bytes that the search for nearest points may use; by default, what the machine has free.
    pub max_memory: Option<u64>,
    /// Can cancel the reading.
    pub monitor: Monitor,
}

impl ReadOptions {
    /// The flags, such as `--weights`, of the options that are set. Those from `ratings` on are not listed.
    pub fn flags(&self) -> Vec<&'static str> {
        [
            ("--format", self.format.is_some()),
            ("--header", self.header == Some(true)),
            ("--no-header", self.header == Some(false)),
            ("--columns", self.columns.is_some()),
            ("--weights", self.weights.is_some()),
            ("--weight-column", self.weight_column.is_some()),
            ("--cost-column", self.cost_column.is_some()),
            ("--duplicates", self.duplicates.is_some()),
            ("--nodes", self.nodes.is_some()),
            ("--bipartite", self.bipartite),
            ("--largest-component", self.largest_component),
            ("--knn", self.knn.is_some()),
            ("--sigma", self.sigma.is_some()),
            ("--sites", self.sites.is_some()),
            ("--neighbours", self.neighbours.is_some()),
            ("--average", self.average.is_some()),
        ]
        .into_iter()
        .filter_map(|(flag, set)| set.then_some(flag))
        .collect()
    }

    pub(crate) fn two_sided(&self) -> bool {
        self.bipartite || self.ratings
    }

    pub(crate) fn ignores_weights(&self) -> bool {
        self.weights == Some(Weights::None)
            || (self.ratings && self.weights.is_none() && self.weight_column.is_none())
    }
}
