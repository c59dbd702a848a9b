//! Many small graphs held as one, as graph networks batch them.

mod dense;

use std::borrow::Cow;

use ctd_core::measures;
use dense::Dense;
use rayon::prelude::*;

use crate::{Augment, EdgeRows, Error, Graph, Index, Measure, Node, Options, Pair, Pairs, Query, Result};

/// A graph whose nodes are each labelled with the small graph that they belong to.
///
/// For eigenvectors, [embed](Index::embed) the whole graph: each component has axes of its own.
///
/// ```
/// use ctd::{Batch, Graph, Measure, Options};
///
/// let both = Graph::from_edges([(0, 1, 1.0), (2, 3, 0.5)])?;
/// let values = Batch::new(&both, &[0, 0, 1, 1])?.distances(Measure::Resistance, &Options::default())?;
/// assert_eq!(values, [0.0, 1.0, 1.0, 0.0, 0.0, 2.0, 2.0, 0.0]);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    members: Vec<Member>,
}

/// One small graph, with its nodes numbered from 0 in their order.
#[derive(Clone, Debug, Default)]
struct Member {
    nodes: usize,
    /// Their numbers in the whole batch.
    numbers: Vec<Node>,
    ends: Vec<Pair>,
    weights: Vec<f64>,
}

impl Batch {
    /// Splits `graph` by `labels`, which number its small graphs from 0. No edge may join two of them.
    pub fn new(graph: &Graph, labels: &[u32]) -> Result<Self> {
        let (nodes, count) = (graph.node_count(), labels.iter().max().map_or(0, |&last| last as usize + 1));
        if labels.len() != nodes {
            return Err(Error::Invalid(format!("the batch labels {} nodes of {nodes}", labels.len())));
        }
        if count > nodes {
            return Err(Error::Invalid(format!("the batch numbers {count} graphs, but has {nodes} nodes")));
        }
        let mut members = vec![Member::default(); count];
        let mut place = |&label: &u32| {
            members[label as usize].nodes += 1;
            members[label as usize].nodes as Node - 1
        };
        let places: Vec<Node> = labels.iter().map(&mut place).collect();
        graph.nodes().for_each(|node| members[labels[node as usize] as usize].numbers.push(node));
        for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
            let [own, other] = [u, v].map(|end| labels[end as usize]);
            if own != other {
                return Err(Error::Invalid(format!(
                    "an edge joins node {u} of graph {own} to node {v} of graph {other}"
                )));
            }
            members[own as usize].ends.push([u, v].map(|end| places[end as usize]));
            members[own as usize].weights.push(weight);
        }
        Ok(Self { members })
    }

    /// Each graph's number of nodes.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.nodes)
    }

    /// Each graph's matrix of `measure` from row to column, one after another. The graphs have no costs.
    pub fn distances(&self, measure: Measure, options: &Options) -> Result<Vec<f64>> {
        options.validate()?;
        let entries: u64 = self.sizes().map(|nodes| (nodes as u64).pow(2)).sum();
        let memory = options.settings().memory;
        memory.check(
            "the answer",
            entries.saturating_mul(size_of::<f64>() as u64),
            "ask for less at a time",
        )?;
        // The free memory is looked up once, not for each graph.
        let own = options.clone().max_memory(memory.limit()).monitor(options.monitor.muted());
        let mut values = ctd_core::memory::zeros(entries as usize)?;
        let mut rest = values.as_mut_slice();
        let matrices: Vec<_> = self.sizes().filter_map(|nodes| rest.split_off_mut(..nodes * nodes)).collect();
        options.monitor.start("solving", self.members.len(), 0.0)?;
        self.members.par_iter().zip(matrices).try_for_each(|(member, matrix)| {
            member.fill(matrix, measure, &own)?;
            options.monitor.advance(1)
        })?;
        Ok(values)
    }

    /// Each graph's best edges to add, between nodes of the whole batch. A graph of several components
    /// gets those of its largest.
    pub fn additions(&self, query: &Augment, options: &Options) -> Result<Vec<Vec<Pair>>> {
        options.validate()?;
        query.validate()?;
        let (settings, job) = (options.settings(), options.job().muted());
        options.monitor.start("choosing edges", self.members.len(), 0.0)?;
        let each = |member: &Member| {
            let (graph, kept) = member.graph()?.largest_component();
            let steps = ctd_approx::augment(&graph, query.k, query.weight, &settings, &job)?;
            options.monitor.advance(1)?;
            Ok(steps
                .iter()
                .map(|step| step.pair.map(|end| member.numbers[kept[end as usize] as usize]))
                .collect())
        };
        self.members.par_iter().map(each).collect()
    }
}

impl Member {
    fn graph(&self) -> Result<Graph> {
        let (ends, weights) = (self.ends.clone(), Some(self.weights.clone()));
        Graph::from_rows(EdgeRows { ends, weights, nodes: Some(self.nodes), ..EdgeRows::default() })
    }

    fn fill(&self, matrix: &mut [f64], measure: Measure, options: &Options) -> Result<()> {
        if self.nodes == 0 {
            return Ok(());
        }
        let graph = self.graph()?;
        let nodes: Vec<Node> = graph.nodes().collect();
        if measure.follows_resistance() && Dense::suits(&graph) {
            let pairs: Vec<Pair> =
                Pairs::Among(&nodes).batches(&graph.clone().into()).flat_map(Cow::into_owned).collect();
            // Where digits are lost, the solvers know other ways.
            if let Ok(found) = measures::of_pairs(&Dense::new(&graph), &pairs, &[measure], &options.job()) {
                for (&[u, v], found) in pairs.iter().zip(&found[0]) {
                    matrix[u as usize * self.nodes + v as usize] = found.value;
                    matrix[v as usize * self.nodes + u as usize] = found.value;
                }
                return Ok(());
            }
        }
        let index = Index::build(graph, options)?;
        matrix.copy_from_slice(&index.matrix(&nodes, measure)?);
        Ok(())
    }
}
