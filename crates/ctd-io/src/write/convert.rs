//! A graph, or one of its matrices, in another format.

use std::path::Path;

use ctd_core::{Graph, Laplacian, Node};
use sprs::CsMat;

use super::npy::{header, id_lines, ids_path};
use super::output::Output;
use super::text::end_line;
use super::{Column, Kind, OutputFormat, OutputRows, Sink, TableWriter, blame, file_or_stdout};
use crate::counted;
use crate::feature::with_formats;
use crate::text::numbers::{push_integer, push_number};
use crate::{Fault, Ids, Result};

/// A dense `.npy` matrix may take 8 GB.
const MAX_DENSE_ENTRIES: usize = 1_000_000_000;
/// Entries of a matrix in one batch of a table.
const BATCH_ENTRIES: usize = 1 << 20;

ctd_core::words! {
    /// The matrices of a graph.
    pub enum Matrix {
        /// W.
        Adjacency = "adjacency",
        /// ∇, with ±√w in each edge's row.
        Incidence = "incidence",
        /// P = D⁻¹W.
        Transition = "transition",
        /// L = D − W.
        Combinatorial = "combinatorial",
        /// D^-½ L D^-½.
        Normalized = "normalized",
        /// D⁻¹L.
        RandomWalk = "random-walk",
    }
}

impl Matrix {
    /// This matrix of `graph`, by compressed rows.
    pub fn of(self, graph: &Graph) -> CsMat<f64> {
        match self {
            Self::Adjacency => graph.adjacency_matrix(),
            Self::Incidence => graph.incidence_matrix(),
            Self::Transition => graph.transition_matrix(),
            Self::Combinatorial => graph.laplacian_matrix(Laplacian::Combinatorial),
            Self::Normalized => graph.laplacian_matrix(Laplacian::Normalized),
            Self::RandomWalk => graph.laplacian_matrix(Laplacian::RandomWalk),
        }
    }
}

/// Writes a graph as an edge list in any table format, or as `.mtx`, `.npz`, `.npy`, `.graph` or `.gr`.
///
/// Returns notes for the user: what the format could not keep, and where the ids went.
pub fn write_graph(path: Option<&Path>, graph: &Graph, ids: &Ids) -> Result<Vec<String>> {
    let path = file_or_stdout(path);
    let numbered = |path, write: fn(&Path, &Graph) -> Result<Output>| {
        Ok([with_ids(path, ids, 1, || write(path, graph))?, lost_costs(graph)].concat())
    };
    blame(path, || match (OutputFormat::of(path)?, path) {
        (OutputFormat::MatrixMarket | OutputFormat::Npz | OutputFormat::Npy, _) => {
            write_matrix(path, graph, ids, Matrix::Adjacency)
        }
        (OutputFormat::Metis, Some(path)) => numbered(path, write_metis),
        (OutputFormat::Dimacs, Some(path)) => numbered(path, write_dimacs),
        (OutputFormat::Raster | OutputFormat::GeoTiff | OutputFormat::Png, _) => {
            Err(Fault::Usage("a graph cannot be written as a map".into()).into())
        }
        _ => write_edges(path, graph, ids),
    })
}

/// The note for a format that has no place for costs.
fn lost_costs(graph: &Graph) -> Vec<String> {
    let reason = match graph.step_costs() {
        Some(_) => "only an edge list holds them",
        None => "a saved index keeps only their sum at each node, so convert the graph's own file",
    };
    Vec::from_iter(graph.weighted_costs().map(|_| format!("the costs are not written: {reason}")))
}

/// An edge list, with any costs. If some edge costs more one way, every edge has a row for each direction.
fn write_edges(path: Option<&Path>, graph: &Graph, ids: &Ids) -> Result<Vec<String>> {
    let heads = [("source", Kind::Id), ("target", Kind::Id), ("weight", Kind::Float), ("cost", Kind::Float)];
    let mut table =
        TableWriter::start(path, ids, &heads[..3 + usize::from(graph.step_costs().is_some())], true)?;
    let mut notes = Vec::new();
    if let Some(costs) = graph.step_costs() {
        let is_two_way = costs.iter().any(|[there, back]| there != back);
        let (mut ends, mut weights, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for ((&[u, v], &weight), costs) in graph.edges().iter().zip(graph.weights()).zip(costs) {
            for way in 0..1 + usize::from(is_two_way && u != v) {
                ends.push([[u, v], [v, u]][way]);
                weights.push(weight);
                steps.push(costs[way]);
            }
        }
        table.write(&[Column::Pairs(&ends), Column::Floats(&weights), Column::Floats(&steps)])?;
    } else {
        table.write(&[Column::Pairs(graph.edges()), Column::Floats(graph.weights())])?;
        notes = lost_costs(graph);
    }
    if let isolated @ 1.. = graph.degrees().iter().filter(|&&degree| degree == 0.0).count() {
        notes.push(format!("an edge list leaves out {}", counted(isolated, "isolated node")));
    }
    notes.extend(table.notes());
    table.finish().map(|()| notes)
}

/// Writes a matrix as `.mtx`, `.npz`, a dense `.npy`, or a table of `row`, `column` and `value`.
///
/// Returns notes for the user.
pub fn write_matrix(path: Option<&Path>, graph: &Graph, ids: &Ids, which: Matrix) -> Result<Vec<String>> {
    let path = file_or_stdout(path);
    let matrix = || which.of(graph);
    let symmetric = matches!(which, Matrix::Adjacency | Matrix::Combinatorial | Matrix::Normalized);
    let notes = blame(path, || match (OutputFormat::of(path)?, path) {
        (OutputFormat::MatrixMarket, Some(path)) if which == Matrix::Adjacency => {
            with_ids(path, ids, 1, || write_market_edges(path, graph))
        }
        (OutputFormat::MatrixMarket, Some(path)) => {
            with_ids(path, ids, 1, || write_market(path, &matrix(), symmetric))
        }
        (OutputFormat::Npz, Some(path)) => {
            with_formats!(".npz", with_ids(path, ids, 0, || super::npz::write(path, &matrix())))
        }
        (OutputFormat::Npy, Some(path)) => with_ids(path, ids, 0, || write_dense(path, &matrix())),
        (
            OutputFormat::Metis
            | OutputFormat::Dimacs
            | OutputFormat::Raster
            | OutputFormat::GeoTiff
            | OutputFormat::Png,
            _,
        ) => Err(Fault::Usage("a matrix is written as .mtx, .npz, .npy or a table".into()).into()),
        _ => write_entries(path, &matrix(), ids, which == Matrix::Incidence),
    })?;
    Ok([notes, lost_costs(graph)].concat())
}

/// Puts what `write` makes in place, with the ids in `FILE.ids` unless they are the format's own numbers from `first`.
fn with_ids(
    path: &Path,
    ids: &Ids,
    first: i64,
    write: impl FnOnce() -> Result<Output>,
) -> Result<Vec<String>> {
    let (nodes, beside): (Vec<Node>, _) = ((0..ids.len() as Node).collect(), ids_path(path));
    let (mut list, mut notes) = (None, Vec::new());
    if !nodes.iter().zip(first..).all(|(&node, number)| ids.integer(node) == Some(number)) {
        let mut lines = id_lines(&beside)?;
        lines.write(&OutputRows::new(&[Column::Nodes(&nodes)], &[Kind::Id], ids)?)?;
        list = lines.into_file()?;
        notes.push(format!("the nodes' ids are in {}", beside.display()));
    }
    write()?.into_file()?.map_or(Ok(()), |file| file.commit_with(&beside, list))?;
    Ok(notes)
}

/// Appends two nodes, counted from 1, and a value.
fn push_entry(out: &mut Vec<u8>, ends: [usize; 2], value: f64) {
    for end in ends {
        push_integer(out, end + 1);
        out.push(b' ');
    }
    push_number(out, value);
    out.push(b'\n');
}

fn row_of(matrix: &CsMat<f64>, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let range = matrix.indptr().outer_inds_sz(row);
    matrix.indices()[range.clone()].iter().copied().zip(matrix.data()[range].iter().copied())
}

fn start_market(
    path: &Path,
    (rows, columns): (usize, usize),
    count: usize,
    symmetric: bool,
) -> Result<Output> {
    let symmetry = if symmetric { "symmetric" } else { "general" };
    let header = format!("%%MatrixMarket matrix coordinate real {symmetry}\n{rows} {columns} {count}\n");
    let mut output = Output::create(Some(path))?;
    output.write(header.as_bytes())?;
    Ok(output)
}

/// The edges are the adjacency matrix's lower triangle already.
fn write_market_edges(path: &Path, graph: &Graph) -> Result<Output> {
    let mut output = start_market(path, (graph.node_count(), graph.node_count()), graph.edge_count(), true)?;
    output.write_rows(graph.edge_count(), 3, |edge, out| {
        let [u, v] = graph.edges()[edge].map(|node| node as usize);
        push_entry(out, [u.max(v), u.min(v)], graph.weights()[edge]);
    })?;
    Ok(output)
}

fn write_market(path: &Path, matrix: &CsMat<f64>, symmetric: bool) -> Result<Output> {
    let rows = matrix.rows();
    let listed = |row| row_of(matrix, row).filter(move |&(column, _)| !symmetric || column <= row);
    let count = (0..rows).flat_map(listed).count();
    let mut output = start_market(path, matrix.shape(), count, symmetric)?;
    output.write_rows(rows, 3 * count / rows.max(1), |row, out| {
        listed(row).for_each(|(column, value)| push_entry(out, [row, column], value))
    })?;
    Ok(output)
}

fn write_dense(path: &Path, matrix: &CsMat<f64>) -> Result<Output> {
    let (rows, columns) = matrix.shape();
    if rows.saturating_mul(columns) > MAX_DENSE_ENTRIES {
        return Err(
            Fault::Unwritable { format: "a dense .npy", what: "so large a matrix, but .npz can" }.into()
        );
    }
    let mut output = Output::create(Some(path))?;
    output.write(&header("<f8", &[rows, columns]))?;
    output.write_rows(rows, columns, |row, out| {
        let start = out.len();
        out.resize(start + 8 * columns, 0);
        row_of(matrix, row)
            .for_each(|(column, value)| out[start + 8 * column..][..8].copy_from_slice(&value.to_le_bytes()));
    })?;
    Ok(output)
}

/// The rows of an incidence matrix are edges, counted from 0.
fn write_entries(path: Option<&Path>, matrix: &CsMat<f64>, ids: &Ids, by_edge: bool) -> Result<Vec<String>> {
    let names = [
        ("row", if by_edge { Kind::Integer } else { Kind::Id }),
        ("column", Kind::Id),
        ("value", Kind::Float),
    ];
    let mut table = TableWriter::start(path, ids, &names, true)?;
    let mut places = matrix.iter().map(|(_, (row, column))| (row as u32, column as Node));
    for values in matrix.data().chunks(BATCH_ENTRIES) {
        let (rows, columns): (Vec<_>, Vec<_>) = places.by_ref().take(values.len()).unzip();
        let rows = if by_edge { Column::Unsigned(&rows) } else { Column::Nodes(&rows) };
        table.write(&[rows, Column::Nodes(&columns), Column::Floats(values)])?;
    }
    let notes = table.notes();
    table.finish().map(|()| notes)
}

fn write_metis(path: &Path, graph: &Graph) -> Result<Output> {
    let refuse = |what| Err(Fault::Unwritable { format: "METIS", what }.into());
    if graph.edges().iter().any(|[u, v]| u == v) {
        return refuse("loops");
    }
    if graph.weights().iter().any(|&weight| weight.fract() != 0.0 || weight > i32::MAX.into()) {
        return refuse("weights other than whole numbers of 32 bits");
    }
    let weighted = graph.weights().iter().any(|&weight| weight != 1.0);
    let (nodes, edges, adjacency) = (graph.node_count(), graph.edge_count(), graph.adjacency());
    let mut output = Output::create(Some(path))?;
    output.write(format!("{nodes} {edges}{}\n", if weighted { " 1" } else { "" }).as_bytes())?;
    output.write_rows(nodes, 4 * edges / nodes.max(1), |node, out| {
        for (neighbour, weight) in adjacency.row(node as Node) {
            for number in [neighbour + 1, weight as u32].into_iter().take(1 + usize::from(weighted)) {
                push_integer(out, number);
                out.push(b' ');
            }
        }
        if adjacency.range(node as Node).is_empty() { out.push(b'\n') } else { end_line(out) }
    })?;
    Ok(output)
}

/// Each edge is an arc in both directions, whose length is its resistance.
fn write_dimacs(path: &Path, graph: &Graph) -> Result<Output> {
    if graph.weights().iter().any(|weight| weight.recip().is_infinite()) {
        return Err(Fault::Unwritable { format: "DIMACS", what: "weights too small to invert" }.into());
    }
    let arcs = graph.edge_count() + graph.edges().iter().filter(|[u, v]| u != v).count();
    let mut output = Output::create(Some(path))?;
    output.write(format!("p sp {} {arcs}\n", graph.node_count()).as_bytes())?;
    output.write_rows(graph.edge_count(), 6, |edge, out| {
        let ([u, v], weight) = (graph.edges()[edge].map(|node| node as usize), graph.weights()[edge]);
        // A whole length stays whole: 1/(1/49) is not 49.
        let length =
            Some(weight.recip().round()).filter(|length| length.recip() == weight).unwrap_or(weight.recip());
        for ends in [[u, v], [v, u]].into_iter().take(1 + usize::from(u != v)) {
            out.extend_from_slice(b"a ");
            push_entry(out, ends, length);
        }
    })?;
    Ok(output)
}
