//! A graph with its ids, and all that needs no solver.

use std::path::PathBuf;

use ctd::io::{self, Column, Ids, Kind, Matrix, Side, Spelling, TableWriter};
use ctd::{Monitor, Node};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::copied;
use crate::call::Call;
use crate::failure::{Failure, Outcome};
use crate::headings::{Described, headings_of};
use crate::ids::{self, Wanted};
use crate::options::word;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Values, their columns, where each row starts, and the shape.
type Compressed<'py> = (Array<'py, f64>, Array<'py, usize>, Array<'py, usize>, (usize, usize));

/// A graph with its ids.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Source(pub ctd::Source);

impl Source {
    /// The ids or, on side 0 or 1 of a bipartite graph, those without `L:` and `R:`.
    fn ids(&self, side: Option<usize>) -> Ids {
        let side = side.map(|side| if side == 0 { Side::Left } else { Side::Right });
        side.and_then(|side| self.0.ids.bare(side)).unwrap_or_else(|| self.0.ids.clone())
    }

    fn run<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: impl FnOnce(ctd::Source, Monitor) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let source = self.0.clone();
        call.run(Some(&self.0.ids), move |monitor| work(source, monitor))
    }
}

#[pymethods]
impl Source {
    fn __len__(&self) -> usize {
        self.0.graph.node_count()
    }

    /// The number of nodes on the left, if the graph is bipartite.
    #[getter]
    fn left(&self) -> Option<Node> {
        self.0.users_and_items().map(|[users, _]| users.end)
    }

    #[getter]
    fn directed(&self) -> bool {
        self.0.graph.is_directed()
    }

    /// What was read and how, as JSON.
    fn account(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.account).map_err(|cause| PyValueError::new_err(cause.to_string()))
    }

    fn notes(&self) -> Vec<String> {
        self.0
            .account
            .iter()
            .flat_map(|account| &account.notes)
            .map(|note| note.spelled(Spelling::Keywords))
            .collect()
    }

    fn counts(&self) -> Vec<(&'static str, f64)> {
        ctd::counts(&self.0.graph)
    }

    fn edges<'py>(&self, py: Python<'py>) -> Array<'py, Node> {
        self.0.graph.edges().as_flattened().to_pyarray(py)
    }

    fn weights<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.0.graph.weights().to_pyarray(py)
    }

    fn find<'py>(
        &self,
        call: Call<'py>,
        wanted: Wanted<'_>,
        side: Option<usize>,
    ) -> PyResult<Array<'py, Node>> {
        Ok(ids::find(&call, self.ids(side), wanted)?.into_pyarray(call.0.py()))
    }

    /// The columns of the sources and of the targets in a table of pairs.
    fn pair_columns(&self, headings: Vec<Described>, rows: usize) -> PyResult<[usize; 2]> {
        let columns = io::memory::pair_columns(&headings_of(headings)?, rows, &self.0.ids);
        columns.map_err(|error| Failure::from(error).into_exception(None))
    }

    /// Raises the error for an id that the graph does not have.
    fn resolve(&self, id: &str, side: Option<usize>) -> PyResult<Node> {
        self.ids(side).resolve(id).map_err(|error| Failure::from(error).into_exception(None))
    }

    fn names<'py>(
        &self,
        nodes: PyReadonlyArray1<'py, Node>,
        side: Option<usize>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let checked = self.0.graph.check_nodes(nodes.as_slice()?);
        checked.map_err(|error| Failure::from(error).into_exception(None))?;
        ids::names(nodes.py(), &self.ids(side), nodes.as_slice()?)
    }

    /// The id, the bare name and the members of each set or, if there is none, of each site.
    fn sets<'py>(&self, py: Python<'py>) -> Vec<(String, String, Array<'py, Node>)> {
        let list = self.0.ids.sets();
        (0..list.len())
            .map(|row| (list.name(row), list.bare_name(row), list.members(row).to_pyarray(py)))
            .collect()
    }

    fn with_sets(&self, call: Call<'_>, sets: Vec<(String, Vec<Node>)>) -> PyResult<Self> {
        self.run(&call, |mut source, _| {
            source.ids = source.ids.with_sets(sets)?;
            Ok(Self(source))
        })
    }

    /// Without the edges at the places `removed`, and with the `added` ones.
    fn edited(&self, call: Call<'_>, removed: Vec<usize>, added: Vec<(Node, Node, f64)>) -> PyResult<Self> {
        self.run(&call, move |source, _| Ok(Self(source.edited(&removed, added)?)))
    }

    fn merged(&self, call: Call<'_>, groups: Vec<Vec<Node>>) -> PyResult<Self> {
        self.run(&call, move |source, _| Ok(Self(source.merged(&groups)?)))
    }

    /// The nodes of a file of currents, their rows, and the width of those.
    fn read_currents<'py>(
        &self,
        call: Call<'py>,
        path: PathBuf,
    ) -> PyResult<(Array<'py, Node>, Array<'py, f64>, usize)> {
        let found = self.run(&call, move |source, monitor| {
            let found = io::read_currents(path, &source.ids)?;
            found.notes.iter().try_for_each(|note| monitor.note(note.clone()))?;
            Ok(found)
        })?;
        Ok((found.nodes().to_pyarray(call.0.py()), found.rows().to_pyarray(call.0.py()), found.width()))
    }

    /// The nodes and the values in a file of fixed potentials, or else of grounds.
    fn read_boundary<'py>(
        &self,
        call: Call<'py>,
        path: PathBuf,
        is_fixed: bool,
    ) -> PyResult<(Array<'py, Node>, Array<'py, f64>)> {
        let (nodes, values): (Vec<Node>, Vec<f64>) = self.run(&call, move |source, monitor| {
            let found = if is_fixed {
                io::read_fixed(path, &source.ids)
            } else {
                io::read_grounds(path, &source.ids)
            }?;
            found.notes.into_iter().try_for_each(|note| monitor.note(note))?;
            Ok(found.values.into_iter().unzip())
        })?;
        Ok((nodes.into_pyarray(call.0.py()), values.into_pyarray(call.0.py())))
    }

    /// Writes a table of all nodes, whose `values` have a row for each node and a column for each of `names`.
    fn write(
        &self,
        call: Call<'_>,
        path: PathBuf,
        names: Vec<String>,
        values: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<()> {
        let values = copied(values)?;
        self.run(&call, move |ctd::Source { graph, ids, .. }, monitor| {
            let heads =
                [("node", Kind::Id)].into_iter().chain(names.iter().map(|name| (&**name, Kind::Float)));
            let mut table = TableWriter::create(Some(&path), &ids, &heads.collect::<Vec<_>>())?;
            table.write(&[
                Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
                Column::Matrix(&values, names.len()),
            ])?;
            table.notes().into_iter().try_for_each(|note| monitor.note(note))?;
            Ok(table.finish()?)
        })
    }

    fn to_bytes<'py>(&self, call: Call<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(call.0.py(), &self.run(&call, |source, _| Ok(source.to_bytes()?))?))
    }

    fn matrix<'py>(&self, call: Call<'py>, kind: &str) -> PyResult<Compressed<'py>> {
        let (py, kind) = (call.0.py(), word::<Matrix>(kind)?);
        let matrix = self.run(&call, move |source, _| Ok(kind.of(&source.graph)?))?;
        let (shape, (starts, columns, values)) = (matrix.shape(), matrix.into_raw_storage());
        Ok((values.into_pyarray(py), columns.into_pyarray(py), starts.into_pyarray(py), shape))
    }

    /// Writes the graph or one of its matrices.
    fn convert(&self, call: Call<'_>, path: PathBuf, matrix: Option<&str>) -> PyResult<()> {
        let matrix = matrix.map(word).transpose()?;
        self.run(&call, move |ctd::Source { graph, ids, .. }, monitor| {
            let notes = match matrix {
                Some(matrix) => io::write_matrix(Some(&path), &graph, &ids, matrix)?,
                None => io::write_graph(Some(&path), &graph, &ids)?,
            };
            Ok(notes.into_iter().try_for_each(|note| monitor.note(note))?)
        })
    }
}
