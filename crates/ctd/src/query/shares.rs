//! A streamed sketch in parts that add, so that machines can share the work.

use std::ops::Range;

use ctd_approx::Sketcher;
use ctd_core::{Error, Estimate, Measure, Pair, Result, measures};

use crate::index::Index;
use crate::plan::Demand;

impl Index {
    /// The sums for `measure` of `pairs` over some `blocks` of the sketch's columns.
    ///
    /// Indexes of the same graph and options that are [prepared for](Self::prepare_for) the same query make
    /// the same blocks, and the sums of different blocks add element by element. Starting from none, make
    /// and add blocks until there are as many as [`blocks_wanted`](Self::blocks_wanted);
    /// [`estimates_from`](Self::estimates_from) then gives what one machine would stream.
    pub fn partial_sums(&self, pairs: &[Pair], measure: Measure, blocks: Range<usize>) -> Result<Vec<f64>> {
        self.streaming(None, |sketcher| {
            sketcher.partial_sums(&self.apart(pairs)?, measure, blocks, &self.job)
        })
    }

    /// How many blocks `measure` of `pairs` needs in all, judged by the `sums` of the first ones, if any.
    pub fn blocks_wanted(&self, pairs: &[Pair], measure: Measure, sums: Option<&[f64]>) -> Result<usize> {
        self.streaming(sums, |sketcher| sketcher.blocks_wanted(&self.apart(pairs)?, measure, &self.job))
    }

    /// The `measure` of each pair from the added [`partial_sums`](Self::partial_sums) of the first blocks.
    pub fn estimates_from(&self, pairs: &[Pair], measure: Measure, sums: &[f64]) -> Result<Vec<Estimate>> {
        self.streaming(Some(sums), |sketcher| {
            Ok(measures::of_pairs(sketcher, pairs, &[measure], &self.job)?.remove(0))
        })
    }

    fn streaming<R>(&self, sums: Option<&[f64]>, work: impl FnOnce(&Sketcher<'_>) -> Result<R>) -> Result<R> {
        let Some(sketching) = self.approximation.sketching() else {
            return Err(Error::Invalid("partial sums need the method sketch".into()));
        };
        work(&Sketcher { sums, ..Sketcher::new(&self.plan(Demand::default())?, sketching.size) })
    }

    /// Those of `pairs` that have two different nodes of one component.
    fn apart(&self, pairs: &[Pair]) -> Result<Vec<Pair>> {
        self.graph().check_nodes(pairs.as_flattened())?;
        let components = self.graph().components();
        Ok(pairs.iter().copied().filter(|&[u, v]| u != v && components.connect([u, v])).collect())
    }
}
