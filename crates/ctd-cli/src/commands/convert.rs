//! `ctd convert`: the graph in another format, or one of its matrices.

use ctd::io::{self, Matrix};

use super::Task;
use crate::Result;
use crate::session::Session;

pub struct Convert {
    pub matrix: Option<Matrix>,
}

impl Task for Convert {
    fn run(&self, session: &mut Session) -> Result<()> {
        let (output, graph, ids) = (session.output(), &session.source.graph, &session.source.ids);
        session.console.hide_bar();
        let notes = match self.matrix {
            Some(matrix) => io::write_matrix(output, graph, ids, matrix)?,
            None => io::write_graph(output, graph, ids)?,
        };
        notes.iter().for_each(|note| session.console.note(note));
        Ok(())
    }
}
