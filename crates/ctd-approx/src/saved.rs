//! A stored sketch in an index file.

use ctd_core::store::{Guarded, Sections, Store, ensure};
use ctd_core::{Node, Pair, Result};
use rayon::prelude::*;

use crate::{GRAIN, Sketch};

/// Verifies the parts of a mapped [`Sketch`] that are about to be read.
pub struct SketchGuard {
    dim: usize,
    coordinates: Guarded<f32>,
    own: Guarded<f64>,
    link_starts: Guarded<u32>,
    link_nodes: Guarded<Node>,
    links: Guarded<f64>,
}

impl Sketch {
    /// Adds the sections `sketch.*`.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        sections.add_copy("sketch.summary", &[self.summary]);
        sections.add("sketch.coordinates", &self.coordinates);
        sections.add("sketch.own", &self.own);
        sections.add("sketch.link_starts", &self.link_starts);
        sections.add("sketch.link_nodes", &self.link_nodes);
        sections.add("sketch.links", &self.links);
    }

    /// Maps the saved sketch of `nodes` nodes, if there is one. Read nothing that its guard has not verified.
    pub fn load(store: &dyn Store, nodes: usize) -> Result<Option<(Self, SketchGuard)>> {
        if !store.has("sketch.summary") {
            return Ok(None);
        }
        let [summary]: [crate::Summary; 1] = store.numbers("sketch.summary")?;
        let guard = SketchGuard {
            dim: summary.dim as usize,
            coordinates: store.guarded("sketch.coordinates")?,
            own: store.guarded("sketch.own")?,
            link_starts: store.guarded("sketch.link_starts")?,
            link_nodes: store.guarded("sketch.link_nodes")?,
            links: store.guarded("sketch.links")?,
        };
        let sketch = Self {
            summary,
            coordinates: guard.coordinates.unverified(),
            own: guard.own.unverified(),
            link_starts: guard.link_starts.unverified(),
            link_nodes: guard.link_nodes.unverified(),
            links: guard.links.unverified(),
        };
        ensure(sketch.fits(nodes), "sketch")?;
        Ok(Some((sketch, guard)))
    }
}

impl SketchGuard {
    /// Verifies what the resistances of `pairs` are read from.
    pub fn verify_pairs(&self, pairs: &[Pair]) -> Result<()> {
        // So many touch nearly every piece of the file.
        if pairs.len() > GRAIN {
            return self.verify_all();
        }
        pairs.as_flattened().par_iter().with_min_len(64).try_for_each(|&node| {
            let node = node as usize;
            self.coordinates.get(node * self.dim..(node + 1) * self.dim)?;
            self.own.get(node..node + 1)?;
            let bounds = self.link_starts.get(node..node + 2)?;
            let links = bounds[0] as usize..bounds[1] as usize;
            self.link_nodes.get(links.clone()).and(self.links.get(links)).map(drop)
        })
    }

    /// Verifies the whole sketch.
    pub fn verify_all(&self) -> Result<()> {
        self.coordinates.all().and(self.own.all()).and(self.link_starts.all())?;
        self.link_nodes.all().and(self.links.all()).map(drop)
    }
}
