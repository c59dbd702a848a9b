//! The `ctd` command line. It translates arguments for the [`ctd`] library, and nothing more.
//!
//! Each of the `commands` turns its arguments into a query and writes the answer as a table. Around it, a
//! `session` has the graph, and the `account` tells how the run went.

mod account;
mod allocator;
mod command;
mod commands;
mod console;
mod failure;
mod files;
mod flags;
mod interrupt;
mod lists;
mod session;
mod table;
mod values;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser, Subcommand};

use failure::{Failure, Result};
pub use flags::ReadFlags;
pub use values::{size, words};

/// Commute times, effective resistances and hitting times on graphs of millions of nodes
#[derive(Parser)]
#[command(name = "ctd", bin_name = "ctd", version, args_override_self = true, max_term_width = 120)]
#[command(after_help = "Examples:
  ctd info edges.csv
  ctd distance edges.csv alice bob
  ctd distance edges.csv --pairs pairs.csv --error 0.05 -o times.parquet

`ctd COMMAND --help` has each command's options and examples.")]
struct Flags {
    #[command(subcommand)]
    call: Call,
}

#[derive(Subcommand)]
enum Call {
    #[command(flatten)]
    Graph(Box<commands::Named>),
    /// Print a script that completes ctd's words in a shell
    #[command(after_help = "Examples:
  ctd completions bash > ~/.local/share/bash-completion/completions/ctd
  ctd completions fish > ~/.config/fish/completions/ctd.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs `ctd` with `args`, the first of which is the program's name.
///
/// Returns the exit status: 0, 1 for a failure or 2 for a wrong call. The process should then end, since
/// this takes over the signals that would end it and leaves the graph's memory for the system to reclaim.
pub fn run(args: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let outcome = match Flags::try_parse_from(args).map(|flags| flags.call) {
        Ok(Call::Graph(command)) => command.execute(),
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

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Flags::command(), "ctd", &mut script);
    let mut stdout = std::io::stdout();
    Ok(stdout.write_all(&script).and_then(|()| stdout.flush()).map_err(ctd::io::Error::from)?)
}
