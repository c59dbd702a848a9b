//! What every command has in common: its checks, its run, and the account of it.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Instant;

use ctd::io::{OutputFormat, ReadOptions, plot};
use ctd::{Options, Report, Source};

use crate::account::Account;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;
use crate::{allocator, files, interrupt};

/// A command's own arguments.
pub trait Command: Sync {
    /// Refuses a wrong call before anything is read, and takes out the options that mean something else here.
    fn check(&self, _reading: &mut ReadOptions, _options: &mut Options) -> Result<()> {
        Ok(())
    }

    /// Fails if the name of the output is wrong, whatever the graph.
    fn check_output(&self, output: Option<&Path>) -> Result<()> {
        Ok(OutputFormat::of(output).map(drop)?)
    }

    /// The files that it may read beside the graph.
    fn inputs(&self) -> Vec<Option<&Path>> {
        Vec::new()
    }

    /// The picture that it draws beside its table.
    fn plot(&self) -> Option<&Path> {
        None
    }

    fn run(&self, session: &mut Session) -> Result<()>;

    /// Enters in the account what the index's report says of the result.
    fn record(&self, account: &mut Account, report: &Report) {
        account.record(report);
    }
}

pub fn execute(name: &'static str, command: &dyn Command, common: &Common) -> Result<()> {
    let (mut reading, mut options) = (common.reading(), common.options());
    command.check(&mut reading, &mut options)?;
    options.validate()?;
    command.check_output(common.output())?;
    command.plot().map(plot::check_path).transpose()?;
    let inputs =
        [&reading.nodes, &reading.sites, &reading.sets, &reading.merge, &reading.remove, &reading.add]
            .map(Option::as_deref);
    let outputs = [common.output(), common.output.report.as_deref(), command.plot()];
    files::check(
        [&*common.graph].into_iter().chain(inputs.into_iter().chain(command.inputs()).flatten()).collect(),
        outputs.into_iter().flatten().collect(),
    )?;

    options.max_memory.into_iter().for_each(allocator::keep_within);
    let console = Console::new(common.output.quiet);
    let interrupts = interrupt::watch(console.clone())?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads(common.resources.threads, options.max_memory))
        .build();
    let pool = pool.map_err(|cause| Failure::Other(format!("{cause}; pass fewer --threads")))?;
    (reading.monitor, options.monitor) = (console.monitor(), console.monitor());
    let outcome = pool.install(|| {
        let started = Instant::now();
        console.start("reading", 1);
        let source = Source::read(&common.graph, &reading)?;
        let account = Account::new(name, &source);
        console.say(&account.opening(&common.graph));
        console.start("preparing", 1);

        let (index, output) = (source.index(&options)?, common.output().map(Into::into));
        // The system reclaims gigabytes faster than they can be freed piece by piece.
        let session =
            &mut *ManuallyDrop::new(Session { source, index, console: console.clone(), account, output });
        command.run(session).map_err(|failure| failure.with_ids(&session.source.ids))?;

        let account = &mut session.account;
        command.record(account, &session.index.report());
        (account.notes, account.forecast) = (console.notes(), console.forecast());
        account.seconds = started.elapsed().as_secs_f64();
        console.hide_bar();
        console.say(&account.closing());
        common.output.report.as_deref().map_or(Ok(()), |path| account.save(path))
    });
    // An interrupt also ends the rest of a pipeline, which may surface here first as a failure.
    interrupts.obey();
    console.hide_bar();
    outcome
}

/// The threads to start: as many as were `asked` for or as there are cores, but no more than a `limit` on memory allows.
fn threads(asked: Option<usize>, limit: Option<u64>) -> usize {
    /// The allocator holds about 10 MB of huge pages for each thread, which may take a tenth of the limit.
    const LIMIT_PER_THREAD: u64 = 100_000_000;
    let Some(limit) = limit else { return asked.unwrap_or(0) };
    let wanted =
        asked.filter(|&asked| asked > 0).or(std::thread::available_parallelism().ok().map(usize::from));
    wanted.unwrap_or(1).min(2 + (limit / LIMIT_PER_THREAD) as usize)
}
