//! The options of a comparison.

/// What to compare, and on how much.
#[derive(Clone, Debug, clap::Args)]
pub struct Design {
    /// The columns of the sketches
    #[arg(long, value_name = "K,…", value_delimiter = ',', default_value = "16,64,256")]
    pub dims: Vec<usize>,
    /// The ranks of the low-rank L⁺
    #[arg(long, value_name = "K,…", value_delimiter = ',', default_value = "4,16,32")]
    pub ranks: Vec<usize>,
    /// How many random pairs, and how many edges, get exact answers
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub sample: u32,
    /// How many nodes have their ten nearest checked
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub sources: u32,
    /// The number of random pairs in the job that is timed
    #[arg(long, alias = "queries", value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    pub pairs: u64,
    /// Seeds the sample, the sketches and any generated graph
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
}
