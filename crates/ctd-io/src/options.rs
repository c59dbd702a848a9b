//! How to read a graph, in the command line's words.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use ctd_core::{Duplicates, Monitor};

use crate::Setting;

/// The options as messages name them.
pub(crate) mod setting {
    pub use ctd_core::setting::{COST_COLUMN, UNDIRECTED};

    use crate::{Setting, Weights};

    pub const FORMAT: Setting = Setting::named("format");
    pub const HEADER: Setting = Setting::switch("header", true);
    pub const NO_HEADER: Setting = Setting::switch("header", false);
    pub const COLUMNS: Setting = Setting::named("columns");
    pub const WEIGHTS: Setting = Setting::named("weights");
    pub const WEIGHT_COLUMN: Setting = Setting::named("weight_column");
    pub const DIRECTED: Setting = Setting::switch("directed", true);
    pub const TRANSPOSE: Setting = Setting::switch("transpose", true);
    pub const NO_TRANSPOSE: Setting = Setting::switch("transpose", false);
    pub const DUPLICATES: Setting = Setting::named("duplicates");
    pub const NODES: Setting = Setting::named("nodes");
    pub const BIPARTITE: Setting = Setting::switch("bipartite", true);
    pub const LARGEST_COMPONENT: Setting = Setting::switch("largest_component", true);
    pub const KNN: Setting = Setting::named("knn");
    pub const SIGMA: Setting = Setting::named("sigma");
    pub const SITES: Setting = Setting::named("sites");
    pub const SETS: Setting = Setting::named("sets");
    pub const MERGE: Setting = Setting::named("merge");
    pub const FIXED: Setting = Setting::named("fixed");
    pub const GROUNDS: Setting = Setting::named("grounds");
    pub const UNKNOWN: Setting = Setting::named("unknown");
    pub const BAND: Setting = Setting::named("band");
    pub const NEIGHBOURS: Setting = Setting::named("neighbours");
    pub const AVERAGE: Setting = Setting::named("average");

    pub fn no_weights() -> Setting {
        WEIGHTS.is(Weights::None)
    }
}

ctd_core::words! {
    /// The formats that a graph can be read from.
    pub enum Format {
        /// Delimited text: an edge a row or, with `knn`, a point a row.
        EdgeList = "edgelist",
        /// A square table of weights: text, Parquet or a NumPy array.
        Matrix = "matrix",
        /// Matrix Market.
        MatrixMarket = "mtx",
        /// A SciPy sparse matrix.
        Npz = "npz",
        /// METIS adjacency lists.
        Metis = "metis",
        /// DIMACS and PACE.
        Dimacs = "dimacs",
        /// GraphML.
        GraphMl = "graphml",
        /// The Graph Modelling Language.
        Gml = "gml",
        /// Pajek.
        Pajek = "pajek",
        /// A Parquet file, or a folder of them.
        Parquet = "parquet",
        /// A NumPy array: points with `knn`, and else a square matrix or an image in colour.
        Npy = "npy",
        /// An ESRI ASCII raster.
        Raster = "asc",
        /// A GeoTIFF raster, or any other TIFF.
        GeoTiff = "tif",
        /// A PNG image.
        Image = "png",
        /// A JPEG image.
        Jpeg = "jpeg",
        /// Any image, such as a NumPy array of grey levels.
        Pixels = "image",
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

ctd_core::words! {
    /// What becomes of a row with an id that the graph does not have.
    #[derive(Default)]
    pub enum Unknown {
        /// It is an error.
        #[default]
        Error = "error",
        /// The row stays, with no node.
        Nan = "nan",
        /// The row is left out.
        Skip = "skip",
    }
}

impl Unknown {
    /// What to tell the user of so many `rows` with an unknown id.
    pub fn remark(self, rows: usize) -> String {
        let fate = if self == Self::Skip { "skipped" } else { "kept as nan" };
        format!("{} with an unknown id {fate}", crate::counted(rows, "row"))
    }
}

/// A column of a table: its name in the header or, failing that, its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnName(pub String);

impl ColumnName {
    /// Whether it is `name`, in any letter case.
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.0.to_lowercase() == name.to_lowercase()
    }
}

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

/// How to read a graph. The default works everything out from the file, and each field has a method that sets it.
///
/// ```
/// use ctd_io::{ReadOptions, Weights};
///
/// let options = ReadOptions::default().weights(Weights::Resistance).sites("sites.csv").largest_component(true);
/// assert_eq!(options.weights, Some(Weights::Resistance));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
    /// `Some(true)` makes each row an arc, or two if the input says that it is symmetric. `Some(false)` makes it an edge.
    pub directed: Option<bool>,
    /// Whether arcs run from the second column to the first, or from a matrix's columns to its rows.
    pub transpose: Option<bool>,
    /// How all rows of a pair combine: in either direction for edges, and in each by itself for arcs.
    pub duplicates: Option<Duplicates>,
    /// A list that fixes the set of nodes and their order.
    pub nodes: Option<PathBuf>,
    /// Makes the two columns separate sets of nodes, `L:id` and `R:id`.
    pub bipartite: bool,
    /// Keeps only the largest component; of a directed graph, the largest strong one.
    pub largest_component: bool,
    /// Reads points, and joins each to this many nearest.
    pub knn: Option<usize>,
    /// The width of the Gaussian weights of points and pixels.
    pub sigma: Option<f64>,
    /// Rows of `id x y`, or a raster of ids, that name cells of a grid. An id on several cells is a set.
    pub sites: Option<PathBuf>,
    /// The band of a GeoTIFF, from 1.
    pub band: Option<usize>,
    /// Which cells of a grid are joined.
    pub neighbours: Option<Neighbours>,
    /// What is averaged along a raster's edge.
    pub average: Option<Average>,
    /// A list of edges to take out of the graph.
    pub remove: Option<PathBuf>,
    /// A list of edges to put in after that, between its own nodes.
    pub add: Option<PathBuf>,
    /// Rows of `node group`, or a raster of groups, each of which becomes one node.
    pub merge: Option<PathBuf>,
    /// Rows of `node set`, a raster of sets or a picture of strokes. Each set goes by `set:NAME`.
    pub sets: Option<PathBuf>,
    /// What becomes of a site, or of a member of a set or a group, that is not in the graph.
    pub unknown: Unknown,
    /// Reads users on the left and items on the right, and ignores ratings unless weights are asked for.
    pub ratings: bool,
    /// The bytes that the search for nearest points may use; by default, what the machine has free.
    pub max_memory: Option<u64>,
    /// Can cancel the reading.
    pub monitor: Monitor,
}

/// A method for each field, which takes its value or anything that becomes one.
macro_rules! setters {
    ($($field:ident: $given:ty => |$value:ident| $stored:expr,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $value: $given) -> Self {
            Self { $field: $stored, ..self }
        }
    )*};
}

#[allow(clippy::should_implement_trait, reason = "`add` is the option's name in every front end")]
impl ReadOptions {
    setters! {
        format: Format => |format| Some(format),
        header: bool => |has_header| Some(has_header),
        columns: impl IntoIterator<Item: Into<ColumnName>> => |names| Some(names.into_iter().map(Into::into).collect()),
        weights: Weights => |meaning| Some(meaning),
        weight_column: impl Into<ColumnName> => |name| Some(name.into()),
        cost_column: impl Into<ColumnName> => |name| Some(name.into()),
        directed: bool => |is_directed| Some(is_directed),
        transpose: bool => |is_reversed| Some(is_reversed),
        duplicates: Duplicates => |rule| Some(rule),
        nodes: impl Into<PathBuf> => |path| Some(path.into()),
        bipartite: bool => |on| on,
        largest_component: bool => |on| on,
        knn: usize => |neighbours| Some(neighbours),
        sigma: f64 => |width| Some(width),
        sites: impl Into<PathBuf> => |path| Some(path.into()),
        band: usize => |band| Some(band),
        neighbours: Neighbours => |neighbours| Some(neighbours),
        average: Average => |average| Some(average),
        remove: impl Into<PathBuf> => |path| Some(path.into()),
        add: impl Into<PathBuf> => |path| Some(path.into()),
        merge: impl Into<PathBuf> => |path| Some(path.into()),
        sets: impl Into<PathBuf> => |path| Some(path.into()),
        unknown: Unknown => |fate| fate,
        ratings: bool => |on| on,
        max_memory: u64 => |bytes| Some(bytes),
        monitor: Monitor => |monitor| monitor,
    }

    /// The options that are set. Those from `remove` on are not listed.
    pub fn settings(&self) -> Vec<Setting> {
        use setting::*;
        [
            (FORMAT, self.format.is_some()),
            (HEADER, self.header == Some(true)),
            (NO_HEADER, self.header == Some(false)),
            (COLUMNS, self.columns.is_some()),
            (WEIGHTS, self.weights.is_some()),
            (WEIGHT_COLUMN, self.weight_column.is_some()),
            (COST_COLUMN, self.cost_column.is_some()),
            (DIRECTED, self.directed == Some(true)),
            (UNDIRECTED, self.directed == Some(false)),
            (TRANSPOSE, self.transpose == Some(true)),
            (NO_TRANSPOSE, self.transpose == Some(false)),
            (DUPLICATES, self.duplicates.is_some()),
            (NODES, self.nodes.is_some()),
            (BIPARTITE, self.bipartite),
            (LARGEST_COMPONENT, self.largest_component),
            (KNN, self.knn.is_some()),
            (SIGMA, self.sigma.is_some()),
            (SITES, self.sites.is_some()),
            (BAND, self.band.is_some()),
            (NEIGHBOURS, self.neighbours.is_some()),
            (AVERAGE, self.average.is_some()),
        ]
        .into_iter()
        .filter_map(|(setting, is_set)| is_set.then_some(setting))
        .collect()
    }

    /// Whether the options say that a table is a list of edges.
    pub(crate) fn asks_for_edges(&self) -> bool {
        let picks_columns =
            self.columns.is_some() || self.weight_column.is_some() || self.cost_column.is_some();
        picks_columns || self.format == Some(Format::EdgeList)
    }

    pub(crate) fn two_sided(&self) -> bool {
        self.bipartite || self.ratings
    }

    pub(crate) fn ignores_weights(&self) -> bool {
        self.weights == Some(Weights::None)
            || (self.ratings && self.weights.is_none() && self.weight_column.is_none())
    }
}
