//! What went wrong, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`Fault`], with the file and the place where it lies.
#[derive(Debug)]
pub struct Error {
    /// The file, if there is one; `-` is standard input.
    pub path: Option<PathBuf>,
    /// The line or row.
    pub place: Option<Place>,
    /// The cause.
    pub fault: Box<Fault>,
}

/// A place in a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of text.
    Line(u64),
    /// A row of a binary table.
    Row(u64),
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error(transparent)]
    Core(#[from] ctd_core::Error),

    /// Options that do not fit each other or the file's format.
    #[error("{0}")]
    Usage(String),

    #[error("this is not valid {format}: {cause}")]
    Malformed { format: &'static str, cause: String },

    #[error("the text is not UTF-8; save the file as UTF-8")]
    Encoding,

    #[error("there are no {what}")]
    Empty { what: &'static str },

    #[error("this build has no Parquet; build it with the feature \"parquet\"")]
    NoParquet,

    #[error("the {what} in column {column} is null; drop such rows, or fill them in")]
    Null { what: &'static str, column: usize },

    #[error(
        "the entry at row {row}, column {column} is negative ({value}), and the matrix is not a Laplacian; \
         pass --weights none to use only its pattern"
    )]
    NegativeEntry { row: i64, column: i64, value: f64 },

    #[error("a quote is not closed; a field may not run over several lines")]
    OpenQuote,

    #[error("the {what} in column {column} is missing")]
    Missing { what: &'static str, column: usize },

    #[error(
        "the row has {found} fields where {expected} are expected; \
         give all rows the same columns, and quote any field that holds the separator"
    )]
    Width { found: usize, expected: usize },

    #[error("the {what} {text:?} is not a number{remedy}")]
    NotANumber { what: &'static str, text: String, remedy: &'static str },

    #[error(
        "{text:?} may have a decimal mark or a thousands separator; \
         save the numbers with decimal points and no grouping"
    )]
    AmbiguousNumber { text: String },

    #[error("the {what} is {value}, but it must be finite and not negative")]
    BadValue { what: &'static str, value: f64 },

    #[error("the {what} is {value}, but it must be finite")]
    NotFinite { what: &'static str, value: f64 },

    #[error(
        "a resistance of zero is an infinite conductance; merge the two nodes, or give a small resistance"
    )]
    ZeroResistance,

    #[error("there is no column {wanted}; the columns are {available}")]
    NoSuchColumn { wanted: String, available: String },

    #[error("it is not clear whether a weight is in {columns}; pass --weight-column, or --weights none")]
    UnclearWeight { columns: String },

    #[error("{row:?} may be a header or data; pass --header or --no-header, and keep one header at most")]
    UnclearHeader { row: String },

    #[error("a raster's cells may be either; pass --weights resistance or --weights conductance")]
    UnclearRaster,

    #[error(
        "the weight from {from:?} to {to:?} is {forward}, but {backward} the other way; \
         pass --duplicates sum, max or mean"
    )]
    UnequalDirections { from: String, to: String, forward: f64, backward: f64 },

    #[error("the graph has no node {id:?}{remedy}")]
    UnknownId { id: String, remedy: &'static str },

    #[error("the node {id:?} is not in the list given by --nodes; add it there, or remove its edges")]
    Unlisted { id: String },

    #[error("the id {id:?} is listed twice")]
    RepeatedId { id: String },

    #[error("{text:?} is not a node number from 1 to {nodes}")]
    OutOfRange { text: String, nodes: usize },

    #[error(
        "the header promises {claimed} {what}, but there are {found}; the file is cut short or miscounted"
    )]
    Miscounted { what: &'static str, claimed: u64, found: u64 },

    #[error("the site {id:?} lies {position}")]
    StraySite { id: String, position: &'static str },

    /// A result that the output's format cannot hold.
    #[error("{format} cannot hold {what}; choose another format")]
    Unwritable { format: &'static str, what: &'static str },
}

impl Fault {
    pub(crate) fn malformed(format: &'static str, cause: impl ToString) -> Self {
        Self::Malformed { format, cause: cause.to_string() }
    }

    pub(crate) fn at(self, place: Place) -> Error {
        Error { place: Some(place), ..self.into() }
    }

    pub(crate) fn on_line(self, line: u64) -> Error {
        self.at(Place::Line(line))
    }

    /// Fails if `count` is past `limit`.
    pub(crate) fn limit(what: &'static str, count: u64, limit: usize) -> Result<usize, Self> {
        let limit = limit as u64;
        if count > limit {
            Err(ctd_core::Error::TooMany { what, count, limit }.into())
        } else {
            Ok(count as usize)
        }
    }
}

impl Error {
    /// Whether the reader of the output has gone, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(&*self.fault, Fault::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Whether the call was wrong, whatever the files hold.
    pub fn is_usage(&self) -> bool {
        matches!(*self.fault, Fault::Usage(_))
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.into());
        self
    }
}

/// Runs `work`, and blames its errors on `path`.
pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// A field as a message shows it.
pub(crate) fn excerpt(field: &[u8]) -> String {
    const SHOWN: usize = 80;
    let ellipsis = if field.len() > SHOWN { "…" } else { "" };
    format!("{}{ellipsis}", String::from_utf8_lossy(&field[..field.len().min(SHOWN)]))
}

impl<F: Into<Fault>> From<F> for Error {
    fn from(fault: F) -> Self {
        Self { path: None, place: None, fault: Box::new(fault.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.as_ref().map(|path| match path.to_str() {
            Some("-") => "standard input".into(),
            _ => path.display().to_string(),
        });
        let place = self.place.map(|place| match place {
            Place::Line(line) => format!("line {line}"),
            Place::Row(row) => format!("row {row}"),
        });
        match (path, place) {
            (Some(path), Some(place)) => write!(f, "{path}, {place}: {}", self.fault),
            (Some(only), None) | (None, Some(only)) => write!(f, "{only}: {}", self.fault),
            (None, None) => self.fault.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
