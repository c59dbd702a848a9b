//! What an index saves of its preparation, and when a saved one serves new options.

use std::sync::Arc;

use ctd_approx::{SavedSketch, Size, Stored};
use ctd_core::spectrum::LowRank;
use ctd_core::store::{Sections, Store, damaged};
use ctd_core::{Exact, Workload};
use ctd_directed::Kept;

use crate::plan::approximation::{Approximation, Sketching};
use crate::plan::engine::Engine;
use crate::{AnyGraph, Graph, Index, Method, Options, Result};

/// The solvers of an index, held while they are written.
#[derive(Default)]
pub(crate) struct Prepared {
    exact: Option<Exact>,
    /// The graph that it solves, where that stands for a reversible chain.
    reversible: Option<Graph>,
    of_arcs: Option<Kept>,
}

impl Prepared {
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        self.exact.iter().for_each(|exact| exact.save(sections));
        self.reversible.iter().for_each(|graph| graph.save(sections));
        self.of_arcs.iter().for_each(|kept| kept.save(sections));
    }
}

/// The approximation in an index file, if it is as accurate as the options ask.
fn load(store: &Arc<dyn Store>, graph: &Graph, options: &Options) -> Result<Option<Approximation>> {
    let serves = |method: Method, dim: usize, error: f64| {
        [Method::Auto, method].contains(&options.method)
            && options.epsilon.is_none()
            && options.dim.is_none_or(|wanted| wanted == dim)
            && options.error.is_none_or(|allowed| allowed >= error)
    };
    if let Some(sketch) = SavedSketch::open(store, graph.node_count())? {
        let (summary, size) = (sketch.summary(), sketch.summary().size());
        let promised = if let Size::Error(error) = size { error } else { summary.error() };
        if serves(Method::Sketch, summary.dim as usize, promised) {
            if !sketch.is_audited() {
                options.monitor.note(
                    "this sketch was saved before ctd checked its sketches, and may be far off between parts of \
                     the graph that few edges join; make the index again",
                )?;
            }
            let stored = Result::Ok(Box::new(sketch) as _).into();
            return Ok(Some(Approximation::Sketch(Sketching { size, is_forced: true, stored })));
        }
    }
    if store.has("lowrank.summary") {
        let [rank, shortfall]: [f64; 2] = store.numbers("lowrank.summary")?;
        let rank = rank as usize;
        if serves(Method::LowRank, rank, shortfall) {
            let made = LowRank::from_rows(graph.clone(), rank, store.array("lowrank.rows")?, shortfall);
            return Ok(Some(Approximation::LowRank {
                rank,
                made: made.map_err(|_| damaged("lowrank.rows"))?.into(),
            }));
        }
    }
    Ok(None)
}

impl Index {
    /// An index that takes from `store` all that serves `options`.
    ///
    /// The error that it was saved with holds unless they state their own accuracy.
    pub(crate) fn from_saved(graph: AnyGraph, store: Arc<dyn Store>, options: &Options) -> Result<Self> {
        options.validate()?;
        let [saved] = store.numbers("index.error")?;
        let is_silent = options.method == Method::Auto && options.dim.is_none() && options.epsilon.is_none();
        let own = &Options { error: options.error.or(is_silent.then_some(saved)), ..options.clone() };
        own.validate().map_err(|_| damaged("index.error"))?;
        let mut index = Self::assemble(graph, Some(store), own)?;
        if let Engine::Edges { solvers, .. } = &index.engine
            && let Some(store) = &solvers.saved
            && let Some(found) = load(store, &solvers.graph, options)?
        {
            index.approximation = Arc::new(found);
        }
        Ok(index)
    }

    /// Prepares for queries at length, and returns the solvers that are to be saved.
    pub(crate) fn prepare_to_save(&self) -> Result<Prepared> {
        self.prepare()?;
        if let Some(chains) = self.chains() {
            return Ok(Prepared { of_arcs: Some(chains.kept()), ..Prepared::default() });
        }
        // A saved approximation needs no solver, but the one beside it is to be kept.
        if self.solvers().saved.as_deref().is_some_and(Exact::is_saved_in) {
            self.solvers_for(Workload::default())?;
        }
        let reversible = self.graph().is_directed().then(|| self.undirected().clone());
        Ok(Prepared { exact: self.solvers().current(), reversible, of_arcs: None })
    }

    /// Adds the sections of the error and of any approximation.
    pub(crate) fn save_accuracy<'a>(&'a self, sections: &mut Sections<'a>) -> Result<()> {
        sections.add_copy("index.error", &[self.error]);
        if let Some(low_rank) = self.approximation.low_rank() {
            sections.add_copy("lowrank.summary", &[low_rank.rank() as f64, low_rank.shortfall()]);
            sections.add("lowrank.rows", low_rank.rows());
        }
        self.sketch()?.into_iter().for_each(|sketch| sketch.save(sections));
        Ok(())
    }
}
