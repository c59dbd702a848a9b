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
    saved: Option<Arc<dyn Store>>,
}

impl Source {
    /// Reads a graph file, or maps a saved index. An index takes no options on how to read it.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> io::Result<Self> {
        let path = path.as_ref();
        if !IndexFile::is_at(path) {
            let Loaded { graph, ids, account } = io::read_graph(path, options)?;
            return Ok(Self { graph, ids, account: Some(account), saved: None });
        }
        let open = || -> io::Result<Self> {
            if let Some(flag) = options.flags().first() {
                return Err(Fault::Usage(format!(
                    "{flag} does not apply to a saved index; give it to ctd index"
                ))
                .into());
            }
            let file: Arc<dyn Store> = Arc::new(IndexFile::open(path)?);
            let (graph, ids) = (Graph::load(&*file)?, Ids::load(&*file)?);
            ensure(ids.len() == graph.node_count(), "ids")?;
            Ok(Self { graph, ids, account: None, saved: Some(file) })
        };
        open().map_err(|error| io::Error { path: Some(path.into()), ..error })
    }

    /// Prepares an index, from what was saved as far as that serves `options`.
    pub fn index(&self, options: &Options) -> Result<Index> {
        Index::prepare(self.graph.clone(), self.saved.clone(), options)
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

    /// Maps a saved index. Its accuracy is the default; a tighter error in `options` solves afresh.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> io::Result<(Self, Ids)> {
        let source = Source::read(path, &ReadOptions::default())?;
        Ok((source.index(options)?, source.ids))
    }
}
