//! Resolves the raw flags into a typed plan, and refuses a wrong call before anything is read.

use std::fs;
use std::path::{Path, PathBuf};

use ctd::io::{AtomicFile, OutputFormat, ReadOptions, Unknown, plot};
use ctd::{EmbeddingKind, Method, Options};

use crate::commands::distance::{Distance, Selection};
use crate::commands::{
    Cluster, Convert, Embed, Index, Info, Nearest, Nodes, Recommend, Solve, Sparsify, Spectrum, Task, Walk,
};
use crate::flags::{self, Command, Common};
use crate::lists::Chosen;
use crate::table::WithError;
use crate::{Failure, Result};

/// The length of a walk that is given no end.
const DEFAULT_STEPS: u64 = 100;

/// All that a run is to do.
pub struct Plan {
    pub name: &'static str,
    pub task: Box<dyn Task>,
    pub graph: PathBuf,
    pub reading: ReadOptions,
    pub options: Options,
    pub threads: Option<usize>,
    /// None for standard output.
    pub output: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub quiet: bool,
}

impl Plan {
    pub fn resolve(command: Command) -> Result<Self> {
        let plan = match command {
            Command::Info(flags::Info { measures, with_error, common }) => Self::new(
                "info",
                Info { measures: distinct(measures)?, with_error: WithError(with_error) },
                common,
            ),
            Command::Distance(flags) => distance(flags)?,
            Command::Nodes(flags::Nodes { measures, with_error, common }) => Self::new(
                "nodes",
                Nodes { measures: distinct(measures)?, with_error: WithError(with_error) },
                common,
            ),
            Command::Nearest(flags::Nearest {
                source, from, to, exclude_linked, ranking, common, ..
            }) => {
                let (query, unknown) = query(&ranking, exclude_linked);
                let (sources, targets) = (Chosen::new(source, from), to.map(Chosen::Listed));
                Self::new("nearest", Nearest { sources, targets, query, unknown }, common)
            }
            Command::Recommend(flags::Recommend { user, users, ranking, common }) => {
                let ((query, unknown), users) = (query(&ranking, true), Chosen::new(user, users));
                let mut plan = Self::new("recommend", Recommend { users, query, unknown }, common);
                plan.reading.ratings = true;
                plan
            }
            Command::Spectrum(flags::Spectrum { k, laplacian, plot, common }) => {
                Self::new("spectrum", Spectrum { k, laplacian, plot }, common)
            }
            Command::Embed(flags) => embed(flags)?,
            Command::Cluster(flags::Cluster { k, laplacian, regularize, plot, common }) => {
                let mut query = ctd::Cluster::new(k).laplacian(laplacian);
                query.regularize = regularize;
                query.validate()?;
                Self::new("cluster", Cluster { query, plot }, common)
            }
            Command::Walk(flags::Walk { start, steps, until, walks, common }) => {
                let steps = steps.or(until.is_none().then_some(DEFAULT_STEPS));
                Self::new("walk", Walk { start, steps, until, count: walks }, common)
            }
            Command::Solve(flags::Solve { currents, common }) => {
                Self::new("solve", Solve { currents }, common)
            }
            Command::Sparsify(flags::Sparsify { mut common }) => {
                // Here it bounds the quadratic form, and sizes no sketch.
                let epsilon = common.accuracy.epsilon.take().unwrap_or_default();
                Options::default().epsilon(epsilon).validate()?;
                Self::new("sparsify", Sparsify { epsilon }, common)
            }
            Command::Index(flags::Index { common }) => {
                Self::new("index", Index { path: common.output.output.clone().unwrap_or_default() }, common)
            }
            Command::Convert(flags::Convert { matrix, common }) => {
                Self::new("convert", Convert { matrix }, common)
            }
        };
        plan.options.validate()?;
        plan.task.check_output(plan.output.as_deref())?;
        plan.task.plot().map(plot::check_path).transpose()?;
        plan.check_files()?;
        Ok(plan)
    }

    fn new(name: &'static str, task: impl Task + 'static, common: Common) -> Self {
        let Common { graph, output, accuracy, resources, reading } = common;
        let mut options = Options::default().method(accuracy.method).seed(accuracy.seed);
        (options.error, options.dim, options.epsilon) = (accuracy.error, accuracy.dim, accuracy.epsilon);
        options.max_memory = resources.max_memory;
        Self {
            name,
            task: Box::new(task),
            graph,
            reading: ReadOptions { max_memory: options.max_memory, ..reading.into() },
            options,
            threads: resources.threads,
            output: output.output.filter(|path| !is_dash(path)),
            report: output.report,
            quiet: output.quiet,
        }
    }

    /// Checks that every input is there, and that every output can be written and replaces nothing in use.
    fn check_files(&self) -> Result<()> {
        let lists = [self.reading.nodes.as_deref(), self.reading.sites.as_deref()];
        let inputs = [Some(&*self.graph)].into_iter().chain(lists).chain(self.task.inputs()).flatten();
        let (piped, inputs): (Vec<&Path>, Vec<&Path>) = inputs.partition(|path| is_dash(path));
        if piped.len() > 1 {
            return Err(Failure::usage("only one input can come from standard input"));
        }
        let mut in_use = Vec::new();
        for input in inputs {
            fs::metadata(input).map_err(|cause| Failure::Other(format!("{}: {cause}", input.display())))?;
            in_use.push(real_path(input));
        }
        for output in [self.output.as_deref(), self.report.as_deref(), self.task.plot()].into_iter().flatten()
        {
            if is_dash(output) {
                return Err(Failure::usage("standard output is for the table; give the report a file"));
            }
            // To try a named pipe would tell its reader that the output has ended.
            if fs::metadata(output).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
                continue;
            }
            let real = real_path(output);
            if in_use.contains(&real) {
                let name = output.display();
                return Err(Failure::usage(format!(
                    "{name} would be overwritten while in use; choose another name"
                )));
            }
            in_use.push(real);
            drop(AtomicFile::create(output)?);
        }
        Ok(())
    }
}

fn distance(flags: flags::Distance) -> Result<Plan> {
    let flags::Distance { source, target, pairs, among, from, to, common, .. } = flags;
    let selection = match (pairs, among) {
        (Some(path), _) => Selection::Listed { path, keep_columns: flags.keep_columns },
        (_, Some(path)) => Selection::Among(Chosen::Listed(path)),
        _ if flags.edges => Selection::Edges,
        _ if flags.all => Selection::Among(Chosen::Every),
        _ if source.is_some() || from.is_some() => {
            Selection::Between(Chosen::new(source, from), Chosen::new(target, to))
        }
        _ => {
            return Err(Failure::usage(
                "say which pairs: U V, U, --pairs F, --among F, --from F, --edges or --all",
            ));
        }
    };
    let format = OutputFormat::of(common.output.output.as_deref())?;
    if flags.keep_columns && matches!(format, OutputFormat::Npy | OutputFormat::Raster | OutputFormat::Png) {
        return Err(Failure::usage(format!(
            "a .{format} file has no place for the columns of --keep-columns"
        )));
    }
    let is_array = format == OutputFormat::Npy;
    let square = flags.square || (is_array && matches!(selection, Selection::Among(_)));
    if square && (flags.measures.len() > 1 || flags.with_error) {
        return Err(Failure::usage("a matrix holds one measure and no errors; write a table for more"));
    }
    let (measures, with_error) = (distinct(flags.measures)?, WithError(flags.with_error));
    Ok(Plan::new(
        "distance",
        Distance { selection, measures, with_error, square, unknown: flags.unknown },
        common,
    ))
}

fn query(flags: &flags::Ranking, exclude_linked: bool) -> (ctd::Nearest, Unknown) {
    let mut query = ctd::Nearest::new(flags.k).exclude_linked(exclude_linked);
    query.measure = flags.measure.unwrap_or(query.measure);
    query.refine = (flags.refine || flags.no_refine).then_some(flags.refine);
    (query, if flags.unknown == Unknown::Nan { Unknown::Skip } else { flags.unknown })
}

fn embed(flags: flags::Embed) -> Result<Plan> {
    let flags::Embed { kind, laplacian, regularize, plot, mut common } = flags;
    // Here `--dim` counts coordinates, and an approximate method can only mean its embedding.
    let dim = common.accuracy.dim.take().unwrap_or_default();
    let method = common.accuracy.method;
    let kind =
        kind.unwrap_or(if method == Method::Sketch { EmbeddingKind::Sketch } else { EmbeddingKind::Commute });
    if matches!(method, Method::Sketch | Method::LowRank) {
        common.accuracy.method = Method::Auto;
    }
    let mut query = ctd::Embed::new(dim).kind(kind).regularize(regularize);
    query.laplacian = laplacian;
    query.validate()?;
    Ok(Plan::new("embed", Embed { query, plot }, common))
}

/// Two columns of one name would be lost on whoever reads the table.
fn distinct<M: PartialEq + std::fmt::Display>(measures: Vec<M>) -> Result<Vec<M>> {
    match (0..measures.len()).find(|&i| measures[..i].contains(&measures[i])) {
        Some(i) => Err(Failure::usage(format!("the measure {} is given twice", measures[i]))),
        None => Ok(measures),
    }
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// One spelling for a file, which need not exist yet.
fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}
