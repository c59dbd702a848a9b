//! Shortlists from solves: a column for each source, read against the diagonal.
//!
//! Errors are carried along, so a target whose value has cancelled stays on the list, unsettled.

use ctd_core::measures::Form;
use ctd_core::{ColumnReader, Exact, Job, Mass, Pseudoinverse};

use super::order::{Candidate, Order, Shortlist};
use super::pools::Pools;
use crate::{Estimate, Graph, Node, Result};

/// A lower bound is lowered by this factor, so that it never ties with a true value.
const CLEARANCE: f64 = 0.999;

/// The targets of one component, ready to meet the sources' columns.
pub(super) struct ColumnScreen<'a> {
    pub pools: &'a Pools<'a>,
    order: Order<'a>,
    /// The error of its solves.
    pub error: f64,
    pub targets: &'a [Node],
    columns: ColumnReader<'a>,
    /// Each target's [`own_term`](Self::own_term).
    pub terms: Vec<Estimate>,
    /// If those are only lower bounds, what gives the true ones.
    pub postponed: Option<(&'a Exact, Mass)>,
    /// What turns resistances into steps or costs.
    total: f64,
}

impl<'a> ColumnScreen<'a> {
    /// One for each of `components`. The diagonal comes from `sketch` if there is one, and is taken as it is.
    pub fn each(
        pools: &'a Pools<'a>,
        components: &[usize],
        (order, error): (Order<'a>, f64),
        (exact, sketch): (&'a Exact, Option<&dyn Pseudoinverse>),
        job: &Job,
    ) -> Result<Vec<Self>> {
        let (mass, needs_diagonal) = (order.form.centre(), order.form.needs_target_term());
        let totals = order.form.scale().map(|total| total.totals(pools.graph)).transpose()?;
        let lists: Vec<&[Node]> = components.iter().map(|&component| pools.targets(component)).collect();
        let postpones = |component: usize| {
            needs_diagonal
                && sketch.is_none()
                && exact.iterates_in(component)
                && pools.spares_diagonal(component)
        };
        let at_once = components.iter().filter(|&&component| !postpones(component));
        let nodes: Vec<Node> = at_once.flat_map(|&component| pools.targets(component)).copied().collect();
        let solving = Job { error, monitor: job.monitor.clone() };
        let diagonal = match sketch {
            _ if !needs_diagonal || nodes.is_empty() => vec![Estimate::default(); nodes.len()],
            Some(sketch) => {
                sketch.diagonal(&nodes, mass, job)?.iter().map(|own| Estimate::exact(own.value)).collect()
            }
            None => exact.diagonal(&nodes, mass, &solving)?,
        };
        let (mut diagonal, least) = (diagonal.into_iter(), least_diagonal(pools.graph, mass)?);
        let screen = |(&component, columns): (&usize, _)| {
            let (targets, postponed) =
                (pools.targets(component), postpones(component).then_some((exact, mass)));
            let total = totals.as_ref().map_or(1.0, |totals| totals[component]);
            let screen = Self { pools, order, error, targets, columns, terms: Vec::new(), postponed, total };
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
        self.order.form.own_term(self.pools.graph, node, diagonal)
    }

    /// For each of `sources`, the targets that may be among its first `length`, given their `terms`. A target
    /// whose term `is_bound` gets the best value that it could have.
    pub fn read(
        &self,
        sources: &[Node],
        length: usize,
        terms: &[Estimate],
        is_bound: &[bool],
        job: &Job,
    ) -> Result<Vec<Vec<Candidate>>> {
        let start = |source, own| {
            (source, self.own_term(source, own), Shortlist::new(length.min(self.targets.len())))
        };
        let lists = self.columns.fold(sources, job, start, |(source, own, list), place, product| {
            let mut value = self.order.form.combine(*own, terms[place], product) * self.total;
            // A greater length would bring a negative cosine nearer to zero.
            if self.order.form == Form::Cosine && is_bound.get(place) == Some(&true) {
                value.value = value.value.max(0.0);
            }
            if !list.rules_out(self.order.key(value)) {
                self.offer(list, [*source, self.targets[place]], value);
            }
        })?;
        Ok(lists.into_iter().map(|(_, _, list)| list.finish()).collect())
    }

    #[inline(never)]
    fn offer(&self, list: &mut Shortlist, pair: [Node; 2], value: Estimate) {
        if self.pools.admits(pair) {
            list.offer(self.order.candidate(pair, self.order.form.with_edge(self.pools.graph, pair, value)));
        }
    }
}

/// No K_vv is under (1 − μ_v)²/d_v, the energy of the best potential that differs from zero at v alone.
fn least_diagonal(graph: &Graph, mass: Mass) -> Result<impl Fn(Node) -> Estimate> {
    let (weight, totals) = (mass.of(graph)?, mass.totals(graph)?);
    Ok(move |node: Node| {
        let share = weight(node) / totals[graph.components().of(node)].max(f64::MIN_POSITIVE);
        Estimate::exact(CLEARANCE * (1.0 - share).powi(2) / graph.degrees()[node as usize])
    })
}
