//! Pajek: `*Vertices` with their labels, then `*Edges`, `*Arcs`, their lists of neighbours, or a `*Matrix`.

use std::collections::HashMap;

use ctd_core::Node;

use super::{Network, ids_of_labels};
use crate::error::quoted;
use crate::read::counted::{check_claim, check_count, node};
use crate::read::direction::{Claims, Direction};
use crate::read::draft::Draft;
use crate::source::Stream;
use crate::text::TextFile;
use crate::text::numbers::number;
use crate::{Fault, Ids, ReadOptions, Result};

/// Lines between two chances to cancel.
const LINES_PER_CHECK: u64 = 1 << 16;

/// What may follow an edge's ends in place of a weight: how to draw it.
const DRAWING: [&str; 21] = [
    "w", "c", "p", "s", "a", "ap", "l", "lp", "lr", "lphi", "lc", "la", "fos", "font", "h1", "h2", "a1",
    "a2", "k1", "k2", "label",
];

fn malformed(cause: impl ToString) -> Fault {
    Fault::malformed("Pajek", cause)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Start,
    Vertices,
    /// With whether they are directed.
    Pairs(bool),
    Lists(bool),
    /// With the number of entries so far.
    Matrix(usize),
    /// A partition or a vector of a project, which has `*Vertices` of its own.
    Other,
}

#[derive(Default)]
struct Parser {
    section: Section,
    nodes: usize,
    /// The nodes of the first kind, if there are two kinds.
    first_mode: Option<usize>,
    labels: HashMap<Node, String>,
    network: Network,
    arcs: Vec<bool>,
}

pub(in crate::read) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let (mut file, mut parser) = (TextFile::new(stream), Parser::default());
    while let Some(line) = file.line_if(|_| true)? {
        if file.line % LINES_PER_CHECK == 0 {
            options.monitor.check()?;
        }
        parser.take(&line).map_err(|fault| fault.on_line(file.line))?;
    }
    parser.end_section()?;

    let Parser { nodes, mut labels, network, arcs, .. } = parser;
    check_claim(nodes as u64, arcs.len() + labels.len())?;
    let numbers = || Ok(Ids::counted(1, nodes));
    let (ids, note) = if labels.is_empty() {
        (numbers()?, None)
    } else {
        let label = |node: Node| labels.remove(&node).unwrap_or_else(|| (node + 1).to_string());
        ids_of_labels(&(0..nodes as Node).map(label).collect::<Vec<_>>(), numbers)?
    };
    let claims = Claims { direction: Direction::of_rows(arcs), ..Claims::default() };
    let mut draft = network.into_draft(ids, claims, options)?;
    draft.account.notes.extend(note);
    Ok(draft)
}

impl Parser {
    fn take(&mut self, line: &str) -> Result<(), Fault> {
        let mut words = line.split_whitespace();
        let Some(first) = words.next().filter(|first| !first.starts_with('%')) else { return Ok(()) };
        if let Some(name) = first.strip_prefix('*') {
            self.end_section()?;
            return self.start_section(&name.to_lowercase(), words);
        }
        let node = |word: &str| node(word.as_bytes(), self.nodes);
        match self.section {
            Section::Start => {
                Err(Fault::OtherFormat { format: "Pajek", cause: "it must start with \"*Vertices\"" })
            }
            Section::Vertices => self.add_label(node(first)?, line[first.len()..].trim_start()),
            Section::Pairs(is_directed) => {
                let ends = [node(first)?, node(words.next().unwrap_or_default())?];
                let is_drawing =
                    |word: &&str| word.starts_with('[') || DRAWING.contains(&word.to_lowercase().as_str());
                self.add_edge(ends, is_directed, words.next().filter(|word| !is_drawing(word)))
            }
            Section::Lists(is_directed) => {
                let (source, targets) = (node(first)?, words.map(node).collect::<Result<Vec<_>, _>>()?);
                targets.into_iter().try_for_each(|target| self.add_edge([source, target], is_directed, None))
            }
            Section::Matrix(_) => line.split_whitespace().try_for_each(|entry| self.add_entry(entry)),
            Section::Other => Ok(()),
        }
    }

    fn start_section<'a>(
        &mut self,
        name: &str,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<(), Fault> {
        self.section = match (name, self.section) {
            ("network", Section::Start) => Section::Start,
            ("vertices", Section::Start) => {
                let count = words.next().and_then(|count| count.parse().ok());
                let count = count.ok_or_else(|| malformed("*Vertices must give their number"))?;
                self.nodes = check_claim(count, usize::MAX)?;
                self.first_mode =
                    words.next().and_then(|count| count.parse().ok()).filter(|&count| count < self.nodes);
                Section::Vertices
            }
            ("vertices", Section::Other) => Section::Other,
            ("network" | "vertices", _) => {
                return Err(Fault::Foreign {
                    format: "a file of several graphs",
                    export: "save one by itself",
                });
            }
            (_, Section::Start) => return Err(malformed("it must start with \"*Vertices\"")),
            ("edges", _) => Section::Pairs(false),
            ("arcs", _) => Section::Pairs(true),
            ("edgeslist", _) => Section::Lists(false),
            ("arcslist", _) => Section::Lists(true),
            ("matrix", _) => Section::Matrix(0),
            ("partition" | "vector" | "permutation" | "cluster" | "hierarchy", _) => Section::Other,
            _ => return Err(malformed(format!("it has a section {} that ctd does not know", quoted(name)))),
        };
        Ok(())
    }

    /// The matrix's rows, and its first column's node.
    fn matrix_shape(&self) -> (usize, usize) {
        self.first_mode.map_or((self.nodes, 0), |rows| (rows, rows))
    }

    fn end_section(&self) -> Result<(), Fault> {
        let (Section::Matrix(found), (rows, first)) = (self.section, self.matrix_shape()) else {
            return Ok(());
        };
        check_count("entries", rows as u64 * (self.nodes - first) as u64, found)
    }

    fn add_label(&mut self, node: Node, rest: &str) -> Result<(), Fault> {
        let label = match rest.strip_prefix('"') {
            Some(rest) => rest.split_once('"').ok_or(Fault::OpenQuote)?.0,
            None => rest.split_whitespace().next().unwrap_or_default(),
        };
        if label.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Fault::Encoding);
        }
        if !label.is_empty() && self.labels.insert(node, label.into()).is_some() {
            return Err(Fault::RepeatedId { id: (node + 1).to_string() });
        }
        Ok(())
    }

    fn add_entry(&mut self, entry: &str) -> Result<(), Fault> {
        let (Section::Matrix(at), (rows, first)) = (self.section, self.matrix_shape()) else { return Ok(()) };
        self.section = Section::Matrix(at + 1);
        let width = (self.nodes - first).max(1);
        if number(entry.as_bytes(), "entry")? == 0.0 || at / width >= rows {
            return Ok(());
        }
        self.add_edge(
            [at / width, first + at % width].map(|node| node as Node),
            self.first_mode.is_none(),
            Some(entry),
        )
    }

    fn add_edge(&mut self, ends: [Node; 2], is_directed: bool, weight: Option<&str>) -> Result<(), Fault> {
        self.network.add_edge(ends)?;
        self.arcs.push(is_directed);
        if let Some(weight) = weight {
            let attribute = self.network.attribute("weight")?;
            self.network.set(attribute, weight);
        }
        Ok(())
    }
}
