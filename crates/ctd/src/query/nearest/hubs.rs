//! Noticing when the degrees decide a ranking.
//!
//! On a well-connected graph R(u, v) ≈ 1/d_u + 1/d_v, and every list fills with the same few hubs.

use super::pools::Pools;
use super::query::Nearest;
use super::ranking::Ranking;
use crate::{Graph, Measure};

/// The hubs are the targets of highest degree: this many for each place in a list, but at most this share of all.
const HUBS_A_PLACE: usize = 3;
const MOST_HUBS: f64 = 0.2;

/// The degrees decide if the hubs fill this share of the rows. Fewer rows than this could do so by chance.
const DECISIVE: f64 = 0.5;
const LEAST_ROWS: usize = 3;

/// A tally of the rows that hubs take, in the largest component.
pub(super) struct Hubs<'a> {
    graph: &'a Graph,
    measure: Measure,
    hubs: usize,
    /// The highest degree of a target that is no hub.
    threshold: f64,
    rows: usize,
    hub_rows: usize,
}

impl<'a> Hubs<'a> {
    /// `None` for a similarity, for arcs, which have no cosine to suggest, or if there are too few targets to have hubs. The graph must have a node.
    pub fn new(pools: &Pools<'a>, query: &Nearest) -> Option<Self> {
        let (graph, targets) = (pools.graph, pools.targets(0));
        let hubs = query.k.saturating_mul(HUBS_A_PLACE).min((MOST_HUBS * targets.len() as f64) as usize);
        if query.measure.is_similarity() || pools.index.graph().is_directed() || hubs < query.k {
            return None;
        }
        let mut degrees: Vec<f64> = targets.iter().map(|&node| graph.degrees()[node as usize]).collect();
        let threshold = *degrees.select_nth_unstable_by(hubs, |a, b| b.total_cmp(a)).1;
        Some(Self { graph, measure: query.measure, hubs, threshold, rows: 0, hub_rows: 0 })
    }

    pub fn count(&mut self, rows: &Ranking) {
        for &target in rows.targets.iter().filter(|&&target| self.graph.components().of(target) == 0) {
            self.rows += 1;
            self.hub_rows += usize::from(self.graph.degrees()[target as usize] > self.threshold);
        }
    }

    /// What to tell the user, if the degrees have decided.
    pub fn remark(self) -> Option<String> {
        let Self { measure, hubs, rows, hub_rows, .. } = self;
        let share = hub_rows as f64 / rows as f64;
        (rows >= LEAST_ROWS && share >= DECISIVE).then(|| {
            format!(
                "the degrees decide this ranking by {measure}: the {hubs} nodes of highest degree take {:.0}% \
                 of its places; the measure cosine ranks by where nodes lie",
                100.0 * share
            )
        })
    }
}
