//! `ctd info`: counts, and measures of the whole graph.

use ctd::io::{Column, Kind};
use ctd::{Estimate, GraphMeasure};

use super::Task;
use crate::Result;
use crate::session::Session;
use crate::table::WithError;

pub struct Info {
    pub measures: Vec<GraphMeasure>,
    pub with_error: WithError,
}

impl Task for Info {
    fn run(&self, session: &mut Session) -> Result<()> {
        let heads = [("name".into(), Kind::Text)].into_iter().chain(self.with_error.heads("value"));
        let table = session.table(&heads.collect::<Vec<_>>())?;
        let graph = session.graph();
        let counts = ctd::counts(&graph).map(|(name, count)| (name, Estimate::exact(count)));
        let (mut names, mut values): (Vec<_>, Vec<_>) = counts.into_iter().unzip();

        let are_counts: Vec<bool> = names.iter().map(|&name| name != "volume").collect();

        if !self.measures.is_empty() {
            let index = session.index(self.measures.iter().map(|measure| measure.workload(&graph)).sum())?;
            for &measure in &self.measures {
                names.push(measure.word());
                values.push(index.info(measure)?);
            }
        }
        let numbers: Vec<_> = self.with_error.columns(&values).collect();
        let mut columns = vec![Column::Text(&names), Column::Amounts(&numbers[0], &are_counts)];
        columns.extend(numbers[1..].iter().map(|errors| Column::Floats(errors)));
        table.write_whole(&columns)
    }
}
