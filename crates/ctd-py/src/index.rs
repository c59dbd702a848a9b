//! The queries: each method turns arrays and words into one of the library's, and its answer into arrays.

use std::path::PathBuf;

use ctd::io::plot;
use ctd::{
    Absorb, Batch, Cluster, Currents, DistanceMatrix, Distances, Embed, Flows, Info, Measure, Monitor,
    Nearest, Node, Options, Pair, Pairs, Spectrum, Walk,
};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{copied, paired};
use crate::call::Call;
use crate::failure::Outcome;
use crate::flows::{Given, GivenArrays, Packed};
use crate::options::{self, word};
use crate::source::{Array, Source};

type Nodes<'py> = PyReadonlyArray1<'py, Node>;

/// Each row's source, rank, target and value.
type Ranking<'py> = (Array<'py, Node>, Array<'py, u32>, Array<'py, Node>, Array<'py, f64>);

/// Each node's cluster, each cluster's size and conductance, the modularity and the regularization.
type Clusters<'py> = (Array<'py, u32>, Vec<usize>, Vec<f64>, f64, f64);

/// Each visit's walk, step and node.
type Visits<'py> = (Array<'py, i64>, Array<'py, i64>, Array<'py, Node>);

fn words<T: std::str::FromStr<Err = ctd::Error>>(words: &[String]) -> PyResult<Vec<T>> {
    words.iter().map(|text| word(text)).collect()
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

/// Flows as Python names them: given, for pairs of sets, or among sets with the switches `one_to_all` and `all_to_one`.
#[derive(FromPyObject)]
enum Scheme<'py> {
    Given(GivenArrays<'py>),
    Pairs(Packed<'py>, Nodes<'py>),
    Among(Packed<'py>, bool, bool),
}

/// The options of a ranking, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct RankingOptions {
    k: usize,
    measure: Option<String>,
    /// None for recommendations.
    exclude_linked: Option<bool>,
    refine: Option<bool>,
}

/// A graph with its index.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Index {
    source: ctd::Source,
    options: Options,
    index: ctd::Index,
}

impl Index {
    /// Runs `work` on the index, which reports to `call`.
    fn run<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: impl FnOnce(ctd::Index) -> ctd::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.with_files(call, None, |index, _, _| Ok(work(index)?))
    }

    /// The same for work that needs the graph's ids, and may draw a `plot`.
    fn with_files<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        plot: Option<PathBuf>,
        work: impl FnOnce(ctd::Index, &ctd::Source, &Monitor) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let (index, source) = (self.index.clone(), self.source.clone());
        call.run(Some(&self.source.ids), move |monitor| {
            plot.as_deref().map(plot::check_path).transpose()?;
            work(index.with_monitor(monitor.clone()), &source, &monitor)
        })
    }

    /// The same for work whose answer is an array.
    fn numbers<'py>(
        &self,
        call: Call<'py>,
        work: impl FnOnce(ctd::Index) -> ctd::Result<Vec<f64>> + Send + 'static,
    ) -> PyResult<Array<'py, f64>> {
        Ok(self.run(&call, work)?.into_pyarray(call.0.py()))
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(call: Call<'_>, source: &Source, accuracy: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (source, options) = (source.0.clone(), options::accuracy(accuracy)?);
        call.run(None, |monitor| {
            Ok(Self { index: source.index(&options.clone().monitor(monitor))?, source, options })
        })
    }

    /// Prepares once and for all: for `count` pairs, or else for queries at length.
    fn prepare(&self, call: Call<'_>, count: Option<u64>) -> PyResult<()> {
        self.run(&call, move |index| match count {
            Some(count) => index.prepare_for(&Distances::new(Pairs::List(&[])).out_of(count)).map(drop),
            None => index.prepare(),
        })
    }

    fn save(&self, call: Call<'_>, path: PathBuf) -> PyResult<()> {
        self.with_files(&call, None, |index, source, _| Ok(index.save(path, &source.ids)?))
    }

    /// The methods, any sketch's columns, and the error.
    fn report(&self) -> (Vec<&'static str>, Option<usize>, f64) {
        let report = self.index.report();
        (report.methods.iter().map(|method| method.word()).collect(), report.dim, report.error)
    }

    /// With `sets`, the pairs name those.
    #[pyo3(signature = (call, first, second, measures, with_error, sets=None))]
    fn distance<'py>(
        &self,
        call: Call<'py>,
        first: Option<Nodes<'_>>,
        second: Option<Nodes<'_>>,
        measures: Vec<String>,
        with_error: bool,
        sets: Option<Packed<'_>>,
    ) -> PyResult<Array<'py, f64>> {
        let (selection, measures) = (Selection::new(first, second)?, words(&measures)?);
        let sets = sets.as_ref().map(Packed::sets).transpose()?;
        self.numbers(call, move |index| {
            let mut query = Distances::new(selection.pairs()).measures(measures).with_error(with_error);
            query.sets = sets.as_ref();
            Ok(index.ask(&query)?.into_vec())
        })
    }

    fn among<'py>(
        &self,
        call: Call<'py>,
        nodes: Nodes<'_>,
        measures: Vec<String>,
    ) -> PyResult<Array<'py, f64>> {
        let (nodes, measures) = (copied(nodes)?, words(&measures)?);
        self.numbers(call, move |index| index.ask(&DistanceMatrix::new(&nodes, measures)))
    }

    fn nodes<'py>(
        &self,
        call: Call<'py>,
        measures: Vec<String>,
        with_error: bool,
    ) -> PyResult<Array<'py, f64>> {
        let query = ctd::Nodes::new(words(&measures)?).with_error(with_error);
        self.numbers(call, move |index| Ok(index.ask(&query)?.into_vec()))
    }

    fn edges<'py>(
        &self,
        call: Call<'py>,
        measures: Vec<String>,
        with_error: bool,
    ) -> PyResult<Array<'py, f64>> {
        let query = ctd::Edges::new(words(&measures)?).with_error(with_error);
        self.numbers(call, move |index| Ok(index.ask(&query)?.into_vec()))
    }

    /// The new edges' ends in a row, and the index after each.
    fn augment<'py>(
        &self,
        call: Call<'py>,
        k: usize,
        weight: f64,
    ) -> PyResult<(Array<'py, Node>, Array<'py, f64>)> {
        let (py, found) =
            (call.0.py(), self.run(&call, move |index| index.ask(&ctd::Augment::new(k).weight(weight)))?);
        Ok((found.edges.into_flattened().into_pyarray(py), found.kirchhoff.into_pyarray(py)))
    }

    /// Each measure's value and error.
    fn info(&self, call: Call<'_>, measures: Vec<String>) -> PyResult<Vec<(f64, f64)>> {
        let query = Info::new(words(&measures)?);
        self.run(&call, move |index| {
            Ok(index.ask(&query)?.iter().map(|found| (found.value, found.error)).collect())
        })
    }

    fn nearest<'py>(
        &self,
        call: Call<'py>,
        sources: Option<Nodes<'_>>,
        targets: Option<Nodes<'_>>,
        options: RankingOptions,
    ) -> PyResult<Ranking<'py>> {
        let mut query = match options.exclude_linked {
            Some(exclude_linked) => Nearest::new(options.k).exclude_linked(exclude_linked),
            None => Nearest::recommending([], options.k),
        };
        if let Some(measure) = options.measure {
            query = query.measure(word(&measure)?);
        }
        (query.sources, query.targets) = (sources.map(copied).transpose()?, targets.map(copied).transpose()?);
        query.refine = options.refine;
        let (py, found) = (call.0.py(), self.run(&call, move |index| index.ask(&query))?);
        let [sources, ranks, targets] =
            [found.sources, found.ranks, found.targets].map(|column| column.into_pyarray(py));
        Ok((sources, ranks, targets, found.values.into_pyarray(py)))
    }

    fn spectrum<'py>(
        &self,
        call: Call<'py>,
        k: usize,
        laplacian: &str,
        plot: Option<PathBuf>,
    ) -> PyResult<Array<'py, f64>> {
        let query = Spectrum::new(k).laplacian(word(laplacian)?);
        let values = self.with_files(&call, plot.clone(), move |index, _, _| {
            let values = index.ask(&query)?;
            plot.iter().try_for_each(|path| plot::eigenvalues(path, query.laplacian, &values))?;
            Ok(values)
        })?;
        Ok(values.into_pyarray(call.0.py()))
    }

    fn embed<'py>(
        &self,
        call: Call<'py>,
        dim: usize,
        kind: Option<&str>,
        laplacian: Option<&str>,
        regularize: f64,
        plot: Option<PathBuf>,
    ) -> PyResult<Array<'py, f64>> {
        let mut query = Embed::new(dim).regularize(regularize);
        (query.kind, query.laplacian) = (kind.map(word).transpose()?, laplacian.map(word).transpose()?);
        let embedding = self.with_files(&call, plot.clone(), move |index, source, monitor| {
            let (embedding, kind) = (index.ask(&query)?, query.kind_on(&index).word());
            plot.iter()
                .try_for_each(|path| plot::embedding(path, source.subject()?, kind, &embedding, monitor))?;
            Ok(embedding)
        })?;
        Ok(embedding.coordinates.into_pyarray(call.0.py()))
    }

    fn cluster<'py>(
        &self,
        call: Call<'py>,
        k: usize,
        laplacian: &str,
        regularize: Option<f64>,
        plot: Option<PathBuf>,
    ) -> PyResult<Clusters<'py>> {
        let mut query = Cluster::new(k).laplacian(word(laplacian)?);
        query.regularize = regularize;
        let found = self.with_files(&call, plot.clone(), move |index, source, monitor| {
            let found = index.ask(&query)?;
            plot.iter()
                .try_for_each(|path| plot::clusters(path, source.subject()?, &found.labels, monitor))?;
            Ok(found)
        })?;
        let labels = found.labels.into_pyarray(call.0.py());
        Ok((labels, found.sizes, found.conductances, found.modularity, found.regularization))
    }

    fn walk<'py>(
        &self,
        call: Call<'py>,
        start: Vec<Node>,
        until: Option<Vec<Node>>,
        steps: Option<u64>,
        walks: u64,
        seed: Option<u64>,
    ) -> PyResult<Visits<'py>> {
        let mut query = Walk::from_any(start).walks(walks);
        (query.until, query.steps, query.seed) = (until, steps, seed);
        let (py, found) = (call.0.py(), self.run(&call, move |index| index.ask(&query))?);
        Ok((found.walks.into_pyarray(py), found.steps.into_pyarray(py), found.nodes.into_pyarray(py)))
    }

    fn solve<'py>(&self, call: Call<'py>, given: GivenArrays<'_>) -> PyResult<Array<'py, f64>> {
        let given = Given::new(given)?;
        self.numbers(call, move |index| index.ask(&given.query()))
    }

    /// Each node's likeliest set, or −1, and its row of chances.
    fn absorb<'py>(&self, call: Call<'py>, sets: Packed<'_>) -> PyResult<(Array<'py, i64>, Array<'py, f64>)> {
        let sets = sets.sets()?;
        let (py, found) = (call.0.py(), self.run(&call, move |index| index.ask(&Absorb::new(&sets)))?);
        let likeliest: Vec<i64> = found.likeliest.iter().map(|set| set.map_or(-1, i64::from)).collect();
        Ok((likeliest.into_pyarray(py), found.chances.into_pyarray(py)))
    }

    fn current<'py>(
        &self,
        call: Call<'py>,
        scheme: Scheme<'_>,
        per: &str,
        measures: Vec<String>,
    ) -> PyResult<Array<'py, f64>> {
        let (per, measures) = (word(per)?, words(&measures)?);
        let ask = move |index: ctd::Index, flows: Flows<'_>| {
            Ok(index.ask(&Currents::new(flows).per(per).measures(measures))?.concat())
        };
        match scheme {
            Scheme::Given(given) => {
                let given = Given::new(given)?;
                self.numbers(call, move |index| ask(index, Flows::Given(given.query())))
            }
            Scheme::Pairs(sets, ends) => {
                let (sets, pairs) = (sets.sets()?, paired(ends)?);
                self.numbers(call, move |index| ask(index, Flows::Pairs(&sets, Pairs::List(&pairs))))
            }
            Scheme::Among(sets, one_to_all, all_to_one) => {
                let sets = sets.sets()?;
                self.numbers(call, move |index| match (one_to_all, all_to_one) {
                    (true, _) => ask(index, Flows::OneToAll(&sets)),
                    (_, true) => ask(index, Flows::AllToOne(&sets)),
                    _ => ask(index, Flows::Among(&sets)),
                })
            }
        }
    }

    fn sparsify(&self, call: Call<'_>, epsilon: f64) -> PyResult<Source> {
        Ok(Source(self.source.with_graph(self.run(&call, move |index| index.sparsify(epsilon))?)))
    }

    /// The size of each small graph that `labels` names, and their matrices of `measure` in a row.
    fn batch<'py>(
        &self,
        call: Call<'py>,
        labels: Nodes<'_>,
        measure: Option<&str>,
    ) -> PyResult<(Vec<usize>, Array<'py, f64>)> {
        let (labels, measure) = (copied(labels)?, measure.map(word::<Measure>).transpose()?);
        let options = self.options.clone();
        let (sizes, values) = self.with_files(&call, None, move |index, _, monitor| {
            let (batch, options) =
                (Batch::new(index.graph().undirected()?, &labels)?, options.monitor(monitor.clone()));
            let values = measure.map(|measure| batch.distances(measure, &options)).transpose()?;
            Ok((batch.sizes().collect(), values.unwrap_or_default()))
        })?;
        Ok((sizes, values.into_pyarray(call.0.py())))
    }

    /// How many edges each small graph gains, and their ends in a row.
    fn batch_additions<'py>(
        &self,
        call: Call<'py>,
        labels: Nodes<'_>,
        k: usize,
        weight: f64,
    ) -> PyResult<(Vec<usize>, Array<'py, Node>)> {
        let (labels, options, query) =
            (copied(labels)?, self.options.clone(), ctd::Augment::new(k).weight(weight));
        let found = self.with_files(&call, None, move |index, _, monitor| {
            Ok(Batch::new(index.graph().undirected()?, &labels)?
                .additions(&query, &options.monitor(monitor.clone()))?)
        })?;
        Ok((found.iter().map(Vec::len).collect(), found.concat().into_flattened().into_pyarray(call.0.py())))
    }

    /// The eigenvectors, and each of their entries' eigenvalue.
    fn eigenmap_with_values<'py>(
        &self,
        call: Call<'py>,
        dim: usize,
        laplacian: &str,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
        let (py, laplacian) = (call.0.py(), word(laplacian)?);
        let (vectors, values) = self.run(&call, move |index| index.eigenmap_with_values(dim, laplacian))?;
        Ok((vectors.coordinates.into_pyarray(py), values.coordinates.into_pyarray(py)))
    }

    fn bytes(&self) -> u64 {
        self.index.bytes() + self.source.ids.bytes()
    }
}
