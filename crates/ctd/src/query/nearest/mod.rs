//! The nearest nodes to each of many sources, and recommendations.
//!
//! Sources go through in blocks. Each gets a shortlist: from its column of L⁺ ([`screen`]), from
//! approximate coordinates ([`products`]), or simply every target if those are few. Whatever on it is
//! still unsettled is then asked of the ordinary measures, and the list is put in [`order`].

mod bounds;
mod directed;
mod hubs;
mod order;
mod points;
mod pools;
mod products;
mod query;
mod ranker;
mod ranking;
mod screen;
mod strategy;

use ctd_directed::Chains;
use directed::Lists;
use hubs::Hubs;
use pools::Pools;
pub use query::Nearest;
use ranker::{LazySolvers, Ranker};
pub use ranking::{Ranked, Ranking};

use super::arcs;
use super::distances::check_costs;
use crate::plan::{Demand, Query, Route, Rows};
use crate::{Error, Index, Node, Result};

impl Query for Nearest {
    type Answer = Ranking;
    const NAME: &'static str = "nearest";

    fn validate(&self) -> Result<()> {
        if self.k == 0 { Err(Error::Invalid("k must be at least 1".into())) } else { Ok(()) }
    }

    fn admit_arcs(&self) -> Result<()> {
        arcs::admit(&[self.measure_of_arcs()], Chains::has_measure)
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let query = &self.on(index.graph());
        check_costs(index.graph(), &[query.measure])?;
        match index.chains() {
            Some(chains) => Ok(Lists::new(index, chains, query)?.demand()),
            None => Ok(Pools::new(index, query)?.demand(query.measure.form())),
        }
    }

    fn answer(&self, route: &Route) -> Result<Ranking> {
        let mut all = Ranking::default();
        self.rows(route, |rows| {
            all.extend(rows);
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }
}

impl Rows for Nearest {
    fn rows<E: From<Error>>(
        &self,
        route: &Route,
        mut sink: impl FnMut(&Ranking) -> Result<(), E>,
    ) -> Result<(), E> {
        let query = &self.on(route.index.graph());
        if let Some(chains) = route.index.chains() {
            return Lists::new(&route.index, chains, query)?.rows(route, sink);
        }
        let pools = Pools::new(&route.index, query)?;
        if pools.sources.is_empty() {
            return Ok(());
        }
        let solvers = LazySolvers::of(route);
        let (mut ranker, mut hubs) = (Ranker::start(&solvers, &pools, query)?, Hubs::new(&pools, query));
        let is_shared = route.job().monitor.machines() > 1;
        let blocks = if is_shared {
            vec![&*pools.sources]
        } else {
            pools.blocks(&pools.sources, ranker.length()).collect()
        };
        for block in blocks {
            let rows = if is_shared { ranker.share(block)? } else { ranker.rank(block)? };
            hubs.iter_mut().for_each(|hubs| hubs.count(&rows));
            sink(&rows)?;
        }
        Ok(hubs.and_then(Hubs::remark).map_or(Ok(()), |remark| route.job().monitor.note(remark))?)
    }
}

impl Index {
    /// The nearest nodes to each of `sources`.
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
        self.ask(&query.clone().sources(sources.iter().copied()))
    }

    /// The `k` best of `items` for each of `users`, by cosine, leaving out those that the user has.
    /// [`Nearest::recommending`] has more options.
    pub fn recommend(
        &self,
        users: &[Node],
        items: impl IntoIterator<Item = Node>,
        k: usize,
    ) -> Result<Ranking> {
        self.nearest(users, &Nearest::recommending(items, k))
    }
}
