//! The measures of one node, and Kemeny's constant: all that rests on π.

use ctd_core::{Error, Estimate, Job, Node, NodeMeasure, Pair, Result};

use crate::accuracy::{certify, fill, product};
use crate::chains::Chains;
use crate::solver::Tolls;
use crate::solver::dense::Dense;
use crate::solver::runs::Run;
use crate::toll::Toll;
use crate::work;

const OUT_OF_RANGE: Error = Error::Overflow { what: "the ratio of the stationary shares" };

impl Chains {
    /// Whether `measure` has a meaning for arcs.
    pub fn has_node_measure(measure: NodeMeasure) -> bool {
        use NodeMeasure::{Component, Degree, ReturnCost, ReturnTime, Stationary};
        matches!(measure, Degree | Component | Stationary | ReturnTime | ReturnCost)
    }

    /// A measure of every node.
    pub fn of_nodes(&self, measure: NodeMeasure, job: &Job) -> Result<Vec<Estimate>> {
        let (graph, components) = (self.graph(), self.graph().components());
        let (toll, otherwise) = match measure {
            NodeMeasure::Degree => return Ok(graph.degrees().iter().copied().map(Estimate::exact).collect()),
            NodeMeasure::Component => {
                return Ok(components.labels().iter().map(|&own| Estimate::exact(own.into())).collect());
            }
            NodeMeasure::Stationary => (None, 0.0),
            NodeMeasure::ReturnTime => (Some(Toll::Time), f64::INFINITY),
            NodeMeasure::ReturnCost => (Some(Toll::Cost), f64::INFINITY),
            _ => return Err(Error::Directed { what: measure.to_string() }),
        };
        toll.map_or(Ok(()), |toll| toll.on(graph).map(drop))?;
        let (nodes, mut values) =
            (Vec::from_iter(graph.nodes()), vec![Estimate::exact(otherwise); graph.node_count()]);
        let has_value = |&node: &usize| {
            components.is_recurrent(node as Node) && (toll.is_none() || graph.degrees()[node] > 0.0)
        };
        let places: Vec<usize> = (0..nodes.len()).filter(has_value).collect();
        fill(&mut values, &places, &nodes, |nodes| self.by_shares(nodes, toll, job))?;
        Ok(values)
    }

    /// The mean steps to a node that is drawn by its stationary share; infinite unless the graph is strongly connected.
    pub fn kemeny(&self, job: &Job) -> Result<Estimate> {
        if let Some(plain) = self.plain_kemeny() {
            return Ok(plain);
        }
        self.prepare(work::kemeny(self.graph()), job)?;
        let (nodes, job) = (Vec::from_iter(self.graph().nodes()), &job.tightened(0.5));
        let shares = self.shares(&nodes, job)?;
        // It is the same from every start, and from the commonest node least cancels.
        let start = self.closed(0, job).0.solver(work::stationary(), job)?.commonest();
        let times =
            self.passages(&Vec::from_iter(nodes.iter().map(|&node| [start, node])), Toll::Time, job)?;
        Ok(shares.into_iter().zip(times).map(|(share, time)| product(share, time)).sum())
    }

    /// Kemeny's constant, if that takes no solver.
    pub(super) fn plain_kemeny(&self) -> Option<Estimate> {
        match self.graph().components().sizes() {
            [] | [1] => Some(Estimate::exact(0.0)),
            [_] => None,
            _ => Some(Estimate::exact(f64::INFINITY)),
        }
    }

    /// π at `nodes`, which are in closed components.
    pub(super) fn shares(&self, nodes: &[Node], job: &Job) -> Result<Vec<Estimate>> {
        self.by_shares(nodes, None, job)
    }

    /// The same, or else the `toll` of a return to each: that of a mean step, over π.
    fn by_shares(&self, nodes: &[Node], toll: Option<Toll>, job: &Job) -> Result<Vec<Estimate>> {
        let (graph, components) = (self.graph(), self.graph().components());
        let kind = toll.unwrap_or(Toll::Time);
        let (toll_at, mut dense) = (kind.on(graph)?, Dense::default());
        let value = |share: Estimate, mean: Estimate| match (share, toll) {
            (Estimate::UNKNOWN, _) => Err(OUT_OF_RANGE),
            (_, None) => Ok(share),
            (_, Some(Toll::Time)) => Ok(Estimate::exact(1.0) / share),
            (_, Some(Toll::Cost)) => Ok(mean / share),
        };
        let pairs: Vec<Pair> = nodes.iter().map(|&node| [node; 2]).collect();
        let (groups, local) = self.by_component(&pairs, (0..nodes.len()).collect());
        let mut values = vec![Estimate::UNKNOWN; nodes.len()];
        for Run { hub: component, places } in groups {
            let members = components.members(component as usize);
            fill(&mut values, &places, &local, |nodes| {
                if self.is_minor(component as usize) {
                    dense.factor(graph, members, |node| Some(components.place(node)));
                    let shares = dense.shares();
                    let mean = shares.mean(&Vec::from_iter(members.iter().map(|&node| toll_at(node))));
                    return nodes.iter().map(|&[node, _]| value(shares.at(node), mean)).collect();
                }
                let (closed, job) = &self.closed(component as usize, job);
                closed.answer(nodes, work::stationary(), job, |solver, nodes| {
                    let mean = solver.mean_toll(Tolls { kind, at: &|node| toll_at(members[node as usize]) });
                    nodes.iter().map(|&[node, _]| value(solver.share(node), mean)).collect()
                })
            })?;
        }
        if values.iter().any(|own| own.value.is_infinite()) {
            return Err(Error::Overflow { what: "a return's cost" });
        }
        certify("a stationary share", &values, job).map(|()| values)
    }
}
