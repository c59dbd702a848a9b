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
            (Fault::Core(error), Some(ids)) if self.0.path.is_none() => {
                in_python_words(&ctd::explain(error, ids))
            }
            (Fault::Core(_), _) => in_python_words(&self.0.to_string()),
            _ => self.0.spelled(Spelling::Keywords),
        };
        match &*self.0.fault {
            // From its number, Python picks FileNotFoundError and its like.
            Fault::Io(cause) => match cause.raw_os_error() {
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

/// Flags whose Python form takes more than a change of dashes. The longer come first.
const PHRASES: [(&str, &str); 2] = [("--method cg", "method='cg'"), (" -k ", " k ")];

/// `message` with the command line's flags written as keyword arguments. What it quotes is left alone.
pub fn in_python_words(message: &str) -> String {
    let keyword = |word: &str| word.strip_prefix("--").map_or(word.into(), |flag| flag.replace('-', "_"));
    let reword = |(place, part): (usize, &str)| {
        if place % 2 == 1 {
            return part.to_owned();
        }
        let part = PHRASES.iter().fold(part.to_owned(), |part, (flag, form)| part.replace(flag, form));
        part.split(' ').map(keyword).collect::<Vec<_>>().join(" ")
    };
    message.split('"').enumerate().map(reword).collect::<Vec<_>>().join("\"")
}
