//! k-means on the lowest eigenvectors (Shi and Malik; Ng, Jordan and Weiss), or on regularised ones (Qin and Rohe).
//!
//! Each component that is not a stray is at least one cluster. The clusters left over go to the
//! components with the lowest eigenvalues, and each of those is divided by itself.

use ctd_core::spectrum::{Matrix, Spectra};
use ctd_points::kmeans::KMeans;

use super::clusters::{Clusters, describe};
use super::moves;
use crate::points::Points;
use crate::{EdgeRows, Error, Graph, Index, Laplacian, Node, Result};

/// A component is a stray if it is this many times smaller than a usual cluster, or under its square root.
const STRAY_RATIO: usize = 20;

/// Where eigenvalues span too much to be found, edges under this share of a degree are left out.
const FAINT: f64 = 1e-9;

impl Index {
    /// `k` clusters from the eigenvectors of `matrix`; `k` is at most the number of nodes.
    pub(super) fn spectral_clusters(&self, k: usize, matrix: Matrix) -> Result<Clusters> {
        let mut labels = match self.label(k, matrix) {
            Err(Error::Inaccurate { .. }) => {
                self.job
                    .monitor
                    .note("some edges are too faint to tell from none, so the clusters ignore them")?;
                self.of_another(without_faint_edges(self.undirected(), matrix.laplacian())?)
                    .label(k, matrix)?
            }
            labels => labels?,
        };
        if matrix.is_regularized() {
            moves::improve(self.undirected(), &mut labels, k, &self.job.monitor)?;
        }
        Ok(describe(self.undirected(), &labels, k, matrix.regularization()))
    }

    /// Each node's cluster, in no particular order; none for a stray.
    fn label(&self, k: usize, matrix: Matrix) -> Result<Vec<Option<u32>>> {
        let (graph, sizes) = (self.undirected(), self.undirected().components().sizes());
        let kept = proper_components(sizes, k);
        // A regularised matrix's lowest vector is not known beforehand, and divides nothing.
        let lowest = usize::from(matrix.is_regularized() && k > kept);
        let spectra = self.spectrally(|solver| solver.rough_eigenpairs(kept, lowest + k - kept, matrix))?;

        let (members, mut labels) = (graph.components().members(), vec![None; graph.node_count()]);
        let (mut rest, mut first) = (members.as_slice(), 0);
        for (&size, splits) in sizes.iter().zip(share_out(&spectra, kept, lowest, k - kept)) {
            let nodes;
            (nodes, rest) = rest.split_at(size as usize);
            let own = self.divide(nodes, &spectra, splits, matrix)?;
            nodes.iter().zip(own).for_each(|(&node, label)| labels[node as usize] = Some(first + label));
            first += splits as u32 + 1;
        }
        Ok(labels)
    }

    /// Labels for the `nodes` of one component, in `splits` + 1 clusters.
    fn divide(&self, nodes: &[Node], spectra: &Spectra, splits: usize, matrix: Matrix) -> Result<Vec<u32>> {
        if splits == 0 {
            return Ok(vec![0; nodes.len()]);
        }
        let graph = self.undirected();
        let volume = graph.components().volumes()[graph.components().of(nodes[0])];
        let mut coordinates = Vec::with_capacity(nodes.len() * (splits + 1));
        for &node in nodes {
            let row = spectra.vectors.row(node)[..splits].iter().copied();
            match matrix.laplacian() {
                _ if matrix.is_regularized() => {
                    coordinates.extend(of_unit_length(spectra.vectors.row(node)[..=splits].iter().copied()));
                }
                Laplacian::RandomWalk => coordinates.extend(row.map(|entry| entry * volume.sqrt())),
                // With the eigenvector of zero put back, rows are scaled to unit length.
                Laplacian::Normalized => {
                    let row = row.chain([graph.degrees()[node as usize].sqrt() / volume.sqrt()]);
                    coordinates.extend(of_unit_length(row));
                }
                _ => coordinates.extend(row),
            }
        }
        let points = Points::new(&coordinates, coordinates.len() / nodes.len())?;
        let means = KMeans { seed: self.settings.seed, ..KMeans::new(splits + 1) };
        Ok(means.run(points, &self.job.monitor)?.labels)
    }
}

fn of_unit_length(row: impl Iterator<Item = f64> + Clone) -> impl Iterator<Item = f64> {
    let length = row.clone().fold(f64::MIN_POSITIVE, f64::hypot);
    row.map(move |entry| entry / length)
}

/// The graph without the edges that are nothing beside the mean degree of their component, which cuts
/// outliers off as strays. The random walk also keeps an edge that matters to both its ends.
fn without_faint_edges(graph: &Graph, laplacian: Laplacian) -> Result<Graph> {
    let (components, degree) = (graph.components(), |node: Node| graph.degrees()[node as usize]);
    let matters = |&(&[u, v], &weight): &(&[Node; 2], &f64)| {
        let mean = components.mean_degree(components.of(u));
        let scale =
            if laplacian == Laplacian::Combinatorial { mean } else { mean.min(degree(u).max(degree(v))) };
        weight >= FAINT * scale
    };
    let (ends, weights) = graph
        .edges()
        .iter()
        .zip(graph.weights())
        .filter(matters)
        .map(|(&ends, &weight)| (ends, weight))
        .unzip();
    Graph::from_rows(EdgeRows {
        ends,
        weights: Some(weights),
        nodes: Some(graph.node_count()),
        ..EdgeRows::default()
    })
}

/// How many components, from the largest down, get clusters of their own.
fn proper_components(sizes: &[u32], k: usize) -> usize {
    let Some(&largest) = sizes.first() else { return 0 };
    let nodes: usize = sizes.iter().map(|&size| size as usize).sum();
    let usual = (nodes / k).min(largest as usize);
    let least = (usual / STRAY_RATIO).max(usual.isqrt());
    let mut covered = 0;
    let is_needed = |&&size: &&u32| {
        covered += size as usize;
        size as usize >= least || covered - (size as usize) < k
    };
    sizes.iter().take(k).take_while(is_needed).count()
}

/// How many of the `splits` lowest eigenvalues each of the first `components` has, past its first `skipped`.
fn share_out(spectra: &Spectra, components: usize, skipped: usize, splits: usize) -> Vec<usize> {
    let own = |component| {
        spectra.values(component).iter().skip(skipped).map(move |estimate| (estimate.value, component))
    };
    let mut values: Vec<(f64, usize)> = (0..components).flat_map(own).collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut shares = vec![0; components];
    values.iter().take(splits).for_each(|&(_, component)| shares[component] += 1);
    shares
}
