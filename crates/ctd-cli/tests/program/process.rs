//! How the process ends when it is cut short.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::folder::{Folder, cycle, tangle, texts};

#[test]
fn long_work_is_forecast_and_a_signal_ends_it_cleanly() {
    let folder = Folder::new().with("g.txt", tangle(100_000)).with("out.tsv", "earlier");
    let before = folder.listing();
    for (signal, word) in [(SIGINT, "interrupted"), (SIGTERM, "terminated"), (SIGHUP, "terminated")] {
        // A child would inherit a signal that is ignored here, as in a background job, but not a handler.
        signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
        let mut ctd =
            folder.command("distance g.txt --edges --method cg --threads 1 -o out.tsv").spawn().unwrap();
        let mut account = BufReader::new(ctd.stderr.take().unwrap()).lines().map(Result::unwrap);
        let forecast = account.find(|line| line.starts_with("this will take"));
        let unfinished = folder.listing().len() - before.len();
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", ctd.id())]).status().unwrap();

        assert_eq!(ctd.wait().unwrap().signal(), Some(signal));
        assert!(forecast.unwrap().contains("--error 0.05"));
        assert_eq!(account.last(), Some(format!("ctd: {word}")));
        assert_eq!((unfinished, folder.listing()), (1, before.clone()));
        assert_eq!(folder.read("out.tsv"), "earlier");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new().with("cycle.txt", cycle(3000));
    for call in ["distance cycle.txt --all -q", "walk cycle.txt 0 --steps 99999999999 -q"] {
        let mut ctd = folder.command(call).spawn().unwrap();
        ctd.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = ctd.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*texts(&output).1), (Some(0), ""), "ctd {call}");
    }
}

#[test]
fn a_signal_that_the_parent_ignores_is_ignored() {
    let folder = Folder::new().with("cycle.txt", cycle(4));
    let call = format!("trap '' INT; exec {} distance cycle.txt --pairs -", env!("CARGO_BIN_EXE_ctd"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &call]).current_dir(folder.path(""));
    let mut ctd = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The account's first line comes after the signals are set up.
    ctd.stderr.as_mut().unwrap().read_exact(&mut [0; 4]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", ctd.id())]).status().unwrap();
    ctd.stdin.take().unwrap().write_all(b"0 2\n").unwrap();
    let output = ctd.wait_with_output().unwrap();
    assert_eq!((output.status.code(), texts(&output).0.lines().count()), (Some(0), 2));
}
