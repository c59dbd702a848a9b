//! `ctd sparsify`: a graph with fewer edges and nearly the same Laplacian.

use std::path::Path;

use ctd::Workload;
use ctd::io;

use super::Task;
use crate::Result;
use crate::account::Account;
use crate::session::Session;

pub struct Sparsify {
    pub epsilon: f64,
}

impl Task for Sparsify {
    fn check_output(&self, output: Option<&Path>) -> Result<()> {
        super::check_graph_output(output)
    }

    fn qualify(&self, account: &mut Account) {
        // Its resistances only steer the sampling.
        account.error = None;
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let sparse = session.index(Workload::default())?.sparsify(self.epsilon)?;
        session.console.hide_bar();
        let notes = io::write_graph(session.output(), &sparse, &session.source.ids)?;
        notes.iter().for_each(|note| session.console.note(note));
        session.console.note(&match (sparse.edge_count(), session.account.edges) {
            (kept, all) if kept < all => format!("{kept} of {all} edges are kept"),
            _ => "every edge is kept: the graph is already as sparse as this --epsilon allows".into(),
        });
        Ok(())
    }
}
