//! How the process ends when it is cut short.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::folder::{Folder, cycle, tangle, texts};

#[test]
fn long_work_is_forecast_and_a_signal_ends_it_cleanly() {
    let folder = Folder::new().with("g.txt", tangle(100_000)).with("out.tsv", "earlier");
    let before = folder.listing();
    for (signal, word) in [(SIGINT, "interrupted"), (SIGTERM, "terminated")] {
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
