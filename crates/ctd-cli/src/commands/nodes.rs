//! `ctd nodes`: measures of every node.

use ctd::io::{Column, Kind};
use ctd::{NodeMeasure, Workload};

use super::Task;
use crate::Result;
use crate::session::Session;
use crate::table::WithError;

pub struct Nodes {
    pub measures: Vec<NodeMeasure>,
    pub with_error: WithError,
}

impl Task for Nodes {
    fn run(&self, session: &mut Session) -> Result<()> {
        session.check_costs(self.measures.contains(&NodeMeasure::ReturnCost))?;
        let mut heads = vec![("node".to_owned(), Kind::Id)];
        for &measure in &self.measures {
            match measure {
                NodeMeasure::Component => heads.push((measure.to_string(), Kind::Integer)),
                _ => heads.extend(self.with_error.heads(measure.word())),
            }
        }
        let table = session.table(&heads)?;

        // The index prepares for the diagonal of L⁺ if a measure asks for it.
        let (graph, index) = (session.graph(), session.index(Workload::default())?);
        let mut numbers = Vec::new();
        for &measure in self.measures.iter().filter(|&&measure| measure != NodeMeasure::Component) {
            numbers.extend(self.with_error.columns(&index.node_estimates(measure)?));
        }

        let nodes: Vec<_> = graph.nodes().collect();
        let mut columns = vec![Column::Nodes(&nodes)];
        columns.extend(numbers.iter().map(|column| Column::Floats(column)));
        if let Some(place) = heads.iter().position(|head| head.1 == Kind::Integer) {
            columns.insert(place, Column::Unsigned(graph.components().labels()));
        }
        table.write_whole(&columns)
    }
}
