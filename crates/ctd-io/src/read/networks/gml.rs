//! The Graph Modelling Language: keys with values, of which a list in brackets is one.

use std::borrow::Cow;

use super::{Keys, Network, ids_of, ids_of_labels};
use crate::error::quoted;
use crate::feature::with_formats;
use crate::read::direction::{Claims, Direction};
use crate::read::draft::Draft;
use crate::source::{Stream, bytes_of, decoded};
use crate::{Fault, ReadOptions, Result};

/// Edges between two chances to cancel.
const EDGES_PER_CHECK: usize = 1 << 14;

fn malformed(cause: impl ToString) -> Fault {
    Fault::malformed("GML", cause)
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    /// A key, a number, or a string without its quotes.
    Word(&'a str),
}

struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>, Fault> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once(['\n', '\r']).map_or("", |(_, rest)| rest).trim_ascii_start();
        }
        let (token, rest) = match self.rest.as_bytes() {
            [] => return Ok(None),
            [b'[', ..] => (Token::Open, &self.rest[1..]),
            [b']', ..] => (Token::Close, &self.rest[1..]),
            [b'"', ..] => {
                let (text, rest) =
                    self.rest[1..].split_once('"').ok_or_else(|| malformed("a quote is not closed"))?;
                (Token::Word(text), rest)
            }
            bytes => {
                let end = bytes.iter().position(|byte| byte.is_ascii_whitespace() || b"[]\"".contains(byte));
                let (word, rest) = self.rest.split_at(end.unwrap_or(bytes.len()));
                (Token::Word(word), rest)
            }
        };
        self.rest = rest;
        Ok(Some(token))
    }

    /// The next key of a list, with its value unless that is a list, which is then open. None closes the list.
    fn entry(&mut self) -> Result<Option<(&'a str, Option<&'a str>)>, Fault> {
        match self.next()? {
            Some(Token::Close) => Ok(None),
            Some(Token::Word(key)) => match self.next()? {
                Some(Token::Word(value)) => Ok(Some((key, Some(value)))),
                Some(Token::Open) => Ok(Some((key, None))),
                Some(Token::Close) => Err(malformed(format!("the key {} has no value", quoted(key)))),
                None => Err(malformed("it is cut short")),
            },
            Some(Token::Open) => Err(malformed("a list has no key")),
            None => Err(malformed("it is cut short")),
        }
    }

    /// Passes over the rest of a list that is open.
    fn skip_list(&mut self) -> Result<(), Fault> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.entry()? {
                None => depth -= 1,
                Some((_, None)) => depth += 1,
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// The entries of an open list that are no lists themselves.
    fn plain_entries(&mut self, entries: &mut Vec<(&'a str, &'a str)>) -> Result<(), Fault> {
        entries.clear();
        while let Some((key, value)) = self.entry()? {
            match value {
                Some(value) => entries.push((key, value)),
                None => self.skip_list()?,
            }
        }
        Ok(())
    }

    /// Moves into the next graph, past such entries as `Creator`. Returns whether there is one.
    fn open_graph(&mut self) -> Result<bool, Fault> {
        while (Self { rest: self.rest }).next()?.is_some() {
            match self.entry()?.ok_or_else(|| malformed("a bracket closes no list"))? {
                ("graph", None) => return Ok(true),
                (_, None) => self.skip_list()?,
                _ => {}
            }
        }
        Ok(false)
    }
}

/// Whether a file that starts with `text` is GML.
pub(in crate::read) fn is_start(text: &str) -> bool {
    Tokens { rest: text }.open_graph().unwrap_or(false)
}

/// A string without its entities, such as `&#233;`. A bare ampersand is common, and stays.
fn unescaped(text: &str) -> Result<Cow<'_, str>, Fault> {
    if !text.contains('&') {
        return Ok(text.into());
    }
    with_formats!("XML entities", Ok(quick_xml::escape::unescape(text).unwrap_or(text.into())))
}

#[derive(Default)]
struct Parser {
    keys: Keys,
    /// Of each node that is listed.
    labels: Vec<Option<String>>,
    network: Network,
    is_directed: bool,
    is_multigraph: bool,
}

pub(in crate::read) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let bytes = bytes_of(decoded(stream))?;
    let line_at = |offset: usize| 1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count() as u64;
    let text =
        str::from_utf8(&bytes).map_err(|error| Fault::Encoding.on_line(line_at(error.valid_up_to())))?;
    let (mut tokens, mut parser) = (Tokens { rest: text }, Parser::default());
    parser
        .parse(&mut tokens, options)
        .map_err(|fault| fault.on_line(line_at(text.len() - tokens.rest.len())))?;

    let Parser { keys, labels, mut network, is_directed, is_multigraph } = parser;
    let keys = keys.finish(&mut network.ends);
    if let Some(key) = keys.get(labels.len()) {
        return Err(malformed(format!("an edge names the id {}, which no node has", quoted(key))).into());
    }
    let labels: Vec<String> =
        labels.into_iter().zip(&keys).map(|(label, key)| label.unwrap_or(key.clone())).collect();
    let (ids, note) = ids_of_labels(&labels, || ids_of(&keys))?;
    let claims =
        Claims { direction: Direction::stated(Some(is_directed)), is_multigraph, ..Claims::default() };
    let mut draft = network.into_draft(ids, claims, options)?;
    draft.account.notes.extend(note);
    Ok(draft)
}

impl Parser {
    fn parse(&mut self, tokens: &mut Tokens<'_>, options: &ReadOptions) -> Result<(), Fault> {
        if !tokens.open_graph()? {
            return Err(Fault::OtherFormat { format: "GML", cause: "it has no \"graph [\"" });
        }
        let mut entries = Vec::new();
        while let Some(entry) = tokens.entry()? {
            match entry {
                ("node", None) => {
                    tokens.plain_entries(&mut entries).and_then(|()| self.add_node(&entries))?
                }
                ("edge", None) => {
                    if self.network.ends.len().is_multiple_of(EDGES_PER_CHECK) {
                        options.monitor.check()?;
                    }
                    tokens.plain_entries(&mut entries).and_then(|()| self.add_edge(&entries))?;
                }
                ("directed", Some(value)) => self.is_directed = value != "0",
                ("multigraph", Some(value)) => self.is_multigraph = value != "0",
                (_, None) => tokens.skip_list()?,
                (_, Some(_)) => {}
            }
        }
        if tokens.open_graph()? {
            return Err(Fault::Foreign { format: "a file of several graphs", export: "save one by itself" });
        }
        Ok(())
    }

    fn add_node(&mut self, entries: &[(&str, &str)]) -> Result<(), Fault> {
        self.keys.list(value(entries, "id").ok_or_else(|| malformed("a node has no id"))?)?;
        // igraph writes no label, but its vertices' names.
        let label = value(entries, "label").or(value(entries, "name")).filter(|label| !label.is_empty());
        self.labels.push(label.map(unescaped).transpose()?.map(Into::into));
        Ok(())
    }

    fn add_edge(&mut self, entries: &[(&str, &str)]) -> Result<(), Fault> {
        let mut end = |key| {
            self.keys.mention(value(entries, key).ok_or_else(|| malformed(format!("an edge has no {key}")))?)
        };
        self.network.add_edge([end("source")?, end("target")?])?;
        for &(key, value) in entries.iter().filter(|(key, _)| !["source", "target"].contains(key)) {
            let attribute = self.network.attribute(key)?;
            self.network.set(attribute, value);
        }
        Ok(())
    }
}

fn value<'a>(entries: &[(&str, &'a str)], key: &str) -> Option<&'a str> {
    entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}
