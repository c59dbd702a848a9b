//! Looking up many ids at once, and naming many nodes.

use ctd::Node;
use ctd::io::{Ids, Unknown};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyFloat, PyList, PyString};
use rayon::prelude::*;

use crate::arrays::copied;
use crate::call::Call;
use crate::options::word;

/// Stands for an id that the graph does not have.
pub const UNKNOWN: Node = Node::MAX;

/// The fewest ids worth a thread's while.
const GRAIN: usize = 1 << 13;

#[derive(FromPyObject)]
pub enum Wanted<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    /// NumPy's fixed-width text: a row of code points for each id, padded with zeros.
    Text(PyReadonlyArray2<'py, u32>),
    Objects(Bound<'py, PyList>),
}

enum Id {
    Integer(i64),
    Text(PyBackedStr),
    Neither,
}

impl Id {
    fn of(object: Bound<'_, PyAny>) -> Self {
        if object.is_instance_of::<PyString>() {
            return object.extract().map_or(Self::Neither, Self::Text);
        }
        // As in a dictionary, 7.0 is 7. A column of integers turns into floats when a row is missing.
        match object.cast::<PyFloat>().map(|float| float.value()) {
            Ok(value) if value == (value as i64) as f64 => Self::Integer(value as i64),
            Ok(_) => Self::Neither,
            Err(_) => object.extract().map_or(Self::Neither, Self::Integer),
        }
    }
}

/// The node of each id, or [`UNKNOWN`].
pub fn find(call: &Call<'_>, ids: Ids, wanted: Wanted<'_>) -> PyResult<Vec<Node>> {
    match wanted {
        Wanted::Integers(values) => {
            let find = move |id: &[i64]| ids.find_integer(id[0]);
            find_each(call, copied(values)?, 1, find)
        }
        Wanted::Text(points) => {
            let find = move |id: &[u32]| {
                let text: String = id.iter().filter_map(|&point| char::from_u32(point)).collect();
                ids.find(text.trim_end_matches('\0'))
            };
            find_each(call, points.as_slice()?.to_vec(), points.shape()[1].max(1), find)
        }
        Wanted::Objects(list) => {
            find_each(call, list.iter().map(Id::of).collect(), 1, move |id| match &id[0] {
                Id::Integer(value) => ids.find_integer(*value),
                Id::Text(text) => ids.find(text),
                Id::Neither => None,
            })
        }
    }
}

fn find_each<T: Send + Sync + 'static>(
    call: &Call<'_>,
    items: Vec<T>,
    width: usize,
    find: impl Fn(&[T]) -> Option<Node> + Send + Sync + 'static,
) -> PyResult<Vec<Node>> {
    let find = move |id: &[T]| find(id).unwrap_or(UNKNOWN);
    if items.len() < GRAIN {
        return Ok(items.chunks(width).map(find).collect());
    }
    // The items come back, so that Python's objects are let go of with the GIL.
    let work = move |_| Ok((items.par_chunks(width).with_min_len(GRAIN).map(find).collect(), items));
    call.run(None, work).map(|(nodes, _)| nodes)
}

/// The ids of `nodes`: an array if they are integers, and else a list of text.
pub fn names<'py>(py: Python<'py>, ids: &Ids, nodes: &[Node]) -> PyResult<Bound<'py, PyAny>> {
    match nodes.iter().map(|&node| ids.integer(node)).collect::<Option<Vec<i64>>>() {
        Some(integers) if ids.are_integers() => Ok(integers.into_pyarray(py).into_any()),
        _ => Ok(PyList::new(py, nodes.iter().map(|&node| ids.name(node)))?.into_any()),
    }
}

/// What to tell the user of so many `rows` with an unknown id, which met the `fate` nan or skip.
#[pyfunction]
pub fn unknown_remark(rows: usize, fate: &str) -> PyResult<String> {
    Ok(word::<Unknown>(fate)?.remark(rows))
}
