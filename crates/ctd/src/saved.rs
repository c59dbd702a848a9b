//! What an index saves of its preparation, and when a saved one serves new options.

use std::sync::Arc;

use ctd_approx::{SavedSketch, Size, Stored};
use ctd_core::spectrum::LowRank;
use ctd_core::store::{Sections, Store, damaged};

use crate::sketching::Sketching;
use crate::{Graph, Index, Method, Options, Result, Workload};

/// The approximation in an index file, if it is as accurate as the options ask.
#[derive(Default)]
pub(crate) struct Approximation {
    pub sketching: Option<Sketching>,
    pub low_rank: Option<LowRank>,
}

impl Approximation {
    pub fn load(store: &Arc<dyn Store>, graph: &Graph, options: &Options) -> Result<Self> {
        let serves = |method: Method, dim: usize, error: f64| {
            [Method::Auto, method].contains(&options.method)
                && options.epsilon.is_none()
                && options.dim.is_none_or(|wanted| wanted == dim)
                && options.error.is_none_or(|allowed| allowed >= error)
        };
        let sketch = SavedSketch::open(store, graph.node_count())?.filter(|sketch| {
            let sketch = sketch.summary();
            let promised = if let Size::Error(error) = sketch.size() { error } else { sketch.error() };
            serves(Method::Sketch, sketch.dim as usize, promised)
        });
        if sketch.as_ref().is_some_and(|sketch| !sketch.is_audited()) {
            options.monitor.note(
                "this sketch was saved before ctd checked its sketches, and may be far off between parts of \
                 the graph that few edges join; make the index again",
            )?;
        }
        let mut low_rank = None;
        if store.has("lowrank.summary") {
            let [rank, shortfall]: [f64; 2] = store.numbers("lowrank.summary")?;
            if serves(Method::LowRank, rank as usize, shortfall) {
                let whole =
                    LowRank::from_rows(graph.clone(), rank as usize, store.array("lowrank.rows")?, shortfall);
                low_rank = Some(whole.map_err(|_| damaged("lowrank.rows"))?);
            }
        }
        Ok(Self { sketching: sketch.map(Sketching::saved), low_rank })
    }
}

/// `options`, with the error that the index was saved with unless they state their own accuracy.
pub(crate) fn with_saved_error(store: &dyn Store, options: &Options) -> Result<Options> {
    let [saved] = store.numbers("index.error")?;
    let is_silent = options.method == Method::Auto && options.dim.is_none() && options.epsilon.is_none();
    let options = Options { error: options.error.or(is_silent.then_some(saved)), ..options.clone() };
    options.validate().map_err(|_| damaged("index.error")).map(|()| options)
}

impl Index {
    /// Adds the sections of whatever has been prepared.
    pub(crate) fn save_prepared<'a>(&'a self, sections: &mut Sections<'a>) -> Result<()> {
        sections.add_copy("index.error", &[self.job.error]);
        if let Some(low_rank) = self.shared.low_rank.get() {
            sections.add_copy("lowrank.summary", &[low_rank.rank() as f64, low_rank.shortfall()]);
            sections.add("lowrank.rows", low_rank.rows());
        }
        if let Some(sketch) = self.sketch()? {
            sketch.save(sections);
        }
        // An index that was saved without a factor would prepare an iterative solver, which is not saved.
        let is_iterative = self.shared.saved.as_ref().is_some_and(|saved| !saved.has("factor.0.nodes"));
        if !is_iterative || self.shared.exact.get().is_some() {
            self.exact(Workload::default())?.save(sections);
        }
        Ok(())
    }
}
