//! A temporary folder to run `ctd` in, and ways to judge what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub const CTD: &str = env!("CARGO_BIN_EXE_ctd");

/// Twice the error that ctd allows by default.
pub const EXACT: f64 = 2e-6;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Folder(TempDir);

impl Folder {
    /// A folder with a copy of `datasets/`, and `path.txt`: the path a, b, c, d beside the edge x, y.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.path("datasets")).unwrap();
        for sample in fs::read_dir(repository().join("datasets")).unwrap().map(Result::unwrap) {
            fs::copy(sample.path(), folder.path("datasets").join(sample.file_name())).unwrap();
        }
        folder.with("path.txt", "a b\nb c\nc d\nx y\n")
    }

    pub fn with(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names of its files, hidden ones included.
    pub fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `ctd` with the arguments `call`, which are split at spaces.
    pub fn command(&self, call: &str) -> Command {
        let mut command = Command::new(CTD);
        command.args(call.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// What a call that succeeds prints on standard output and on standard error.
    #[track_caller]
    pub fn run(&self, call: &str) -> (String, String) {
        let output = self.command(call).output().unwrap();
        let (table, account) = texts(&output);
        assert!(output.status.success(), "ctd {call}: {account}");
        (table, account)
    }

    #[track_caller]
    pub fn table(&self, call: &str) -> String {
        self.run(call).0
    }

    /// The last column of a call's table.
    #[track_caller]
    pub fn numbers(&self, call: &str) -> Vec<f64> {
        self.table(call)
            .lines()
            .skip(1)
            .map(|row| row.rsplit('\t').next().unwrap().parse().unwrap())
            .collect()
    }

    /// Asserts that `call` prints `rows`, which are separated by bars.
    #[track_caller]
    pub fn prints(&self, call: &str, rows: &str) {
        let table = self.table(call);
        assert!(agrees(&table, &rows.replace('|', "\n"), |_| EXACT), "ctd {call} printed:\n{table}");
    }

    /// Asserts that `call` ends with `status`, says `words`, and prints and leaves nothing.
    #[track_caller]
    pub fn refuses(&self, call: &str, status: i32, words: &[&str]) -> String {
        let before = self.listing();
        let output = self.command(call).output().unwrap();
        let (table, message) = texts(&output);
        assert_eq!((output.status.code(), &*table), (Some(status), ""), "ctd {call}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "ctd {call}: {message}");
        assert_eq!(self.listing(), before, "ctd {call}");
        message
    }
}

pub fn texts(output: &Output) -> (String, String) {
    (String::from_utf8_lossy(&output.stdout).into(), String::from_utf8_lossy(&output.stderr).into())
}

/// Whether two tables have the same cells, with numbers to the relative `tolerance` of the expected cell.
pub fn agrees(printed: &str, expected: &str, tolerance: impl Fn(&str) -> f64) -> bool {
    /// What counts as zero.
    const FLOOR: f64 = 1e-9;
    let same = |(printed, expected): (&str, &str)| match (printed.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(a), Ok(b)) if b.is_finite() => (a - b).abs() <= FLOOR + tolerance(expected) * b.abs(),
        _ => printed == expected,
    };
    let same_row = |(printed, expected)| {
        let [printed, expected] = [printed, expected].map(cells);
        printed.len() == expected.len() && printed.into_iter().zip(expected).all(same)
    };
    printed.lines().count() == expected.lines().count() && printed.lines().zip(expected.lines()).all(same_row)
}

fn cells(row: &str) -> Vec<&str> {
    row.split([' ', '\t', ',']).filter(|cell| !cell.is_empty()).collect()
}

/// The edge list of a cycle of `nodes` nodes.
pub fn cycle(nodes: usize) -> String {
    (0..nodes).map(|u| format!("{u} {}\n", (u + 1) % nodes)).collect()
}

/// The edge list of a connected graph with uneven weights, on which a factor is dense.
pub fn tangle(nodes: usize) -> String {
    let ends = |u: usize| [u + 1, 7 * u + 3, u * u + 11].map(|v| (u.min(v % nodes), u.max(v % nodes)));
    (0..nodes).flat_map(ends).map(|(u, v)| format!("{u} {v} {}\n", 1 + (u + v) % 5)).collect()
}
