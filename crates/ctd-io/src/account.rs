//! What was read, and how.

use std::fmt;
use std::sync::Arc;

use crate::{Message, counted};

/// What was read, and how. It serializes for a report, and displays as a few short lines.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Account {
    /// The file's path.
    pub file: String,
    /// The [`Format`](crate::Format)'s word.
    pub format: &'static str,
    /// What separates the fields of a text table.
    pub separator: Option<&'static str>,
    /// The names in the header.
    pub header: Option<Vec<String>>,
    /// The columns of ids, or of coordinates.
    pub columns: Vec<String>,
    /// Where the weights came from, such as "column 3"; none if every edge has weight 1.
    pub weights: Option<String>,
    /// Whether the weights were resistances.
    pub inverted: bool,
    /// Where the costs came from.
    pub costs: Option<String>,
    /// The rule by which all rows of a pair combined, if not the default.
    pub duplicates: Option<&'static str>,
    /// Whether the edges are arcs, and the components strong ones.
    pub directed: bool,
    /// Whether the two columns are separate sets of nodes.
    pub bipartite: bool,
    /// The number of coordinates of each point.
    pub dimensions: Option<usize>,
    /// The points by their ids, if they have two coordinates, for plots to draw them where they lie.
    #[serde(skip)]
    pub plane: Option<Arc<[[f64; 2]]>>,
    /// The width of the Gaussian weights of points or pixels.
    pub sigma: Option<f64>,
    /// The rows of edges before any were merged or dropped.
    pub rows: usize,
    /// Rows that joined an earlier row of the same pair.
    pub merged_rows: usize,
    /// Those of them whose weight was added.
    pub added_rows: usize,
    /// Those of them that changed nothing: repeats without weights, and equal rows the other way.
    pub dropped_rows: usize,
    /// Rows of weight zero.
    pub zero_rows: usize,
    /// Nodes left out with the smaller components.
    pub dropped_nodes: usize,
    /// The graph's nodes.
    pub nodes: usize,
    /// The graph's edges, loops included.
    pub edges: usize,
    /// The graph's loops.
    pub loops: usize,
    /// The graph's components.
    pub components: usize,
    /// Those of a directed graph's components that no arc leaves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_components: Option<usize>,
    /// Anything else that the user should check.
    #[serde(serialize_with = "as_flags")]
    pub notes: Vec<Message>,
}

/// A graph's counts in words. Only a directed one has a number of `closed` components.
pub fn sizes(nodes: usize, edges: usize, components: usize, closed: Option<usize>) -> String {
    let [edge, component] =
        if closed.is_some() { ["arc", "strong component"] } else { ["edge", "component"] };
    let counts =
        [(nodes, "node"), (edges, edge), (components, component)].map(|(count, noun)| counted(count, noun));
    counts.join(", ")
        + &closed.filter(|_| components > 1).map_or(String::new(), |closed| format!(", {closed} closed"))
}

fn as_flags<S: serde::Serializer>(notes: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(notes.iter().map(Message::to_string))
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = sizes(self.nodes, self.edges, self.components, self.closed_components);
        writeln!(f, "read {}: {sizes}", self.file)?;

        let some = |count: usize, noun: &str, fate: &str| (count > 0).then(|| counted(count, noun) + fate);
        let meaning = if self.inverted { "resistances" } else { "conductances" };
        let by_rule = self.merged_rows.saturating_sub(self.added_rows + self.dropped_rows);
        let facts = [
            (self.header.is_some() && self.columns.len() == 2)
                .then(|| format!("columns {}", self.columns.join(" and "))),
            self.dimensions.map(|count| format!("points in {}", counted(count, "dimension"))),
            self.bipartite.then(|| "bipartite".into()),
            Some(
                self.weights
                    .as_ref()
                    .map_or("no weights".into(), |source| format!("{meaning} from {source}")),
            ),
            self.sigma.map(|sigma| format!("sigma {sigma:.4e}")),
            self.costs.as_ref().map(|source| format!("costs from {source}")),
            some(self.added_rows, "repeated row", " added"),
            some(self.dropped_rows, "repeated row", " dropped"),
            self.duplicates.and_then(|rule| some(by_rule, "repeated row", &format!(" merged by {rule}"))),
            some(self.zero_rows, "row", " of weight zero dropped"),
            some(self.loops, "loop", ""),
            some(self.dropped_nodes, "node", " outside the largest component dropped"),
        ];
        write!(f, "  {}", facts.into_iter().flatten().collect::<Vec<_>>().join("; "))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
