//! Shortlists from solves: a column for each source, read against the diagonal.
//!
//! With K_uv = ⟨e_u − μ, e_v − μ⟩ for a suitable mass μ, every measure follows from K_uu, K_vv and K_uv.
//! Errors are carried along, so a target whose value has cancelled stays on the list, unsettled.

use ctd_core::measures::{cosine, local_entry};
use ctd_core::{Columns, Exact, Job, Mass, Pseudoinverse, SolverKind};

use super::bounds;
use super::order::{Candidate, Order, Shortlist};
use super::pools::Pools;
use crate::{Estimate, Measure, Node, Result};

/// The targets of one component, ready to meet the sources' columns.
pub(super) struct Screen<'a> {
    pools: &'a Pools<'a>,
    order: Order<'a>,
    pub targets: &'a [Node],
    columns: Columns<'a>,
    /// Each target's [`own_term`](Self::own_term).
    pub terms: Vec<Estimate>,
    /// If those are only [`bounds`], what gives the true ones.
    postponed: Option<(&'a Exact, Mass)>,
    /// What turns resistances into steps or costs.
    total: f64,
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
        // A distance may take any mass. With the degrees, nodes that barely hang on do not swamp the rest.
        let (mass, total) = match order.measure {
            Measure::Pinv | Measure::Cosine => (Mass::Uniform, None),
            Measure::Cost => (Mass::Cost, Some(Mass::Cost)),
            Measure::CommuteCost => (Mass::Degree, Some(Mass::Cost)),
            Measure::Commute | Measure::Hitting | Measure::HittingBack => (Mass::Degree, Some(Mass::Degree)),
            _ => (Mass::Degree, None),
        };
        let totals = total.map(|total| total.totals(pools.graph)).transpose()?;
        let lists: Vec<&[Node]> = components.iter().map(|&component| pools.targets(component)).collect();
        let needs_diagonal = !matches!(order.measure, Measure::Pinv | Measure::HittingBack);
        let postpones = |component: usize| {
            let is_dear = exact.parts()[component].kind() == SolverKind::Cg;
            needs_diagonal && sketch.is_none() && is_dear && pools.spares_diagonal(component)
        };
        let at_once = components.iter().filter(|&&component| !postpones(component));
        let nodes: Vec<Node> = at_once.flat_map(|&component| pools.targets(component)).copied().collect();
        let solving = Job { error: order.error, monitor: job.monitor.clone() };
        let diagonal = match sketch {
            _ if !needs_diagonal || nodes.is_empty() => vec![Estimate::default(); nodes.len()],
            Some(sketch) => {
                sketch.diagonal(&nodes, mass, job)?.iter().map(|own| Estimate::exact(own.value)).collect()
            }
            None => exact.diagonal(&nodes, mass, &solving)?,
        };
        let (mut diagonal, least) = (diagonal.into_iter(), bounds::least_diagonal(pools.graph, mass)?);
        let screen = |(&component, columns): (&usize, _)| {
            let (targets, postponed) =
                (pools.targets(component), postpones(component).then_some((exact, mass)));
            let total = totals.as_ref().map_or(1.0, |totals| totals[component]);
            let screen = Self { pools, order, targets, columns, terms: Vec::new(), postponed, total };
            let term = |(&node, own): (&Node, Estimate)| screen.own_term(node, own);
            let terms = match postponed {
                Some(_) => targets.iter().map(|node| term((node, least(*node)))).collect(),
                None => targets.iter().zip(diagonal.by_ref()).map(term).collect(),
            };
            Self { terms, ..screen }
        };
        Ok(components.iter().zip(exact.columns(&lists, mass, &solving)?).map(screen).collect())
    }

    /// What the measure takes from the diagonal entry K_vv of `node`.
    pub fn own_term(&self, node: Node, diagonal: Estimate) -> Estimate {
        match self.order.measure {
            Measure::Cosine => diagonal.sqrt(),
            Measure::Amplified => diagonal - Estimate::exact(local_entry(self.pools.graph, [node; 2])),
            _ => diagonal,
        }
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
        match self.postponed {
            Some(solver) => bounds::shortlists(self, solver, sources, length, job),
            None => self.read(sources, length, &self.terms, &[], job),
        }
    }

    /// The same from these `terms`. A target whose term `is_bound` gets the best value that it could have.
    pub fn read(
        &self,
        sources: &[Node],
        length: usize,
        terms: &[Estimate],
        is_bound: &[bool],
        job: &Job,
    ) -> Result<Vec<Vec<Candidate>>> {
        let start = |source, own| (source, self.own_term(source, own), Shortlist::new(length));
        let lists = self.columns.fold(sources, job, start, |(source, own, list), place, product| {
            let mut value = self.value(*own, terms[place], product);
            // A greater length would bring a negative cosine nearer to zero.
            if self.order.measure == Measure::Cosine && is_bound.get(place) == Some(&true) {
                value.value = value.value.max(0.0);
            }
            if !list.rules_out(self.order.key(value)) {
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
