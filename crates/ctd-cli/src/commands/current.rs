//! `ctd current`: where the flow goes.

use std::path::Path;

use clap::{ArgGroup, Args};
use ctd::io::{Column, IdList, Kind, OutputFormat, PairReader, ReadOptions};
use ctd::{CurrentMap, CurrentMeasure, Currents, Flows, Node, Options, Pairs, Per, Sets};

use super::choice::{Choice, Numbering, sets_of};
use super::given::GivenFlags;
use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::lists::with_remedy;
use crate::session::Session;
use crate::table::check_distinct;
use crate::values::one_of;

/// The current through each node or edge, between nodes, sites or sets
#[derive(Args)]
#[command(group = ArgGroup::new("scheme").args(["one_to_all", "all_to_one"]).conflicts_with_all(["source", "pairs", "from", "to", "edges"]))]
#[command(group = ArgGroup::new("given").args(["currents", "grounds", "fixed"]).multiple(true).conflicts_with_all(["choice", "to", "scheme"]))]
#[command(after_help = "With sets or sites and no pairs, a unit flows between every two of them.

Examples:
  ctd current edges.csv alice bob --per edge
  ctd current land.tif --weights resistance --sites reserves.tif -o current.tif
  ctd current land.tif --weights resistance --sites sites.txt --one-to-all -o current.png
  ctd current land.tif --weights resistance --currents sources.tif --grounds grounds.tif -o current.tif")]
pub struct Current {
    #[command(flatten)]
    choice: Choice,
    /// Whether the rows are nodes or edges
    #[arg(long, default_value_t = Per::Node, value_parser = one_of!(Per))]
    per: Per,
    /// The measures, a column each; flow is for edges [default: all, or current for a map]
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', value_parser = one_of!(CurrentMeasure))]
    measures: Vec<CurrentMeasure>,
    /// A unit into each site or set in turn, with all the others at potential 0
    #[arg(long)]
    one_to_all: bool,
    /// Each site or set in turn at potential 0, with a unit into each of the others
    #[arg(long)]
    all_to_one: bool,
    #[command(flatten)]
    given: GivenFlags,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Current {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        if self.given.is_empty() {
            self.choice.check(&self.common)?
        } else {
            self.given.check()?
        }
        if self.per == Per::Edge && self.is_map() {
            return Err(Failure::usage("a map shows cells; write --per edge as a table"));
        }
        CurrentMap { per: self.per, measures: &self.measures }.check()?;
        check_distinct(&self.measures)
    }

    fn inputs(&self) -> Vec<Option<&Path>> {
        [self.choice.inputs(), self.given.inputs()].concat()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (graph, ids) =
            (session.graph(), if self.per == Per::Node { &["node"][..] } else { &["source", "target"] });
        let values = self.measures().iter().map(|measure| (measure.word(), Kind::Float));
        let table = session.table(&ids.iter().map(|&id| (id, Kind::Id)).chain(values).collect::<Vec<_>>())?;

        let (found, nodes) = (self.answer(session)?, graph.nodes().collect::<Vec<_>>());
        let mut columns =
            vec![if self.per == Per::Node { Column::Nodes(&nodes) } else { Column::Pairs(graph.edges()) }];
        columns.extend(found.iter().map(|column| Column::Floats(column)));
        table.write_whole(&columns)
    }
}

impl Current {
    fn is_map(&self) -> bool {
        OutputFormat::of(self.common.output()).is_ok_and(OutputFormat::is_map)
    }

    fn measures(&self) -> &[CurrentMeasure] {
        match &self.measures[..] {
            [] if self.is_map() => &[CurrentMeasure::Current],
            [] => self.per.measures(),
            named => named,
        }
    }

    fn ask(&self, flows: Flows<'_>, session: &Session) -> Result<Vec<Vec<f64>>> {
        let query = Currents::new(flows).per(self.per).measures(self.measures().iter().copied());
        session.index.ask(&query).map_err(|error| self.given.blame(error, session))
    }

    fn answer(&self, session: &mut Session) -> Result<Vec<Vec<f64>>> {
        let (graph, unknown, mut numbering) = (session.graph(), self.common.unknown(), Numbering::default());
        if !self.given.is_empty() {
            return self.ask(Flows::Given(self.given.read(session)?.query()), session);
        }
        if self.choice.edges {
            let nodes = Sets::new(graph.nodes().map(|node| [node]))?;
            return self.ask(Flows::Pairs(&nodes, Pairs::List(graph.edges())), session);
        }
        if let Some(path) = &self.choice.pairs {
            let (mut reader, mut pairs) =
                (PairReader::open(path, &session.ids().admitting_sets(), unknown)?, Vec::new());
            for batch in &mut reader {
                let batch = batch.map_err(with_remedy)?;
                pairs.extend(numbering.pairs(&batch.sources, &batch.targets));
            }
            session.console.notes_from(reader.notes());
            session.count_unknown(Some(path), reader.unknown(), unknown);
            return self.ask(Flows::Pairs(&numbering.sets()?, Pairs::List(&pairs)), session);
        }
        if !self.choice.is_among() {
            let numbers = |list: IdList| {
                (0..list.len()).filter_map(|row| numbering.of(&list, row)).collect::<Vec<Node>>()
            };
            let [sources, targets] = self.choice.crossed(session, unknown)?.map(numbers);
            return self.ask(Flows::Pairs(&numbering.sets()?, Pairs::Between(&sources, &targets)), session);
        }
        let list = self.choice.among(session, unknown)?;
        let sets = &sets_of(&list)?;
        if self.one_to_all || self.all_to_one {
            list.check_disjoint()?;
            return self
                .ask(if self.one_to_all { Flows::OneToAll(sets) } else { Flows::AllToOne(sets) }, session);
        }
        self.ask(Flows::Among(sets), session)
    }
}
