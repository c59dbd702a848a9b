//! What went wrong, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::options::setting::{FORMAT, GROUNDS, MERGE, NODES, UNKNOWN, no_weights};
use crate::{Message, Spelling, message};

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

/// Why a file could not be read or written. A remedy that names options is in its [`message`](Self::message).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error(transparent)]
    Core(#[from] ctd_core::Error),

    /// A wrong call, in words that name no option.
    #[error("{0}")]
    Usage(String),

    /// Options that do not fit each other or the file's format.
    #[error("{0}")]
    Conflict(Message),

    /// Input that has more than one sensible reading, and the options that choose among them.
    #[error("{doubt}")]
    Unclear { doubt: String, remedy: Message },

    /// A start that does not fit the format that the file was taken for.
    #[error("this is not valid {format}: {cause}")]
    OtherFormat { format: &'static str, cause: &'static str },

    #[error("this is {format}, which ctd does not read; {export}")]
    Foreign { format: &'static str, export: &'static str },

    #[error("the archive holds several files ({names}); unpack the one to read")]
    SeveralFiles { names: String },

    #[error("the edge from {from:?} to {to:?}: {cause}")]
    InEdge { from: String, to: String, cause: Box<Fault> },

    #[error("this is not valid {format}: {cause}")]
    Malformed { format: &'static str, cause: String },

    #[error("the text is not UTF-8; save the file as UTF-8")]
    Encoding,

    #[error("there are no {what}")]
    Empty { what: &'static str },

    #[error("this build has no Parquet; build it with the feature \"parquet\"")]
    NoParquet,

    #[error("this build has no {what}; build it with the feature \"formats\"")]
    NoFormats { what: &'static str },

    #[error("the {what} in column {column} is null; drop such rows, or fill them in")]
    Null { what: &'static str, column: usize },

    #[error(
        "the entry at row {row}, column {column} is negative ({value}), and the matrix is not a Laplacian"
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

    #[error("the {what} {text:?} is not a number")]
    NotANumber { what: &'static str, text: String },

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

    #[error("the graph has no node {id:?}")]
    UnknownId { id: String, hint: Message },

    #[error("the node {id:?} is not in the list of nodes")]
    Unlisted { id: String },

    #[error("the id {id:?} is listed twice")]
    RepeatedId { id: String },

    #[error("{text:?} is not a node number from 1 to {nodes}")]
    OutOfRange { text: String, nodes: usize },

    #[error(
        "the header promises {claimed} {what}, but there are {found}; the file is cut short or miscounted"
    )]
    Miscounted { what: &'static str, claimed: u64, found: u64 },

    #[error("the {what} {id:?} lies {position}")]
    StraySite { what: &'static str, id: String, position: &'static str },

    #[error("the set {name:?} has no nodes")]
    EmptySet { name: String },

    #[error("{id:?} is a set of {nodes} nodes, where one node is needed")]
    SetForNode { id: String, nodes: usize },

    #[error("the node {id:?} is in both {one:?} and {other:?}, which must not overlap")]
    Overlap { id: String, one: String, other: String },

    #[error("the node {id:?} is fixed at both {one} and {other}")]
    TwoPotentials { id: String, one: f64, other: f64 },

    #[error("the graph has no edge between {from:?} and {to:?}")]
    NoSuchEdge { from: String, to: String },

    #[error("the graph has no arc from {from:?} to {to:?}")]
    NoSuchArc { from: String, to: String },

    #[error("the cell {cell}: {cause}")]
    InCell { cell: String, cause: Box<Fault> },

    #[error("it does not line up with the graph's grid: {cause}; resample it to that grid, as gdalwarp does")]
    Misaligned { cause: String },

    /// A matrix that would be a Laplacian, but for a heavier diagonal.
    #[error("the matrix is not a Laplacian, since row {row} sums to {sum}")]
    GroundedMatrix { row: i64, sum: f64 },

    /// A result that the output's format cannot hold.
    #[error("{format} cannot hold {what}; choose another format")]
    Unwritable { format: &'static str, what: &'static str },
}

impl Fault {
    pub(crate) const EXCEL: Self =
        Self::Foreign { format: "an Excel workbook", export: "save the sheet as CSV" };

    /// The cause, and then any remedy.
    pub fn message(&self) -> Message {
        let cause = self.to_string();
        match self {
            Self::Core(error) => error.message(cause),
            Self::Conflict(message) => message.clone(),
            Self::Unclear { remedy, .. } => message!("{}; {}", cause, remedy.clone()),
            Self::OtherFormat { .. } => message!("{}; pass {} for another format", cause, FORMAT),
            Self::NegativeEntry { .. } => {
                message!("{}; pass {} to use only its pattern", cause, no_weights())
            }
            Self::NotANumber { what: "weight", .. } => {
                message!("{}; correct it, or pass {}", cause, no_weights())
            }
            Self::GroundedMatrix { .. } => message!(
                "{}; for a matrix L + Γ, give L as the graph and the rows' sums to {}",
                cause,
                GROUNDS
            ),
            Self::SetForNode { .. } => message!("{}; name a member, or make them one with {}", cause, MERGE),
            Self::StraySite { .. } => message!("{}, or pass {}", cause, UNKNOWN.is("skip")),
            Self::UnknownId { hint, .. } => message!("{}{}", cause, hint.clone()),
            Self::Unlisted { .. } => {
                message!("{} given by {}; add it there, or remove its edges", cause, NODES)
            }
            _ => cause.into(),
        }
    }

    pub(crate) fn unclear(doubt: impl Into<String>, remedy: Message) -> Self {
        Self::Unclear { doubt: doubt.into(), remedy }
    }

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
        matches!(
            *self.fault,
            Fault::Usage(_) | Fault::Conflict(_) | Fault::Core(ctd_core::Error::Directed { .. })
        )
    }

    /// Its [`message`](Self::message), with options as one front end writes them.
    pub fn spelled(&self, spelling: Spelling) -> String {
        self.message().spelled(spelling)
    }

    /// The file, the place, the cause and any remedy.
    pub fn message(&self) -> Message {
        let path = self.path.as_ref().map(|path| match path.to_str() {
            Some("-") => "standard input".into(),
            _ => path.display().to_string(),
        });
        let place = self.place.map(|place| match place {
            Place::Line(line) => format!("line {line}"),
            Place::Row(row) => format!("row {row}"),
        });
        let message = self.fault.message();
        match (path, place) {
            (Some(path), Some(place)) => message!("{}, {}: {}", path, place, message),
            (Some(only), None) | (None, Some(only)) => message!("{}: {}", only, message),
            (None, None) => message,
        }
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

/// An [`excerpt`] in quotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", excerpt(text.as_bytes()))
}

/// The first of some items, with commas between them.
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(SHOWN).collect();
    shown.join(", ") + if items.next().is_some() { ", …" } else { "" }
}

impl<F: Into<Fault>> From<F> for Error {
    fn from(fault: F) -> Self {
        Self { path: None, place: None, fault: Box::new(fault.into()) }
    }
}

/// So that `?` works on files in a function that returns the errors of computing.
impl From<Error> for ctd_core::Error {
    fn from(error: Error) -> Self {
        match *error.fault {
            Fault::Core(error_of_core) if error.path.is_none() => error_of_core,
            _ => Self::File(error.message()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Spelling::Flags))
    }
}

impl std::error::Error for Error {}
