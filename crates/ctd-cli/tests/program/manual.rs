//! Runs the examples in the README and the manual.
//!
//! In a `sh` block, each line that starts with `ctd` runs in a shell, beside a copy of `datasets/` and what
//! the page's earlier examples have written. A `text` block right after it holds what they print.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::folder::{CTD, EXACT, Folder, agrees, repository, texts};

const FROM_SOURCE: &str = "cargo run --release -- ";

struct Example {
    calls: Vec<String>,
    prints: Option<String>,
}

fn examples(page: &str) -> Vec<Example> {
    // Prose and code alternate.
    let pieces: Vec<&str> = page.split("\n```").collect();
    let example = |at: usize| {
        let script = pieces[at].strip_prefix("sh\n")?.replace("\\\n", " ").replace(FROM_SOURCE, "ctd ");
        let calls: Vec<String> =
            script.lines().filter(|line| line.starts_with("ctd ")).map(Into::into).collect();
        let next = pieces.get(at + 2).filter(|_| pieces[at + 1].trim().is_empty());
        let prints = next.and_then(|block| block.strip_prefix("text\n")).map(Into::into);
        (!calls.is_empty()).then_some(Example { calls, prints })
    };
    (1..pieces.len()).step_by(2).filter_map(example).collect()
}

/// A decimal in the manual may be rounded, and so is held to the digits that it shows.
fn tolerance(shown: &str) -> f64 {
    let Some((_, decimals)) = shown.split_once('.') else { return EXACT };
    let (decimals, exponent) = decimals.split_once('e').unwrap_or((decimals, "0"));
    let last_place = 10f64.powi(exponent.parse::<i32>().unwrap() - decimals.len() as i32);
    EXACT + 0.5 * last_place / shown.parse::<f64>().unwrap().abs().max(last_place)
}

#[test]
fn every_example_runs_and_prints_what_it_shows() {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let programs = [Path::new(CTD).parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited));
    let programs = env::join_paths(programs).unwrap();
    let manual = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain([repository().join("README.md")]);

    let (mut compared, mut faults) = (0, Vec::new());
    for page in pages.filter(|page| page.is_file() && page.extension().is_some_and(|end| end == "md")) {
        let (folder, name) = (Folder::new(), page.file_name().unwrap().display());
        for Example { calls, prints } in examples(&fs::read_to_string(&page).unwrap()) {
            let mut printed = String::new();
            for call in &calls {
                let mut shell = Command::new("sh");
                shell
                    .args(["-c", call])
                    .env("PATH", &programs)
                    .current_dir(folder.path(""))
                    .stdin(Stdio::null());
                let output = shell.output().unwrap();
                let (table, account) = texts(&output);
                // A failure early in a pipeline shows only in its message.
                if !output.status.success()
                    || account.lines().any(|line| line.starts_with("ctd: ") || line.starts_with("error: "))
                {
                    faults.push(format!("{name}: {call}\n{account}"));
                }
                printed += &table;
            }
            compared += usize::from(prints.is_some());
            if prints.is_some_and(|shown| !agrees(&printed, &shown, tolerance)) {
                faults.push(format!("{name}: {} printed\n{printed}", calls.join("; ")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > 0, "no example was found");
}
