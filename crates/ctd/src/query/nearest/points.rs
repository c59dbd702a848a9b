//! A sketch or the low-rank form, as points whose distances rank nodes as a measure does.

use std::borrow::Cow;

use ctd_approx::Sketch;
use ctd_core::measures::{Form, local_entry};
use ctd_core::spectrum::LowRank;

use crate::{Graph, Node, Pair};

/// A point is too coarse if its near distances are under this share of its length: a few hundred roundings.
const COARSEST: f64 = 256.0 * f32::EPSILON as f64;

/// The key of a pair is `offsets[u] + offsets[v] + weight · ‖c_u − c_v‖²`, plus a term if it is an edge.
pub(super) struct NodePoints<'a> {
    graph: &'a Graph,
    pub coordinates: Cow<'a, [f32]>,
    pub dim: usize,
    pub weight: f64,
    /// Empty if all are zero.
    offsets: Cow<'a, [f64]>,
    /// How often the local resistance is in the key: 1, 0 or −1.
    local: f64,
    is_length: bool,
}

impl<'a> NodePoints<'a> {
    /// For a `form` that is a length.
    pub fn of_sketch(graph: &'a Graph, sketch: &'a Sketch, form: Form) -> Self {
        let (offsets, local) = if form == Form::Amplified { (&[][..], 0.0) } else { (&*sketch.own, 1.0) };
        let (coordinates, dim) = (Cow::from(&*sketch.coordinates), sketch.dim());
        let weight = sketch.summary.unit / dim as f64;
        Self { graph, coordinates, dim, weight, offsets: offsets.into(), local, is_length: true }
    }

    /// For a `form` that is a length or a similarity.
    pub fn of_low_rank(graph: &'a Graph, low_rank: &LowRank, form: Form) -> Self {
        let (rows, dim) = (low_rank.rows(), low_rank.rank());
        let largest = |values: &[f64]| values.iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
        let unit = if form == Form::Cosine { 1.0 } else { largest(rows) };
        let mut coordinates = Vec::with_capacity(rows.len());
        for row in rows.chunks_exact(dim) {
            let length = || row.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
            let divisor = if form == Form::Cosine { length() } else { unit };
            coordinates.extend(row.iter().map(|x| (x / divisor) as f32));
        }
        let (weight, origin) = (unit * unit, vec![0.0; dim]);
        let offsets: Vec<f64> = match form {
            Form::Amplified => graph.nodes().map(|u| -local_entry(graph, [u, u])).collect(),
            // −2 c_uᵀc_v = ‖c_u − c_v‖² − ‖c_u‖² − ‖c_v‖²
            Form::Entry | Form::Cosine => (coordinates.chunks_exact(dim))
                .map(|row| -weight * f64::from(squared_distance(row, &origin)))
                .collect(),
            Form::Resistance { .. } | Form::Passage { .. } | Form::Biharmonic => Vec::new(),
        };
        let (coordinates, offsets) = (coordinates.into(), offsets.into());
        let local = -f64::from(form == Form::Amplified);
        Self { graph, coordinates, dim, weight, offsets, local, is_length: form.is_length() }
    }

    #[inline(always)]
    pub fn row(&self, node: Node) -> &[f32] {
        &self.coordinates[node as usize * self.dim..][..self.dim]
    }

    #[inline(always)]
    pub fn offset(&self, node: Node) -> f64 {
        self.offsets.get(node as usize).copied().unwrap_or(0.0)
    }

    /// The key of a pair, which is an edge only if it `may_link`. It is infinite if it is not a number.
    #[inline(always)]
    pub fn key(&self, [u, v]: Pair, may_link: bool) -> f64 {
        let link = if may_link { 2.0 * self.local * local_entry(self.graph, [u, v]) } else { 0.0 };
        let square = f64::from(squared_distance(self.row(u), self.row(v)));
        match self.offset(u) + self.offset(v) - link + self.weight * square {
            key if key.is_nan() => f64::INFINITY,
            key if self.is_length => key.max(0.0),
            key => key,
        }
    }

    /// Whether f32 can tell apart the nodes within the key `reach` of `source`. It cannot in a tight
    /// cluster that a very weak edge puts far from the origin.
    pub fn resolves(&self, source: Node, reach: f64) -> bool {
        let square: f64 = self.row(source).iter().map(|&x| f64::from(x).powi(2)).sum();
        let size = reach.max(self.graph.degrees()[source as usize].recip());
        reach.is_finite() && (!self.is_length || self.weight * square * COARSEST.powi(2) <= size)
    }
}

#[inline(always)]
pub(super) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    ctd_core::squared_distance::<_, 16>(a, b)
}
