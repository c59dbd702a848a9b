//! `ctd distance`: measures of pairs, streamed in batches.

mod batches;
mod layout;

use std::path::{Path, PathBuf};

use batches::{Batch, Batches};
use ctd::io::{Column, IdList, Kind, Unknown};
use ctd::{Measure, Pairs};
use layout::Layout;

use super::Task;
use crate::Result;
use crate::lists::{Chosen, count_unknown};
use crate::session::Session;
use crate::table::WithError;

/// A matrix up to this size is held whole, which halves the work and makes it exactly symmetric.
const HELD_BYTES: u64 = 1 << 30;

pub struct Distance {
    pub selection: Selection,
    pub measures: Vec<Measure>,
    pub with_error: WithError,
    /// A matrix from row to column, rather than a row for each pair.
    pub square: bool,
    pub unknown: Unknown,
}

pub enum Selection {
    Listed { path: PathBuf, keep_columns: bool },
    Among(Chosen),
    Between(Chosen, Chosen),
    Edges,
}

impl Task for Distance {
    fn inputs(&self) -> [Option<&Path>; 2] {
        match &self.selection {
            Selection::Listed { path, .. } => [Some(path), None],
            Selection::Among(nodes) => [nodes.path(), None],
            Selection::Between(sources, targets) => [sources.path(), targets.path()],
            Selection::Edges => [None; 2],
        }
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        session.check_costs(self.measures.iter().any(|measure| measure.needs_costs()))?;
        let (graph, ids) = (session.graph(), session.ids());
        let mut resolve = |nodes: &Chosen| nodes.resolve(&ids, self.unknown, session);
        match &self.selection {
            Selection::Edges => {
                let batches = Batches::of_nodes(Pairs::Edges, &graph, &self.measures);
                self.answer(batches, self.rows(Vec::new(), session)?, session)
            }
            Selection::Listed { path, keep_columns } => {
                let file = batches::PairFile { path, ids: &ids, unknown: self.unknown };
                let mut reader = file.open()?;
                let layout =
                    self.rows(if *keep_columns { reader.keep_columns() } else { Vec::new() }, session)?;
                self.answer(file.batches(&mut reader, &graph, &self.measures)?, layout, session)?;
                reader.notes().iter().for_each(|note| session.console.note(&note.to_string()));
                count_unknown(session, Some(path), reader.unknown(), self.unknown);
                Ok(())
            }
            Selection::Among(nodes) => {
                let nodes = resolve(nodes)?;
                let room = session.options.max_memory.map_or(HELD_BYTES, |bytes| HELD_BYTES.min(bytes / 2));
                let fits = (nodes.len() as u64).pow(2) <= room / size_of::<f64>() as u64;
                match self.square {
                    true if fits && nodes.nodes().len() == nodes.len() => self.whole_matrix(&nodes, session),
                    square => self.cross(&nodes, square.then_some(&nodes), session),
                }
            }
            Selection::Between(sources, targets) => {
                let (sources, targets) = (resolve(sources)?, resolve(targets)?);
                self.cross(&sources, Some(&targets), session)
            }
        }
    }
}

impl Distance {
    fn rows(&self, kept: Vec<(String, Kind)>, session: &Session) -> Result<Layout<'static>> {
        Layout::rows(kept, &self.measures, self.with_error, session)
    }

    fn whole_matrix(&self, list: &IdList, session: &mut Session) -> Result<()> {
        let (table, nodes) = (session.square_table(list)?, list.nodes());
        let index = session.index(Pairs::Among(&nodes).workload(&session.source.graph, &self.measures))?;
        let matrix = index.matrix(&nodes, self.measures[0])?;
        table.write_whole(&[Column::Listed(list), Column::Matrix(&matrix, nodes.len())])
    }

    /// Each of `sources` against each of `targets` or, without those, against each later one of its own.
    fn cross(&self, sources: &IdList, targets: Option<&IdList>, session: &mut Session) -> Result<()> {
        let layout = match targets {
            Some(targets) if self.square => Layout::matrix(sources, targets, session)?,
            _ => self.rows(Vec::new(), session)?,
        };
        let (graph, lists) = (session.graph(), batches::Lists::new(sources, targets));
        self.answer(lists.batches(&graph, &self.measures), layout, session)
    }

    /// Writes each batch while the next is computed.
    fn answer(&self, mut batches: Batches<'_>, mut layout: Layout<'_>, session: &mut Session) -> Result<()> {
        let index = session.index(batches.work)?;
        let (console, mut done) = (&session.console, 0);
        let mut compute = || -> Result<Option<(Batch<'_>, Vec<Vec<f64>>)>> {
            let Some(batch) = batches.stream.next().transpose()? else { return Ok(None) };
            let pairs = batch.pairs().len() as u64;
            match batches.count {
                Some(count) if count <= pairs => {}
                Some(count) => console.stage(&format!("{done} of {count} pairs done")),
                None => console.stage(&format!("{done} pairs done")),
            }
            done += pairs;
            let estimates = index.estimates(batch.pairs(), &self.measures)?;
            let columns = estimates.into_iter().flat_map(|column| self.with_error.columns(&column));
            let columns = columns.map(|column| batch.spread(column)).collect();
            Ok(Some((batch, columns)))
        };
        let mut ready = compute()?;
        while let Some((batch, columns)) = ready {
            let (written, next) = rayon::join(|| layout.write(&batch, columns), &mut compute);
            ready = written.and(next)?;
        }
        layout.finish()
    }
}
