//! The `ctd-bench` program.

use std::process::ExitCode;

use clap::Parser;
use ctd_bench::commands::Command;

fn main() -> ExitCode {
    match Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ctd-bench: {error}");
            ExitCode::FAILURE
        }
    }
}
