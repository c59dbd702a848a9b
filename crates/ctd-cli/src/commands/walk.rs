//! `ctd walk`: seeded random walks.

use ctd::io::{Column, Kind};
use ctd::walk::{Walker, Walks};

use super::Task;
use crate::Result;
use crate::session::Session;

pub struct Walk {
    pub start: String,
    pub steps: Option<u64>,
    pub until: Option<String>,
    pub count: u64,
}

impl Task for Walk {
    fn run(&self, session: &mut Session) -> Result<()> {
        let ids = session.ids();
        let walks = Walks {
            start: ids.resolve(&self.start)?,
            steps: self.steps,
            until: self.until.as_ref().map(|id| ids.resolve(id)).transpose()?,
            count: self.count,
            seed: session.options.seed,
        };
        let mut table =
            session.table(&[("walk", Kind::Integer), ("step", Kind::Integer), ("node", Kind::Id)])?;
        Walker::new(&session.source.graph).walk(&walks, &session.options.monitor, |visits| {
            let (numbers, steps, nodes): (Vec<_>, Vec<_>, Vec<_>) =
                visits.iter().map(|visit| (visit.walk as i64, visit.step as i64, visit.node)).collect();
            table.write(&[Column::Integers(&numbers), Column::Integers(&steps), Column::Nodes(&nodes)])
        })?;
        table.finish()
    }
}
