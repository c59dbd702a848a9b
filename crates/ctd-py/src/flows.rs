//! Sets and boundaries, from Python's arrays.

use ctd::{Node, Sets, Solve};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::copied;
use crate::failure::Failure;

type Nodes<'py> = PyReadonlyArray1<'py, Node>;
type Floats<'py> = PyReadonlyArray1<'py, f64>;

/// The size of each set, and their members in a row.
#[derive(FromPyObject)]
pub struct Packed<'py>(Nodes<'py>, Nodes<'py>);

impl Packed<'_> {
    pub fn sets(&self) -> PyResult<Sets> {
        let mut rest = self.1.as_slice()?;
        let sets = self.0.as_slice()?.iter().map(|&size| rest.split_off(..size as usize).unwrap_or_default());
        Sets::new(sets).map_err(|error| Failure::from(error).into_exception(None))
    }
}

/// As `_flows.Given`.
#[derive(FromPyObject)]
pub struct GivenArrays<'py> {
    currents: Floats<'py>,
    width: usize,
    nodes: Option<Nodes<'py>>,
    grounds: (Nodes<'py>, Floats<'py>),
    fixed: (Nodes<'py>, Floats<'py>),
}

/// Currents, with a row for each of `nodes` or else for every node, and a boundary.
pub struct Given {
    currents: Vec<f64>,
    width: usize,
    nodes: Option<Vec<Node>>,
    grounds: Vec<(Node, f64)>,
    fixed: Vec<(Node, f64)>,
}

impl Given {
    pub fn new(GivenArrays { currents, width, nodes, grounds, fixed }: GivenArrays<'_>) -> PyResult<Self> {
        let zipped = |(nodes, values): (Nodes<'_>, Floats<'_>)| match (copied(nodes)?, copied(values)?) {
            (nodes, values) if nodes.len() == values.len() => Ok(nodes.into_iter().zip(values).collect()),
            _ => Err(PyValueError::new_err("grounds and fixed potentials are one number for each node")),
        };
        let nodes = nodes.map(copied).transpose()?;
        Ok(Self {
            currents: copied(currents)?,
            width,
            nodes,
            grounds: zipped(grounds)?,
            fixed: zipped(fixed)?,
        })
    }

    pub fn query(&self) -> Solve<'_> {
        let driven =
            self.nodes.as_deref().into_iter().fold(Solve::new(&self.currents, self.width), Solve::at);
        driven.grounds(&self.grounds).fixed(&self.fixed)
    }
}
