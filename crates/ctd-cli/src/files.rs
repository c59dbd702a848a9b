//! Checks on a run's files, before any is read.

use std::fs;
use std::path::{Path, PathBuf};

use ctd::io::AtomicFile;

use crate::failure::{Failure, Result};

/// Checks that every input is there, and that every output can be written and replaces nothing in use.
pub fn check(inputs: Vec<&Path>, outputs: Vec<&Path>) -> Result<()> {
    let (piped, inputs): (Vec<&Path>, Vec<&Path>) = inputs.into_iter().partition(|path| is_dash(path));
    if piped.len() > 1 {
        return Err(Failure::usage("only one input can come from standard input"));
    }
    let mut in_use = Vec::new();
    for input in inputs {
        fs::metadata(input).map_err(|cause| Failure::Other(format!("{}: {cause}", input.display())))?;
        in_use.push(real_path(input));
    }
    for output in outputs {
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

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// One spelling for a file, which need not exist yet.
fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}
