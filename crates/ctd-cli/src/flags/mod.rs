//! The arguments as they are typed, and their help.

mod common;
mod pairs;
mod rankings;
mod spectral;
pub mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
pub use common::{Common, ReadFlags};
use ctd::io::Matrix;
use ctd::{GraphMeasure, NodeMeasure};
pub use pairs::Distance;
pub use rankings::{Nearest, Ranking, Recommend};
pub use spectral::{Cluster, Embed, Spectrum};
use values::one_of;

/// Commute times, effective resistances and hitting times on graphs of millions of nodes
#[derive(Parser)]
#[command(name = "ctd", bin_name = "ctd", version, args_override_self = true, max_term_width = 120)]
#[command(after_help = "Examples:
  ctd info edges.csv
  ctd distance edges.csv alice bob
  ctd distance edges.csv --pairs pairs.csv --error 0.05 -o times.parquet

`ctd COMMAND --help` has each command's options and examples.")]
pub struct Flags {
    #[command(subcommand)]
    pub call: Call,
}

#[derive(Subcommand)]
pub enum Call {
    #[command(flatten)]
    Graph(Box<Command>),
    /// Print a script that completes ctd's words in a shell
    #[command(after_help = "Examples:
  ctd completions bash > ~/.local/share/bash-completion/completions/ctd
  ctd completions fish > ~/.config/fish/completions/ctd.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum Command {
    Info(Info),
    Distance(Distance),
    Nodes(Nodes),
    Nearest(Nearest),
    Recommend(Recommend),
    Spectrum(Spectrum),
    Embed(Embed),
    Cluster(Cluster),
    Walk(Walk),
    Solve(Solve),
    Sparsify(Sparsify),
    Convert(Convert),
    Index(Index),
}

/// Counts, and measures of the whole graph
#[derive(Args)]
#[command(after_help = "Examples:
  ctd info edges.csv
  ctd info edges.csv --largest-component -m kirchhoff,kemeny --error 0.05")]
pub struct Info {
    /// Measures to add to the counts
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', value_parser = one_of!(GraphMeasure))]
    pub measures: Vec<GraphMeasure>,
    /// Add a column with each value's absolute error
    #[arg(long)]
    pub with_error: bool,
    #[command(flatten)]
    pub common: Common,
}

/// Measures of every node
#[derive(Args)]
#[command(after_help = "Examples:
  ctd nodes edges.csv -m degree,stationary,closeness
  ctd nodes land.asc --weights resistance -m closeness -o closeness.asc")]
pub struct Nodes {
    /// The measures, a column each
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', default_value = "degree")]
    #[arg(value_parser = one_of!(NodeMeasure))]
    pub measures: Vec<NodeMeasure>,
    /// Follow each measure with its absolute error
    #[arg(long)]
    pub with_error: bool,
    #[command(flatten)]
    pub common: Common,
}

/// Seeded random walks from one node
#[derive(Args)]
#[command(after_help = "Examples:
  ctd walk edges.csv alice --steps 20
  ctd walk edges.csv alice --until bob --walks 1000 --seed 7 -o walks.csv")]
pub struct Walk {
    /// Where every walk starts
    #[arg(index = 2, value_name = "U", allow_negative_numbers = true)]
    pub start: String,
    /// The most steps in a walk [default: 100, or no limit with --until]
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,
    /// End a walk when it first reaches this node
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    pub until: Option<String>,
    /// The number of walks
    #[arg(long, value_name = "W", default_value_t = 1)]
    pub walks: u64,
    #[command(flatten)]
    pub common: Common,
}

/// Potentials from currents: L⁺b for each column b
#[derive(Args)]
#[command(after_help = "Examples:
  ctd solve circuit.txt --weights resistance --currents currents.csv
  ctd solve land.asc --weights resistance --sites sites.txt --currents currents.csv -o voltage.asc")]
pub struct Solve {
    /// Rows of an id and one or more currents, which sum to zero in each component
    #[arg(long, value_name = "F")]
    pub currents: PathBuf,
    #[command(flatten)]
    pub common: Common,
}

/// A graph with fewer edges and nearly the same Laplacian
#[derive(Args)]
#[command(mut_arg("epsilon", |epsilon| {
    epsilon.required(true).help("Keep every xᵀLx within 1 ± E of the graph's").help_heading(None)
}))]
#[command(after_help = "Examples:
  ctd sparsify dense.csv --epsilon 0.5 -o sparse.csv")]
pub struct Sparsify {
    #[command(flatten)]
    pub common: Common,
}

/// Write the graph in another format, or one of its matrices
///
/// Besides the formats of tables, -o takes .mtx, .npz, .graph (METIS) and .gr (DIMACS).
#[derive(Args)]
#[command(after_help = "Examples:
  ctd convert edges.csv -o edges.parquet
  ctd convert points.csv --knn 10 -o neighbours.mtx
  ctd convert edges.csv --matrix normalized -o laplacian.npz")]
pub struct Convert {
    /// Write this matrix; the last three are Laplacians
    #[arg(long, value_parser = one_of!(Matrix))]
    pub matrix: Option<Matrix>,
    #[command(flatten)]
    pub common: Common,
}

/// Solve once and save; NAME.ctd then stands for GRAPH in any command
#[derive(Args)]
#[command(mut_arg("output", |output| {
    output.required(true).value_name("NAME.ctd").help("Where to save the index")
}))]
#[command(after_help = "Examples:
  ctd index roads.gr -o roads.ctd
  ctd index follows.csv --error 0.05 -o follows.ctd
  ctd distance follows.ctd alice bob")]
pub struct Index {
    #[command(flatten)]
    pub common: Common,
}
