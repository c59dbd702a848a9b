//! One run: the graph is read, a command works on it, and the account is given.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::time::Instant;

use ctd::io::{IdList, Ids, Kind, ReadOptions, TableWriter};
use ctd::{Graph, Index, Options, Source, Workload};

use crate::Result;
use crate::account::Account;
use crate::console::Console;
use crate::plan::Plan;
use crate::table::Table;

/// What every command works with.
pub struct Session {
    pub source: Source,
    pub options: Options,
    pub console: Console,
    pub account: Account,
    output: Option<PathBuf>,
    /// The index that has done the work.
    index: Option<Index>,
}

pub fn run(plan: Plan, console: &Console) -> Result<()> {
    let started = Instant::now();
    console.start("reading", 1);
    let source = Source::read(&plan.graph, &ReadOptions { monitor: console.monitor(), ..plan.reading })?;
    let account = Account {
        version: env!("CARGO_PKG_VERSION"),
        command: plan.name,
        input: source.account.clone(),
        nodes: source.graph.node_count(),
        edges: source.graph.edge_count(),
        components: source.graph.components().count(),
        threads: rayon::current_num_threads(),
        ..Account::default()
    };
    console.say(&account.opening(&plan.graph));
    console.start("preparing", 1);

    let options = plan.options.monitor(console.monitor());
    // The system reclaims gigabytes faster than they can be freed piece by piece.
    let session = &mut *ManuallyDrop::new(Session {
        source,
        options,
        console: console.clone(),
        account,
        output: plan.output,
        index: None,
    });
    plan.task.run(session).map_err(|failure| failure.with_ids(&session.source.ids))?;

    let account = &mut session.account;
    session.index.iter().for_each(|index| account.record(&index.report()));
    plan.task.qualify(account);
    (account.notes, account.seconds) = (console.notes(), started.elapsed().as_secs_f64());
    console.hide_bar();
    console.say(&account.closing());
    plan.report.map_or(Ok(()), |path| account.save(&path))
}

impl Session {
    pub fn graph(&self) -> Graph {
        self.source.graph.clone()
    }

    pub fn ids(&self) -> Ids {
        self.source.ids.clone()
    }

    /// The file for the result, unless it goes to standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// Starts the result. Do so before long work, since a table that its format cannot hold is refused here.
    pub fn table(&self, columns: &[(impl AsRef<str>, Kind)]) -> Result<Table> {
        Ok(Table::new(TableWriter::create(self.output(), &self.source.ids, columns)?, self))
    }

    /// The same for a matrix with a column for each of `targets`.
    pub fn square_table(&self, targets: &IdList) -> Result<Table> {
        Ok(Table::new(TableWriter::square(self.output(), &self.source.ids, targets)?, self))
    }

    /// Prepares the graph for `work`.
    pub fn index(&mut self, work: Workload) -> Result<Index> {
        self.index_with(&self.options.clone().workload(work))
    }

    pub fn index_with(&mut self, options: &Options) -> Result<Index> {
        Ok(self.index.insert(self.source.index(options)?).clone())
    }

    /// Fails if costs are `needed` and the graph has none.
    pub fn check_costs(&self, needed: bool) -> Result<()> {
        if needed && self.source.graph.weighted_costs().is_none() {
            return Err(ctd::Error::NoCosts.into());
        }
        Ok(())
    }
}
