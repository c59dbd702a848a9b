//! The queries that need a solver.

use std::path::PathBuf;
use std::sync::Arc;

use ctd::io::plot;
use ctd::{
    Batch, Cluster, Embed, Estimate, Graph, GraphMeasure, Measure, Nearest, Node, NodeMeasure, Pair, Pairs,
    Workload,
};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::Call;
use crate::failure::Outcome;
use crate::options::{self, word};
use crate::preparation::Preparation;
use crate::source::{Array, Source};
use crate::{copied, paired};

type Nodes<'py> = PyReadonlyArray1<'py, Node>;

/// Each row's source, rank, target and value.
type Ranking<'py> = (Array<'py, Node>, Array<'py, u32>, Array<'py, Node>, Array<'py, f64>);

/// Each node's cluster, each cluster's size and conductance, the modularity and the regularization.
type Clusters<'py> = (Array<'py, u32>, Vec<usize>, Vec<f64>, f64, f64);

fn words<T: std::str::FromStr<Err = ctd::Error>>(words: &[String]) -> PyResult<Vec<T>> {
    words.iter().map(|text| word(text)).collect()
}

/// A row of values for each measure, each followed by a row of errors if those are wanted.
struct Answers {
    numbers: Vec<f64>,
    length: usize,
    with_error: bool,
}

impl Answers {
    fn new(measures: usize, length: u64, with_error: bool, options: &ctd::Options) -> Outcome<Self> {
        let count = length.saturating_mul(measures as u64 * (1 + u64::from(with_error)));
        options.check_answer(count)?;
        Ok(Self { numbers: vec![0.0; count as usize], length: length as usize, with_error })
    }

    /// Writes the `estimates` of one measure, from the place `first` on.
    fn put(&mut self, measure: usize, first: usize, estimates: &[Estimate]) {
        let rows = &mut self.numbers[(measure << usize::from(self.with_error)) * self.length..];
        let (values, errors) = rows.split_at_mut(self.length);
        values[first..].iter_mut().zip(estimates).for_each(|(value, found)| *value = found.value);
        if self.with_error {
            errors[first..].iter_mut().zip(estimates).for_each(|(error, found)| *error = found.error);
        }
    }
}

/// Pairs as Python names them: listed, from each of one list to each of another, or (with neither) the edges.
enum Selection {
    Listed(Vec<Pair>),
    Between(Vec<Node>, Vec<Node>),
    Edges,
}

impl Selection {
    fn new(first: Option<Nodes<'_>>, second: Option<Nodes<'_>>) -> PyResult<Self> {
        Ok(match (first, second) {
            (Some(sources), Some(targets)) => Self::Between(copied(sources)?, copied(targets)?),
            (Some(ends), None) => Self::Listed(paired(ends)?),
            (None, _) => Self::Edges,
        })
    }

    fn pairs(&self) -> Pairs<'_> {
        match self {
            Self::Listed(pairs) => Pairs::List(pairs),
            Self::Between(sources, targets) => Pairs::Between(sources, targets),
            Self::Edges => Pairs::Edges,
        }
    }
}

/// A graph whose solver is prepared when a query needs it.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Index(Arc<Preparation>);

impl Index {
    fn graph(&self) -> Graph {
        self.0.source.graph.clone()
    }

    fn run<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: impl FnOnce(&Preparation, ctd::Monitor) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let preparation = self.0.clone();
        call.run(Some(&self.0.source.ids), move |monitor| work(&preparation, monitor))
    }

    /// Runs `query` on an index that is prepared for `work`.
    fn ask<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: Workload,
        query: impl FnOnce(ctd::Index) -> ctd::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run(call, move |preparation, monitor| Ok(query(preparation.ready_for(work, monitor)?)?))
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(source: &Source, accuracy: &Bound<'_, PyDict>) -> PyResult<Self> {
        Ok(Self(Arc::new(Preparation::new(source.0.clone(), options::accuracy(accuracy)?))))
    }

    fn prepare(&self, call: Call<'_>, pairs: Option<usize>) -> PyResult<()> {
        self.run(&call, move |preparation, monitor| {
            Ok(preparation.settle(pairs.map(Workload::pairs), monitor)?)
        })
    }

    /// Prepares once and for all, just as `distance` would for these pairs as its first query.
    fn prepare_for(&self, call: Call<'_>, ends: Nodes<'_>, measures: Vec<String>) -> PyResult<()> {
        let (pairs, measures) = (paired(ends)?, words(&measures)?);
        self.run(&call, move |preparation, monitor| {
            let work = Pairs::List(&pairs).workload(&preparation.source.graph, &measures);
            Ok(preparation.settle(Some(work), monitor)?)
        })
    }

    fn save(&self, call: Call<'_>, path: PathBuf) -> PyResult<()> {
        self.run(&call, move |preparation, monitor| {
            Ok(preparation.kept(monitor)?.save(path, &preparation.source.ids)?)
        })
    }

    /// The methods, any sketch's columns, and the error, once something is prepared.
    fn report(&self) -> Option<(Vec<&'static str>, Option<usize>, f64)> {
        let report = self.0.current()?.report();
        let methods = report.methods.iter().map(|method| method.word()).collect();
        Some((methods, report.dim, report.error))
    }

    fn distance<'py>(
        &self,
        call: Call<'py>,
        first: Option<Nodes<'_>>,
        second: Option<Nodes<'_>>,
        measures: Vec<String>,
        with_error: bool,
    ) -> PyResult<Array<'py, f64>> {
        let (selection, measures, graph) = (Selection::new(first, second)?, words(&measures)?, self.graph());
        let numbers = self.run(&call, move |preparation, monitor| {
            let (pairs, mut done) = (selection.pairs(), 0);
            let mut answers =
                Answers::new(measures.len(), pairs.count(&graph), with_error, &preparation.options)?;
            let index = preparation.ready_for(pairs.workload(&graph, &measures), monitor)?;
            for batch in pairs.batches(&graph) {
                let columns = index.estimates(&batch, &measures)?;
                columns.iter().enumerate().for_each(|(measure, column)| answers.put(measure, done, column));
                done += batch.len();
            }
            Ok(answers.numbers)
        })?;
        Ok(numbers.into_pyarray(call.0.py()))
    }

    fn among<'py>(
        &self,
        call: Call<'py>,
        nodes: Nodes<'_>,
        measures: Vec<String>,
    ) -> PyResult<Array<'py, f64>> {
        let (nodes, measures) = (copied(nodes)?, words(&measures)?);
        let work = Pairs::Among(&nodes).workload(&self.graph(), &measures);
        let numbers = self.run(&call, move |preparation, monitor| {
            preparation
                .options
                .check_answer((nodes.len() as u64).saturating_pow(2).saturating_mul(measures.len() as u64))?;
            let index = preparation.ready_for(work, monitor)?;
            let mut matrices = measures.iter().map(|&measure| index.matrix(&nodes, measure));
            let mut numbers = matrices.next().transpose()?.unwrap_or_default();
            matrices.try_for_each(|matrix| matrix.map(|matrix| numbers.extend(matrix)))?;
            Ok(numbers)
        })?;
        Ok(numbers.into_pyarray(call.0.py()))
    }

    fn nodes<'py>(
        &self,
        call: Call<'py>,
        measures: Vec<String>,
        with_error: bool,
    ) -> PyResult<Array<'py, f64>> {
        let (measures, count) = (words::<NodeMeasure>(&measures)?, self.graph().node_count());
        let work =
            Workload::diagonal(if measures.iter().any(|measure| measure.needs_solver()) { count } else { 0 });
        let numbers = self.run(&call, move |preparation, monitor| {
            let mut answers = Answers::new(measures.len(), count as u64, with_error, &preparation.options)?;
            let index = preparation.ready_for(work, monitor)?;
            for (number, &measure) in measures.iter().enumerate() {
                answers.put(number, 0, &index.node_estimates(measure)?);
            }
            Ok(answers.numbers)
        })?;
        Ok(numbers.into_pyarray(call.0.py()))
    }

    /// Each measure's value and error.
    fn info(&self, call: Call<'_>, measures: Vec<String>) -> PyResult<Vec<(f64, f64)>> {
        let (measures, graph) = (words::<GraphMeasure>(&measures)?, self.graph());
        self.ask(&call, measures.iter().map(|measure| measure.workload(&graph)).sum(), move |index| {
            measures
                .iter()
                .map(|&measure| index.info(measure).map(|found| (found.value, found.error)))
                .collect()
        })
    }

    fn nearest<'py>(
        &self,
        call: Call<'py>,
        sources: Nodes<'_>,
        targets: Option<Nodes<'_>>,
        query: (usize, Option<String>, bool, Option<bool>),
    ) -> PyResult<Ranking<'py>> {
        let (py, sources, graph) = (call.0.py(), copied(sources)?, self.graph());
        let (k, measure, exclude_linked, refine) = query;
        let mut query = Nearest::new(k).exclude_linked(exclude_linked);
        query.measure = measure.map_or(Ok(query.measure), |measure| word(&measure))?;
        (query.targets, query.refine) = (targets.map(copied).transpose()?, refine);
        let ctd::Ranking { sources, ranks, targets, values } =
            self.run(&call, move |preparation, monitor| {
                Ok(preparation
                    .ready_for(query.workload(&graph, &sources), monitor)?
                    .nearest(&sources, &query)?)
            })?;
        Ok((
            sources.into_pyarray(py),
            ranks.into_pyarray(py),
            targets.into_pyarray(py),
            values.into_pyarray(py),
        ))
    }

    fn spectrum<'py>(&self, call: Call<'py>, k: usize, laplacian: &str) -> PyResult<Array<'py, f64>> {
        let laplacian = word(laplacian)?;
        let values = self.ask(&call, Workload::eigenpairs(k), move |index| index.spectrum(k, laplacian))?;
        Ok(values.into_pyarray(call.0.py()))
    }

    fn embed<'py>(
        &self,
        call: Call<'py>,
        query: (usize, String, Option<String>, f64),
        plot: Option<PathBuf>,
    ) -> PyResult<Array<'py, f64>> {
        let (dim, kind, laplacian, regularize) = query;
        let mut query = Embed::new(dim).kind(word(&kind)?).regularize(regularize);
        query.laplacian = laplacian.as_deref().map(word).transpose()?;
        let embedding = self.run(&call, move |preparation, monitor| {
            plot.as_deref().map(plot::check_path).transpose()?;
            let embedding =
                preparation.ready_for(Workload::eigenpairs(dim), monitor.clone())?.embed_with(&query)?;
            if let Some(path) = plot {
                plot::embedding(
                    &path,
                    preparation.source.subject(),
                    query.kind.word(),
                    &embedding,
                    &monitor,
                )?;
            }
            Ok(embedding)
        })?;
        Ok(embedding.coordinates.into_pyarray(call.0.py()))
    }

    fn cluster<'py>(
        &self,
        call: Call<'py>,
        query: (usize, String, Option<f64>),
        plot: Option<PathBuf>,
    ) -> PyResult<Clusters<'py>> {
        let (k, laplacian, regularize) = query;
        let mut query = Cluster::new(k).laplacian(word(&laplacian)?);
        query.regularize = regularize;
        let found = self.run(&call, move |preparation, monitor| {
            plot.as_deref().map(plot::check_path).transpose()?;
            let found =
                preparation.ready_for(Workload::eigenpairs(k), monitor.clone())?.cluster_with(&query)?;
            if let Some(path) = plot {
                plot::clusters(&path, preparation.source.subject(), &found.labels, &monitor)?;
            }
            Ok(found)
        })?;
        let labels = found.labels.into_pyarray(call.0.py());
        Ok((labels, found.sizes, found.conductances, found.modularity, found.regularization))
    }

    fn solve<'py>(
        &self,
        call: Call<'py>,
        currents: PyReadonlyArray1<'_, f64>,
        width: usize,
    ) -> PyResult<Array<'py, f64>> {
        let currents = copied(currents)?;
        let potentials =
            self.ask(&call, Workload::columns(width), move |index| index.solve(&currents, width))?;
        Ok(potentials.into_pyarray(call.0.py()))
    }

    fn sparsify(&self, call: Call<'_>, epsilon: f64) -> PyResult<Source> {
        let sparse = self.ask(&call, Workload::default(), move |index| index.sparsify(epsilon))?;
        Ok(Source(self.0.source.with_graph(sparse)))
    }

    /// The size of each small graph that `labels` names, and their matrices of `measure` in a row.
    fn batch<'py>(
        &self,
        call: Call<'py>,
        labels: Nodes<'_>,
        measure: Option<&str>,
    ) -> PyResult<(Vec<usize>, Array<'py, f64>)> {
        let (labels, measure) = (copied(labels)?, measure.map(word::<Measure>).transpose()?);
        let (sizes, values) = self.run(&call, move |preparation, monitor| {
            let batch = Batch::new(&preparation.source.graph, &labels)?;
            let options = preparation.options.clone().monitor(monitor);
            let values = measure.map(|measure| batch.distances(measure, &options)).transpose()?;
            Ok((batch.sizes().collect(), values.unwrap_or_default()))
        })?;
        Ok((sizes, values.into_pyarray(call.0.py())))
    }

    /// The blocks of a sketch that the pairs need in all, given the `sums` so far; none if solves serve them.
    fn blocks_wanted(
        &self,
        call: Call<'_>,
        ends: Nodes<'_>,
        measure: &str,
        sums: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<usize> {
        let (pairs, measure, sums) =
            (paired(ends)?, word::<Measure>(measure)?, sums.map(copied).transpose()?);
        self.ask(&call, Workload::default(), move |index| {
            match sums.is_some() || index.would_stream(&pairs, measure)? {
                true => index.blocks_wanted(&pairs, measure, sums.as_deref()),
                false => Ok(0),
            }
        })
    }

    fn partial_sums<'py>(
        &self,
        call: Call<'py>,
        ends: Nodes<'_>,
        measure: &str,
        blocks: (usize, usize),
    ) -> PyResult<Array<'py, f64>> {
        let (pairs, measure) = (paired(ends)?, word::<Measure>(measure)?);
        let sums = self.ask(&call, Workload::default(), move |index| {
            index.partial_sums(&pairs, measure, blocks.0..blocks.1)
        })?;
        Ok(sums.into_pyarray(call.0.py()))
    }

    /// Each pair's value and error, alternating.
    fn estimates_from<'py>(
        &self,
        call: Call<'py>,
        ends: Nodes<'_>,
        measure: &str,
        sums: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Array<'py, f64>> {
        let (pairs, measure, sums) = (paired(ends)?, word(measure)?, copied(sums)?);
        let found =
            self.ask(&call, Workload::default(), move |index| index.estimates_from(&pairs, measure, &sums))?;
        Ok(bytemuck::cast_vec(found).into_pyarray(call.0.py()))
    }
}
