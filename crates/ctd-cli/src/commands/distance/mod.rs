//! `ctd distance`: measures of pairs, streamed in batches.

mod batches;
mod layout;

use std::path::Path;

use clap::Args;
use ctd::io::{Column, IdList, Kind, OutputFormat, PairReader, ReadOptions};
use ctd::{Answers, DistanceMatrix, Distances, Measure, Options, Pairs};

use self::batches::{Batches, Crossed, PairRows};
use self::layout::Layout;
use super::choice::{Choice, PAIRS};
use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;
use crate::table::check_distinct;
use crate::values::one_of;

/// Commute times and other measures of pairs of nodes
#[derive(Args)]
#[command(
    override_usage = "ctd distance [OPTIONS] <GRAPH> <U [V] | --pairs F | --among F | --from F [--to F] | --to F | --edges | --all | --sets F>"
)]
#[command(after_help = "Examples:
  ctd distance edges.csv alice bob
  ctd distance edges.csv --pairs pairs.csv -m resistance,hitting
  ctd distance edges.csv --among towns.txt --square -o matrix.csv
  ctd distance edges.csv alice set:west --sets regions.csv -m hitting
  ctd distance chain.mtx --directed --to goals.txt -m hitting
  ctd distance edges.csv --edges --error 0.05 --with-error -o edges.parquet
  ctd distance edges.csv -- -first -second    (ids that look like options)")]
pub struct Distance {
    #[command(flatten)]
    choice: Choice,
    /// The measures, a column each
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', default_value = Distances::DEFAULT_MEASURE.word())]
    #[arg(value_parser = one_of!(Measure))]
    measures: Vec<Measure>,
    /// Follow each measure with its absolute error: a bound, or a sketch's standard error
    #[arg(long)]
    with_error: bool,
    /// Write the matrix from row to column, for --among, --from or --all
    #[arg(long, conflicts_with_all = ["source", "pairs", "edges"])]
    square: bool,
    /// Carry the other columns of the --pairs file into the answer
    #[arg(long, requires = "pairs", conflicts_with_all = ["source", "among", "from", "edges", "all"], help_heading = PAIRS)]
    keep_columns: bool,
    #[command(flatten)]
    pub common: Common,
}

/// A matrix up to this size is held whole, which halves the work and makes it exactly symmetric.
const HELD_BYTES: u64 = 1 << 30;

impl Command for Distance {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        self.choice.check(&self.common)?;
        let format = OutputFormat::of(self.common.output())?;
        if self.keep_columns && (format == OutputFormat::Npy || format.is_map()) {
            return Err(Failure::usage(format!(
                "a .{format} file has no place for the columns of --keep-columns"
            )));
        }
        if self.is_square() && (self.measures.len() > 1 || self.with_error) {
            return Err(Failure::usage("a matrix holds one measure and no errors; write a table for more"));
        }
        check_distinct(&self.measures)
    }

    fn inputs(&self) -> Vec<Option<&Path>> {
        self.choice.inputs()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (graph, ids, query) = (session.graph(), session.ids().admitting_sets(), self.query());
        if self.choice.edges {
            let layout = self.rows(Vec::new(), session)?;
            return self.answer(Batches::of_nodes(query, &session.index, &graph)?, layout, session);
        }
        if let Some(path) = &self.choice.pairs {
            let open = || PairReader::open(path, &ids, self.common.unknown());
            let mut reader = open()?;
            let layout =
                self.rows(if self.keep_columns { reader.keep_columns() } else { Vec::new() }, session)?;
            let can_reread = (path.is_file() || path.is_dir()) && path != Path::new("-");
            let batches = Batches::of_file(&query, &session.index, &mut reader, can_reread.then_some(open))?;
            self.answer(batches, layout, session)?;
            session.console.notes_from(reader.notes());
            session.count_unknown(Some(path), reader.unknown(), self.common.unknown());
            return Ok(());
        }
        if !self.choice.is_among() {
            let [sources, targets] = self.choice.crossed(session, self.common.unknown())?;
            return self.cross(&sources, Some(&targets), session);
        }
        let list = self.choice.among(session, self.common.unknown())?;
        let nodes = list.nodes();
        let matrix = DistanceMatrix::new(&nodes, self.measures.clone());
        let fits = matrix.bytes() <= HELD_BYTES.min(session.index.memory().limit() / 2);
        if self.is_square() && fits && nodes.len() == list.len() {
            let table = session.square_table(&list)?;
            return table.write_whole(&[
                Column::Listed(&list),
                Column::Matrix(&session.index.ask(&matrix)?, nodes.len()),
            ]);
        }
        self.cross(&list, self.is_square().then_some(&list), session)
    }
}

impl Distance {
    /// The query, for the edges until it is given other pairs.
    fn query(&self) -> Distances<'static> {
        Distances::new(Pairs::Edges).measures(self.measures.clone()).with_error(self.with_error)
    }

    /// Whether the result is a matrix from row to column, rather than a row for each pair.
    fn is_square(&self) -> bool {
        let is_array = OutputFormat::of(self.common.output()).is_ok_and(|format| format == OutputFormat::Npy);
        self.square || (is_array && self.choice.is_among())
    }

    fn rows(&self, kept: Vec<(String, Kind)>, session: &Session) -> Result<Layout<'static>> {
        Layout::rows(kept, &self.measures, self.with_error, session)
    }

    /// Each of `sources` against each of `targets` or, without those, against each later one of its own.
    fn cross(&self, sources: &IdList, targets: Option<&IdList>, session: &Session) -> Result<()> {
        let layout = match targets {
            Some(targets) if self.is_square() => Layout::matrix(sources, targets, session)?,
            _ => self.rows(Vec::new(), session)?,
        };
        self.answer(Crossed::new(sources, targets).batches(&self.query(), &session.index)?, layout, session)
    }

    /// Writes each batch while the next is computed.
    fn answer(&self, mut batches: Batches<'_>, mut layout: Layout<'_>, session: &Session) -> Result<()> {
        let (console, mut done) = (&session.console, 0);
        let mut compute = || -> Result<Option<(PairRows<'_>, Answers)>> {
            let Some(batch) = batches.stream.next().transpose()? else { return Ok(None) };
            let batch = batch.with_sets()?;
            let pairs = batch.pairs().len() as u64;
            match batches.count {
                Some(count) if count <= pairs => {}
                Some(count) => console.stage(&format!("{done} of {count} pairs done")),
                None => console.stage(&format!("{done} pairs done")),
            }
            done += pairs;
            let query = self.query().of(Pairs::List(batch.pairs()));
            let answers = match &batch {
                PairRows::Sets { sets, .. } => session.index.ask(&query.sets(sets))?,
                _ => batches.route.answer(&query)?,
            };
            Ok(Some((batch, answers)))
        };
        let mut ready = compute()?;
        while let Some((batch, answers)) = ready {
            let (written, next) = rayon::join(|| layout.write(&batch, &answers), &mut compute);
            ready = written.and(next)?;
        }
        layout.finish()
    }
}
