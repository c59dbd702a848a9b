//! Shortlists from solves: a column for each source, read against the diagonal.
//!
//! With K_uv = ⟨e_u − μ, e_v − μ⟩ for a suitable mass μ, every measure follows from K_uu, K_vv and K_uv.
//! Errors are carried along, so a target whose value has cancelled stays on the list, unsettled.

use ctd_core::measures::{cosine, local_entry};
use ctd_core::{Columns, Exact, Job, Mass, Pseudoinverse};

use super::order::{Candidate, Order, Shortlist};
use super::pools::Pools;
use crate::{Estimate, Measure, Node, Result};

/// The targets of one component, ready to meet the sources' columns.
pub(super) struct Screen<'a> {
    pools: &'a Pools<'a>,
    order: Order<'a>,
    targets: &'a [Node],
    columns: Columns<'a>,
    /// Each target's [`own_term`].
    terms: Vec<Estimate>,
    /// What turns resistances into steps or costs.
    total: f64,
}

/// What a measure takes from the diagonal entry K_vv of `node`.
fn own_term(pools: &Pools<'_>, measure: Measure, node: Node, diagonal: Estimate) -> Estimate {
    match measure {
        Measure::Cosine => diagonal.sqrt(),
        Measure::Amplified => diagonal - Estimate::exact(local_entry(pools.graph, [node; 2])),
        _ => diagonal,
    }
}

impl<'a> Screen<'a> {
    /// One for each of `components`. The diagonal comes from `sketch` if there is one, and is taken as it is.
    pub fn each(
        pools: &'a Pools<'a>,
        components: &[usize],
        order: Order<'a>,
        (exact, sketch): (&'a Exact, Option<&dyn Pseudoinverse>),
        job: &Job,
    ) -> Result<Vec<Self>> {
        let (mass, total) = match order.measure {
            Measure::Hitting | Measure::HittingBack => (Mass::Degree, Some(Mass::Degree)),
            Measure::Cost => (Mass::Cost, Some(Mass::Cost)),
            Measure::Commute => (Mass::Uniform, Some(Mass::Degree)),
            Measure::CommuteCost => (Mass::Uniform, Some(Mass::Cost)),
            _ => (Mass::Uniform, None),
        };
        let totals = total.map(|total| total.totals(pools.graph)).transpose()?;
        let lists: Vec<&[Node]> = components.iter().map(|&component| pools.targets(component)).collect();
        let (all, solving) = (lists.concat(), Job { error: order.error, monitor: job.monitor.clone() });
        let diagonal = match (order.measure, sketch) {
            (Measure::Pinv | Measure::HittingBack, _) => vec![Estimate::default(); all.len()],
            (_, Some(sketch)) => {
                sketch.diagonal(&all, mass, job)?.iter().map(|own| Estimate::exact(own.value)).collect()
            }
            (_, None) => exact.diagonal(&all, mass, &solving)?,
        };
        let mut terms = all.iter().zip(diagonal).map(|(&v, own)| own_term(pools, order.measure, v, own));
        let columns = exact.columns(&lists, mass, &solving)?;
        let screen = |((&component, targets), columns): ((&usize, &'a [Node]), _)| {
            let total = totals.as_ref().map_or(1.0, |totals| totals[component]);
            let terms = terms.by_ref().take(targets.len()).collect();
            Self { pools, order, targets, columns, terms, total }
        };
        Ok(components.iter().zip(lists).zip(columns).map(screen).collect())
    }

    /// The measure from the ends' own terms and K_uv. For `amplified` it lacks the term of an edge.
    #[inline(always)]
    fn value(&self, source: Estimate, target: Estimate, product: Estimate) -> Estimate {
        match self.order.measure {
            Measure::Pinv => product,
            Measure::Cosine => cosine(product, source, target),
            Measure::Hitting | Measure::Cost => (target - product) * self.total,
            Measure::HittingBack => (source - product) * self.total,
            _ => (source + target - product * 2.0) * self.total,
        }
    }

    /// For each of `sources`, the targets that may be among its first `length`.
    pub fn shortlists(&self, sources: &[Node], length: usize, job: &Job) -> Result<Vec<Vec<Candidate>>> {
        let Self { pools, order, .. } = *self;
        let start =
            |source, own| (source, own_term(pools, order.measure, source, own), Shortlist::new(length));
        let job = Job { error: order.error, monitor: job.monitor.clone() };
        let lists = self.columns.fold(sources, &job, start, |(source, own, list), place, product| {
            let value = self.value(*own, self.terms[place], product);
            if !list.rules_out(order.key(value)) {
                self.offer(list, [*source, self.targets[place]], value);
            }
        })?;
        Ok(lists.into_iter().map(|(_, _, list)| list.finish()).collect())
    }

    #[inline(never)]
    fn offer(&self, list: &mut Shortlist, pair: [Node; 2], mut value: Estimate) {
        if self.order.measure == Measure::Amplified && value.value.is_finite() {
            value.value = (value.value + 2.0 * local_entry(self.pools.graph, pair)).max(0.0);
        }
        if self.pools.admits(pair) {
            list.offer(self.order.candidate(pair, value));
        }
    }
}
