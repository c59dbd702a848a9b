//! The names that people give to columns.

use std::collections::HashMap;

/// Words that say which way an edge runs. Any source goes with any target.
const SOURCES: &[&str] = &["source", "from", "src", "origin", "orig", "sender", "parent"];
const TARGETS: &[&str] =
    &["target", "to", "dst", "dest", "destination", "receiver", "recipient", "child", "tgt", "trg", "sink"];
/// The same for the two sides of a table of ratings.
const USERS: &[&str] = &["user", "customer"];
const ITEMS: &[&str] = &["item", "movie", "product"];
/// Names that count only as a pair, in order of precedence: OSMnx has `u` and `v` beside `from` and `to`.
const PLAINEST: &[[&str; 2]] = &[["source", "target"], ["u", "v"], ["from", "to"]];
const COUPLES: &[[&str; 2]] =
    &[["i", "j"], ["row", "col"], ["row", "column"], ["head", "tail"], ["left", "right"]];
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
const TIMES: &[&str] = &[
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
];
/// With `from` and `to`, these name the ends of a period.
const PERIODS: &[&str] = &["valid", "effective", "active", "period"];
const LABELS: &[&str] = &["type", "label", "key"];
const NAMES: &[&str] = &["id", "name", "index"];

/// What a column's name says that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Conductance,
    Resistance,
    Time,
    /// What pandas or Dask calls an index that had no name.
    RowNumber,
    /// It describes an edge, and is no weight.
    Label,
    /// It is the id of a node or of an edge, and no weight.
    Name,
    Other,
}

impl Role {
    pub fn of(name: &str) -> Self {
        if !name.is_empty() && is_unnamed(name) {
            return Self::RowNumber;
        }
        let name = plain(name);
        let name = name.strip_prefix("edge").unwrap_or(&name);
        let among = |words: &[&str]| {
            words.contains(&name) || name.strip_suffix('s').is_some_and(|one| words.contains(&one))
        };
        let roles = [
            (CONDUCTANCES, Self::Conductance),
            (RESISTANCES, Self::Resistance),
            (TIMES, Self::Time),
            (LABELS, Self::Label),
            (NAMES, Self::Name),
        ];
        roles.into_iter().find_map(|(words, role)| among(words).then_some(role)).unwrap_or(Self::Other)
    }

    pub fn is_weight(self) -> bool {
        matches!(self, Self::Conductance | Self::Resistance)
    }
}

/// Letters and digits in lower case, up to a unit in brackets.
pub(crate) fn plain(name: &str) -> String {
    words(name).concat()
}

/// The words of a name such as `from_bus` or `FromBus`, in lower case and up to a unit in brackets.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for letter in name.chars().take_while(|&letter| letter != '(' && letter != '[') {
        if letter.is_alphanumeric() {
            let goes_on = last.is_alphanumeric() && !(last.is_lowercase() && letter.is_uppercase());
            match words.last_mut().filter(|_| goes_on) {
                Some(word) => word.extend(letter.to_lowercase()),
                None => words.push(letter.to_lowercase().collect()),
            }
        }
        last = letter;
    }
    words
}

/// A name without the filler of such as `FromNodeId`, `user_id` and `node_from`.
struct Stem {
    word: String,
    has_filler: bool,
    /// Whether the filler says that these are names, which may stand beside the ids.
    is_names: bool,
}

impl Stem {
    fn of(name: &str) -> Self {
        let mut stem = Self { word: plain(name), has_filler: false, is_names: false };
        for filler in ["id", "name", "node", "vertex"] {
            let shorter = stem.word.strip_suffix(filler).or_else(|| stem.word.strip_prefix(filler));
            if let Some(word) = shorter.filter(|rest| rest.len() > 1) {
                stem =
                    Self { word: word.into(), has_filler: true, is_names: stem.is_names || filler == "name" };
            }
        }
        stem
    }
}

/// The columns that names point to as the source and the target.
pub(crate) struct NamedPair {
    pub ends: [usize; 2],
    /// Other columns whose names are as good.
    pub rivals: Vec<usize>,
    /// Whether the names might as well be those of a period, as `start` and `open_from` might.
    pub is_weak: bool,
}

pub(crate) fn named_pair(names: &[impl AsRef<str>]) -> Option<NamedPair> {
    let stems: Vec<Stem> = names.iter().map(|name| Stem::of(name.as_ref())).collect();
    let both = |sources: &[&str], targets: &[&str]| {
        let (sources, targets) = (called(&stems, sources), called(&stems, targets));
        let ends = [*sources.first()?, *targets.first()?];
        Some(NamedPair { ends, rivals: [&sources[1..], &targets[1..]].concat(), is_weak: false })
    };
    let couple = |[source, target]: &[&str; 2]| both(&[source], &[target]);
    if let Some(pair) = PLAINEST.iter().find_map(couple).or_else(|| both(SOURCES, TARGETS)) {
        return Some(pair);
    }

    let (sources, targets) = ([SOURCES, USERS].concat(), [TARGETS, ITEMS].concat());
    let numbered = |word: &&str| {
        let mut marks = [["1", "2"], ["a", "b"], ["0", "1"]].into_iter();
        marks.find_map(|[one, two]| couple(&[&format!("{word}{one}"), &format!("{word}{two}")]))
    };
    let usual = (both(&sources, &targets).or_else(|| COUPLES.iter().find_map(couple)))
        .or_else(|| NODES.iter().find_map(numbered));
    let mut twins = twins(names).into_iter();
    if let Some(mut pair) = usual {
        pair.rivals.extend(twins.flatten());
        return Some(pair);
    }
    if let Some(ends) = twins.next() {
        return Some(NamedPair { ends, rivals: twins.flatten().collect(), is_weak: true });
    }
    let period = both(&[&sources[..], &["start"]].concat(), &[&targets[..], &["end"]].concat());
    period.or_else(|| couple(&["id", "parent"])).map(|pair| NamedPair { is_weak: true, ..pair })
}

/// The columns that one of `words` names best: `source` beats `source_id`, which beats a later `source_name`.
fn called(stems: &[Stem], words: &[&str]) -> Vec<usize> {
    let mut columns: Vec<usize> =
        (0..stems.len()).filter(|&at| words.contains(&stems[at].word.as_str())).collect();
    let Some(&first) = columns.first() else { return columns };
    if columns.iter().all(|&at| stems[at].word == stems[first].word) {
        if columns.iter().any(|&at| !stems[at].has_filler) {
            columns.retain(|&at| !stems[at].has_filler);
        } else if !stems[first].is_names {
            columns.retain(|&at| !stems[at].is_names);
        }
    }
    columns
}

/// The pairs of names that differ only by a word for the source and one for the target, as `from_bus` and `to_bus`.
fn twins(names: &[impl AsRef<str>]) -> Vec<[usize; 2]> {
    let rests = |ends: &[&str]| {
        let rest = |(at, name): (usize, &str)| Some((without(name, ends)?, at));
        names.iter().map(AsRef::as_ref).enumerate().filter_map(rest).collect::<Vec<_>>()
    };
    let targets: HashMap<String, usize> = rests(&[TARGETS, &["end"]].concat()).into_iter().collect();
    let sources = rests(&[SOURCES, &["start"]].concat()).into_iter();
    let could_be_ids = |rest: &str| {
        let role = Role::of(rest);
        !(role.is_weight() || matches!(role, Role::Time | Role::Label) || PERIODS.contains(&rest))
    };
    (sources.filter(|(rest, _)| could_be_ids(rest)))
        .filter_map(|(rest, source)| Some([source, *targets.get(&rest).filter(|&&target| target != source)?]))
        .collect()
}

/// What is left of `name` without one of `ends`, if it has one.
fn without(name: &str, ends: &[&str]) -> Option<String> {
    /// `tom` is not `to` and `m`.
    const SHORTEST_REST: usize = 3;
    let mut words = words(name);
    if let [word] = &words[..] {
        let rests = ends.iter().filter_map(|end| word.strip_prefix(end).or_else(|| word.strip_suffix(end)));
        return rests
            .min_by_key(|rest| rest.len())
            .filter(|rest| rest.len() >= SHORTEST_REST)
            .map(Into::into);
    }
    words.remove(words.iter().position(|word| ends.contains(&word.as_str()))?);
    Some(words.concat())
}

/// Whether `name` heads a column of nodes.
pub(crate) fn names_nodes(name: &str) -> bool {
    let name = Stem::of(name).word;
    let one = name.strip_suffix('s').unwrap_or(&name);
    NODES.contains(&one) || ["source", "target", "from", "to", "vertice"].contains(&one)
}

/// Whether `name` heads a column that says which set a node is in.
pub(crate) fn names_sets(name: &str) -> bool {
    const SETS: [&str; 9] =
        ["set", "group", "cluster", "label", "class", "community", "region", "patch", "likeliest"];
    SETS.contains(&Stem::of(name).word.as_str())
}

/// Whether `name` is empty, or what pandas or Dask calls an index whose name was.
pub(crate) fn is_unnamed(name: &str) -> bool {
    name.is_empty()
        || name.starts_with("Unnamed: 0")
        || name.starts_with("__index_level_")
        || name == "__null_dask_index__"
}

/// Whether `names` are 0, 1, 2 and so on, as pandas calls columns that have none.
pub(crate) fn are_numbered(names: &[impl AsRef<str>]) -> bool {
    !names.is_empty() && names.iter().enumerate().all(|(at, name)| name.as_ref() == at.to_string())
}

/// Whether `name` heads what a table of points says about them, and not a coordinate.
pub(crate) fn is_label(name: &str) -> bool {
    let is_an_id = words(name).last().is_some_and(|word| word == "id");
    is_an_id
        || numbers_rows(name)
        || ["name", "label", "class", "cluster", "target"].contains(&plain(name).as_str())
}

/// Whether `name` says that a column of whole numbers counts the rows.
pub(crate) fn numbers_rows(name: &str) -> bool {
    ["index", "idx", "edgeid", "no", "rowid", "rownr", "rownum", "rownumber"].contains(&plain(name).as_str())
}
