//! An index's measures of pairs, of nodes and of the whole graph.

use ctd_core::{Mass, measures};

use crate::{Estimate, Graph, Index, Laplacian, Measure, NodeMeasure, Pair, Pairs, Result, Workload};

ctd_core::words! {
    /// A measure of the whole graph.
    pub enum GraphMeasure {
        /// The sum of R over all pairs.
        Kirchhoff = "kirchhoff",
        /// Mean steps to a node drawn from the stationary distribution.
        Kemeny = "kemeny",
        /// The second smallest eigenvalue of L.
        Connectivity = "connectivity",
        /// The second smallest eigenvalue of the normalized Laplacian.
        SpectralGap = "spectral_gap",
        /// The second largest modulus among the walk's eigenvalues; 1 on a bipartite or disconnected graph.
        MixingRate = "mixing_rate",
    }
}

impl GraphMeasure {
    /// The work that it takes on `graph`.
    pub fn workload(self, graph: &Graph) -> Workload {
        match self {
            _ if graph.components().count() > 1 => Workload::default(),
            Self::Kirchhoff | Self::Kemeny => Workload::diagonal(graph.node_count()),
            Self::Connectivity | Self::SpectralGap => Workload::eigenpairs(1),
            // It is found on another graph, with a solver of its own.
            Self::MixingRate => Workload::default(),
        }
    }
}

fn values(estimates: Vec<Estimate>) -> Vec<f64> {
    estimates.iter().map(|estimate| estimate.value).collect()
}

impl Index {
    /// The `measure` of each pair. Pairs that share nodes share work, so ask for many at once.
    pub fn distances(&self, pairs: &[Pair], measure: Measure) -> Result<Vec<f64>> {
        let mut found = Vec::with_capacity(pairs.len());
        for batch in Pairs::List(pairs).batches(self.graph()) {
            found.extend(self.estimates(&batch, &[measure])?[0].iter().map(|estimate| estimate.value));
        }
        Ok(found)
    }

    /// A column for each of `measures`, with each pair's value and error.
    ///
    /// Its memory grows with `pairs`; [`Pairs::batches`] cuts any selection into suitable batches.
    pub fn estimates(&self, pairs: &[Pair], measures: &[Measure]) -> Result<Vec<Vec<Estimate>>> {
        self.graph().check_nodes(pairs.as_flattened())?;
        measures::of_pairs(&*self.inverse(Workload::pairs(pairs.len()), pairs)?, pairs, measures, &self.job)
    }

    /// The `measure` of every node.
    pub fn nodes(&self, measure: NodeMeasure) -> Result<Vec<f64>> {
        self.node_estimates(measure).map(values)
    }

    /// The `measure` of every node, with its error.
    pub fn node_estimates(&self, measure: NodeMeasure) -> Result<Vec<Estimate>> {
        let (graph, work) = (self.graph(), Workload::diagonal(self.graph().node_count()));
        if measure == NodeMeasure::Closeness
            && let Some(sketcher) = self.sketcher(work, &[])?
        {
            return sketcher.closeness(&self.job);
        }
        measures::of_nodes(graph, measure, || {
            let inverse = self.inverse(work, &[])?;
            inverse.diagonal(&graph.nodes().collect::<Vec<_>>(), Mass::Uniform, &self.job)
        })
    }

    /// A measure of the whole graph, with its error.
    pub fn info(&self, measure: GraphMeasure) -> Result<Estimate> {
        let inverse = || self.inverse(measure.workload(self.graph()), &[]);
        match measure {
            GraphMeasure::Kirchhoff => {
                measures::kirchhoff(self.graph(), || inverse()?.trace(Mass::Uniform, &self.job))
            }
            GraphMeasure::Kemeny => {
                measures::kemeny(self.graph(), || inverse()?.trace(Mass::Degree, &self.job))
            }
            GraphMeasure::Connectivity => self.spectrally(|solver| solver.gap(Laplacian::Combinatorial)),
            GraphMeasure::SpectralGap => self.spectrally(|solver| solver.gap(Laplacian::Normalized)),
            GraphMeasure::MixingRate => self.spectrally(|solver| solver.mixing_rate()),
        }
    }

    /// The potentials L⁺b for each column b of `currents`, which has a row of `width` values for each node.
    ///
    /// Currents must sum to zero in every component. Errors count relative to a column's largest potential.
    pub fn solve(&self, currents: &[f64], width: usize) -> Result<Vec<f64>> {
        self.exact(Workload::solves(width))?.solve(currents, width, &self.job)
    }
}
