//! A stored sketch in an index file, which is read only as far as queries need it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use ctd_core::store::{Sections, Store, ensure};
use ctd_core::{Array, Estimate, Graph, Node, Pair, Result};
use rayon::prelude::*;

use crate::{Sketch, Stored, Summary};

/// Reading one pair's rows by themselves takes as long as this many bytes of the whole.
const BYTES_PER_PAIR: usize = 1 << 19;

/// The sketch of an index file.
pub struct SavedSketch {
    store: Arc<dyn Store>,
    summary: Summary,
    nodes: usize,
    whole: OnceLock<Sketch>,
    /// The pairs that have been read by themselves.
    excerpts: AtomicUsize,
}

impl Sketch {
    /// Adds the sections `sketch.*`.
    #[doc(hidden)]
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        sections.add_copy("sketch.summary", &[self.summary]);
        sections.add("sketch.coordinates", &self.coordinates);
        sections.add("sketch.own", &self.own);
        sections.add("sketch.link_starts", &self.link_starts);
        sections.add("sketch.link_nodes", &self.link_nodes);
        sections.add("sketch.links", &self.links);
        if self.is_audited {
            sections.add::<u8>("sketch.audited", &[]);
        }
    }
}

impl SavedSketch {
    /// Finds the saved sketch of `nodes` nodes, if there is one.
    pub fn open(store: &Arc<dyn Store>, nodes: usize) -> Result<Option<Self>> {
        if !store.has("sketch.summary") {
            return Ok(None);
        }
        let [summary]: [Summary; 1] = store.numbers("sketch.summary")?;
        let length = |name: &str| store.length(name).unwrap_or(usize::MAX);
        let fits = summary.is_valid()
            && length("sketch.coordinates") as u64 == 4 * summary.dim * nodes as u64
            && (length("sketch.own"), length("sketch.link_starts")) == (8 * nodes, 4 * (nodes + 1))
            && length("sketch.link_nodes") == length("sketch.links") / 2;
        ensure(fits, "sketch")?;
        Ok(Some(Self { store: store.clone(), summary, nodes, whole: OnceLock::new(), excerpts: 0.into() }))
    }

    /// Whether any rough solves that it came from were checked. Those of ctd 0.1 were not.
    pub fn is_audited(&self) -> bool {
        self.summary.bias == 0.0 || self.store.has("sketch.audited")
    }

    /// The sketch of just these `nodes`, which ascend, numbered from 0.
    fn excerpt(&self, nodes: &[Node]) -> Result<Sketch> {
        let rows: Vec<Row> = nodes.par_iter().map(|&node| self.row(node as usize)).collect::<Result<_>>()?;
        let (mut link_starts, mut link_nodes, mut links) = (vec![0], Vec::new(), Vec::new());
        for row in &rows {
            for (other, &link) in row.link_nodes.iter().zip(row.links.iter()) {
                if let Ok(place) = nodes.binary_search(other) {
                    link_nodes.push(place as Node);
                    links.push(link);
                }
            }
            link_starts.push(links.len() as u32);
        }
        Ok(Sketch {
            summary: self.summary,
            coordinates: rows.iter().flat_map(|row| row.coordinates.iter().copied()).collect(),
            own: rows.iter().map(|row| row.own).collect(),
            link_starts: link_starts.into(),
            link_nodes: link_nodes.into(),
            links: links.into(),
            is_audited: self.is_audited(),
        })
    }

    fn row(&self, node: usize) -> Result<Row> {
        let (store, dim) = (&*self.store, self.summary.dim as usize);
        let bounds: Array<u32> = store.items("sketch.link_starts", node..node + 2)?;
        let links = bounds[0] as usize..bounds[1] as usize;
        Ok(Row {
            coordinates: store.items("sketch.coordinates", node * dim..(node + 1) * dim)?.to_vec(),
            own: store.items("sketch.own", node..node + 1)?[0],
            link_nodes: store.items("sketch.link_nodes", links.clone())?.to_vec(),
            links: store.items("sketch.links", links)?.to_vec(),
        })
    }
}

/// What a sketch holds of one node.
struct Row {
    coordinates: Vec<f32>,
    own: f64,
    link_nodes: Vec<Node>,
    links: Vec<f64>,
}

impl Stored for SavedSketch {
    fn summary(&self) -> Summary {
        self.summary
    }

    fn is_read(&self) -> bool {
        self.whole.get().is_some()
    }

    fn whole(&self) -> Result<&Sketch> {
        if let Some(sketch) = self.whole.get() {
            return Ok(sketch);
        }
        let sketch = Sketch {
            summary: self.summary,
            coordinates: self.store.array("sketch.coordinates")?,
            own: self.store.array("sketch.own")?,
            link_starts: self.store.array("sketch.link_starts")?,
            link_nodes: self.store.array("sketch.link_nodes")?,
            links: self.store.array("sketch.links")?,
            is_audited: self.is_audited(),
        };
        Ok(self.whole.get_or_init(|| sketch))
    }

    /// Pairs are read by themselves until that has cost as much as reading the whole would.
    fn resistances(&self, graph: &Graph, pairs: &[Pair]) -> Result<Vec<Estimate>> {
        let excerpts = self.excerpts.fetch_add(pairs.len(), Relaxed) + pairs.len();
        if self.whole.get().is_some()
            || excerpts > 4 * self.summary.dim as usize * self.nodes / BYTES_PER_PAIR
        {
            return self.whole()?.resistances(graph, pairs);
        }
        let mut nodes = pairs.as_flattened().to_vec();
        nodes.sort_unstable();
        nodes.dedup();
        let place = |node: Node| nodes.partition_point(|&other| other < node) as Node;
        self.excerpt(&nodes)?.resistances(graph, &Vec::from_iter(pairs.iter().map(|pair| pair.map(place))))
    }
}
