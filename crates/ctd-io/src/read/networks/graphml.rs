//! GraphML, as NetworkX, igraph, Gephi, yEd and OSMnx write it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::BufReader;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::{Keys, Network, ids_of};
use crate::read::direction::{Claims, Direction};
use crate::read::draft::Draft;
use crate::source::{Stream, decoded};
use crate::text::numbers::float;
use crate::{Fault, ReadOptions, Result};

/// Events between two chances to cancel.
const EVENTS_PER_CHECK: usize = 1 << 16;

fn malformed(cause: impl ToString) -> Fault {
    Fault::malformed("GraphML", cause)
}

/// An element that is open.
#[derive(Clone, Copy)]
enum Open {
    /// The root or a node, which may hold a graph.
    Holder,
    /// With whether its edges are directed by default.
    Graph(Option<bool>),
    /// With the attribute that it declares for edges.
    Key(usize),
    Edge,
    /// The value of an attribute: the default, or the last edge's.
    Value {
        attribute: usize,
        is_default: bool,
    },
    Other,
}

#[derive(Default)]
struct Parser {
    open: Vec<Open>,
    nodes: Keys,
    network: Network,
    /// The attribute for each key of edges.
    attributes: HashMap<String, usize>,
    /// Whether each edge is directed, and whether any edge says.
    arcs: Vec<bool>,
    says_direction: bool,
    has_graph: bool,
    /// The text of the value that is open.
    text: String,
}

pub(in crate::read) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, decoded(stream)));
    let (mut parser, mut buffer) = (Parser::default(), Vec::new());
    for count in 0usize.. {
        if count % EVENTS_PER_CHECK == 0 {
            options.monitor.check()?;
        }
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| match error {
            quick_xml::Error::Encoding(_) => Fault::Encoding,
            quick_xml::Error::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()).into(),
            other => malformed(format!("at byte {}, {other}", reader.error_position())),
        })?;
        match event {
            Event::Start(element) => parser.start(&element)?,
            Event::Empty(element) => parser.start(&element).map(|()| parser.end())?,
            Event::End(_) => parser.end(),
            Event::Text(text) => parser.add_text(&text.xml10_content()),
            Event::CData(text) => parser.add_text(&text.xml10_content()),
            // Only numbers matter, and text with an entity in it is none.
            Event::GeneralRef(_) => parser.add_text("&"),
            Event::Eof => break,
            _ => {}
        }
    }
    if !parser.open.is_empty() || !parser.has_graph {
        return Err(malformed(if parser.has_graph { "it is cut short" } else { "it holds no graph" }).into());
    }
    let Parser { nodes, mut network, arcs, says_direction, .. } = parser;
    let ids = ids_of(&nodes.finish(&mut network.ends))?;
    let direction = if says_direction { Direction::of_rows(arcs) } else { Direction::Unstated };
    network.into_draft(ids, Claims { direction, ..Claims::default() }, options)
}

fn attribute<'a>(element: &'a BytesStart<'_>, name: &str) -> Result<Option<Cow<'a, str>>, Fault> {
    let found = element.try_get_attribute(name).map_err(malformed)?;
    found.map(|found| found.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)).transpose()
}

fn required<'a>(element: &'a BytesStart<'_>, name: &str) -> Result<Cow<'a, str>, Fault> {
    attribute(element, name)?.ok_or_else(|| malformed(format!("a <{}> has no {name}", element.name().0)))
}

impl Parser {
    fn start(&mut self, element: &BytesStart<'_>) -> Result<(), Fault> {
        let opened = match (self.open.last().copied(), element.local_name().as_ref()) {
            (None, "graphml") => Open::Holder,
            (None, _) => {
                return Err(Fault::OtherFormat { format: "GraphML", cause: "its root is not <graphml>" });
            }
            (Some(Open::Holder), "key") => self.declare(element)?,
            (Some(Open::Holder | Open::Edge), "graph") => {
                if self.open.len() == 1 && std::mem::replace(&mut self.has_graph, true) {
                    return Err(Fault::Foreign {
                        format: "a file of several graphs",
                        export: "save one by itself",
                    });
                }
                Open::Graph(attribute(element, "edgedefault")?.map(|word| word == "directed"))
            }
            (Some(Open::Graph(_)), "node") => {
                self.nodes.list(&required(element, "id")?).map(|()| Open::Holder)?
            }
            (Some(Open::Graph(default)), "edge") => self.add_edge(element, default).map(|()| Open::Edge)?,
            (Some(Open::Graph(_)), "hyperedge") => {
                return Err(Fault::Foreign {
                    format: "a hypergraph",
                    export: "make a node of each hyperedge",
                });
            }
            (Some(Open::Key(attribute)), "default") => Open::Value { attribute, is_default: true },
            (Some(Open::Edge), "data") => {
                let key = required(element, "key")?;
                let declared = self.attributes.get(&*key).copied();
                Open::Value {
                    attribute: declared.map_or_else(|| self.network.attribute(&key), Ok)?,
                    is_default: false,
                }
            }
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    /// NetworkX declares a key for each type that an attribute has, so keys may share a name.
    fn declare(&mut self, key: &BytesStart<'_>) -> Result<Open, Fault> {
        if !matches!(attribute(key, "for")?.as_deref(), None | Some("edge" | "all")) {
            return Ok(Open::Other);
        }
        let id = required(key, "id")?;
        let attribute = self.network.attribute(attribute(key, "attr.name")?.as_ref().unwrap_or(&id))?;
        self.attributes.insert(id.into(), attribute);
        Ok(Open::Key(attribute))
    }

    fn add_edge(&mut self, edge: &BytesStart<'_>, default: Option<bool>) -> Result<(), Fault> {
        let source = self.nodes.mention(&required(edge, "source")?)?;
        let target = self.nodes.mention(&required(edge, "target")?)?;
        let is_directed = attribute(edge, "directed")?.map(|word| matches!(&*word, "true" | "1")).or(default);
        self.says_direction |= is_directed.is_some();
        self.arcs.push(is_directed == Some(true));
        self.network.add_edge([source, target])
    }

    fn add_text(&mut self, text: &str) {
        if let Some(Open::Value { .. }) = self.open.last() {
            self.text += text;
        }
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Open::Value { attribute, is_default: true }) => {
                self.network.attributes[attribute].default = float(self.text.trim().as_bytes());
            }
            Some(Open::Value { attribute, is_default: false }) => self.network.set(attribute, &self.text),
            _ => return,
        }
        self.text.clear();
    }
}
