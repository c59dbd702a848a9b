//! The readers and writers, through the public API.

mod damage;
mod edge_lists;
mod formats;
mod ids;
mod lists;
mod output;
#[cfg(feature = "plot")]
mod plots;
mod round_trip;

use std::path::PathBuf;

use ctd_io::{Loaded, ReadOptions, Result, read_graph};

/// A scratch folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Result<Loaded> {
    let mut options = ReadOptions::default();
    set(&mut options);
    read_graph(Folder::new().file(name, bytes), &options)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    read_with(name, bytes, |_| ())
}

/// The edges as `a b 2; b c 1`, or else the error's message.
fn edges(loaded: Result<Loaded>) -> String {
    let Loaded { graph, ids, .. } = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return error.to_string(),
    };
    let edge = |(&[u, v], weight): (&[u32; 2], _)| format!("{} {} {weight}", ids.name(u), ids.name(v));
    graph.edges().iter().zip(graph.weights()).map(edge).collect::<Vec<_>>().join("; ")
}

fn names(loaded: &Loaded) -> String {
    loaded.graph.nodes().map(|node| loaded.ids.name(node)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().map_or("no error".into(), |error| error.to_string());
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
