//! A graph from a file of any format, or from a saved index that stands for one.

use std::path::Path;
use std::sync::Arc;

use ctd_core::store::{Sections, Store, ensure};

use crate::io::{self, Account, Fault, Ids, IndexFile, Loaded, ReadOptions};
use crate::{Graph, Index, Options, Result};

/// A graph with its ids, read but not yet prepared.
#[derive(Clone)]
pub struct Source {
    /// The graph.
    pub graph: Graph,
    /// The ids of its nodes.
    pub ids: Ids,
    /// What was read, and how; none for a saved index.
    pub account: Option<Account>,
    saved: Option<Arc<IndexFile>>,
}

impl From<Loaded> for Source {
    fn from(Loaded { graph, ids, account }: Loaded) -> Self {
        Self { graph, ids, account: Some(account), saved: None }
    }
}

impl Source {
    /// Reads a graph file, or opens a saved index. An index takes no options on how to read it.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> io::Result<Self> {
        let path = path.as_ref();
        if !IndexFile::is_at(path) {
            return io::read_graph(path, options).map(Self::from);
        }
        let open = || -> io::Result<Self> {
            if let Some(setting) = options.settings().into_iter().next() {
                let refusal =
                    io::message!("{} does not apply to a saved index; give it to ctd index", setting);
                return Err(Fault::Conflict(refusal).into());
            }
            Self::load(IndexFile::open(path)?)
        };
        open().map_err(|error| io::Error { path: Some(path.into()), ..error })
    }

    fn load(file: IndexFile) -> io::Result<Self> {
        let store: &dyn Store = &file;
        let (graph, ids) = (Graph::load(store)?, Ids::load(store)?);
        ensure(ids.len() == graph.node_count(), "ids")?;
        let is_prepared = store.has("index.error");
        Ok(Self { graph, ids, account: None, saved: is_prepared.then(|| Arc::new(file)) })
    }

    /// The graph and its ids, or the whole saved index, for [`from_bytes`](Self::from_bytes) in another process.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        if let Some(file) = &self.saved {
            return file.to_bytes();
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
    pub fn with_graph(&self, graph: Graph) -> Self {
        Self { graph, ids: self.ids.clone(), account: None, saved: None }
    }

    /// Prepares an index, from what was saved as far as that serves `options`.
    pub fn index(&self, options: &Options) -> Result<Index> {
        let index = Index::prepare(self.graph.clone(), self.saved.clone().map(|file| file as _), options)?;
        let has_points = self.account.as_ref().is_some_and(|account| account.dimensions.is_some());
        Ok(Index { is_spatial: has_points || self.ids.grid().is_some(), ..index })
    }

    /// What a plot shows: the graph, its ids, and any places that its nodes have.
    #[cfg(feature = "plot")]
    pub fn subject(&self) -> io::plot::Subject<'_> {
        io::plot::Subject { graph: &self.graph, ids: &self.ids, account: self.account.as_ref() }
    }
}

impl Index {
    /// Writes the graph, `ids` and any factor, sketch or low-rank form to one file, whole or not at all.
    ///
    /// Build the index with [`Options::to_keep`], so that it prepares what serves later queries best.
    /// [`Ids::indices`] suits a graph without ids.
    pub fn save(&self, path: impl AsRef<Path>, ids: &Ids) -> io::Result<()> {
        let nodes = self.graph().node_count();
        if ids.len() != nodes {
            return Err(Fault::Usage(format!("there are {} ids for {nodes} nodes", ids.len())).into());
        }
        let mut sections = Sections::default();
        self.graph().save(&mut sections);
        ids.save(&mut sections);
        self.save_prepared(&mut sections)?;
        IndexFile::write(path.as_ref(), &sections)
    }

    /// Opens a saved index. Its accuracy is the default; a tighter error in `options` solves afresh.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> io::Result<(Self, Ids)> {
        let source = Source::read(path, &ReadOptions::default())?;
        Ok((source.index(options)?, source.ids))
    }
}
