//! Runs the `ctd` program as its users do.

mod account;
mod commands;
mod directed;
mod distance;
mod flows;
mod folder;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod process;
mod refusals;
