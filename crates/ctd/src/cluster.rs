//! Spectral clustering: k-means on the lowest eigenvectors (Shi and Malik; Ng, Jordan and Weiss).
//!
//! Each component that is not a stray is at least one cluster. The clusters left over go to the
//! components with the lowest eigenvalues, and each of those is divided by itself.

use std::cmp::Reverse;

use ctd_core::kmeans::KMeans;
use ctd_core::spectrum::Spectra;

use crate::points::Points;
use crate::{EdgeRows, Error, Graph, Index, Laplacian, Node, Options, Result, Workload};

/// A component is a stray if it is this many times smaller than a usual cluster, or under its square root.
const STRAY_RATIO: usize = 20;

/// Where eigenvalues span too much to be found, edges under this share of a degree are left out.
const FAINT: f64 = 1e-9;

/// A division of the nodes. Clusters are numbered from 0, largest first; equal sizes go by their first node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// Each node's cluster.
    pub labels: Vec<u32>,
    /// Each cluster's number of nodes.
    pub sizes: Vec<usize>,
    /// The weight of the edges that leave each cluster, over the smaller of its volume and the rest's.
    pub conductances: Vec<f64>,
    /// The nodes of components too small for a cluster of their own. They are in cluster 0.
    pub strays: usize,
}

impl Index {
    /// Divides the nodes into `k` clusters, or into single nodes if they are fewer.
    ///
    /// [`Laplacian::RandomWalk`] is the usual choice. Build the index as for [`spectrum`](Self::spectrum).
    pub fn cluster(&self, k: usize, laplacian: Laplacian) -> Result<Clusters> {
        if k == 0 {
            return Err(Error::Invalid("k must be at least 1".into()));
        }
        let k = k.min(self.graph().node_count());
        let labels = match self.label(k, laplacian) {
            Err(Error::Inaccurate { .. }) => {
                self.job
                    .monitor
                    .note("some edges are too faint to tell from none, so the clusters ignore them")?;
                let settings = self.shared.settings;
                let options = Options::default().seed(settings.seed).max_memory(settings.memory);
                let options = options.workload(Workload::default()).monitor(self.job.monitor.clone());
                Self::build(without_faint_edges(self.graph(), laplacian)?, &options)?.label(k, laplacian)?
            }
            labels => labels?,
        };
        Ok(describe(self.graph(), &labels, k))
    }

    /// Each node's cluster, in no particular order; none for a stray.
    fn label(&self, k: usize, laplacian: Laplacian) -> Result<Vec<Option<u32>>> {
        let (graph, sizes) = (self.graph(), self.graph().components().sizes());
        let kept = proper_components(sizes, k);
        let spectra = self.spectrally(|solver| solver.rough_eigenpairs(kept, k - kept, laplacian))?;

        let (members, mut labels) = (graph.components().members(), vec![None; graph.node_count()]);
        let (mut rest, mut first) = (members.as_slice(), 0);
        for (&size, splits) in sizes.iter().zip(share_out(&spectra, kept, k - kept)) {
            let nodes;
            (nodes, rest) = rest.split_at(size as usize);
            let own = self.divide(nodes, &spectra, splits, laplacian)?;
            nodes.iter().zip(own).for_each(|(&node, label)| labels[node as usize] = Some(first + label));
            first += splits as u32 + 1;
        }
        Ok(labels)
    }

    /// Labels for the `nodes` of one component, in `splits` + 1 clusters.
    fn divide(
        &self,
        nodes: &[Node],
        spectra: &Spectra,
        splits: usize,
        laplacian: Laplacian,
    ) -> Result<Vec<u32>> {
        if splits == 0 {
            return Ok(vec![0; nodes.len()]);
        }
        let graph = self.graph();
        let volume = graph.components().volumes()[graph.components().of(nodes[0])];
        let mut coordinates = Vec::with_capacity(nodes.len() * (splits + 1));
        for &node in nodes {
            let row = spectra.vectors.row(node)[..splits].iter().copied();
            match laplacian {
                Laplacian::Combinatorial => coordinates.extend(row),
                Laplacian::RandomWalk => coordinates.extend(row.map(|entry| entry * volume.sqrt())),
                // With the eigenvector of zero put back, rows are scaled to unit length.
                Laplacian::Normalized => {
                    let row = row.chain([graph.degrees()[node as usize].sqrt() / volume.sqrt()]);
                    let length = row.clone().fold(0.0, f64::hypot);
                    coordinates.extend(row.map(|entry| entry / length));
                }
            }
        }
        let points = Points::new(&coordinates, coordinates.len() / nodes.len())?;
        let means = KMeans { seed: self.shared.settings.seed, ..KMeans::new(splits + 1) };
        Ok(means.run(points, &self.job.monitor)?.labels)
    }
}

/// The graph without the edges that are nothing beside the mean degree of their component, which cuts
/// outliers off as strays. The random walk also keeps an edge that matters to both its ends.
fn without_faint_edges(graph: &Graph, laplacian: Laplacian) -> Result<Graph> {
    let (components, degree) = (graph.components(), |node: Node| graph.degrees()[node as usize]);
    let matters = |&(&[u, v], &weight): &(&[Node; 2], &f64)| {
        let mean = components.volumes()[components.of(u)] / f64::from(components.sizes()[components.of(u)]);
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

/// How many of the `splits` lowest eigenvalues each of the first `components` has.
fn share_out(spectra: &Spectra, components: usize, splits: usize) -> Vec<usize> {
    let own = |component| spectra.values(component).iter().map(move |estimate| (estimate.value, component));
    let mut values: Vec<(f64, usize)> = (0..components).flat_map(own).collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut shares = vec![0; components];
    values.iter().take(splits).for_each(|&(_, component)| shares[component] += 1);
    shares
}

/// Numbers the clusters by size, puts the nodes without a label into the largest, and measures each.
fn describe(graph: &Graph, found: &[Option<u32>], k: usize) -> Clusters {
    let mut tallies: Vec<_> = (0..k).map(|label| (Reverse(0), usize::MAX, label)).collect();
    for (node, label) in found.iter().enumerate().filter_map(|(node, &label)| Some((node, label?))) {
        let (Reverse(size), first, _) = &mut tallies[label as usize];
        (*size, *first) = (*size + 1, node.min(*first));
    }
    tallies.retain(|tally| tally.0.0 > 0);
    tallies.sort_unstable();
    let mut numbers = vec![0; k];
    tallies.iter().zip(0..).for_each(|(tally, number)| numbers[tally.2] = number);
    let labels: Vec<u32> =
        found.iter().map(|label| label.map_or(0, |label| numbers[label as usize])).collect();

    let count = tallies.len();
    let (mut sizes, mut volumes, mut cuts) = (vec![0; count], vec![0.0; count], vec![0.0; count]);
    for (&label, degree) in labels.iter().zip(graph.degrees()) {
        sizes[label as usize] += 1;
        volumes[label as usize] += degree;
    }
    for (ends, weight) in graph.edges().iter().zip(graph.weights()) {
        let sides = ends.map(|end| labels[end as usize] as usize);
        if sides[0] != sides[1] {
            sides.into_iter().for_each(|side| cuts[side] += weight);
        }
    }
    // Only the heaviest cluster can outweigh the rest, whose volume is summed so that nothing cancels.
    if let Some(heaviest) = (0..count).max_by(|&a, &b| volumes[a].total_cmp(&volumes[b])) {
        let rest: f64 = (0..count).filter(|&other| other != heaviest).map(|other| volumes[other]).sum();
        volumes[heaviest] = rest.min(volumes[heaviest]);
    }
    let conductances =
        cuts.iter().zip(volumes).map(|(&cut, volume)| if cut > 0.0 { cut / volume } else { 0.0 });
    let strays = found.iter().filter(|label| label.is_none()).count();
    Clusters { labels, sizes, conductances: conductances.collect(), strays }
}
