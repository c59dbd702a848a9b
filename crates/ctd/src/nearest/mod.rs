//! The nearest nodes to each of many sources, and recommendations.
//!
//! Sources go through in blocks. Each gets a shortlist: from its column of L⁺ ([`screen`]), from
//! approximate coordinates ([`products`]), or simply every target if those are few. Whatever on it is
//! still unsettled is then asked of the ordinary measures, and the list is put in [`order`].

mod bounds;
mod hubs;
mod order;
mod plan;
mod points;
mod pools;
mod products;
mod query;
mod ranker;
mod screen;

use hubs::Hubs;
use pools::Pools;
pub use query::{Nearest, Ranking};
use ranker::Ranker;

use crate::{Error, Graph, Index, Node, Result, Workload};

impl Nearest {
    /// The work of ranking for `sources`, as a hint for [`Options::workload`](crate::Options::workload).
    pub fn workload(&self, graph: &Graph, sources: &[Node]) -> Workload {
        Pools::new(graph, sources, self).map_or(Workload::default(), |pools| pools.workload(self.measure))
    }
}

impl Index {
    /// The nearest nodes to each of `sources`, leaving out the source itself and other components.
    ///
    /// Values that agree to within half of the error, and at most 5e-7, are tied and go in node order.
    /// The monitor hears if a distance has done little but rank the nodes by degree.
    ///
    /// ```
    /// use ctd::{Graph, Index, Nearest, Options};
    ///
    /// let path = Graph::from_edges((0..4).map(|u| (u, u + 1, 1.0)))?;
    /// let ranking = Index::build(path, &Options::default())?.nearest(&[2], &Nearest::new(3))?;
    /// assert_eq!(ranking.targets, [1, 3, 0]);
    /// # Ok::<(), ctd::Error>(())
    /// ```
    pub fn nearest(&self, sources: &[Node], query: &Nearest) -> Result<Ranking> {
        let mut all = Ranking::default();
        self.nearest_into(sources, query, |rows| {
            all.extend(rows);
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }

    /// The same rows, passed to `sink` a block of sources at a time, so that memory does not grow with them.
    pub fn nearest_into<E: From<Error>>(
        &self,
        sources: &[Node],
        query: &Nearest,
        mut sink: impl FnMut(&Ranking) -> Result<(), E>,
    ) -> Result<(), E> {
        if query.k == 0 {
            return Err(Error::Invalid("k must be at least 1".into()).into());
        }
        if query.measure.needs_costs() && self.graph().weighted_costs().is_none() {
            return Err(Error::NoCosts.into());
        }
        let pools = Pools::new(self.graph(), sources, query)?;
        if !sources.is_empty() {
            let mut ranker = Ranker::start(self, &pools, query, sources.len())?;
            let mut hubs = Hubs::new(&pools, query);
            for block in pools.blocks(sources, ranker.length()) {
                let rows = ranker.rank(block)?;
                hubs.iter_mut().for_each(|hubs| hubs.count(&rows));
                sink(&rows)?;
            }
            if let Some(remark) = hubs.and_then(Hubs::remark) {
                self.job.monitor.note(&remark)?;
            }
        }
        Ok(())
    }

    /// The `k` best of `items` for each of `users`, by cosine, leaving out those that the user has.
    ///
    /// It takes one solve a user. For another measure, or to stream, pass [`Nearest::recommending`] to
    /// [`nearest`](Self::nearest) or [`nearest_into`](Self::nearest_into).
    pub fn recommend(
        &self,
        users: &[Node],
        items: impl IntoIterator<Item = Node>,
        k: usize,
    ) -> Result<Ranking> {
        self.nearest(users, &Nearest::recommending(items, k))
    }
}
