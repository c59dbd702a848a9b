//! From a file to a graph. Every format gives a [`Draft`], which is finished in one place.

mod attributes;
mod cells;
mod counted;
mod dimacs;
mod draft;
mod edge_list;
mod image;
mod market;
mod matrix;
pub mod memory;
mod metis;
mod npy;
mod npz;
#[cfg(feature = "parquet")]
mod parquet;
mod plan;
mod points;
mod raster;

use std::path::Path;

use ctd_core::Graph;
use draft::Draft;
use points::Cloud;

use crate::error::in_file;
use crate::source::{self, Stream};
use crate::{Account, Fault, Format, Ids, ReadOptions, Result, Weights};

/// A graph, the ids of its nodes, and how they were read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// Its nodes' ids, and its [grid](Ids::grid) if it has one.
    pub ids: Ids,
    /// What was read, and how.
    pub account: Account,
}

/// Reads a graph from a file, from standard input if `path` is `-`, or from a folder of Parquet parts.
pub fn read_graph(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    in_file(path, || {
        let (head, stream) = source::open_with_head(path)?;
        let format = options.format.unwrap_or_else(|| guess_format(path, &head));
        check_options(format, options)?;
        let mut draft = read_draft(path, stream, format, options)?;
        (draft.account.file, draft.account.format) = (path.display().to_string(), format.word());
        draft.finish(options)
    })
}

#[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
fn read_draft(path: &Path, stream: Stream, format: Format, options: &ReadOptions) -> Result<Draft> {
    match (format, options.knn) {
        #[cfg(feature = "parquet")]
        (Format::Parquet, _) => {
            parquet::read(&crate::table::parquet::ParquetTable::open(path, stream)?, options)
        }
        #[cfg(not(feature = "parquet"))]
        (Format::Parquet, _) => Err(Fault::NoParquet.into()),
        (Format::EdgeList, None) => edge_list::read(stream, options),
        (Format::EdgeList, Some(k)) => Cloud::from_text(stream, options)?.into_draft(k, options),
        (Format::Npy, Some(k)) => Cloud::from_npy(stream)?.into_draft(k, options),
        (Format::Npy, None) => Err(Fault::Usage("an array is read as points; pass --knn".into()).into()),
        (Format::MatrixMarket, _) => market::read(stream, options),
        (Format::Npz, _) => npz::read(stream, options),
        (Format::Metis, _) => metis::read(stream, options),
        (Format::Dimacs, _) => dimacs::read(stream, options),
        (Format::Raster, _) => raster::read(stream, options),
        (Format::Image, _) => image::read(stream, options),
    }
}

/// By the first bytes where they leave no doubt, and else by the extension.
pub(crate) fn guess_format(path: &Path, head: &[u8]) -> Format {
    const SIGNATURES: [(&str, Format); 9] = [
        ("par1\x15", Format::Parquet),
        ("pk\x03\x04", Format::Npz),
        ("\u{fffd}numpy", Format::Npy),
        ("\u{fffd}png", Format::Image),
        ("%%matrixmarket", Format::MatrixMarket),
        ("%matrixmarket", Format::MatrixMarket),
        ("ncols ", Format::Raster),
        ("p sp ", Format::Dimacs),
        ("p tw ", Format::Dimacs),
    ];
    let head = String::from_utf8_lossy(head).to_lowercase();
    let signed =
        SIGNATURES.iter().find(|(signature, _)| head.trim_start_matches('\u{feff}').starts_with(signature));
    match (signed, source::extensions(path).0.as_str()) {
        _ if path.is_dir() => Format::Parquet,
        (Some(&(_, format)), _) => format,
        (_, "graph" | "metis") => Format::Metis,
        (_, "gr") => Format::Dimacs,
        (_, "pq") => Format::Parquet,
        (_, extension) => extension.parse().unwrap_or(Format::EdgeList),
    }
}

/// Refuses options that would have no effect.
fn check_options(format: Format, options: &ReadOptions) -> Result<(), Fault> {
    const ALWAYS: &[&str] = &["--format", "--weights", "--largest-component"];
    let (what, allowed): (_, &[&str]) = match format {
        Format::EdgeList | Format::Parquet if options.knn.is_some() => {
            ("points", &["--knn", "--sigma", "--header", "--no-header", "--columns"])
        }
        Format::EdgeList | Format::Parquet => (
            "an edge list",
            &[
                "--header",
                "--no-header",
                "--columns",
                "--weight-column",
                "--cost-column",
                "--duplicates",
                "--nodes",
                "--bipartite",
            ],
        ),
        Format::MatrixMarket | Format::Npz => ("a matrix", &["--duplicates", "--nodes", "--bipartite"]),
        Format::Metis | Format::Dimacs => ("a METIS or DIMACS file", &["--duplicates", "--nodes"]),
        Format::Npy => ("an array of points", &["--knn", "--sigma"]),
        Format::Raster => ("a raster", &["--sites", "--neighbours", "--average"]),
        Format::Image => ("an image", &["--sites", "--neighbours", "--sigma"]),
    };
    let gaussian = allowed.contains(&"--sigma");
    let refusal =
        match options.flags().into_iter().find(|flag| !ALWAYS.contains(flag) && !allowed.contains(flag)) {
            Some(flag) => format!("{flag} does not apply to {what}"),
            None if options.ratings && !allowed.contains(&"--bipartite") => {
                format!("ratings cannot be read from {what}")
            }
            None if gaussian && options.weights == Some(Weights::Resistance) => {
                format!("--weights resistance does not apply to {what}")
            }
            None if options.weight_column.is_some() && options.ignores_weights() => {
                "--weight-column does not go with --weights none".into()
            }
            None => return Ok(()),
        };
    Err(Fault::Usage(refusal))
}
