//! A graph from a file of any format, or from a saved index that stands for one.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ctd_core::store::{Sections, Store, ensure};

use crate::io::{self, Account, Fault, Ids, IndexFile, Loaded, ReadOptions, Side};
use crate::{AnyGraph, EdgeRows, Error, Index, Message, Node, Options, Result};

/// A graph with its ids, read but not yet prepared.
#[derive(Clone)]
pub struct Source {
    /// The graph.
    pub graph: AnyGraph,
    /// The ids of its nodes.
    pub ids: Ids,
    /// What was read, and how; none for a saved index.
    pub account: Option<Account>,
    saved: Option<Arc<IndexFile>>,
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("graph", &self.graph)
            .field("account", &self.account)
            .finish_non_exhaustive()
    }
}

impl From<Loaded> for Source {
    fn from(Loaded { graph, ids, account }: Loaded) -> Self {
        Self { graph, ids, account: Some(account), saved: None }
    }
}

impl Source {
    /// Reads a graph file, or opens a saved index. An index takes only the options that [amend](io::amend) a graph.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> io::Result<Self> {
        let path = path.as_ref();
        if !IndexFile::is_at(path) {
            return io::read_graph(path, options).map(Self::from);
        }
        let open = || -> io::Result<Self> {
            let source = Self::load(IndexFile::open(path)?)?;
            // It does no harm to say what the index knows.
            let mut rest = options.clone();
            rest.directed.take_if(|is_directed| *is_directed && source.graph.is_directed());
            if let Some(setting) = rest.settings().into_iter().next() {
                let refusal =
                    io::message!("{} does not apply to a saved index; give it to ctd index", setting);
                return Err(Fault::Conflict(refusal).into());
            }
            Ok(source)
        };
        let Self { graph, ids, saved, .. } =
            open().map_err(|error| io::Error { path: Some(path.into()), ..error })?;
        let io::Amended { graph, ids, notes, is_another_graph } = io::amend(graph, ids, options)?;
        notes.into_iter().try_for_each(|note| options.monitor.note(note))?;
        Ok(Self { graph, ids, account: None, saved: saved.filter(|_| !is_another_graph) })
    }

    fn load(file: IndexFile) -> io::Result<Self> {
        let store: &dyn Store = &file;
        let (graph, ids) = (AnyGraph::load(store)?, Ids::load(store)?);
        ensure(ids.len() == graph.node_count(), "ids")?;
        let is_prepared = store.has("index.error");
        Ok(Self { graph, ids, account: None, saved: is_prepared.then(|| Arc::new(file)) })
    }

    /// The graph and its ids, or the whole saved index, for [`from_bytes`](Self::from_bytes) in another process.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        if let Some(file) = &self.saved {
            return file.to_bytes_with(&self.ids);
        }
        let (mut sections, mut bytes) = (Sections::default(), Vec::new());
        self.graph.save(&mut sections);
        self.ids.save(&mut sections);
        IndexFile::write_to(&mut bytes, &sections).map(|()| bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        Self::load(IndexFile::from_bytes(bytes)?)
    }

    /// Another graph on the same nodes, such as a sparsifier.
    pub fn with_graph(&self, graph: impl Into<AnyGraph>) -> Self {
        Self { graph: graph.into(), ids: self.ids.clone(), account: None, saved: None }
    }

    /// The graph with each of `groups` as one node, which any member's id names. Groups must not overlap.
    pub fn merged(&self, groups: &[impl AsRef<[Node]>]) -> io::Result<Self> {
        let (graph, ids) = io::merge(&self.graph, &self.ids, groups)?;
        Ok(Self { graph, ids, account: None, saved: None })
    }

    /// The graph without the edges at the places `removed`, and then with those `added`, as `(u, v, weight)`.
    /// The ids stay.
    pub fn edited(
        &self,
        removed: &[usize],
        added: impl IntoIterator<Item = (Node, Node, f64)>,
    ) -> Result<Self> {
        let (ends, weights) = added.into_iter().map(|(u, v, weight)| ([u, v], weight)).unzip();
        let nodes = Some(self.graph.node_count());
        let added =
            self.graph.alike(EdgeRows { ends, weights: Some(weights), nodes, ..EdgeRows::default() })?;
        let rest = self.graph.without_edges(removed)?;
        Ok(self.with_graph(if added.edge_count() > 0 { rest.with_edges(&added)? } else { rest }))
    }

    /// An index of the graph, which takes from a saved one all that serves `options`.
    pub fn index(&self, options: &Options) -> Result<Index> {
        let mut index = match &self.saved {
            Some(file) => Index::from_saved(self.graph.clone(), file.clone(), options)?,
            None => Index::build(self.graph.clone(), options)?,
        };
        let has_points = self.account.as_ref().is_some_and(|account| account.dimensions.is_some());
        index.is_spatial = has_points || self.ids.grid().is_some();
        let ids = self.ids.clone();
        index.name = Arc::new(move |node| format!("{:?}", ids.name(node)));
        Ok(index)
    }

    /// The users and the items of a graph that was read as ratings, or as bipartite.
    pub fn users_and_items(&self) -> Option<[Range<Node>; 2]> {
        Some([self.ids.side(Side::Left)?, self.ids.side(Side::Right)?])
    }

    /// What a plot shows: the graph, its ids, and any places that its nodes have. Arcs are refused.
    #[cfg(feature = "plot")]
    pub fn subject(&self) -> Result<io::plot::Subject<'_>> {
        Ok(io::plot::Subject {
            graph: self.graph.undirected()?,
            ids: &self.ids,
            account: self.account.as_ref(),
        })
    }
}

impl Index {
    /// [Prepares](Self::prepare) for queries at length, and writes the graph, `ids` and any factor, sketch or
    /// low-rank form to one file, whole or not at all.
    ///
    /// [`Ids::indices`] suits a graph without ids.
    pub fn save(&self, path: impl AsRef<Path>, ids: &Ids) -> io::Result<()> {
        let nodes = self.graph().node_count();
        if ids.len() != nodes {
            return Err(Fault::Usage(format!("there are {} ids for {nodes} nodes", ids.len())).into());
        }
        let (prepared, mut sections) = (self.prepare_to_save()?, Sections::default());
        self.job.monitor.start("saving", 1, 0.0)?;
        self.graph().save(&mut sections);
        ids.save(&mut sections);
        self.save_accuracy(&mut sections)?;
        prepared.save(&mut sections);
        IndexFile::write(path.as_ref(), &sections)
    }

    /// Opens a saved index. Its accuracy is the default; a tighter error in `options` solves afresh.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> io::Result<(Self, Ids)> {
        let source = Source::read(path, &ReadOptions::default())?;
        Ok((source.index(options)?, source.ids))
    }
}

/// The cause of `error` and any remedy, with its nodes named by their `ids` and its columns counted from 1.
pub fn explain(error: &Error, ids: &Ids) -> Message {
    let name = |node: Node| if (node as usize) < ids.len() { ids.name(node) } else { node.to_string() };
    error.message(match *error {
        Error::Unbalanced { column, node, sum } => format!(
            "the currents of column {} sum to {sum}, not zero, in the component of {:?}; \
             take out of each component what is put into it",
            column + 1,
            name(node)
        ),
        Error::Unreachable { from, to } => {
            format!("no walk from {:?} reaches {:?}, which is in another component", name(from), name(to))
        }
        Error::MayNotArrive { from, to } => {
            format!("a walk from {:?} may never reach {:?}", name(from), name(to))
        }
        _ => error.to_string(),
    })
}
