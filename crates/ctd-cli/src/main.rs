//! The `ctd` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(ctd_cli::run(std::env::args_os()))
}
