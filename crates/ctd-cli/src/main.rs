//! The `ctd` program.

use std::process::ExitCode;

/// It reuses freed memory and asks for huge pages, where fresh small pages would cost up to a tenth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(ctd_cli::run(std::env::args_os()))
}
