//! A graph, or one of its matrices, in another format.

use std::borrow::Cow;
use std::path::Path;

use ctd_core::{Graph, Laplacian, Node, Pair};
use ctd_directed::{AnyGraph, Digraph};
use sprs::CsMat;

use super::npy::{header, id_lines, ids_path};
use super::output::Output;
use super::text::end_line;
use super::{Column, Kind, OutputFormat, OutputRows, Sink, TableWriter, blame, file_or_stdout};
use crate::counted;
use crate::feature::with_formats;
use crate::text::DIRECTED_MARK;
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
    /// This matrix of `graph`, by compressed rows. An arc leads from its row to its column.
    pub fn of(self, graph: &AnyGraph) -> ctd_core::Result<CsMat<f64>> {
        match graph {
            AnyGraph::Undirected(graph) => Ok(self.of_edges(graph)),
            AnyGraph::Directed(graph) => self.of_arcs(graph),
        }
    }

    fn of_arcs(self, graph: &Digraph) -> ctd_core::Result<CsMat<f64>> {
        match self {
            Self::Adjacency => Ok(graph.adjacency_matrix()),
            Self::Transition => Ok(graph.by_degree(graph.adjacency_matrix())),
            Self::Combinatorial => Ok(graph.laplacian_matrix()),
            Self::RandomWalk => Ok(graph.by_degree(graph.laplacian_matrix())),
            Self::Incidence | Self::Normalized => {
                Err(ctd_core::Error::Directed { what: format!("the {self} matrix") })
            }
        }
    }

    fn of_edges(self, graph: &Graph) -> CsMat<f64> {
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
pub fn write_graph(path: Option<&Path>, graph: &AnyGraph, ids: &Ids) -> Result<Vec<String>> {
    let path = file_or_stdout(path);
    let numbered = |path, write: fn(&Path, &AnyGraph) -> Result<Output>| {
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
fn lost_costs(graph: &AnyGraph) -> Vec<String> {
    let reason = match graph {
        AnyGraph::Undirected(graph) if graph.step_costs().is_none() => {
            "a saved index keeps only their sum at each node, so convert the graph's own file"
        }
        _ => "only an edge list holds them",
    };
    Vec::from_iter(graph.has_costs().then(|| format!("the costs are not written: {reason}")))
}

/// The note for a format that cannot say that it holds arcs.
fn unsaid_direction(graph: &AnyGraph) -> Option<String> {
    graph
        .is_directed()
        .then(|| "this format does not say that its entries are arcs; read it as directed".into())
}

/// The rows of an edge list with costs.
struct CostRows<'a> {
    ends: Cow<'a, [Pair]>,
    weights: Cow<'a, [f64]>,
    costs: Cow<'a, [f64]>,
}

impl<'a> CostRows<'a> {
    /// If some edge costs more one way, every edge has a row for each direction.
    fn of(graph: &'a AnyGraph) -> Option<Self> {
        let costs = match graph {
            AnyGraph::Undirected(graph) => graph.step_costs()?,
            AnyGraph::Directed(arcs) => {
                let costs = arcs.step_costs()?.into();
                return Some(Self { ends: graph.edges().into(), weights: graph.weights().into(), costs });
            }
        };
        let is_two_way = costs.iter().any(|[there, back]| there != back);
        let (mut ends, mut weights, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for ((&[u, v], &weight), costs) in graph.edges().iter().zip(graph.weights()).zip(costs) {
            for way in 0..1 + usize::from(is_two_way && u != v) {
                ends.push([[u, v], [v, u]][way]);
                weights.push(weight);
                steps.push(costs[way]);
            }
        }
        Some(Self { ends: ends.into(), weights: weights.into(), costs: steps.into() })
    }
}

/// An edge list, with any costs.
fn write_edges(path: Option<&Path>, graph: &AnyGraph, ids: &Ids) -> Result<Vec<String>> {
    let heads = [("source", Kind::Id), ("target", Kind::Id), ("weight", Kind::Float), ("cost", Kind::Float)];
    let with_costs = CostRows::of(graph);
    let mut table = TableWriter::start(path, ids, &heads[..3 + usize::from(with_costs.is_some())], true)?;
    let mut notes = Vec::new();
    if let Some(CostRows { ends, weights, costs }) = with_costs {
        table.write(&[Column::Pairs(&ends), Column::Floats(&weights), Column::Floats(&costs)])?;
    } else {
        table.write(&[Column::Pairs(graph.edges()), Column::Floats(graph.weights())])?;
        notes = lost_costs(graph);
    }
    if let isolated @ 1.. = graph.isolated_count() {
        notes.push(format!("an edge list leaves out {}", counted(isolated, "isolated node")));
    }
    notes.extend(unsaid_direction(graph).into_iter().chain(table.notes()));
    table.finish().map(|()| notes)
}

/// Writes a matrix as `.mtx`, `.npz`, a dense `.npy`, or a table of `row`, `column` and `value`.
///
/// Returns notes for the user.
pub fn write_matrix(path: Option<&Path>, graph: &AnyGraph, ids: &Ids, which: Matrix) -> Result<Vec<String>> {
    let path = file_or_stdout(path);
    let matrix = || which.of(graph);
    let symmetry = match which {
        _ if graph.is_directed() => Symmetry::Directed,
        Matrix::Adjacency | Matrix::Combinatorial | Matrix::Normalized => Symmetry::Symmetric,
        Matrix::Incidence | Matrix::Transition | Matrix::RandomWalk => Symmetry::General,
    };
    let format = blame(path, || OutputFormat::of(path))?;
    let mut notes = blame(path, || match (format, path) {
        (OutputFormat::MatrixMarket, Some(path)) if which == Matrix::Adjacency => {
            with_ids(path, ids, 1, || write_market_edges(path, graph, symmetry))
        }
        (OutputFormat::MatrixMarket, Some(path)) => {
            with_ids(path, ids, 1, || write_market(path, &matrix()?, symmetry))
        }
        (OutputFormat::Npz, Some(path)) => {
            with_formats!(".npz", with_ids(path, ids, 0, || super::npz::write(path, &matrix()?)))
        }
        (OutputFormat::Npy, Some(path)) => with_ids(path, ids, 0, || write_dense(path, &matrix()?)),
        (
            OutputFormat::Metis
            | OutputFormat::Dimacs
            | OutputFormat::Raster
            | OutputFormat::GeoTiff
            | OutputFormat::Png,
            _,
        ) => Err(Fault::Usage("a matrix is written as .mtx, .npz, .npy or a table".into()).into()),
        _ => write_entries(path, &matrix()?, ids, which == Matrix::Incidence),
    })?;
    notes.extend(unsaid_direction(graph).filter(|_| format != OutputFormat::MatrixMarket));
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

/// What a Matrix Market file says of its entries.
#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    Symmetric,
    General,
    /// General, with a comment, since one triangle alone would be read as undirected.
    Directed,
}

fn start_market(
    path: &Path,
    (rows, columns): (usize, usize),
    count: usize,
    symmetry: Symmetry,
) -> Result<Output> {
    let symmetry = match symmetry {
        Symmetry::Symmetric => "symmetric".into(),
        Symmetry::General => "general".into(),
        Symmetry::Directed => format!("general\n% {DIRECTED_MARK}"),
    };
    let header = format!("%%MatrixMarket matrix coordinate real {symmetry}\n{rows} {columns} {count}\n");
    let mut output = Output::create(Some(path))?;
    output.write(header.as_bytes())?;
    Ok(output)
}

/// The arcs are the adjacency matrix's entries already, and the edges its lower triangle.
fn write_market_edges(path: &Path, graph: &AnyGraph, symmetry: Symmetry) -> Result<Output> {
    let (nodes, edges, weights) = (graph.node_count(), graph.edges(), graph.weights());
    let mut output = start_market(path, (nodes, nodes), edges.len(), symmetry)?;
    output.write_rows(edges.len(), 3, |edge, out| {
        let [u, v] = edges[edge].map(|node| node as usize);
        push_entry(
            out,
            if symmetry == Symmetry::Symmetric { [u.max(v), u.min(v)] } else { [u, v] },
            weights[edge],
        );
    })?;
    Ok(output)
}

fn write_market(path: &Path, matrix: &CsMat<f64>, symmetry: Symmetry) -> Result<Output> {
    let (rows, is_whole) = (matrix.rows(), symmetry != Symmetry::Symmetric);
    let listed = |row| row_of(matrix, row).filter(move |&(column, _)| is_whole || column <= row);
    let count = (0..rows).flat_map(listed).count();
    let mut output = start_market(path, matrix.shape(), count, symmetry)?;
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

fn write_metis(path: &Path, graph: &AnyGraph) -> Result<Output> {
    let refuse = |what| Err(Fault::Unwritable { format: "METIS", what }.into());
    let AnyGraph::Undirected(graph) = graph else { return refuse("arcs") };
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

/// Each edge is an arc in both directions. An arc's length is its resistance.
fn write_dimacs(path: &Path, graph: &AnyGraph) -> Result<Output> {
    if graph.weights().iter().any(|weight| weight.recip().is_infinite()) {
        return Err(Fault::Unwritable { format: "DIMACS", what: "weights too small to invert" }.into());
    }
    let ways = |[u, v]: Pair| 1 + usize::from(u != v && !graph.is_directed());
    let arcs: usize = graph.edges().iter().copied().map(ways).sum();
    let mut output = Output::create(Some(path))?;
    if graph.is_directed() {
        output.write(format!("c {DIRECTED_MARK}\n").as_bytes())?;
    }
    output.write(format!("p sp {} {arcs}\n", graph.node_count()).as_bytes())?;
    output.write_rows(graph.edge_count(), 6, |edge, out| {
        let ([u, v], weight) = (graph.edges()[edge].map(|node| node as usize), graph.weights()[edge]);
        // A whole length stays whole: 1/(1/49) is not 49.
        let length =
            Some(weight.recip().round()).filter(|length| length.recip() == weight).unwrap_or(weight.recip());
        for ends in [[u, v], [v, u]].into_iter().take(ways(graph.edges()[edge])) {
            out.extend_from_slice(b"a ");
            push_entry(out, ends, length);
        }
    })?;
    Ok(output)
}
