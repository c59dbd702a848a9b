//! A sketch that keeps its coordinates, for queries that are not known in advance.

use ctd_core::{Array, Error, Estimate, Exact, Graph, Job, Node, Pair, Pseudoinverse, Result};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::blocks::{Blocks, Coordinates};
use crate::columns::Columns;
use crate::queries::{Kind, Queries};
use crate::tally::{Scale, Tally, root_mean_square};
use crate::{GRAIN, Size, local};

/// The error is measured on this many random pairs, and as many edges.
const SAMPLED: usize = 1 << 13;

/// The bytes of the local terms, for each node and each edge.
const LOCAL_BYTES: u64 = 12;

/// The numbers that describe a stored sketch.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Summary {
    /// The number of columns.
    pub dim: u64,
    /// The error that was asked for, or 0 if the columns were.
    pub error_wanted: f64,
    /// The root-mean-square relative error measured over random pairs.
    pub pair_error: f64,
    /// The same over edges.
    pub edge_error: f64,
    /// The resistance that a mean squared difference of 1 in the coordinates stands for.
    pub unit: f64,
    /// The relative bias that rough solves may have left in that difference.
    pub bias: f64,
}

/// Coordinates c for every node, and the local terms, as flat arrays that a file can hold.
///
/// For different nodes of one component,
///
/// ```text
/// R(u, v) ≈ own[u] + own[v] − 2 link(u, v) + unit · ‖c_u − c_v‖² / dim
/// ```
///
/// and the last term alone is `amplified`. Coordinates are not centred. Where weights span very many
/// decades they may be too coarse for a pair, or not finite; a [`Sketcher`](crate::Sketcher) notices
/// that and solves.
#[derive(Clone, Debug)]
pub struct Sketch {
    /// Its size, error and scale.
    pub summary: Summary,
    /// A row of `dim` for each node.
    pub coordinates: Array<f32>,
    /// (1 + w_uu/d_u)/d_u for each node.
    pub own: Array<f64>,
    /// Where each node's links start, and where the last one's end.
    pub link_starts: Array<u32>,
    /// Each node's neighbours of a higher number, ascending.
    pub link_nodes: Array<Node>,
    /// w_uv/(d_u d_v) for each of those.
    pub links: Array<f64>,
    /// Whether any rough solves that it came from were checked.
    pub is_audited: bool,
}

impl Summary {
    /// The size that was asked for.
    pub fn size(&self) -> Size {
        match self.error_wanted {
            0.0 => Size::Columns(self.dim as usize),
            error => Size::Error(error),
        }
    }

    /// The larger of the errors over random pairs and over edges.
    pub fn error(&self) -> f64 {
        self.pair_error.max(self.edge_error)
    }

    pub(crate) fn is_valid(&self) -> bool {
        (1..=Size::MAX_COLUMNS as u64).contains(&self.dim) && self.size().validate().is_ok()
    }
}

/// A sketch that is at hand, in memory or in a file.
pub trait Stored: Send + Sync {
    /// Its size, error and scale.
    fn summary(&self) -> Summary;

    /// All of it, in memory.
    fn whole(&self) -> Result<&Sketch>;

    /// Whether all of it has been read from a file, into memory that no budget counts.
    fn is_read(&self) -> bool {
        false
    }

    /// The resistances of `pairs`; unknown where the coordinates are too coarse.
    fn resistances(&self, graph: &Graph, pairs: &[Pair]) -> Result<Vec<Estimate>>;
}

impl Stored for Sketch {
    fn summary(&self) -> Summary {
        self.summary
    }

    fn whole(&self) -> Result<&Sketch> {
        Ok(self)
    }

    fn resistances(&self, graph: &Graph, pairs: &[Pair]) -> Result<Vec<Estimate>> {
        Ok(self.tally(graph, Kind::Resistances(pairs))?.estimates())
    }
}

impl Sketch {
    /// Makes a sketch whose error meets `size` over random pairs, over edges and over `typical`, a
    /// list of pairs that may be empty. Its bytes stay reserved in the solvers' budget while it lives.
    #[doc(hidden)]
    pub fn new(exact: &Exact, size: Size, typical: &[Pair], job: &Job) -> Result<Self> {
        size.validate()?;
        let graph = exact.graph();
        let scale = Scale { size, unit: exact.unit() };
        let samples = samples(graph, typical);
        let locals = |pairs: &[Pair]| Ok(local::of_pairs(graph, pairs));
        let tally = |pairs| Ok(Tally::new(Queries::new(graph, Kind::Resistances(pairs), locals)?, scale));
        let mut tallies: Vec<Tally<'_>> = samples.iter().map(|pairs| tally(pairs)).collect::<Result<_>>()?;

        let audited: Vec<_> = tallies.iter().map(|tally| &tally.queries).collect();
        let mut blocks = Blocks::new(exact, None, Coordinates::Smoothed, &audited, job)?;
        let bytes = |dim: usize| Self::bytes(graph, dim);
        let (mut coordinates, mut dim) = (Vec::new(), 0);
        while let Some(wider) = tallies.iter().map(Tally::columns_wanted).max().filter(|&wider| wider > dim) {
            drop(blocks.reserve(bytes(wider))?);
            widen(&mut coordinates, graph.node_count(), dim, wider)?;
            blocks.make(dim..wider, bytes(wider), |block| {
                tallies.iter_mut().for_each(|tally| tally.add(block));
                coordinates.par_chunks_exact_mut(wider).enumerate().with_min_len(GRAIN).for_each(
                    |(u, row)| {
                        row[block.first..][..block.width].copy_from_slice(block.row(u as Node));
                    },
                );
            })?;
            dim = wider;
        }
        let mut reserved = blocks.reserve(bytes(dim))?;
        drop(blocks);
        reserved.shrink_to(bytes(dim));

        let [pair_error, edge_error] = [0, 1].map(|kind| root_mean_square(&tallies[kind].estimates()));
        let error_wanted = if let Size::Error(error) = size { error } else { 0.0 };
        let (unit, bias) = (scale.unit, tallies[0].bias());
        let (link_starts, link_nodes, links) = links(graph);
        Ok(Self {
            summary: Summary { dim: dim as u64, error_wanted, pair_error, edge_error, unit, bias },
            coordinates: reserved.holding(coordinates),
            own: local::diagonal(graph).into(),
            link_starts: link_starts.into(),
            link_nodes: link_nodes.into(),
            links: links.into(),
            is_audited: true,
        })
    }

    /// The bytes of a sketch of `graph` with `dim` columns.
    pub fn bytes(graph: &Graph, dim: usize) -> u64 {
        let (nodes, edges) = (graph.node_count() as u64, graph.edge_count() as u64);
        (size_of::<f32>() * dim) as u64 * nodes + LOCAL_BYTES * (nodes + edges)
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.summary.dim as usize
    }

    /// The larger of its errors over random pairs and over edges.
    pub fn error(&self) -> f64 {
        self.summary.error()
    }

    /// The coordinates of `node`.
    pub fn row(&self, node: Node) -> &[f32] {
        self.columns().row(node)
    }

    /// The exact part of the resistance between two different nodes.
    #[inline]
    pub fn local(&self, [u, v]: Pair) -> f64 {
        let (low, high) = (u.min(v) as usize, u.max(v));
        let range = self.link_starts[low] as usize..self.link_starts[low + 1] as usize;
        let found = self.link_nodes.get(range.clone()).and_then(|nodes| nodes.binary_search(&high).ok());
        let link = found.map_or(0.0, |entry| self.links[range.start + entry]);
        self.own[u as usize] + self.own[v as usize] - 2.0 * link
    }

    /// The sums of all its columns for queries of one `kind`.
    pub(crate) fn tally<'a>(&self, graph: &'a Graph, kind: Kind<'a>) -> Result<Tally<'a>> {
        let locals =
            |pairs: &[Pair]| Ok(pairs.par_iter().with_min_len(GRAIN).map(|&pair| self.local(pair)).collect());
        let scale = Scale { size: self.summary.size(), unit: self.summary.unit };
        let mut tally = Tally::new(Queries::new(graph, kind, locals)?, scale);
        tally.add(self.columns());
        Ok(tally)
    }

    #[inline]
    pub(crate) fn columns(&self) -> Columns<'_> {
        let (dim, bias) = (self.dim(), self.summary.bias);
        Columns { values: &self.coordinates, stride: dim, width: dim, slots: None, first: 0, bias }
    }
}

/// Random pairs within components, random edges, and a random few of `typical`.
pub(crate) fn samples(graph: &Graph, typical: &[Pair]) -> [Vec<Pair>; 3] {
    let (components, random) = (graph.components(), &mut Xoshiro256PlusPlus::seed_from_u64(0));
    let pairs = components.random_pairs(SAMPLED, 1, random.random());
    [pairs.as_slice(), graph.edges(), typical].map(|pairs| {
        let mut few: Vec<Pair> = match pairs.len() {
            ..=SAMPLED => pairs.to_vec(),
            count => (0..SAMPLED).map(|_| pairs[random.random_range(0..count)]).collect(),
        };
        few.retain(|&[u, v]| u != v && components.connect([u, v]));
        few
    })
}

/// Spreads `rows` rows of `width` values out to `wider`, in place.
fn widen(values: &mut Vec<f32>, rows: usize, width: usize, wider: usize) -> Result<()> {
    let refused = Error::OutOfMemory { bytes: 4 * (rows * wider) as u64 };
    values.try_reserve_exact(rows * (wider - width)).map_err(|_| refused)?;
    values.resize(rows * wider, 0.0);
    (0..rows).rev().for_each(|row| values.copy_within(row * width..(row + 1) * width, row * wider));
    Ok(())
}

fn links(graph: &Graph) -> (Vec<u32>, Vec<Node>, Vec<f64>) {
    let (mut starts, mut nodes, mut links) = (vec![0], Vec::new(), Vec::new());
    for u in graph.nodes() {
        for (v, weight) in graph.adjacency().row(u).filter(|&(v, _)| v > u) {
            nodes.push(v);
            links.push(local::link(graph, [u, v], weight));
        }
        starts.push(nodes.len() as u32);
    }
    (starts, nodes, links)
}
