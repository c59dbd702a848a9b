//! The options that every command accepts.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::io::{Average, ColumnName, Format, Neighbours, ReadOptions, Unknown, Weights};
use ctd::{Duplicates, Method, Options};

use crate::values::{count, one_of, size};

/// Far more columns than any accuracy calls for.
const MAX_DIM: u64 = 1 << 24;
const MAX_THREADS: u64 = 4096;

#[derive(Args)]
pub struct Common {
    /// The graph's file, a saved index, or - for standard input
    #[arg(index = 1)]
    pub graph: PathBuf,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub accuracy: Accuracy,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reading: ReadFlags,
}

impl Common {
    /// The file for the result, unless it goes to standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    pub fn options(&self) -> Options {
        let Accuracy { error, method, dim, epsilon, seed } = self.accuracy;
        let mut options = Options::default().method(method).seed(seed);
        (options.error, options.dim, options.epsilon) = (error, dim, epsilon);
        options.max_memory = self.resources.max_memory;
        options
    }

    pub fn unknown(&self) -> Unknown {
        self.reading.lists.unknown
    }

    pub fn reading(&self) -> ReadOptions {
        let mut reading = ReadOptions::from(self.reading.clone());
        reading.max_memory = self.resources.max_memory;
        reading
    }
}

#[derive(Args, Clone)]
#[allow(missing_docs, reason = "clap would show a doc comment as the description of every command")]
pub struct ReadFlags {
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    lists: Lists,
}

impl From<ReadFlags> for ReadOptions {
    fn from(ReadFlags { reading, geometry, lists }: ReadFlags) -> Self {
        let mut options = Self::default();
        options.format = reading.format;
        options.header = (reading.header || reading.no_header).then_some(reading.header);
        options.columns = reading.columns;
        options.weights = reading.weights;
        options.weight_column = reading.weight_column;
        options.cost_column = reading.cost_column;
        options.directed = (reading.directed || reading.undirected).then_some(reading.directed);
        options.transpose = (reading.transpose || reading.no_transpose).then_some(reading.transpose);
        options.duplicates = reading.duplicates;
        options.nodes = reading.nodes;
        options.bipartite = reading.bipartite;
        options.largest_component = reading.largest_component;
        options.knn = geometry.knn;
        options.sigma = geometry.sigma;
        options.band = geometry.band;
        options.sites = lists.sites;
        options.sets = lists.sets;
        options.merge = lists.merge;
        (options.remove, options.add) = (lists.remove, lists.add);
        options.unknown = lists.unknown;
        options.neighbours = geometry.neighbours;
        options.average = geometry.average;
        options
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Write here, by extension: .tsv, .csv, .jsonl (each also .gz or .zst), .parquet, .npy; .tif, .asc or .png for a map
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the account of the run as JSON
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
    /// Print no account and no progress
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Accuracy")]
pub struct Accuracy {
    /// The relative error allowed; from 0.005 up a sketch may serve [default: 1e-6]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    pub error: Option<f64>,
    /// Force the way to the answers; sketch alone means --error 0.05
    #[arg(long, default_value_t, value_parser = one_of!(Method))]
    pub method: Method,
    /// Columns of the sketch, or rank of lowrank, in place of --error
    #[arg(long, value_name = "K", value_parser = count(MAX_DIM))]
    pub dim: Option<usize>,
    /// Sketch columns enough to hold all pairs within 1 ± E, in place of --error
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    pub epsilon: Option<f64>,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub struct Resources {
    /// Threads to use; the output is the same at any number [default: all]
    #[arg(long, value_name = "N", value_parser = count(MAX_THREADS))]
    pub threads: Option<usize>,
    /// Refuse work that needs more than this, such as 8G [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Reading the graph")]
pub struct Reading {
    /// The file's format, in place of what its content or extension says
    #[arg(long, value_parser = one_of!(Format))]
    pub format: Option<Format>,
    /// The first row is a header
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// The first row is data
    #[arg(long)]
    pub no_header: bool,
    /// The columns of ids, or of coordinates with --knn, by name or number from 1
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub columns: Option<Vec<ColumnName>>,
    /// What the weights mean; conductances unless the file says otherwise
    #[arg(long, value_name = "MEANING", value_parser = one_of!(Weights))]
    pub weights: Option<Weights>,
    /// The column of weights
    #[arg(long, value_name = "COLUMN")]
    pub weight_column: Option<ColumnName>,
    /// The column of what a step costs
    #[arg(long, value_name = "COLUMN")]
    pub cost_column: Option<ColumnName>,
    /// Make each row an arc that a walk follows one way only, as in a transition matrix
    #[arg(long, conflicts_with = "undirected")]
    pub directed: bool,
    /// Make each row an edge that a walk may cross both ways, even if the file says that it is an arc
    #[arg(long)]
    pub undirected: bool,
    /// Reverse every arc, as for a matrix whose columns sum to 1
    #[arg(long, conflicts_with = "no_transpose")]
    pub transpose: bool,
    /// Arcs lead from a matrix's rows to its columns, even if the columns sum to 1
    #[arg(long)]
    pub no_transpose: bool,
    /// Combine all rows of a pair: in either direction, or with --directed in each
    #[arg(long, value_name = "RULE", value_parser = one_of!(Duplicates))]
    pub duplicates: Option<Duplicates>,
    /// A list that fixes the nodes and their order, isolated ones included
    #[arg(long, value_name = "F")]
    pub nodes: Option<PathBuf>,
    /// The two columns are separate sets of nodes, L:id and R:id
    #[arg(long)]
    pub bipartite: bool,
    /// Keep only the largest component; with --directed, the largest strong one
    #[arg(long)]
    pub largest_component: bool,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Points, rasters and images")]
pub struct Geometry {
    /// Read a point a row, and join each to its K nearest
    #[arg(long, value_name = "K", value_parser = count(u32::MAX.into()))]
    pub knn: Option<usize>,
    /// The width of the Gaussian weights of points or pixels [default: from the data]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    pub sigma: Option<f64>,
    /// The band of a GeoTIFF, from 1
    #[arg(long, value_name = "N", value_parser = count(u16::MAX.into()))]
    pub band: Option<usize>,
    /// A cell's neighbours [default: 8 in a raster, 4 in an image]
    #[arg(long, value_name = "N", alias = "neighbors", value_parser = one_of!(Neighbours))]
    pub neighbours: Option<Neighbours>,
    /// What is averaged over the two cells of a raster's edge [default: conductance]
    #[arg(long, value_name = "WHAT", value_parser = one_of!(Average))]
    pub average: Option<Average>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Sets, sites, groups and edits")]
pub struct Lists {
    /// Rows of `node set`, a raster, or a picture of strokes; set:NAME then stands for a node
    #[arg(long, value_name = "F")]
    pub sets: Option<PathBuf>,
    /// Name cells by rows of `id x y` in map coordinates, or by a raster; an id on several cells is a set
    #[arg(long, value_name = "F")]
    pub sites: Option<PathBuf>,
    /// Rows of `node group`, or a raster; each group becomes one node
    #[arg(long, value_name = "F")]
    pub merge: Option<PathBuf>,
    /// Take these edges out of the graph
    #[arg(long, value_name = "F")]
    pub remove: Option<PathBuf>,
    /// Then put these in; the ids keep their order
    #[arg(long, value_name = "F")]
    pub add: Option<PathBuf>,
    /// What becomes of a listed id that the graph does not have, or a site off its data
    #[arg(long, value_name = "FATE", default_value_t, value_parser = one_of!(Unknown))]
    pub unknown: Unknown,
}
