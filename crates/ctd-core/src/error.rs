//! Everything that can go wrong, with the facts in the fields.

use crate::message::{Message, setting};
use crate::{Node, message};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a graph was refused or an answer could not be had. Rows and nodes count from 0.
///
/// It displays its cause, and has its [`remedy`](Self::remedy) as data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("row {row}: the weight is {value}, but it must be finite and not negative")]
    BadWeight { row: usize, value: f64 },

    #[error("row {row}: the cost is {value}, but it must be finite and not negative")]
    BadCost { row: usize, value: f64 },

    #[error("point {point}: a coordinate is {value:e}, but it must be a number within ±{limit:e}")]
    BadCoordinate { point: usize, value: f64, limit: f64 },

    #[error(
        "the weight from node {from} to node {to} is {forward}, but {backward} the other way; \
         choose how duplicates combine: sum, max or mean"
    )]
    UnequalDirections { from: Node, to: Node, forward: f64, backward: f64 },

    #[error("node {node} is out of range: the graph has {nodes} nodes")]
    NoSuchNode { node: u64, nodes: usize },

    #[error("{count} {what} are more than the limit of {limit}")]
    TooMany { what: &'static str, count: u64, limit: u64 },

    #[error("{what} is too large for a 64-bit float; scale the weights")]
    Overflow { what: &'static str },

    #[error("weights from {least:e} to {most:e} span over 300 decades; drop the weakest edges")]
    WeightSpan { least: f64, most: f64 },

    #[error("the currents of column {column} sum to {sum}, not zero, in the component of node {node}")]
    Unbalanced { column: usize, node: Node, sum: f64 },

    #[error("the system refused {} of memory", size(*bytes))]
    OutOfMemory { bytes: u64 },

    #[error(
        "the saved index is damaged in its section {section:?}, or was overwritten while in use; \
         open it again, or make it again with ctd index"
    )]
    Damaged { section: String },

    #[error("the graph has {components} components, so its Kirchhoff index is infinite")]
    Disconnected { components: usize },

    #[error("the graph has no costs")]
    NoCosts,

    #[error("no walk from node {from} reaches node {to}, which is in another component")]
    Unreachable { from: Node, to: Node },

    #[error("a walk from node {from} may never reach node {to}")]
    MayNotArrive { from: Node, to: Node },

    #[error("{what} has no meaning for a directed graph")]
    Directed { what: String },

    #[error("{what} cannot be had to a relative error of {wanted:.1e}; the best reached is {reached:.1e}")]
    Inaccurate { what: &'static str, wanted: f64, reached: f64 },

    #[error("{what} needs {} of memory, but {} is allowed", size(*needed), size(*allowed))]
    Memory { what: &'static str, needed: u64, allowed: u64, remedy: Message },

    /// An argument that makes no sense, or does not fit with another.
    #[error("{0}")]
    Invalid(String),

    /// A file that could not be read or written.
    #[error("{0}")]
    File(Message),

    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// What the user can do about it, if that lies in the options.
    pub fn remedy(&self) -> Option<Message> {
        Some(match self {
            Self::Disconnected { .. } => message!("pass {}", setting::LARGEST_COMPONENT),
            Self::Memory { remedy, .. } if *remedy == "".into() => message!("raise {}", setting::MAX_MEMORY),
            Self::Memory { remedy, .. } => message!("{}, or raise {}", remedy.clone(), setting::MAX_MEMORY),
            Self::NoCosts => message!("name their column with {}", setting::COST_COLUMN),
            Self::Unreachable { .. } | Self::MayNotArrive { .. } => {
                message!("limit the walks with {}", setting::STEPS)
            }
            Self::Directed { .. } => message!("pass {} to make each arc an edge", setting::UNDIRECTED),
            Self::Unbalanced { .. } => {
                message!("or give the rest a way out with {} or {}", setting::GROUNDS, setting::FIXED)
            }
            Self::Inaccurate { .. } => message!("allow a larger {}", setting::ERROR),
            _ => return None,
        })
    }

    /// Its `cause` in some words, and then any remedy.
    pub fn message(&self, cause: String) -> Message {
        match (self, self.remedy()) {
            (Self::File(message), _) => message.clone(),
            (_, Some(remedy)) => message!("{}; {}", cause, remedy),
            (_, None) => cause.into(),
        }
    }
}

fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes if bytes >= 1e9 => format!("{:.1} GB", bytes / 1e9),
        bytes if bytes >= 1e6 => format!("{:.1} MB", bytes / 1e6),
        bytes => format!("{:.1} kB", bytes / 1e3),
    }
}
