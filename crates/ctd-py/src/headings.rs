//! The columns of a table in Python, as the library's rules for reading see them.

use ctd::io::memory::{Heading, Origin, Precision, Stored};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A column as `_tables.Heading` describes it.
#[derive(FromPyObject)]
pub struct Described {
    name: String,
    stored: String,
    is_index: bool,
    sample: Vec<String>,
}

pub fn headings_of(columns: Vec<Described>) -> PyResult<Vec<Heading>> {
    let heading = |Described { name, stored, is_index, sample }| {
        let stored = match stored.as_str() {
            "integers" => Stored::Integers,
            "float16" => Stored::Floats(Precision::Half),
            "float32" => Stored::Floats(Precision::Single),
            "float64" => Stored::Floats(Precision::Double),
            "flags" => Stored::Flags,
            "text" => Stored::Text,
            "times" => Stored::Times,
            "lists" => Stored::Lists,
            "other" => Stored::Other,
            "blank" => Stored::Blank,
            other => return Err(PyValueError::new_err(format!("there is no type of column {other:?}"))),
        };
        Ok(Heading { name, stored, origin: if is_index { Origin::Index } else { Origin::Table }, sample })
    };
    columns.into_iter().map(heading).collect()
}
