//! The names that people give to columns.

/// Names for the two ends of an edge. Any source goes with any target.
const SOURCES: &[&str] =
    &["source", "from", "src", "origin", "start", "sender", "parent", "user", "customer", "orig"];
const TARGETS: &[&str] = &[
    "target",
    "to",
    "dst",
    "dest",
    "destination",
    "end",
    "receiver",
    "recipient",
    "child",
    "item",
    "movie",
    "product",
    "tgt",
    "trg",
    "sink",
];
/// Names that count only as a pair.
const COUPLES: &[[&str; 2]] =
    &[["u", "v"], ["i", "j"], ["row", "col"], ["row", "column"], ["head", "tail"], ["left", "right"]];
/// Names for a node, which with 1 and 2 or A and B name the two ends.
const NODES: &[&str] =
    &["node", "id", "vertex", "name", "site", "user", "item", "protein", "gene", "person", "author"];

const CONDUCTANCES: &[&str] = &[
    "weight",
    "w",
    "wt",
    "conductance",
    "strength",
    "affinity",
    "similarity",
    "count",
    "frequency",
    "value",
];
const RESISTANCES: &[&str] = &["resistance", "length", "distance", "dist", "len"];
const IGNORED: &[&str] = &[
    "id",
    "type",
    "label",
    "key",
    "index",
    "name",
    "time",
    "timestamp",
    "date",
    "datetime",
    "year",
    "timeset",
    "ts",
    "t",
    "createdat",
    "updatedat",
    "starttime",
    "endtime",
    "startdate",
    "enddate",
    "indexlevel0",
];

/// What a column beside the ids is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Conductance,
    Resistance,
    Ignored,
    Other,
}

impl Role {
    pub fn of(name: &str) -> Self {
        let name = plain(name);
        let name = name.strip_prefix("edge").unwrap_or(&name);
        let among = |words: &[&str]| {
            words.contains(&name) || name.strip_suffix('s').is_some_and(|one| words.contains(&one))
        };
        [(CONDUCTANCES, Self::Conductance), (RESISTANCES, Self::Resistance), (IGNORED, Self::Ignored)]
            .into_iter()
            .find_map(|(words, role)| among(words).then_some(role))
            .unwrap_or(Self::Other)
    }
}

/// Letters and digits in lower case, up to a unit in brackets.
fn plain(name: &str) -> String {
    let letters = name.chars().take_while(|&c| c != '(' && c != '[').filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Without the filler of names such as `FromNodeId`, `user_id` and `node_from`.
fn stem(name: &str) -> String {
    let mut name = plain(name);
    for filler in ["id", "name", "node", "vertex"] {
        let shorter = name.strip_suffix(filler).or_else(|| name.strip_prefix(filler));
        if let Some(shorter) = shorter.filter(|rest| rest.len() > 1) {
            name = shorter.into();
        }
    }
    name
}

/// The source and target columns, if their names tell.
pub(crate) fn id_pair(names: &[String]) -> Option<[usize; 2]> {
    let stems: Vec<String> = names.iter().map(|name| stem(name)).collect();
    let first_of = |words: &[&str]| words.iter().find_map(|word| stems.iter().position(|stem| stem == word));
    let both = |sources: &[&str], targets: &[&str]| Some([first_of(sources)?, first_of(targets)?]);
    let numbered = |word: &&str| {
        let mut marks = [["1", "2"], ["a", "b"], ["0", "1"]].into_iter();
        marks.find_map(|[one, two]| both(&[&format!("{word}{one}")], &[&format!("{word}{two}")]))
    };
    // OSMnx has `u` and `v` beside `from` and `to`, which are then not the ids.
    (both(&["source"], &["target"]).or_else(|| both(&["u"], &["v"])).or_else(|| both(SOURCES, TARGETS)))
        .or_else(|| COUPLES.iter().find_map(|[source, target]| both(&[source], &[target])))
        .or_else(|| NODES.iter().find_map(numbered))
}

/// Whether `name` heads a column of nodes.
pub(crate) fn names_nodes(name: &str) -> bool {
    let name = stem(name);
    let one = name.strip_suffix('s').unwrap_or(&name);
    NODES.contains(&one) || ["source", "target", "from", "to", "vertice"].contains(&one)
}

/// Whether `name` is empty, or what pandas calls a column that was.
pub(crate) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name == "Unnamed: 0"
}

/// Whether `name` heads what a table of points says about them, and not a coordinate.
pub(crate) fn is_label(name: &str) -> bool {
    ["id", "index", "indexlevel0", "name", "label", "class", "cluster", "target"]
        .contains(&plain(name).as_str())
}

pub(crate) fn may_number_rows(name: &str) -> bool {
    ["id", "index", "edgeid", "no"].contains(&plain(name).as_str())
}
