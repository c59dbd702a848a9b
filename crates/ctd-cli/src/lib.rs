//! The `ctd` command line. It translates arguments for the [`ctd`] library, and nothing more.
//!
//! Raw `flags` are resolved into a typed `plan`. A `session` reads the graph, one of the `commands`
//! writes its table, and the `account` tells how it went.

mod account;
mod commands;
mod console;
mod failure;
mod flags;
mod interrupt;
mod lists;
mod plan;
mod session;
mod table;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser};

use console::Console;
use failure::{Failure, Result};
pub use flags::ReadFlags;
pub use flags::values::{size, words};
use flags::{Call, Flags};
use plan::Plan;

/// Runs `ctd` with `args`, the first of which is the program's name.
///
/// Returns the exit status: 0, 1 for a failure or 2 for a wrong call. The process should then end, since
/// this takes over the signals that would end it and leaves the graph's memory for the system to reclaim.
pub fn run(args: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let outcome = match Flags::try_parse_from(args).map(|flags| flags.call) {
        Ok(Call::Graph(command)) => Plan::resolve(*command).and_then(execute),
        Ok(Call::Completions { shell }) => print_completions(shell),
        Err(refusal) => {
            _ = refusal.print();
            return if refusal.use_stderr() { Failure::WRONG_CALL } else { 0 };
        }
    };
    match outcome {
        Ok(()) => 0,
        Err(failure) if failure.is_closed_pipe() => 0,
        Err(failure) => {
            _ = writeln!(std::io::stderr(), "ctd: {failure}");
            failure.status()
        }
    }
}

fn execute(plan: Plan) -> Result<()> {
    let console = Console::new(plan.quiet);
    let interrupts = interrupt::watch(console.clone())?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(plan.threads.unwrap_or(0)).build();
    let pool = pool.map_err(|cause| Failure::Other(format!("{cause}; pass fewer --threads")))?;
    let outcome = pool.install(|| session::run(plan, &console));
    // An interrupt also ends the rest of a pipeline, which may surface here first as a failure.
    interrupts.obey();
    console.hide_bar();
    outcome
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Flags::command(), "ctd", &mut script);
    let mut stdout = std::io::stdout();
    Ok(stdout.write_all(&script).and_then(|()| stdout.flush()).map_err(ctd::io::Error::from)?)
}
