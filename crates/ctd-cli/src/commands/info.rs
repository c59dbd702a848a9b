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

        if !self.measures.is_empty() {
            let index = session.index(self.measures.iter().map(|measure| measure.workload(&graph)).sum())?;
            for &measure in &self.measures {
                names.push(measure.word());
                values.push(index.info(measure)?);
            }
        }
        let numbers: Vec<_> = self.with_error.columns(&values).collect();
        let columns = [Column::Text(&names)].into_iter().chain(numbers.iter().map(|x| Column::Floats(x)));
        table.write_whole(&columns.collect::<Vec<_>>())
    }
}
