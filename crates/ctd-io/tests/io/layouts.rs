//! A graph in any layout is read as itself or is refused. It is never read as another graph.

use std::collections::BTreeMap;

use ctd_io::Loaded;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::round_trip::seeded;
use crate::{notes, read};

/// Each pair of ids, in order, with its conductance.
type Edges = BTreeMap<[String; 2], f64>;

const KNOWN_ENDS: &[[&str; 2]] = &[
    ["source", "target"],
    ["From", "To"],
    ["u", "v"],
    ["node1", "node2"],
    ["src_id", "dst_id"],
    ["from_bus", "to_bus"],
    ["StopOrigin", "StopDestination"],
];
const UNKNOWN_ENDS: &[[&str; 2]] = &[["here", "there"], ["one", "other"], ["Person", "Friend"]];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Header {
    Plain,
    Commented,
    /// pandas' 0, 1, 2.
    Numbered,
    None,
}

/// A column that the graph does not need.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Words,
    Tags,
    Fractions,
    Counts,
    UnixTimes,
    Dates,
    Empty,
}

#[derive(Clone, Debug)]
struct Layout {
    separator: &'static str,
    header: Header,
    ends: [&'static str; 2],
    id_prefix: &'static str,
    weight: Option<&'static str>,
    extras: Vec<(Extra, &'static str)>,
    /// The name of a first column of row numbers.
    index: Option<&'static str>,
    /// Sorts the columns.
    order: Vec<u8>,
    title: bool,
    quoted: bool,
}

fn layouts() -> impl Strategy<Value = Layout> {
    let extras = select(vec![
        (Extra::Words, "colour"),
        (Extra::Words, "label"),
        (Extra::Tags, "tags"),
        (Extra::Fractions, "score"),
        (Extra::Counts, "lanes"),
        (Extra::Counts, "year"),
        (Extra::UnixTimes, "timestamp"),
        (Extra::UnixTimes, "seen"),
        (Extra::Dates, "opened"),
        (Extra::Empty, "remark"),
    ]);
    let text = (select(vec![",", "\t", ";", " "]), prop::bool::weighted(0.2), prop::bool::weighted(0.2));
    let headers =
        select(vec![Header::Plain, Header::Plain, Header::Commented, Header::Numbered, Header::None]);
    let names = (
        select([KNOWN_ENDS, UNKNOWN_ENDS].concat()),
        select(vec!["", "", "n", "Node_"]),
        prop::option::weighted(0.7, select(vec!["weight", "W", "count", "length", "Resistance"])),
        prop::option::weighted(0.3, select(vec!["", "index", "Unnamed: 0", "id", "nr"])),
    );
    let order = prop_oneof![Just(vec![0; 6]), prop::collection::vec(any::<u8>(), 6)];
    (text, headers, names, prop::collection::vec(extras, 0..3), order).prop_map(
        |((separator, title, quoted), header, (ends, id_prefix, weight, index), extras, order)| Layout {
            separator,
            header,
            ends,
            id_prefix,
            weight,
            extras,
            index,
            order,
            title,
            quoted,
        },
    )
}

/// Each node from 1 is joined to an earlier one, and some to another, with a weight in quarters.
fn graphs() -> impl Strategy<Value = Vec<([usize; 2], f64)>> {
    let rows = prop::collection::vec((any::<[u8; 2]>(), 1..40u8, any::<bool>()), 6..30).prop_map(|nodes| {
        let mut rows = BTreeMap::new();
        for ((others, quarters, is_turned), node) in nodes.into_iter().zip(1..) {
            for other in others.map(|other| usize::from(other) % node) {
                rows.insert(
                    [other, node],
                    (if is_turned { [node, other] } else { [other, node] }, f64::from(quarters) / 4.0),
                );
            }
        }
        rows.into_values().collect::<Vec<_>>()
    });
    rows.prop_shuffle()
}

struct Column {
    name: String,
    cells: Vec<String>,
}

impl Extra {
    fn cell(self, row: usize) -> String {
        match self {
            Self::Words => ["red", "blue", "green"][row % 3].into(),
            Self::Tags => ["x;y", "y;z"][row % 2].into(),
            Self::Fractions => format!("0.{}5", row % 9),
            Self::Counts => (2000 + row * 7 % 5).to_string(),
            Self::UnixTimes => (1_600_000_000 + 977 * row).to_string(),
            Self::Dates => format!("2021-03-{:02}", 1 + row % 28),
            Self::Empty => String::new(),
        }
    }
}

impl Layout {
    /// Leaves out what no reader could tell from another graph. Without names, a column's place is all that
    /// there is: the ids come first, the third column is the weight, and that is a conductance.
    fn make_tellable(&mut self) {
        self.extras.dedup();
        self.extras.retain(|extra| self.separator != " " || extra.0 != Extra::Empty);
        self.index =
            self.index.filter(|name| self.separator != " " || !name.is_empty() && !name.contains(' '));
        let is_named = self.header == Header::Plain
            || (self.header == Header::Commented && KNOWN_ENDS.contains(&self.ends));
        if !is_named {
            self.order.fill(0);
            self.weight = self.weight.map(|_| "weight");
            // Tags could as well be what a semicolon sets apart from the rest.
            let is_presumable =
                |extra| self.weight.is_none() && matches!(extra, Extra::Fractions | Extra::Counts);
            self.extras.retain(|extra| !is_presumable(extra.0) && extra.0 != Extra::Tags);
        }
        self.title &= matches!(self.header, Header::Plain | Header::None);
    }

    fn id(&self, node: usize) -> String {
        format!("{}{node}", self.id_prefix)
    }

    fn write(&self, graph: &[([usize; 2], f64)]) -> String {
        let column = |name: &str, cell: &dyn Fn(usize) -> String| Column {
            name: name.into(),
            cells: (0..graph.len()).map(cell).collect(),
        };
        let mut columns =
            Vec::from([0, 1].map(|end| column(self.ends[end], &|row| self.id(graph[row].0[end]))));
        columns.extend(self.weight.map(|name| column(name, &|row| graph[row].1.to_string())));
        columns.extend(self.extras.iter().map(|(extra, name)| column(name, &|row| extra.cell(row))));
        let mut columns: Vec<_> = self.order.iter().zip(columns).collect();
        columns.sort_by_key(|(rank, _)| **rank);
        let mut columns: Vec<Column> = columns.into_iter().map(|(_, column)| column).collect();
        if self.header == Header::Numbered {
            columns.iter_mut().enumerate().for_each(|(at, column)| column.name = at.to_string());
        }
        let index_name = self.index.map(|name| if self.header == Header::Numbered { "" } else { name });
        columns.splice(..0, index_name.map(|name| column(name, &|row| row.to_string())));

        let line = |cell: &dyn Fn(&Column) -> &String| {
            let quote = |text: &String| match (self.quoted && text.parse::<f64>().is_err())
                || text.contains(self.separator)
            {
                true => format!("\"{text}\""),
                false => text.clone(),
            };
            columns.iter().map(|column| quote(cell(column))).collect::<Vec<_>>().join(self.separator) + "\n"
        };
        let mut text =
            if self.title { "Links of the March survey, as counted\n\n".into() } else { String::new() };
        match self.header {
            Header::Plain | Header::Numbered => text += &line(&|column| &column.name),
            Header::Commented => text += &format!("# {}", line(&|column| &column.name)),
            Header::None => {}
        }
        (0..graph.len()).fold(text, |text, row| text + &line(&|column| &column.cells[row]))
    }

    fn expected(&self, graph: &[([usize; 2], f64)]) -> Edges {
        let conductance = |value: f64| match self.weight {
            None => 1.0,
            Some("length" | "Resistance") => value.recip(),
            Some(_) => value,
        };
        graph
            .iter()
            .map(|(ends, value)| (in_order(ends.map(|node| self.id(node))), conductance(*value)))
            .collect()
    }
}

fn in_order(mut ends: [String; 2]) -> [String; 2] {
    ends.sort();
    ends
}

fn found(Loaded { graph, ids, .. }: &Loaded) -> Edges {
    let edges = graph.edges().iter().zip(graph.weights());
    edges.map(|(ends, &weight)| (in_order(ends.map(|node| ids.name(node))), weight)).collect()
}

#[test]
fn any_layout_gives_the_same_graph_or_an_error() {
    let cases = ProptestConfig::default().cases.max(2000);
    let (mut runner, strategy) = (TestRunner::new(seeded(cases)), (graphs(), layouts()));
    let (mut right, mut wrong) = (0, Vec::new());
    for _ in 0..cases {
        let (graph, mut layout) = strategy.new_tree(&mut runner).unwrap().current();
        layout.make_tellable();
        if layout.header == Header::Numbered {
            layout.separator = ",";
        }
        let text = layout.write(&graph);
        match read("g.txt", &text) {
            Ok(loaded) if found(&loaded) == layout.expected(&graph) => right += 1,
            Ok(loaded)
                if layout.header == Header::Numbered
                    && notes(Ok(loaded.clone())).contains("pandas' header") => {}
            Ok(_) => wrong.push(text.lines().take(6).collect::<Vec<_>>().join("\n")),
            // Plain names leave nothing to ask.
            Err(error)
                if layout.header == Header::Plain
                    && KNOWN_ENDS.contains(&layout.ends)
                    && layout.weight.is_some() =>
            {
                wrong.push(format!("{error}\n{}", text.lines().take(6).collect::<Vec<_>>().join("\n")));
            }
            Err(_) => {}
        }
    }
    assert!(
        wrong.is_empty(),
        "{} were misread, such as\n\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n\n")
    );
    assert!(2 * right > cases, "only {right} of {cases} were read");
}
