//! Keyword arguments as the library's options.

use std::str::FromStr;

use ctd::Options;
use ctd::io::{ColumnName, ReadOptions};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::Failure;

/// One of a fixed set of words.
pub fn word<T: FromStr<Err = ctd::Error>>(word: &str) -> PyResult<T> {
    word.parse().map_err(|error| Failure::from(error).into_exception(None))
}

/// Passes `set` each keyword that is not `None`, and names the keyword in any error.
fn each(
    keywords: &Bound<'_, PyDict>,
    mut set: impl FnMut(&str, &Bound<'_, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    keywords.iter().filter(|(_, value)| !value.is_none()).try_for_each(|(name, value)| {
        set(&name.to_string(), &value).map_err(|error| {
            let message = format!("{name}: {}", error.value(name.py()));
            match error.is_instance_of::<PyTypeError>(name.py()) {
                true => PyTypeError::new_err(message),
                false => PyValueError::new_err(message),
            }
        })
    })
}

fn unexpected() -> PyErr {
    PyTypeError::new_err("there is no such option")
}

fn column(value: &Bound<'_, PyAny>) -> ColumnName {
    value.to_string().as_str().into()
}

/// A number, or text such as `8G`.
fn bytes(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    let text = value.extract::<f64>().map_or_else(|_| value.to_string(), |bytes| bytes.to_string());
    ctd_cli::size(&text).map_err(PyValueError::new_err)
}

pub fn reading(keywords: &Bound<'_, PyDict>) -> PyResult<ReadOptions> {
    let mut options = ReadOptions::default();
    each(keywords, |name, value| {
        match name {
            "format" => options.format = Some(word(&value.to_string())?),
            "header" => options.header = Some(value.extract()?),
            "columns" => {
                options.columns =
                    Some(value.extract::<Vec<Bound<'_, PyAny>>>()?.iter().map(column).collect());
            }
            "weights" => options.weights = Some(word(&value.extract::<String>()?)?),
            "weight_column" => options.weight_column = Some(column(value)),
            "cost_column" => options.cost_column = Some(column(value)),
            "directed" => options.directed = Some(value.extract()?),
            "transpose" => options.transpose = Some(value.extract()?),
            "duplicates" => options.duplicates = Some(word(&value.to_string())?),
            "nodes" => options.nodes = Some(value.extract()?),
            "bipartite" => options.bipartite = value.extract()?,
            "ratings" => options.ratings = value.extract()?,
            "largest_component" => options.largest_component = value.extract()?,
            "knn" => options.knn = Some(value.extract()?),
            "sigma" => options.sigma = Some(value.extract()?),
            "sites" => options.sites = Some(value.extract()?),
            "sets" => options.sets = Some(value.extract()?),
            "remove" => options.remove = Some(value.extract()?),
            "add" => options.add = Some(value.extract()?),
            "merge" => options.merge = Some(value.extract()?),
            "unknown" => options.unknown = word(&value.to_string())?,
            "band" => options.band = Some(value.extract()?),
            "neighbours" => options.neighbours = Some(word(&value.to_string())?),
            "max_memory" => options.max_memory = Some(bytes(value)?),
            "average" => options.average = Some(word(&value.to_string())?),
            _ => return Err(unexpected()),
        }
        Ok(())
    })?;
    Ok(options)
}

pub fn accuracy(keywords: &Bound<'_, PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    each(keywords, |name, value| {
        match name {
            "error" => options.error = Some(value.extract()?),
            "method" => options.method = word(&value.to_string())?,
            "dim" => options.dim = Some(value.extract()?),
            "epsilon" => options.epsilon = Some(value.extract()?),
            "seed" => options.seed = value.extract()?,
            "max_memory" => options.max_memory = Some(bytes(value)?),
            _ => return Err(unexpected()),
        }
        Ok(())
    })?;
    options.validate().map_err(|error| Failure::from(error).into_exception(None))?;
    Ok(options)
}
