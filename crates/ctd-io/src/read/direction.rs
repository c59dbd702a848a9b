//! Whether rows are edges or arcs: the one place that decides, from what the input says and what the user does.

use ctd_core::graph::{Merged, Precision, Uneven};
use ctd_core::{Duplicates, EdgeRows, Graph, Pair};
use ctd_directed::{AnyGraph, Digraph};

use crate::options::setting::{DIRECTED, DUPLICATES, UNDIRECTED};
use crate::{Account, Fault, Ids, Message, ReadOptions, Setting, message};

/// What the input says of its rows.
#[derive(Clone, Debug, Default)]
pub(super) enum Direction {
    #[default]
    Unstated,
    /// Each row is an edge of its own, so all rows of a pair add.
    Edges,
    /// The graph is undirected, and an edge may be listed from both its ends.
    Symmetric,
    /// One triangle of a matrix, which stands for both unless the user says that its entries are arcs.
    Triangle,
    /// Each row is an arc, for this reason.
    Arcs(&'static str),
    /// The rows are those of a Markov chain.
    Transitions,
    /// Whether each row is an arc.
    Mixed(Vec<bool>),
}

impl Direction {
    pub const SAID: Self = Self::Arcs("the graph says that it is directed");

    /// From whether the input says that it is directed.
    pub fn stated(is_directed: Option<bool>) -> Self {
        is_directed.map_or(Self::Unstated, |is_directed| if is_directed { Self::SAID } else { Self::Edges })
    }

    /// From whether each row says that it is an arc.
    pub fn of_rows(arcs: Vec<bool>) -> Self {
        match (arcs.contains(&true), arcs.contains(&false)) {
            (true, true) => Self::Mixed(arcs),
            (has_arcs, _) => Self::stated(Some(has_arcs)),
        }
    }
}

/// What the input says of its rows, beyond their ends and weights.
#[derive(Clone, Debug, Default)]
pub(super) struct Claims {
    pub direction: Direction,
    /// Whether parallel edges count even without weights.
    pub is_multigraph: bool,
    pub precision: Precision,
    /// Whether the format lists each edge from both ends, so that dropping one of the two is no news.
    pub is_mirrored: bool,
}

/// What the rows are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Arcs,
    /// Edges, each of which then becomes an arc in both directions.
    TwoArcs,
    Edges,
    /// Edges, unless they show that they are arcs.
    EdgesUnlessOneWay,
}

impl Reading {
    fn choose(options: &ReadOptions, direction: &Direction, ids: &Ids) -> Result<Self, Fault> {
        let is_bipartite = ids.side(crate::Side::Left).is_some();
        match options.directed {
            Some(true) if is_bipartite => Err(Fault::Conflict(message!(
                "with {}, no walk could leave the second side of a bipartite graph; pass {} instead",
                DIRECTED,
                UNDIRECTED
            ))),
            Some(true) if matches!(direction, Direction::Edges | Direction::Symmetric) => Ok(Self::TwoArcs),
            Some(true) => Ok(Self::Arcs),
            Some(false) => Ok(Self::Edges),
            None if options.duplicates.is_some() || is_bipartite => Ok(Self::Edges),
            None => Ok(Self::EdgesUnlessOneWay),
        }
    }
}

/// Makes the graph, or asks whether it is directed. What became of the rows goes in the `account`.
pub(super) fn settle(
    mut rows: EdgeRows,
    claims: Claims,
    ids: &Ids,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<AnyGraph, Fault> {
    let (reading, is_weighted) = (Reading::choose(options, &claims.direction, ids)?, rows.weights.is_some());
    (account.rows, account.duplicates) = (rows.ends.len(), options.duplicates.map(Duplicates::word));
    if claims.is_multigraph && !is_weighted {
        rows.weights = Some(vec![1.0; rows.ends.len()]);
    }
    if options.transpose == Some(true) {
        rows.ends.iter_mut().for_each(|ends| ends.reverse());
    }
    let all_add = matches!(claims.direction, Direction::Edges) && rows.weights.is_some();
    rows.duplicates = options.duplicates.or(all_add.then_some(Duplicates::Sum));
    let mut images = 0;
    if let Direction::Mixed(arcs) = &claims.direction
        && (reading == Reading::Arcs
            || (options.duplicates.is_none() && ids.side(crate::Side::Left).is_none()))
    {
        images = add_images(&mut rows, arcs);
    }

    let (graph, merged, unsurprising) = if reading == Reading::Arcs {
        let (graph, merged) = Digraph::from_rows(rows)?;
        (graph.into(), merged, 0)
    } else {
        let question = Question { direction: &claims.direction, ids, reading, is_inverted: account.inverted };
        let (graph, merged) = question.edges(rows, claims.precision)?;
        account.notes.extend(question.check(&merged, is_weighted)?);
        let is_mirrored = claims.is_mirrored && options.duplicates.is_none();
        let graph = if reading == Reading::TwoArcs { two_arcs(&graph, account)? } else { graph.into() };
        (graph, merged, if is_mirrored { merged.two_way } else { images })
    };

    let is_ruled = matches!(options.duplicates, Some(Duplicates::Max | Duplicates::Mean));
    let dropped = if is_ruled { 0 } else { merged.repeats - merged.added };
    account.merged_rows = merged.repeats.saturating_sub(unsurprising);
    (account.added_rows, account.dropped_rows) = (merged.added, dropped.saturating_sub(unsurprising));
    account.zero_rows = merged.zeros;
    Ok(graph)
}

fn two_arcs(graph: &Graph, account: &mut Account) -> Result<AnyGraph, Fault> {
    account.notes.push("the input says that it is undirected, so each edge is an arc both ways".into());
    Ok(Digraph::both_ways(graph)?.into())
}

/// Makes two arcs of each row that is an edge, and returns how many it added.
fn add_images(rows: &mut EdgeRows, arcs: &[bool]) -> usize {
    let is_zero = |row: usize| rows.weights.as_ref().is_some_and(|weights| weights[row] == 0.0);
    let edges: Vec<usize> = (0..arcs.len())
        .filter(|&row| !arcs[row] && rows.ends[row][0] != rows.ends[row][1] && !is_zero(row))
        .collect();
    for &row in &edges {
        let [source, target] = rows.ends[row];
        rows.ends.push([target, source]);
        rows.weights.iter_mut().chain(&mut rows.costs).for_each(|values| values.push(values[row]));
    }
    edges.len()
}

struct Question<'a> {
    direction: &'a Direction,
    ids: &'a Ids,
    reading: Reading,
    is_inverted: bool,
}

impl Question<'_> {
    fn edges(&self, rows: EdgeRows, precision: Precision) -> Result<(Graph, Merged), Fault> {
        rows.merge(precision).map_err(|error| match error {
            ctd_core::Error::UnequalDirections { from, to, forward, backward } => {
                self.about_unequal(Uneven { from, to, forward, backward })
            }
            other => other.into(),
        })
    }

    /// Fails if the rows may be arcs. A lesser doubt is a note.
    fn check(&self, merged: &Merged, is_weighted: bool) -> Result<Option<Message>, Fault> {
        if self.reading != Reading::EdgesUnlessOneWay || matches!(self.direction, Direction::Edges) {
            return Ok(None);
        }
        if let Some(uneven) = merged.uneven {
            return Err(self.about_arcs(self.unequal(uneven)));
        }
        let Some(one_way) = merged.one_way.map(|pair| self.one_way(pair)) else { return Ok(None) };
        if self.reason().is_some() {
            return Err(self.about_arcs(one_way));
        }
        if merged.two_way == 0 || matches!(self.direction, Direction::Symmetric | Direction::Triangle) {
            return Ok(None);
        }
        let mixed = format!("some pairs are listed both ways, but {one_way}");
        match is_weighted {
            true => Err(self.about_arcs(mixed)),
            false => Ok(Some(message!(
                "{}; each pair was taken as one edge, as {} has it, where {} would keep the arcs",
                mixed,
                UNDIRECTED,
                DIRECTED
            ))),
        }
    }

    /// Why the input is taken for directed, if it says so.
    fn reason(&self) -> Option<&'static str> {
        match self.direction {
            Direction::Arcs(reason) => Some(reason),
            Direction::Transitions => Some("this is a transition matrix, whose weights sum to 1"),
            Direction::Mixed(_) => Some("some rows say that they are directed"),
            Direction::Unstated | Direction::Edges | Direction::Symmetric | Direction::Triangle => None,
        }
    }

    fn one_way(&self, [from, to]: Pair) -> String {
        format!("{:?} leads to {:?} with no way back", self.ids.name(from), self.ids.name(to))
    }

    fn unequal(&self, Uneven { from, to, forward, backward }: Uneven) -> String {
        let [there, back] =
            [forward, backward].map(|weight| if self.is_inverted { weight.recip() } else { weight });
        let [from, to] = [from, to].map(|node| self.ids.name(node));
        format!("the weight from {from:?} to {to:?} is {there}, but {back} the other way")
    }

    /// The question about rows that make edges once the user says so.
    fn about_arcs(&self, finding: String) -> Fault {
        let edges = message!("pass {} to make each row an edge{}", UNDIRECTED, self.warning());
        match self.reason() {
            Some(_) => self.ask(finding, edges),
            None => self.ask(finding, message!("{}, or {} to combine all rows of a pair", edges, rules())),
        }
    }

    /// The question about two directions that only a rule can combine.
    fn about_unequal(&self, uneven: Uneven) -> Fault {
        let mut remedy = message!("pass {} to make one edge of them", rules());
        if self.reading == Reading::EdgesUnlessOneWay {
            remedy = message!("{}; that implies {}{}", remedy, UNDIRECTED, self.warning());
        }
        self.ask(self.unequal(uneven), remedy)
    }

    fn ask(&self, finding: String, remedy: Message) -> Fault {
        let reason = self.reason().map_or(String::new(), |reason| format!("{reason}, and "));
        let may_be_arcs =
            self.reading == Reading::EdgesUnlessOneWay && !matches!(self.direction, Direction::Symmetric);
        let remedy = if may_be_arcs {
            message!("pass {} to keep each row as an arc, or {}", DIRECTED, remedy)
        } else {
            remedy
        };
        Fault::unclear(reason + &finding, remedy)
    }

    fn warning(&self) -> &'static str {
        match self.direction {
            Direction::Transitions => ", which changes the walk: its times will not be the chain's",
            _ => ", which changes the walk if the rows are one-way",
        }
    }
}

fn rules() -> Setting {
    DUPLICATES.one_of(Duplicates::ALL)
}
