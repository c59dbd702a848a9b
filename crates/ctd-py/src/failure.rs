//! The library's errors as Python's ordinary exceptions.

use ctd::Error;
use ctd::io::{self, Fault, Ids, Spelling};
use pyo3::PyErr;
use pyo3::exceptions::{
    PyArithmeticError, PyKeyError, PyMemoryError, PyOSError, PyOverflowError, PyValueError,
};

pub type Outcome<T> = Result<T, Failure>;

/// Any error of the library. Those of computing have no file.
pub struct Failure(io::Error);

impl<E: Into<io::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl Failure {
    pub fn into_exception(self, ids: Option<&Ids>) -> PyErr {
        let message = match (&*self.0.fault, ids) {
            (Fault::Core(error), Some(ids)) if self.0.path.is_none() => ctd::explain(error, ids),
            _ => self.0.message(),
        };
        let message = message.spelled(Spelling::Keywords);
        match &*self.0.fault {
            // From its number, Python picks FileNotFoundError and its like. One of Windows' is no errno, and
            // goes fourth, from where Python translates it.
            Fault::Io(cause) => match cause.raw_os_error() {
                Some(number) if cfg!(windows) => PyOSError::new_err((0, message, None::<&str>, number)),
                Some(number) => PyOSError::new_err((number, message)),
                None => PyOSError::new_err(message),
            },
            Fault::UnknownId { .. } => PyKeyError::new_err(message),
            Fault::Core(Error::Memory { .. } | Error::OutOfMemory { .. }) => PyMemoryError::new_err(message),
            Fault::Core(Error::Overflow { .. }) => PyOverflowError::new_err(message),
            Fault::Core(Error::Inaccurate { .. }) => PyArithmeticError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}
